"""Who decides each check of a skill, agent or command, under either rubric."""

from collections.abc import Callable
from typing import NamedTuple

from cchealth.quality.answers import Answer
from cchealth.quality.health import definitions, literal
from cchealth.quality.health.evidence import RuleEvidence
from cchealth.quality.reading import ComponentReading
from cchealth.quality.topics import body, description, fit
from cchealth.quality.topics.topic import Topic

PlainCheck = Callable[[ComponentReading, RuleEvidence], Answer | None]


class Deciders(NamedTuple):
    """The rubric's own function goes first. Where there is none, or it gives None, the topic is asked."""

    default: PlainCheck | None = None
    literal: PlainCheck | None = None
    topic: Topic | None = None


_EVERY_KIND = {
    "location": Deciders(definitions.location, literal.location),
    "yaml": Deciders(definitions.yaml, literal.yaml),
    "name": Deciders(definitions.name, literal.name),
    **{each.id: Deciders(topic=each) for each in (fit.focus, fit.naming, fit.kind, fit.documentation)},
}

DECIDERS = {
    "skill": {
        **_EVERY_KIND,
        "triggers": Deciders(definitions.triggers, literal.triggers, description.triggers),
        "length": Deciders(definitions.by_substance, literal.length),
        "sections": Deciders(definitions.by_substance, literal.sections, body.sections),
        "purpose": Deciders(topic=description.purpose),
        "references": Deciders(definitions.references, literal.references),
    },
    "agent": {
        **_EVERY_KIND,
        "description": Deciders(
            definitions.agent_description, literal.agent_description, description.agent_description
        ),
        "tools": Deciders(definitions.tools, literal.tools),
        "system-prompt": Deciders(definitions.by_substance, literal.system_prompt, body.system_prompt),
        "output-format": Deciders(definitions.output_format, None, body.output_format),
        "notes": Deciders(definitions.notes, None, body.notes),
    },
    "command": {
        **_EVERY_KIND,
        "allowed-tools": Deciders(definitions.allowed_tools, literal.allowed_tools),
        "description": Deciders(
            definitions.command_description, literal.command_description, description.command_description
        ),
        "usage": Deciders(definitions.usage, literal.usage),
        "examples": Deciders(definitions.examples, None, body.examples),
        "what-happens": Deciders(definitions.by_substance, None, body.what_happens),
        "related": Deciders(definitions.related, literal.related),
    },
}
