"""Linear-time patterns over bytes, compiled on first use."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Protocol

import re2


class ByteMatch(Protocol):
    def __getitem__(self, group: int) -> bytes: ...
    def start(self, group: int = 0) -> int: ...
    def end(self, group: int = 0) -> int: ...


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # Any bytes are valid, and the automata are smaller.
    options.case_sensitive = False
    options.log_errors = False
    return options


class Pattern:
    """An RE2 pattern that ignores case, except within `(?-i:...)`."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> Any:
        return re2.compile(self.source.encode("ascii"), _options())

    def search(self, data: bytes, start: int = 0, end: int | None = None) -> ByteMatch | None:
        match: ByteMatch | None = self._compiled.search(data, start, end)
        return match

    def finditer(self, data: bytes, start: int = 0, end: int | None = None) -> Iterator[ByteMatch]:
        matches: Iterator[ByteMatch] = self._compiled.finditer(data, start, end)
        return matches

    def removed_from(self, data: bytes, keep: Callable[[bytes], bool] | None = None) -> bytes:
        """The data with a blank for each match, except those that `keep` accepts."""
        rest: bytes = self._compiled.sub(lambda match: match[0] if keep and keep(match[0]) else b" ", data)
        return rest


class PatternSet:
    """Tells in one pass which of many patterns occur."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._set = re2.Set.SearchSet(_options())
        for source in sources:
            self._set.Add(source.encode("ascii"))
        self._set.Compile()

    def found_in(self, data: bytes) -> list[int]:
        return sorted(self._set.Match(data) or ())
