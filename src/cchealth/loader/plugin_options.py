"""A plugin's servers that don't start, for want of an option."""

import json
import os
import re
import sys
from collections.abc import Iterator

from cchealth.loader.reader import Reader
from cchealth.model.components import McpServer
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Plugin
from cchealth.model.session import Machine
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_list, as_mapping


def drop_unconfigured(found: Inventory, reader: Reader, machine: Machine, settings: Settings) -> None:
    """A sensitive option is kept in the client's secure storage, which is never read: it may be there."""
    plugins = {
        (plugin.name, plugin.root): plugin for plugin in found.plugins if plugin.fields.get("userConfig")
    }
    for index, server in enumerate(found.servers):
        if server.skip or not (plugin := plugins.get((server.origin.plugin or "", server.origin.root))):
            continue
        has_storage = sys.platform != "linux" or reader.files.exists(
            os.path.join(machine.config, ".credentials.json")
        )
        for problem, cure in _lacking(server, plugin, settings, has_storage):
            reason = f"{problem}, so the server `{server.key[-1]}` doesn't start."
            skip = Skip(server.place(), "mcp", Cause.MCP_SERVER, reason, cure, server.name, server.key)
            found.servers[index] = server._replace(skip=skip)


def _lacking(
    server: McpServer, plugin: Plugin, settings: Settings, has_storage: bool
) -> Iterator[tuple[str, str]]:
    configs = as_mapping(settings.personal.get("pluginConfigs"))
    config = as_mapping(configs.get(plugin.id) or configs.get(plugin.id.removesuffix("@inline")))
    for_server = as_mapping(config.get("mcpServers")).get(str(server.key[-1]))
    given = as_mapping(config.get("options")) | as_mapping(for_server)
    declared = as_mapping(plugin.fields["userConfig"])
    for channel in as_list(plugin.fields.get("channels")):
        declared = declared | as_mapping(as_mapping(channel).get("userConfig"))
    for name in re.findall(r"\$\{user_config\.(\w+)\}", json.dumps(server.config)):
        option = as_mapping(declared.get(name))
        if name in given or "default" in option or (option.get("sensitive") and has_storage):
            continue
        if not option:
            yield f"The plugin declares no option `{name}`", "Declare it under `userConfig`."
        elif option.get("required"):
            yield f"The required option `{name}` is not set", f"Set it for `{plugin.id}` in `/plugin`."
