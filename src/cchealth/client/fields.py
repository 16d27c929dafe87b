"""Frontmatter fields, their values, and names that are taken."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.settings_shape import PERMISSION_MODES
from cchealth.client.shapes import COUNT, FILLED, STRINGS, Fields, Number, either, one_of

_EFFORTS = one_of("low medium high xhigh max")


class FieldFacts(NamedTuple):
    open_specification: frozenset[str] = one_of(
        "name description license compatibility metadata allowed-tools"
    )
    skill: frozenset[str] = open_specification | one_of(
        "when_to_use argument-hint arguments disable-model-invocation user-invocable disallowed-tools model "
        "effort context agent background hooks paths shell version display-name default-enabled fallback"
    )
    agent: frozenset[str] = one_of(
        "name description tools disallowedTools model permissionMode mcpServers hooks maxTurns skills memory "
        "background effort isolation color initialPrompt omitClaudeMd autoCompactWindow observer "
        "observerMessage"
    )
    # One agent of `--agents`. The client refuses to start on any other shape.
    agent_definition: Fields = Fields(
        {
            "description": FILLED,
            **dict.fromkeys(("prompt", "model", "initialPrompt"), str),
            **dict.fromkeys(("tools", "disallowedTools", "skills"), STRINGS),
            "effort": either(_EFFORTS, Number()),
            "maxTurns": COUNT,
        },
        required=("description", "prompt"),
    )
    output_style: frozenset[str] = one_of("name description keep-coding-instructions force-for-plugin")
    ignored_in_plugin_agents: tuple[str, ...] = ("permissionMode", "hooks", "mcpServers", "initialPrompt")
    switches: frozenset[str] = one_of("disable-model-invocation user-invocable background")
    skill_choices: Mapping[str, frozenset[str]] = {
        "effort": _EFFORTS,
        "context": one_of("fork inline"),
        "shell": one_of("bash powershell"),
    }
    agent_choices: Mapping[str, frozenset[str]] = {
        "effort": _EFFORTS,
        "permissionMode": PERMISSION_MODES,
        "memory": one_of("user project local"),
        "isolation": one_of("worktree remote"),
        "color": one_of("red blue green yellow purple orange pink cyan"),
    }

    # A user or project skill of one of these names takes the command over.
    built_in_commands: frozenset[str] = one_of(
        "add-dir agents clear compact config context cost doctor effort exit export help hooks login logout "
        "mcp memory model permissions plugin rename resume rewind skills status usage"
    )
    built_in_agents: frozenset[str] = frozenset(
        {"claude", "claude-code-guide", "Explore", "fork", "general-purpose", "Plan", "statusline-setup"}
    )
    # These keep their name from a workflow.
    commands_over_workflows: frozenset[str] = (built_in_commands - {"doctor"}) | one_of(
        "auto-mode-setup autocompact background branch btw bug cd color copy diff fast feedback focus fork "
        "goal heapdump ide init insights keybindings list-agents mobile new output-style plan plugins "
        "powerup quit recap release-notes reload-plugins reload-skills reset sandbox security-review "
        "settings stats statusline stickers tasks team-onboarding terminal-setup theme tui workflows"
    )
    synced_skills_prefix: str = "anthropic-skills"
    # The tools, disallowed tools and model of the built-in agents that don't have everything.
    limited_agents: Mapping[str, tuple[tuple[str, ...] | None, tuple[str, ...], str]] = {
        "Explore": (None, ("Agent",), ""),
        "Plan": (None, ("Agent",), ""),
        "statusline-setup": (("Read", "Edit"), (), "sonnet"),
    }
    # The characters that each adds to a session.
    built_in_styles: Mapping[str, int] = {
        "Concise": 1700,
        "Explanatory": 1750,
        "Learning": 5700,
        "Proactive": 1650,
    }
