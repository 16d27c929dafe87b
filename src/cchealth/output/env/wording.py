"""Phrases that the environment report's formats share."""

from cchealth.environment.report import Cost, Report
from cchealth.environment.tokens import Basis, Tokens
from cchealth.files.display import familiar
from cchealth.syntax.wording import percent

HELD_BECAUSE = {
    "budget": "over the budget",
    "override": "by `skillOverrides`",
    "no-description": "it has none, so at most its first line is sent",
    "manual-only": "only you can call it",
    "paths": "until a matching file is used",
}
"""Why the model isn't sent a skill's description."""


def amount(size: Tokens | Cost) -> str:
    """`~1,200` when estimated, `1,200` when measured, or `unknown`."""
    if size.tokens is None:
        return "unknown"
    return f"~{size.tokens:,}" if size.basis is Basis.ESTIMATED else f"{size.tokens:,}"


def place(report: Report, path: str, line: int | None = None) -> str:
    return familiar(path, report.project, report.home) + (f":{line}" if line else "")


def tally(report: Report) -> str:
    return ", ".join(f"{count} {status}" for status, count in report.tally._asdict().items())


def load(report: Report) -> str:
    total = report.startup.total
    return (
        f"{amount(total)} tokens ({total.basis}), "
        f"{percent(report.startup.share)} of the {report.model.usable_window:,}-token window"
    )
