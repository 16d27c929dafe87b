"""Changes held in memory over another file system: "what if" without a write."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from cchealth.files.system import Details, FileSystem, Kind, Unreadable, lineage


class File(NamedTuple):
    data: bytes
    mode: int = 0o644
    modified: float = 0.0


class Link(NamedTuple):
    target: str


Content = File | Link | None
Changes = Mapping[str, Content]


class Overlay(FileSystem):
    """`changes` maps link-free paths to their new content; None deletes. Folders follow their files."""

    def __init__(self, base: FileSystem, changes: Changes) -> None:
        super().__init__(base.boundary)
        self.base: FileSystem = base.base if isinstance(base, Overlay) else base
        self.changes: Changes = {**base.changes, **changes} if isinstance(base, Overlay) else changes
        self._touched: dict[str, set[str]] = {}
        self._listings: dict[str, dict[str, Kind]] = {}
        for changed in self.changes:
            for path in lineage(changed):
                folder, name = os.path.split(path)
                if name:
                    self._touched.setdefault(folder, set()).add(name)

    def __reduce__(self) -> tuple[type[Overlay], tuple[FileSystem, Changes]]:
        return Overlay, (self.base, self.changes)

    def raw_kind(self, real: str) -> Kind:
        if content := self.changes.get(real):
            return Kind.FILE if isinstance(content, File) else Kind.LINK
        if real in self._touched:
            return Kind.FOLDER if self._holds_anything(real) else Kind.MISSING
        return Kind.MISSING if real in self.changes else self._base_kind(real)

    def raw_entries(self, real: str) -> Mapping[str, Kind]:
        if real not in self._touched:
            return self.base.raw_entries(real)
        if real not in self._listings:
            kinds = dict(self.base.raw_entries(real)) if self._base_kind(real) is Kind.FOLDER else {}
            kinds.update({name: self.raw_kind(os.path.join(real, name)) for name in self._touched[real]})
            self._listings[real] = {n: kinds[n] for n in sorted(kinds) if kinds[n] is not Kind.MISSING}
        return self._listings[real]

    def raw_link(self, real: str) -> str:
        content = self.changes.get(real)
        return content.target if isinstance(content, Link) else self.base.raw_link(real)

    def raw_read(self, real: str, limit: int) -> bytes:
        content = self.changes.get(real)
        if not isinstance(content, File):
            return self.base.raw_read(real, limit)
        if len(content.data) > limit:
            raise Unreadable(Kind.OVERSIZED)
        return content.data

    def raw_details(self, real: str) -> Details:
        content = self.changes.get(real)
        if not isinstance(content, File):
            return self.base.raw_details(real)
        return Details(len(content.data), content.mode, content.modified)

    def _follow(self, path: str, hops: int) -> tuple[str, Kind]:
        """Where files are only written, most paths lead where they did, and the base has that worked out."""
        if self._only_writes_files and not hops:
            real, kind = found = self.base._followed.get(path) or self.base._follow(path, 0)
            is_still_missing = (
                real == path and ".." not in path and not (real in self.changes or real in self._touched)
            )
            if kind in (Kind.FILE, Kind.FOLDER) or (kind is Kind.MISSING and is_still_missing):
                self._followed[path] = found
                return found
        return super()._follow(path, hops)

    @cached_property
    def _only_writes_files(self) -> bool:
        def is_plain(path: str, kind: Kind) -> bool:
            return self.base.real(path) == path and self.base.raw_kind(path) in (kind, Kind.MISSING)

        files = (
            isinstance(content, File) and is_plain(path, Kind.FILE) for path, content in self.changes.items()
        )
        return all(files) and all(is_plain(folder, Kind.FOLDER) for folder in self._touched)

    def _base_kind(self, real: str) -> Kind:
        folder = os.path.dirname(real)
        in_base = self.base.real(folder) == folder and (
            folder not in self._touched
            or folder == os.path.dirname(folder)
            or self._base_kind(folder) is Kind.FOLDER
        )
        return self.base.raw_kind(real) if in_base else Kind.MISSING

    def _holds_anything(self, folder: str) -> bool:
        # Asking the touched names first spares a listing of every ancestor up to the root.
        touched = (self.raw_kind(os.path.join(folder, name)) for name in self._touched[folder])
        return any(kind is not Kind.MISSING for kind in touched) or bool(self.raw_entries(folder))
