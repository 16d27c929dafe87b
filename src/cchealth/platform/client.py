"""The client version that every fact in this package was recorded from."""

VERSION = "2.1.358"
DOCS = "https://code.claude.com/docs/en/"

MANAGED_FOLDERS = {
    "linux": "/etc/claude-code",
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:\\Program Files\\ClaudeCode",
}

IMPORT_HOPS = 4
MEMORY_LINES = 200
MEMORY_CHARACTERS = 25_000
PROJECT_SLUG_LENGTH = 200
HOOK_OUTPUT_CHARACTERS = 10_000

# An import with one of these endings is not text, and the client passes it over.
BINARY_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz", ".exe", ".bin")

BUILT_IN_AGENTS = frozenset(
    {"claude", "claude-code-guide", "Explore", "fork", "general-purpose", "Plan", "statusline-setup"}
)
