"""One commit of a git address, as files in memory.

Nothing is checked out, so no hook, filter or submodule runs, and no file of the repository reaches the disk.
"""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.git import at_revision, commit_of, own_variables
from cchealth.files.limits import MIB
from cchealth.files.programs import end_with_children
from cchealth.files.system import FileSystem
from cchealth.syntax.secrets import mask

SECONDS = 120
BYTES = 300 * MIB
FILES = 100_000
_ADDRESS = r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:"
_VARIABLES = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_OPTIONS = ("--quiet", "--depth=1", "--no-checkout", "--no-tags", "--no-recurse-submodules", "--template=")
# Git's own words may repeat the address with its credentials.
_CAUSES = {
    "Remote branch": "it has no such branch or tag",
    "Could not resolve": "the host can't be found",
    "Failed to connect|Connection refused|timed out": "the host doesn't answer",
    "Authentication|could not read Username|Permission denied": "it is private or doesn't exist",
    "not found|not appear to be a git|does not exist": "there is no repository at that address",
    "shallow capabilities": "the server can't send a single commit",
}
_YOURSELF = "Clone it yourself, and vet the folder."


class Clone(NamedTuple):
    files: FileSystem
    root: str
    commit: str


def is_address(target: str) -> bool:
    return bool(re.match(_ADDRESS, target))


def shown_address(address: str) -> str:
    """Without a user, a password or a query."""
    return mask(re.sub(r"(?<=://)[^/]*@|\?[^#]*", "", address))


@contextlib.contextmanager
def cloned(address: str) -> Iterator[Clone]:
    """A branch or tag may follow `#`, as for `claude plugin marketplace add`."""
    url, _, ref = address.partition("#")
    name = re.sub(r"[^\w-]+", "-", re.split("[/:]", shown_address(url).rstrip("/"))[-1].removesuffix(".git"))
    with tempfile.TemporaryDirectory(prefix="cchealth-", ignore_cleanup_errors=True) as folder:
        root = os.path.join(os.path.realpath(folder), name or "repository")
        try:
            _git(["clone", *_OPTIONS, *([f"--branch={ref}"] if ref else []), "--", url, root], folder)
            commit = _measured(root)
        except _Refusal as refusal:
            raise UsageError(f"Can't vet {shown_address(address)}: {refusal}") from None
        yield Clone(at_revision(Disk(root), root, commit), root, commit)


class _Refusal(Exception):
    pass


def _git(words: list[str], folder: str) -> bytes:
    """The output of git, which is ended if it takes too long or writes too much."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as said:
        try:
            process = subprocess.Popen(
                ["git", "-c", f"core.hooksPath={os.devnull}", *words],
                cwd=folder,
                env=own_variables("GIT_SSH", "GIT_SSL_") | _VARIABLES,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=said,
                start_new_session=True,
            )
        except OSError as error:
            raise _Refusal(f"that needs git, which can't be started ({error.strerror}).") from error
        try:
            _await(process, lambda: _size(folder) + os.fstat(output.fileno()).st_size)
        finally:
            if process.returncode is None:
                end_with_children(process)
        if process.returncode:
            raise _Refusal(_cause(said))
        output.seek(0)
        return output.read()


def _await(process: subprocess.Popen[bytes], written: Callable[[], int]) -> None:
    deadline = time.monotonic() + SECONDS
    while process.returncode is None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
        if written() > BYTES:
            raise _Refusal(f"it is over {BYTES // MIB} MiB. {_YOURSELF}")
        if process.returncode is None and time.monotonic() > deadline:
            raise _Refusal(f"git took over {SECONDS} seconds. {_YOURSELF}")


def _size(root: str) -> int:
    total = 0
    for folder, _, names in os.walk(root):
        for name in names:
            with contextlib.suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_size
    return total


def _cause(said: IO[bytes]) -> str:
    said.seek(0)
    text = said.read(MIB).decode("utf-8", "replace")
    causes = (f"{cause}." for words, cause in _CAUSES.items() if re.search(words, text))
    return next(causes, f"git couldn't clone it. {_YOURSELF}")


def _measured(root: str) -> str:
    """The commit, if its files are within the limits. A small download can unpack to any size."""
    try:
        commit = commit_of(root, "HEAD")
    except UsageError:
        raise _Refusal("its default branch has no commit.") from None
    records = _git(["ls-tree", "-r", "-l", "-z", commit], root).split(b"\0", FILES + 1)[:-1]
    sizes = [record.partition(b"\t")[0].split()[-1] for record in records]
    if len(sizes) > FILES or sum(map(int, filter(bytes.isdigit, sizes))) > BYTES:
        raise _Refusal(f"it holds over {FILES:,} files or {BYTES // MIB} MiB. {_YOURSELF}")
    return commit
