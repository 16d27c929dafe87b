"""The environment report as Markdown, under 200 lines at any size."""

from collections.abc import Iterator, Sequence

from cchealth.environment.plan.results import APPLY_COMMAND
from cchealth.environment.plugin_faults import own_faults, plugin_faults
from cchealth.environment.recommendations import is_replaced
from cchealth.environment.report import Area, Lever, Recommendation, Report
from cchealth.output.env.tables import Table, tables_of
from cchealth.output.env.wording import load, place, tally
from cchealth.output.markdown import code, document, escaped, prose, table
from cchealth.output.tune.wording import grouped, offer

_MOST_LINES = 199
_MOST_ROWS = 12
_NAMING = ("Plugin", "Skill", "Other skill", "Server", "File", "Place", "Matcher", "Option keys")


def render(report: Report) -> str:
    """Every list is cut to the same length: the longest at which the whole still fits."""
    tables = tables_of(report)
    for most in range(_MOST_ROWS, 0, -1):
        text = document(_blocks(report, tables, most))
        if text.count("\n") <= _MOST_LINES:
            break
    return text


def _blocks(report: Report, tables: dict[str, list[Table]], most: int) -> Iterator[str]:
    yield f"# Environment health, {report.scan.scan_date}"
    yield "\n".join(_header(report))
    if errors := [fault for fault in own_faults(report) if fault.severity == "error"]:
        yield "## Not working"
        yield _bullets(
            [f"{code(place(report, f.path, f.line))}: {prose(f'{f.problem} {f.cure}')}" for f in errors], most
        )
    if plugins := [plugin for plugin in plugin_faults(report) if plugin.errors]:
        yield "## In other people's plugins"
        yield _bullets(
            [f"{code(p.name)}: {prose(f'{p.errors[0].problem} {p.advice}')}" for p in plugins], most
        )
    for area in report.areas.values():
        yield f"## §{area.id} {area.title}" + (f": {area.status}" if area.status else "")
        yield " ".join(_sentences(area))
        yield from (_table(found, most) for found in tables[area.id][: 1 if most < _MOST_ROWS // 2 else None])
    yield "## Recommendations"
    if (plan := report.plan) and plan.selected:
        yield f"**The plan** is applied with {code(APPLY_COMMAND)}, which shows the diff and asks."
        yield _bullets([prose(title) for title, _ in grouped(plan.selected)], most)
    elif (lever := report.top_lever) and not is_replaced(lever, report):
        yield f"**Top lever:** {prose(f'{lever.title}. {lever.evidence}')}"
        yield _bullets(list(_steps(report, lever)), most)
    items = [_recommendation(report, item) for item in report.recommendations]
    yield _bullets(items, max(most, _MOST_ROWS // 2)) or "Nothing to do."


def _header(report: Report) -> Iterator[str]:
    lever, model = report.top_lever, report.model
    yield f"- **Graded areas:** {tally(report)}"
    if (plan := report.plan) and plan.steps:
        yield f"- **The plan:** {prose(plan.outcome if plan.selected else offer(plan))}"
    yield f"- **Top lever:** {prose(f'{lever.title}. {lever.effect}') if lever else 'none'}"
    yield f"- **Start-up load:** {escaped(load(report))}"
    yield f"- **Model:** {code(model.id)}, from {model.chosen_by}; as client {report.client_version} loads it"
    if (changes := report.changes) and changes.items:
        yield f"- **Since {changes.since[:10]}:** {prose(' '.join(change.text for change in changes.items))}"
    if report.notes:
        yield f"- **Notes:** {prose(' '.join(report.notes))}"


def _sentences(area: Area) -> Iterator[str]:
    yield f"**{prose(area.summary)}.**"
    yield from map(prose, area.notes)
    if area.threshold:
        yield prose(area.threshold) + (f" ([source]({area.source}))" if area.source else "")


def _table(found: Table, most: int) -> str:
    def cell(heading: str, text: str) -> str:
        return code(text) if heading in _NAMING and text != "-" else escaped(text)

    rows = [list(map(cell, found.headings, row)) for row in found.rows[:most]]
    if more := len(found.rows) - len(rows):
        rows.append([f"and {more:,} more", *[""] * (len(found.headings) - 1)])
    return table(found.headings, rows, found.right)


def _steps(report: Report, lever: Lever) -> Iterator[str]:
    for step in lever.steps:
        where = f"{code(place(report, step.path, step.line))}: " if step.path else ""
        yield f"{where}{prose(step.action)} {code(step.command or step.snippet or '')}".rstrip()


def _recommendation(report: Report, item: Recommendation) -> str:
    where = f" ({code(place(report, item.path, item.line))})" if item.path else ""
    return f"**{item.severity.capitalize()}:** {prose(item.action)}{where}. {prose(item.reason)}"


def _bullets(items: Sequence[str], most: int) -> str:
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return "\n".join(f"- {item}" for item in (*items[:most], *more))
