"""Frontmatter fields, their values, and names that are taken."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.settings import PERMISSION_MODES
from cchealth.client.shapes import one_of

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
        "background effort isolation color initialPrompt"
    )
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
