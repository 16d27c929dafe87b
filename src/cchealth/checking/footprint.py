"""What the checked files bring to a session: start-up text, permissions and things that run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.checking.inspect import Focus
from cchealth.checking.results import Capability
from cchealth.checking.run import Plan
from cchealth.client.value import Client
from cchealth.files.system import is_within
from cchealth.loader.listing import full_text, held_by_itself
from cchealth.loader.reader import Reader
from cchealth.loader.targets import load_target
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.components import Agent, HookConfig, McpServer, Skill
from cchealth.model.instructions import Instruction
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.syntax.scalars import as_mapping, as_strings, as_text, as_tools
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import Place

EVERY_TOOL = "every tool"
_NAME_CHARACTERS = 120
_Thing = Skill | Agent | HookConfig | McpServer | Plugin | SettingsFile | Instruction


class Power(NamedTuple):
    """A capability with its whole definition, which is compared and never shown."""

    capability: Capability
    definition: object


class Footprint:
    """Only what loads counts."""

    def __init__(self, work: Plan) -> None:
        self.powers: list[Power] = []
        self.plugins: dict[tuple[str, str], Plugin] = {}
        self.homes: dict[str | None, set[str]] = {}
        """By plugin name: the files and skill folders of its components."""
        self._tokens: dict[str, int] = {}
        for batch in work.batches:
            for target in batch.targets:
                inventory = load_target(Reader(batch.files, batch.client), target)
                wanted = Focus(batch.focus, target, inventory)
                for thing in _things(inventory):
                    is_ours = wanted(thing) or (
                        isinstance(thing, Plugin) and is_within(batch.focus, thing.root)
                    )
                    if is_ours and not work.excluded(thing.path) and not getattr(thing, "skip", None):
                        self._add(thing, batch.client)

    @property
    def tokens(self) -> int:
        """An estimate for the default model, before the listing's budget cuts anything."""
        return sum(self._tokens.values())

    def _add(self, thing: _Thing, client: Client) -> None:
        if text := _startup_text(thing, client):
            self._tokens[thing.path] = estimate_tokens(text, client.models.characters_per_token)
        for kind, name, place, definition in _powers(thing):
            capability = Capability(kind, mask(name)[:_NAME_CHARACTERS], place.path, place.line)
            self.powers.append(Power(capability, definition))
        if isinstance(thing, Plugin):
            self.plugins[thing.root, thing.name] = thing
        elif not isinstance(thing, Instruction):
            is_folder = isinstance(thing, Skill) and thing.kind == "skill"
            home = os.path.dirname(thing.path) if is_folder else thing.path
            self.homes.setdefault(thing.origin.plugin, set()).add(home)


def _things(found: Inventory) -> list[_Thing]:
    return [*found.contents, *found.plugins, *found.settings, *found.instructions]


def _startup_text(thing: _Thing, client: Client) -> str:
    if isinstance(thing, Skill) and not held_by_itself(thing):
        return f"- {thing.name}: {full_text(thing)[: client.listing.entry_characters]}"
    if isinstance(thing, Agent):
        return f"- {thing.name}: {thing.description} (Tools: {', '.join(thing.tools or ['*'])})"
    return thing.text.replace("\r\n", "\n") if isinstance(thing, Instruction) and thing.at_start else ""


def _powers(thing: _Thing) -> Iterator[tuple[str, str, Place, object]]:
    if isinstance(thing, HookConfig):
        for hook in thing.hooks:
            name = f"{hook.event} {hook.matcher}" if hook.matcher else hook.event
            yield "hook", name, hook.place(), (name, hook.handler)
    elif isinstance(thing, McpServer):
        yield "server", thing.name, thing.place(), thing.config
    elif isinstance(thing, Plugin):
        for part in thing.parts:
            if part.kind in ("lsp", "monitor") and part.document:
                yield "server", f"{part.name} ({part.kind})", part.document.place(*part.key), part.config
    elif not isinstance(thing, Instruction):
        yield from (("tool", name, place, name) for name, place in _grants(thing))
        if isinstance(thing, Agent):
            for name, config in _agent_servers(thing):
                yield "server", name, thing.document.place("mcpServers"), config


def _grants(thing: Skill | Agent | SettingsFile) -> Iterator[tuple[str, Place]]:
    document = thing.document
    if isinstance(thing, Skill):
        for tool in as_tools(thing.document.fields.get("allowed-tools")):
            yield tool, document.place("allowed-tools")
    elif isinstance(thing, Agent):
        for tool in (EVERY_TOOL,) if thing.tools is None else thing.tools:
            yield tool, document.place("tools")
        if not thing.origin.plugin and (mode := as_text(thing.document.fields.get("permissionMode") or "")):
            yield f"permissionMode: {mode}", document.place("permissionMode")
    else:
        permissions = as_mapping(thing.values.get("permissions"))
        for index, rule in enumerate(as_strings(permissions.get("allow"))):
            yield rule, document.place("permissions", "allow", index)
        for mode in as_strings(permissions.get("defaultMode")):
            yield f"defaultMode: {mode}", document.place("permissions", "defaultMode")


def _agent_servers(agent: Agent) -> Iterator[tuple[str, object]]:
    """Those defined in its frontmatter. The client ignores them in a plugin's agent."""
    declared = None if agent.origin.plugin else agent.document.fields.get("mcpServers")
    for item in declared if isinstance(declared, list) else [declared]:
        yield from ((str(name), config) for name, config in as_mapping(item).items())
