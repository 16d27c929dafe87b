"""The strongest collisions as a small matrix."""

from collections.abc import Sequence
from typing import NamedTuple

from cchealth.environment.report import Pair

_MOST_SKILLS = 10


class Row(NamedTuple):
    name: str
    cells: list[Pair | None]
    """One for each row, in the same order."""


def heat_map(pairs: Sequence[Pair]) -> list[Row]:
    """Takes pairs in their order while both skills fit."""
    names: list[str] = []
    for pair in pairs:
        joined = list(dict.fromkeys((*names, pair.skill_a, pair.skill_b)))
        if len(joined) <= _MOST_SKILLS:
            names = joined
    by_names = {frozenset((pair.skill_a, pair.skill_b)): pair for pair in pairs}
    return [Row(name, [by_names.get(frozenset((name, other))) for other in names]) for name in names]
