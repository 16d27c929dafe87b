"""Instruction files, rules and memory."""

from enum import StrEnum
from typing import NamedTuple

from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Place


class Reach(StrEnum):
    """Whose file it is, seen from the launch folder."""

    MANAGED = "managed"
    USER = "user"
    ANCESTOR = "ancestor"
    ANCESTOR_LOCAL = "ancestor-local"
    PROJECT_ROOT = "project-root"
    LOCAL_ROOT = "local-root"
    NESTED = "nested"
    MEMORY = "memory"


class Instruction(NamedTuple):
    kind: str
    """instructions, rule, import or memory."""
    reach: Reach
    document: Document
    text: str
    """What the model gets: no frontmatter, no block comments, and memory cut at its cap."""
    at_start: bool
    paths: tuple[str, ...] = ()
    imported_at: Place | None = None
    uncut_text: str = ""
    """For memory over a cap, the text before the cut."""
    also_imported_at: tuple[Place, ...] = ()
    """Later imports of it, which load nothing more."""

    @property
    def path(self) -> str:
        return self.document.path
