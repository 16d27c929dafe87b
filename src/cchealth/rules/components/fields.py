"""Frontmatter values that keep a component from being found, chosen or run as meant."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit, Replace
from cchealth.changes.frontmatter_edits import value_span
from cchealth.client.constants import LONG_SUFFIX
from cchealth.loader.listing import full_text
from cchealth.model.components import Agent, Skill
from cchealth.model.skips import Cause, Skip
from cchealth.rules.components.frontmatter import is_misread
from cchealth.rules.components.keys import has_misspelt
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.scalars import as_boolean, as_text, code_units
from cchealth.syntax.source import Place, Span
from cchealth.syntax.spelling import near_miss
from cchealth.syntax.wording import named

_SKILL_DOCS = "skills#frontmatter-reference"
_READS_AS_AGENT = re.compile(r"(?:^|\n)(?:name:|description:|You are )")


def _is_document(path: str) -> bool:
    """README.md, CLAUDE.md, _template.md and the like."""
    stem = os.path.splitext(os.path.basename(path))[0]
    return stem != "SKILL" and (
        stem.isupper() or stem.startswith("_") or stem.lower() in ("readme", "template")
    )


@rule(
    "agent-not-loaded",
    Severity.ERROR,
    causes=(Cause.NOT_A_COMPONENT,),
    docs="sub-agents#supported-frontmatter-fields",
)
def agent_not_loaded(subject: Skip | Agent, context: Context) -> Iterator[Problem]:
    """Outside a plugin, an agent needs a `description` and a `name` without a colon, or it is skipped.

    Bad `.claude/agents/taster.md`:
        ---
        description: Tastes tea
        ---
        Taste it.
    Good `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        ---
        Taste it.
    """
    if isinstance(subject, Skip):
        document = context.reader.markdown(subject.path, "agent")
        is_prompt = isinstance(document, Document) and _READS_AS_AGENT.search(document.source.text[:500])
        if subject.kind == "agent" and not _is_document(subject.path):
            yield Problem.of(subject, severity=Severity.WARNING if is_prompt else Severity.INFO)
        return
    skip = subject.skip
    if not skip or skip.cause not in (Cause.AGENT_INCOMPLETE, Cause.AGENT_NAME, Cause.FRONTMATTER_LOST):
        return
    if not (is_misread(subject.document) or any(has_misspelt(subject, str(key)) for key in skip.key)):
        yield Problem.of(skip, severity=Severity.INFO if _is_document(subject.path) else None)


@rule("no-description", Severity.WARNING, docs=_SKILL_DOCS)
def no_description(subject: Skill | Agent) -> Iterator[Problem]:
    """The model picks skills and agents by their description.

    Without one, a plugin's skill or command is not listed at all, and any other skill is listed with
    its body's first line. A project command needs none. A README among a plugin's agents or
    commands becomes one of them; that is advice.

    Bad `skills/brew/SKILL.md`:
        ---
        description: [tea, coffee]
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        description: Brews tea or coffee
        ---
        Boil the water.
    """
    document, plugin = subject.document, subject.origin.plugin
    is_agent = isinstance(subject, Agent)
    described = (
        bool(subject.description) if isinstance(subject, Agent) else subject.described or subject.when_to_use
    )
    if described or is_misread(document) or has_misspelt(subject, "description") or (is_agent and not plugin):
        return
    if document.reading is Reading.ABSENT and _is_document(subject.path):
        text = f"This document loads as the {subject.kind} `{subject.name}`."
        cure = "Move it out of this folder."
        yield Problem(Place(subject.path), text, cure, severity=Severity.INFO, name=subject.name)
        return
    is_structure = isinstance(document.fields.get("description"), list | dict)
    if subject.kind == "command" and not plugin and not is_structure:
        return
    problem = "YAML reads `description` as a list or a map" if is_structure else "There is no `description`"
    outcome = "the model gets the body's first line in its place"
    if plugin:
        outcome = (
            "the model can't tell when to use this agent"
            if is_agent
            else f"the model never hears of this {subject.kind}"
        )
    cure = (
        "Put the value in quotes."
        if is_structure
        else "Say in `description` what it does and when to use it."
    )
    is_manual = isinstance(subject, Skill) and (subject.manual_only or subject.kind == "command")
    severity = Severity.INFO if is_manual and not is_structure else None
    yield Problem(document.place("description"), f"{problem}, so {outcome}.", cure, severity=severity)


@rule("description-cut", Severity.WARNING, docs="skills#skill-descriptions-are-cut-short")
def description_cut(skill: Skill, context: Context) -> Iterator[Problem]:
    """The listing keeps the first 1,536 characters of `description` and `when_to_use` together.

    Both `.claude/settings.json`:
        {"skillListingMaxDescChars": 20}
    Bad `.claude/skills/brew/SKILL.md`:
        ---
        description: Brews tea. Use it at five o'clock
        ---
        Boil the water.
    Good `.claude/skills/brew/SKILL.md`:
        ---
        description: Brews tea at five
        ---
        Boil the water.
    """
    caps = [
        file.values.get("skillListingMaxDescChars") for file in context.inventory.settings if not file.skip
    ]
    cap = next((int(cap) for cap in reversed(caps) if cap), context.client.listing.entry_characters)
    if not skill.manual_only and (length := code_units(full_text(skill))) > cap:
        text = (
            f"The listed text has {length:,} characters and is cut at {cap:,}, "
            "so the model never sees its end."
        )
        yield Problem(skill.document.place("description"), text, "Shorten it, and move detail into the body.")


@rule("nobody-can-invoke", Severity.WARNING, docs="skills#control-who-invokes-a-skill")
def nobody_can_invoke(skill: Skill) -> Iterator[Problem]:
    """One field hides the skill from the model and the other from the user.

    Bad `skills/brew/SKILL.md`:
        ---
        description: Brews tea
        disable-model-invocation: true
        user-invocable: false
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        description: Brews tea
        disable-model-invocation: true
        ---
        Boil the water.
    """
    if skill.manual_only and as_boolean(skill.document.fields.get("user-invocable")) is False:
        text = (
            "With `disable-model-invocation` too, "
            f"neither the model nor the user can invoke this {skill.kind}."
        )
        yield Problem(skill.document.place("user-invocable"), text, "Remove one of the two.")


@rule("bad-value", Severity.WARNING, docs=_SKILL_DOCS, fixes=True)
def bad_value(subject: Skill | Agent, context: Context) -> Iterator[Problem]:
    """A field has a value that the client doesn't take, so it falls back to its default.

    A model that is merely unknown is left alone.

    Bad `skills/brew/SKILL.md`:
        ---
        description: Brews tea
        context: Fork
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        description: Brews tea
        context: fork
        ---
        Boil the water.
    """
    document = subject.document
    is_agent = isinstance(subject, Agent)
    known = context.client.fields
    choices = known.agent_choices if is_agent else known.skill_choices
    for key, value in document.fields.items():
        if value is None or (key == "permissionMode" and subject.origin.plugin):
            continue
        word, meant, wanted, outcome = as_text(value), None, "", "it is ignored"
        if (
            key in choices
            and word not in choices[key]
            and not (key == "effort" and _is_effort(word, context))
        ):
            meant, wanted = near_miss(word, choices[key]), named(sorted(choices[key]), "or", 9)
        elif key in known.switches and as_boolean(value) is None:
            wanted, outcome = "`true` or `false`", "it counts as false"
        elif key == "maxTurns" and is_agent and not (word.isdecimal() and word.strip("0")):
            wanted = "a whole number above 0"
        elif key == "tools" and is_agent and not isinstance(value, str | list):
            wanted, outcome = "a list of tool names", "the agent gets every tool"
        elif key == "model" and (meant := _meant_model(word, context)):
            wanted, outcome = "a model that the client knows", "its requests will fail"
        if wanted:
            edit = _respelt(document, key, word, meant) if meant else None
            cure = f"Write `{meant}`." if meant else "Correct it."
            severity = Severity.INFO if key == "color" else None
            text = f"`{key}` is not {wanted}, so {outcome}."
            yield Problem(document.place(key), text, cure, edit, severity, field=key)


def _respelt(document: Document, key: str, word: str, meant: str) -> Edit | None:
    """Only the word changes, so its quotes and a comment stay. No fix turns the permission prompts off."""
    start, end = value_span(document, key)
    start = document.source.text.find(word, start, end)
    if start < 0 or meant == "bypassPermissions":
        return None
    return Edit(f"Write {meant}", (Replace(document.path, Span(start, start + len(word)), meant),))


def _is_effort(word: str, context: Context) -> bool:
    return word.isdecimal() or word.lower() in context.client.fields.skill_choices["effort"]


def _meant_model(word: str, context: Context) -> str | None:
    name = word.lower().removesuffix(LONG_SUFFIX)
    known = {*context.client.models.aliases, "inherit"}
    meant = None if word in context.options.known_models else near_miss(name, known)
    return meant and meant + word.lower()[len(name) :]
