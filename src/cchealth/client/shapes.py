"""A small vocabulary for the JSON shapes that the client insists on.

Besides these classes, a shape can be `str`, `bool`, `dict`, `list`, `object` (anything), `NULL` or a
frozenset of allowed strings.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Number(NamedTuple):
    wording: str = "a number"
    above: float = float("-inf")
    most: float = float("inf")
    whole: bool = False


class Text(NamedTuple):
    wording: str
    pattern: str


class ListOf(NamedTuple):
    item: Shape
    unique_by: str = ""
    most: int | None = None
    filled: bool = False


class MapOf(NamedTuple):
    value: Shape
    name: Text | None = None
    filled: bool = False


class Fields(NamedTuple):
    known: Mapping[str, Shape]
    required: tuple[str, ...] = ()
    closed: bool = False
    exactly_one: tuple[str, ...] = ()


class Either(NamedTuple):
    options: tuple[Shape, ...]


Shape = type | frozenset[str] | Number | Text | ListOf | MapOf | Fields | Either

NULL = type(None)
STRINGS = ListOf(str)
FILLED = Text("a non-empty string", r"[\s\S]")
URL = Text("a whole URL, with its scheme", r"^\s*[A-Za-z][A-Za-z0-9+.-]*:")
POSITIVE = Number("a number above 0", above=0)
COUNT = Number("a whole number above 0", above=0, whole=True)


def either(*options: Shape) -> Either:
    return Either(options)


def one_of(names: str) -> frozenset[str]:
    return frozenset(names.split())
