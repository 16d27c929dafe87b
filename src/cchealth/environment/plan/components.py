"""Steps that take unused skills and agents out of what the model is sent."""

import json
import re
from collections.abc import Iterator, Sequence

from cchealth.changes.keys import SetKey
from cchealth.environment.levers.listing import WIDE_BUNDLED
from cchealth.environment.plan.draft import TOO_LITTLE_HISTORY, Draft, ProposedStep, names_of
from cchealth.environment.plan.history import DAY, ENOUGH_DAYS
from cchealth.model.components import Agent, Scope, Skill
from cchealth.model.session import Held, Listed
from cchealth.syntax.wording import counted, named

# A smaller saving isn't worth a setting that must be remembered.
_WORTH_TOKENS = 200
_OWNERS = {Scope.USER: "your", Scope.PROJECT: "this project's"}
_HOUR = 3_600
_AGENT_RULE = r'"(?:Agent|Task)\(([^)]*)\)"'


def withheld_skills(draft: Draft) -> set[str]:
    """Those whose description the model lacks in some project, or lacked in its newest session."""
    names: set[str] = set()
    for project, session in draft.sessions_at_start():
        names |= project.sent_by_name
        names |= {entry.name for entry in session.listing.entries if entry.held is Held.BUDGET}
    return names


def unused_skills(draft: Draft, scope: Scope) -> list[Listed]:
    """Those that could be hidden without becoming unreachable."""
    return [
        entry
        for entry in _visible(draft, scope)
        if not draft.is_in_use(names_of(entry)) and entry.name not in draft.mentioned
    ]


def skill_steps(draft: Draft) -> Iterator[ProposedStep]:
    withheld = withheld_skills(draft) | draft.lately_withheld
    evidence = f"No current use in {draft.history}. You can still type a hidden skill's name."
    for scope in _OWNERS:
        yield from _unused_steps(draft, scope, withheld, evidence)
        yield from _manual_steps(draft, scope, withheld)
    if _overflows(draft) and draft.history.covers_skills:
        wide = [entry for entry in unused_skills(draft, Scope.BUNDLED) if entry.full_width >= WIDE_BUNDLED]
        what, caution = "of the longest bundled skills", "They come with Claude Code."
        yield from _hiding(draft, "hide-skills:bundled", wide, what, evidence, caution)


def _unused_steps(draft: Draft, scope: Scope, withheld: set[str], evidence: str) -> Iterator[ProposedStep]:
    tried, untried, whose = list[Listed](), list[Listed](), _OWNERS[scope]
    for entry in unused_skills(draft, scope):
        had_no_chance = entry.name in withheld or (entry.skill and _is_new(draft, entry.skill.path))
        (untried if had_no_chance else tried).append(entry)
    is_covered = draft.history.covers_skills if scope is Scope.USER else draft.history.covers_here
    caution = None if is_covered else TOO_LITTLE_HISTORY
    yield from _hiding(draft, f"hide-skills:{scope}", tried, f"of {whose} skills", evidence, caution)
    caution = "They are new, or their description was withheld, so they had no chance to be used."
    what = f"of {whose} untried skills"
    yield from _hiding(draft, f"hide-skills:{scope}-untried", untried, what, evidence, caution)


def _manual_steps(draft: Draft, scope: Scope, withheld: set[str]) -> Iterator[ProposedStep]:
    spared = withheld | draft.keep | draft.mentioned
    typed = [
        entry
        for entry in _visible(draft, scope)
        if entry.name not in spared and draft.is_in_use(names_of(entry))
        if draft.facts.usage.of_skill(*(name for _, name in names_of(entry))).only_typed
    ]
    evidence = f"Typed by you and never chosen by the model, in {draft.history}. You can still type them."
    what = f"of {_OWNERS[scope]} skills that you call by hand"
    caution = "They are in use, and the model could no longer choose them."
    yield from _hiding(draft, f"manual-skills:{scope}", typed, what, evidence, caution)


def agent_steps(draft: Draft) -> Iterator[ProposedStep]:
    """No budget limits agent descriptions, and only a deny rule takes one out."""
    for group, agents in _unused_agents(draft).items():
        if sum(draft.facts.estimate(agent.description) for agent in agents) < _WORTH_TOKENS:
            continue
        origin, names = agents[0].origin, [agent.name for agent in agents]
        rules, count = [f"Agent({name})" for name in names], counted(len(names), "unused agent")
        whose = f"of the plugin `{origin.plugin}`" if origin.plugin else f"of {_OWNERS[origin.scope]} own"
        yield ProposedStep(
            f"deny-agents:{group}",
            f"Turn off {count} {whose}" + ("" if origin.plugin else f": {named(names, most=3)}"),
            f"No current use in {draft.history}. Every agent's description is sent in every session.",
            [draft.appended(_settings_for(draft, origin.scope), ("permissions", "deny"), rules)],
            names,
            _agents_caution(draft, agents[0]),
        )


def _unused_agents(draft: Draft) -> dict[str, list[Agent]]:
    """By their plugin or scope. New ones stand apart."""
    needed, groups = set(draft.mentioned), dict[str, list[Agent]]()
    for _, session in draft.sessions_at_start():
        needed.update([session.main_agent.name] if session.main_agent else [])
        needed.update(re.findall(_AGENT_RULE, json.dumps(session.settings.values.get("permissions"))))
    for agent in draft.now.session(draft.here).inventory.agents:
        plugin, scope = agent.origin.plugin, agent.origin.scope
        if agent.skip or agent.name in needed or plugin in draft.keep or draft.is_in_use(names_of(agent)):
            continue
        if plugin or scope in _OWNERS:
            group = plugin or (f"{scope}-new" if _is_new(draft, agent.path) else scope)
            groups.setdefault(group, []).append(agent)
    return groups


def _agents_caution(draft: Draft, agent: Agent) -> str | None:
    if agent.origin.plugin:
        return "The plugin's own skills and commands may call them."
    if _is_new(draft, agent.path):
        return "They are too new to tell whether you need them."
    is_covered = draft.history.is_enough if agent.origin.scope is Scope.USER else draft.history.covers_here
    return None if is_covered else TOO_LITTLE_HISTORY


def _visible(draft: Draft, scope: Scope) -> list[Listed]:
    """An override that says `on` is the user's word that the skill should stay."""
    session = draft.now.session(draft.here)
    overridden = session.settings.values.get("skillOverrides", {})
    return [
        entry
        for entry in session.listing.entries
        if entry.held in (None, Held.BUDGET) and entry.name not in overridden
        if (entry.skill.origin.scope if entry.skill else Scope.BUNDLED) is scope
        if not isinstance(entry.skill, Skill) or entry.skill.user_invocable
    ]


def _hiding(
    draft: Draft, step_id: str, entries: Sequence[Listed], what: str, evidence: str, caution: str | None
) -> Iterator[ProposedStep]:
    tokens = sum(entry.full_width for entry in entries) // draft.facts.session.model.characters_per_token
    if entries and (tokens >= _WORTH_TOKENS or _overflows(draft)):
        names, skill = [entry.name for entry in entries], entries[0].skill
        path = _settings_for(draft, skill.origin.scope if skill else Scope.BUNDLED)
        edits = [SetKey(path, ("skillOverrides", name), '"user-invocable-only"') for name in names]
        title = f"Hide {len(names):,} {what} from the model: {named(names, most=3)}"
        yield ProposedStep(step_id, title, evidence, edits, names, caution)


def _settings_for(draft: Draft, scope: Scope) -> str:
    return draft.here.local_settings if scope is Scope.PROJECT else draft.user_settings


def _overflows(draft: Draft) -> bool:
    listing = draft.now.session(draft.here).listing
    return listing.wanted > listing.budget


def _is_new(draft: Draft, path: str) -> bool:
    """In a home that was copied, every file is as new as the oldest transcript, which says nothing."""
    modified, history = draft.facts.reader.files.details(path).modified, draft.history
    return modified > max(history.today - ENOUGH_DAYS * DAY, history.first_written + _HOUR)
