"""Changes from the overlay to the disk, and back."""

import contextlib
import os
from collections.abc import Container, Iterator
from itertools import takewhile

from cchealth.changes.edit import EditError, stored
from cchealth.errors import UsageError
from cchealth.files.atomic import write_atomically
from cchealth.files.disk import Disk
from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.overlay import Changes, Content, File, Link
from cchealth.files.system import FileSystem, Kind, Unreadable, is_within, lineage

READ_ONLY = "it or its folder is read-only"


@contextlib.contextmanager
def on_trial(changes: Changes, before: FileSystem, keep_time: Container[str] = ()) -> Iterator[None]:
    """Commits the changes, and undoes them if that or the block raises."""
    originals = {path: stored(before, path) for path in changes}
    try:
        commit(changes, before, keep_time)
        yield
    except BaseException:
        undo(changes, originals, before.boundary, keep_time)
        raise


def undo(changes: Changes, originals: Changes, boundary: str | None, keep_time: Container[str] = ()) -> None:
    """Takes back what is still as `changes` left it, and never what someone else has saved since."""
    disk, back = Disk(boundary), {}
    for path, original in originals.items():
        with contextlib.suppress(Unreadable):
            now = stored(disk, path)
            if _without_time(now) != _without_time(original) and _data(now) == _data(changes[path]):
                back[path] = original
    try:
        commit(back, disk, keep_time)
    except EditError as error:
        raise UsageError(f"An edit couldn't be taken back: {error}.") from error


def commit(changes: Changes, before: FileSystem, keep_time: Container[str] = ()) -> None:
    """Each file changes atomically, and nothing is removed until all else is written.

    `before` is what the changes were made from: a file that differs from it by now is left alone.
    The paths in `keep_time` keep their time of last change.
    Raises `EditError` at the first path that can't be changed. What was created by then is taken back.
    """
    written = {path: content for path, content in changes.items() if content is not None}
    removed = [path for path, content in changes.items() if content is None]
    by_lower_case = {path.lower(): path for path in removed}
    now = Disk(before.boundary)
    # On a disk that ignores case, `skill.md` and `SKILL.md` are one file: removing the old would lose it.
    twins = {path: by_lower_case.get(path.lower()) for path in written if _is_taken_in_other_case(path, now)}
    created: list[str] = []
    path = ""
    try:
        for path in changes:
            _require_free(path, before, now)
            if path in twins and not twins[path]:
                raise FileExistsError(0, "this disk ignores case, and the name is taken")
        for path, content in written.items():
            created[:0] = takewhile(lambda each: not os.path.lexists(each), lineage(path))
            if twin := twins.get(path):
                _match_case(twin, path)
            _write(path, content, path in keep_time)
        created.clear()
        for path in removed:
            if path not in twins.values():
                _remove(path, before.boundary)
    except OSError as error:
        for new in created:
            with contextlib.suppress(OSError):
                (os.rmdir if os.path.isdir(new) and not os.path.islink(new) else os.unlink)(new)
        raise EditError(f"{path} could not be written: {error.strerror or error}") from error


def is_read_only(path: str) -> bool:
    """A file is replaced by a rename, so its folder counts too."""
    real = os.path.realpath(path)
    folder = next(filter(os.path.isdir, lineage(os.path.dirname(real))))
    return not all(os.access(each, os.W_OK) for each in (real, folder) if os.path.exists(each))


def _data(content: Content) -> bytes | Link | None:
    return content.data if isinstance(content, File) else content


def _without_time(content: Content) -> Content:
    return content._replace(modified=0) if isinstance(content, File) else content


def _bytes_at(files: FileSystem, path: str) -> bytes | Kind:
    """A file's bytes, or what else is there."""
    try:
        return files.read(path, STATE_FILE_BYTES)
    except Unreadable as error:
        return error.kind


def _require_free(path: str, before: FileSystem, now: FileSystem) -> None:
    if _bytes_at(before, path) != _bytes_at(now, path):
        raise FileExistsError(0, "something else changed it during this run")
    if is_read_only(path):
        raise PermissionError(0, READ_ONLY)


def _is_taken_in_other_case(path: str, now: FileSystem) -> bool:
    return not now.exists(path) and os.path.lexists(path)


def _write(path: str, content: File | Link, keeps_time: bool) -> None:
    if isinstance(content, File):
        write_atomically(path, content.data, mode=content.mode)
        if keeps_time and content.modified:
            with contextlib.suppress(OSError):
                os.utime(path, (content.modified, content.modified))
    else:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.symlink(content.target, path)


def _match_case(old: str, new: str) -> None:
    while old != new:
        if os.path.basename(old) != os.path.basename(new):
            os.rename(old, os.path.join(os.path.dirname(old), os.path.basename(new)))
        old, new = os.path.dirname(old), os.path.dirname(new)


def _remove(path: str, boundary: str | None) -> None:
    """With the folders that this empties, but never the checked one or the one that the user stands in."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    with contextlib.suppress(OSError):
        for folder in lineage(os.path.dirname(path)):
            if folder == boundary or is_within(os.getcwd(), folder):
                break
            os.rmdir(folder)
