"""`--settings`, `--agents` and what else the recordings can't show, since the client refuses to start."""

import pytest
from trees import build, cli, skill

import cchealth


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--settings", '{"model": "opus",}', "--settings has a trailing comma"),
        ("--settings", "gone.json", "this path is missing"),
        ("--settings", ".", "this path is a folder"),
        ("--agents", '{"a":', "--agents has"),
        ("--agents", '{"a": {"description": "d"}}', "`a.prompt` is missing"),
        (
            "--agents",
            '{"a": {"description": "", "prompt": "p"}}',
            "`a.description` is not a non-empty string",
        ),
        (
            "--agents",
            '{"a": {"description": "d", "prompt": "p", "tools": "Read"}}',
            "`a.tools` is not a list",
        ),
        ("--agents", '{"-a": {"description": "d", "prompt": "p"}}', "without a hyphen"),
    ],
)
def test_a_bad_value_is_named(tmp_path, flag, value, message):
    run = cli("loaded", flag, value, cwd=tmp_path)
    assert (run.code, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize(
    ("flag", "value"), [("--agents", '{"a": {"description": "d", "prompt": "p"}}'), ("--plugin-dir", ".")]
)
def test_a_policy_against_such_flags_stops_the_client(tmp_path, monkeypatch, flag, value):
    build(tmp_path, {"managed/managed-settings.json": {"disableSideloadFlags": True}})
    monkeypatch.setenv("CCHEALTH_MANAGED_DIR", str(tmp_path / "managed"))
    reasons = [
        skip["reason"]
        for skip in cli("loaded", flag, value, "--format", "json", cwd=tmp_path).json["skipped"]
    ]
    assert f"`disableSideloadFlags` forbids `{flag}`, so the client refuses to start." in reasons


def test_an_unknown_keyword_is_refused(tmp_path):
    with pytest.raises(TypeError, match="setings"):
        cchealth.loaded(tmp_path, setings="{}")


def test_a_sensitive_option_may_be_in_the_secure_storage(tmp_path, monkeypatch):
    option = {"type": "string", "title": "t", "description": "d", "required": True, "sensitive": True}
    kit = {
        "kit/.claude-plugin/plugin.json": {"name": "kit", "userConfig": {"token": option}},
        "kit/.mcp.json": {"kettle": {"command": "kettle", "args": ["${user_config.token}"]}},
    }
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setattr("sys.platform", "linux")
    plugins = [build(tmp_path, kit) / "kit"]
    (skip,) = cchealth.loaded(tmp_path, plugin_dirs=plugins).skipped
    assert skip.reason == "The required option `token` is not set, so the server `kettle` doesn't start."
    build(tmp_path, {"config/.credentials.json": ""})
    assert [server.name for server in cchealth.loaded(tmp_path, plugin_dirs=plugins).mcp_servers] == [
        "plugin:kit:kettle"
    ]


def test_the_skills_that_the_client_syncs_are_left_alone(tmp_path):
    build(tmp_path, {".claude/skills/synced/pdf/SKILL.md": skill(), ".claude/skills/brew/SKILL.md": skill()})
    assert [finding.path for finding in cchealth.check(tmp_path).findings if "synced" in finding.path] == []
    assert [skip.cause for skip in cchealth.loaded(tmp_path).skipped] == ["synced"]
