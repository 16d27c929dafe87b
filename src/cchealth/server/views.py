"""The files as the editor has them: unsaved text over a disk that is watched for changes."""

import codecs
import os
from collections.abc import Callable, Mapping

from cchealth.files.overlay import File, Overlay
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import Details, FileSystem, Kind, Unreadable
from cchealth.syntax.source import Source


class Interrupted(BaseException):
    """Not an `Exception`, so that no guard against a failing rule catches it."""


class WatchedDisk(Snapshot):
    """Knows when what it has given out is out of date. Not every editor reports changes on disk."""

    def __init__(self, boundary: str) -> None:
        super().__init__(boundary)
        self._stamps: dict[str, object] = {}

    def watch(self, path: str) -> None:
        if path not in self._stamps:
            self._stamps[path] = _stamp(path)

    def has_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def raw_entries(self, real: str) -> Mapping[str, Kind]:
        self.watch(real)
        return super().raw_entries(real)

    def raw_read(self, real: str, limit: int) -> bytes:
        self.watch(real)
        return super().raw_read(real, limit)

    def raw_details(self, real: str) -> Details:
        self.watch(real)
        return super().raw_details(real)


def _stamp(path: str) -> object:
    try:
        facts = os.stat(path)
    except (OSError, ValueError):
        return None
    return facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size, facts.st_ino


class EditedFiles(Overlay):
    """Notes which files are read. Reading raises `Interrupted` once `must_stop` says so."""

    def __init__(
        self, disk: FileSystem, texts: Mapping[str, str], must_stop: Callable[[], bool] = lambda: False
    ) -> None:
        super().__init__(disk, {path: _as_saved(disk, path, text) for path, text in texts.items()})
        self.were_read: set[str] = set()
        self._must_stop = must_stop

    def raw_read(self, real: str, limit: int) -> bytes:
        if self._must_stop():
            raise Interrupted
        self.were_read.add(real)
        return super().raw_read(real, limit)


def _as_saved(disk: FileSystem, path: str, text: str) -> File:
    """An editor hides a file's mode, byte order mark and encoding, and keeps them when it saves."""
    data = text.encode("utf-8", "replace")
    try:
        saved, details = Source(path, disk.read(path)), disk.details(path)
    except Unreadable:
        return File(data)
    if saved.wide_encoding:
        data = text.encode(saved.wide_encoding, "replace")
    elif not saved.is_utf8 and max(text, default="") <= "\xff":
        data = text.encode("latin-1")
    elif saved.has_bom:
        data = codecs.BOM_UTF8 + data.removeprefix(codecs.BOM_UTF8)
    return File(data, details.mode, details.modified)
