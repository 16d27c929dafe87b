"""A file's text as the client decodes it, and places in it."""

from __future__ import annotations

import codecs
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

KeyPath = tuple[str | int, ...]

_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Place(NamedTuple):
    """Lines and columns count characters from 1. The end is just past the last one, or 0 if unknown."""

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 0
    end_column: int = 0


class Span(NamedTuple):
    """Offsets into `Source.text`."""

    start: int
    end: int


class Source:
    """`text` is what the client sees: UTF-8 without its byte order mark, bad bytes replaced."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.has_bom = data.startswith(codecs.BOM_UTF8)

    @cached_property
    def text(self) -> str:
        return self.start_of_text(len(self.data))

    def start_of_text(self, size: int) -> str:
        """That of the first `size` bytes."""
        return self.data[:size].removeprefix(codecs.BOM_UTF8).decode(errors="replace")

    @cached_property
    def is_utf8(self) -> bool:
        # A replacement character stands for a bad byte, unless the file spells it out.
        is_replaced = "\ufffd" in self.text and self.text.count("\ufffd") > self.data.count("\ufffd".encode())
        return not is_replaced and b"\0" not in self.data

    def forget(self) -> None:
        """Keeps only the bytes until the text is asked for again. One emoji makes it four times as large."""
        for name in ("text", "_line_starts"):
            self.__dict__.pop(name, None)

    @property
    def is_garbled(self) -> bool:
        """Whether it is binary data, or in an encoding that leaves little to read."""
        return not self.is_utf8 and ("\0" in self.text or self.text.count("\ufffd") > len(self.text) / 4)

    @cached_property
    def wide_encoding(self) -> str | None:
        """UTF-16 or UTF-32, if that is how the file was saved."""
        for mark, encoding in _WIDE_MARKS:
            if self.data.startswith(mark):
                return encoding
        head = self.data[:16]
        for zeros, letters, encoding in ((head[1::2], head[::2], "le"), (head[::2], head[1::2], "be")):
            if zeros and not any(zeros) and all(letters):
                return f"utf-16-{encoding}"
        return None

    @cached_property
    def newline(self) -> str:
        end = self.text.find("\n")
        return "\r\n" if end > 0 and self.text[end - 1] == "\r" else "\n"

    @cached_property
    def _line_starts(self) -> array[int]:
        return array("L", accumulate([len(line) + 1 for line in self.text.split("\n")], initial=0))

    def place(self, start: int, end: int | None = None) -> Place:
        ending = (0, 0) if end is None else self._position(end)
        return Place(self.path, *self._position(start), *ending)

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, min(offset, len(self.text)))
        return line, offset - self._line_starts[line - 1] + 1

    def line_span(self, line: int) -> Span:
        """A line without its ending. Lines past the last are empty."""
        if not 0 < line < len(self._line_starts):
            return Span(len(self.text), len(self.text))
        start, end = self._line_starts[line - 1], self._line_starts[line] - 1
        return Span(start, end - self.text.endswith("\r", start, end))

    def line(self, line: int) -> str:
        start, end = self.line_span(line)
        return self.text[start:end]


def line_count(text: str) -> int:
    """A last line counts with or without its ending."""
    return text.removesuffix("\n").count("\n") + 1 if text else 0


def spelled(key: KeyPath) -> str:
    """A key path as people write it: `hooks.Stop[0].matcher`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")
