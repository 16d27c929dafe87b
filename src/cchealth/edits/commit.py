"""Changes from the overlay to the disk."""

from __future__ import annotations

import contextlib
import os

from cchealth.edits.edit import EditError
from cchealth.files.atomic import write_atomically
from cchealth.files.overlay import Changes, File, Link


def commit(changes: Changes) -> None:
    """Each file changes atomically, and nothing is removed until all else is written.

    Raises `EditError` at the first path that can't be changed. What was created by then is taken back.
    """
    removed = [path for path, content in changes.items() if content is None]
    written = {path: content for path, content in changes.items() if content is not None}
    created = []
    path = ""
    try:
        for path in written:
            if os.path.exists(path) and not os.access(path, os.W_OK):
                raise PermissionError(0, "it is read-only")
        for path, content in written.items():
            if not os.path.lexists(path):
                created.append(path)
            _match_case(path, removed)
            _write(path, content)
        created.clear()
        for path in removed:
            _remove(path)
    except OSError as error:
        for new in created:
            with contextlib.suppress(OSError):
                _remove(new)
        raise EditError(f"{path} could not be written: {error.strerror or error}") from error


def _write(path: str, content: File | Link) -> None:
    if isinstance(content, File):
        write_atomically(path, content.data, mode=content.mode)
    else:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.symlink(content.target, path)


def _match_case(path: str, removed: list[str]) -> None:
    """On a disk that ignores case, `skill.md` and `SKILL.md` are one file: removing the old would lose it."""
    for old in [old for old in removed if old.lower() == path.lower()]:
        if os.path.lexists(path) and os.path.lexists(old) and os.path.samefile(old, path):
            removed.remove(old)
            new = path
            while old != new:
                if os.path.basename(old) != os.path.basename(new):
                    os.rename(old, os.path.join(os.path.dirname(old), os.path.basename(new)))
                old, new = os.path.dirname(old), os.path.dirname(new)


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    with contextlib.suppress(OSError):
        os.removedirs(os.path.dirname(path))
