"""The structure of Markdown text. Each view is worked out on first use; offsets count characters."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from cchealth.syntax.source import Span

# A pattern that opens with fixed text lets the engine skip ahead, where `^` would try every character.
_BACKTICKS = re.compile(r"(````*)([^\n]*)")
_BACKTICKS_OR_TILDES = r"(```+|~~~+)([^\n]*)"
_BEFORE_FENCE = r"[ \t>]*(?:(?:[-*+]|\d{1,3}\.) +)?"
_HEADING = re.compile(r"\n(##{0,5})[ \t]([^\n]*)")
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
    """Fences and headings come from quick scans of the text; inline questions go to a full parser."""

    def __init__(self, text: str, start: int = 0) -> None:
        self.text = text
        self.start = start

    @cached_property
    def fences(self) -> list[Fence]:
        fences: list[Fence] = []
        opening: re.Match[str] | None = None
        start, size = 0, len(self.text)
        for line, lead, found in self._fence_lines():
            marks, info = found.groups()
            if opening is None:
                if marks[0] == "~" or "`" not in info:
                    start, opening = line, found
            elif marks.startswith(opening[1]) and not (info.strip() or lead.strip(" \t>")):
                fences.append(Fence(start, found.end(), opening[2].strip(), Span(opening.end() + 1, line)))
                opening = None
        if opening:
            fences.append(Fence(start, size, opening[2].strip(), Span(min(opening.end() + 1, size), size)))
        return fences

    @cached_property
    def sections(self) -> list[Section]:
        # With a newline in front, a match starts at its line's own offset and ends at the next line's.
        base, size, text = self.start, len(self.text), "\n" + self.text[self.start :]
        edges = [0, *(edge - base for fence in self.fences for edge in (fence.start, fence.end)), len(text)]
        between = zip(edges[::2], edges[1::2], strict=True)
        headings = [line for start, end in between for line in _HEADING.finditer(text, start, end)]
        starts = [base + line.start() for line in headings]
        return [
            Section(len(line[1]), line[2].strip(), start, Span(min(base + line.end(), end), end))
            for line, (start, end) in zip(headings, pairwise([*starts, size]), strict=True)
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

    def _fence_lines(self) -> Iterator[tuple[int, str, re.Match[str]]]:
        """Each line that may open or close a fence: its offset, what precedes the marks, and the rest."""
        text = self.text
        marks = re.compile(_BACKTICKS_OR_TILDES) if "~" in text and "~~~" in text else _BACKTICKS
        for found in marks.finditer(text, self.start):
            line = text.rfind("\n", self.start, found.start()) + 1 or self.start
            if not (lead := text[line : found.start()]) or re.fullmatch(_BEFORE_FENCE, lead):
                yield line, lead, found


def _hides_text(tag: str | dict[str, object]) -> bool:
    return (tag if isinstance(tag, str) else next(iter(tag))) in ("CodeBlock", "Table")
