"""The real disk."""

from __future__ import annotations

import os
import stat
import unicodedata
from collections.abc import Mapping

from cchealth.files.system import Details, FileSystem, Kind, Unreadable, is_within

# Non-blocking, in case a pipe has taken a file's place since it was listed.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_KINDS = {stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.FOLDER, stat.S_IFLNK: Kind.LINK}


class Disk(FileSystem):
    """Inside a boundary, names match by exact case on every system, so that a laptop and CI agree."""

    def __init__(self, boundary: str | None = None) -> None:
        super().__init__(boundary and os.path.realpath(boundary))
        self._listings: dict[str, dict[str, Kind]] = {}

    def __reduce__(self) -> tuple[type[Disk], tuple[str | None]]:
        return Disk, (self.boundary,)

    def as_stored(self, path: str) -> str:
        """A typed path as the disk spells it, where the disk ignores case and the form of accents."""
        folder, name = os.path.split(path)
        if not name:
            return path
        folder = self.as_stored(folder)
        if os.path.lexists(os.path.join(folder, name.swapcase())) and name not in self.entries(folder):
            name = next((each for each in self.entries(folder) if _folded(each) == _folded(name)), name)
        return os.path.join(folder, name)

    def raw_kind(self, real: str) -> Kind:
        folder, _, name = real.rpartition(os.sep)
        if self.boundary and is_within(folder, self.boundary):
            try:
                return self.raw_entries(folder).get(name, Kind.MISSING)
            except Unreadable:
                return Kind.DENIED
        if kind := self._listings.get(folder, {}).get(name):
            return kind
        try:
            return _KINDS.get(stat.S_IFMT(os.lstat(real).st_mode), Kind.SPECIAL)
        except PermissionError:
            return Kind.DENIED
        except (OSError, ValueError):
            return Kind.MISSING

    def raw_entries(self, real: str) -> Mapping[str, Kind]:
        if (listing := self._listings.get(real)) is None:
            try:
                with os.scandir(real) as found:
                    listing = dict(sorted([(entry.name, _kind_of(entry)) for entry in found]))
            except OSError as error:
                raise _unreadable(error) from error
            self._listings[real] = listing
        return listing

    def raw_link(self, real: str) -> str:
        try:
            return os.readlink(real).removeprefix("\\\\?\\")
        except OSError:
            return real

    def raw_read(self, real: str, limit: int) -> bytes:
        try:
            descriptor = os.open(real, _READ_FLAGS)
            try:
                facts = os.fstat(descriptor)
                if not stat.S_ISREG(facts.st_mode):
                    raise Unreadable(Kind.SPECIAL)
                if facts.st_size > limit:
                    raise Unreadable(Kind.OVERSIZED)
                data = os.read(descriptor, facts.st_size)
                while len(data) < facts.st_size and (more := os.read(descriptor, facts.st_size - len(data))):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            raise _unreadable(error) from error

    def raw_details(self, real: str) -> Details:
        try:
            facts = os.stat(real)
        except OSError as error:
            raise _unreadable(error) from error
        return Details(facts.st_size, stat.S_IMODE(facts.st_mode), facts.st_mtime)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    if entry.is_file(follow_symlinks=False):
        return Kind.FILE
    if entry.is_dir(follow_symlinks=False):
        return Kind.FOLDER
    return Kind.LINK if entry.is_symlink() else Kind.SPECIAL


def _unreadable(error: OSError) -> Unreadable:
    return Unreadable(Kind.MISSING if isinstance(error, FileNotFoundError) else Kind.DENIED)
