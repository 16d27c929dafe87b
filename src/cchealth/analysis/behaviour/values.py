"""What is known of a value without running the code."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice, product

from cchealth.analysis.scripts import UNKNOWN

_MOST_CHOICES = 8
_LONGEST_TEXT = 20_000


@dataclass(frozen=True)
class EventField:
    """A part of the event, parsed. The empty path is the whole."""

    path: tuple[str, ...] = ()


@dataclass(frozen=True)
class JsonText:
    """Another value, written as JSON."""

    of: Value


@dataclass(frozen=True)
class Constant:
    """In a string, `UNKNOWN` stands for any text."""

    value: str | int | float | None


@dataclass(eq=False)
class BuiltObject:
    """An object that the code builds. An open one may have more keys."""

    fields: dict[str, Values] = field(default_factory=dict)
    is_open: bool = False
    written_at: tuple[str, int] | None = None
    """The file and line of its braces, in Python and JavaScript."""

    def add(self, key: str, values: Values) -> None:
        self.fields[key] = either(self.fields.get(key, ()), values)


class Vague(Enum):
    ANYTHING = "anything"
    FROM_CALL = "worked out from the tool's input or the prompt"


Value = object
Values = tuple[Value, ...]
"""It is one of these."""

ANYTHING: Values = (Vague.ANYTHING,)
FROM_CALL: Values = (Vague.FROM_CALL,)
EVENT_TEXT: Values = (JsonText(EventField()),)


def either(*choices: Iterable[Value]) -> Values:
    values = tuple(dict.fromkeys(value for choice in choices for value in choice))
    return values if len(values) <= _MOST_CHOICES else (*values[: _MOST_CHOICES - 1], Vague.ANYTHING)


def text(value: str) -> Values:
    return (Constant(value),)


def strings(values: Values) -> list[str]:
    return [each.value for each in values if isinstance(each, Constant) and isinstance(each.value, str)]


def sure_text(values: Values) -> str | None:
    """The string, if it can be no other."""
    found = strings(values)
    return found[0] if len(values) == 1 and found and UNKNOWN not in found[0] else None


def is_from_call(values: Iterable[Value]) -> bool:
    for value in values:
        inner = value.of if isinstance(value, JsonText) else value
        if inner is Vague.FROM_CALL:
            return True
        if isinstance(inner, EventField) and inner.path[:1] in (("tool_input",), ("prompt",)):
            return True
    return False


def worked_out(*sources: Values) -> Values:
    """The result of an operation that isn't followed."""
    return FROM_CALL if any(map(is_from_call, sources)) else ANYTHING


def joined(parts: list[Values]) -> Values:
    """Texts end to end. JSON with only blank space around it stays JSON."""
    filled = [part for part in parts if not _is_blank(part)]
    if len(filled) == 1 and any(isinstance(value, JsonText) for value in filled[0]):
        return filled[0]
    choices = [dict.fromkeys(map(_spelled, _solid(part))) for part in parts]
    texts = ("".join(pieces)[:_LONGEST_TEXT] for pieces in islice(product(*choices), _MOST_CHOICES + 1))
    mark = FROM_CALL if any(map(is_from_call, parts)) else ()
    return either(map(Constant, texts), mark)


def _is_blank(values: Values) -> bool:
    found = sure_text(values)
    return found is not None and not found.strip()


def _solid(values: Values) -> Values:
    """Beside another value, `FROM_CALL` is only a mark."""
    return tuple(value for value in values if value is not Vague.FROM_CALL) or ANYTHING


def _spelled(value: Value) -> str:
    return str(value.value) if isinstance(value, Constant) and value.value is not None else UNKNOWN


def parsed(values: Values) -> Values:
    """What reading these texts as JSON gives. A variable is often empty until the input is added to it."""
    return (
        either(_parsed(value) for value in values if value not in (Constant(""), Constant(None))) or ANYTHING
    )


def _parsed(value: Value) -> Value:
    if isinstance(value, JsonText):
        return value.of
    if isinstance(value, Constant) and isinstance(value.value, str) and value.value.lstrip().startswith("{"):
        return _record_in(value.value) or Vague.ANYTHING
    return value if value is Vague.FROM_CALL else Vague.ANYTHING


def _record_in(template: str) -> BuiltObject | None:
    """Outside quotes, unknown text stands for a whole value."""
    whole = re.sub(rf'"(?:[^"\\]|\\.)*+"|({UNKNOWN}+)', lambda m: f'"{UNKNOWN}"' if m[1] else m[0], template)
    try:
        value = _from_json(json.loads(whole, strict=False))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, BuiltObject) else None


def _from_json(value: object) -> Value:
    if isinstance(value, dict):
        fields = {key: (_from_json(each),) for key, each in value.items() if UNKNOWN not in key}
        return BuiltObject(dict(fields), len(fields) < len(value))
    return Constant(value) if isinstance(value, str | int | float | None) else Vague.ANYTHING


def merged(parts: Iterable[Values]) -> BuiltObject:
    """One object with the keys of all."""
    record = BuiltObject()
    for value in (value for part in parts for value in part):
        if isinstance(value, BuiltObject):
            for key, values in value.fields.items():
                record.add(key, values)
        record.is_open |= not isinstance(value, BuiltObject) or value.is_open
    return record
