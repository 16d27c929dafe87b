"""Levers on the skill listing."""

import math
import shlex
from datetime import datetime
from typing import Any

from cchealth.changes.frontmatter_edits import set_field
from cchealth.changes.keys import SetKey
from cchealth.environment.areas.plugins import contents_by_plugin, uses_of
from cchealth.environment.facts import Facts
from cchealth.environment.levers.candidate import (
    MOST_TASKS,
    OWN_SCOPES,
    LeverCandidate,
    LeverTask,
    field_task,
    is_own,
    one_or_many,
    settings_path,
    settings_task,
    user_setting,
)
from cchealth.environment.report import LeverStep, Report
from cchealth.model.components import Scope, Skill
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Plugin
from cchealth.model.session import Held, Listed
from cchealth.syntax.frontmatter import quoted
from cchealth.syntax.scalars import as_list, as_mapping, as_text

BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
_FRACTION = "skillListingBudgetFraction"
_TRIMMED_CHARACTERS = 250
_WIDE_BUNDLED = 1_000
_MOST_OF_WINDOW = 0.1
_ROOM_TO_GROW = 1.1
_NEW_SECONDS = 7 * 86_400


def make_manual(facts: Facts, report: Report) -> LeverCandidate:
    own = (
        entry.skill
        for entry in _hideable(facts, report)
        if isinstance(entry.skill, Skill) and is_own(entry.skill)
    )
    typed = [skill for skill in own if facts.usage.of_skill(skill.name, skill.label).only_typed][:MOST_TASKS]
    action = "Put this in the frontmatter"
    tasks = [field_task(action, skill.document, "disable-model-invocation", "true") for skill in typed]
    title = f"Make {one_or_many([skill.name for skill in typed], 'skill')} manual only"
    evidence = f"Typed by you and never chosen by the model, in {facts.usage.history}."
    return LeverCandidate("manual-only", "3", title, evidence, tasks)


def hide_unused(facts: Facts, report: Report) -> LeverCandidate:
    """Only wide bundled skills are hidden, to make room, and a project's only if it was worked in."""
    bare = set(report.listing.losing_description)
    scopes = {Scope.USER, *(OWN_SCOPES if facts.usage.transcripts.newest else ())}
    scopes |= {Scope.BUNDLED} if bare else set()
    by_file: dict[str, dict[str, str]] = {}
    for entry in _hideable(facts, report) if facts.usage.covers_skills else ():
        scope, label = (entry.skill.origin.scope, entry.skill.label) if entry.skill else (Scope.BUNDLED, "")
        is_worth_it = scope in scopes and (entry.skill or entry.full_width >= _WIDE_BUNDLED)
        is_unused = is_worth_it and not facts.usage.of_skill(entry.name, label).total
        if is_unused and (path := settings_path(facts, scope, "skillOverrides", entry.name)):
            by_file.setdefault(path, {})[entry.name] = "user-invocable-only"
    names = [name for overrides in by_file.values() for name in overrides]
    title = f"Hide {one_or_many(names, 'unused skill')} from the model"
    evidence = f"No use in {facts.usage.history}"
    if unseen := len(bare.intersection(names)):
        evidence += f", though the model is sent no description for {unseen:,} of them"
    evidence += ". You can still call a hidden skill by name."
    tasks = [settings_task(path, overrides, "skillOverrides") for path, overrides in by_file.items()]
    return LeverCandidate("override", "3", title, evidence, tasks)


def trim_descriptions(facts: Facts, report: Report) -> LeverCandidate:
    outsized = {*report.listing.over_cap, *report.listing.over_twice_mean}
    skills = [
        entry.skill
        for entry in _competing(facts)
        if isinstance(entry.skill, Skill) and is_own(entry.skill) and entry.name in outsized
        if len(entry.text or "") > 2 * _TRIMMED_CHARACTERS
    ][:MOST_TASKS]
    tasks = []
    for skill in skills:
        fields = "`description` and `when_to_use` together" if skill.when_to_use else "`description`"
        length = len(skill.description) + len(skill.when_to_use)
        action = f"Shorten {fields} from {length:,} to {_TRIMMED_CHARACTERS} characters"
        kept = " ".join(f"{skill.description} {skill.when_to_use}".replace("---", "===").split())
        made = [set_field(skill.document, "description", quoted(kept[:_TRIMMED_CHARACTERS]))]
        if skill.when_to_use:
            made.append(set_field(skill.document, "when_to_use", '""'))
        tasks.append(LeverTask(LeverStep(action, *skill.document.place("description")[:2]), made))
    title = f"Trim the description of {one_or_many([skill.name for skill in skills], 'skill')}"
    return LeverCandidate("trim", "3", title, "Over the cap, or over twice the mean length.", tasks)


def disable_plugins(facts: Facts, report: Report) -> LeverCandidate:
    """A project's plugin is called unused only if the project was worked in."""
    contents, records = contents_by_plugin(facts.found), facts.session.installations or {}
    active = [plugin for plugin in facts.found.plugins if not plugin.skip]
    needed = {name.partition(":")[0] for name in _preloaded(report)} | {
        as_text(as_mapping(item).get("name", item)).partition("@")[0]
        for plugin in active
        for item in as_list(plugin.fields.get("dependencies"))
    }
    scopes = {file.path: file.origin.scope for file in facts.session.settings.files}
    names, tasks = [], []
    for plugin in active:
        key = ("enabledPlugins", plugin.id)
        path = facts.session.settings.place(*key) and settings_path(facts, Scope.USER, *key)
        if not path or not (scopes[path] is Scope.USER or facts.usage.transcripts.newest):
            continue
        is_new = any(_is_new(record, facts) for record in records.get(plugin.id, ()))
        is_unused = _is_unused(facts, plugin, contents[plugin.name, plugin.root])
        if is_unused and not is_new and plugin.name not in needed:
            command = shlex.join(["claude", "plugin", "disable", plugin.id, "--scope", scopes[path]])
            names.append(plugin.name)
            tasks.append(LeverTask(LeverStep("Run", command=command), [SetKey(path, key, "false")]))
    title = f"Disable {one_or_many(names, 'unused plugin')}"
    return LeverCandidate("disable-plugin", "1", title, f"No use in {facts.usage.history}.", tasks)


def raise_budget(facts: Facts, report: Report) -> LeverCandidate:
    bill, window = report.listing, report.model.window * report.model.characters_per_token
    wanted = int(bill.wanted * _ROOM_TO_GROW)
    tasks = []
    if bill.losing_description and bill.wanted > bill.bundled:
        if facts.session.settings.variables.get(BUDGET_VARIABLE):
            budget = min(math.ceil(wanted / 1000) * 1000, int(window * _MOST_OF_WINDOW))
            tasks = user_setting(facts, str(budget), "env", BUDGET_VARIABLE)
        else:
            fraction = min((wanted * 1000 // window + 1) / 1000, _MOST_OF_WINDOW)
            tasks = user_setting(facts, fraction, _FRACTION)
    evidence = (
        f"The listing needs {bill.wanted:,} characters, {bill.wanted / window:.1%} of the window, "
        f"and has {bill.budget:,}."
    )
    return LeverCandidate("raise-budget", "3", "Raise the skill listing's budget", evidence, tasks)


def _competing(facts: Facts) -> list[Listed]:
    """What takes part of the budget, widest first."""
    entries = (entry for entry in facts.session.listing.entries if entry.held in (None, Held.BUDGET))
    return sorted(entries, key=lambda entry: -entry.full_width)


def _preloaded(report: Report) -> set[str]:
    return {name for preload in report.scan.subagent_preloads for name in preload.skills}


def _hideable(facts: Facts, report: Report) -> list[Listed]:
    needed = _preloaded(report)
    return [e for e in _competing(facts) if e.name not in needed and (not e.skill or e.skill.user_invocable)]


def _is_unused(facts: Facts, plugin: Plugin, held: Inventory) -> bool:
    """Hooks, styles and lesser parts leave no trace, so a plugin with any is never called unused."""
    if (
        plugin.parts
        or plugin.main_agent
        or held.output_styles
        or any(not config.in_frontmatter for config in held.hook_configs)
    ):
        return False
    is_covered = facts.usage.covers_tools if held.agents or held.servers else facts.usage.covers_skills
    return is_covered and bool(held.definitions or held.workflows) and not uses_of(facts, held)


def _is_new(record: dict[str, Any], facts: Facts) -> bool:
    try:
        installed = datetime.fromisoformat(as_text(record.get("installedAt"))).timestamp()
    except (ValueError, OverflowError, OSError):
        return False
    return facts.session.launch.machine.now - installed < _NEW_SECONDS
