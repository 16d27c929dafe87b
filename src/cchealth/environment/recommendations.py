"""What to do next, most severe first."""

from __future__ import annotations

from collections.abc import Iterator

from cchealth.environment.areas.servers import VARIABLE
from cchealth.environment.report import Area, Lever, ListingBill, Overlaps, Recommendation, Status
from cchealth.environment.scan import Fault, Scan
from cchealth.platform.client import MEMORY_CHARACTERS, MEMORY_LINES
from cchealth.platform.context import COMPACTED_SKILL_TOKENS, INSTRUCTION_LINES, SKILL_LINES
from cchealth.rules.findings import Severity
from cchealth.syntax.wording import counted

_SEVERITIES = (Status.CRITICAL, Status.ATTENTION, "info")


def recommendations(
    faults: tuple[Fault, ...],
    areas: dict[str, Area],
    levers: tuple[Lever, ...],
    bill: ListingBill,
    overlaps: Overlaps,
    scan: Scan,
) -> tuple[Recommendation, ...]:
    """Errors, then each lever, and advice for a troubled area that no lever helps."""
    items = [_mend(fault) for fault in faults if fault.severity == Severity.ERROR]
    troubled = {name: area.status for name, area in areas.items() if area.status in _SEVERITIES}
    helped = set()
    for lever in levers:
        touched = [
            *(("4a", "4b") if lever.kind == "move-body" else (lever.area,)),
            *["3"] * bool(lever.restored),
        ]
        helped.update(touched)
        severity = min((troubled.get(name) or "info" for name in touched), key=_SEVERITIES.index)
        if lever.area == "8" and severity == Status.CRITICAL:
            severity = Status.ATTENTION  # Only memory makes that area critical.
        step = lever.steps[0]
        items.append(Recommendation(severity, lever.area, lever.title, lever.effect, step.path, step.line))
    for name, action, path, line in _advice(bill, scan):
        if (status := troubled.get(name)) and (name not in helped or (path and path.endswith("MEMORY.md"))):
            helped.add(name)
            items.append(Recommendation(status, name, action, f"{areas[name].summary}.", path, line))
    if pair := next((pair for pair in overlaps.collisions if pair.classification == "DUPLICATE"), None):
        items.append(Recommendation("info", "5", f"Tell `{pair.skill_a}` from `{pair.skill_b}`", pair.note))
    if warnings := [fault for fault in faults if fault.severity == Severity.WARNING and not fault.plugin]:
        action = f"Read {counted(len(warnings), 'warning')} on your own files with `cchealth check`"
        items.append(Recommendation("info", None, action, warnings[0].problem, *warnings[0][5:7]))
    return tuple(sorted(items, key=lambda item: _SEVERITIES.index(item.severity)))


def _mend(fault: Fault) -> Recommendation:
    action = f"Mend the {fault.drops} file" if fault.drops else f"Mend the `{fault.rule}` error"
    reason = f"{fault.problem} {fault.cure}".strip()
    if fault.plugin:
        action = f"Update, report or disable the plugin `{fault.plugin}`"
    elif fault.drops and fault.cure:
        action = {"plugin": "Get the plugin to load", "mcp": "Mend the MCP server"}.get(fault.drops, action)
    severity = Status.CRITICAL if fault.drops else Status.ATTENTION
    return Recommendation(severity, None, action, reason, fault.path, fault.line)


def _advice(bill: ListingBill, scan: Scan) -> Iterator[tuple[str, str, str | None, int | None]]:
    """Each area with an action and a place. The first of an area is the one given."""
    for hit in scan.skill_security.findings[:1]:
        owner = f" in the plugin `{hit.plugin}`" if hit.plugin else ""
        yield "9", f"Read the line flagged as `{hit.category}`{owner}", hit.path, hit.line
    if (memory := scan.memory) and memory.share_of_cap > 0.5:
        action = (
            f"Move detail out of `MEMORY.md` into topic files: only {MEMORY_LINES} lines "
            f"or {MEMORY_CHARACTERS:,} characters load"
        )
        yield "8", action, memory.path, memory.cut_after_line
    for row in (*scan.claude_md.files, *scan.rules):
        if row.over_line_limit:
            yield "8", f"Bring the file under {INSTRUCTION_LINES} lines", row.path, None
    for entry in bill.entries:
        if entry.over_cap:
            action = f"Get the description of `{entry.name}` under {bill.entry_cap:,} characters"
            yield "3", action, entry.path, None
    yield "3", "Disable the plugins and hide the skills that you don't need", None, None
    for body in scan.skill_bodies:
        ask = f"Ask the author of `{body.name}` to bring it under"
        if body.over_line_limit:
            yield "4a", f"{ask} {SKILL_LINES} lines", body.path, None
        if body.cut_after_compaction:
            yield (
                "4b",
                (
                    f"Call `{body.name}` again after compaction, "
                    f"which keeps only its first {COMPACTED_SKILL_TOKENS:,} tokens"
                ),
                body.path,
                None,
            )
    yield "7", f"Set `{VARIABLE}` to `true`, and let nothing else turn tool search off", None, None
