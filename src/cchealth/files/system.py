"""The interface through which everything is read. Paths are absolute strings."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from cchealth.files.limits import FILE_BYTES, LINK_HOPS, MIB, NESTING, PATH_CHARACTERS, PATH_LEVELS

AnyPath = str | os.PathLike[str]
"""A path as a caller of the library gives it."""


class Kind(StrEnum):
    """What a path leads to. Each value completes the sentence "This path is ..."."""

    FILE = "a file"
    FOLDER = "a folder"
    LINK = "a link"
    MISSING = "missing"
    DANGLING = "a link to something that doesn't exist"
    LOOP = "a link that leads back to itself"
    SPECIAL = "a pipe, socket or device"
    OUTSIDE = "a link that leads out of the checked folder"
    DENIED = "not readable by this user"
    TOO_DEEP = f"more than {NESTING} folders deep"
    OVERSIZED = f"larger than the limit of {FILE_BYTES // MIB} MiB"


LEADS_NOWHERE = (Kind.MISSING, Kind.DANGLING, Kind.LOOP)


class Details(NamedTuple):
    size: int
    mode: int
    modified: float

    @property
    def executable(self) -> bool:
        return bool(self.mode & 0o111)


class Unreadable(Exception):
    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self.kind = kind


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, going by the names alone."""
    return path.startswith(folder) and (
        len(path) == len(folder) or path[len(folder)] == os.sep or folder.endswith(os.sep)
    )


def is_overlong(path: str) -> bool:
    """Such a path comes from a file's text, not from a disk. Following it would take quadratic time."""
    return len(path) > PATH_CHARACTERS or path.count(os.sep) > PATH_LEVELS


def joined(folder: str, relative: str) -> str:
    return os.path.normpath(os.path.join(folder, relative))


def relative(path: str, folder: str) -> str:
    """With forward slashes on every system. A path on another drive stays whole."""
    if path.startswith(folder + os.sep):
        path = path[len(folder) + 1 :]
    elif os.path.splitdrive(path)[0] == os.path.splitdrive(folder)[0]:
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def lineage(path: str) -> Iterator[str]:
    """The path, its parent, and so on up to the root."""
    while True:
        yield path
        path, name = os.path.split(path)
        if not name:
            return


class FileSystem(ABC):
    """A cached, read-only view. Make a new one to see later changes.

    Subclasses answer for link-free paths, and this class follows links for them. With a `boundary`,
    whatever lies outside it is `Kind.OUTSIDE` and is never opened.
    """

    def __init__(self, boundary: str | None = None) -> None:
        self.boundary = boundary
        self._inside = "" if boundary is None else os.path.join(boundary, "")
        """How the paths below the boundary begin."""
        self._followed: dict[str, tuple[str, Kind]] = {}

    @abstractmethod
    def raw_kind(self, real: str) -> Kind: ...

    @abstractmethod
    def raw_entries(self, real: str) -> Mapping[str, Kind]: ...

    @abstractmethod
    def raw_link(self, real: str) -> str: ...

    @abstractmethod
    def raw_read(self, real: str, limit: int) -> bytes: ...

    @abstractmethod
    def raw_details(self, real: str) -> Details: ...

    def kind(self, path: str) -> Kind:
        real, kind = self._followed.get(path) or self._follow(path, 0)
        if real.startswith(self._inside) or real == self.boundary:
            return kind
        return kind if kind is Kind.DANGLING or kind is Kind.LOOP else Kind.OUTSIDE

    def is_file(self, path: str) -> bool:
        return self.kind(path) is Kind.FILE

    def is_folder(self, path: str) -> bool:
        return self.kind(path) is Kind.FOLDER

    def exists(self, path: str) -> bool:
        """Whether the name is taken, even by a broken link."""
        return self.kind(path) is not Kind.MISSING

    def real(self, path: str) -> str:
        return (self._followed.get(path) or self._follow(path, 0))[0]

    def entries(self, folder: str) -> Mapping[str, Kind]:
        """A folder's names in order, links not followed. Empty if it can't be listed."""
        try:
            return self.raw_entries(self._followed[folder][0]) if self.kind(folder) is Kind.FOLDER else {}
        except Unreadable:
            return {}

    def obstacle(self, folder: str) -> Kind | None:
        """Why a folder can't be listed, if it can't."""
        try:
            self.raw_entries(self._opened(folder, Kind.FOLDER))
        except Unreadable as error:
            return error.kind
        return None

    def read(self, path: str, limit: int = FILE_BYTES) -> bytes:
        """A regular file's bytes. Anything else raises `Unreadable`."""
        return self.raw_read(self._opened(path, Kind.FILE), limit)

    def details(self, path: str) -> Details:
        return self.raw_details(self._opened(path, Kind.FILE))

    def walk(self, folder: str, enter: Callable[[str], bool] = lambda _: True) -> Iterator[str]:
        """Every path below `folder`, each real folder once. A folder itself comes only if it is closed."""
        seen = {self.real(folder)}

        def descend(parent: str, depth: int) -> Iterator[str]:
            for name, kind in self.entries(parent).items():
                path = parent + os.sep + name
                if kind is Kind.FILE or not self.is_folder(path):
                    yield path
                elif enter(path) and self.real(path) not in seen:
                    seen.add(self.real(path))
                    is_closed = depth >= NESTING or self.obstacle(path)
                    yield from [path] if is_closed else descend(path, depth + 1)

        return descend(folder, 0)

    def why_closed(self, path: str) -> Kind:
        """For what `walk` gives that isn't a file."""
        return self.obstacle(path) or Kind.TOO_DEEP

    def _opened(self, path: str, wanted: Kind) -> str:
        if (kind := self.kind(path)) is not wanted:
            raise Unreadable(kind)
        return self._followed[path][0]

    def _follow(self, path: str, hops: int) -> tuple[str, Kind]:
        parent, _, name = path.rpartition(os.sep)
        if (
            name
            and os.altsep is None
            and (found := self._followed.get(parent))
            and path not in self._followed
        ):
            found = self._followed[path] = self._step(*found, name, hops)
            return found
        if is_overlong(path):
            return path, Kind.MISSING
        unknown = []
        while (found := self._followed.get(path)) is None:
            parent, name = os.path.split(path)
            if parent == path:
                found = self._followed[path] = (path, Kind.FOLDER)
                break
            unknown.append((path, name))
            path = parent
        for path, name in reversed(unknown):
            found = self._followed[path] = self._step(*found, name, hops)
        return found

    def _step(self, folder: str, folder_kind: Kind, name: str, hops: int) -> tuple[str, Kind]:
        real = folder + name if folder[-1] == os.sep else folder + os.sep + name
        if folder_kind is not Kind.FOLDER:
            return real, folder_kind if folder_kind in (Kind.DENIED, Kind.LOOP) else Kind.MISSING
        if name in ("", ".", ".."):
            return os.path.normpath(real), Kind.FOLDER
        kind = self.raw_kind(real)
        if kind is not Kind.LINK:
            return real, kind
        if hops >= LINK_HOPS:
            return real, Kind.LOOP
        target, kind = self._follow(os.path.join(folder, self.raw_link(real)), hops + 1)
        return target, Kind.DANGLING if kind is Kind.MISSING else kind
