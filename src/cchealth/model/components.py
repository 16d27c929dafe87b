"""The components. Each has a `skip` when the client doesn't load it."""

import re
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from cchealth.model.skips import Skip
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import KeyPath, Place, Source


class Scope(StrEnum):
    MANAGED = "managed"
    USER = "user"
    PROJECT = "project"
    LOCAL = "local"
    ADDED = "added"
    FLAG = "flag"
    """Given with `--settings` or `--agents`."""
    PLUGIN = "plugin"
    BUNDLED = "bundled"
    STANDALONE = "standalone"
    """Found by `check` outside any plugin or `.claude` folder, to be installed by hand."""


class Origin(NamedTuple):
    """`root` is the plugin's folder, or the project that holds the `.claude` folder."""

    scope: Scope
    root: str
    plugin: str | None = None


class Skill(NamedTuple):
    """A skill or a command: the client treats them alike."""

    kind: str
    name: str
    label: str
    """The name in its frontmatter, where that differs. Else empty."""
    origin: Origin
    document: Document
    description: str
    """As the client has it: the field, or else the body's first line."""
    described: bool
    when_to_use: str
    manual_only: bool
    user_invocable: bool
    paths: tuple[str, ...]
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.document.path


class Workflow(NamedTuple):
    """A script that is listed and called like a skill. `fields` is its `meta`: empty if that is lost."""

    name: str
    origin: Origin
    source: Source
    fields: dict[str, Any]
    places: dict[str, Place]
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def kind(self) -> str:
        return "workflow"

    @property
    def description(self) -> str:
        return str(self.fields.get("description", ""))

    @property
    def when_to_use(self) -> str:
        text = self.fields.get("whenToUse")
        return text if isinstance(text, str) else ""

    @property
    def label(self) -> str:
        return ""

    @property
    def manual_only(self) -> bool:
        return False

    @property
    def user_invocable(self) -> bool:
        return True

    def place(self, field: str) -> Place:
        return self.places.get(field) or Place(self.path)


class OutputStyle(NamedTuple):
    name: str
    origin: Origin
    document: Document
    forced: bool
    """Its plugin applies it, whatever the settings choose."""
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def kind(self) -> str:
        return "output-style"


class Agent(NamedTuple):
    name: str
    origin: Origin
    document: Document
    description: str
    tools: tuple[str, ...] | None
    """None: every tool."""
    disallowed_tools: tuple[str, ...]
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def kind(self) -> str:
        return "agent"


class Hook(NamedTuple):
    """One well-formed handler. `key` leads to it in `document`."""

    event: str
    matcher: str | None
    handler: dict[str, Any]
    origin: Origin
    document: JsonDocument | Document
    key: KeyPath

    @property
    def type(self) -> str:
        return str(self.handler["type"])

    @property
    def command(self) -> str | None:
        return self.handler["command"] if self.type == "command" else None

    @property
    def path(self) -> str:
        return self.document.path

    def place(self, *field: str | int) -> Place:
        return self.document.place(*self.key, *field)


class HookConfig(NamedTuple):
    """The hooks of one file. Those in frontmatter are active only while their skill or agent is."""

    origin: Origin
    document: JsonDocument | Document
    key: KeyPath
    hooks: tuple[Hook, ...]
    dropped: tuple[Skip, ...]
    """Entries that the client leaves out."""
    skip: Skip | None = None
    of_main_agent: bool = False

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def kind(self) -> str:
        return "hook"

    @property
    def name(self) -> str:
        return f"{self.origin.plugin or self.origin.scope} hooks"

    @property
    def in_frontmatter(self) -> bool:
        return isinstance(self.document, Document)


class McpServer(NamedTuple):
    name: str
    config: dict[str, Any]
    origin: Origin
    document: JsonDocument | Document
    key: KeyPath
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def transport(self) -> str:
        return str(self.config.get("type", "stdio"))

    @property
    def command_line(self) -> list[str]:
        """Empty for a remote server. Ask only a server without a `skip`."""
        return [self.config["command"], *self.config.get("args", [])] if self.transport == "stdio" else []

    def place(self, *field: str | int) -> Place:
        return self.document.place(*self.key, *field)


Item = TypeVar("Item", Skill, Workflow, OutputStyle, Agent, HookConfig, McpServer)


def server_key(name: str) -> str:
    """A server's name as tool names and `/context` spell it: `plugin:kit:my.db` is `plugin_kit_my_db`."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)
