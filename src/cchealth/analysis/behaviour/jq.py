"""Follows values through a jq filter, as it is parsed."""

from __future__ import annotations

import re
from collections.abc import Callable

from cchealth.analysis.behaviour.trail import Trail
from cchealth.analysis.behaviour.values import (
    ANYTHING,
    BuiltObject,
    Constant,
    JsonText,
    Values,
    either,
    joined,
    merged,
    parsed,
    text,
    worked_out,
)
from cchealth.analysis.scripts import UNKNOWN
from cchealth.client.shapes import one_of

_TOKEN = r"(?:\s|#.*)*+(\.?[A-Za-z_]\w*|[$@]\w+|\d[\d.]*|//=?|[=!<>|+*/-]=|\.\.|\S|\Z)"
_OPERATORS = one_of("or and == != < > <= >= + - * / %")
_UPDATES = one_of("= |= += -= *= /= //=")
_CONSTANTS = {"true": True, "false": False, "null": None}


class _Unread(Exception):
    """The filter uses syntax that isn't followed."""


def filtered(program: str, given: Values, variables: dict[str, Values], trail: Trail) -> Values:
    """What the filter gives. One that can't be read whole leaves no trace."""
    since = len(trail.found.reads)
    try:
        return _Filter(program, variables, trail).whole(given)
    except (_Unread, RecursionError):
        trail.found.reads[since:] = [read._replace(is_sure=False) for read in trail.found.reads[since:]]
        return worked_out(given)


class _Filter:
    """Each method reads one level of the grammar. `dot` is the value that reaches it."""

    def __init__(self, program: str, variables: dict[str, Values], trail: Trail) -> None:
        self._text, self._position, self._variables, self._trail = program, 0, dict(variables), trail
        self._token = re.compile(_TOKEN)

    def whole(self, dot: Values) -> Values:
        values = self._pipe(dot)
        self._expect("")
        return values

    def _peek(self) -> str:
        match = self._token.match(self._text, self._position)
        return match[1] if match else ""

    def _take(self) -> str:
        self._trail.step(self._trail.spot.line)
        match = self._token.match(self._text, self._position)
        if not match:
            raise _Unread
        self._position = match.end()
        return match[1]

    def _took(self, token: str) -> bool:
        return self._peek() == token and bool(self._take())

    def _expect(self, token: str) -> None:
        if self._take() != token:
            raise _Unread

    def _pipe(self, dot: Values, part: Callable[[Values], Values] | None = None) -> Values:
        part = part or self._list
        values = part(dot)
        if self._took("as"):
            self._variables[self._take()] = values
            self._expect("|")
            return self._pipe(dot, part)
        return self._pipe(values, part) if self._took("|") else values

    def _list(self, dot: Values) -> Values:
        items = [self._alternatives(dot)]
        while self._took(","):
            items.append(self._alternatives(dot))
        return items[0] if len(items) == 1 else worked_out(*items)

    def _alternatives(self, dot: Values) -> Values:
        since = len(self._trail.found.reads)
        choices = [self._operation(dot)]
        while self._took("//"):
            choices.append(self._operation(dot))
        return self._trail.first_of(choices, since) if choices[1:] else choices[0]

    def _operation(self, dot: Values) -> Values:
        values = self._path(dot)
        while (sign := self._peek()) in _OPERATORS:
            self._take()
            other = self._path(dot)
            if sign == "+" and any(isinstance(each, BuiltObject) for each in (*values, *other)):
                values = (merged([values, other]),)
            else:
                values = joined([values, other]) if sign == "+" else worked_out(values, other)
        if sign in _UPDATES:
            raise _Unread
        return values

    def _path(self, dot: Values) -> Values:
        values = self._term(dot)
        while (token := self._peek()) in ("?", "[", ".") or (token[:1] == "." and token != ".."):
            self._take()
            if token == "[":
                keys = ANYTHING if self._peek() in ("]", ":") else self._pipe(dot)
                if self._took(":") and self._peek() != "]":
                    self._pipe(dot)
                self._expect("]")
                values = self._trail.member(values, keys)
            elif token == "." and self._took('"'):
                values = self._trail.member(values, self._string(dot))
            elif token not in ("?", "."):
                values = self._trail.member(values, text(token[1:]))
        return values

    def _term(self, dot: Values) -> Values:
        if self._peek()[:1] == "." and self._peek() != "..":
            return dot
        token = self._take()
        if token in ("(", "["):
            values = ANYTHING if self._peek() == "]" else self._pipe(dot)
            self._expect(")" if token == "(" else "]")
            return values if token == "(" else worked_out(values)
        if token in ('"', "{", "if"):
            return {'"': self._string, "{": self._object, "if": self._conditional}[token](dot)
        if token in _CONSTANTS:
            return (Constant(_CONSTANTS[token]),)
        if token[:1] == "$":
            return self._variables.get(token, ANYTHING)
        if token[:1] == "@" and self._took('"'):
            return worked_out(self._string(dot))
        if token[:1].isdigit() or token[:1] == "@":
            return worked_out(dot)
        if not token.isidentifier() or token in ("def", "reduce", "foreach", "try", "label", "import"):
            raise _Unread
        return self._function(token, dot)

    def _function(self, name: str, dot: Values) -> Values:
        given = []
        if self._took("("):
            # Most functions hand their argument something else than their own input.
            inner = dot if name in ("select", "test", "contains", "startswith", "endswith") else ANYTHING
            given.append(self._pipe(inner))
            while self._took(";"):
                given.append(self._pipe(inner))
            self._expect(")")
        if name == "empty":
            return text("")
        if name == "tojson":
            return tuple(map(JsonText, dot))
        return (
            dot
            if name in ("select", "objects")
            else parsed(dot)
            if name == "fromjson"
            else worked_out(dot, *given)
        )

    def _conditional(self, dot: Values) -> Values:
        since = len(self._trail.found.reads)
        self._pipe(dot)
        self._expect("then")
        results = [self._pipe(dot)]
        if self._took("elif"):
            results.append(self._conditional(dot))
        else:
            results.append(self._pipe(dot) if self._took("else") else dot)
            self._expect("end")
        return self._trail.first_of([either(*results)], since)

    def _object(self, dot: Values) -> Values:
        record = BuiltObject()
        while not self._took("}"):
            if self._peek() in ("(", '"'):
                keys, implied = self._term(dot), None
            else:
                name = self._take()
                keys, implied = (
                    text(name.removeprefix("$")),
                    self._variables.get(name, ANYTHING) if "$" in name else None,
                )
            if self._took(":"):
                values = self._pipe(dot, self._alternatives)
            else:
                values = implied or self._trail.member(dot, keys)
            self._trail.set_member((record,), keys, values)
            if self._peek() != "}":
                self._expect(",")
        return (record,)

    def _string(self, dot: Values) -> Values:
        """After its opening quote."""
        pieces = []
        while match := re.compile(r'((?:[^"\\]|\\[^(])*+)("|\\\()').match(self._text, self._position):
            self._position = match.end()
            pieces.append(match[1])
            if match[2] == '"':
                return text(UNKNOWN.join(pieces))
            self._pipe(dot)
            self._expect(")")
        raise _Unread
