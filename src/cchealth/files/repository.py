"""Where a checkout keeps its history, worked out from the files alone."""

import os
from typing import NamedTuple

from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.system import FileSystem, Kind, Unreadable, joined, lineage, relative

# The parts of its own folder that git enters in order to read history.
_ENTERED = ("info", "objects", "refs", "reftable")


class Repository(NamedTuple):
    root: str
    main: str
    """The main checkout, which differs from `root` in a worktree."""


def find_repository(files: FileSystem, folder: str) -> Repository | None:
    for root in lineage(folder):
        if files.kind(os.path.join(root, ".git")) in (Kind.FILE, Kind.FOLDER):
            own, shared = git_folders(files, root)
            main = os.path.dirname(shared) if os.path.basename(shared) == ".git" else shared
            return Repository(root, root if own == shared else main)
    return None


def pipe_in_history(files: FileSystem, folder: str) -> str | None:
    """A pipe or a device that git, started in `folder`, would open and then wait on."""
    repository = find_repository(files, folder)
    # On its way up, git tries each folder as a bare repository.
    paths = [os.path.join(parent, "HEAD") for parent in lineage(folder)]
    for store in set(git_folders(files, repository.root)) if repository else ():
        # A file watcher's socket is no obstacle.
        paths += [os.path.join(store, name) for name in files.entries(store) if not name.endswith(".ipc")]
        paths += [path for name in _ENTERED for path in files.walk(os.path.join(store, name))]
    return next((path for path in paths if files.kind(path) is Kind.SPECIAL), None)


def is_tracked(files: FileSystem, path: str, repository: Repository) -> bool:
    """Whether git's index names the file. An index of version 4, which shortens names, may hide one."""
    try:
        index = files.read(os.path.join(git_folders(files, repository.root)[0], "index"), STATE_FILE_BYTES)
    except Unreadable:
        return False
    name = os.fsencode(relative(path, repository.root))
    # The byte before a name ends its length, which tells it from the end of a longer one.
    return bytes([len(name) % 256]) + name + b"\0" in index


def git_folders(files: FileSystem, root: str) -> tuple[str, str]:
    """The checkout's own, and the one that a worktree shares. A submodule's `.git` file leads to one."""
    own = os.path.join(root, ".git")
    try:
        own = joined(root, os.fsdecode(files.read(own)).removeprefix("gitdir:").strip())
        return own, joined(own, os.fsdecode(files.read(os.path.join(own, "commondir"))).strip())
    except Unreadable:
        return own, own
