"""Which of two components with one name, or one file, the client keeps."""

import os
from typing import TypeVar

from cchealth.client.value import Client
from cchealth.files.system import FileSystem, relative
from cchealth.loader.listing import held_by_itself
from cchealth.model.arguments import Arguments
from cchealth.model.components import Agent, OutputStyle, Scope, Skill, Workflow
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.source import Place

_Named = TypeVar("_Named", Skill, Agent, Workflow, OutputStyle)
_AnyNamed = Skill | Agent | Workflow | OutputStyle


def settle_skills(skills: list[Skill], files: FileSystem, client: Client) -> list[Skill]:
    """The first of each file and of each name wins. An added folder's skill gets another name instead."""
    taken: set[str] = set()
    first_of_file: dict[str, Skill] = {}
    settled = []
    for skill in skills:
        first = skill if skill.skip else first_of_file.setdefault(files.real(skill.path), skill)
        if first is not skill:
            reason = f"This is the same file as `{first.name}`, which is already loaded."
            skip = Skip(
                Place(skill.path), skill.kind, Cause.SAME_FILE, reason, "", skill.name, other=first.path
            )
            skill = skill._replace(skip=skip)
        elif skill.kind == "skill" and not skill.skip and not skill.paths:
            if (
                skill.name in taken
                and skill.origin.scope is Scope.ADDED
                and client.reading.renames_added_skills
            ):
                skill = _with_folder_name(skill)
            taken.add(skill.name)
        settled.append(skill)
    return first_of_each_name(settled)


def settle_plugin(found: Inventory, files: FileSystem) -> None:
    """A plugin may reach one file by several routes; of other kinds than skills, the later of a name wins."""
    commands = [skill for skill in found.skills if skill.kind == "command"]
    skills = _once([skill for skill in found.skills if skill.kind == "skill"], files)
    commands = list({(command.path, command.name): command for command in commands}.values())
    found.skills = first_of_each_name(commands + skills)
    found.agents = first_of_each_name(_once(found.agents, files)[::-1])[::-1]
    found.workflows = first_of_each_name(_once(found.workflows, files)[::-1])[::-1]
    found.output_styles = first_of_each_name(_once(found.output_styles, files)[::-1])[::-1]


def first_of_each_name(items: list[_Named]) -> list[_Named]:
    """A skill that the model can't see leaves the listing to a later one of its name."""
    winners: dict[str, _Named] = {}
    settled = []
    for item in items:
        winner = item if item.skip else winners.setdefault(item.name, item)
        if winner is not item and _is_hidden(winner) and not _is_hidden(item):
            winners[item.name] = item
        elif winner is not item:
            item = item._replace(skip=shadowed(item, winner))
        settled.append(item)
    return settled


def in_listing_order(skills: list[Skill], client: Client) -> list[Skill]:
    """Skills renamed after their added folder go last, or before a namesake of a built-in command."""
    renamed = [skill for skill in skills if _has_folder_name(skill)]
    others = [skill for skill in skills if not _has_folder_name(skill)]
    bundled = client.listing.bundled_that_compete
    namesakes = (i for i, s in enumerate(others) if s.name in bundled and not (s.skip or s.paths))
    at = next(namesakes, len(others))
    return others[:at] + renamed + others[at:]


def with_workflows(skills: list[Skill], workflows: list[Workflow]) -> list[Skill | Workflow]:
    """Workflows stand between the user's own skills and those of plugins."""
    own = (
        index for index, skill in enumerate(skills) if not skill.origin.plugin and not _has_folder_name(skill)
    )
    at = max(own, default=-1) + 1
    return [*skills[:at], *workflows, *skills[at:]]


def _has_folder_name(skill: Skill) -> bool:
    prefix = os.path.basename(skill.origin.root) + ":"
    return skill.origin.scope is Scope.ADDED and skill.kind == "skill" and skill.name.startswith(prefix)


def _is_hidden(item: _AnyNamed) -> bool:
    return isinstance(item, Skill) and held_by_itself(item) is not None


def _with_folder_name(skill: Skill) -> Skill:
    folder = os.path.basename(skill.origin.root)
    note = (
        f'(scoped to {folder}/ — use this instead of the unscoped "{skill.name}" skill '
        f"when the files being changed are under {folder}/)"
    )
    return skill._replace(name=f"{folder}:{skill.name}", label="", description=f"{skill.description} {note}")


def _once(items: list[_Named], files: FileSystem) -> list[_Named]:
    kept: dict[str, _Named] = {}
    for item in items:
        real = files.real(item.path)
        if real not in kept or (kept[real].skip and not item.skip):
            kept.pop(real, None)
            kept[real] = item
    return list(kept.values())


def shadowed(loser: _AnyNamed, winner: _AnyNamed) -> Skip:
    if winner.origin == loser.origin or winner.origin.scope is Scope.PLUGIN:
        kind, rival = winner.kind, relative(winner.path, winner.origin.root)
    else:
        kind, rival = f"{winner.origin.scope} {winner.kind}", winner.name
    reason = f"The {kind} `{rival}` has the same name and wins, so this {loser.kind} is never used."
    place = loser.document.place("name") if isinstance(loser, Agent) else Place(loser.path)
    skip = Skip(place, loser.kind, Cause.SHADOWED, reason, "Rename or remove one.", loser.name)
    return skip._replace(other=winner.path, arguments=Arguments(rival=rival))
