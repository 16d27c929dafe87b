"""Sorts the lines of a body by what they do for the model that reads them."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, count, islice, repeat
from operator import and_
from typing import NamedTuple
from zlib import crc32

from cchealth.analysis.text import is_foreign, is_placeholder, words
from cchealth.quality.substance import kinds, wording
from cchealth.quality.substance.kinds import selector
from cchealth.quality.substance.prose import prose_of
from cchealth.quality.substance.wording import (
    BROAD,
    COMMON,
    LINKING,
    PRAISE,
    RARE,
    TIMING,
    TURNING,
    UNFINISHED,
)
from cchealth.syntax.markdown import Fence, Markdown

ENOUGH_FIGURES = 3

_TOPIC_WORDS = 8
_WORDS_A_PRAISE = 25
_BROAD_WORDS_SHOWN = 3
_CHARACTERS_A_CODE_WORD = 8
_CODE_COMPARED = 400
_LISTING_LINES = 20
_KEY_LETTERS = 14
_MOST_LOOSE = 2 / 3
_FEWEST_SLOTS, _LINES_A_SLOT = 4, 6
_PASTEABLE_WORDS, _WORDS_A_RARE_ONE = 8, 15
_SHELLS = frozenset({"bash", "sh", "shell", "console", "zsh", "fish", "powershell", "pwsh", "ps1", "cmd"})
_NO_PROGRAMS = frozenset({"", "text", "txt", "markdown", "md", "json", "jsonc", "yaml", "yml", "toml"})

_NO_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha() and chr(code) != "\n")
_SPACED = bytes(
    code if code < 128 and (chr(code).isalpha() or chr(code) in "(\n") else 32 for code in range(256)
).lower()
_BULLET_WITHOUT_FIGURE = re.compile(r"\s*(?:[-*+•] |・|\d{1,3}[.)] )[^0-9０-９=]*+$")
# The number of a step is no figure.
_FIGURE = re.compile(r"\d(?<=.{7})")
_SECTION_OF_LOOSE_LINES = re.compile(b"(?<=[^#]#)#*([%c%s]+)(?=#|$)" % (kinds.LOOSE_PLAIN, kinds.FILLER))
_FILLER_ABOVE_A_BLOCK = re.compile(b"[%c%c](?=[%s])" % (kinds.TOPIC, kinds.VAGUE, re.escape(kinds.BLOCKS)))
_ASIDE_MARKS = tuple(map(str.encode, "(;—→"))
_NEXT_SENTENCE = re.compile(rb"\. (?=[A-Z])(?<=[a-z`)]..)")
_NEXT_FOREIGN_SENTENCE = re.compile(r"。(?=\w)|\. (?=\w)(?<=[^\d\s]..)")
_FILE_ENDINGS = frozenset(b"md json yaml yml toml py sh txt csv tsv".split())
_FILE_NAME = re.compile(rf"\.(?:{b'|'.join(sorted(_FILE_ENDINGS)).decode()})\b")
# After a capital it is a route, as in `GET /users`.
_SLASH_COMMAND = re.compile(r" /(?<=[a-z] /)[a-z][\w:-]+")
_BLOCK, _A_WORD, _A_BROAD_WORD = b"`", bytes([COMMON]), bytes([BROAD])


class Lines(NamedTuple):
    """Columns, with a row for each line that has a word. Thousands are held, and sent between processes."""

    kinds: bytes
    numbers: Sequence[int]
    """Each row's line in the file."""
    shapes: bytes
    """A line for each row: the class of each of its words and asides."""
    keys: Sequence[int]
    """Equal for lines that differ only in their component's name. 0 for one too short to tell."""
    block_ends: Mapping[int, int]
    """The last line of each fenced block and each wrapped sentence, by its first."""
    figures: int
    """How many plain lines give a number, up to `ENOUGH_FIGURES`."""
    broad_words: tuple[str, ...]
    """The first few in its vague lines. All come from our own lists, so they may be shown."""
    is_foreign: bool


def read_lines(name: str, description: str, markdown: Markdown) -> Lines:
    return _Sorter(name, description, markdown).lines()


def filler_lines(lines: Lines) -> list[int]:
    starts = compress(lines.numbers, lines.kinds.translate(selector(*kinds.FILLER)))
    return [line for start in starts for line in range(start, lines.block_ends.get(start, start) + 1)]


def sets_conditions(lines: Lines) -> bool:
    """Whether a line that is no filler gives a condition, a reason or a limit."""
    shapes = compress(lines.shapes.split(b"\n"), lines.kinds.translate(selector(*kinds.PROSE)))
    return any(TURNING in shape for shape in shapes)


def without_name(text: str, name: Sequence[bytes]) -> bytes:
    """The letters of each line, less the words of the name."""
    return _without(_bytes(text).lower().translate(None, _NO_LETTERS), name)


def _without(letters: bytes, name: Sequence[bytes]) -> bytes:
    for word in name:
        letters = letters.replace(word, b"")
    return letters


def name_words(name: str) -> list[bytes]:
    """Longest first, so that none is cut out of another."""
    return sorted((_bytes(word) for word in words(name) if len(word) > 2), key=len, reverse=True)


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


class _Sorter:
    def __init__(self, name: str, description: str, markdown: Markdown) -> None:
        self.name, self.name_words, self.description = name, name_words(name), description
        self.markdown = markdown
        self.prose, self.fences, self.wraps = prose_of(markdown)
        self.is_foreign = is_foreign(self.prose)
        self.classes = wording.foreign_classes() if self.is_foreign else wording.english_classes()
        self.kinds = bytearray()
        self.shapes: list[bytes] = []
        self.said: list[list[bytes]] = []

    def lines(self) -> Lines:
        first = self.markdown.text.count("\n", 0, self.markdown.start) + 1
        texts, spaced = self.prose.split("\n"), self._spaced(self.prose)
        letters = _without(spaced.translate(None, b" ("), self.name_words).split(b"\n")
        rows = list(map(bytes.split, spaced.split(b"\n")))
        block_ends = {first + start: first + end for start, end in self.wraps.items()}
        for index, fence in self.fences.items():
            texts[index] = code = self.markdown.text[slice(*fence.content)]
            rows[index], letters[index] = [_BLOCK], without_name(code[:_CODE_COMPARED], self.name_words)
            block_ends[first + index] = first + index + code.count("\n") + 1
        indexes, texts = compress(count(), rows), list(compress(texts, rows))
        self.said = list(filter(None, rows))
        keys = self._sort(zip(indexes, texts, self.said, compress(letters, rows), strict=True))
        self._spare_lead_ins(texts)
        self._mark_slots(spaced)
        self._mark_loose()
        self._mark_pasteable()
        return Lines(
            bytes(self.kinds),
            array("I", compress(count(first), rows)),
            b"\n".join(self.shapes),
            array("I", keys),
            block_ends,
            self._figures(texts),
            self._broad_words(),
            self.is_foreign,
        )

    def _spaced(self, text: str) -> bytes:
        """Its lower-case words, and a bracket for each aside, with spaces between them."""
        if self.is_foreign:
            marked = _NEXT_FOREIGN_SENTENCE.sub("(", text.replace("](", " ")).split("\n")
            lines = (words(line) + ["("] * sum(map(line.count, "(;—→（；")) for line in marked)
            return _bytes("\n".join(map(" ".join, lines)))
        data = _NEXT_SENTENCE.sub(b"(", _bytes(text).replace(b"](", b" "))
        for mark in _ASIDE_MARKS:
            data = data.replace(mark, b" ( ")
        return data.translate(_SPACED)

    def _sort(self, rows: Iterable[tuple[int, str, list[bytes], bytes]]) -> list[int]:
        """Gives each row its kind and shape, and returns their keys. This loop is most of a grade's cost."""
        class_of, rare, is_foreign = self.classes.get, repeat(RARE), self.is_foreign
        found, shapes, fences, keys, seen = self.kinds, self.shapes, self.fences, [], set[int]()
        is_particular = wording.broad_words().isdisjoint
        for index, text, said, letters in rows:
            key = crc32(letters) if len(letters) >= _KEY_LETTERS else 0
            if index in fences:
                kind = self._kind_of_block(fences[index], text)
                shape = _A_WORD * (len(text) // _CHARACTERS_A_CODE_WORD)
            elif text[0] == "#":
                kind, key = kinds.HEADING, 0
                # The first is the title, which only names it.
                is_fair = is_particular(said) or is_foreign or not found or _names_code(text)
                shape = _A_WORD if is_fair else _A_BROAD_WORD
            else:
                shape = bytes(map(class_of, said, rare))
                if is_foreign:
                    shape += _foreign_marks(text, shape)
                if key and key in seen:
                    kind = kinds.REPEAT
                else:
                    kind = kinds.EXACT if "`" in text or "](" in text else _kind_of(text, said, shape)
                    seen.add(key)
            found.append(kind)
            shapes.append(shape)
            keys.append(key)
        return keys

    def _kind_of_block(self, fence: Fence, code: str) -> int:
        language = fence.language
        if language in _SHELLS:
            self.said[len(self.kinds)] = _bytes(code[:_CODE_COMPARED]).translate(_SPACED).split()
            return kinds.COMMANDS
        is_listing = language not in _NO_PROGRAMS and code.count("\n") > _LISTING_LINES
        return kinds.LISTING if is_listing else kinds.SAMPLE

    def _spare_lead_ins(self, texts: list[str]) -> None:
        """A label above a code block says what the block is, and would be missed."""
        for label in _FILLER_ABOVE_A_BLOCK.finditer(bytes(self.kinds)):
            if texts[label.start()].rstrip(" *_").endswith((":", "：")):
                self.kinds[label.start()] = kinds.PLAIN

    def _broad_words(self) -> tuple[str, ...]:
        said = chain.from_iterable(compress(self.said, self.kinds.translate(selector(kinds.VAGUE))))
        found = dict.fromkeys(filter(wording.broad_words().__contains__, said))
        return tuple(word.decode() for word in islice(found, _BROAD_WORDS_SHOWN))

    def _figures(self, texts: list[str]) -> int:
        plain = compress(texts, self.kinds.translate(selector(kinds.PLAIN, kinds.LOOSE_PLAIN)))
        wanted = ENOUGH_FIGURES * (self.kinds.count(kinds.EXACT) < ENOUGH_FIGURES)
        return len(list(islice(filter(_FIGURE.search, plain), wanted)))

    def _mark_slots(self, spaced: bytes) -> None:
        """A text that spells out its own name every few lines had the name dropped into it."""
        phrase = _bytes(" ".join(words(self.name)))
        if b" " not in phrase or spaced.count(phrase) < _FEWEST_SLOTS:
            return
        # With its hyphens, it is being named and not spelled out.
        if _bytes(self.prose).lower().count(phrase) < _FEWEST_SLOTS:
            return
        slots = [row for row in self._rows_of(kinds.PLAIN) if phrase in b" ".join(self.said[row])]
        own = self.kinds.count(kinds.PLAIN) + self.kinds.count(kinds.EXACT)
        if len(slots) * _LINES_A_SLOT >= own:
            for row in slots:
                self.kinds[row] = kinds.SLOTTED

    def _subject(self) -> set[bytes]:
        """What the description names, and the rarer words that the text comes back to."""
        telling = selector(kinds.EXACT, kinds.PLAIN, kinds.HEADING, kinds.COMMANDS)
        times = Counter(chain.from_iterable(compress(self.said, self.kinds.translate(telling))))
        commonest, common = wording.common_words()
        repeated = {word for word, seen in times.items() if seen > 1 and (seen > 2 or word not in common)}
        described = set(self._spaced(self.description).split()) - wording.empty_words()
        subject = (repeated - commonest) | (described - commonest) | (described & repeated)
        # Any text can be made to hold the name.
        return subject.difference(self.name_words)

    def _mark_loose(self) -> None:
        """A line with no word on the subject is loose, unless enough of its section has one."""
        found, said = self.kinds, self.said
        is_own = found.translate(selector(kinds.EXACT, kinds.PLAIN))
        marks, end = bytes(map(and_, is_own, map(self._subject().isdisjoint, said))), 0
        while (row := marks.find(1, end)) >= 0:
            start, end = found.rfind(kinds.HEADING, 0, row) + 1, found.find(kinds.HEADING, row)
            end = len(found) if end < 0 else end
            sizes, loose = list(map(len, said[start:end])), marks[start:end]
            if sum(compress(sizes, loose)) > sum(compress(sizes, is_own[start:end])) * _MOST_LOOSE:
                for row in compress(range(start, end), loose):
                    found[row] = kinds.LOOSE_EXACT if found[row] == kinds.EXACT else kinds.LOOSE_PLAIN

    def _mark_pasteable(self) -> None:
        """A later section of everyday words, with nothing exact or on the subject, fits anywhere."""
        if kinds.EXACT not in self.kinds and kinds.PLAIN not in self.kinds:
            return
        for section in _SECTION_OF_LOOSE_LINES.finditer(bytes(self.kinds)):
            rows = [row for row in range(*section.span(1)) if self.kinds[row] == kinds.LOOSE_PLAIN]
            shape = b"".join(self.shapes[row] for row in rows)
            if len(shape) >= max(_PASTEABLE_WORDS, shape.count(RARE) * _WORDS_A_RARE_ONE):
                for row in rows:
                    self.kinds[row] = kinds.PASTEABLE

    def _rows_of(self, *wanted: int) -> Iterator[int]:
        return compress(count(), self.kinds.translate(selector(*wanted)))


def _kind_of(text: str, said: list[bytes], shape: bytes) -> int:
    if not _FILE_ENDINGS.isdisjoint(said) and _FILE_NAME.search(text):
        return kinds.EXACT
    if " /" in text and _SLASH_COMMAND.search(text):
        return kinds.EXACT
    if (UNFINISHED in shape or said[-1] == b"here") and is_placeholder(text):
        return kinds.PLACEHOLDER
    if said[0] in wording.SELF_OPENINGS and re.match(wording.SELF_DESCRIPTION, b" ".join(said[:4]) + b" "):
        return kinds.SELF
    if PRAISE in shape or BROAD in shape:
        praise = shape.count(PRAISE) + shape.count(BROAD) // 2
        is_vague = praise > shape.count(TURNING) and praise * _WORDS_A_PRAISE > len(shape)
        if is_vague and "_" not in text and not _FIGURE.search(text):
            return kinds.VAGUE
    if len(shape) > _TOPIC_WORDS:
        return kinds.PLAIN
    if len(shape) == 1 and text.strip().isalpha():
        return kinds.TOPIC
    is_bare = LINKING not in shape and TURNING not in shape and TIMING not in shape
    return kinds.TOPIC if is_bare and _BULLET_WITHOUT_FIGURE.match(text) else kinds.PLAIN


def _names_code(text: str) -> bool:
    return "`" in text or "_" in text or bool(_FILE_NAME.search(text))


def _foreign_marks(text: str, shape: bytes) -> bytes:
    """Even a list of topics has articles in French, so full stops and conditions stand in for them."""
    particles, turns, broad = (len(each.findall(text.lower())) for each in wording.foreign_patterns())
    is_sentence = text.rstrip().endswith((".", "。", "।"))
    linking = max(particles, is_sentence) + turns + shape.count(TURNING)
    return bytes([TURNING] * turns + [LINKING] * linking + [BROAD] * broad)
