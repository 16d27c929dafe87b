"""The environment report as a dashboard, or as the fragment for an Artifact."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from cchealth.environment.plan.results import APPLY_COMMAND, PlanStep
from cchealth.environment.plugin_faults import PluginFaults, own_faults, plugin_faults
from cchealth.environment.report import Area, Cost, Pair, Report, Status
from cchealth.environment.scan import AgentRow, Fault, HookRow, PluginRow, SecurityHit, SkillRow
from cchealth.output.env.heat_map import heat_map
from cchealth.output.env.wording import HELD_BECAUSE
from cchealth.output.html.facets import Facets, Owners, unclear_names
from cchealth.output.html.page import render_page
from cchealth.output.html.shared_paths import SharedPaths
from cchealth.output.tune import wording as tune
from cchealth.syntax.wording import counted, tallied

_SECURITY = "9"
_NOUNS = {
    "settings": "settings file",
    "mcp": "MCP server",
    "instructions": "instruction file",
    "memory": "memory file",
}


def render_env(report: Report, artifact: bool = False, failures: Sequence[str] = ()) -> str:
    """`failures` say why the gate failed."""
    unwell = sorted(
        (area for area in report.areas.values() if area.status in (Status.CRITICAL, Status.ATTENTION)),
        key=lambda area: (area.status is not Status.CRITICAL, area.id != _SECURITY),
    )
    broken = [fault for fault in report.faults if fault.drops or fault.severity == "error"]
    alike: dict[Fault, list[Fault]] = {}
    for fault in own_faults(report):
        alike.setdefault(fault._replace(path="", line=0, plugin=None), []).append(fault)
    plugins = (*report.scan.installed_plugins.plugins, *report.scan.disabled_plugins)
    owners = Owners({(row.name, row.path): row.name for row in plugins if row.path}, {})
    return render_page(
        "env.html",
        subject=report.project,
        paths=SharedPaths(report.project, report.home),
        facets=partial(_facets, owners, {row.name for row in plugins}),
        artifact=artifact,
        report=report,
        failures=failures,
        unclear=unclear_names(report.listing.entries) | unclear_names(plugins),
        held={entry.name: entry.held_by for entry in report.listing.entries},
        held_because=HELD_BECAUSE,
        headline=_headline(report, broken, unwell),
        broken=broken,
        alike=list(alike.values()),
        plugins=plugin_faults(report),
        tune=tune,
        plan_groups=tune.grouped(report.plan.selected) if report.plan else [],
        apply_command=APPLY_COMMAND,
        unwell=unwell,
        heat=heat_map(report.collisions.collisions),
    )


def _facets(owners: Owners, plugins: set[str], row: Any) -> Facets:
    match row:
        case list():
            return owners.of_all(row)
        case PluginFaults():
            return owners.of_all(row.faults)
        case SkillRow():
            return owners.facets(row) | {"kind": [row.kind]}
        case AgentRow():
            return owners.facets(row) | {"kind": ["agent"]}
        case HookRow():
            groups = (row.event, row.type, "inline" if row.inline else "file")
            return owners.facets(row) | {"kind": ["hook"], "group": [f"{each} hooks" for each in groups]}
        case SecurityHit():
            own = {"severity": ["info"], "group": []} if row.low_risk else {"group": [f"{row.category} hits"]}
            return owners.facets(row) | own
        case PluginRow():
            names = [row.name]
        case Cost():
            names = [row.label]
        case PlanStep():
            names = [row.id.partition(":")[2].partition("@")[0]]
        case Pair():
            names = [name.partition(":")[0] for name in (row.skill_a, row.skill_b)]
        case str():
            names = [row.partition(":")[0]]
        case _:
            return owners.facets(row)
    return {"plugin": [name for name in names if name in plugins]}


def _headline(report: Report, broken: list[Fault], unwell: list[Area]) -> list[tuple[str, str]]:
    """The two worst things: a short sentence each, and the section that tells more."""
    dropped = [fault.drops for fault in broken if fault.drops]
    kinds = Counter(_NOUNS.get(kind, kind) for kind in dropped)
    bare = len(report.listing.losing_description)
    faults = "faults" if set(broken or report.faults) & set(own_faults(report)) else "plugin-faults"
    sentences = []
    if dropped:
        what = tallied(kinds) if len(kinds) <= 2 else counted(len(dropped), "thing")
        sentences.append((f"{what} {'doesn’t' if len(dropped) == 1 else 'don’t'} load.", faults))
    elif broken:
        sentences.append((f"{counted(len(broken), 'thing is', 'things are')} broken.", faults))
    if report.areas[_SECURITY].status is Status.CRITICAL:
        sentences.append(("The security scan has a critical hit.", f"area-{_SECURITY}"))
    if bare:
        sentences.append((f"{counted(bare, 'skill loses its', 'skills lose their')} description.", "area-3"))
    elif unwell:
        worst = sum(area.status is unwell[0].status for area in unwell)
        critical = unwell[0].status is Status.CRITICAL
        verbs = ("area is", "areas are") if critical else ("area needs", "areas need")
        sentences.append((f"{counted(worst, *verbs)} {unwell[0].status}.", f"area-{unwell[0].id}"))
    if report.faults and not sentences:
        sentences.append((f"{counted(len(report.faults), 'thing')} may not work as meant.", faults))
    return sentences[:2] or [("Nothing needs attention.", "areas")]
