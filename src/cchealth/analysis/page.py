"""Finds what a skill's text really states. A bare heading, a lone keyword and a placeholder state nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cchealth.analysis.text import is_english, is_placeholder, is_substantive, words
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Place, Source, line_count

FEW_WORDS = 12
"""The substance of the shortest statement."""

_TRIES = 20
_LINE_READ = 400
_SECTION_READ = 4000
_LEAST_WORDS = 3
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_HEADING = re.compile(r"\n#{1,6} [^\n]*")
_BLOCK_END = re.compile(r"\n(?:#|```|~~~|---|-->)")
_PLAIN_LINE = re.compile(r"\s{0,4}(?:[-*] )?([A-Za-z]{2,20}(?: [A-Za-z]{2,20}){3,20})")
_LETTERS_A_WORD = 3
_OPENING_FENCE = re.compile(r"\A\s*```[^\n]*\n")
_UNFILLED = re.compile(r"(?m)^\W*\[[^\]\n]*\][ \t.]*$")


class Heading(NamedTuple):
    """`content` to `end` takes in its subsections."""

    level: int
    title: str
    start: int
    content: int
    end: int


def says_something(text: str, least: int = FEW_WORDS) -> bool:
    """A template's `[what to write here]` doesn't count."""
    # Most sections open with a plain sentence, and this spares them the full measure.
    if (line := _PLAIN_LINE.match(text)) and len(set(line[1].split())) * _LETTERS_A_WORD >= least:
        return not is_placeholder(line[1]) or _is_substantive(text, least)
    return _is_substantive(text, least)


def _is_substantive(text: str, least: int) -> bool:
    text = text[:_SECTION_READ]
    return is_substantive(_UNFILLED.sub("", text) if "[" in text else text, least)


class Page:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.text = document.source.text
        self.top = Place(document.path)
        self._filled: dict[tuple[str, ...], Heading | None] = {}

    @classmethod
    def of(cls, path: str, text: str) -> Page:
        return cls(Document(Source(path, text.encode())))

    @property
    def start(self) -> Place:
        """Just below the frontmatter."""
        return self.place(self.document.body_start)

    def place(self, offset: int) -> Place:
        return Place(self.top.path, self.text.count("\n", 0, offset) + 1)

    def line_at(self, offset: int) -> str:
        return _line_at(self.text, offset)

    @cached_property
    def lines(self) -> int:
        return line_count(self.text)

    @cached_property
    def headings(self) -> list[Heading]:
        sections = self.document.markdown.sections
        ends, unclosed = [len(self.text)] * len(sections), list[int]()
        for index, section in enumerate(sections):
            while unclosed and sections[unclosed[-1]].level >= section.level:
                ends[unclosed.pop()] = section.start
            unclosed.append(index)
        return [
            Heading(
                section.level, section.title[:_LINE_READ].lower(), section.start, section.content.start, end
            )
            for section, end in zip(sections, ends, strict=True)
        ]

    def under(self, heading: Heading) -> str:
        return self.text[heading.content : heading.end]

    def filled(self, *titles: str) -> Heading | None:
        """The first heading that holds one of these lower-case phrases and has something below it."""
        if titles not in self._filled:
            self._filled[titles] = self._first_filled(titles)
        return self._filled[titles]

    def section_or_top(self, title: str) -> Place:
        """Where a cure goes: the filled section with this lower-case phrase, if there is one."""
        heading = self.filled(title)
        return self.place(heading.start) if heading else self.top

    def _first_filled(self, titles: tuple[str, ...]) -> Heading | None:
        present = [title for title in titles if title in self._titles]
        matching = (h for h in self.headings if any(title in h.title for title in present)) if present else ()
        return next((h for h in islice(matching, _TRIES) if says_something(self.under(h))), None)

    def states(self, marker: str) -> Place | None:
        """Where `marker` stands with some explanation: in its sentence, its block or its section."""
        for offset in islice(occurrences(self.text, marker, self.document.body_start), _TRIES):
            line = self.line_at(offset)
            heading = line.startswith("#") and next((h for h in self.headings if h.content > offset), None)
            if heading and heading.start <= offset:
                context = self.under(heading)
            else:
                rest = self.text[offset : offset + _LINE_READ].partition("\n")[2]
                rest = _OPENING_FENCE.sub("", rest)
                context = f"{line}\n{_BLOCK_END.split(chr(10) + rest, maxsplit=1)[0]}".replace(marker, "")
            if says_something(context):
                return self.place(offset)
        return None

    def says(self, phrases: Iterable[str]) -> Place | None:
        """A line of prose with one of these lower-case phrases at the start of a word."""
        prose = self.prose
        for phrase in phrases:
            if phrase not in prose:
                continue
            for offset in islice(occurrences(prose, phrase), _TRIES):
                if phrase.isascii() and prose[offset - 1].isalnum():
                    continue
                line = _line_at(prose, offset)
                if len(set(words(line))) >= _LEAST_WORDS and not is_placeholder(line):
                    return Place(self.top.path, prose.count("\n", 0, offset))
        return None

    @cached_property
    def prose(self) -> str:
        """In lower case, with a newline before each line; code, comments and headings are left blank."""
        pieces = ["\n" * (self.text.count("\n", 0, self.document.body_start) + 1)]
        position = self.document.body_start
        for fence in self.document.markdown.fences:
            pieces += [
                self.text[position : fence.start],
                "\n" * self.text.count("\n", fence.start, fence.end),
            ]
            position = fence.end
        prose = _HEADING.sub("\n", "".join(pieces) + self.text[position:])
        return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), prose).lower()

    @cached_property
    def is_english(self) -> bool:
        return is_english(self.prose.lstrip())

    @cached_property
    def has_body(self) -> bool:
        return says_something(self.document.body.rpartition("-->")[2], 60) or says_something(self.prose, 60)

    @cached_property
    def _titles(self) -> str:
        return "\n".join(heading.title for heading in self.headings)


def _line_at(text: str, offset: int) -> str:
    before = text[max(0, offset - _LINE_READ) : offset].rpartition("\n")[2]
    return before + text[offset : offset + _LINE_READ].partition("\n")[0]


def occurrences(text: str, phrase: str, start: int = 0) -> Iterator[int]:
    while (found := text.find(phrase, start)) >= 0:
        yield found
        start = found + len(phrase)
