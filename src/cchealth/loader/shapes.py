"""Holds a JSON value against one of the client's shapes."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cchealth.client.shapes import NULL, Either, Fields, ListOf, MapOf, Number, Shape, Text
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import KeyPath, spelled
from cchealth.syntax.wording import listed

_TYPE_NAMES = {str: "a string", bool: "true or false", dict: "an object", list: "a list", object: "anything"}
MISSING, UNKNOWN = "missing", "unknown"


class Mismatch(NamedTuple):
    key: KeyPath
    expected: str
    """What should stand there, or MISSING or UNKNOWN for the key itself."""

    @property
    def problem(self) -> str:
        subject = f"`{spelled(self.key)}`" if self.key else "The file's content"
        if self.expected == MISSING:
            return f"{subject} is missing"
        if self.expected == UNKNOWN:
            return f"{subject} is not allowed there"
        return f"{subject} is not {self.expected}"

    @property
    def cure(self) -> str:
        if self.expected in (MISSING, UNKNOWN):
            return f"{'Add' if self.expected == MISSING else 'Remove'} `{self.key[-1]}`."
        return f"Make it {self.expected}."


def mismatches(value: Any, shape: Shape, key: KeyPath = ()) -> Iterator[Mismatch]:
    if isinstance(shape, Either):
        attempts = [list(mismatches(value, option, key)) for option in shape.options if _fits(value, option)]
        yield from min(attempts, key=len) if attempts else [Mismatch(key, shape_wording(shape))]
    elif not _fits(value, shape) or not _in_range(value, shape):
        yield Mismatch(key, shape_wording(shape))
    elif isinstance(shape, ListOf):
        if shape.filled and not value:
            yield Mismatch(key, "a list with at least one entry")
        if shape.most is not None and len(value) > shape.most:
            yield Mismatch(key, f"a list of at most {shape.most}")
        for index, item in enumerate(value):
            yield from mismatches(item, shape.item, (*key, index))
        yield from _repeats(value, shape.unique_by, key)
    elif isinstance(shape, MapOf):
        if shape.filled and not value:
            yield Mismatch(key, "an object with at least one entry")
        for name, item in value.items():
            yield from mismatches(name, shape.name or str, (*key, name))
            yield from mismatches(item, shape.value, (*key, name))
    elif isinstance(shape, Fields):
        yield from _field_mismatches(value, shape, key)


def _field_mismatches(value: dict[str, Any], shape: Fields, key: KeyPath) -> Iterator[Mismatch]:
    yield from (Mismatch((*key, name), MISSING) for name in shape.required if name not in value)
    if shape.exactly_one and len(value.keys() & shape.exactly_one) != 1:
        yield Mismatch(key, "an object with either " + " or ".join(f"`{n}`" for n in shape.exactly_one))
    for name, item in value.items():
        if name in shape.known:
            yield from mismatches(item, shape.known[name], (*key, name))
        elif shape.closed:
            yield Mismatch((*key, name), UNKNOWN)


def _repeats(items: list[Any], field: str, key: KeyPath) -> Iterator[Mismatch]:
    firsts: dict[str, int] = {}
    for index, item in enumerate(items if field else ()):
        if isinstance(name := as_mapping(item).get(field), str) and firsts.setdefault(name, index) != index:
            yield Mismatch((*key, index, field), "unique")


def _fits(value: object, shape: Shape) -> bool:
    """Whether the value has the right JSON type."""
    if isinstance(shape, type):
        return isinstance(value, shape)
    if isinstance(shape, Either):
        return any(_fits(value, option) for option in shape.options)
    if isinstance(shape, Number):
        return isinstance(value, int | float) and not isinstance(value, bool)
    if isinstance(shape, Text | frozenset):
        return isinstance(value, str)
    return isinstance(value, list if isinstance(shape, ListOf) else dict)


def _in_range(value: Any, shape: Shape) -> bool:
    if isinstance(shape, Number):
        return shape.above < value <= shape.most and not (shape.whole and value % 1)
    if isinstance(shape, Text):
        return bool(re.search(shape.pattern, value))
    return not isinstance(shape, frozenset) or value in shape


def shape_wording(shape: Shape) -> str:
    if isinstance(shape, type):
        return _TYPE_NAMES[shape]
    if isinstance(shape, Either):
        return listed(
            dict.fromkeys(shape_wording(option) for option in shape.options if option is not NULL), "or"
        )
    if isinstance(shape, Number | Text):
        return shape.wording
    if isinstance(shape, frozenset):
        return listed((f'"{name}"' for name in sorted(shape)), "or", most=9)
    return "a list" if isinstance(shape, ListOf) else "an object"
