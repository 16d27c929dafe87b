"""What recordings can't show: where a skip points, the limits, and a client that refuses to start."""

import os

import pytest
from trees import Link, agent, build, hooks, skill

from cchealth.api.loaded import loaded
from cchealth.model.session import Machine

SKILL, AGENT = "p/.claude/skills/brew/SKILL.md", "p/.claude/agents/taster.md"
SETTINGS, MANAGED = "p/.claude/settings.json", "managed/managed-settings.json"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def load(root, files):
    build(root, {"p/.claude/skills/fine/SKILL.md": skill(), "kit/skills/a/SKILL.md": skill(), **files})
    machine = Machine(str(root / "home"), str(root / "managed"), {}, 0)
    result = loaded(root / "p", plugin_dirs=[root / "kit"], machine=machine)
    assert "fine" in [item.name for item in result.skills]
    return result


@pytest.mark.parametrize(
    ("path", "content", "cause", "line", "column"),
    [
        (SETTINGS, '{\n  "model": "opus",\n}', "invalid-json", 2, 18),
        (SETTINGS, '{\n  "sandbox": {"enabled": 1}\n}', "settings-type", 2, 15),
        (SETTINGS, '{"hooks": {\n "Nope": []}}', "hook-event", 2, 2),
        (SETTINGS, "[" * 50_000 + "]" * 50_000, "over-limit", 1, 1),
        (AGENT, agent("a:b"), "agent-name", 2, 1),
        (AGENT, agent(more="hooks: 5\n"), "hook-shape", 4, 1),
        (AGENT, agent(more='x: "open\n'), "frontmatter-lost", 4, 4),
        (AGENT, agent(more=BOMB), "frontmatter-lost", 2, 1),
        (AGENT, agent(more="x: " + "[" * 50_000 + "]" * 50_000 + "\n"), "frontmatter-lost", 2, 1),
        (SKILL, skill(body="x" * 1_000_000), "over-limit", 1, 1),
        (SKILL, Link("SKILL.md"), "dangling-link", 1, 1),
        (SKILL, Link(os.devnull), "unreadable", 1, 1),
        ("kit/agents/a.md", Link("../skills/a/SKILL.md"), "link-in-plugin", 1, 1),
        ("kit/.claude-plugin/plugin.json", '{"name": "kit",\n "skills": ["x"]}', "manifest", 2, 13),
        ("p/CLAUDE.md", "Rules\n\nSee @gone.md\n", "import-missing", 3, 5),
    ],
    ids=lambda value: str(value)[:24],
)
def test_one_cause_is_one_skip_at_its_place(tmp_path, path, content, cause, line, column):
    (skip,) = load(tmp_path, {path: content}).skipped
    assert (skip.path, skip.cause, skip.line, skip.column) == (str(tmp_path / path), cause, line, column)


def test_a_pipe_is_never_opened(tmp_path):
    (tmp_path / SKILL).parent.mkdir(parents=True)
    os.mkfifo(tmp_path / SKILL)
    assert [skip.cause for skip in load(tmp_path, {}).skipped] == ["unreadable"]


def test_a_huge_file_is_not_read(tmp_path):
    build(tmp_path, {SKILL: skill()})
    os.truncate(tmp_path / SKILL, 50_000_000)
    (skip,) = load(tmp_path, {}).skipped
    assert "4 MiB" in skip.reason


def test_a_folder_that_links_to_itself_is_walked_once(tmp_path):
    result = load(tmp_path, {AGENT: agent(), "p/.claude/agents/again": Link(".")})
    assert [item.name for item in result.agents] == ["taster"]


def test_a_managed_file_loses_only_the_wrong_key(tmp_path):
    result = load(tmp_path, {MANAGED: {"model": 5, **hooks()}})
    assert [hook.source for hook in result.hooks] == ["managed"]
    assert [skip.cause for skip in result.skipped] == ["settings-type"]


@pytest.mark.parametrize("content", ["{,", hooks(event="PreToolUse", timeout="5")])
def test_a_broken_managed_file_stops_the_client(tmp_path, content):
    (skip,) = load(tmp_path, {MANAGED: content}).skipped
    assert "refuses to start" in skip.reason


def test_the_state_file_has_a_higher_limit(tmp_path):
    servers = {"mcpServers": {"kettle": {"command": "kettle"}}, "history": "x" * 5_000_000}
    assert [server.name for server in load(tmp_path, {"home/.claude.json": servers}).mcp_servers] == [
        "kettle"
    ]
    os.truncate(tmp_path / "home/.claude.json", 256 * 1024 * 1024 + 1)
    (skip,) = load(tmp_path, {}).skipped
    assert skip.cause == "over-limit" and "256 MiB" in skip.reason


def test_folders_are_followed_a_hundred_levels_down(tmp_path):
    files = {f"p/.claude/agents/{'d/' * depth}a.md": agent(f"at-{depth}") for depth in (100, 101)}
    result = load(tmp_path, files)
    assert [item.name for item in result.agents] == ["at-100"]
    assert ["more than 100 folders deep" in skip.reason for skip in result.skipped] == [True]


@pytest.mark.parametrize(
    ("content", "causes"), [('{"go": {},}', ["invalid-json"]), ([], []), ({"go": 5}, [])]
)
def test_a_broken_language_server_file_leaves_the_plugin_loading(tmp_path, content, causes):
    result = load(tmp_path, {"kit/.lsp.json": content})
    assert [(skip.kind, skip.cause) for skip in result.skipped] == [("lsp", cause) for cause in causes]
    assert "kit:a" in [item.name for item in result.skills]
