"""Minimal changes to a JSON file that keep its layout."""

import json

from cchealth.changes.edit import Replace
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import KeyPath, Span


def rename_key(document: JsonDocument, key: KeyPath, name: str) -> Replace:
    return Replace(document.path, document.members[key].key, _dumped(name))


def set_value(document: JsonDocument, key: KeyPath, value: object) -> Replace:
    """Replace the value, or add it first in its object, with any objects that are missing on the way."""
    if key in document.members:
        return Replace(document.path, document.members[key].value, _dumped(value))
    if key[:-1] not in document.members:
        return set_value(document, key[:-1], {key[-1]: value})
    start, end = document.members[key[:-1]].value
    inside = document.source.text[start + 1 : end - 1]
    member = f"{_dumped(key[-1])}: {_dumped(value)}"
    if not inside.strip():
        return Replace(document.path, Span(start + 1, end - 1), member)
    indent = inside[: len(inside) - len(inside.lstrip())]
    return Replace(document.path, Span(start + 1, start + 1), f"{indent}{member},{'' if indent else ' '}")


def wrap_value(document: JsonDocument, key: KeyPath, opening: str, closing: str) -> tuple[Replace, Replace]:
    start, end = document.members[key].value
    return Replace(document.path, Span(start, start), opening), Replace(
        document.path, Span(end, end), closing
    )


def remove(document: JsonDocument, key: KeyPath) -> Replace:
    """Take out a member or an item, with its comma."""
    member = document.members[key]
    siblings = sorted(other for path, other in document.members.items() if path and path[:-1] == key[:-1])
    index = siblings.index(member)
    if index + 1 < len(siblings):
        span = Span(member.key.start, siblings[index + 1].key.start)
    elif index:
        span = Span(siblings[index - 1].value.end, member.value.end)
    else:
        parent = document.members[key[:-1]].value
        span = Span(parent.start + 1, parent.end - 1)
    return Replace(document.path, span, "")


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
