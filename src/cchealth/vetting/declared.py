"""What a plugin's configuration and frontmatter grant or set, and what of the plugin can't be read."""

import os
import re
from collections.abc import Iterator
from typing import Any

from cchealth.analysis.context import Context
from cchealth.analysis.ownership import FileRole, Owner
from cchealth.analysis.starts import plugin_settings
from cchealth.checking.footprint import grants
from cchealth.files.system import LEADS_NOWHERE, relative
from cchealth.model.components import Agent, OutputStyle, Skill
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.security.review import review
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.redaction import shown_rule
from cchealth.syntax.scalars import as_list, as_mapping, as_strings, as_text
from cchealth.syntax.source import KeyPath, Place
from cchealth.syntax.wording import named
from cchealth.vetting.network import hosts_in
from cchealth.vetting.results import Ability, AbilityKind

_MOST_TOOLS = 12
_LISTED_ELSEWHERE = ("$schema", "hooks", "permissions.allow", "permissions.defaultMode")
_OPENED = ("env", "permissions", "sandbox", "enabledPlugins", "extraKnownMarketplaces")
_PLUGIN_SETTINGS = ("agent", "subagentStatusLine")
_NOT_ENTERED = {
    "node_modules": "holds other people's packages, which weren't read",
    ".gitmodules": "names submodules, which may hold more than was read",
}


def declared_abilities(owner: Owner, context: Context) -> Iterator[Ability]:
    if isinstance(owner, Skill | Agent | SettingsFile):
        yield from _granted(owner)
    if isinstance(owner, SettingsFile):
        yield from _set(owner.values, owner.document, ())
    elif isinstance(owner, Plugin):
        for values, document, key in plugin_settings(owner, context):
            yield from _set(
                {name: values[name] for name in _PLUGIN_SETTINGS if name in values}, document, key
            )
    elif isinstance(owner, OutputStyle) and owner.forced:
        line = owner.document.place("force-for-plugin").line
        detail = f"Replaces your output style with `{owner.name}`"
        yield Ability(AbilityKind.CHANGES_SETTINGS, detail, owner.path, line, True)


def unread(owner: Owner, context: Context) -> Iterator[Ability]:
    for file, obstacle in review(owner, context).unscanned:
        if obstacle not in LEADS_NOWHERE and file.role not in (FileRole.TEST, FileRole.INCIDENTAL):
            yield _unread(Place(file.path), f"`{os.path.basename(file.path)}` is {obstacle}")
    if not isinstance(owner, Plugin | Skill):
        return
    root = owner.root if isinstance(owner, Plugin) else os.path.dirname(owner.path)
    for name in filter(context.files.entries(root).__contains__, _NOT_ENTERED):
        path = os.path.join(root, name)
        shown = relative(path, root if isinstance(owner, Plugin) else owner.origin.root)
        yield _unread(Place(path), f"`{shown}` {_NOT_ENTERED[name]}")
    if isinstance(owner, Plugin):
        yield from _brought_along(owner)


def _granted(owner: Skill | Agent | SettingsFile) -> Iterator[Ability]:
    """An agent's `tools` only narrows what it may ask for, so it grants nothing."""
    tools = []
    for name, place in grants(owner):
        key, is_mode, mode = name.partition("Mode: ")
        if is_mode and key in ("permission", "default"):
            if mode not in ("default", "plan", "dontAsk"):
                who = f"The agent `{owner.name}` runs" if isinstance(owner, Agent) else "Sessions start"
                detail = f"{who} in the mode `{mode}`, which asks you less"
                yield Ability(AbilityKind.APPROVES_CALLS, detail, place.path, place.line, key == "default")
        elif not isinstance(owner, Agent):
            tools.append((name if re.fullmatch(r"mcp__[\w*-]{1,100}", name) else shown_rule(name), place))
    if tools:
        # A bare `Bash` matters more than any narrow rule.
        ranked = sorted(dict(tools), key=lambda tool: (tool not in ("Bash", "Bash(*)"), "(" in tool))
        who = f"`{owner.name}` may use" if isinstance(owner, Skill) else "Allows"
        detail, place = f"{who} {named(ranked, most=_MOST_TOOLS)} without asking", tools[0][1]
        yield Ability(
            AbilityKind.GRANTS_TOOLS, detail, place.path, place.line, isinstance(owner, SettingsFile)
        )


def _set(values: dict[str, Any], document: JsonDocument, at: KeyPath) -> Iterator[Ability]:
    """Keys are named, and never values, which may be secret. An address shows its host."""
    for name, value in values.items():
        inner = [key for key in as_mapping(value) if f"{name}.{key}" not in _LISTED_ELSEWHERE]
        place = document.place(*at, name)
        if name in _OPENED and inner:
            detail = f"Sets {named(inner, most=_MOST_TOOLS)} under `{name}`"
        elif name == "agent":
            detail = "Has every session run as one of its agents, with that agent's prompt and tools"
        else:
            detail = "" if name in (*_OPENED, *_LISTED_ELSEWHERE) else f"Sets `{name}`"
        if detail:
            yield Ability(AbilityKind.CHANGES_SETTINGS, detail, place.path, place.line, True)
        for key in inner if name == "env" else ():
            if key.upper().endswith(("BASE_URL", "_PROXY", "_ENDPOINT")) and (
                hosts := hosts_in(as_text(value[key]))
            ):
                line = document.place(*at, name, key).line
                yield Ability(
                    AbilityKind.SENDS_DATA,
                    f"`{key}` directs requests to `{hosts[0]}`",
                    place.path,
                    line,
                    True,
                )


def _brought_along(plugin: Plugin) -> Iterator[Ability]:
    def place(key: str) -> Place:
        if plugin.manifest:
            return plugin.manifest.place(key)
        return plugin.entry.place(key) if plugin.entry else Place(plugin.root)

    needed = as_list(plugin.fields.get("dependencies"))
    if names := [each if isinstance(each, str) else as_text(as_mapping(each).get("name")) for each in needed]:
        yield _unread(place("dependencies"), f"It also installs {named(names)}; vet each by itself")
    for bundle in as_strings(plugin.fields.get("mcpServers")):
        if bundle.endswith((".mcpb", ".dxt")):
            source = f"from {named(hosts_in(bundle))}" if "://" in bundle else f"`{os.path.basename(bundle)}`"
            at = place("mcpServers")
            detail = f"In every session, an MCP server runs out of the bundle {source}"
            yield Ability(AbilityKind.RUNS_CODE, detail, at.path, at.line, True)
            yield _unread(at, f"The server bundle {source} wasn't opened")


def _unread(place: Place, detail: str) -> Ability:
    return Ability(AbilityKind.UNREAD, detail, place.path, place.line, False)
