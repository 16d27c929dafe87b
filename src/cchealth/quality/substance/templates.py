"""Finds the lines that components share, in time that grows with the size of the tree and no faster."""

from collections import Counter
from collections.abc import Iterable, Set
from typing import NamedTuple

from cchealth.quality.substance.body import SortedBody

_TEMPLATE_HOLDERS = 3
_TEMPLATE_LINES = 3
"""A line or two in common is a house rule, or chance."""
_TWIN_SHARE, _TWIN_LINES = 0.7, 4
_SAMPLE = 12


class Sharing(NamedTuple):
    keys: Set[int] = frozenset()
    """Those of its lines and pages that two or more others have too."""
    others: int = 0
    """How many others have a typical one of those lines."""
    closest: str = ""
    is_twin: bool = False
    """Whether `closest` has nearly all its lines, and hardly anyone else does."""


class Templates:
    """Kinds are compared apart, as a command often fronts a skill."""

    def __init__(self, bodies: Iterable[SortedBody]) -> None:
        by_kind: dict[str, list[SortedBody]] = {}
        for body in bodies:
            by_kind.setdefault(body.kind, []).append(body)
        self._indexes = {kind: _Index(members) for kind, members in by_kind.items() if len(members) > 1}

    def sharing(self, body: SortedBody) -> Sharing:
        index = self._indexes.get(body.kind)
        return index.sharing(body) if index else Sharing()


class _Index:
    def __init__(self, bodies: list[SortedBody]) -> None:
        # Mirrors of one component count once: those with the same name, and those with the very same text.
        self.originals: dict[int, str] = {}
        by_name: dict[str, list[SortedBody]] = {}
        for body in sorted(bodies, key=lambda body: body.name):
            by_name.setdefault(self.originals.setdefault(body.checksum, body.name), []).append(body)
        holders: Counter[int] = Counter()
        for mirrors in by_name.values():
            holders.update(_keys(*mirrors))
        self.holders = {key: count for key, count in holders.items() if count > 1}
        self.repeated = frozenset(self.holders)
        # Whoever asks, one of a line's first and last holders is someone else.
        self.first: dict[int, str] = {}
        self.last: dict[int, str] = {}
        for name, mirrors in by_name.items():
            keys = _keys(*mirrors) & self.repeated
            self.last.update(dict.fromkeys(keys, name))
            self.first.update(dict.fromkeys(keys.difference(self.first), name))

    def sharing(self, body: SortedBody) -> Sharing:
        keys = _keys(body)
        if not (shared := sorted(keys & self.repeated)):
            return Sharing()
        common = [key for key in shared if self.holders[key] >= _TEMPLATE_HOLDERS]
        is_twin = len(shared) - len(common) >= max(_TWIN_LINES, _TWIN_SHARE * (len(keys) - len(common)))
        common = common if len(common) >= min(_TEMPLATE_LINES, len(keys)) else []
        sample = ([key for key in shared if self.holders[key] == 2] if is_twin else common)[:_SAMPLE]
        if not sample:
            return Sharing()
        name = self.originals.get(body.checksum, body.name)
        others = [self.last[key] if self.first[key] == name else self.first[key] for key in sample]
        closest = max(others, key=others.count)
        counts = sorted(map(self.holders.__getitem__, common)) or [1]
        is_twin = is_twin and others.count(closest) >= _TWIN_SHARE * len(others)
        return Sharing(frozenset(common), counts[len(counts) // 2] - 1, closest, is_twin)


def _keys(*bodies: SortedBody) -> set[int]:
    keys: set[int] = set()
    for body in bodies:
        keys.update(body.lines.keys, [file.key for file in body.files])
    keys.discard(0)
    return keys
