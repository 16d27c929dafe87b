"""What a rule reports."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from cchealth.changes.edit import Edit
from cchealth.model.arguments import Argument, Arguments
from cchealth.model.skips import Skip
from cchealth.syntax.redaction import shown_command
from cchealth.syntax.source import Place


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def rank(self) -> int:
        """0 for the worst."""
        return list(Severity).index(self)


class Problem:
    """A rule yields these. `text` gives the cause and the consequence; `severity` overrides the rule's.

    `arguments` name what it is about. Baselines, fixes and scores go by them, so any text may be reworded.
    One named `script` comes from a command, so reports show only what is plainly a path or a program.
    """

    def __init__(
        self,
        place: Place,
        text: str,
        cure: str,
        edit: Edit | None = None,
        severity: Severity | None = None,
        confidence: str | None = None,
        **arguments: Argument,
    ) -> None:
        self.place, self.text, self.cure, self.edit = place, text, cure, edit
        self.severity, self.confidence, self.arguments = severity, confidence, arguments
        self.unquoted = ""
        if script := arguments.get("script"):
            shown = shown_command(str(script))
            self.unquoted = text.replace(f"`{script}`", f"`{shown}`" if shown.strip("…") else "the script")

    @classmethod
    def of(
        cls, skip: Skip, edit: Edit | None = None, severity: Severity | None = None, *, cure: str = ""
    ) -> Problem:
        plugin = skip.name if skip.kind == "plugin" else ""
        arguments = Arguments(cause=skip.cause.value, key=skip.key, plugin=plugin, **skip.arguments)
        problem = cls(skip.place, skip.reason, cure or skip.cure, edit, severity, None, **arguments)
        problem.unquoted = skip.unquoted
        return problem


class Unshown(str):
    """Text that may hold a secret, and so stays out of a printed result."""

    def __repr__(self) -> str:
        return "…"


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
    end_line: int = 0
    end_column: int = 0
    """Just past the last character. Both are 0 where the file's text can't be shown."""
    arguments: Arguments = Arguments()
    unquoted: str = ""
    """`problem` for reports, which quote no instructions, and of a command only its script."""
    hashed_line: Unshown = Unshown()
    """The source line as fingerprints hash it. `excerpt` hides more, and may come to hide more still."""
    drops: tuple[str, ...] = ()
    """The files and folders that this error keeps from loading."""

    @property
    def identity(self) -> tuple[str, ...]:
        """The rule and what it is about, whatever the wording, the line or the position in a list."""
        parts = (
            f"{name}={part}"
            for name, value in sorted(self.arguments.items())
            for part in ((value,) if isinstance(value, str) else value)
            if isinstance(part, str)
        )
        return self.rule, *parts

    @property
    def message(self) -> str:
        return f"{self.problem} {self.cure}".rstrip()

    @property
    def order(self) -> tuple[int, str, int, int, str, str]:
        return self.severity.rank, self.path, self.line, self.column, self.rule, self.problem
