"""The disk as a run that is going to write first saw it."""

from __future__ import annotations

from collections.abc import Container

from cchealth.files.disk import Disk
from cchealth.files.system import Kind, Unreadable


class Snapshot(Disk):
    """Each file keeps the bytes of its first reading, so edits fit it and someone else's change shows."""

    def __init__(self, boundary: str | None = None) -> None:
        super().__init__(boundary)
        self._first_read: dict[str, bytes] = {}

    def raw_read(self, real: str, limit: int) -> bytes:
        if (data := self._first_read.get(real)) is None:
            data = self._first_read[real] = super().raw_read(real, limit)
        if len(data) > limit:
            raise Unreadable(Kind.OVERSIZED)
        return data

    def after(self, written: Container[str]) -> Snapshot:
        """A new view in which only these files are read again."""
        later = Snapshot(self.boundary)
        later._first_read = {path: data for path, data in self._first_read.items() if path not in written}
        return later
