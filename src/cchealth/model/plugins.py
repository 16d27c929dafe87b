"""Plugins and marketplaces."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cchealth.model.skips import Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import KeyPath, Place


class Entry(NamedTuple):
    """A plugin as its marketplace lists it, at `plugins[position]` of `document`."""

    name: str
    marketplace: str
    fields: dict[str, Any]
    folder: str | None
    """Where a local source points. None for a remote or unusable one."""
    document: JsonDocument
    position: int
    valid: bool

    def place(self, *field: str | int) -> Place:
        return self.document.place("plugins", self.position, *field)


class Marketplace(NamedTuple):
    name: str
    root: str
    document: JsonDocument
    entries: tuple[Entry, ...]
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.document.path


class Part(NamedTuple):
    """A lesser plugin component: `kind` is bin, lsp, monitor or channel."""

    kind: str
    name: str
    path: str
    config: Any = None
    document: JsonDocument | None = None
    key: KeyPath = ()


class Plugin(NamedTuple):
    """Its skills, agents, hooks and servers are in the inventory, with this plugin as their origin."""

    name: str
    id: str
    """`name@marketplace`, as `enabledPlugins` spells it; `@inline` and `@skills-dir` for local ones."""
    root: str
    version: str | None = None
    manifest: JsonDocument | None = None
    fields: Mapping[str, Any] = {}
    """The manifest's fields, or the entry's where there is no manifest."""
    entry: Entry | None = None
    parts: tuple[Part, ...] = ()
    skip: Skip | None = None
    main_agent: tuple[str, Place] | None = None
    """The agent that its own settings have the session run as, and where they say so."""

    @property
    def path(self) -> str:
        return self.manifest.path if self.manifest else self.root
