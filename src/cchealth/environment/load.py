"""The text that a session starts with, in estimated tokens."""

from __future__ import annotations

from collections import Counter

from cchealth.loader.tokens import estimate_tokens
from cchealth.model.components import Agent
from cchealth.model.session import Listed, Model, Session, State

_SOURCES = {"rule": "rules", "memory": "memory"}


def entry_tokens(entry: Listed, model: Model) -> int:
    if entry.state is State.LISTED and entry.text and not entry.text.isascii():
        return estimate_tokens(f"- {entry.name}: {entry.text}", model.characters_per_token)
    return -(-entry.width // model.characters_per_token)


def agent_tokens(agent: Agent, model: Model) -> int:
    line = f"- {agent.name}: {agent.description} (Tools: {', '.join(agent.tools or ['*'])})"
    return estimate_tokens(line, model.characters_per_token)


def source_of(kind: str) -> str:
    """The line of the bill that an instruction file of this kind belongs to."""
    return _SOURCES.get(kind, "instructions")


def text_load(session: Session) -> Counter[str]:
    """By source: `listing`, `agents`, `instructions`, `rules` and `memory`."""
    found, model = session.inventory, session.model
    load = Counter(
        listing=sum(entry_tokens(entry, model) for entry in session.listing.entries),
        agents=sum(agent_tokens(agent, model) for agent in found.agents if not agent.skip),
    )
    for item in found.instructions:
        if item.at_start:
            load[source_of(item.kind)] += estimate_tokens(item.text, model.characters_per_token)
    return load
