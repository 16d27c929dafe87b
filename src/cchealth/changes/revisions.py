"""Changes that can be taken back in a later run, whatever has happened to their files by then."""

import contextlib
import glob
import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from cchealth.changes.commit import commit
from cchealth.changes.edit import EditError, stored
from cchealth.changes.merge import merged
from cchealth.files.atomic import PARTIAL_FILES
from cchealth.files.overlay import File, Overlay
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import FileSystem, Unreadable, is_within, lineage


class Revision(NamedTuple):
    """One file's change. `before` is None for a new file, and `new_folders` are those made for it."""

    path: str
    before: bytes | None
    after: bytes
    mode: int
    new_folders: tuple[str, ...]

    @property
    def is_exclusion(self) -> bool:
        return self.path.endswith(os.path.join("info", "exclude"))


class Reverted(NamedTuple):
    restored: list[str]
    merged: list[str]
    conflicts: dict[str, str]
    """By path, what was left and why."""


def revisions_of(planned: Overlay) -> list[Revision]:
    """The overlay's changes, in an order that is harmless wherever it stops.

    The client rewrites its settings while it runs, so a file that has changed since it was read is merged.
    """
    disk, revisions = Snapshot(), []
    for path, new in planned.changes.items():
        old, now = _file_at(planned.base, path), _file_at(disk, path)
        if not isinstance(new, File) or (old and not now):
            raise EditError(f"{path} was removed while the plan was shown")
        data, conflicts = merged(path, old.data if old else b"", new.data, now.data if now else b"")
        if conflicts:
            raise EditError(f"something else changed {conflicts[0]} in {path} while the plan was shown")
        folders = takewhile(lambda folder: not os.path.lexists(folder), lineage(os.path.dirname(path)))
        revisions.append(Revision(path, now and now.data, data, (now or new).mode, tuple(folders)))
    return sorted((each for each in revisions if each.before != each.after), key=_turn)


def write(revisions: Sequence[Revision]) -> None:
    """One file at a time. Raises `EditError` at the first that can't be written."""
    for revision in revisions:
        disk = Snapshot()
        now = _file_at(disk, revision.path)
        if (now and now.data) != revision.before:
            raise EditError(f"something else changed {revision.path} during this run")
        commit({revision.path: File(revision.after, revision.mode)}, disk)


def revert(revisions: Sequence[Revision]) -> Reverted:
    """Raises `EditError` at the first file that can't be written. It can be run again, after a kill too."""
    result = Reverted([], [], {})
    for revision in reversed(revisions):
        _remove_partial_files(revision)
        if not _is_still_needed(revision, revisions, result):
            _revert(revision, result)
        with contextlib.suppress(OSError):
            for folder in revision.new_folders:
                if os.path.lexists(folder):
                    os.rmdir(folder)
    return result


def _turn(revision: Revision) -> tuple[bool, ...]:
    """A file is kept out of git before it exists. Text is copied before it is cut, and a plugin is enabled
    in its projects before it is disabled for the user."""
    is_local = revision.path.endswith(".local.json")
    return not revision.is_exclusion, not is_local, revision.before is not None


def _file_at(files: FileSystem, path: str) -> File | None:
    """A link that has taken a file's place, as a dotfiles manager makes, leads to that file."""
    try:
        content = stored(files, files.real(path))
    except Unreadable as error:
        raise EditError(f"{path} is {error.kind}") from error
    return content if isinstance(content, File) else None


def _is_still_needed(revision: Revision, revisions: Sequence[Revision], so_far: Reverted) -> bool:
    """A personal file that stays must stay out of git, and moved text stays while its old place lacks it."""
    if revision.is_exclusion:
        return any(os.path.lexists(path) for path in _excluded(revision, revisions))
    is_moved_text = revision.before is None and not revision.path.endswith(".json")
    return is_moved_text and any(not path.endswith(".json") for path in so_far.conflicts)


def _excluded(exclusion: Revision, revisions: Sequence[Revision]) -> Iterator[str]:
    """The new files that its new lines are for. A submodule keeps its history away from its files."""
    root = exclusion.path.rpartition(f"{os.sep}.git{os.sep}")[0]
    lines = set(exclusion.after.splitlines()) - set((exclusion.before or b"").splitlines())
    names = tuple(os.fsdecode(line).replace("\\", "").replace("/", os.sep) for line in lines)
    for each in revisions:
        if each.before is None and each.path.endswith(names) and is_within(each.path, root or os.sep):
            yield each.path


def _revert(revision: Revision, result: Reverted) -> None:
    disk = Snapshot()
    path, now = revision.path, _file_at(disk, revision.path)
    if (now and now.data) == revision.before:
        return
    if not now:
        result.conflicts[path] = "the file has been removed since"
        return
    try:
        data, conflicts = merged(path, revision.after, revision.before or b"", now.data)
    except EditError as error:
        raise EditError(f"{path} can't be edited: {error}") from error
    if conflicts:
        result.conflicts[path] = f"something else has changed {', '.join(conflicts)} since"
    if revision.before is None and data.strip() in (b"", b"{}"):
        try:
            os.unlink(path)
        except OSError as error:
            raise EditError(f"{path} could not be removed: {error.strerror}") from error
    elif data == now.data:
        return
    else:
        commit({disk.real(path): now._replace(data=data)}, disk)
    (result.restored if now.data == revision.after else result.merged).append(path)


def _remove_partial_files(revision: Revision) -> None:
    for path in glob.glob(os.path.join(glob.escape(os.path.dirname(revision.path)), PARTIAL_FILES)):
        with contextlib.suppress(OSError):
            os.unlink(path)
