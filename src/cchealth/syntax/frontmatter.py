"""Markdown with frontmatter, read as leniently as the client reads it."""

import codecs
import re
from enum import StrEnum
from functools import cached_property
from typing import Any

from cchealth.syntax.markdown import Markdown
from cchealth.syntax.simple_yaml import simple_fields
from cchealth.syntax.source import KeyPath, Place, Source, Span
from cchealth.syntax.yaml_text import Yaml, YamlError

_OPENING = re.compile(r"---\s*\n")
_SPACE = re.compile(r"\s*")
_LETTER = re.compile(rb"[A-Za-z]")
_ONE_LINE_FIELD = re.compile(r"([A-Za-z_-]+):[ \t]+(\S.*)")
_NEEDS_QUOTES = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_TAB_INDENT = re.compile(r"^\t+", re.M)


class Reading(StrEnum):
    ABSENT = "absent"
    VALID = "valid"
    REPAIRED = "repaired"
    LOST = "lost"


class Document:
    """`fields` and `body` are what the client gets. `error` is what a strict reader says of the YAML."""

    def __init__(self, source: Source, *, quotes_values: bool = True) -> None:
        self.source = source
        self.path = source.path
        self.fields: dict[str, Any] = {}
        self.reading = Reading.ABSENT
        self.error: YamlError | None = None
        self.header = Span(0, 0)
        self.body_start = 0
        self._repeated: list[tuple[KeyPath, int]] = []
        text = _through_frontmatter(source)
        # The first `---` closes the frontmatter, wherever in a line it stands.
        if (opening := _OPENING.match(text)) and (end := text.find("---", opening.end())) >= 0:
            self.header = Span(opening.end(), end)
            self.body_start = space.end() if (space := _SPACE.match(text, end + 3)) else end + 3
            header = self._header_in(text)
            if (fields := simple_fields(header)) is None:
                self._yaml = self._read(header, quotes_values)
                fields = (self._yaml and self._yaml.value) or {}
                self._repeated = self._yaml.repeated if self._yaml else []
            else:
                self.reading = Reading.VALID
            self.fields = fields

    @property
    def body(self) -> str:
        """Not kept: a second copy of every text would be a fifth of a large run's memory."""
        return self.source.text[self.body_start :]

    @cached_property
    def markdown(self) -> Markdown:
        """The body's structure, with offsets into the whole text."""
        return Markdown(self.source.text, self.body_start)

    def forget(self) -> None:
        """Lets go of the text and its structure, until they are asked for again."""
        self.source.forget()
        self.__dict__.pop("markdown", None)
        if self.reading is Reading.VALID:
            self.__dict__.pop("_yaml", None)

    @cached_property
    def header_line(self) -> int:
        return self.source.text.count("\n", 0, self.header.start) + 1

    @property
    def error_place(self) -> Place:
        line, column = (self.error.line, self.error.column) if self.error else (0, 0)
        return Place(self.path, self.header_line + line, column + 1)

    @property
    def repeated_keys(self) -> list[tuple[KeyPath, int]]:
        """Each key given twice, with the line whose value was overwritten."""
        return [(key, self.header_line + line) for key, line in self._repeated]

    def place(self, *key: str | int) -> Place:
        """A key with its value if that ends on the same line, or else the key's nearest parent."""
        return self._place(key, with_value=True)

    def key_place(self, *key: str | int) -> Place:
        return self._place(key, with_value=False)

    def _place(self, key: KeyPath, *, with_value: bool) -> Place:
        while key and self._yaml:
            if position := self._yaml.positions.get(key):
                line, start, end = self.header_line + position[0], position[1], position[2 + with_value]
                if self.reading is Reading.REPAIRED:  # Quoting has made some lines longer.
                    end = min(end, len(self.source.line(line)))
                return Place(self.path, line, start + 1, *((line, end + 1) if end > start else (0, 0)))
            key = key[:-1]
        return Place(self.path)

    def _header_in(self, text: str) -> str:
        return text[self.header.start : self.header.end].replace("\r\n", "\n")

    @cached_property
    def _yaml(self) -> Yaml | None:
        """Simple frontmatter goes to the parser only once someone asks for a position in it."""
        return None if self.reading is Reading.ABSENT else Yaml(self._header_in(self.source.text))

    def _read(self, header: str, quotes_values: bool) -> Yaml | None:
        try:
            parsed, self.reading = _mapping(header), Reading.VALID
        except YamlError as error:
            self.error, self.reading = error, Reading.LOST
            if error.over_limit:
                return None
            try:
                parsed, self.reading = _mapping(repaired(header, quotes_values)), Reading.REPAIRED
            except YamlError as remaining:
                # The first complaint may be one that the client mends: name the one that it can't.
                if remaining.line > error.line and not _spoils_block(header, remaining.line):
                    self.error = remaining
                return None
        return parsed


def _through_frontmatter(source: Source) -> str:
    """The text up to the body's first letter. Most bodies are never asked for, and need no decoding."""
    closing = source.data.find(b"---", len(codecs.BOM_UTF8) + 1)
    letter = _LETTER.search(source.data, closing) if closing >= 0 else None
    return source.start_of_text(letter.end()) if letter else source.text


def repaired(header: str, quotes_values: bool = True) -> str:
    """The client's second try: one-line values quoted and tab indents replaced, line for line."""
    header = "\n".join(map(_quoted_line, header.split("\n"))) if quotes_values else header
    return _TAB_INDENT.sub(lambda tabs: "  " * len(tabs[0]), header)


def quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _mapping(header: str) -> Yaml:
    parsed = Yaml(header)
    if not isinstance(parsed.value, dict | None):
        raise YamlError("no `key: value` pairs (a space must follow the colon)")
    return parsed


def _quoted_line(line: str) -> str:
    field = _ONE_LINE_FIELD.fullmatch(line)
    if not field or not _NEEDS_QUOTES.search(value := field[2]):
        return line
    if (value[0] in "'\"" and value[-1] == value[0]) or _is_whole(value.rstrip()):
        return line
    return f"{field[1]}: {quoted(value)}"


def _is_whole(value: str) -> bool:
    """Whether this is a well-formed list, or a quoted text with a comment after it."""
    try:
        if value[:1] in ("'", '"'):
            return isinstance(Yaml(value).value, str)
        return value[:1] + value[-1:] == "[]" and isinstance(Yaml(value).value, list)
    except YamlError:
        return False


def _spoils_block(header: str, line: int) -> bool:
    """Whether the repair broke this line itself, by quoting the `|` or `>` above it."""
    return bool(re.search(r": +[|>][-+]?$", "\n".join(header.split("\n")[:line]).rstrip()))
