"""What to do next, most severe first."""

import os
from collections.abc import Iterator
from functools import partial

from cchealth.client.value import Client
from cchealth.environment.areas.instructions import MEMORY_FILLING
from cchealth.environment.areas.servers import VARIABLE
from cchealth.environment.plan.results import APPLY_COMMAND
from cchealth.environment.plugin_faults import PluginFaults, own_faults, plugin_faults
from cchealth.environment.report import Lever, Recommendation, Report, Status
from cchealth.environment.scan import Fault
from cchealth.rules.findings import Severity
from cchealth.syntax.wording import counted

_SEVERITIES = (Status.CRITICAL, Status.ATTENTION, "info")
_PLANNED = ("manual-only", "override", "disable-plugin", "raise-budget")
APPLY_THE_PLAN = f"Apply the plan with `{APPLY_COMMAND}`"


def recommendations(report: Report, client: Client) -> tuple[Recommendation, ...]:
    """Errors, the plan, each lever that the plan doesn't replace, and advice for an area that none helps."""
    items = [_mend(fault) for fault in own_faults(report) if fault.severity == Severity.ERROR]
    items += [_report_or_disable(plugin) for plugin in plugin_faults(report) if plugin.errors]
    judged = (area for area in report.areas.values() if area.threshold)
    troubled = {area.id: area.status for area in judged if area.status in _SEVERITIES}
    helped = set()
    if (plan := report.plan) and plan.selected:
        helps_listing = plan.after.name_only < plan.before.name_only
        helped |= {"3"} if helps_listing else set()
        severity = (helps_listing and troubled.get("3")) or "info"
        items.append(Recommendation(severity, "3" if helps_listing else "2", APPLY_THE_PLAN, plan.outcome))
    for lever in (lever for lever in report.levers if not is_replaced(lever, report)):
        touched = ["4a", "4b"] if lever.kind == "move-body" else [lever.area]
        if lever.restored:
            touched.append("3")
        helped.update(touched)
        severity = min((troubled.get(name) or "info" for name in touched), key=_SEVERITIES.index)
        if lever.area == "8" and severity == Status.CRITICAL:
            severity = Status.ATTENTION  # Only memory makes that area critical.
        first = lever.steps[0]
        place = (first.path, first.line) if all(step.path == first.path for step in lever.steps) else ()
        items.append(Recommendation(severity, lever.area, lever.title, lever.effect, *place))
    leaving = _leaving_folders(report)
    for advice in (each for each in _advice(report, client) if not (each.path or "").startswith(leaving)):
        name, is_memory = str(advice.area), (advice.path or "").endswith("MEMORY.md")
        if (status := troubled.get(name)) and (name not in helped or is_memory):
            helped.add(name)
            items.append(advice._replace(severity=status))
    if pair := next(
        (pair for pair in report.collisions.collisions if pair.classification == "DUPLICATE"), None
    ):
        items.append(Recommendation("info", "5", f"Tell `{pair.skill_a}` from `{pair.skill_b}`", pair.note))
    if warnings := [fault for fault in own_faults(report) if fault.severity == Severity.WARNING]:
        action = f"Read {counted(len(warnings), 'warning')} on your own files with `cchealth env --verbose`"
        items.append(Recommendation("info", None, action, "Each is something that may not work as meant."))
    return tuple(sorted(items, key=lambda item: _SEVERITIES.index(item.severity)))


def is_replaced(lever: Lever, report: Report) -> bool:
    """The plan decides on these with every project in view, where a lever sees only this one."""
    return lever.kind in _PLANNED and bool(report.plan and report.plan.steps)


def _leaving_folders(report: Report) -> tuple[str, ...]:
    """Of the plugins that the plan disables: advice on their files would be wasted work."""
    selected = {step.id for step in report.plan.selected} if report.plan else set()
    rows = report.scan.installed_plugins.plugins
    return tuple(row.path + os.sep for row in rows if row.path and f"disable-plugin:{row.id}" in selected)


def _report_or_disable(plugin: PluginFaults) -> Recommendation:
    worst, action = plugin.errors[0], f"Update, report or disable the plugin `{plugin.name}`"
    severity = Status.CRITICAL if worst.drops else Status.ATTENTION
    return Recommendation(severity, None, action, f"{worst.problem} {plugin.advice}", worst.path, worst.line)


def _mend(fault: Fault) -> Recommendation:
    action = f"Mend the {fault.drops} file" if fault.drops else f"Mend the `{fault.rule}` error"
    reason = f"{fault.problem} {fault.cure}".strip()
    if fault.drops and fault.cure:
        action = {"plugin": "Get the plugin to load", "mcp": "Mend the MCP server"}.get(fault.drops, action)
    severity = Status.CRITICAL if fault.drops else Status.ATTENTION
    return Recommendation(severity, None, action, reason, fault.path, fault.line)


def _advice(report: Report, client: Client) -> Iterator[Recommendation]:
    """The worst of each area first. The area's status gives the severity later."""
    bill, scan, sizes, advice = report.listing, report.scan, client.context, partial(Recommendation, "info")
    for hit in scan.skill_security.findings[:1]:
        owner = f" in the plugin `{hit.plugin}`" if hit.plugin else ""
        action = f"Read the line flagged as {hit.category.replace('_', ' ')}{owner}"
        yield advice("9", action, hit.problem, hit.path, hit.line)
    if (memory := scan.memory) and memory.share_of_cap > MEMORY_FILLING:
        reason = (
            f"It has {counted(memory.lines, 'line')} and {memory.characters:,} characters, "
            f"and only the first {client.limits.memory_lines} lines or "
            f"{client.limits.memory_characters:,} characters load."
        )
        action = "Move detail out of `MEMORY.md` into topic files"
        yield advice("8", action, reason, memory.path, memory.cut_after_line)
    for row in sorted((*scan.claude_md.files, *scan.rules), key=lambda row: -row.lines):
        if row.over_line_limit:
            reason = f"Its {row.lines:,} lines load in every session."
            yield advice("8", f"Bring the file under {sizes.instruction_lines} lines", reason, row.path)
    for entry in bill.entries:
        if entry.over_cap and entry.path:
            action = f"Get the description of `{entry.name}` under {bill.entry_cap:,} characters"
            yield advice("3", action, "The model never sees its end.", entry.path)
    reason = f"The listing needs {bill.wanted:,} characters and has {bill.budget:,}."
    yield advice("3", "Choose plugins to disable and skills to hide, with `cchealth tune`", reason)
    for body in sorted(scan.skill_bodies, key=lambda body: -body.lines):
        if body.over_line_limit:
            action = f"Ask the author of `{body.name}` to bring it under {sizes.skill_lines} lines"
            yield advice("4a", action, f"Its {body.lines:,} lines load on each use.", body.path)
    for body in scan.skill_bodies:
        if body.cut_after_compaction:
            reason = f"Only {sizes.compacted_skill_tokens:,} of its ~{body.tokens.tokens:,} tokens are kept."
            yield advice(
                "4b", f"After a compaction, call `{body.name}` again if you need it", reason, body.path
            )
    action = f"Set `{VARIABLE}` to `true`, and let nothing else turn tool search off"
    yield advice("7", action, "Otherwise tool schemas can take room in every request.")
