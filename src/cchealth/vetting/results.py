"""What `vet` finds. Paths are absolute, but those in a cloned repository start at its root."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from cchealth.rules.findings import Severity


class AbilityKind(StrEnum):
    RUNS_CODE = "runs-code"
    UNPINNED_CODE = "unpinned-code"
    SENDS_DATA = "sends-data"
    APPROVES_CALLS = "approves-calls"
    GRANTS_TOOLS = "grants-tools"
    CHANGES_SETTINGS = "changes-settings"
    UNREAD = "unread"


class Ability(NamedTuple):
    """One thing that it can do: a fact, and no accusation. `detail` never holds a whole command."""

    kind: AbilityKind
    detail: str
    path: str
    line: int
    automatic: bool
    """The client does it by itself. Otherwise it waits until a skill, command or agent is used."""
    new: bool = False
    """The installed copy doesn't have it."""


class Concern(NamedTuple):
    """A security warning, or an error of any rule."""

    rule: str
    severity: Severity
    message: str
    path: str
    line: int
    new: bool = False


class Update(NamedTuple):
    """How the vetted copy differs from the installed one, besides what is marked `new`."""

    installed_version: str | None
    added_tokens: int
    removed: tuple[str, ...]
    """The details of capabilities that are gone."""
    changed_files: tuple[str, ...]
    """Files that run or hold a command, and are new or differ."""


class VettedPlugin(NamedTuple):
    name: str
    kind: str
    """`plugin`; `project` for a folder's own Claude Code files; `loose` for files to copy by hand."""
    version: str | None
    path: str
    contents: Mapping[str, int]
    """How many it has of each kind of component."""
    startup_tokens: int
    """An estimate, with every description whole."""
    displaced: tuple[str, ...]
    """Skills that you have now, and that would lose their description in the listing."""
    name_only: tuple[str, ...]
    """Its own skills that would find no room for theirs."""
    capabilities: tuple[Ability, ...]
    findings: tuple[Concern, ...]
    update: Update | None = None


class Vetting(NamedTuple):
    target: str
    """As it was given, but an address has no credentials."""
    commit: str | None
    """The one that was cloned."""
    plugins: tuple[VettedPlugin, ...]
    notes: tuple[str, ...]
    """What the target holds that wasn't vetted."""
