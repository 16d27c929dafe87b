"""Where strings, comments and quotations lie.

The language of a script isn't known, so one lexer serves shells and one serves all the rest. They use `re`
for its back-references and speed per token. No token can fail after a long search, which keeps them linear.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SHELL = (
    rb"(?s)\\.|(?P<comment>(?<!\S)#[^\n]*)"
    rb"""|(?<!<)<<-?[ ]?["']?(?P<tag>[A-Za-z_]\w{0,30}+)[^\n]*+"""
    rb"(?P<heredoc>(?:\n(?![ \t]*+(?P=tag)\b)[^\n]*+)*+)"
    rb"""|(?P<string>"(?:[^"\\$]++|\\.|\$\([^()\n]{0,200}+\)|\$)*+"?|'[^']*+'?)"""
)
_CODE = (
    rb"(?sm)\\.|(?P<comment>(?<!\S)(?:#|//)[^\n]*|^[ \t]{0,40}/\*.*?(?:\*/|\Z))"
    rb'''|(?P<string>""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|`(?:[^`\\]++|\\.)*+`?'''
    rb"""|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
    rb"|(?<=[(=:,\[ ])/(?![/* ])(?:[^/\\\n]|\\.){1,200}+/(?=[gimsu]*[,;.)\]\n ]))"
)
_PROSE = (
    rb"""(?P<string>``[^`]{1,600}+``|`[^`]++`|(?<!\w)"[^"]++"|(?<!\w)'[^']{1,300}+'(?!\w)"""
    rb"|<code>.{1,300}?</code>|\xe2\x80\x9c.{1,300}?\xe2\x80\x9d|\xe3\x80\x8c.{1,300}?\xe3\x80\x8d)"
)


class Quote(NamedTuple):
    start: int
    end: int
    kind: str  # "string", "comment" or "heredoc"


class Quotes:
    def __init__(self, quotes: Iterable[Quote]) -> None:
        self._spans = list(quotes)

    def strings(self) -> list[Quote]:
        return [quote for quote in self._spans if quote.kind == "string"]

    def at(self, offset: int) -> Quote | None:
        index = bisect_right(self._spans, offset, key=lambda quote: quote.start)
        return self._spans[index - 1] if index and offset < self._spans[index - 1].end else None


def code_quotes(data: bytes, start: int, end: int, *, is_shell: bool) -> Quotes:
    quotes = _lex(_SHELL if is_shell else _CODE, data, start, end)
    # A quote that is never closed, such as an apostrophe, quotes nothing.
    return Quotes(
        quote for quote in quotes if quote.kind != "string" or data[quote.start] == data[quote.end - 1]
    )


def prose_quotes(data: bytes, start: int, end: int) -> Quotes:
    return Quotes(_lex(_PROSE, data, start, end))


def _lex(lexer: bytes, data: bytes, start: int, end: int) -> Iterator[Quote]:
    for token in re.compile(lexer).finditer(data, start, end):
        if kind := token.lastgroup:
            yield Quote(*token.span(kind), kind)
