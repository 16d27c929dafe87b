"""The checked repositories at an earlier commit, and the files that differ from it."""

from collections.abc import Iterator, Sequence

from cchealth.files.disk import Disk
from cchealth.files.git import at_revision, ignored_paths
from cchealth.files.overlay import File, Overlay
from cchealth.files.system import FileSystem, Kind, Unreadable, lineage
from cchealth.loader.survey import GivenPath

_LFS_POINTER = b"version https://git-lfs"


class GitRevision:
    """What git ignores and doesn't track, such as build output, is the same on both sides."""

    def __init__(self, given_paths: Sequence[GivenPath], ref: str) -> None:
        self.views: dict[str, Overlay] = {}
        self.changed: list[str] = []
        self.executables: dict[str, bool] = {}
        """Changed files that have a run bit, and whether they had one before."""
        for boundary in sorted({given.boundary for given in given_paths}):
            now = Disk(boundary)
            changes = at_revision(now, boundary, ref).changes
            ignored = ignored_paths(boundary)
            kept = {path: old for path, old in changes.items() if old or ignored.isdisjoint(lineage(path))}
            then = self.views[boundary] = Overlay(now, kept)
            for path in _changed_files(now, then, ignored):
                self.changed.append(path)
                if _runs(now, path):
                    self.executables[path] = _runs(then, path)

    def view(self, boundary: str) -> FileSystem:
        return self.views[boundary]


def _changed_files(now: FileSystem, then: Overlay, ignored: set[str]) -> Iterator[str]:
    for path, old in sorted(then.changes.items()):
        if old is None and now.raw_kind(path) is Kind.FOLDER:
            added = now.walk(path, lambda folder: folder not in ignored)
            yield from (file for file in added if file not in ignored)
        elif not (isinstance(old, File) and _is_as_checked_out(now, path, old)):
            yield path


def _is_as_checked_out(now: FileSystem, path: str, old: File) -> bool:
    """Whether git's own conversions, of line ends or large files, explain the difference."""
    if old.data.startswith(_LFS_POINTER) and now.is_file(path):
        return b"\nsize %d\n" % now.details(path).size in old.data
    try:
        return now.read(path).replace(b"\r\n", b"\n") == old.data and _runs(now, path) == bool(
            old.mode & 0o111
        )
    except Unreadable:
        return False


def _runs(files: FileSystem, path: str) -> bool:
    return files.is_file(path) and files.details(path).executable
