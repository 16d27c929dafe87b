"""Where in JSON or frontmatter the cursor stands. The text is half typed, so no parser would take it."""

import re
from typing import NamedTuple

from cchealth.syntax.source import Span

_JSON_TOKEN = re.compile(r'"((?:[^"\\\r\n]|\\.)*+)"?|//[^\r\n]*|[{}\[\],:]|[^\s{}\[\],:"]+')
_HEADER = re.compile(r"---[ \t\r]*\n((?s:.*?))(?:^---|\Z)", re.M)
_YAML_LINE = re.compile(r"([ \t-]*+)(?:([\w-]++):(?!\S))?")
_NAME_CHARACTER = re.compile(r"[\w:.@-]")


class Cursor(NamedTuple):
    keys: tuple[str, ...]
    """The keys above it, without list positions. On a value, its own key is the last."""
    on_key: bool
    """In frontmatter, also on a bare word that may become a key or an item."""
    word: Span
    is_bare: bool = False
    """In JSON, outside any string."""


def word_at(text: str, offset: int, character: re.Pattern[str] = _NAME_CHARACTER) -> Span:
    start = end = offset
    while start and character.match(text, start - 1):
        start -= 1
    while character.match(text, end):
        end += 1
    return Span(start, end)


def in_json(text: str, offset: int) -> Cursor:
    opened: list[tuple[str, str | None]] = []
    """Each open bracket, with the key whose value is being given."""
    last, word, is_bare = "", Span(offset, offset), True
    for token in _JSON_TOKEN.finditer(text):
        mark, is_string = token[0], token[1] is not None
        start, end = token.span(1) if is_string else token.span()
        if mark not in "{}[],:" and start <= offset <= end:
            word, is_bare = word_at(text, offset) if is_string else Span(start, end), not is_string
            break
        if token.start() >= offset:
            break
        if mark in "{[":
            opened.append((mark, None))
        elif mark in "}]":
            del opened[-1:]
        elif mark in ",:" and opened:
            opened[-1] = opened[-1][0], last if mark == ":" else None
        last = token[1] or ""
    keys = tuple(key for _, key in opened if key is not None)
    return Cursor(keys, opened[-1:] == [("{", None)], word, is_bare)


def in_frontmatter(text: str, offset: int) -> Cursor | None:
    header = _HEADER.match(text)
    if not header or not header.start(1) <= offset <= header.end(1) or text.startswith("---", offset):
        return None
    start = text.rfind("\n", 0, offset) + 1
    above: list[tuple[int, str]] = []
    for line in text[header.start(1) : start].split("\n"):
        if (found := _YAML_LINE.match(line)) and found[2]:
            above = [*(each for each in above if each[0] < found.end(1)), (found.end(1), found[2])]
    own = _YAML_LINE.match(text, start)
    assert own  # Every part of the pattern is optional.
    keys = tuple(key for indent, key in above if indent < len(own[1]))
    if not own[2] or offset < own.start(2):
        return Cursor(keys, True, word_at(text, offset))
    if offset <= own.end(2):
        return Cursor(keys, True, Span(*own.span(2)))
    start, end = word_at(text, offset)
    return Cursor((*keys, own[2]), False, Span(max(start, own.end()), end))
