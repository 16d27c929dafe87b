"""A number of tokens, with how it is known."""

from enum import StrEnum
from typing import NamedTuple


class Basis(StrEnum):
    ESTIMATED = "estimated"
    MEASURED = "measured"
    UNKNOWN = "unknown"


class Tokens(NamedTuple):
    """`tokens` is None, never 0, when the basis is unknown."""

    tokens: int | None
    basis: Basis = Basis.ESTIMATED


UNKNOWN = Tokens(None, Basis.UNKNOWN)
