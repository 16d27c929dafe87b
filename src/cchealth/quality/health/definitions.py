"""The default checks of skills, agents and commands. One that gives None leaves the answer to its topic."""

import re
from collections.abc import Callable

from cchealth.analysis.mentions import component_mentions, file_mentions
from cchealth.analysis.page import Page
from cchealth.model.components import Agent, Skill
from cchealth.quality.answers import PASSED, UNWEIGHED, Answer, fail, warn
from cchealth.quality.health.evidence import RuleEvidence, ScoredRule, failure, obstacle
from cchealth.quality.reading import ComponentReading
from cchealth.quality.references import hollow_references
from cchealth.quality.substance.lines import sets_conditions
from cchealth.quality.topics import body
from cchealth.quality.topics.topic import Topic
from cchealth.rules.findings import Finding
from cchealth.syntax.frontmatter import Document, Reading

AGENT_OPENING = "Use this agent when"
AGENT_DESCRIPTION_CURE = f"Write a `description` that starts “{AGENT_OPENING} …”."
_DESCRIPTION_CURE = "Add a `description` that says what it does."
UNDESCRIBED = fail("There is no `description`.", _DESCRIPTION_CURE)
USAGE = re.compile(r"usage|syntax|使い方|使用|用法|사용|\buso\b|utilisation|verwendung|использование")
_KEBAB = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_DESCRIPTION_LENGTH = 20
_LEAST_FOR_MISSING = 0.3
_READ = Answer((), judged_by="heuristic")
_UNREAD_FIELD = (ScoredRule.MISSPELT_KEY, ScoredRule.FRONTMATTER_CUT, ScoredRule.DUPLICATE_KEY)


def location(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    skip = obstacle(reading.component)
    return failure([skip] if skip else []) or PASSED


def yaml(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    component, document = reading.component, reading.document
    text = document.source.text
    if document.reading is Reading.ABSENT and component.kind == "command":
        # A command needs no frontmatter, but one that has it must be read.
        was_meant = text.lstrip().startswith("---") or document.source.wide_encoding
        if not was_meant and not evidence.found(component, ScoredRule.FRONTMATTER_LOST):
            return UNWEIGHED
    if document.reading in (Reading.VALID, Reading.REPAIRED):
        unread = evidence.found(component, *_UNREAD_FIELD)
        # A command has a check of its own for this key.
        if fault := failure(
            [each for each in unread if component.kind != "command" or not _is_tools_key(each)]
        ):
            return fault
    if fault := unparsed(document, if_repaired=warn):
        return fault
    if text[document.header.end - 1] != "\n":
        line = document.source.place(document.header.end).line
        return fail(f"The `---` within line {line} ends the frontmatter early.", "Take it out.")
    return PASSED


def unparsed(document: Document, if_repaired: Callable[[str, str], Answer]) -> Answer | None:
    if document.reading is Reading.ABSENT:
        return fail("The client finds no frontmatter.", "Open the file with it, between `---` lines.")
    if not document.error:
        return None
    problem = f"Line {document.error_place.line} has {document.error.problem}"
    if document.reading is Reading.LOST:
        return fail(f"{problem}, so every field is lost.", "Mend the YAML.")
    return if_repaired(f"{problem}, and is read only by repair.", "Quote the value; indent by spaces.")


def _is_tools_key(finding: Finding) -> bool:
    return finding.rule == ScoredRule.MISSPELT_KEY and finding.arguments.get("meant") == "allowed-tools"


def is_kebab(name: str) -> bool:
    return name == name.lower() and bool(_KEBAB.fullmatch(name))


def name(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    if is_kebab(reading.short_name):
        return PASSED
    source = {"skill": "its folder", "command": "its file", "agent": "it in `name`"}[reading.component.kind]
    cure = f"Rename {source}, in lower case with hyphens."
    return fail("The name that it is called by is not kebab-case.", cure)


def _lost_description(reading: ComponentReading, evidence: RuleEvidence) -> Answer | None:
    """The body's first line may stand in, but the author's own words never arrive."""
    if reading.document.reading is Reading.LOST or evidence.found(
        reading.component, ScoredRule.FRONTMATTER_LOST
    ):
        return fail("The description is lost with the frontmatter.", "Mend the frontmatter.")
    return None


def triggers(reading: ComponentReading, evidence: RuleEvidence) -> Answer | None:
    is_manual = isinstance(reading.component, Skill) and reading.component.manual_only
    return _lost_description(reading, evidence) or (UNWEIGHED if is_manual else None)


def by_substance(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    """No form is asked for, as any paste would give it. The substance decides, once it is known."""
    return _READ


def references(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    mentions = file_mentions(reading.component, reading.context)
    gaps = hollow_references(reading)
    if missing := evidence.found(reading.component, ScoredRule.MISSING_FILE):
        share = max(_LEAST_FOR_MISSING, len(missing) / max(len(mentions), len(missing)))
        gaps[:0] = (gap._replace(share=share) for gap in (failure(missing) or PASSED).gaps)
    return Answer(tuple(gap._replace(edit=None) for gap in gaps), applies=bool(gaps or mentions))


def agent_description(reading: ComponentReading, evidence: RuleEvidence) -> Answer | None:
    # Counted in bytes, as twenty characters of Japanese are a long sentence.
    size = len(reading.component.description.encode(errors="replace"))
    return _lost_description(reading, evidence) or description_too_short(size)


def description_too_short(size: int) -> Answer | None:
    problem = f"The description is missing or under {_DESCRIPTION_LENGTH} characters."
    return fail(problem, AGENT_DESCRIPTION_CURE) if size < _DESCRIPTION_LENGTH else None


def tools(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    agent = reading.component
    is_limited = isinstance(agent, Agent) and (agent.tools or agent.disallowed_tools)
    return (
        failure(evidence.found(agent, ScoredRule.UNKNOWN_TOOL))
        or failure(evidence.noted(agent, ScoredRule.UNKNOWN_TOOL), warn)
        or failure(evidence.found(agent, ScoredRule.AGENT_TOOLS_KEY))
        or (PASSED if is_limited else UNWEIGHED)
    )


def output_format(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    return _outside_filler(body.output_format, reading)


def notes(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    if sets_conditions(reading.sorted_body.lines):
        return _READ
    return fail("The body sets no condition or limit.", body.notes.cure)._replace(judged_by="heuristic")


def _outside_filler(topic: Topic, reading: ComponentReading) -> Answer:
    gaps = topic.read(reading.without_filler()).gaps
    return Answer(tuple(gap._replace(cure=gap.cure or topic.cure) for gap in gaps), judged_by="heuristic")


def allowed_tools(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    misspelt = evidence.found(reading.component, ScoredRule.MISSPELT_KEY)
    return failure(list(filter(_is_tools_key, misspelt))) or PASSED


def command_description(reading: ComponentReading, evidence: RuleEvidence) -> Answer | None:
    if reading.is_described:
        return None
    stands_in = warn("There is no `description`, so the body's first line stands in.", _DESCRIPTION_CURE)
    return _lost_description(reading, evidence) or (stands_in if reading.body.strip() else UNDESCRIBED)


def _takes_arguments(page: Page) -> bool:
    fields = page.document.fields
    return bool(fields.get("argument-hint") or fields.get("arguments") or page.uses_arguments)


def usage(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    page = reading.page
    if not _takes_arguments(page):
        return UNWEIGHED
    synopses = (f"{mark}{reading.short_name} {bracket}" for mark in "/:" for bracket in "<[")
    is_hinted = page.document.fields.get("argument-hint") or any(each in page.text for each in synopses)
    if is_hinted or has_usage_block(page):
        return PASSED
    return fail("It takes arguments, but shows no usage.", "Add `argument-hint`.")


def has_usage_block(page: Page) -> bool:
    return any(block in section for section in page.filled_sections(USAGE, 2) for block in page.code_blocks())


def examples(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    return _outside_filler(body.examples, reading) if _takes_arguments(reading.page) else UNWEIGHED


def related(reading: ComponentReading, evidence: RuleEvidence) -> Answer:
    command, context = reading.component, reading.context
    if missing := failure(evidence.found(command, ScoredRule.MISSING_FILE, ScoredRule.MISSING_COMPONENT)):
        return missing
    return PASSED if file_mentions(command, context) or component_mentions(command, context) else UNWEIGHED
