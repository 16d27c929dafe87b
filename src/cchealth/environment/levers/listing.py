"""Levers on the skill listing."""

from __future__ import annotations

import math
import shlex
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from cchealth.changes.edit import Replace
from cchealth.changes.frontmatter_edits import set_field
from cchealth.environment.areas.plugins import contents_by_plugin, installations, uses_of
from cchealth.environment.facts import Facts
from cchealth.environment.levers.proposal import (
    MOST_STEPS,
    Move,
    Proposal,
    merge_settings,
    one_or_many,
    settings_path,
)
from cchealth.environment.report import LeverStep, ListingBill
from cchealth.environment.scan import Scan
from cchealth.model.components import Scope, Skill
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Plugin
from cchealth.model.session import Held, Listed
from cchealth.syntax.frontmatter import quoted
from cchealth.syntax.scalars import as_list, as_mapping, as_text

BUDGET_VARIABLE = "SLASH_COMMAND_TOOL_CHAR_BUDGET"
_FRACTION = "skillListingBudgetFraction"
_OWN = (Scope.USER, Scope.PROJECT, Scope.ADDED)
_TRIMMED_CHARACTERS = 250
_WIDE_BUNDLED = 1_000
_MOST_OF_WINDOW = 0.1
_ROOM_TO_GROW = 1.1
_NEW_SECONDS = 7 * 86_400


def is_own(skill: Skill) -> bool:
    """Plugins are replaced on update, and managed files aren't the user's to change."""
    return skill.origin.scope in _OWN


def listing_proposals(facts: Facts, bill: ListingBill, scan: Scan) -> Iterator[Proposal]:
    competing = [entry for entry in facts.session.listing.entries if entry.held in (None, Held.BUDGET)]
    competing.sort(key=lambda entry: -entry.full_width)
    preloaded = {name for preload in scan.subagent_preloads for name in preload.skills}
    hideable = [e for e in competing if e.name not in preloaded and (not e.skill or e.skill.user_invocable)]
    yield from _manual_only(facts, hideable)
    yield from _override(facts, hideable, bool(bill.losing_description))
    yield from _trim(bill, competing)
    yield from _disable_plugins(facts, preloaded)
    if bill.losing_description and bill.wanted > bill.bundled:
        yield from _raise_budget(facts, bill)


def _manual_only(facts: Facts, entries: list[Listed]) -> Iterator[Proposal]:
    own = (entry.skill for entry in entries if entry.skill and is_own(entry.skill))
    typed = [skill for skill in own if facts.usage.of_skill(skill.name, skill.label).only_typed][:MOST_STEPS]
    key = "disable-model-invocation"
    moves = [
        Move(
            LeverStep("Put this in the frontmatter", *skill.document.place(key)[:2], snippet=f"{key}: true"),
            set_field(skill.document, key, "true"),
        )
        for skill in typed
    ]
    if moves:
        title = f"Make {one_or_many([skill.name for skill in typed], 'skill')} manual only"
        evidence = f"Typed by you and never chosen by the model, in {facts.usage.history}."
        yield Proposal.of("manual-only", "3", title, evidence, moves)


def _override(facts: Facts, entries: list[Listed], is_overflowing: bool) -> Iterator[Proposal]:
    """Only wide bundled skills are hidden, to make room, and a project's only if it was worked in."""
    scopes = {Scope.USER, *(_OWN if facts.usage.transcripts.newest else ())}
    scopes |= {Scope.BUNDLED} if is_overflowing else set()
    unused: list[tuple[str, Scope]] = []
    for entry in entries if facts.usage.covers_skills else ():
        scope, label = (entry.skill.origin.scope, entry.skill.label) if entry.skill else (Scope.BUNDLED, "")
        is_worth_it = entry.skill or entry.full_width >= _WIDE_BUNDLED
        if scope in scopes and is_worth_it and not facts.usage.of_skill(entry.name, label).total:
            unused.append((entry.name, scope))
    by_file: dict[str, dict[str, str]] = {}
    for name, scope in unused:
        path = settings_path(facts, scope, "skillOverrides", name)
        by_file.setdefault(path, {})[name] = "user-invocable-only"
    names: list[str] = []
    moves = []
    for path, overrides in by_file.items():
        if move := merge_settings(facts, path, {"skillOverrides": overrides}):
            names += overrides
            moves.append(move)
    if moves:
        title = f"Hide {one_or_many(names, 'unused skill')} from the model"
        evidence = f"No use in {facts.usage.history}"
        if bare := len({entry.name for entry in entries if entry.held is Held.BUDGET}.intersection(names)):
            evidence += f", though the model is sent no description for {bare:,} of them"
        evidence += ". You can still call a hidden skill by name."
        yield Proposal.of("override", "3", title, evidence, moves)


def _trim(bill: ListingBill, entries: list[Listed]) -> Iterator[Proposal]:
    outsized = {*bill.over_cap, *bill.over_twice_mean}
    skills = [
        entry.skill
        for entry in entries
        if entry.skill and is_own(entry.skill) and entry.name in outsized
        if len(entry.text or "") > 2 * _TRIMMED_CHARACTERS
    ][:MOST_STEPS]
    steps: list[LeverStep] = []
    edits: list[Replace] = []
    for skill in skills:
        fields = "`description` and `when_to_use` together" if skill.when_to_use else "`description`"
        length = len(skill.description) + len(skill.when_to_use)
        action = f"Shorten {fields} from {length:,} to {_TRIMMED_CHARACTERS} characters"
        steps.append(LeverStep(action, *skill.document.place("description")[:2]))
        kept = " ".join(f"{skill.description} {skill.when_to_use}".replace("---", "===").split())
        edits.append(set_field(skill.document, "description", quoted(kept[:_TRIMMED_CHARACTERS])))
        if skill.when_to_use:
            edits.append(set_field(skill.document, "when_to_use", '""'))
    if skills:
        title = f"Trim the description of {one_or_many([skill.name for skill in skills], 'skill')}"
        yield Proposal("trim", "3", title, "Over the cap, or over twice the mean length.", steps, edits)


def _disable_plugins(facts: Facts, preloaded: set[str]) -> Iterator[Proposal]:
    contents, records = contents_by_plugin(facts.found), installations(facts)
    active = [plugin for plugin in facts.found.plugins if not plugin.skip]
    needed = {name.partition(":")[0] for name in preloaded} | {
        as_text(as_mapping(item).get("name", item)).partition("@")[0]
        for plugin in active
        for item in as_list(plugin.fields.get("dependencies"))
    }
    scopes = {file.path: file.origin.scope for file in facts.session.settings.files}
    by_file: dict[str, list[Plugin]] = {}
    for plugin in active:
        place = facts.session.settings.place("enabledPlugins", plugin.id)
        is_new = any(_is_new(record, facts) for record in records.get(plugin.id, ()))
        is_unused = _is_unused(facts, plugin, contents[plugin.name, plugin.root])
        if place and is_unused and not is_new and plugin.name not in needed:
            by_file.setdefault(place.path, []).append(plugin)
    names, steps, edits = [], [], []
    for path, plugins in by_file.items():
        was_in_use = scopes[path] is Scope.USER or facts.usage.transcripts.newest
        move = merge_settings(facts, path, {"enabledPlugins": {plugin.id: False for plugin in plugins}})
        if move and was_in_use:
            names += [plugin.name for plugin in plugins]
            commands = (["claude", "plugin", "disable", p.id, "--scope", scopes[path]] for p in plugins)
            steps += [LeverStep("Run", command=shlex.join(words)) for words in commands]
            edits.append(move.made)
    if names:
        title = f"Disable {one_or_many(names, 'unused plugin')}"
        yield Proposal("disable-plugin", "1", title, f"No use in {facts.usage.history}.", steps, edits)


def _is_unused(facts: Facts, plugin: Plugin, held: Inventory) -> bool:
    """Hooks and lesser parts work without leaving a trace, so a plugin with any is never called unused."""
    if plugin.parts or any(not config.in_frontmatter for config in held.hook_configs):
        return False
    is_covered = facts.usage.covers_tools if held.agents or held.servers else facts.usage.covers_skills
    return is_covered and bool(held.definitions) and not uses_of(facts, held)


def _is_new(record: dict[str, Any], facts: Facts) -> bool:
    try:
        installed = datetime.fromisoformat(as_text(record.get("installedAt"))).timestamp()
    except (ValueError, OverflowError, OSError):
        return False
    return facts.session.launch.machine.now - installed < _NEW_SECONDS


def _raise_budget(facts: Facts, bill: ListingBill) -> Iterator[Proposal]:
    window = facts.session.model.window * facts.session.model.characters_per_token
    wanted = int(bill.wanted * _ROOM_TO_GROW)
    if facts.session.settings.variables.get(BUDGET_VARIABLE):
        path = settings_path(facts, Scope.USER, "env", BUDGET_VARIABLE)
        budget = min(math.ceil(wanted / 1000) * 1000, int(window * _MOST_OF_WINDOW))
        addition: dict[str, Any] = {"env": {BUDGET_VARIABLE: str(budget)}}
    else:
        path = settings_path(facts, Scope.USER, _FRACTION)
        addition = {_FRACTION: min((wanted * 1000 // window + 1) / 1000, _MOST_OF_WINDOW)}
    if move := merge_settings(facts, path, addition):
        evidence = (
            f"The listing needs {bill.wanted:,} characters, {bill.wanted / window:.1%} of the window, "
            f"and has {bill.budget:,}."
        )
        yield Proposal.of("raise-budget", "3", "Raise the skill listing's budget", evidence, [move])
