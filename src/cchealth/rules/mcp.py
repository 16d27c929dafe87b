"""MCP servers that don't start, and tool names that miss them."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.launchers import SHELLS
from cchealth.analysis.scripts import runner_of
from cchealth.changes.edit import Edit, Move, Step
from cchealth.changes.json_edits import rename_key, set_value
from cchealth.client.constants import FOLDER_VARIABLES, PROJECT_DIR
from cchealth.model.components import Agent, Hook, McpServer, Skill, server_key
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.hooks.commands import whole_line_as_program
from cchealth.rules.hooks.config import json_of, value_at, wrapped
from cchealth.rules.hooks.matchers import matcher_place
from cchealth.rules.hooks.scripts import missing_scripts
from cchealth.rules.hooks.variables import own_folder_variable
from cchealth.rules.registry import rule
from cchealth.rules.settings.tools import tool_rules
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping, as_strings, as_text
from cchealth.syntax.shell import placeholders
from cchealth.syntax.source import KeyPath, Place
from cchealth.syntax.spelling import near_miss
from cchealth.syntax.wording import named

_DOCS = "mcp#mcp-installation-scopes"
_ALWAYS_SET = ("HOME", "PATH", "USER", "PWD")


@rule("mcp-server", Severity.ERROR, causes=(Cause.MCP_SERVER,), docs="mcp#installing-mcp-servers", fixes=True)
def mcp_server(skip: Skip, context: Context) -> Iterator[Problem]:
    """The client skips a server whose entry is malformed. A `url` needs a `type`.

    Bad `.mcp.json`:
        {"mcpServers": {"kettle": {"url": "https://example.invalid/mcp"}}}
    Good `.mcp.json`:
        {"mcpServers": {"kettle": {"type": "http", "url": "https://example.invalid/mcp"}}}
    """
    edit = None
    if (document := json_of(skip, context)) and (kind := _meant_transport(document, skip.key, context)):
        edit = Edit(f"Set `type` to {kind}", (set_value(document, (*skip.key[:-1], "type"), kind),))
    yield Problem.of(skip, edit)


def _meant_transport(document: JsonDocument, key: KeyPath, context: Context) -> str | None:
    if not isinstance(value := value_at(document.value, key), str):
        return None
    if key[-1] == "url" and "type" not in value_at(document.value, key[:-1]):
        is_stream = value.partition("?")[0].rstrip("/").endswith("/sse")
        return "ws" if value.startswith(("ws:", "wss:")) else "sse" if is_stream else "http"
    return near_miss(value, context.client.mcp.servers) if key[-1] == "type" else None


@rule("mcp-unread", Severity.ERROR, causes=(Cause.MCP_UNREAD,), docs=_DOCS, fixes=True)
def mcp_unread(skip: Skip, context: Context) -> Iterator[Problem]:
    """Servers are read from `mcpServers` in the root `.mcp.json` or `~/.claude.json`, never from settings.

    A file of its own in `.claude/` is a warning, since `--mcp-config` can name it.

    Bad `.mcp.json`:
        {"servers": {"kettle": {"command": "date"}}}
    Good `.mcp.json`:
        {"mcpServers": {"kettle": {"command": "date"}}}
    """
    document = json_of(skip, context)
    steps = _made_readable(document, context) if document else ()
    folder, name = os.path.split(skip.path)
    may_be_named = os.path.basename(folder) == ".claude" and not name.startswith("settings")
    edit = Edit("Put the servers where the client reads them", steps) if steps else None
    yield Problem.of(skip, edit, Severity.WARNING if may_be_named else None)


def _made_readable(document: JsonDocument, context: Context) -> tuple[Step, ...]:
    content = as_mapping(document.value)
    folder = os.path.dirname(document.path)
    if "mcpServers" in content:
        right = os.path.join(os.path.dirname(folder), ".mcp.json")
        # On a real machine the folder may be the user's own, whose servers go elsewhere.
        can_move = context.variables is None and os.path.basename(folder) in (".claude", ".claude-plugin")
        is_alone = len(content) == 1 and "settings" not in os.path.basename(document.path)
        return (
            (Move(document.path, right),) if can_move and is_alone and not context.files.exists(right) else ()
        )
    if content and all(as_mapping(entry).keys() & {"command", "url"} for entry in content.values()):
        return wrapped(document, {"mcpServers": content}, "mcpServers")
    names = [name for name in content if name == "servers" or near_miss(name, ["mcpServers"])]
    return (rename_key(document, (names[0],), "mcpServers"),) if names else ()


@rule("mcp-entry-point", Severity.ERROR, docs="mcp#installing-mcp-servers")
def mcp_entry_point(server: McpServer, context: Context) -> Iterator[Problem]:
    """A server's script is missing, or its `command` holds a whole command line, which no shell splits.

    Both `.mcp.json`:
        {"mcpServers": {"kettle": {"command": "node", "args": ["tools/kettle.js"]}}}
    Bad `kettle.js`:
        serve()
    Good `tools/kettle.js`:
        serve()
    """
    runner = runner_of(server)
    yield from whole_line_as_program(runner)
    yield from missing_scripts(runner, context)


@rule("mcp-variable", Severity.WARNING, docs="mcp#environment-variable-expansion-in-mcp-json")
def mcp_variable(server: McpServer, context: Context) -> Iterator[Problem]:
    """A `${NAME}` that is unset and has no default reaches the server as that very text.

    `env` knows this machine's variables and warns. `check` doesn't, so it lists the names as advice.
    Another host's name for a folder, such as `${PLUGIN_ROOT}`, is a warning in both.

    Bad `.mcp.json`:
        {"mcpServers": {"kettle": {"command": "date", "env": {"ROOM": "${ROOM}"}}}}
    Good `.mcp.json`:
        {"mcpServers": {"kettle": {"command": "date", "env": {"ROOM": "${ROOM:-kitchen}"}}}}
    """
    config, name = server.config, str(server.key[-1])
    texts = [text for field in ("command", "args", "url") for text in as_strings(config.get(field))]
    texts += [
        as_text(value) for field in ("env", "headers") for value in as_mapping(config.get(field)).values()
    ]
    pieces = [piece for text in texts if "${" in text for piece in placeholders(text).pieces]
    given = {*(context.variables or _ALWAYS_SET), *(FOLDER_VARIABLES if server.origin.plugin else ())}
    given |= context.settings_variables
    needed = dict.fromkeys(piece.variable for piece in pieces if piece.default is None)
    unset = tuple(each for each in needed if each and each not in given and "." not in each)
    if foreign := next(filter(own_folder_variable, unset), None):
        text = f"`{foreign}` is another host's variable, so the server `{name}` gets the placeholder as text."
        own = own_folder_variable(foreign) if server.origin.plugin else f"{PROJECT_DIR}:-."
        yield Problem(server.place(), text, f"Write `${{{own}}}`.", server=name, variables=unset)
    elif unset:
        cure = "Set it before starting the client, or give a default as `${NAME:-value}`."
        text = f"The environment lacks {named(unset)}, so the server `{name}` gets the placeholder as text."
        severity = None
        if context.variables is None:
            text = f"The server `{name}` works only where the environment has {named(unset)}."
            severity = Severity.INFO
        yield Problem(server.place(), text, cure, severity=severity, server=name, variables=unset)
    if (
        server.origin.plugin
        and any("${CLAUDE_PLUGIN_ROOT:-" in text for text in texts)
        and runner_of(server).command not in SHELLS
    ):
        text = (
            "`CLAUDE_PLUGIN_ROOT` with a default always gives the default, "
            f"so `{name}` doesn't get the plugin's folder."
        )
        yield Problem(server.place(), text, "Write `${CLAUDE_PLUGIN_ROOT}`.", server=name)


@rule("plugin-mcp-prefix", Severity.WARNING, docs="mcp#plugin-provided-mcp-servers")
def plugin_mcp_prefix(subject: Hook | Skill | Agent, context: Context) -> Iterator[Problem]:
    """The tools of a plugin's own server are named `mcp__plugin_<plugin>_<server>__<tool>`.

    Both `.claude-plugin/plugin.json`:
        {"name": "tea", "mcpServers": {"kettle": {"command": "date"}}}
    Bad `hooks/hooks.json`:
        {"hooks": {"PostToolUse": [
          {"matcher": "mcp__kettle__.*", "hooks": [{"type": "command", "command": "date"}]}
        ]}}
    Good `hooks/hooks.json`:
        {"hooks": {"PostToolUse": [
          {"matcher": "mcp__plugin_tea_kettle__.*", "hooks": [{"type": "command", "command": "date"}]}
        ]}}
    """
    if not (plugin := subject.origin.plugin) or not context.inventory.servers:
        return
    for place, names in _tool_names(subject, context):
        for server in context.inventory.servers:
            short, full = server_key(str(server.key[-1])), server_key(server.name)
            is_named = server.origin.plugin == plugin and f"mcp__{short}" in names and full not in names
            if is_named and re.search(rf"mcp__{short}(?:__|(?![\w-]))", names):
                text = (
                    f"`mcp__{short}` doesn't match the tools of this plugin's own server, "
                    "so they are left out."
                )
                yield Problem(place, text, f"Write `mcp__{full}`.", server=short)


def _tool_names(subject: Hook | Skill | Agent, context: Context) -> list[tuple[Place, str]]:
    if isinstance(subject, Hook):
        is_on_tools = subject.matcher and subject.event in context.client.hooks.tool_events
        return [(matcher_place(subject), subject.matcher or "")] if is_on_tools else []
    fields: dict[Place, list[str]] = {}
    for entry in tool_rules(subject):
        if entry.name.startswith("mcp__"):
            fields.setdefault(entry.place, []).append(entry.name)
    return [(place, " ".join(names)) for place, names in fields.items()]
