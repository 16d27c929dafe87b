"""The result of `check`, which feeds every format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cchealth.model.grades import grade_of
from cchealth.rules.findings import Finding, Severity

if TYPE_CHECKING:
    from cchealth.quality.health.results import Health


class PluginHealth(NamedTuple):
    name: str
    path: str
    components: int
    score: float
    grade: str

    @classmethod
    def of(cls, name: str, path: str, members: Sequence[Health]) -> PluginHealth:
        score = mean_score(members)
        return cls(name, path, len(members), score, grade_of(score))


class ScoreChange(NamedTuple):
    """A score is None on the side where the component doesn't exist."""

    kind: str
    name: str
    path: str
    before: float | None
    after: float | None

    @property
    def change(self) -> float | None:
        return None if self.before is None or self.after is None else round(self.after - self.before, 1)


class Capability(NamedTuple):
    """A tool, hook, server or executable that is new or changed, or a protection that was removed."""

    kind: str
    name: str
    path: str
    line: int
    change: str = "new"


class Unbumped(NamedTuple):
    """A plugin whose content changed while its version stayed."""

    plugin: str
    path: str
    version: str
    files: int


class ChangesSince(NamedTuple):
    ref: str
    new: tuple[Finding, ...]
    """Suppressed ones too."""
    fixed: tuple[Finding, ...]
    score_before: float | None
    scores: tuple[ScoreChange, ...]
    tokens_before: int
    tokens_after: int
    capabilities: tuple[Capability, ...]
    unbumped: tuple[Unbumped, ...]
    gate_files: tuple[str, ...]
    """The configuration and the baseline, if they changed too."""


class CheckResult(NamedTuple):
    """Paths are absolute. Findings and components come worst first."""

    findings: tuple[Finding, ...]
    components: tuple[Health, ...]
    """Empty, like `plugins`, where no grades were asked for."""
    plugins: tuple[PluginHealth, ...]
    checked: dict[str, int]
    """How many of each kind of thing were checked."""
    passed_over: tuple[str, ...]
    rubric: str
    notes: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    """Why the gate failed. Empty on a pass."""
    since: ChangesSince | None = None
    client_version: str = ""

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


def weakest_components(components: Iterable[Health]) -> tuple[Health, ...]:
    return tuple(sorted(components, key=lambda health: (health.score, health.path, health.kind)))


def weakest_plugins(plugins: Iterable[PluginHealth]) -> tuple[PluginHealth, ...]:
    return tuple(sorted(plugins, key=lambda plugin: (plugin.score, plugin.path, plugin.name)))
