"""Retired models and removed tools."""

import pytest
from trees import agent, build, skill

from cchealth import check

AGENT = ".claude/agents/taster.md"
SETTINGS = ".claude/settings.json"
PROMPT_HOOK = {"type": "prompt", "prompt": "Is it tea?", "model": "claude-3-5-haiku-latest"}


def found(root, files, **options):
    findings = check(build(root, files), **options).findings
    return [(f.rule, f.severity) for f in findings if f.rule in ("retired-model", "removed-tool")]


@pytest.mark.parametrize(
    "files",
    [
        {AGENT: agent(more="model: claude-sonnet-4-5-20250929\n")},
        {".claude/skills/brew/SKILL.md": skill(more="model: claude-sonnet-4-0\n")},
        {SETTINGS: {"model": "claude-sonnet-4-20250514[1m]"}},
        {SETTINGS: {"env": {"CLAUDE_CODE_SUBAGENT_MODEL": "claude-3-opus-20240229"}}},
        {SETTINGS: {"hooks": {"Stop": [{"hooks": [PROMPT_HOOK]}]}}},
    ],
)
def test_a_retired_model_wherever_it_is_named(tmp_path, files):
    assert found(tmp_path, files) == [("retired-model", "warning")]


@pytest.mark.parametrize(
    "model",
    [
        "sonnet",
        "claude-sonnet-4.6",
        "claude-sonnet-4-6",
        "us.anthropic.claude-sonnet-4-5-v1:0",
        "claude-sonnet-4-5@20250929",
    ],
)
def test_a_current_or_a_providers_model_is_left_alone(tmp_path, model):
    assert found(tmp_path, {SETTINGS: {"model": model}}) == []


def test_a_model_that_the_client_swaps_is_advice(tmp_path):
    assert found(tmp_path, {SETTINGS: {"model": "claude-opus-4-1"}}) == [("retired-model", "info")]


def test_retirement_goes_by_the_version(tmp_path):
    assert found(tmp_path, {SETTINGS: {"model": "claude-sonnet-4-5"}}, client="2.1.280") == []


@pytest.mark.parametrize(
    ("files", "severities"),
    [
        ({AGENT: agent(more="tools: Read, MultiEdit\n")}, ["warning"]),
        ({AGENT: agent(more="tools: Read, Edit, MultiEdit, LS\n")}, ["info"]),
        ({AGENT: agent(more="tools: Read, Task, KillShell\n")}, []),
        ({SETTINGS: {"permissions": {"allow": ["LS", "Read", "MultiEdit"], "deny": ["View"]}}}, ["info"] * 2),
    ],
)
def test_a_removed_tool_is_said_once_a_list(tmp_path, files, severities):
    assert found(tmp_path, files) == [("removed-tool", severity) for severity in severities]
