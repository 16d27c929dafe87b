"""Phrases that the environment report's formats share."""

from cchealth.environment.report import Cost, Report
from cchealth.environment.tokens import Basis, Tokens
from cchealth.files.display import familiar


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
        f"{report.startup.share:.1%} of the {report.model.usable_window:,}-token window"
    )
