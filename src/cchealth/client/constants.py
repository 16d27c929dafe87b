"""Names of files, folders and variables that no version of the client changes."""

DOCS = "https://code.claude.com/docs/en/"
FIRST_PARTY_HOST = "api.anthropic.com"

MANAGED_FOLDERS = {
    "linux": "/etc/claude-code",
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:\\Program Files\\ClaudeCode",
}
MANIFEST_FOLDER = ".claude-plugin"
MANIFEST_FILE = "plugin.json"
MARKETPLACE_FILE = "marketplace.json"

# After a model's name, this asks for the long window.
LONG_SUFFIX = "[1m]"

# The client gives these variables to the commands that it starts.
PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"
PLUGIN_DATA = "CLAUDE_PLUGIN_DATA"
PROJECT_DIR = "CLAUDE_PROJECT_DIR"
FOLDER_VARIABLES = frozenset({PLUGIN_ROOT, PLUGIN_DATA, PROJECT_DIR})

# The settings that hold a shell command, each with what a sentence calls it.
_HELPERS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "customHeadersHelper",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "processWrapper",
    "proxyAuthHelper",
)
COMMAND_SETTINGS: dict[tuple[str, ...], str] = {
    ("statusLine", "command"): "status line",
    ("subagentStatusLine", "command"): "status line",
    ("fileSuggestion", "command"): "file suggestion command",
    **{(name,): f"`{name}` command" for name in _HELPERS},
}
