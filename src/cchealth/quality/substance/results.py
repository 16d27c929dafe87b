"""How much a body really says, and what holds it back, as plain values."""

from typing import NamedTuple

TWIN_SHARE = 0.5
"""What having a twin costs, of the points for fitting beside siblings."""


class Weakness(NamedTuple):
    id: str
    share: float
    """The part of full substance that this costs. With `Substance.value`, the shares add up to 1."""
    evidence: str
    cure: str
    lines: tuple[tuple[int, int], ...] = ()
    """Each run of lines, as its first and last."""
    is_filler: bool = False
    """Whether the lines can simply be deleted, which never lowers a score."""


class Substance(NamedTuple):
    value: float
    """From 0 to 1."""
    weaknesses: tuple[Weakness, ...]
    """Dearest first."""
    template_share: float = 0.0
    """The part of its words that two or more others have too."""
    twin: str | None = None
    """The one other component that has nearly all its lines."""
    model_judged: bool = False
