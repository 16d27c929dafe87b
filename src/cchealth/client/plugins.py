"""Plugin manifests and marketplaces. A value that breaks one of these shapes stops the whole file."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.shapes import (
    FILLED,
    STRINGS,
    URL,
    Fields,
    ListOf,
    MapOf,
    Number,
    Shape,
    Text,
    either,
    one_of,
)

_NAME = Text("a name without spaces", r"^[^ ]+$")
_PLUGIN_NAME = Text("free of spaces, slashes, `:` and `@`", r"^[^\s/\\:@\x00-\x1f]+$")
_PATH = Text('a path that starts with "./"', r"^\./")
_SKILLS_PATH = Text('a path that starts with "./"', r"^\.(/|$)")
_JSON_PATH = Text('a path that starts with "./" and ends in ".json"', r"^\./.*\.json$")
_AGENT_PATH = Text('a path that starts with "./" and ends in ".md"', r"^\./.*\.md$")
_MCP_PATH = Text('a path that starts with "./" and ends in ".json"', r"^\./.*\.json$|\.(mcpb|dxt)$")


def _one_or_many(*shapes: Shape) -> Shape:
    return either(*shapes, ListOf(either(*shapes)))


_OPTION = Fields(
    {
        "type": one_of("string number boolean directory file"),
        **dict.fromkeys(("title", "description"), str),
        **dict.fromkeys(("sensitive", "required", "multiple"), bool),
        **dict.fromkeys(("min", "max"), Number()),
        "default": either(str, Number(), bool, STRINGS),
        "options": list,
    },
    required=("type", "title", "description"),
    closed=True,
)
_OPTIONS = MapOf(_OPTION, Text("a name of letters, digits and `_`", r"^[A-Za-z_][A-Za-z0-9_]*$"))
_LSP_SERVER = Fields(
    {
        "command": Text("a program without arguments (they go in `args`)", r"^(/.*|[^ ]+)$"),
        "extensionToLanguage": MapOf(str, Text("an ending with its dot", r"^\.."), filled=True),
        "args": STRINGS,
        "transport": one_of("stdio socket"),
        "env": MapOf(str),
        "workspaceFolder": str,
        **dict.fromkeys(("initializationOptions", "settings"), object),
        **dict.fromkeys(("startupTimeout", "shutdownTimeout", "requestTimeout", "maxRestarts"), Number()),
        **dict.fromkeys(("restartOnCrash", "diagnostics"), bool),
    },
    required=("command", "extensionToLanguage"),
    closed=True,
)
_WHEN = Text('"always" or "on-skill-invoke:<skill>"', r"^(always$|on-skill-invoke:.)")
_MONITOR = Fields(
    {"name": str, "command": str, "description": str, "when": _WHEN},
    required=("name", "command", "description"),
    closed=True,
)
_MONITORS = either(_JSON_PATH, ListOf(_MONITOR, unique_by="name"))
_CHANNEL = Fields(
    {"server": str, "displayName": str, "userConfig": _OPTIONS}, required=("server",), closed=True
)
_NAMED_COMMAND = Fields({"source": _PATH, "content": str}, exactly_one=("source", "content"))

_MANIFEST_KEYS: dict[str, Shape] = {
    "name": _PLUGIN_NAME,
    "version": str,
    "defaultEnabled": bool,
    "dependencies": ListOf(either(str, Fields({"name": str}, required=("name",)))),
    "userConfig": _OPTIONS,
    "channels": ListOf(_CHANNEL),
    "settings": dict,
    "types": _PATH,
    "skills": _one_or_many(_SKILLS_PATH),
    "commands": either(_PATH, ListOf(_PATH), MapOf(_NAMED_COMMAND)),
    "agents": _one_or_many(_AGENT_PATH),
    **dict.fromkeys(("outputStyles", "themes", "workflows"), _one_or_many(_PATH)),
    "hooks": _one_or_many(_JSON_PATH, dict),
    "mcpServers": _one_or_many(_MCP_PATH, dict),
    "lspServers": _one_or_many(_JSON_PATH, MapOf(_LSP_SERVER)),
    "monitors": _MONITORS,
}


class PluginFacts(NamedTuple):
    component_keys: tuple[str, ...] = ("commands", "agents", "skills", "hooks", "outputStyles")
    manifest: Fields = Fields(_MANIFEST_KEYS, required=("name",))
    # Holds where `experimental` is an object. The client ignores any other value.
    experimental: Fields = Fields(
        {
            **dict.fromkeys(("themes", "outputStyles"), _one_or_many(_PATH)),
            "monitors": _MONITORS,
            "evals": either(str, STRINGS),
            "syntaxHighlighting": Fields({}, required=("hljsLanguages",)),
        }
    )
    # Any of these, even empty, makes a folder given with `--plugin-dir` a plugin.
    marks: frozenset[str] = one_of(
        ".claude-plugin .lsp.json .mcp.json SKILL.md agents commands hooks monitors output-styles skills "
        "themes workflows"
    )
    # The client drops a wrongly typed value of these and loads the plugin all the same.
    # In a marketplace entry it doesn't.
    descriptive_keys: Mapping[str, Shape] = {
        **dict.fromkeys(("description", "displayName", "homepage", "repository", "license"), str),
        "author": Fields({"name": str}, required=("name",)),
        "keywords": STRINGS,
        "metadata": dict,
    }
    lsp_server: Fields = _LSP_SERVER
    monitor: Fields = _MONITOR
    # The client installs a plugin's Node packages only if its root has one of these.
    lockfiles: tuple[str, ...] = ("package-lock.json", "npm-shrinkwrap.json", "bun.lock", "bun.lockb")
    orphan_days: int = 14

    marketplace: Fields = Fields(
        {
            "name": _NAME,
            "owner": Fields({"name": FILLED}, required=("name",)),
            "plugins": list,
            "description": str,
            "metadata": dict,
        },
        required=("name", "owner", "plugins"),
    )
    marketplace_entry: Fields = Fields(
        {
            **_MANIFEST_KEYS,
            **descriptive_keys,
            "metadata": object,
            "homepage": URL,
            "source": either(str, dict),
            "strict": bool,
            "tags": STRINGS,
            "category": str,
        },
        required=("name", "source"),
    )
    reserved_marketplaces: frozenset[str] = one_of(
        "claude-code-marketplace claude-code-plugins claude-plugins-official claude-plugins-community "
        "claude-community anthropic-marketplace anthropic-plugins agent-skills anthropic-agent-skills "
        "knowledge-work-plugins life-sciences claude-for-legal claude-for-financial-services "
        "financial-services-plugins first-party-plugins healthcare"
    )
    source_fields: Mapping[str, tuple[str, ...]] = {
        "github": ("repo",),
        "url": ("url",),
        "git-subdir": ("url", "path"),
        "npm": ("package",),
        "archive": ("url",),
        "command": ("command",),
    }
