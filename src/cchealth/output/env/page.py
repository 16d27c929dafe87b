"""The environment report as a dashboard, or as the fragment for an Artifact."""

import os
from collections import Counter

from cchealth.environment.plan.results import APPLY_COMMAND
from cchealth.environment.plugin_faults import own_faults, plugin_faults
from cchealth.environment.report import Area, Report, Status
from cchealth.environment.scan import Fault
from cchealth.files.display import familiar
from cchealth.output.env.heat_map import heat_map
from cchealth.output.html.page import render_page
from cchealth.output.tune.wording import grouped
from cchealth.syntax.wording import counted, tallied

_SECURITY = "9"
_NOUNS = {
    "settings": "settings file",
    "mcp": "MCP server",
    "instructions": "instruction file",
    "memory": "memory file",
}


def render_env(report: Report, artifact: bool = False) -> str:
    unwell = sorted(
        (area for area in report.areas.values() if area.status in (Status.CRITICAL, Status.ATTENTION)),
        key=lambda area: (area.status is not Status.CRITICAL, area.id != _SECURITY),
    )
    broken = [fault for fault in report.faults if fault.drops or fault.severity == "error"]
    alike: dict[Fault, list[Fault]] = {}
    for fault in own_faults(report):
        alike.setdefault(fault._replace(path="", line=0, plugin=None), []).append(fault)
    return render_page(
        "env.html",
        shorten=lambda path: familiar(path, report.project, report.home),
        artifact=artifact,
        report=report,
        subject=os.path.basename(report.project),
        headline=_headline(report, broken, unwell),
        broken=broken,
        alike=list(alike.values()),
        plugins=plugin_faults(report),
        plan_groups=grouped(report.plan.selected) if report.plan else [],
        apply_command=APPLY_COMMAND,
        unwell=unwell,
        heat=heat_map(report.collisions.collisions),
    )


def _headline(report: Report, broken: list[Fault], unwell: list[Area]) -> list[str]:
    """The two worst things, a short sentence each."""
    dropped = [fault.drops for fault in broken if fault.drops]
    kinds = Counter(_NOUNS.get(kind, kind) for kind in dropped)
    bare = len(report.listing.losing_description)
    sentences = []
    if dropped:
        what = tallied(kinds) if len(kinds) <= 2 else counted(len(dropped), "thing")
        sentences.append(f"{what} {'doesn’t' if len(dropped) == 1 else 'don’t'} load.")
    elif broken:
        sentences.append(f"{counted(len(broken), 'thing is', 'things are')} broken.")
    if report.areas[_SECURITY].status is Status.CRITICAL:
        sentences.append("The security scan has a critical hit.")
    if bare:
        sentences.append(f"{counted(bare, 'skill loses its', 'skills lose their')} description.")
    elif unwell:
        worst = sum(area.status is unwell[0].status for area in unwell)
        critical = unwell[0].status is Status.CRITICAL
        verbs = ("area is", "areas are") if critical else ("area needs", "areas need")
        sentences.append(f"{counted(worst, *verbs)} {unwell[0].status}.")
    if report.faults and not sentences:
        sentences.append(f"{counted(len(report.faults), 'thing')} may not work as meant.")
    return sentences[:2] or ["Nothing needs attention."]
