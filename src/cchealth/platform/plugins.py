"""Plugin manifests and marketplaces. A value that breaks one of these shapes stops the whole file."""

from cchealth.platform.shapes import FILLED, STRINGS, Fields, ListOf, MapOf, Shape, Text, either, one_of

MANIFEST_FOLDER = ".claude-plugin"
MANIFEST_FILE = "plugin.json"
MARKETPLACE_FILE = "marketplace.json"

_NAME = Text("a name without spaces", r"^[^ ]+$")
_PATH = Text('a path that starts with "./"', r"^\./")
_SKILLS_PATH = Text('a path that starts with "./"', r"^\.(/|$)")
_JSON_PATH = Text('a path that starts with "./" and ends in ".json"', r"^\./.*\.json$")
_AGENT_PATH = Text('a path that starts with "./" and ends in ".md"', r"^\./.*\.md$")
_MCP_PATH = Text('a path that starts with "./" and ends in ".json"', r"^\./.*\.json$|\.(mcpb|dxt)$")


def _one_or_many(*shapes: Shape) -> Shape:
    return either(*shapes, ListOf(either(*shapes)))


OPTION = Fields(
    {
        "type": one_of("string number boolean directory file"),
        "title": str,
        "description": str,
        "sensitive": bool,
        "required": bool,
        "multiple": bool,
        **dict.fromkeys(("default", "min", "max", "options"), object),
    },
    required=("type", "title", "description"),
    closed=True,
)
LSP_SERVER = Fields(
    {"command": FILLED, "extensionToLanguage": MapOf(str), "args": STRINGS},
    required=("command", "extensionToLanguage"),
)
MONITOR = Fields(
    {"name": str, "command": str, "description": str, "when": str},
    required=("name", "command", "description"),
)

COMPONENT_KEYS = ("commands", "agents", "skills", "hooks", "outputStyles")

_MANIFEST_KEYS: dict[str, Shape] = {
    "name": _NAME,
    "version": str,
    "defaultEnabled": bool,
    "dependencies": ListOf(either(str, Fields({"name": str}, required=("name",)))),
    "userConfig": MapOf(OPTION),
    "channels": ListOf(Fields({"server": str}, required=("server",))),
    "settings": dict,
    "skills": _one_or_many(_SKILLS_PATH),
    "commands": either(_PATH, ListOf(_PATH), MapOf(dict)),
    "agents": _one_or_many(_AGENT_PATH),
    "outputStyles": _one_or_many(_PATH),
    "hooks": _one_or_many(_JSON_PATH, dict),
    "mcpServers": _one_or_many(_MCP_PATH, dict),
    "lspServers": _one_or_many(_JSON_PATH, MapOf(LSP_SERVER)),
    "monitors": either(_JSON_PATH, ListOf(MONITOR)),
}
MANIFEST = Fields(_MANIFEST_KEYS, required=("name",))

# The client drops a wrongly typed value of these and loads the plugin all the same.
DESCRIPTIVE_KEYS: dict[str, Shape] = {
    **dict.fromkeys(("description", "displayName", "homepage", "repository", "license"), str),
    "author": Fields({"name": str}, required=("name",)),
    "keywords": STRINGS,
    "metadata": dict,
}

MARKETPLACE = Fields(
    {"name": _NAME, "owner": Fields({"name": FILLED}, required=("name",)), "plugins": list},
    required=("name", "owner", "plugins"),
)
MARKETPLACE_ENTRY = Fields(
    {**_MANIFEST_KEYS, "source": either(str, dict), "strict": bool, "tags": STRINGS, "category": str},
    required=("name", "source"),
)
