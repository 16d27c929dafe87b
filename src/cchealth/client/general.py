"""The client version that every fact in this package was recorded from."""

from cchealth.client.shapes import one_of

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

# The client skips a larger file. The first holds for a SKILL.md outside plugins.
SKILL_BYTES = 1_000_000
COMPONENT_BYTES = 1024 * 1024
AGENT_NAME_CHARACTERS = 256
AGENT_MEMORY_SCOPES = ("user", "project", "local")
AGENT_MEMORY_TOOLS = ("Write", "Edit", "Read")
UNSEARCHED_FOLDER = "node_modules"

# An import loads only with one of these endings, or with none.
TEXT_ENDINGS = one_of(
    "adoc asciidoc astro bash bat c cc cfg clj cljc cljs cjs cmake cmd conf config cpp cs css csv cts cxx "
    "dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for go gql gradle graphql h hbs hpp hrl hs htm "
    "html hxx ini jade java js json jsx kt kts latex less lhs lock log lua make makefile md mjs ml mli mts "
    "org patch php pl pm properties proto ps1 pug py pyi pyw r rake rb rs rst sass sbt scala scss sh sql "
    "svelte swift tex text toml ts tsx txt vue xml yaml yml zsh"
)

BUILT_IN_AGENTS = frozenset(
    {"claude", "claude-code-guide", "Explore", "fork", "general-purpose", "Plan", "statusline-setup"}
)
