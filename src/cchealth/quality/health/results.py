"""A component's health, as plain values."""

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
    model_judged: bool = False
    """A model decided it, in place of the heuristic."""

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

    @property
    def losses(self) -> list[Check]:
        """The checks and indicators that lost points."""
        checks = (*self.checks, *self.suitability.indicators)
        return [check for check in checks if check.status in ("fail", "warn")]

    def status_of(self, dimension: str) -> str:
        """The worst status among a dimension's checks."""
        statuses = {check.status for check in self.losses if check.dimension == dimension}
        return "fail" if "fail" in statuses else "warn" if statuses else "pass"
