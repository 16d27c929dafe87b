"""The values of a Python or JavaScript program that hold code."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass
from typing import NamedTuple

from cchealth.analysis.behaviour.code import Construct
from cchealth.analysis.behaviour.values import ANYTHING, Constant, Values


@dataclass(frozen=True)
class Outside:
    """Something that the program didn't define, by its dotted name."""

    name: str


@dataclass(eq=False)
class Closure:
    code: Construct
    names: ChainMap[str, Values]
    path: str


@dataclass(eq=False)
class OwnClass:
    methods: dict[str, Values]


@dataclass(eq=False)
class Members:
    """An instance of one of the program's classes, or a file that it imports."""

    names: MutableMapping[str, Values]
    methods: dict[str, Values]

    def get(self, name: str) -> Values:
        if name in self.methods:
            return (BoundMethod(self.methods[name], self),)
        return self.names.get(name, ANYTHING)


class BoundMethod(NamedTuple):
    function: Values
    owner: Members


def members_in(values: Values) -> Members | None:
    """A variable is often empty until it is given its instance."""
    filled = [each for each in values if each != Constant(None)]
    return filled[0] if len(filled) == 1 and isinstance(filled[0], Members) else None
