"""Puts the report together from its areas."""

from __future__ import annotations

from collections import Counter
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
from cchealth.environment.faults import Faults, findings_of
from cchealth.environment.levers.effects import levers
from cchealth.environment.levers.listing import BUDGET_VARIABLE
from cchealth.environment.recommendations import recommendations
from cchealth.environment.report import Report, Status, Tally
from cchealth.environment.scan import EnvAndSettings, Scan
from cchealth.llm.collisions import Collisions
from cchealth.loader.models import positive_number
from cchealth.rules.findings import Finding


def build_report(facts: Facts, collisions: Collisions) -> Report:
    findings, wording = findings_of(facts), Faults(facts)
    scan = _scan(facts, findings, wording)
    load, bill = startup.startup(facts, scan), descriptions.listing_bill(facts)
    pairs = overlaps.overlaps(collisions)
    areas = {
        area.id: area
        for area in (
            plugins.inventory_area(facts, scan),
            startup.startup_area(facts, load),
            descriptions.descriptions_area(facts, bill, scan.subagent_preloads),
            skills.size_area(facts, scan.skill_bodies),
            skills.compaction_area(facts, scan.skill_bodies),
            overlaps.collisions_area(pairs),
            hooks.hooks_area(scan.hook_inventory),
            servers.servers_area(scan.context_metrics, scan.env_and_settings.enable_tool_search),
            instructions.instructions_area(facts, scan),
            security.security_area(scan.skill_security),
            plugins.components_area(scan),
        )
    }
    statuses = Counter(area.status for area in areas.values())
    launch = facts.session.launch
    report = Report(
        client_version=facts.client.version,
        project=launch.project,
        home=launch.machine.home,
        model=facts.session.model,
        tally=Tally(statuses[Status.HEALTHY], statuses[Status.ATTENTION], statuses[Status.CRITICAL]),
        top_lever=None,
        faults=wording.serious(findings),
        areas=areas,
        startup=load,
        listing=bill,
        collisions=pairs,
        levers=(),
        recommendations=(),
        changes=None,
        notes=tuple(map(facts.with_familiar_paths, filter(None, (*facts.notes, collisions.notice)))),
        scan=scan,
    )
    ranked = levers(facts, report)
    report = report._replace(top_lever=ranked[0] if ranked else None, levers=ranked)
    return report._replace(recommendations=recommendations(report, facts.client))


def _scan(facts: Facts, findings: list[Finding], faults: Faults) -> Scan:
    session, settings = facts.session, facts.session.settings
    plugin_rows, skill_rows = plugins.plugin_rows(facts), skills.skill_rows(facts)
    claude_md, rules = instructions.instruction_files(facts)
    return Scan(
        scan_date=datetime.fromtimestamp(session.launch.machine.now).date().isoformat(),
        context_window_size=session.model.window,
        env_and_settings=EnvAndSettings(
            settings_files=tuple(file.path for file in settings.files),
            enable_tool_search=servers.tool_search(session),
            agent_teams_enabled=bool(settings.switch("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS")),
            desc_budget_override=positive_number(settings, BUDGET_VARIABLE),
            transcripts_read=facts.usage.transcripts.files_read,
        ),
        installed_plugins=plugins.installed_plugins(facts, plugin_rows),
        disabled_plugins=tuple(row for row in plugin_rows if row.state == "disabled"),
        installed_skills=tuple(row for row in skill_rows if row.plugin and row.kind == "skill"),
        installed_commands=tuple(row for row in skill_rows if row.plugin and row.kind == "command"),
        local_skills=tuple(row for row in skill_rows if not row.plugin),
        skill_bodies=skills.bodies(facts),
        hook_inventory=hooks.hook_inventory(facts, findings, faults),
        skill_security=security.skill_security(facts, findings, faults),
        context_metrics=servers.context_metrics(facts),
        plugin_components=plugins.plugin_components(facts),
        subagent_preloads=tuple(skills.preloads(facts)),
        plugin_options=plugins.plugin_options(facts),
        claude_md=claude_md,
        rules=rules,
        memory=instructions.memory(facts),
    )
