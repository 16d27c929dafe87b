"""Writes that leave a file whole, whatever stops them."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator

PARTIAL_FILES = ".cchealth-*.tmp"
"""What a write leaves beside its file if it is killed."""


def write_atomically(path: str, data: bytes | Iterator[bytes], *, mode: int | None = None) -> None:
    """Replace the file that `path` leads to. Without `mode`, an existing file keeps its own."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    os.makedirs(folder, exist_ok=True)
    old = os.stat(target) if os.path.exists(target) else None
    if old and mode is None:
        mode = stat.S_IMODE(old.st_mode)
    partial = os.path.join(folder, PARTIAL_FILES.replace("*", os.urandom(6).hex()))
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(partial, flags, 0o666 if mode is None else 0o600), "wb") as stream:
            stream.writelines([data] if isinstance(data, bytes) else data)
            stream.flush()
            os.fsync(stream.fileno())
        if old and sys.platform != "win32":
            # Under sudo or in a container, the file must stay its owner's.
            with contextlib.suppress(OSError):
                os.chown(partial, old.st_uid, old.st_gid)
        if mode is not None:
            os.chmod(partial, mode)
        os.replace(partial, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(partial)
        raise
