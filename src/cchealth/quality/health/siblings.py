"""Whether a component fits beside the others of its kind."""

from __future__ import annotations

from cchealth.llm.collisions import CollisionEntry
from cchealth.llm.questions import FAIL, Verdict
from cchealth.model.components import Agent, Skill
from cchealth.model.inventory import Inventory
from cchealth.quality.collisions import find_collisions


def listed_text(component: Skill | Agent) -> str:
    """The text by which the model chooses it."""
    more = component.when_to_use if isinstance(component, Skill) else ""
    return f"{component.description} When to use: {more}" if more else component.description


def duplicates(inventory: Inventory) -> dict[str, Verdict]:
    """A failed verdict by path. Kinds are compared apart, as a command often fronts a skill."""
    verdicts: dict[str, Verdict] = {}
    for kind in ("skill", "command", "agent"):
        members = [item for item in inventory.definitions if item.kind == kind and not item.skip]
        if len(members) < 2:
            continue
        entries = [CollisionEntry(item.name, item.origin.plugin, listed_text(item)) for item in members]
        for pair in find_collisions(entries).collisions:
            if pair.classification == "DUPLICATE" and pair.positions:
                first, second = (members[position] for position in pair.positions)
                for one, other in ((first, second), (second, first)):
                    problem = f"Its description is nearly that of `{other.name}`."
                    verdicts.setdefault(one.path, Verdict(FAIL, problem, "Keep one, or say how they differ."))
    return verdicts
