"""Puts the report together from its areas."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from cchealth.environment.areas import (
    descriptions,
    hooks,
    instructions,
    overlaps,
    plugins,
    security,
    servers,
    skills,
    startup,
)
from cchealth.environment.facts import Facts
from cchealth.environment.faults import Faults, findings_of, waiting_findings
from cchealth.environment.levers.budget import BUDGET_VARIABLE
from cchealth.environment.levers.effects import levers
from cchealth.environment.plan.build import build_plan
from cchealth.environment.plan.choice import Choice
from cchealth.environment.plan.results import Plan
from cchealth.environment.recommendations import recommendations
from cchealth.environment.report import (
    AREA_TITLES,
    Area,
    ListingBill,
    Overlaps,
    Report,
    Startup,
    Status,
    Tally,
)
from cchealth.environment.scan import (
    ClaudeMd,
    ContextMetrics,
    EnvAndSettings,
    HookInventory,
    InstalledPlugins,
    Parts,
    PluginComponents,
    Scan,
    SkillSecurity,
)
from cchealth.environment.tokens import UNKNOWN
from cchealth.errors import UsageError
from cchealth.llm.collisions import Collisions
from cchealth.loader.models import positive_number
from cchealth.rules.findings import Finding

_GRADED = ("3", "4a", "4b", "7", "8", "9")
# These stand for a part that could not be gathered.
_NO_FILES = ClaudeMd((), 0, 0, 0, ())
_NO_HOOKS = HookInventory((), {}, {}, {}, (), 0, 0, ())
_NO_HITS = SkillSecurity(0, (), {}, {}, 0)
_NO_PARTS = PluginComponents({}, Parts(0, 0, 0, 0, 0))
_NO_PLUGINS = InstalledPlugins((), 0, ())
_NO_BILL = ListingBill(0, 0, 0, 0, 0, 0, (), (), (), (), (), 0, 0, None)


def build_report(facts: Facts, collisions: Collisions) -> Report:
    guarded, wording = facts.guarded, Faults(facts)
    findings: list[Finding] = guarded(lambda: findings_of(facts), [], "faults", "6", "9")
    scan = _scan(facts, findings, wording)
    load = guarded(lambda: startup.startup(facts, scan), Startup(UNKNOWN, 0, None, (), (), (), ()), "2")
    bill = guarded(lambda: descriptions.listing_bill(facts), _NO_BILL, "3")
    pairs = guarded(lambda: overlaps.overlaps(collisions), Overlaps(0, collisions.method, ()), "5")
    judges: dict[str, Callable[[], Area]] = {
        "1": lambda: plugins.inventory_area(facts, scan),
        "2": lambda: startup.startup_area(facts, load),
        "3": lambda: descriptions.descriptions_area(facts, bill, scan.subagent_preloads),
        "4a": lambda: skills.size_area(facts, scan.skill_bodies),
        "4b": lambda: skills.compaction_area(facts, scan.skill_bodies),
        "5": lambda: overlaps.collisions_area(pairs),
        "6": lambda: hooks.hooks_area(scan.hook_inventory),
        "7": lambda: servers.servers_area(scan.context_metrics, scan.env_and_settings.enable_tool_search),
        "8": lambda: instructions.instructions_area(facts, scan),
        "9": lambda: security.security_area(scan.skill_security),
        "10": lambda: plugins.components_area(scan),
    }
    areas = {name: _area(facts, name, judge) for name, judge in judges.items()}
    statuses = Counter(area.status for area in areas.values())
    faults = guarded(lambda: wording.serious(findings), (), "faults")
    launch = facts.session.launch
    report = Report(
        client_version=facts.client.version,
        project=launch.project,
        home=launch.machine.home,
        model=facts.session.model,
        tally=Tally(statuses[Status.HEALTHY], statuses[Status.ATTENTION], statuses[Status.CRITICAL]),
        top_lever=None,
        faults=faults,
        waiting=guarded(lambda: wording.serious(waiting_findings(facts, faults)), (), "faults"),
        areas=areas,
        startup=load,
        listing=bill,
        collisions=pairs,
        levers=(),
        recommendations=(),
        changes=None,
        notes=(),
        scan=scan,
    )
    ranked = levers(facts, report)
    plan = guarded(lambda: _plan(facts, load), None, "plan")
    report = report._replace(top_lever=ranked[0] if ranked else None, levers=ranked, plan=plan)
    advice = guarded(lambda: recommendations(report, facts.client), (), "recommendations")
    notes = map(facts.with_familiar_paths, filter(None, (*facts.notes, collisions.notice)))
    return report._replace(recommendations=advice, notes=tuple(notes))


def _plan(facts: Facts, load: Startup) -> Plan | None:
    """Its figures start from the report's own total, which may be measured."""
    try:
        plan = build_plan(facts, Choice()).plan
    except UsageError as error:
        facts.notes.append(f"There is no plan, because the names to keep are unknown: {error}.")
        return None
    shift = (load.total.tokens or plan.before.tokens) - plan.before.tokens
    before, after = (side._replace(tokens=side.tokens + shift) for side in (plan.before, plan.after))
    return plan._replace(before=before, after=after)


def _area(facts: Facts, name: str, judge: Callable[[], Area]) -> Area:
    """What could not be checked is never called healthy."""
    status = Status.ATTENTION if name in _GRADED else None
    unchecked = Area(name, AREA_TITLES[name], status, "Not checked, because of a bug in cchealth")
    return unchecked if name in facts.failed else facts.guarded(judge, unchecked, name)


def _scan(facts: Facts, findings: list[Finding], faults: Faults) -> Scan:
    session, settings, guarded = facts.session, facts.session.settings, facts.guarded
    plugin_rows = guarded(lambda: plugins.plugin_rows(facts), (), "1")
    skill_rows = guarded(lambda: skills.skill_rows(facts), (), "1")
    claude_md, rules = guarded(lambda: instructions.instruction_files(facts), (_NO_FILES, ()), "8")
    return Scan(
        scan_date=datetime.fromtimestamp(session.launch.machine.now).date().isoformat(),
        context_window_size=session.model.usable_window,
        env_and_settings=EnvAndSettings(
            settings_files=tuple(file.path for file in settings.files),
            enable_tool_search=servers.tool_search(session),
            agent_teams_enabled=bool(settings.switch("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS")),
            desc_budget_override=positive_number(settings, BUDGET_VARIABLE),
            transcripts_read=facts.usage.transcripts.files_read,
        ),
        installed_plugins=guarded(lambda: plugins.installed_plugins(facts, plugin_rows), _NO_PLUGINS, "1"),
        disabled_plugins=tuple(row for row in plugin_rows if row.state == "disabled"),
        installed_skills=tuple(row for row in skill_rows if row.plugin and row.kind == "skill"),
        installed_commands=tuple(row for row in skill_rows if row.plugin and row.kind != "skill"),
        local_skills=tuple(row for row in skill_rows if not row.plugin),
        skill_bodies=guarded(lambda: skills.bodies(facts), (), "4a", "4b"),
        hook_inventory=guarded(lambda: hooks.hook_inventory(facts, findings, faults), _NO_HOOKS, "6"),
        skill_security=guarded(lambda: security.skill_security(facts, findings, faults), _NO_HITS, "9"),
        context_metrics=guarded(lambda: servers.context_metrics(facts), ContextMetrics(0, {}, ()), "7"),
        plugin_components=guarded(lambda: plugins.plugin_components(facts), _NO_PARTS, "10"),
        subagent_preloads=guarded(lambda: tuple(skills.preloads(facts)), (), "3"),
        plugin_options=guarded(lambda: plugins.plugin_options(facts), {}, "1"),
        claude_md=claude_md,
        rules=rules,
        memory=guarded(lambda: instructions.memory(facts), None, "8"),
        agents=guarded(lambda: startup.agent_rows(facts), (), "1", "2"),
    )
