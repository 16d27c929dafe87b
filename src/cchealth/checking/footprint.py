"""What the checked files bring to a session: start-up text, permissions and things that run."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.analysis.reach import reached_by_body, reached_by_command
from cchealth.analysis.scripts import runners_of
from cchealth.analysis.starts import Start, agent_servers, starts_of
from cchealth.analysis.text_kinds import TextKind, text_kind_of
from cchealth.checking.protection import Protection, protections, setting
from cchealth.checking.results import Capability
from cchealth.client.value import Client
from cchealth.files.system import is_within
from cchealth.loader.listing import full_text, held_by_itself
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.components import Agent, HookConfig, McpServer, OutputStyle, Skill, Workflow
from cchealth.model.instructions import Instruction
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.syntax.redaction import shown_command, shown_rule
from cchealth.syntax.scalars import as_mapping, as_strings, as_text, as_tools
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import Place

EVERY_TOOL = "every tool"
_NAME_CHARACTERS = 120
# Settings that give more room, as a list or when true.
_WIDENING = (
    *("permissions.additionalDirectories", "enableAllProjectMcpServers", "enabledMcpjsonServers"),
    *("sandbox.excludedCommands", "sandbox.filesystem.allowWrite", "sandbox.filesystem.allowRead"),
    *("sandbox.filesystem.disabled", "sandbox.network.allowedDomains", "disableAllHooks"),
)
_Thing = Skill | Workflow | OutputStyle | Agent | HookConfig | McpServer | Plugin | SettingsFile | Instruction


class Power(NamedTuple):
    """A capability with its whole definition, which is compared and never shown."""

    capability: Capability
    definition: object


class PluginVersion(NamedTuple):
    root: str
    name: str
    path: str
    version: str | None


class Footprint(NamedTuple):
    """What one thing that loads brings. It can cross to another process."""

    path: str
    tokens: int
    """An estimate for the default model, before the listing's budget cuts anything."""
    powers: list[Power]
    plugin: PluginVersion | None = None
    home: tuple[str | None, str] | None = None
    """A component's plugin, with its own file or skill folder."""
    protections: tuple[Protection, ...] = ()
    scripts: tuple[str, ...] = ()
    """The files that its commands launch, with or without a run bit."""


def footprints(context: Context, wanted: Callable[[_Thing], bool], focus: str) -> Iterator[Footprint]:
    found = context.inventory
    things: list[_Thing] = [*found.contents, *found.plugins, *found.settings, *found.instructions]
    for thing in things:
        is_ours = wanted(thing) or (isinstance(thing, Plugin) and is_within(focus, thing.root))
        if is_ours and not getattr(thing, "skip", None):
            yield _footprint(thing, context.client)._replace(
                protections=tuple(protections(thing)), scripts=tuple(_launched(thing, context))
            )


def files_that_run(thing: _Thing, context: Context) -> Iterator[str]:
    """Its own file, if that starts something, and each script that it leads to."""
    if any(kind != "tool" for kind, *_ in _powers(thing)) or isinstance(thing, Workflow):
        yield thing.path
    yield from (start.path for start in _starts(thing, context))
    yield from _launched(thing, context)
    if isinstance(thing, Plugin):
        yield from (part.path for part in thing.parts if part.kind == "bin")
    elif isinstance(thing, Skill | Agent):
        mentioned, launched = reached_by_body(thing, context)
        yield from (path for path in (*mentioned, *launched) if text_kind_of(path) is TextKind.SCRIPT)


def _launched(thing: _Thing, context: Context) -> Iterator[str]:
    for start in _starts(thing, context):
        yield from reached_by_command(start, context)


def _starts(thing: _Thing, context: Context) -> list[Start]:
    if isinstance(thing, HookConfig):
        return [start for hook in thing.hooks for start in starts_of(hook, context)]
    return [] if isinstance(thing, Instruction) else starts_of(thing, context)


def _footprint(thing: _Thing, client: Client) -> Footprint:
    tokens = estimate_tokens(startup_text(thing, client), client.models.characters_per_token)
    powers = [
        Power(Capability(kind, mask(name)[:_NAME_CHARACTERS], place.path, place.line), definition)
        for kind, name, place, definition in _powers(thing)
    ]
    own = Footprint(thing.path, tokens, powers)
    if isinstance(thing, Plugin):
        return own._replace(plugin=PluginVersion(thing.root, thing.name, thing.path, thing.version))
    home = os.path.dirname(thing.path) if isinstance(thing, Skill) and thing.kind == "skill" else thing.path
    return own if isinstance(thing, Instruction) else own._replace(home=(thing.origin.plugin, home))


def startup_text(thing: _Thing, client: Client) -> str:
    if isinstance(thing, Skill | Workflow) and not held_by_itself(thing):
        return f"- {thing.name}: {full_text(thing)[: client.listing.entry_characters]}"
    if isinstance(thing, Agent):
        return f"- {thing.name}: {thing.description} (Tools: {', '.join(thing.tools or ['*'])})"
    if isinstance(thing, OutputStyle) and thing.forced:
        return thing.document.body
    return thing.text.replace("\r\n", "\n") if isinstance(thing, Instruction) and thing.at_start else ""


def _powers(thing: _Thing) -> Iterator[tuple[str, str, Place, object]]:
    if isinstance(thing, HookConfig):
        for hook in thing.hooks:
            name = f"{hook.event} {shown_rule(hook.matcher)}" if hook.matcher else hook.event
            yield "hook", name, hook.place(), (hook.matcher or None, hook.handler)
    elif isinstance(thing, McpServer):
        yield "server", thing.name, thing.place(), thing.config
    elif isinstance(thing, Plugin):
        for part in thing.parts:
            if part.kind in ("lsp", "monitor") and part.document:
                yield "server", f"{part.name} ({part.kind})", part.document.place(*part.key), part.config
    elif not isinstance(thing, Instruction | Workflow | OutputStyle):
        yield from (("tool", shown_rule(name), place, name) for name, place in grants(thing))
        if isinstance(thing, Agent):
            for name, config, _ in agent_servers(thing):
                yield "server", name, thing.document.place("mcpServers"), config
        elif isinstance(thing, SettingsFile):
            yield from _settings_powers(thing)


def _settings_powers(file: SettingsFile) -> Iterator[tuple[str, str, Place, object]]:
    for runner in runners_of(file):
        yield "executable", runner.kind, runner.place, runner.command
    for key in _WIDENING:
        value = setting(file, key)
        for item in ["true"] if value is True else as_strings(value):
            shown = shown_command(item) if key.endswith("Commands") else shown_rule(item)
            yield "tool", f"{key}: {shown}", file.document.place(*key.split(".")), item


def grants(thing: Skill | Agent | SettingsFile) -> Iterator[tuple[str, Place]]:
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
