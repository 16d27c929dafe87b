"""The checklists of skills, agents and commands. A check that takes reading gives its topic for a judge."""

from __future__ import annotations

import os
import re

from cchealth.analysis.mentions import component_mentions, file_mentions
from cchealth.analysis.text import code_blocks, filled_sections, substance
from cchealth.llm.questions import FAIL, WARN, Verdict
from cchealth.model.components import Agent, Skill
from cchealth.quality.health.evidence import PASSED, UNWEIGHED, RuleEvidence, ScoredRule, failure, obstacle
from cchealth.quality.reading import uses_arguments
from cchealth.rules.findings import Finding
from cchealth.syntax.frontmatter import Reading
from cchealth.syntax.scalars import as_list, as_strings, as_text

Outcomes = dict[str, Verdict | str]
"""By check: its verdict, or the topic that a judge has to decide."""

_SKILL_LENGTH, _PROMPT_LENGTH, _DESCRIPTION_LENGTH = 200, 100, 20
_AGENT_OPENING = "Use this agent when"
_KEBAB = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_USAGE = re.compile(r"usage|syntax|使い方|使用|用法|사용|\buso\b|utilisation|verwendung|использование")
_USAGE_OR_EXAMPLES = re.compile(rf"{_USAGE.pattern}|example|例|예시|예제|ejemplo|exempl|beispiel|пример")
_RELATED = re.compile(r"related|see also|関連|相关|관련")


def skill_outcomes(skill: Skill, evidence: RuleEvidence) -> Outcomes:
    has_mentions = file_mentions(skill, evidence.context)
    return {
        **_shared(skill, evidence),
        "triggers": _literal_triggers(skill) if evidence.literal else _triggers(skill, evidence),
        "length": _length(skill, evidence),
        "sections": _literal_sections(skill) if evidence.literal else "sections",
        "purpose": "purpose",
        "references": failure(evidence.found(skill, ScoredRule.MISSING_FILE))
        or (PASSED if has_mentions else UNWEIGHED),
    }


def agent_outcomes(agent: Agent, evidence: RuleEvidence) -> Outcomes:
    size = len(agent.document.body.strip())
    too_short = f"The body has {size} characters, under {_PROMPT_LENGTH}."
    return {
        **_shared(agent, evidence),
        "description": _agent_description(agent, evidence),
        "tools": _tools(agent, evidence),
        "system-prompt": "system-prompt"
        if size >= _PROMPT_LENGTH
        else Verdict(FAIL, too_short, "Tell the agent what to do, step by step."),
        "output-format": "output-format",
        "notes": "notes",
    }


def command_outcomes(command: Skill, evidence: RuleEvidence) -> Outcomes:
    fields = command.document.fields
    declares_arguments = fields.get("argument-hint") or fields.get("arguments")
    applies = evidence.literal or declares_arguments or uses_arguments(command.document)
    return {
        **_shared(command, evidence),
        "allowed-tools": _allowed_tools(command, evidence),
        "description": "command-description" if command.described else _undescribed(command, evidence),
        "usage": _usage(command, evidence) if applies else UNWEIGHED,
        "examples": "examples" if applies else UNWEIGHED,
        "what-happens": "what-happens",
        "related": _literal_related(command, evidence) if evidence.literal else _related(command, evidence),
    }


def _shared(component: Skill | Agent, evidence: RuleEvidence) -> Outcomes:
    if evidence.literal:
        location, name = _literal_location(component), _literal_name(component)
    else:
        skip = obstacle(component)
        location, name = failure([skip] if skip else []) or PASSED, _name(component)
    return {"location": location, "yaml": _yaml(component, evidence), "name": name}


def _literal_location(component: Skill | Agent) -> Verdict:
    folder, file = os.path.split(component.path)
    if component.kind == "skill":
        right = "skills/<name>/SKILL.md"
        in_place = file == "SKILL.md" and os.path.basename(os.path.dirname(folder)) == "skills"
    else:
        right = f"{component.kind}s/<name>.md"
        in_place = os.path.basename(folder) == f"{component.kind}s"
    return PASSED if in_place else Verdict(FAIL, f"It is not at `{right}`.", "Move it there.")


def _yaml(component: Skill | Agent, evidence: RuleEvidence) -> Verdict:
    document = component.document
    text = document.source.text
    if document.reading is Reading.ABSENT:
        # A command needs no frontmatter, but one that has it must be read.
        was_meant = (
            text.lstrip().startswith("---")
            or document.source.wide_encoding
            or evidence.found(component, ScoredRule.FRONTMATTER_LOST)
        )
        if component.kind == "command" and not was_meant and not evidence.literal:
            return UNWEIGHED
        return Verdict(
            FAIL, "The client finds no frontmatter.", "Open the file with it, between `---` lines."
        )
    unread = None if evidence.literal or document.reading is Reading.LOST else _unread(component, evidence)
    if unread:
        return unread
    if document.error:
        problem = f"Line {document.error_place.line} has {document.error.problem}"
        if document.reading is Reading.LOST:
            return Verdict(FAIL, f"{problem}, so every field is lost.", "Mend the YAML.")
        status = FAIL if evidence.literal else WARN
        return Verdict(
            status, f"{problem}, and is read only by repair.", "Quote the value; indent by spaces."
        )
    if text[document.header.end - 1] != "\n" and not evidence.literal:
        line = document.source.place(document.header.end).line
        return Verdict(FAIL, f"The `---` within line {line} ends the frontmatter early.", "Take it out.")
    return PASSED


def _unread(component: Skill | Agent, evidence: RuleEvidence) -> Verdict | None:
    """A field that parses, but that the client ignores or gets only in part."""
    findings = evidence.found(
        component, ScoredRule.MISSPELT_KEY, ScoredRule.FRONTMATTER_CUT, ScoredRule.DUPLICATE_KEY
    )
    # A command has a check of its own for this key.
    return failure([each for each in findings if component.kind != "command" or not _is_tools_key(each)])


def _is_tools_key(finding: Finding) -> bool:
    return finding.rule == ScoredRule.MISSPELT_KEY and "`allowed-tools`" in finding.cure


def _is_kebab(name: str) -> bool:
    return name == name.lower() and bool(_KEBAB.fullmatch(name))


def _name(component: Skill | Agent) -> Verdict:
    if _is_kebab(component.name.rpartition(":")[2]):
        return PASSED
    source = {"skill": "its folder", "command": "its file", "agent": "it in `name`"}[component.kind]
    cure = f"Rename {source}, in lower case with hyphens."
    return Verdict(FAIL, "The name that it is called by is not kebab-case.", cure)


def _literal_name(component: Skill | Agent) -> Verdict:
    name = as_text(component.document.fields.get("name"))
    if _is_kebab(name):
        return PASSED
    problem = "`name` is not kebab-case." if name else "There is no `name`."
    return Verdict(FAIL, problem, "Set `name`, in lower case with hyphens.")


def _lost_description(component: Skill | Agent, evidence: RuleEvidence) -> Verdict | None:
    """The body's first line may stand in, but the author's own words never arrive."""
    is_lost = component.document.reading is Reading.LOST or evidence.found(
        component, ScoredRule.FRONTMATTER_LOST
    )
    if is_lost and not evidence.literal:
        return Verdict(FAIL, "The description is lost with the frontmatter.", "Mend the frontmatter.")
    return None


def _triggers(skill: Skill, evidence: RuleEvidence) -> Verdict | str:
    return _lost_description(skill, evidence) or (UNWEIGHED if skill.manual_only else "triggers")


def _literal_triggers(skill: Skill) -> Verdict:
    triggers = set(as_strings(as_list(skill.document.fields.get("triggers")))) - {""}
    if len(triggers) > 1:
        return PASSED
    return Verdict(FAIL, f"`triggers` lists {len(triggers)}.", "List two or more phrases under `triggers`.")


def _length(skill: Skill, evidence: RuleEvidence) -> Verdict:
    body = skill.document.body
    size = len(body.strip()) if evidence.literal else substance(body, _SKILL_LENGTH)
    if size >= _SKILL_LENGTH:
        return PASSED
    counted = "" if evidence.literal else " without headings, placeholders and repeats"
    problem = f"The body has {size} characters{counted}, under {_SKILL_LENGTH}."
    return Verdict(FAIL, problem, "Write down what the model wouldn't do unprompted.")


def _literal_sections(skill: Skill) -> Verdict:
    if any(filled_sections(skill.document.markdown, _USAGE_OR_EXAMPLES, 5)):
        return PASSED
    return Verdict(FAIL, "There is no usage or examples section with content.", "Add `## Usage`.")


def _agent_description(agent: Agent, evidence: RuleEvidence) -> Verdict | str:
    if lost := _lost_description(agent, evidence):
        return lost
    cure = f"Write a `description` that starts “{_AGENT_OPENING} …”."
    # Counted in bytes under the default, as twenty characters of Japanese are a long sentence.
    size = len(agent.description if evidence.literal else agent.description.encode(errors="replace"))
    if size < _DESCRIPTION_LENGTH:
        return Verdict(FAIL, f"The description is missing or under {_DESCRIPTION_LENGTH} characters.", cure)
    if not evidence.literal:
        return "agent-description"
    if agent.description.startswith(_AGENT_OPENING):
        return PASSED
    return Verdict(FAIL, f"The description doesn't start “{_AGENT_OPENING}”.", cure)


def _tools(agent: Agent, evidence: RuleEvidence) -> Verdict:
    if unknown := failure(evidence.found(agent, ScoredRule.UNKNOWN_TOOL)):
        return unknown
    if doubtful := failure(evidence.noted(agent, ScoredRule.UNKNOWN_TOOL)):
        return doubtful if evidence.literal else doubtful._replace(status=WARN)
    if not evidence.literal:
        if ignored := failure(evidence.found(agent, ScoredRule.AGENT_TOOLS_KEY)):
            return ignored
        return PASSED if agent.tools or agent.disallowed_tools else UNWEIGHED
    if isinstance(agent.document.fields.get("tools"), list):
        return PASSED
    return Verdict(FAIL, "`tools` is not an array.", "Write `tools: [Read, Grep]`.")


def _allowed_tools(command: Skill, evidence: RuleEvidence) -> Verdict:
    if not evidence.literal:
        misspelt = evidence.found(command, ScoredRule.MISSPELT_KEY)
        return failure(list(filter(_is_tools_key, misspelt))) or PASSED
    if "allowed_tools" in command.document.fields:
        return Verdict(FAIL, "The key is spelt `allowed_tools`.", "Write `allowed-tools`.")
    return PASSED


def _undescribed(command: Skill, evidence: RuleEvidence) -> Verdict:
    if lost := _lost_description(command, evidence):
        return lost
    cure = "Add a `description` that says what it does."
    if evidence.literal or not command.document.body.strip():
        return Verdict(FAIL, "There is no `description`.", cure)
    return Verdict(WARN, "There is no `description`, so the body's first line stands in.", cure)


def _usage(command: Skill, evidence: RuleEvidence) -> Verdict:
    document = command.document
    sections = filled_sections(document.markdown, _USAGE, 2)
    if any(block in section for section in sections for block in code_blocks(document.markdown)):
        return PASSED
    if evidence.literal:
        return Verdict(FAIL, "There is no usage section with a code block.", "Add one under `## Usage`.")
    call = command.name.rpartition(":")[2]
    synopses = (f"{mark}{call} {bracket}" for mark in "/:" for bracket in "<[")
    if document.fields.get("argument-hint") or any(synopsis in document.source.text for synopsis in synopses):
        return PASSED
    return Verdict(FAIL, "It takes arguments, but shows no usage.", "Add `argument-hint`.")


def _related(command: Skill, evidence: RuleEvidence) -> Verdict:
    if missing := failure(evidence.found(command, ScoredRule.MISSING_FILE, ScoredRule.MISSING_COMPONENT)):
        return missing
    context = evidence.context
    return PASSED if file_mentions(command, context) or component_mentions(command, context) else UNWEIGHED


def _literal_related(command: Skill, evidence: RuleEvidence) -> Verdict:
    body = command.document.body
    others = (item for item in evidence.context.inventory.skills if item.path != command.path)
    calls = (f"/{name}" for item in others for name in (item.name, item.name.rpartition(":")[2]))
    if any(filled_sections(command.document.markdown, _RELATED, 3)) or any(call in body for call in calls):
        return PASSED
    return Verdict(FAIL, "It links no related command.", "Name some under `## Related commands`.")
