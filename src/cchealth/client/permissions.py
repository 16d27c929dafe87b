"""What the client decides about a tool call where no rule does."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.shapes import one_of


class PermissionFacts(NamedTuple):
    modes: tuple[str, ...] = ("default", "acceptEdits", "plan", "dontAsk", "auto", "bypassPermissions")
    mode_aliases: Mapping[str, str] = {"manual": "default"}
    # A project's settings, shared or local, can't choose these.
    modes_not_from_projects: frozenset[str] = one_of("auto bypassPermissions")
    # With an older model, auto mode falls back to the default.
    models_without_auto: str = r"haiku|claude-3|-4-[015]\b|-4-\d{8}"

    # The field that a bare `Tool(text)` call fills. The client's own rules look at the same one.
    subjects: Mapping[str, str] = {
        **dict.fromkeys(("Bash", "Monitor", "PowerShell"), "command"),
        **dict.fromkeys(("Read", "Edit", "Write"), "file_path"),
        **dict.fromkeys(("Glob", "Grep"), "path"),
        "NotebookEdit": "notebook_path",
        "WebFetch": "url",
        "WebSearch": "query",
        "Skill": "skill",
        "Agent": "subagent_type",
    }
    shell_tools: frozenset[str] = one_of("Bash Monitor")
    reading_tools: frozenset[str] = one_of("Read Glob Grep")
    editing_tools: frozenset[str] = one_of("Edit Write NotebookEdit")
    # The client searches through Bash, and offers these only when Bash is denied whole.
    in_place_of_bash: frozenset[str] = one_of("Glob Grep")
    never_prompt: frozenset[str] = one_of("CronList TaskCreate TaskGet TaskList TaskUpdate ToolSearch")
    default_agent: str = "general-purpose"
    hook_seconds: int = 600
    # Bundled skills that grant no tools, and those that do.
    open_skills: frozenset[str] = one_of(
        "code-review dataviz init plugin-authoring run simplify workflow-authoring"
    )
    guarded_skills: frozenset[str] = one_of(
        "claude-api fewer-permission-prompts keybindings-help security-review update-config"
    )
    # A skill with one of these fields needs approval.
    guarded_skill_fields: tuple[str, ...] = ("allowed-tools", "hooks")

    # In the user's `.claude` folder, the client approves its own files under these.
    session_folders: tuple[str, ...] = ("projects", "tasks", "teams")
    # No allow rule and no `acceptEdits` approves a change to these. All are in lower case.
    protected_folders: frozenset[str] = one_of(
        ".git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn .config/git"
    )
    unprotected_folders: frozenset[str] = one_of(".claude/worktrees .claude/agent-memory")
    protected_files: frozenset[str] = one_of(
        ".gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc "
        ".zprofile .zshenv .zlogin .zlogout .profile .envrc .npmrc .yarnrc .yarnrc.yml .pnp.cjs "
        ".pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc "
        ".pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml "
        "gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc "
        "pyrightconfig.json .mcp.json .claude.json"
    )
    # Names that Windows could take for another file's.
    ambiguous_name: str = r"~\d|[. ]$"
