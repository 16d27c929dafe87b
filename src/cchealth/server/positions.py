"""Offsets in a text, and the positions by which an editor knows them."""

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol.types import Position, Range

from cchealth.syntax.source import Place, Source

_UNIT_BYTES = {"utf-8": 1, "utf-16": 2, "utf-32": 4}


class EditorText:
    """Columns count the units of `encoding`. Unlike the client, an editor also ends a line at a lone CR."""

    def __init__(self, source: Source, encoding: str = "utf-16") -> None:
        self.source, self.text = source, source.text
        self._width = _UNIT_BYTES[encoding]
        self._codec = encoding if self._width == 1 else f"{encoding}-le"

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(ending.end() for ending in re.finditer(r"\r\n?|\n", self.text))]

    def position(self, offset: int) -> Position:
        line = bisect_right(self._starts, offset) - 1
        return Position(line, len(self.text[self._starts[line] : offset].encode(self._codec)) // self._width)

    def offset(self, position: Position) -> int:
        """A position past the end of its line stands for that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        start, end, *_ = [*self._starts[position.line : position.line + 2], len(self.text)]
        units = self.text[start:end].rstrip("\r\n").encode(self._codec)[: position.character * self._width]
        return start + len(units.decode(self._codec, "ignore"))

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def range_of(self, place: Place) -> Range:
        start = self._at(place.line, place.column)
        end = self._at(place.end_line, place.end_column) if place.end_line else start
        return self.range(start, max(start, end))

    def _at(self, line: int, column: int) -> int:
        start, end = self.source.line_span(line)
        return min(start + max(column, 1) - 1, end)
