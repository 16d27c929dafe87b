"""Frontmatter fields, their values, and names that are taken."""

from cchealth.client.general import AGENT_MEMORY_SCOPES
from cchealth.client.settings import PERMISSION_MODES
from cchealth.client.shapes import one_of

OPEN_SPECIFICATION_FIELDS = one_of("name description license compatibility metadata allowed-tools")
SKILL_FIELDS = OPEN_SPECIFICATION_FIELDS | one_of(
    "when_to_use argument-hint arguments disable-model-invocation user-invocable disallowed-tools model "
    "effort context agent background hooks paths shell version display-name default-enabled fallback"
)
AGENT_FIELDS = one_of(
    "name description tools disallowedTools model permissionMode mcpServers hooks maxTurns skills memory "
    "background effort isolation color initialPrompt"
)
IGNORED_IN_PLUGIN_AGENTS = ("permissionMode", "hooks", "mcpServers", "initialPrompt")

SWITCHES = one_of("disable-model-invocation user-invocable background")
_EFFORTS = one_of("low medium high xhigh max")
SKILL_CHOICES = {"effort": _EFFORTS, "context": one_of("fork inline"), "shell": one_of("bash powershell")}
AGENT_CHOICES = {
    "effort": _EFFORTS,
    "permissionMode": PERMISSION_MODES,
    "memory": frozenset(AGENT_MEMORY_SCOPES),
    "isolation": one_of("worktree remote"),
    "color": one_of("red blue green yellow purple orange pink cyan"),
}

# A user or project skill of one of these names takes the command over.
BUILT_IN_COMMANDS = one_of(
    "add-dir agents clear compact config context cost doctor effort exit export help hooks login logout mcp "
    "memory model permissions plugin rename resume rewind skills status usage"
)

RESERVED_MARKETPLACES = one_of(
    "claude-code-marketplace claude-code-plugins claude-plugins-official claude-plugins-community "
    "claude-community anthropic-marketplace anthropic-plugins agent-skills anthropic-agent-skills "
    "knowledge-work-plugins life-sciences claude-for-legal claude-for-financial-services "
    "financial-services-plugins first-party-plugins healthcare"
)
SOURCE_FIELDS = {
    "github": ("repo",),
    "url": ("url",),
    "git-subdir": ("url", "path"),
    "npm": ("package",),
    "archive": ("url",),
    "command": ("command",),
}

MANAGED_ONLY_SETTINGS = one_of(
    "allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly "
    "strictPluginOnlyCustomization"
)
