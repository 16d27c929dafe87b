"""The facts about one Markdown file, each worked out on first use.

A bare heading, a lone keyword and a placeholder state nothing.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cchealth.analysis.text import LINES_READ, SENTENCE, is_english, is_placeholder, is_substantive, words
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Place, Source, line_count

FEW_WORDS = 12
"""The substance of the shortest statement."""

_TRIES = 20
_LINE_READ = 400
_SECTION_READ = 4000
_WORDING_READ = 40_000
_LEAST_WORDS = 3
_LETTERS_A_WORD = 3
_NUMBERED = re.compile(r"\n[ \t>*]{0,12}(?:[^\W\d]{1,9} )?\d{1,2}(?:[.):] |[.:]\*|[．、）])([^\n]*)")
_NUMBERED_TITLE = re.compile(r"\W{0,4}(?:[^\W\d]{1,9} ?)?\d{1,2}(?!\d)")
_ITEM = re.compile(r"\n[ \t>]{0,12}(?:[-*+] |\d{1,2}[.)] |\||[・•])([^\n]*)")
_HEADING_OR_BLANK = re.compile(r"\n(?:#[^\n]*|(?=\n)|\Z)")
# Most runs need none of these, so `re` compiles them on first use.
_POSITIONAL = r"\$[0-9](?![\d.,]?\d|[kKmMbB/+-])"
_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"
_HEADING = r"\n#{1,6} [^\n]*"
_BLOCK_END = r"\n(?:#|```|~~~|---|-->)"
_PLAIN_LINE = r"\s{0,4}(?:[-*] )?([A-Za-z]{2,20}(?: [A-Za-z]{2,20}){3,20})"
_OPENING_FENCE = r"\A\s*```[^\n]*\n"
_UNFILLED = r"(?m)^\W*\[[^\]\n]*\][ \t.]*$"
_BOUNDARY_LABEL = (
    r"(?i)\n[^\w\n]{0,10}(?:(?P<always>always(?: do)?|must do|常に\w{0,6}|必ず\w{0,6})"
    r"|(?P<ask>ask(?: first| before)?|(?:事前に?|先に|要)確認\w{0,6})"
    r"|(?P<never>never(?: do)?|must not(?: do)?|禁止\w{0,6}|してはいけない\w{0,4}))"
    r"(?: \([^)\n]{0,60}\))?(?:[^\w\n]{0,6}(?=\n)|\**[:：]|\*\*)"
)
_LABEL_END = r"\n(?:#{1,3} |---)"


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
    if (line := re.match(_PLAIN_LINE, text)) and len(set(line[1].split())) * _LETTERS_A_WORD >= least:
        return not is_placeholder(line[1]) or _is_substantive(text, least)
    return _is_substantive(text, least)


def _is_substantive(text: str, least: int) -> bool:
    text = text[:_SECTION_READ]
    return is_substantive(re.sub(_UNFILLED, "", text) if "[" in text else text, least)


class Page:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.top = Place(document.path)
        self._filled: dict[tuple[str, ...], Heading | None] = {}

    @classmethod
    def of(cls, path: str, text: str) -> Page:
        return cls(Document(Source(path, text.encode())))

    @cached_property
    def text(self) -> str:
        return self.document.source.text

    @property
    def start(self) -> Place:
        """Just below the frontmatter."""
        return self.place(self.document.body_start)

    def forget(self) -> None:
        """Lets go of its copies of the text, which outweigh all else where thousands of pages are held."""
        for name in ("text", "prose", "wording", "headings", "_titles"):
            self.__dict__.pop(name, None)
        self.document.forget()

    def place(self, offset: int) -> Place:
        return Place(self.top.path, self.text.count("\n", 0, offset) + 1)

    def line_at(self, offset: int) -> str:
        return _line_at(self.text, offset)

    @cached_property
    def lines(self) -> int:
        return line_count(self.text)

    @cached_property
    def headings(self) -> list[Heading]:
        return list(self._headings(lambda _: True))

    def _headings(self, is_wanted: Callable[[str], object]) -> Iterator[Heading]:
        """By lower-case title. `check` wants few, and makes no others."""
        sections = self.document.markdown.sections
        for index, (level, written, start, content) in enumerate(sections):
            if is_wanted(title := written[:_LINE_READ].lower()):
                later = (sections[each] for each in range(index + 1, len(sections)))
                end = next((other.start for other in later if other.level <= level), len(self.text))
                yield Heading(level, title, start, content.start, end)

    def under(self, heading: Heading) -> str:
        return self.text[heading.content : heading.end]

    def filled(self, *titles: str) -> Heading | None:
        """The first heading that holds one of these lower-case phrases and has something below it."""
        if titles not in self._filled:
            self._filled[titles] = self._first_filled(titles)
        return self._filled[titles]

    def filled_sections(self, title: re.Pattern[str], least: int = SENTENCE) -> Iterator[str]:
        """The substantive text under each heading whose lower-case title matches."""
        matching = map(self.under, self._headings(title.search))
        return (text for text in islice(matching, 50) if is_substantive(text, least))

    def code_blocks(self) -> Iterator[str]:
        """The fenced blocks that hold something."""
        blocks = (self.text[slice(*fence.content)] for fence in self.document.markdown.fences)
        return (block for block in blocks if is_substantive(block, 2))

    def steps(self, enough: int) -> int:
        """How many different numbered steps there are, as list items or as headings, up to `enough`."""
        listed = self._count(_NUMBERED, enough)
        if listed >= enough:
            return enough
        numbered = self._headings(_NUMBERED_TITLE.match)
        texts = {self.under(heading).strip() for heading in islice(numbered, 4 * enough)}
        return min(enough, max(listed, sum(is_substantive(text, SENTENCE // 2) for text in texts)))

    def list_items(self, enough: int) -> int:
        """How many different list items and table rows there are, up to `enough`."""
        return self._count(_ITEM, enough)

    def _count(self, item: re.Pattern[str], enough: int) -> int:
        seen = set()
        for match in islice(item.finditer("\n" + self.document.body), LINES_READ):
            said = frozenset(words(match[1][:200]))
            if len(said) > 1 and not is_placeholder(match[1]):
                seen.add(said)
                if len(seen) == enough:
                    break
        return len(seen)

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
                rest = re.sub(_OPENING_FENCE, "", rest)
                context = f"{line}\n{re.split(_BLOCK_END, chr(10) + rest, maxsplit=1)[0]}".replace(marker, "")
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
        prose = re.sub(_HEADING, "\n", "".join(pieces) + self.text[position:])
        return re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), prose).lower()

    @cached_property
    def wording(self) -> str:
        """The body in lower case without its headings. It keeps the code, and is quicker than `prose`."""
        return _HEADING_OR_BLANK.sub("", "\n" + self.document.body[:_WORDING_READ]).lower()[1:]

    @cached_property
    def boundaries(self) -> dict[str, Place]:
        """The labels `always`, `ask` and `never` with something below them: a heading, bold or an emoji."""
        matches = re.compile(_BOUNDARY_LABEL).finditer(self.text, max(self.document.body_start - 1, 0))
        labels = [label for label in islice(matches, 60) if not label[0].strip().isalpha()]
        found: dict[str, Place] = {}
        for label, following in zip(labels, [*labels[1:], None], strict=False):
            name = str(label.lastgroup)
            if name not in found and not self.document.markdown.fence_at(label.end()):
                text = self.text[label.end() : following.start() if following else None][:2000]
                if says_something(re.split(_LABEL_END, text)[0], 8):
                    found[name] = self.place(label.start() + 1)
        return found

    @cached_property
    def uses_arguments(self) -> bool:
        """Whether the body has a place for arguments. In a code block, `$1` is the shell's or the query's."""
        body, markdown = self.document.body, self.document.markdown
        if "$ARGUMENTS" in body:
            return True
        places = islice(re.compile(_POSITIONAL).finditer(self.text, self.document.body_start), 50)
        # A price list has other digits too; arguments are counted from the first.
        return any(place[0] in ("$0", "$1") and not markdown.fence_at(place.start()) for place in places)

    @cached_property
    def is_english(self) -> bool:
        """Of the prose. English headings with another language below them are not English."""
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
