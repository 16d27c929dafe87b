"""Which of the client's sets of fields applies under some keys of a file."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cchealth.client.constants import MANIFEST_FILE, MANIFEST_FOLDER, MARKETPLACE_FILE
from cchealth.client.shapes import Either, Fields, ListOf, MapOf, Shape
from cchealth.client.value import Client
from cchealth.model.inventory import Inventory

_JSON_FILES = {
    (MANIFEST_FOLDER, MANIFEST_FILE): "manifest",
    (MANIFEST_FOLDER, MARKETPLACE_FILE): "marketplace",
    (".claude", "settings.json"): "settings",
    (".claude", "settings.local.json"): "settings",
}
_OF_KIND = {
    "skill": "skill",
    "command": "skill",
    "agent": "agent",
    "output-style": "output-style",
    "hook": "hooks-file",
    "mcp": "mcp-file",
}
_INNER = {
    **{
        (name, "hooks"): "event" for name in ("skill", "agent", "settings", "manifest", "entry", "hooks-file")
    },
    ("group", "hooks"): "handler",
    ("marketplace", "plugins"): "entry",
    **{(name, "mcpServers"): "servers" for name in ("agent", "manifest", "entry", "mcp-file")},
}
# In these, whatever the key, its value is of the other.
_UNDER_ANY_KEY = {"event": "group", "servers": "server"}


class FieldSection(NamedTuple):
    name: str
    keys: tuple[str, ...] = ()
    """Those below the section's top."""
    event: str = ""

    def under(self, keys: Sequence[str]) -> "FieldSection":
        section = self
        for key in keys:
            name = section.name
            if inner := _UNDER_ANY_KEY.get(name) or (not section.keys and _INNER.get((name, key))):
                section = FieldSection(inner, (), key if name == "event" else section.event)
            else:
                section = section._replace(keys=(*section.keys, key))
        return section

    def dotted(self, key: str) -> str:
        return ".".join((*self.keys, key))

    def fields(self, client: Client) -> dict[str, Shape]:
        shapes: list[Shape] = [Fields(_top_fields(self, client))]
        for key in self.keys:
            shapes = [inner for shape in alternatives(shapes) if (inner := _value_of(shape, key))]
        known = (shape.known for shape in alternatives(shapes) if isinstance(shape, Fields))
        return {key: shape for fields in known for key, shape in fields.items()}


def top_section(path: str, inventory: Inventory) -> FieldSection | None:
    """None for a file that has no fields of the client's."""
    folder, name = os.path.split(path)
    if named := _JSON_FILES.get((os.path.basename(folder), name)):
        return FieldSection(named)
    if name == ".mcp.json" or any(server.path == path for server in inventory.servers):
        return FieldSection("mcp-file" if name.endswith(".json") else "agent")
    # Half typed, a component may be no more than a skip.
    for item in (*inventory.definitions, *inventory.output_styles, *inventory.hook_configs, *inventory.skips):
        if item.path == path and item.kind in _OF_KIND:
            return FieldSection(_OF_KIND[item.kind])
    return FieldSection("rule") if os.path.join(".claude", "rules", "") in path else None


def alternatives(shapes: Iterable[Shape]) -> list[Shape]:
    """What a value can be, or an item of it."""
    found: list[Shape] = []
    for shape in shapes:
        if isinstance(shape, Either | ListOf):
            found += alternatives(shape.options if isinstance(shape, Either) else [shape.item])
        else:
            found.append(shape)
    return found


def _value_of(shape: Shape, key: str) -> Shape | None:
    if isinstance(shape, MapOf):
        return shape.value
    return shape.known.get(key) if isinstance(shape, Fields) else None


def _top_fields(section: FieldSection, client: Client) -> dict[str, Shape]:
    fields, hooks, plugins = client.fields, client.hooks, client.plugins

    def free(names: Iterable[str]) -> dict[str, Shape]:
        return {name: bool if name in fields.switches else object for name in names}

    def merged(variants: Iterable[Fields], types: Iterable[str]) -> dict[str, Shape]:
        return {"type": frozenset(types)} | {key: shape for v in variants for key, shape in v.known.items()}

    handlers = hooks.events.get(section.event, hooks.handlers)
    table: dict[str, dict[str, Shape]] = {
        "skill": free(fields.skill) | dict(fields.skill_choices),
        "agent": free(fields.agent) | dict(fields.agent_choices),
        "output-style": free(fields.output_style),
        "rule": free(["paths"]),
        "settings": {"hooks": dict, **client.settings.shape.known},
        "manifest": {**plugins.manifest.known, **plugins.descriptive_keys},
        "marketplace": dict(plugins.marketplace.known),
        "entry": dict(plugins.marketplace_entry.known),
        "hooks-file": {"hooks": dict, **hooks.plugin_file.known},
        "mcp-file": {"mcpServers": dict},
        "event": dict.fromkeys(hooks.events, object),
        "group": {"matcher": hooks.matcher_values.get(section.event, str), "hooks": list},
        "handler": merged((hooks.handlers[kind] for kind in sorted(handlers)), handlers),
        "server": merged(client.mcp.servers.values(), client.mcp.servers),
    }
    return table.get(section.name, {})
