"""The instructions and skills that join a session once the model touches a file."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cchealth.files.system import is_within, lineage, relative
from cchealth.loader.instructions import Instructions
from cchealth.loader.reader import Reader
from cchealth.loader.session_instructions import instruction_limits
from cchealth.loader.skills import add_skills_folder
from cchealth.model.components import Origin, Scope
from cchealth.model.instructions import Reach
from cchealth.model.inventory import Inventory
from cchealth.model.session import Session
from cchealth.syntax import globs
from cchealth.syntax.path_rules import AnchorFolders, path_pattern


class BroughtIn(NamedTuple):
    kind: str
    """instructions, rule, import or skill."""
    path: str


class FileContext:
    def __init__(self, session: Session, reader: Reader) -> None:
        self.session, self.reader, self.project = session, reader, session.launch.project
        self._limits = instruction_limits(session.launch, session.settings)
        self._nested = cache(self._load)

    def brought_in(self, path: str) -> tuple[BroughtIn, ...]:
        if not is_within(path, self.project):
            return ()
        folders = [one for one in lineage(os.path.dirname(path)) if is_within(one, self.project)][-2::-1]
        found = list(_waiting(self.session.inventory, path, self.project, is_nested=False))
        for folder in filter(self.reader.files.is_folder, folders):
            found += _waiting(self._nested(folder), path, folder, is_nested=True)
        return tuple(found)

    def _load(self, folder: str) -> Inventory:
        found, session = Inventory(), self.session
        instructions = Instructions(
            found, self.reader, self.project, self._limits, session.launch.machine.home
        )
        instructions.add_folder(folder, Reach.NESTED, Reach.NESTED)
        skills = os.path.join(folder, ".claude", "skills")
        add_skills_folder(found, self.reader, skills, Origin(Scope.PROJECT, folder))
        return found


def _waiting(found: Inventory, path: str, folder: str, *, is_nested: bool) -> Iterator[BroughtIn]:
    for item in found.instructions:
        if _covers(item.paths, path, folder) if item.paths else is_nested:
            yield BroughtIn(item.kind, item.path)
    for skill in found.skills:
        if not skill.skip and (_covers(skill.paths, path, folder) if skill.paths else is_nested):
            yield BroughtIn("skill", skill.path)


def _covers(patterns: Sequence[str], path: str, folder: str) -> bool:
    """As in a deny rule, a pattern without a folder holds at any depth. Here braces work too."""
    anchors = AnchorFolders(folder, folder, (folder,))
    return any(
        globs.matches(relative(path, folder), pattern if "/" in pattern else f"**/{pattern}")
        if "{" in pattern
        else path_pattern(pattern, restricts=True).matches(path, anchors)
        for pattern in patterns
    )
