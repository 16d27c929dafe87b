"""The result of `check`, which feeds every format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cchealth.model.grades import grade_of
from cchealth.rules.findings import Finding, Severity
from cchealth.scoring.results import Health


class PluginHealth(NamedTuple):
    name: str
    path: str
    components: int
    score: float
    grade: str


class CheckResult(NamedTuple):
    """Paths are absolute. Findings and components come worst first."""

    findings: tuple[Finding, ...]
    components: tuple[Health, ...]
    plugins: tuple[PluginHealth, ...]
    checked: dict[str, int]
    """How many of each kind of thing were checked."""
    passed_over: tuple[str, ...]
    rubric: str
    notes: tuple[str, ...] = ()

    @property
    def score(self) -> float | None:
        """The mean of the components. None where there are none."""
        return mean_score(self.components) if self.components else None

    @property
    def grade(self) -> str | None:
        return None if self.score is None else grade_of(self.score)

    @property
    def counts(self) -> dict[Severity, int]:
        """The findings of each severity that nothing hides."""
        found = Counter(finding.severity for finding in self.findings if not finding.hidden_by)
        return {severity: found[severity] for severity in Severity}


def mean_score(components: Sequence[Health]) -> float:
    return round(sum(component.score for component in components) / len(components), 1)
