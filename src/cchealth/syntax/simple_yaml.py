"""A short cut for the simple YAML of most frontmatter, several times quicker than the parser."""

import re
from typing import Any

from cchealth.files.limits import YAML_NODES
from cchealth.syntax.yaml_text import plain_value

# An indent, a key or a list's dash, and a value.
_LINE = re.compile(r"( *)(?:([A-Za-z][\w-]{0,99}):|-)(?: (.+))?")
_ITEMS_IN_BRACKETS = re.compile(r'\[(?:(?:\w[\w./-]*(?: [\w./-]+)*|"[\w ./-]*")(?:, |(?=\])))*\]')


class _NotSimple(Exception):
    pass


def simple_fields(text: str) -> dict[str, Any] | None:
    """Different keys, each with a one-line value, or with one level of those below it. None for any other."""
    if not text.replace("\n", "").isprintable() or text.count("\n") + text.count(",") > YAML_NODES // 3:
        return None
    try:
        return _fields(text.removesuffix("\n").split("\n"))
    except _NotSimple:
        return None


def _fields(lines: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    parent = margin = None
    for line in lines:
        if not (parts := _LINE.fullmatch(line)):
            raise _NotSimple
        indent, key, written = parts.groups()
        if key and not indent:
            _put(fields, key, written and _value(written))
            parent, margin = None if written else key, None
            continue
        if not (parent and written) or margin not in (None, (indent, not key)):
            raise _NotSimple
        if not margin:
            fields[parent], margin = {} if key else [], (indent, not key)
        if key:
            _put(fields[parent], key, _value(written))
        else:
            fields[parent].append(_value(written))
    return fields


def _put(mapping: dict[str, Any], key: str, value: object) -> None:
    if key in mapping:
        raise _NotSimple
    mapping[key] = value


def _value(written: str) -> object:
    first, inside = written[0], written[1:-1]
    if "\\" in written:
        raise _NotSimple
    if first.isalnum() and not (": " in written or " #" in written or written[-1] in ": "):
        return plain_value(written)
    if first in "\"'" and written[1:].endswith(first) and first not in inside:
        return inside
    if _ITEMS_IN_BRACKETS.fullmatch(written) and not inside.endswith(" "):
        return [_value(item) for item in inside.split(", ") if inside]
    raise _NotSimple
