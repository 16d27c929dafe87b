"""The files as the editor has them: unsaved text over a disk that is watched for changes."""

import codecs
import os
from collections.abc import Callable, Mapping

from cchealth.client.value import Client
from cchealth.files.overlay import File, Overlay
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import Details, FileSystem, Kind, Unreadable, is_within
from cchealth.loader.reader import AddEntry, Reader
from cchealth.model.components import Origin
from cchealth.model.inventory import Inventory
from cchealth.syntax.source import Source

_Entries = dict[tuple[str, Origin], tuple[Inventory, bool]]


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

    def __init__(self, disk: FileSystem, texts: Mapping[str, str], must_stop: Callable[[], bool]) -> None:
        super().__init__(disk, {path: _as_saved(disk, path, text) for path, text in texts.items()})
        self.were_read: set[str] = set()
        self._must_stop = must_stop

    def raw_read(self, real: str, limit: int) -> bytes:
        if self._must_stop():
            raise Interrupted
        self.were_read.add(real)
        return super().raw_read(real, limit)


class View:
    """One repository as it was first seen, with what was loaded from the files that are not open."""

    def __init__(self, boundary: str, client: Client) -> None:
        self.disk = WatchedDisk(boundary)
        self._boundary, self._client = boundary, client
        self._first: Reader | None = None
        self._open: set[str] = set()
        self._entries: _Entries = {}

    def reader(self, texts: Mapping[str, str], must_stop: Callable[[], bool] = lambda: False) -> Reader:
        own = {path: text for path, text in texts.items() if is_within(path, self._boundary)}
        if own.keys() != self._open:
            self._open, self._entries = set(own), {}
        files = EditedFiles(self.disk, own, must_stop)
        reader = _RememberingReader(files, self._client, self._first, self._entries)
        self._first = self._first or reader
        return reader


class _RememberingReader(Reader):
    def __init__(self, files: EditedFiles, client: Client, earlier: Reader | None, entries: _Entries) -> None:
        super().__init__(files, client, earlier=earlier)
        self._open, self._entries = files.changes, entries

    def add_entry(self, add: AddEntry, found: Inventory, path: str, origin: Origin) -> bool:
        if not (known := self._entries.get((path, origin))):
            own = Inventory()
            known = own, add(own, self, path, origin)
            # Through a link, an entry may hold a file from elsewhere.
            held = [skill.path for skill in own.skills] + [skip.path for skip in own.other_skips]
            places = map(self.files.real, (path, *held))
            if not any(is_within(file, place) for place in places for file in self._open):
                self._entries[path, origin] = known
        found.extend(known[0])
        return known[1]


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
