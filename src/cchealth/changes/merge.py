"""Makes a change again in a file that someone else has changed since, as a three-way merge does."""

import difflib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from cchealth.changes.edit import EditError, with_keys_set
from cchealth.changes.keys import SetKey
from cchealth.syntax.source import spelled

_ABSENT: Any = object()


class Merged(NamedTuple):
    data: bytes
    conflicts: tuple[str, ...]
    """The keys or lines that both sides changed. They stay as they are now."""


def merged(path: str, old: bytes, new: bytes, now: bytes) -> Merged:
    """`now`, with the change from `old` to `new`: by key in JSON, and else by line.

    Raises `EditError` where `now` is JSON that can't be edited.
    """
    if now in (old, new):
        return Merged(new, ())
    if not path.endswith(".json"):
        return _by_line(old, new, now)
    conflicts: list[str] = []
    steps = list(_by_key(path, (), _parsed(old), _parsed(new), _parsed(now), conflicts))
    return Merged(with_keys_set(path, now, steps) if steps else now, tuple(conflicts))


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data) if data.strip() else {}
    except (ValueError, RecursionError) as error:
        raise EditError("the file is not valid JSON") from error
    if not isinstance(value, dict):
        raise EditError("the file is not a JSON object")
    return value


def _spelling(value: Any) -> str | None:
    """To Python, `true` is 1. The client may write an object's keys in another order."""
    return None if value is _ABSENT else json.dumps(value, sort_keys=True)


def _by_key(
    path: str, key: tuple[str, ...], old: Any, new: Any, now: Any, conflicts: list[str]
) -> Iterator[SetKey]:
    def set_to(value: Any) -> SetKey:
        return SetKey(path, key, None if value is _ABSENT else json.dumps(value))

    def all_are(kind: type) -> bool:
        return isinstance(now, kind) and all(side is _ABSENT or isinstance(side, kind) for side in (old, new))

    if _spelling(new) in (_spelling(old), _spelling(now)):
        return
    if _spelling(now) == _spelling(old) and key and not (isinstance(now, dict) and isinstance(new, dict)):
        yield set_to(new)
    elif all_are(dict):
        old, new = ({} if side is _ABSENT else side for side in (old, new))
        for name in old | new:
            sides = old.get(name, _ABSENT), new.get(name, _ABSENT), now.get(name, _ABSENT)
            yield from _by_key(path, (*key, name), *sides, conflicts)
    elif all_are(list):
        yield set_to(_by_item([] if old is _ABSENT else old, [] if new is _ABSENT else new, now))
    else:
        conflicts.append(f"`{spelled(key)}`")


def _by_item(old: list[Any], new: list[Any], now: list[Any]) -> list[Any]:
    """Items that the change took out go, and those that it put in come, near their place."""
    before, after, present = (Counter(map(_spelling, side)) for side in (old, new, now))
    going, coming, result = before - after, (after - before) & (after - present), list(now)
    for index in reversed(range(len(result))):
        if going[name := _spelling(result[index])] and present[name] > after[name]:
            going[name] -= 1
            present[name] -= 1
            del result[index]
    unchanged = before & after
    for index, item in enumerate(new):
        if unchanged[name := _spelling(item)]:
            unchanged[name] -= 1
        elif coming[name]:
            coming[name] -= 1
            result.insert(index, item)
    return result


def _by_line(old: bytes, new: bytes, now: bytes) -> Merged:
    """A changed run of lines is made only where its lines, or for new ones a neighbour, are untouched."""
    before, after, result = (side.splitlines(keepends=True) for side in (old, new, now))
    blocks = difflib.SequenceMatcher(None, before, result, autojunk=False).get_matching_blocks()
    conflicts = []
    for tag, start, end, first, last in difflib.SequenceMatcher(None, before, after, False).get_opcodes()[
        ::-1
    ]:
        if tag == "equal":
            continue
        shifts = (b.b - b.a for b in blocks if b.size and b.a <= start and end <= b.a + b.size)
        if (shift := next(shifts, None)) is None:
            conflicts.append(f"the text near line {start + 1}")
        else:
            result[start + shift : end + shift] = after[first:last]
    return Merged(b"".join(result), tuple(conflicts[::-1]))
