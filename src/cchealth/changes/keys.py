"""Sets and removes keys in a JSON file. All other text stays, and what is new follows the file's layout."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import Source, spelled


class SetKey(NamedTuple):
    """The file, and the objects on the way to the key, are made where they are missing."""

    path: str
    key: tuple[str, ...]
    written: str | None
    """The value as JSON. None removes the key."""


def with_keys(source: Source, steps: Iterable[SetKey]) -> str:
    """The text after these steps, in order. A `ValueError` says why there is none."""
    document = JsonDocument(source)
    if document.flaw:
        raise ValueError(f"the file is not valid JSON: it has {document.flaw.problem}")
    wanted = json.loads(source.text)
    for step in steps:
        _set(wanted, step)
    start, end = document.members[()].value
    rewritten = _rewritten(document, (), document.value, wanted, source.newline)
    if json.loads(rewritten) != wanted:
        raise ValueError("the file gives a key twice")
    return source.text[:start] + rewritten + source.text[end:]


def _set(value: Any, step: SetKey) -> None:
    for depth, name in enumerate(step.key):
        if not isinstance(value, dict):
            raise ValueError(f"`{spelled(step.key[:depth]) or 'the file'}` is not a JSON object")
        if depth < len(step.key) - 1:
            value = value.get(name, {}) if step.written is None else value.setdefault(name, {})
        elif step.written is None:
            value.pop(name, None)
        else:
            value[name] = json.loads(step.written)


def _rewritten(document: JsonDocument, key: tuple[str, ...], old: Any, new: Any, margin: str) -> str:
    """The text of the value at `key`. `margin` is the white space before its name."""
    text, (start, end) = document.source.text, document.members[key].value
    if json.dumps(old) == json.dumps(new):  # To Python, `true` is 1.
        return text[start:end]
    if not (old and new and isinstance(old, dict) and isinstance(new, dict)):
        return _dumped(new, text, margin)
    members = sorted((document.members[*key, name], name) for name in old)
    opening, position, pieces = text[start + 1 : members[0][0].key.start], start + 1, list[str]()
    for member, name in members:
        gap, position = text[position : member.key.start], member.value.end
        margin = gap[len(gap.rstrip()) :]
        if name in new:
            value = _rewritten(document, (*key, name), old[name], new[name], margin)
            pieces.append((gap if pieces else opening) + text[member.key.start : member.value.start] + value)
    for name in (name for name in new if name not in old):
        gap = f",{margin or ' '}" if pieces else opening
        pieces.append(f"{gap}{_dumped(name, text, '')}: {_dumped(new[name], text, margin)}")
    return "{" + "".join(pieces) + text[position:end]


def _dumped(value: object, text: str, margin: str) -> str:
    """Over several lines where its name has a line of its own, and then indented like the file."""
    if not (line_start := re.search(r"\r?\n[ \t]*\Z", margin)):
        return json.dumps(value, ensure_ascii=False)
    indent = re.search(r'\n([ \t]*)"', text)
    dumped = json.dumps(value, ensure_ascii=False, indent=indent[1] if indent else 2)
    return dumped.replace("\n", line_start[0])
