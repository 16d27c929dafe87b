"""A component's health, as plain values."""

from __future__ import annotations

from typing import NamedTuple


class Check(NamedTuple):
    id: str
    dimension: str
    weight: int
    status: str
    """pass, warn, fail or n/a."""
    heuristic: bool = False
    evidence: str = ""
    cure: str = ""


class Suitability(NamedTuple):
    verdict: str
    reason: str
    better_kind: str | None
    indicators: tuple[Check, ...]


class Health(NamedTuple):
    kind: str
    name: str
    path: str
    plugin: str | None
    score: float
    grade: str
    dimensions: dict[str, float]
    checklist: float
    checks: tuple[Check, ...]
    suitability: Suitability
    capped: str | None
    """Why the score is held at 59, if it is."""
