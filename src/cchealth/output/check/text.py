"""`check` for the terminal: what is broken, then grades, then how much was checked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from cchealth.checking.results import CheckResult
from cchealth.files.system import relative
from cchealth.output.check.wording import by_rule, grade, location, repositories, shown
from cchealth.output.repositories import show_repositories
from cchealth.output.terminal import GRADE_STYLES, Piece, Terminal, printable, shortened
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.invisible import display_width
from cchealth.syntax.wording import counted, listed, tallied

if TYPE_CHECKING:
    from cchealth.quality.health.results import Health

_SEVERITY_STYLES = {Severity.ERROR: "red bold", Severity.WARNING: "yellow bold", Severity.INFO: "blue"}
_IN_FULL_A_RULE = 3
_WORST_SHOWN = 10
_FEW = 3
_MANY_POINTS = 5


def render(result: CheckResult, out: Terminal, folder: str, *, verbose: bool) -> str:
    show_repositories(out, repositories(result), "components")
    for findings in by_rule(shown(result.findings, verbose)):
        in_full = len(findings) if verbose else _IN_FULL_A_RULE
        for finding in findings[:in_full]:
            show_finding(out, finding, folder)
        _briefly(out, findings[in_full:], folder)
    _grades(out, result, folder, verbose)
    _summary(out, result, folder, verbose)
    return out.text()


def show_finding(out: Terminal, finding: Finding, folder: str) -> None:
    style = _SEVERITY_STYLES[finding.severity]
    has_line = (finding.line, finding.column) != (1, 1)
    where = relative(finding.path, folder) + (f":{finding.line}:{finding.column}" if has_line else "")
    out.gap()
    out.line((finding.severity, style), " ", (where, "bold"), (f"  {finding.rule}", "dim"))
    if finding.excerpt.strip() and (has_line or finding.confidence):
        _excerpt(out, finding, style)
    out.paragraph(finding.problem, 2)
    if finding.cure:
        flag = "" if not finding.edit else " [--fix]" if finding.edit.safe else " [--fix --unsafe-fixes]"
        out.paragraph(finding.cure + flag, 2, lead=("→ ", "green"))


def _excerpt(out: Terminal, finding: Finding, style: str) -> None:
    gutter = f"  {finding.line} │ "
    room = out.width - len(gutter)
    line, column = printable(finding.excerpt), finding.column - 1
    if column > len(line):
        return
    start = column - room // 3 if column > room * 2 // 3 else 0
    lead = "…" if start else ""
    out.line((gutter, "dim"), shortened(lead + line[start:], room))
    out.line((f"{'│ ':>{len(gutter)}}", "dim"), " " * display_width(lead + line[start:column]), ("^", style))


def _briefly(out: Terminal, findings: list[Finding], folder: str) -> None:
    if not findings:
        return
    first = findings[0]
    out.gap()
    out.line(
        (first.severity, _SEVERITY_STYLES[first.severity]), f" {len(findings)} more of ", (first.rule, "bold")
    )
    limit = len(findings) if first.severity is Severity.ERROR else _WORST_SHOWN
    for finding in findings[:limit]:
        out.line(f"  {location(finding, folder)}")
    if findings[limit:]:
        out.line((f"  and {len(findings) - limit} more (--verbose)", "dim"))


def _grades(out: Terminal, result: CheckResult, folder: str, verbose: bool) -> None:
    components = result.components
    if not components:
        return
    spread = Counter(health.grade for health in components)
    out.heading("Grades", "  ".join(f"{grade} {spread[grade]}" for grade in sorted(spread)))
    if verbose or len(components) <= _FEW:
        for health in components:
            _details(out, health, folder, verbose)
    else:
        worst = components[:_WORST_SHOWN]
        reasons = [_weakest(health) for health in worst]
        said = ["the same" if now and now == last else now for last, now in pairwise(["", *reasons])]
        out.table(
            [
                (*_graded(h.grade, h.score), (h.kind, "dim"), h.name, (reason, "dim"))
                for h, reason in zip(worst, said, strict=True)
            ],
            right=[1],
        )
        if better := components[_WORST_SHOWN:]:
            out.line((f"  and {len(better)} more, from {better[0].score:g} up (--verbose)", "dim"))
    if len(result.plugins) > 1:
        plugins = result.plugins if verbose else result.plugins[: _WORST_SHOWN // 2]
        out.heading("Plugins", "" if plugins == result.plugins else f"the weakest of {len(result.plugins)}")
        out.table(
            [
                (*_graded(p.grade, p.score), p.name, (counted(p.components, "component"), "dim"))
                for p in plugins
            ],
            right=[1],
        )


def _graded(letter: str, score: float) -> tuple[Piece, Piece]:
    return (letter, f"{GRADE_STYLES[letter]} bold"), f"{score:.1f}"


def _weakest(health: Health) -> str:
    from cchealth.quality.health.weighed import causes

    return health.capped or next((loss.evidence for loss in causes(health)), "")


def _details(out: Terminal, health: Health, folder: str, verbose: bool) -> None:
    from cchealth.quality.health.weighed import causes
    from cchealth.quality.substance.places import with_every_line

    letter, score = _graded(health.grade, health.score)
    out.line(
        "  ",
        letter,
        "  ",
        score,
        f"  {health.kind} ",
        (health.name, "bold"),
        (f"  {relative(health.path, folder)}", "dim"),
    )
    if health.capped:
        out.paragraph(health.capped, 5, lead=("capped: ", "red"))
    for loss in causes(health):
        lead = f"-{loss.points:g} ", "red" if loss.points >= _MANY_POINTS else "yellow"
        evidence = with_every_line(loss.evidence, loss.lines) if verbose else loss.evidence
        out.paragraph(f"{loss.label}: {evidence} {loss.cure}", 5, lead=lead)


def _summary(out: Terminal, result: CheckResult, folder: str, verbose: bool) -> None:
    counts = result.counts
    out.gap()
    checked = {
        "hook configuration" if noun == "hook" else noun: count for noun, count in result.checked.items()
    }
    out.paragraph(f"Checked {tallied(checked) or 'nothing else'}.")
    if result.passed_over:
        names = listed((relative(path, folder) for path in result.passed_over), most=10**6 if verbose else 4)
        out.paragraph(f"Passed over as fixtures, ignored or another tool's: {names}.", style="dim")
    if remarks := "; ".join(_remarks(result, verbose)):
        out.paragraph(f"{remarks}.", style="dim")
    errors, warnings = counts[Severity.ERROR], counts[Severity.WARNING]
    style = "red bold" if errors else "yellow bold" if warnings else "green bold"
    found = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}."
    out.line((found, style), (f"  {grade(result)}" if result.score is not None else "", "bold"))


def _remarks(result: CheckResult, verbose: bool) -> Iterator[str]:
    if (notes := result.counts[Severity.INFO]) and not verbose:
        yield f"{counted(notes, 'note')} (--verbose)"
    if hidden := sum(bool(finding.hidden_by) for finding in result.findings):
        yield f"{hidden} suppressed or in the baseline"
    edits = [finding.edit for finding in shown(result.findings, verbose) if finding.edit]
    if safe := sum(edit.safe for edit in edits):
        yield f"{safe} fixable with --fix"
    if unsafe := len(edits) - safe:
        yield f"{unsafe} fixable with --fix --unsafe-fixes"
