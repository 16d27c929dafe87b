"""What a rule reports."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from cchealth.changes.edit import Edit
from cchealth.model.skips import Skip
from cchealth.syntax.source import Place


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class Problem(NamedTuple):
    """A rule yields these. `text` gives the cause and the consequence; `severity` overrides the rule's."""

    place: Place
    text: str
    cure: str
    edit: Edit | None = None
    severity: Severity | None = None
    confidence: str | None = None

    @classmethod
    def of(cls, skip: Skip, edit: Edit | None = None, severity: Severity | None = None) -> Problem:
        return cls(skip.place, skip.reason, skip.cure, edit, severity)


class Finding(NamedTuple):
    rule: str
    severity: Severity
    path: str
    line: int
    column: int
    problem: str
    cure: str
    subject: str
    """The file of the component, plugin or skip that the rule was looking at."""
    excerpt: str = ""
    """The source line with secrets masked. Only the terminal shows it."""
    edit: Edit | None = None
    confidence: str | None = None
    hidden_by: str | None = None
    """What keeps it from the gate: a suppression or the baseline."""

    @property
    def message(self) -> str:
        return f"{self.problem} {self.cure}".rstrip()

    @property
    def order(self) -> tuple[int, str, int, int, str, str]:
        return self.severity.rank, self.path, self.line, self.column, self.rule, self.problem
