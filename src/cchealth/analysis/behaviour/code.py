"""The few forms into which Python and JavaScript are translated, so that one reader can follow both."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple


class Form(StrEnum):
    """Each comment gives the form's `parts`."""

    CONSTANT = "constant"
    NAME = "name"
    LIBRARY = "library"  # None: `value` is a module's dotted name
    MEMBER = "member"  # owner, key
    ATTRIBUTE = "attribute"  # owner. Unlike a member, it is never a key of JSON
    CALL = "call"  # callee, arguments
    KEYWORD = "keyword"  # argument
    OBJECT = "object"  # pairs, and objects that are spread
    PAIR = "pair"  # key, value
    TEXT = "text"  # pieces
    FIRST = "first"  # choices, as in `a or b`
    BOTH = "both"  # conditions
    AMONG = "among"  # a value, and those that it may equal
    HAS = "has"  # owner, key
    NOT = "not"  # condition
    DECLARE = "declare"  # value
    ASSIGN = "assign"  # target, value
    IF = "if"  # condition, then, else
    TRY = "try"  # body, handlers
    MAYBE = "maybe"  # a loop's body
    ITEM = "item"  # what is looped over
    BLOCK = "block"  # statements
    SCOPE = "scope"  # statements, with names of their own
    FUNCTION = "function"  # None: see `body`
    CLASS = "class"  # methods, each a `DECLARE` whose first parameter is the instance
    RETURN = "return"  # value
    LEAVE = "leave"  # an error's message, if any: raise, break or continue
    OTHER = "other"  # operands


class Construct(NamedTuple):
    form: Form
    line: int
    parts: tuple[Construct, ...] = ()
    value: str | int | float | None = None
    """A constant, or a name."""
    body: Callable[[], tuple[tuple[Construct, ...], Construct]] | None = None
    """A function's parameters and statements, translated at its first call. A parameter is a `DECLARE`."""


def code(
    form: Form, line: int, parts: Iterable[Construct] = (), value: str | int | float | None = None
) -> Construct:
    return Construct(form, line, tuple(parts), value)
