"""Sentences that several formats of `check` share. Names stand in backticks."""

from collections.abc import Iterable

from cchealth.checking.results import Capability, ChangesSince, CheckResult, ScoreChange, Unbumped
from cchealth.files.system import relative
from cchealth.output.repositories import RepositoryRow, repository_rows
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.wording import counted


def shown(findings: Iterable[Finding], verbose: bool) -> list[Finding]:
    return [f for f in findings if not f.hidden_by and (verbose or f.severity is not Severity.INFO)]


def by_rule(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups: dict[tuple[Severity, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.severity, finding.rule), []).append(finding)
    return list(groups.values())


def repositories(result: CheckResult) -> list[RepositoryRow]:
    serious = shown(result.findings, verbose=False)
    levels = (Severity.ERROR, Severity.WARNING)
    paths = {f"{level}s": [each.path for each in serious if each.severity is level] for level in levels}
    return repository_rows(result.components, paths)


def suppressed(since: ChangesSince) -> list[Finding]:
    """New errors and warnings that came with something to hide them."""
    return [finding for finding in since.new if finding.hidden_by and finding.severity is not Severity.INFO]


def headline(result: CheckResult) -> str:
    """Counts and the grade, with no inspected text."""
    counts, new = result.counts, "new " if result.since else ""
    found = ", ".join(counted(counts[level], f"{new}{level}") for level in (Severity.ERROR, Severity.WARNING))
    return f"{found}. {grade(result)}." if result.score is not None else f"{found}."


def grade(result: CheckResult) -> str:
    """A good grade must not read as a pass while there are errors."""
    graded = f"{result.grade} ({result.score:g})"
    if result.counts[Severity.ERROR] and result.grade != "F":
        return f"Fix the errors first: the grade, {graded}, is only the components' mean"
    return f"Grade {graded}"


def changes(result: CheckResult, since: ChangesSince, folder: str) -> list[str]:
    """What changed overall, a sentence each."""
    before, after = since.tokens_before, since.tokens_after
    old = sum(f.hidden_by == "since" and f.severity is not Severity.INFO for f in result.findings)
    notes = result.counts[Severity.INFO]
    sentences = []
    if since.score_before != result.score:
        sentences.append(f"Score: {score(since.score_before)} → {score(result.score)}.")
    if before == after:
        sentences.append(f"Start-up tokens, estimated: {after:,}, unchanged.")
    else:
        sentences.append(f"Start-up tokens, estimated: {before:,} → {after:,} ({after - before:+,}).")
    if old:
        findings = counted(old, "error or warning", "errors and warnings")
        sentences.append(f"Already there, and not counted: {findings}.")
    if notes:
        sentences.append(f"Advice: {counted(notes, 'new note')}.")
    for path in since.gate_files:
        sentences.append(f"`{relative(path, folder)}` changed too, and it decides what is reported.")
    return sentences


def score(value: float | None) -> str:
    return "none" if value is None else f"{value:.1f}"


def movement(item: ScoreChange) -> str:
    if item.change is not None:
        return f"{item.change:+.1f}"
    return "added" if item.before is None else "removed"


def granted(since: ChangesSince) -> list[Capability]:
    return [item for item in since.capabilities if item.change != "removed"]


def unprotected(since: ChangesSince) -> list[Capability]:
    return [item for item in since.capabilities if item.change == "removed"]


def capability(item: Capability) -> str:
    return f"{item.change} {'tool grant' if item.kind == 'tool' else item.kind}"


def unbumped(item: Unbumped) -> str:
    return (
        f"`{item.plugin}` changed in {counted(item.files, 'file')} but is still version `{item.version}`, "
        "so those who installed it get no update."
    )


def location(item: Finding | Capability, folder: str) -> str:
    return f"{relative(item.path, folder)}:{item.line}"
