"""The report's raw inventory. As in `report.py`, no field can hold a file's content."""

from typing import NamedTuple

from cchealth.environment.tokens import Tokens


class Fault(NamedTuple):
    """A finding without its excerpt, or any word of a command or of instructions."""

    rule: str
    severity: str
    """`error`, `warning` or `info`."""
    drops: str | None
    """The kind of whole thing that is lost to it, such as `plugin`, `settings` or `skill`."""
    problem: str
    cure: str
    path: str
    line: int
    plugin: str | None


class ToolSearch(NamedTuple):
    raw: str | None
    """The value of `ENABLE_TOOL_SEARCH`."""
    mode: str
    """`deferred`, `auto`, `upfront` or `unknown`."""
    threshold_percent: int | None
    proxy_fallback: bool


class EnvAndSettings(NamedTuple):
    settings_files: tuple[str, ...]
    """Those in effect, weakest first."""
    enable_tool_search: ToolSearch
    agent_teams_enabled: bool
    desc_budget_override: int | None
    transcripts_read: int


class PluginRow(NamedTuple):
    name: str
    id: str
    version: str | None
    path: str | None
    state: str
    """`enabled`, `disabled`, `missing`, `empty`, or `broken` when the client drops it."""
    skills: int
    commands: int
    agents: int
    hooks: int
    mcp_servers: int
    uses: int | None
    """Of its skills, commands, workflows, agents and servers. None where nothing records uses."""
    workflows: int = 0


class Orphan(NamedTuple):
    """A cached version that no installation points to."""

    id: str
    version: str
    path: str


class InstalledPlugins(NamedTuple):
    plugins: tuple[PluginRow, ...]
    """All but the disabled ones."""
    orphan_count: int
    orphans: tuple[Orphan, ...]


class SkillRow(NamedTuple):
    name: str
    kind: str
    source: str
    plugin: str | None
    path: str
    state: str
    """`listed`, `name-only` or `unlisted`."""
    held_by: str | None
    """`manual-only`, `paths`, `override`, `no-description` or `budget`."""
    desc_chars: int
    when_to_use_chars: int
    combined_chars: int
    disabled: bool
    """Whether `disable-model-invocation` is set."""
    user_invocable: bool
    uses: int | None
    """None where nothing records uses."""
    last_used: str | None
    """A date."""


class AgentRow(NamedTuple):
    name: str
    source: str
    plugin: str | None
    path: str
    tokens: Tokens
    """Of its line in every session's list of agents."""
    uses: int | None
    """None where nothing records uses."""


class Body(NamedTuple):
    name: str
    plugin: str | None
    path: str
    lines: int
    tokens: Tokens
    over_line_limit: bool
    cut_after_compaction: bool


class HookRow(NamedTuple):
    event: str
    matcher: str | None
    type: str
    source: str
    plugin: str | None
    inline: bool
    """Written in plugin.json or a settings file, not in a hooks file."""
    path: str
    line: int


class SharedTrigger(NamedTuple):
    event: str
    matcher: str | None
    hooks: int
    owners: tuple[str, ...]


class HookInventory(NamedTuple):
    hooks: tuple[HookRow, ...]
    type_counts: dict[str, int]
    event_counts: dict[str, int]
    source_counts: dict[str, int]
    """`inline` and `file`."""
    event_collisions: tuple[SharedTrigger, ...]
    llm_hooks: int
    without_matcher: int
    """Hooks on a tool event that run for every tool."""
    schema_issues: tuple[Fault, ...]


class SecurityHit(NamedTuple):
    category: str
    severity: str
    """`critical` or `warning`, by its category."""
    confidence: str
    low_risk: bool
    """Folded away, and no part of the grade or the counts."""
    problem: str
    path: str
    line: int
    plugin: str | None


class SkillSecurity(NamedTuple):
    scanned_count: int
    """Skills, commands, agents, hook files and servers."""
    findings: tuple[SecurityHit, ...]
    counts_by_severity: dict[str, int]
    counts_by_category: dict[str, int]
    low_risk_count: int
    permission_count: int = 0
    """How many of the findings are in permission settings."""


class ServerRow(NamedTuple):
    name: str
    transport: str
    source: str
    always_load: bool
    path: str
    tokens: Tokens
    uses: int | None


class ContextMetrics(NamedTuple):
    mcp_server_count: int
    mcp_servers_by_scope: dict[str, int]
    mcp_servers: tuple[ServerRow, ...]


class Parts(NamedTuple):
    bin: int
    monitors: int
    lsp_servers: int
    output_styles: int
    channels: int


class PluginComponents(NamedTuple):
    per_plugin: dict[str, Parts]
    """Only plugins that have any."""
    totals: Parts


class Preload(NamedTuple):
    """An agent that starts with the bodies of these skills."""

    agent: str
    path: str
    skills: tuple[str, ...]
    tokens: Tokens


class InstructionFile(NamedTuple):
    path: str
    kind: str
    """`instructions`, `import` or `rule`."""
    scope: str
    """`managed`, `user`, `ancestor`, `ancestor-local`, `project-root`, `local-root` or `nested`."""
    load_mode: str
    """`always` or `on-demand`."""
    compact_resilient: bool
    lines: int
    tokens: Tokens
    over_line_limit: bool
    logged: bool | None
    """Whether the InstructionsLoaded log has it. None without a log."""


class ClaudeMd(NamedTuple):
    files: tuple[InstructionFile, ...]
    """With imports and nested files, without rules."""
    always_lines: int
    nested_files: int
    nested_lines: int
    excluded: tuple[str, ...]


class Memory(NamedTuple):
    path: str
    lines: int
    characters: int
    share_of_cap: float
    """Of the line cap or the character cap, whichever is fuller."""
    cut_after_line: int | None
    tokens: Tokens


class Scan(NamedTuple):
    scan_date: str
    context_window_size: int
    env_and_settings: EnvAndSettings
    installed_plugins: InstalledPlugins
    disabled_plugins: tuple[PluginRow, ...]
    installed_skills: tuple[SkillRow, ...]
    installed_commands: tuple[SkillRow, ...]
    """Workflows too."""
    local_skills: tuple[SkillRow, ...]
    """Skills and commands outside plugins."""
    skill_bodies: tuple[Body, ...]
    """Largest first."""
    hook_inventory: HookInventory
    skill_security: SkillSecurity
    context_metrics: ContextMetrics
    plugin_components: PluginComponents
    subagent_preloads: tuple[Preload, ...]
    plugin_options: dict[str, tuple[str, ...]]
    """The keys that are set, by plugin."""
    claude_md: ClaudeMd
    rules: tuple[InstructionFile, ...]
    memory: Memory | None
    agents: tuple[AgentRow, ...] = ()
    """Those that load, largest first."""
