"""MCP servers: reading their files, and which of them start."""

import os
import re
from typing import Any

from cchealth.client.value import Client
from cchealth.files.system import lineage
from cchealth.loader.containment import contained
from cchealth.loader.mcp_policy import refusing_key
from cchealth.loader.reader import Reader, strict_json
from cchealth.loader.shapes import mismatches
from cchealth.loader.switches import forced_plugins
from cchealth.model.arguments import Arguments
from cchealth.model.components import McpServer, Origin, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.session import Launch
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_list, as_mapping
from cchealth.syntax.source import KeyPath, Place


def add_servers(
    found: Inventory,
    reader: Reader,
    servers: Any,
    document: JsonDocument | Document,
    key: KeyPath,
    origin: Origin,
) -> None:
    for name, config in as_mapping(servers).items():
        full_name = f"plugin:{origin.plugin}:{name}" if origin.plugin else name
        server = McpServer(full_name, as_mapping(config), origin, document, (*key, name))
        found.servers.append(server._replace(skip=_refusal(server, reader.client)))


@contained
def add_server_file(found: Inventory, reader: Reader, path: str, origin: Origin) -> None:
    """Only a plugin's file may leave out the `mcpServers` wrapper."""
    if not (document := strict_json(found, reader, path, "mcp", "none of its servers start")):
        return
    content = as_mapping(document.value)
    if isinstance(content.get("mcpServers"), dict):
        add_servers(found, reader, content["mcpServers"], document, ("mcpServers",), origin)
    elif origin.plugin and "mcpServers" not in content:
        servers = {name: config for name, config in content.items() if name != "$schema"}
        add_servers(found, reader, servers, document, (), origin)
    elif document.value:
        key = tuple(content)[:1]
        reason = "The servers are not in an `mcpServers` object, so none of them start."
        cure = 'Write `{"mcpServers": {"name": {…}}}`.'
        found.other_skips.append(Skip(document.place(*key), "mcp", Cause.MCP_UNREAD, reason, cure, key=key))


def add_session_servers(
    found: Inventory,
    reader: Reader,
    launch: Launch,
    settings: Settings,
    state: JsonDocument | None,
    project_key: str,
) -> None:
    """Strongest first, ahead of any plugin's."""
    project = launch.project
    add_server_file(found, reader, _managed_file(launch), Origin(Scope.MANAGED, project))
    _add_provided(found, reader, settings)
    values = as_mapping(state and state.value)
    if state:
        local = as_mapping(as_mapping(values.get("projects")).get(project_key)).get("mcpServers")
        key = ("projects", project_key, "mcpServers")
        add_servers(found, reader, local, state, key, Origin(Scope.LOCAL, project))
    for folder in lineage(project):
        add_server_file(found, reader, os.path.join(folder, ".mcp.json"), Origin(Scope.PROJECT, folder))
    if state:
        origin = Origin(Scope.USER, project)
        add_servers(found, reader, values.get("mcpServers"), state, ("mcpServers",), origin)


def settle_servers(
    found: Inventory, reader: Reader, launch: Launch, settings: Settings, project_state: dict[str, Any]
) -> None:
    """Apply the switches, then let the strongest of each name or address win."""
    exclusive = reader.files.is_file(_managed_file(launch))
    forced = forced_plugins(found, settings)
    winners: dict[object, McpServer] = {}
    for index, server in enumerate(found.servers):
        if server.skip:
            continue
        address = _address(server)
        skip = None
        switch = _switched_off(server, settings, project_state, exclusive)
        if switch := switch or refusing_key(server, settings, in_forced_plugin=server.origin in forced):
            reason = f"Turned off by `{switch}`."
            skip = Skip(server.place(), "mcp", Cause.DISABLED, reason, "", server.name, server.key)
        elif rival := winners.get(address if server.origin.plugin else server.name):
            reason = f"The {rival.origin.scope} server `{rival.name}` is used instead."
            cure = "Remove one of the two."
            skip = Skip(server.place(), "mcp", Cause.SHADOWED, reason, cure, server.name, server.key)
            skip = skip._replace(other=rival.path, arguments=Arguments(rival=rival.name))
        else:
            winners[server.name] = winners[address] = server
        found.servers[index] = server._replace(skip=skip)


def _add_provided(found: Inventory, reader: Reader, settings: Settings) -> None:
    """`managedMcpServers` takes only plain remote servers."""
    provided, key = Inventory(), ("managedMcpServers",)
    for file in reversed(settings.files):
        if file.origin.scope is Scope.MANAGED:
            add_servers(provided, reader, file.values.get(key[0]), file.document, key, file.origin)
    for server in provided.servers:
        config = server.config
        is_remote = server.transport in ("http", "streamable-http", "sse") and "headersHelper" not in config
        is_plain = str(config.get("url")).startswith("https://") and "${" not in str(config)
        if not server.skip and not (
            is_remote and is_plain and re.fullmatch(r"[\w-]+", server.name, re.ASCII)
        ):
            reason = f"`managedMcpServers` refuses this entry, so the server `{server.name}` doesn't start."
            cure = "Use a plain name and an `https` address, with no program and no `${…}`."
            server = server._replace(
                skip=Skip(server.place(), "mcp", Cause.MCP_SERVER, reason, cure, server.name, server.key)
            )
        found.servers.append(server)


def _managed_file(launch: Launch) -> str:
    return os.path.join(launch.machine.managed, "managed-mcp.json")


def _refusal(server: McpServer, client: Client) -> Skip | None:
    def skip(key: KeyPath, problem: str, cure: str) -> Skip:
        reason = f"{problem}, so the server `{server.key[-1]}` doesn't start."
        place: Place = server.place(*key)
        return Skip(place, "mcp", Cause.MCP_SERVER, reason, cure, server.name, (*server.key, *key))

    config = server.config
    if server.name in client.mcp.reserved_names:
        return skip((), "The name is reserved", "Rename it.")
    foreign = next((key for key in ("serverUrl", "httpUrl") if key in config), None)
    if foreign and config.keys().isdisjoint(("url", "command", "type")):
        return skip(
            (foreign,), f"`{foreign}` is another host's key", 'Write `url`, and add `"type": "http"`.'
        )
    if "url" in config and "type" not in config and "command" not in config:
        return skip(("url",), "`url` is given without `type`", 'Add `"type": "http"`.')
    if server.transport not in client.mcp.servers:
        return skip(("type",), "`type` is not one that the client has", "Use `stdio`, `http`, `sse` or `ws`.")
    for mismatch in mismatches(config, client.mcp.servers[server.transport]):
        return skip(mismatch.key, mismatch.problem, mismatch.cure)
    return None


def _address(server: McpServer) -> tuple[str, ...]:
    words = server.command_line or [server.config["url"].rstrip("/") or server.name]
    return tuple(word.replace("${CLAUDE_PLUGIN_ROOT}", server.origin.root) for word in words)


def _switched_off(
    server: McpServer, settings: Settings, project_state: dict[str, Any], exclusive: bool
) -> str | None:
    values = settings.values
    rejected = values.get("disabledMcpjsonServers", []) + as_list(project_state.get("disabledMcpjsonServers"))
    switches = {
        "managed-mcp.json": exclusive and server.origin.scope is not Scope.MANAGED,
        "disabledMcpjsonServers": server.origin.scope is Scope.PROJECT and server.name in rejected,
        "disabledMcpServers": server.name in as_list(project_state.get("disabledMcpServers")),
    }
    return next((name for name, off in switches.items() if off), None)
