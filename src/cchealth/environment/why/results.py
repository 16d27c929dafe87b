"""What `why` answers."""

from enum import StrEnum
from typing import NamedTuple


class Stage(StrEnum):
    """In the order that a thing passes them."""

    FOUND = "found"
    PARSED = "parsed"
    PLUGIN = "plugin"
    UNIQUE = "unique"
    ALLOWED = "allowed"
    INVOCABLE = "invocable"
    PATHS = "paths"
    LISTED = "listed"
    CHECKED = "checked"
    RIVALS = "rivals"
    USES = "uses"


class StepOutcome(StrEnum):
    PASSED = "passed"
    STOPPED = "stopped"
    CAUTION = "caution"


class TraceStep(NamedTuple):
    stage: Stage
    outcome: StepOutcome
    text: str
    cause: str | None = None
    """A word for what stops it, such as `override`, `deny-rule`, `budget` or `shadowed`."""
    cure: str = ""
    path: str | None = None
    line: int | None = None


class Trace(NamedTuple):
    name: str
    kind: str
    """`skill`, `command`, `agent`, `hook`, `mcp`, `plugin`, `setting` or `instructions`."""
    path: str | None
    """None for a bundled skill."""
    works: bool
    """For a skill: whether the model is sent its description and may call it."""
    reasons: tuple[str, ...]
    """Each step that didn't pass, with its place and cure."""
    text: str | None
    """The description that the model is sent."""
    steps: tuple[TraceStep, ...]


class Why(NamedTuple):
    name: str
    project: str
    matches: tuple[Trace, ...]
    suggestions: tuple[str, ...]
    """Near names, when nothing matches."""
    client_version: str = ""
    """The version whose behaviour is predicted."""
    notes: tuple[str, ...] = ()
