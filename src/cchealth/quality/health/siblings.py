"""Whether a component fits beside the others of its kind."""

from collections.abc import Callable
from typing import Any

from cchealth.llm.collisions import CollisionEntry
from cchealth.model.inventory import Inventory
from cchealth.quality.answers import Answer, fail
from cchealth.quality.collisions import find_collisions
from cchealth.quality.reading import listed_text

DISTINCT = Answer((), judged_by="heuristic")


def duplicates(inventory: Inventory, wanted: Callable[[Any], bool]) -> dict[str, Answer]:
    """A failed answer by path. Kinds are compared apart, as a command often fronts a skill."""
    answers: dict[str, Answer] = {}
    for kind in ("skill", "command", "agent"):
        members = [item for item in inventory.definitions if item.kind == kind and not item.skip]
        if len(members) < 2 or not any(map(wanted, members)):
            continue
        entries = [CollisionEntry(item.name, item.origin.plugin, listed_text(item)) for item in members]
        for pair in find_collisions(entries).collisions:
            if pair.classification == "DUPLICATE" and pair.positions:
                first, second = (members[position] for position in pair.positions)
                for one, other in ((first, second), (second, first)):
                    problem = f"Its description is nearly that of `{other.name}`."
                    answer = fail(problem, "Keep one, or say how they differ.")
                    answers.setdefault(one.path, answer._replace(judged_by="heuristic"))
    return answers
