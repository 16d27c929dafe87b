"""A component's health, as plain values."""

from typing import NamedTuple

from cchealth.quality.substance.results import Substance


class Check(NamedTuple):
    id: str
    dimension: str
    weight: int
    status: str
    """pass, warn, fail or n/a."""
    heuristic: bool = False
    evidence: str = ""
    cure: str = ""
    model_judged: bool = False
    """A model decided it, in place of the heuristic."""
    credit: float | None = None
    """The share of its weight that it earns, from 0 to 1. None where it doesn't apply."""

    @property
    def label(self) -> str:
        """The id, and who decided where that took judgement."""
        return self.id + (
            " (model-judged)" if self.model_judged else " (heuristic)" if self.heuristic else ""
        )


class Suitability(NamedTuple):
    verdict: str
    reason: str
    better_kind: str | None
    indicators: tuple[Check, ...]


class Loss(NamedTuple):
    """One cause of lost points, however many checks it costs."""

    label: str
    points: float
    evidence: str
    cure: str
    lines: tuple[tuple[int, int], ...] = ()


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
    substance: Substance | None = None
    """How much the body really says. None for hooks, and under the literal rubric."""
    form: tuple[Check, ...] = ()
    """Its checks and indicators as they would be with full substance."""

    @property
    def losses(self) -> list[Check]:
        """The checks and indicators that lost points."""
        checks = (*self.checks, *self.suitability.indicators)
        return [check for check in checks if check.status in ("fail", "warn")]

    def status_of(self, dimension: str) -> str:
        """The worst status among a dimension's checks."""
        statuses = {check.status for check in self.losses if check.dimension == dimension}
        return "fail" if "fail" in statuses else "warn" if statuses else "pass"
