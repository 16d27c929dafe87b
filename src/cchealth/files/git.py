"""Reads a repository's history without running anything that the repository configures.

Work-tree commands (`status`, `diff`) would run its filters, so files are compared here, by their hashes.
"""

import hashlib
import os
import subprocess
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.gitignore import is_ignored
from cchealth.files.limits import MIB
from cchealth.files.overlay import Content, File, Link, Overlay
from cchealth.files.repository import pipe_in_history
from cchealth.files.system import FileSystem, Kind, Unreadable, joined, lineage

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "log.mailmap=false",
)
_VARIABLES = {
    # A partial clone would fetch what it lacks, through a transport that the repository names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_LINK, _SUBMODULE = 0o120000, 0o160000
_LARGEST_COMPARED = 256 * MIB
_PATIENCE_SECONDS = 120
_PARTIAL_CLONE = "This partial clone lacks the earlier files. Clone it without `--filter`."


class _Blob(NamedTuple):
    mode: int
    id: str


_Tree = dict[str, "_Tree | _Blob"]


def git(folder: str, *words: str, stdin: bytes = b"") -> bytes:
    """The output of a command that reads only objects and refs. Any failure is a `UsageError`."""
    _refuse_pipe(folder, pipe_in_history(Disk(), folder))
    if words[0] in ("log", "show"):
        words = (words[0], "--no-ext-diff", "--no-textconv", *words[1:])
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-C", folder, *settings, *words],
            input=stdin,
            capture_output=True,
            env=own_variables() | _VARIABLES,
            timeout=_PATIENCE_SECONDS,
        )
    except OSError as error:
        raise UsageError(f"This needs git, which can't be started: {error.strerror}.") from error
    except subprocess.TimeoutExpired as error:
        raise UsageError(f"git gave no answer in {folder} within {_PATIENCE_SECONDS} seconds.") from error
    # `check-ignore` answers "none" with exit 1.
    if done.returncode and (done.returncode, "check-ignore" in words) != (1, True):
        said = done.stderr.decode("utf-8", "replace").strip()
        cause = said.rpartition("fatal: ")[2].partition("\n")[0]
        if "promisor remote" in said:
            raise UsageError(_PARTIAL_CLONE)
        if cause.startswith("not a git repository"):
            raise UsageError(f"{folder} is not in a git repository, so it has no history to read.")
        raise UsageError(f"git can't read {folder}: {cause}")
    return done.stdout


def own_variables(*kept: str) -> dict[str, str]:
    """Without most of git's own: inside a git hook, GIT_DIR and its kin point at another repository."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_CEILING_", *kept))
    }


def commit_of(folder: str, ref: str) -> str:
    """The id of the commit that `ref` names."""
    shallow = git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"
    try:
        found = git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}")
    except UsageError:
        found = b""
    if found.strip().isalnum():
        return found.strip().decode("ascii")
    if shallow:
        raise UsageError(
            f"`{ref}` is not in this shallow clone. Run `git fetch --unshallow`, "
            "or give actions/checkout `fetch-depth: 0`."
        )
    raise UsageError(f"The repository at {folder} has no commit, branch or tag `{ref}`.")


def at_revision(files: FileSystem, root: str, ref: str) -> Overlay:
    """`files`, with the folder `root` as it was at `ref`. Submodules stay as they are now."""
    root = files.real(root)
    listing = git(root, "ls-tree", "-r", "-z", commit_of(root, ref))
    differing = dict(_differences(files, root, _tree(listing), on_disk=True))
    data = _contents(root, {blob.id for blob in differing.values() if blob})
    return Overlay(files, {path: blob and _content(blob, data[blob.id]) for path, blob in differing.items()})


def ignored_paths(root: str) -> set[str]:
    """The untracked files and folders that git ignores. A file that was added by force is not among them."""
    disk = Disk(root)
    paths = disk.walk(root, lambda folder: not folder.endswith(".git") and not is_ignored(disk, folder, root))
    lists = (path for path in paths if os.path.basename(path) == ".gitignore")
    _refuse_pipe(root, next((path for path in lists if disk.kind(path) is Kind.SPECIAL), None))
    listing = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {joined(root, os.fsdecode(name)) for name in listing.split(b"\0") if name}


def ignored_among(root: str, paths: Collection[str]) -> set[str]:
    """Those that any of git's lists would ignore. They need not exist."""
    disk = Disk()
    lists = {os.path.join(folder, ".gitignore") for path in paths for folder in lineage(path)}
    _refuse_pipe(root, next((path for path in lists if disk.kind(path) is Kind.SPECIAL), None))
    asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
    listing = git(root, "--no-literal-pathspecs", "check-ignore", "--no-index", "-z", "--stdin", stdin=asked)
    return {os.fsdecode(name) for name in listing.split(b"\0") if name}


def _refuse_pipe(folder: str, pipe: str | None) -> None:
    if pipe:
        raise UsageError(f"git can't read {folder}: {pipe} is {Kind.SPECIAL}.")


def _tree(listing: bytes) -> _Tree:
    top: _Tree = {}
    for record in filter(None, listing.split(b"\0")):
        facts, _, path = os.fsdecode(record).partition("\t")
        mode, _, blob_id = facts.split()
        *folders, name = path.split("/")
        tree = top
        for folder in folders:
            inner = tree.get(folder)
            if not isinstance(inner, dict):
                inner = tree[folder] = {}
            tree = inner
        tree[name] = _Blob(int(mode, 8), blob_id)
    return top


def _differences(
    files: FileSystem, folder: str, tree: _Tree, on_disk: bool
) -> Iterator[tuple[str, _Blob | None]]:
    now = files.entries(folder) if on_disk else {}
    for name in now.keys() - tree.keys() - {".git"}:
        yield os.path.join(folder, name), None
    for name, then in tree.items():
        path = os.path.join(folder, name)
        if isinstance(then, dict):
            yield from _differences(files, path, then, now.get(name) is Kind.FOLDER)
        elif then.mode != _SUBMODULE and not _is_same(files, path, now.get(name), then):
            yield path, then


def _is_same(files: FileSystem, path: str, kind: Kind | None, blob: _Blob) -> bool:
    if kind is not (Kind.LINK if blob.mode == _LINK else Kind.FILE):
        return False
    try:
        if kind is Kind.LINK:
            data = os.fsencode(files.raw_link(path))
        elif os.name != "nt" and files.details(path).executable != bool(blob.mode & 0o111):
            return False
        else:
            data = files.read(path, _LARGEST_COMPARED)
    except Unreadable as error:
        return error.kind is Kind.OVERSIZED
    digest = hashlib.new("sha1" if len(blob.id) == 40 else "sha256", b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest() == blob.id


def _contents(root: str, ids: Collection[str]) -> dict[str, bytes]:
    wanted = "".join(f"{blob_id}\n" for blob_id in ids).encode("ascii")
    stream = git(root, "cat-file", "--batch", stdin=wanted) if ids else b""
    contents, start = {}, 0
    for blob_id in ids:
        end = stream.index(b"\n", start)
        size = stream[start:end].split()[-1]
        if not size.isdigit():
            raise UsageError(_PARTIAL_CLONE)
        contents[blob_id] = stream[end + 1 : end + 1 + int(size)]
        start = end + int(size) + 2
    return contents


def _content(blob: _Blob, data: bytes) -> Content:
    return Link(os.fsdecode(data)) if blob.mode == _LINK else File(data, blob.mode & 0o777)
