"""Levers on the skill listing."""

from cchealth.changes.frontmatter_edits import set_field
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
)
from cchealth.environment.report import LeverStep, Report
from cchealth.model.components import Scope, Skill
from cchealth.model.session import Held, Listed
from cchealth.syntax.frontmatter import quoted

_TRIMMED_CHARACTERS = 250
WIDE_BUNDLED = 1_000


def make_manual(facts: Facts, report: Report) -> LeverCandidate:
    own = (
        entry.skill
        for entry in _hideable(facts, report)
        if isinstance(entry.skill, Skill) and is_own(entry.skill)
    )
    typed = [skill for skill in own if facts.usage.of_skill(skill.name, skill.label).only_typed][:MOST_TASKS]
    tasks = [field_task(skill.document, "disable-model-invocation", "true") for skill in typed]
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
        is_worth_it = scope in scopes and (entry.skill or entry.full_width >= WIDE_BUNDLED)
        is_unused = is_worth_it and not facts.usage.of_skill(entry.name, label).total
        if is_unused and (path := settings_path(facts, scope, "skillOverrides", entry.name)):
            by_file.setdefault(path, {})[entry.name] = "user-invocable-only"
    names = [name for overrides in by_file.values() for name in overrides]
    title = f"Hide {one_or_many(names, 'unused skill')} from the model"
    evidence = f"No use in {facts.usage.history}"
    if unseen := len(bare.intersection(names)):
        evidence += f", though the model is sent no description for {unseen:,} of them"
    evidence += ". You can still call a hidden skill by name."
    tasks = [settings_task(facts, path, overrides, "skillOverrides") for path, overrides in by_file.items()]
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


def _competing(facts: Facts) -> list[Listed]:
    """What takes part of the budget, widest first."""
    entries = (entry for entry in facts.session.listing.entries if entry.held in (None, Held.BUDGET))
    return sorted(entries, key=lambda entry: -entry.full_width)


def preloaded(report: Report) -> set[str]:
    return {name for preload in report.scan.subagent_preloads for name in preload.skills}


def _hideable(facts: Facts, report: Report) -> list[Listed]:
    needed = preloaded(report)
    return [e for e in _competing(facts) if e.name not in needed and (not e.skill or e.skill.user_invocable)]
