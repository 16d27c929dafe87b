"""A plugin's options, language servers, monitors, channels and executables."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit, MakeExecutable
from cchealth.client.constants import MANIFEST_FOLDER
from cchealth.files.system import Unreadable, is_within, joined
from cchealth.loader.shapes import mismatches
from cchealth.model.components import Agent, Hook, McpServer, Skill
from cchealth.model.plugins import Part, Plugin
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_list, as_mapping, as_text
from cchealth.syntax.source import Place

_COMPONENTS = "plugins-reference#plugin-components-reference"
_OPTION = re.compile(r"\$\{user_config\.(\w+)\}")
_ON_SKILL = "on-skill-invoke:"


@rule("user-config", Severity.WARNING, docs="plugins-reference#user-configuration")
def user_config(subject: Skill | Agent | Hook | McpServer, context: Context) -> Iterator[Problem]:
    """`${user_config.KEY}` needs the key under `userConfig`, and a sensitive one never reaches a prompt.

    Both `.mcp.json`:
        {"kettle": {"command": "date", "env": {"ROOM": "${user_config.room}"}}}
    Bad `.claude-plugin/plugin.json`:
        {"name": "kit"}
    Good `.claude-plugin/plugin.json`:
        {"name": "kit", "userConfig": {"room": {"type": "string", "title": "Room", "description": "Where"}}}
    """
    if not subject.origin.plugin or "${user_config." not in subject.document.source.text:
        return
    options = declared_options(subject.origin.root, context)
    if isinstance(subject, Hook | McpServer):
        used = str(subject.handler if isinstance(subject, Hook) else subject.config)
        uses = [(name, subject.place()) for name in _OPTION.findall(used)]
    else:
        # In a plugin without options, a prompt that has the placeholder is explaining it.
        source = subject.document.source
        found = _OPTION.finditer(source.text, subject.document.body_start) if options else ()
        uses = [(use[1], source.place(*use.span())) for use in found]
    for name, place in uses:
        if name not in options:
            text = f"The plugin declares no option `{name}`, so the placeholder gets no value."
            yield Problem(place, text, "Add it under `userConfig` in plugin.json.", option=name)
        elif isinstance(subject, Skill | Agent) and as_mapping(options[name]).get("sensitive"):
            text = f"The option `{name}` is sensitive, so the client doesn't put its value into a prompt."
            yield Problem(place, text, "Pass it to a hook or an MCP server.", option=name)


def declared_options(root: str, context: Context) -> dict[str, object]:
    """Those of the plugin at `root`, and of its channels."""
    plugin = next(plugin for plugin in context.inventory.plugins if plugin.root == root)
    owners = [plugin.fields, *map(as_mapping, as_list(plugin.fields.get("channels")))]
    return {name: option for owner in owners for name, option in as_mapping(owner.get("userConfig")).items()}


def is_named_by_manifest(path: str, root: str, context: Context) -> bool:
    """Whether a project is a plugin as well, whose manifest takes this file from `.claude`."""
    manifest = os.path.join(root, MANIFEST_FOLDER, "plugin.json")
    document = context.reader.json(manifest, "plugin") if context.files.is_file(manifest) else None
    fields = as_mapping(document.value) if isinstance(document, JsonDocument) else {}
    values = (fields.get(key) for key in ("commands", "skills", "agents", "hooks"))
    names = (name for value in values for name in as_list(value) or [value] if isinstance(name, str))
    return any(".claude" in name and is_within(path, joined(root, name)) for name in names)


@rule("plugin-part", Severity.ERROR, docs=_COMPONENTS)
def plugin_part(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """A language server, monitor or channel is incomplete, or waits for something that isn't there.

    Both `.claude-plugin/plugin.json`:
        {"name": "kit"}
    Bad `.lsp.json`:
        {"go": {"command": "gopls"}}
    Good `.lsp.json`:
        {"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}}
    """
    known = context.client.plugins
    shapes = {"lsp": (known.lsp_server, "language server"), "monitor": (known.monitor, "monitor")}
    claimed: dict[str, str] = {}
    for part in plugin.parts:
        if not part.document:
            continue
        if part.kind == "lsp" and part.key == ("lspServers",) and part.document is not plugin.manifest:
            text = (
                "This file's top level holds the language servers, so those under `lspServers` don't start."
            )
            yield Problem(part.document.place(*part.key), text, "Move them up a level.", key=part.key)
        # A malformed part inside the manifest is already the manifest's finding.
        elif part.kind in shapes and not (part.document is plugin.manifest and plugin.skip):
            shape, noun = shapes[part.kind]
            for flaw in mismatches(part.config, shape, part.key):
                text = f"{flaw.problem}, so this {noun} doesn't start."
                yield Problem(part.document.place(*flaw.key), text, flaw.cure, key=flaw.key)
        yield from _part_problems(part, plugin, claimed, context, partial(_warning, part.document, part))


def _warning(document: JsonDocument, part: Part, text: str, cure: str, **arguments: Any) -> Problem:
    """The place is looked up only now, as that reads the whole file again."""
    return Problem(
        document.place(*part.key), text, cure, severity=Severity.WARNING, name=part.name, **arguments
    )


def _part_problems(
    part: Part, plugin: Plugin, claimed: dict[str, str], context: Context, warning: Callable[..., Problem]
) -> Iterator[Problem]:
    config, inventory = as_mapping(part.config), context.inventory
    if part.kind == "channel" and all(
        s.name != f"plugin:{plugin.name}:{part.name}" for s in inventory.servers
    ):
        text = f"The plugin has no MCP server `{part.name}`, so this channel never opens."
        yield warning(text, "Name one of its servers.")
    for ending in as_mapping(config.get("extensionToLanguage")) if part.kind == "lsp" else ():
        if (first := claimed.setdefault(ending, part.name)) != part.name:
            text = f"`{first}` already serves `{ending}` files, so `{part.name}` never gets them."
            yield warning(text, "Keep one.", rival=first, ending=ending)
    if part.kind == "monitor":
        if f"monitor {part.name}" in claimed:
            text = f"Two monitors are named `{part.name}`, and their names must differ."
            yield warning(text, "Rename one.")
        claimed[f"monitor {part.name}"] = part.name
        when = as_text(config.get("when"))
        name = when.removeprefix(_ON_SKILL)
        if when.startswith(_ON_SKILL) and all(
            s.name not in (name, f"{plugin.name}:{name}") for s in inventory.skills
        ):
            text = f"The plugin has no skill `{name}`, so this monitor never starts."
            yield warning(text, "Name one of its skills.", skill=name)


@rule("bin-not-executable", Severity.WARNING, docs=_COMPONENTS, fixes=True)
def bin_not_executable(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """A plugin's `bin/` joins the `PATH`, where a script runs only with its run bit.

    Both `.claude-plugin/plugin.json`:
        {"name": "kit"}
    Bad `bin/brew`:
        #!/bin/sh
        echo tea
    Good `bin/brew` (executable):
        #!/bin/sh
        echo tea
    """
    for part in plugin.parts:
        if part.kind == "bin" and "." not in part.name and _lacks_run_bit(part.path, context):
            text = f"`bin/{part.name}` has no run bit, so calling it by name fails."
            edit = Edit("Make it executable", (MakeExecutable(part.path),), safe=True)
            yield Problem(Place(part.path), text, "Run `chmod +x` on it, and commit the mode.", edit)


def _lacks_run_bit(path: str, context: Context) -> bool:
    try:
        return (
            os.name != "nt"
            and not context.files.details(path).executable
            and context.files.read(path).startswith(b"#!")
        )
    except Unreadable:
        return False
