"""The structure of Markdown text. Each view is worked out on first use; offsets count characters."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from cchealth.syntax.source import Span

# Matching from the newline lets the engine skip ahead, where `^` would try every character.
_BLOCK_LINE = re.compile(r"\n(?:[ \t>]*(?:(?:[-*+]|\d{1,3}\.) +)?(```+|~~~+)|(#{1,6})[ \t])([^\n]*)")
_BLOCK_COMMENT = re.compile(r"^ {0,3}<!--", re.M)


class Fence(NamedTuple):
    start: int
    end: int
    info: str
    content: Span

    @property
    def language(self) -> str:
        return self.info.partition(" ")[0].lower()


class Section(NamedTuple):
    """A heading at `start`, and the text below it up to the next heading of any level."""

    level: int
    title: str
    start: int
    content: Span


class Markdown:
    """Fences and headings come from one quick scan of the lines; inline questions go to a full parser."""

    def __init__(self, text: str, start: int = 0) -> None:
        self.text = text
        self.start = start

    @property
    def fences(self) -> list[Fence]:
        return self._blocks[0]

    @cached_property
    def sections(self) -> list[Section]:
        base, headings = self.start, self._blocks[1]
        ends = [base + start for _, _, start, _ in headings[1:]] + [len(self.text)]
        return [
            Section(len(marks), title.strip(), base + start, Span(min(base + below, end), end))
            for (marks, title, start, below), end in zip(headings, ends, strict=False)
        ]

    def fence_at(self, offset: int) -> Fence | None:
        index = bisect_right(self.fences, offset, key=lambda fence: fence.start) - 1
        return self.fences[index] if index >= 0 and offset < self.fences[index].end else None

    def section_at(self, offset: int) -> Section | None:
        index = bisect_right(self.sections, offset, key=lambda section: section.start) - 1
        return self.sections[index] if index >= 0 else None

    def without_block_comments(self) -> str:
        kept, position = [], self.start
        for opening in _BLOCK_COMMENT.finditer(self.text, self.start):
            if opening.start() < position or self.fence_at(opening.start()):
                continue
            if (end := self.text.find("-->", opening.end())) < 0:
                break
            kept.append(self.text[position : opening.start()])
            position = end + 3
        return "".join(kept) + self.text[position:]

    def prose(self) -> Iterator[Span]:
        """Runs of plain text: no code, HTML, link targets or table cells."""
        import pyromark

        data = self.text[self.start :].encode()
        runs: list[list[int]] = []
        hidden = 0
        events: Any = pyromark.events_with_range(data.decode(), options=pyromark.Options.ENABLE_TABLES)
        for event, extent in events:
            name, value = next(iter(event.items())) if isinstance(event, dict) else (event, "")
            if name in ("Start", "End") and _hides_text(value):
                hidden += 1 if name == "Start" else -1
            elif name == "Html" and (close := data.rfind(b"-->", extent["start"], extent["end"])) >= 0:
                runs.append([close + 3, extent["end"]])
            elif name == "Text" and not hidden:
                if runs and data[runs[-1][1] : extent["start"]] in (b"", b"\\"):
                    runs[-1][1] = extent["end"]
                else:
                    runs.append([extent["start"], extent["end"]])
        byte, offset = 0, self.start
        for start, end in runs:
            first = offset + len(data[byte:start].decode())
            byte, offset = end, first + len(data[start:end].decode())
            yield Span(first, offset)

    @cached_property
    def _blocks(self) -> tuple[list[Fence], list[tuple[str, str, int, int]]]:
        fences: list[Fence] = []
        # Not the matches themselves: each would keep the copy of the text below alive.
        headings: list[tuple[str, str, int, int]] = []
        opening: re.Match[str] | None = None
        # With a newline in front, a match starts at its line's own offset and ends at the next line's.
        base, size = self.start, len(self.text)
        for line in _BLOCK_LINE.finditer("\n" + self.text[base:]):
            marks = line[1]
            if opening is None:
                if not marks:
                    headings.append((line[2], line[3], *line.span()))
                elif marks[0] == "~" or "`" not in line[3]:
                    opening = line
            elif marks and line[0].lstrip("\n \t>").startswith(opening[1]) and not line[3].strip():
                content = Span(base + opening.end(), base + line.start())
                fences.append(
                    Fence(base + opening.start(), base + line.end() - 1, opening[3].strip(), content)
                )
                opening = None
        if opening:
            content = Span(min(base + opening.end(), size), size)
            fences.append(Fence(base + opening.start(), size, opening[3].strip(), content))
        return fences, headings


def _hides_text(tag: str | dict[str, object]) -> bool:
    return (tag if isinstance(tag, str) else next(iter(tag))) in ("CodeBlock", "Table")
