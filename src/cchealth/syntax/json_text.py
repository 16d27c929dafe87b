"""Strict JSON, with positions on demand and an account of what is wrong with a file that isn't."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from cchealth.files.limits import NESTING
from cchealth.syntax.source import KeyPath, Place, Source, Span

_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)|[{}\[\],:]|[^\s{}\[\],:"/]+|/')
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')
_BRACKET = re.compile(r"[{}\[\]]")
_NOT_NUMBERS = ("NaN", "Infinity")

COMMENT, TRAILING_COMMA, MISSING_COMMA = "a comment", "a trailing comma", "a missing comma"
_WORDING = {
    "Expecting property name": "a key without double quotes",
    "Invalid \\": "a backslash that isn't doubled",
    "Invalid control": "a line break or tab inside a string",
    "Unterminated": "a string that is never closed",
    "Extra data": "text after the closing bracket",
    "Expecting ',' delimiter": "a missing comma or bracket",
    "Expecting ':' delimiter": "a missing colon",
}


class JsonFlaw(NamedTuple):
    """Something that strict JSON forbids. Putting `mended` in place of `span` cures it, where it is known."""

    problem: str
    span: Span
    mended: str | None = None


class Member(NamedTuple):
    """Where a value stands. In a list, `key` is the empty span before it."""

    key: Span
    value: Span


class JsonDocument:
    """`value` is None whenever `flaw` is set."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.path = source.path
        self.value: Any = None
        self.flaw: JsonFlaw | None = None
        self.over_limit = False
        text = source.text
        try:
            self.value = _strict(text)
        except json.JSONDecodeError as error:
            self.flaw = self._explained(error)
        except RecursionError:
            self.over_limit = True
        except ValueError:
            at = next((t.start() for t in _TOKEN.finditer(text) if t[0].endswith(_NOT_NUMBERS)), 0)
            self.flaw = JsonFlaw("a number that JSON doesn't allow", Span(at, at))
        if self.over_limit or _nests_too_deep(text):
            self.value, self.over_limit = None, True
            self.flaw = JsonFlaw(f"more than {NESTING} levels of nesting", Span(0, 0))

    @cached_property
    def slips(self) -> list[JsonFlaw]:
        """Every comment and every stray or missing comma."""
        return sorted(_slips(self.source.text), key=lambda flaw: flaw.span)

    @cached_property
    def intended(self) -> Any:
        """The value that the author meant: what the file gives once its slips are mended, if anything."""
        if not self.flaw or self.over_limit:
            return self.value
        pieces, position = [], 0
        for slip in self.slips:
            pieces += [self.source.text[position : slip.span.start], slip.mended or ""]
            position = slip.span.end
        try:
            return _strict("".join(pieces) + self.source.text[position:])
        except (ValueError, RecursionError):
            return None

    @cached_property
    def members(self) -> dict[KeyPath, Member]:
        return self._outline[0]

    @property
    def repeated_keys(self) -> list[tuple[KeyPath, int]]:
        """Each key given twice, with the line whose value was overwritten."""
        if not self.flaw and not _repeats_a_key(self.source.text):
            return []
        return [(key, self.source.place(offset).line) for key, offset in self._outline[1]]

    def place(self, *key: str | int) -> Place:
        """A key with its value if that ends on the same line, or else the key's nearest parent."""
        while key and key not in self.members:
            key = key[:-1]
        if not key:
            return Place(self.path)
        name, value = self.members[key]
        whole = self.source.place(name.start, value.end)
        return whole if whole.end_line == whole.line or isinstance(key[-1], int) else self.key_place(*key)

    def key_place(self, *key: str | int) -> Place:
        return self.source.place(*self.members[key].key) if key in self.members else self.place(*key)

    @cached_property
    def _outline(self) -> tuple[dict[KeyPath, Member], list[tuple[KeyPath, int]]]:
        return ({}, []) if self.intended is None else _outline(self.source.text)

    def _explained(self, error: json.JSONDecodeError) -> JsonFlaw:
        text = self.source.text
        if not text.strip():
            return JsonFlaw("no content", Span(0, 0))
        if text.startswith("\xa0", error.pos):
            return JsonFlaw("a no-break space", Span(error.pos, error.pos))
        if self.slips and not text[error.pos : self.slips[0].span.start].strip():
            first = self.slips[0]
            if first.span.start >= error.pos or not text[first.span.end : error.pos].strip():
                return first
        if error.pos >= len(text.rstrip()):
            return JsonFlaw("a bracket that is never closed", Span(len(text.rstrip()), len(text)))
        problem = next((words for said, words in _WORDING.items() if error.msg.startswith(said)), None)
        return JsonFlaw(problem or "a value that JSON doesn't allow", Span(error.pos, error.pos))


def _strict(text: str) -> Any:
    def refuse(name: str) -> None:
        raise ValueError(name)

    return json.loads(text, parse_constant=refuse)


def _repeats_a_key(text: str) -> bool:
    """Far quicker than working out every position."""
    repeats: list[bool] = []
    json.loads(text, object_pairs_hook=lambda pairs: repeats.append(len(dict(pairs)) < len(pairs)))
    return any(repeats)


def _nests_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= NESTING:
        return False
    depth = 0
    for bracket in _BRACKET.findall(_STRING.sub("", text)):
        depth += 1 if bracket in "[{" else -1
        if depth > NESTING:
            return True
    return False


def _is_comment(token: str) -> bool:
    return token.startswith(("//", "/*"))


def _slips(text: str) -> Iterator[JsonFlaw]:
    previous: re.Match[str] | None = None
    for token in _TOKEN.finditer(text):
        if _is_comment(token[0]):
            yield JsonFlaw(COMMENT, Span(*token.span()), "")
            continue
        if previous and previous[0] == "," and token[0] in "}],":
            yield JsonFlaw(TRAILING_COMMA, Span(*previous.span()), "")
        elif (
            previous
            and previous[0] not in ("{", "[", ",", ":")
            and token[0][0] in '"{['
            # Within one line, two values in a row are more likely an unescaped quote.
            and "\n" in text[previous.end() : token.start()]
        ):
            yield JsonFlaw(MISSING_COMMA, Span(previous.end(), previous.end()), ",")
        previous = token


def _outline(text: str) -> tuple[dict[KeyPath, Member], list[tuple[KeyPath, int]]]:
    members: dict[KeyPath, Member] = {}
    repeated: list[tuple[KeyPath, int]] = []
    tokens = (t for t in _TOKEN.finditer(text) if t[0] not in (",", ":") and not _is_comment(t[0]))

    def read(first: re.Match[str], key: KeyPath, name: Span) -> None:
        last = first
        if first[0] == "{":
            while (last := next(tokens))[0] != "}":
                here = (*key, json.loads(last[0]))
                if here in members and members[here].key.start > first.start():
                    repeated.append((here, members[here].key.start))
                read(next(tokens), here, Span(*last.span()))
        elif first[0] == "[":
            index = 0
            while (last := next(tokens))[0] != "]":
                read(last, (*key, index), Span(last.start(), last.start()))
                index += 1
        members[key] = Member(name, Span(first.start(), last.end()))

    read(next(tokens), (), Span(0, 0))
    return members, repeated
