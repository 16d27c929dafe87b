"""`would` as a user meets it."""

import json
import re
from importlib.resources import files

import jsonschema
import pytest
from trees import Link, Script, build, cli, hooks, skill

from cchealth.client.versions import NEWEST

SCHEMA = json.loads(files("cchealth").joinpath("schemas/would.schema.json").read_text(encoding="utf-8"))
SETTINGS = ".claude/settings.local.json"


@pytest.fixture
def would(tmp_path):
    def run(tree, *words):
        return cli("would", *words, cwd=build(tmp_path, tree))

    return run


@pytest.fixture
def answer(would):
    def first(tree, *words):
        document = would(tree, *words, "--format", "json").json
        jsonschema.Draft202012Validator(SCHEMA).validate(document)
        return document["calls"][0]

    return first


def rules(**lists):
    return {SETTINGS: {"permissions": lists}}


def guard(script, event="PreToolUse", **fields):
    return {SETTINGS: hooks("./guard", event, "Bash", **fields), "guard": Script(f"#!/bin/sh\n{script}\n")}


def test_each_part_has_its_rule_and_line(answer, tmp_path):
    call = answer(rules(allow=["Bash(tea *)"], deny=["Bash(rm *)"]), "Bash(tea brew && ls; rm -r pot)")
    assert [(part["command"], part["decision"], part["reason"]["line"]) for part in call["parts"]] == [
        ("tea brew", "allow", 4),
        ("ls", "allow", None),
        ("rm -r pot", "deny", 7),
    ]
    reason = call["reasons"][0]
    assert (call["decision"], reason["rule"], reason["path"]) == (
        "deny",
        "Bash(rm *)",
        str(tmp_path / SETTINGS),
    )


@pytest.mark.parametrize(
    ("tree", "call", "words"),
    [
        (rules(allow=["Bash(tea brew)"]), "Bash(tea brew green)", "only that exact command"),
        (rules(deny=["Bash(tea spill --all *)"]), "Bash(tea spill now --all)", "another order"),
        (rules(allow=["Bash(tea *)"]), "Bash(LEAF=1 tea brew)", "doesn't see past"),
        (rules(allow=["Bash(tea *)"], deny=["Bash(tea spill)"]), "Bash(tea spill)", "deny beats allow"),
        (rules(ask=["Bash(tea spill)"], deny=["Bash(tea *)"]), "Bash(tea spill)", "beats a wildcard"),
        (rules(allow=["Bash(tea *)"]), "Bash(tea > log)", "isn't enough"),
        (rules(deny=["Write(*.md)"]), "Write(a.md)", "Write `Edit"),
        (rules(deny=["Read(/opt/tea/**)"]), "Read(/opt/tea/a)", "Start it with `//`"),
        (rules(deny=["Read(.env)"]), "Read(../other/.env)", "only the working folders"),
        (
            rules(deny=["WebFetch(domain:tea.invalid)"]),
            "WebFetch(https://a.tea.invalid)",
            "a rule of their own",
        ),
        (rules(ask=["Agent(Plan)"]), "Agent(Plan)", "doesn't consult"),
        (
            {".claude/settings.json": {"permissions": {"allow": ["Bash(tea)"]}}},
            "Bash(tea)",
            "once it is trusted",
        ),
    ],
)
def test_a_rule_that_came_close_says_why(answer, tree, call, words):
    assert words in answer(tree, call)["near_rules"][0]["text"]


def test_trust_can_be_assumed(answer):
    tree = {".claude/settings.json": {"permissions": {"allow": ["Bash(tea)"]}}}
    assert [answer(tree, "Bash(tea)", *flag)["decision"] for flag in ([], ["--trust"])] == ["ask", "allow"]


@pytest.mark.parametrize(
    ("tree", "words", "decision"),
    [
        ({}, ["Bash(tea)", "--permission-mode", "auto"], "unknown"),
        ({}, ["Bash(ls 'open)"], "unknown"),
        ({}, ["Bash(" + "echo $(" * 300 + ")"], "unknown"),
        (rules(allow=["Bash"], deny=["Bash(rm *)"]), ["Bash(ls; rm a; echo 'open)"], "deny"),
        ({}, ["Bash(git log --unheard-of)"], "unknown"),
        ({SETTINGS: {"sandbox": {"enabled": True}}}, ["Bash(tea)"], "unknown"),
        ({}, ["Skill(none)"], "unknown"),
        ({}, ["Kettle"], "unknown"),
        ({}, ["Bash(x=1; git log --unheard-of)", "--permission-mode", "bypassPermissions"], "allow"),
        ({}, ["Write(.git/config)", "--permission-mode", "bypassPermissions"], "unknown"),
        (rules(ask=["Bash(tea)"]), ["Bash(tea)", "--permission-mode", "bypassPermissions"], "ask"),
        (
            rules(disableBypassPermissionsMode="disable"),
            ["Bash(tea)", "--permission-mode", "bypassPermissions"],
            "ask",
        ),
        (
            {".claude/skills/brew/SKILL.md": skill(more="disable-model-invocation: true\n")},
            ["Skill(brew)"],
            "deny",
        ),
        ({}, ["Bash(tea)", "--settings", '{"permissions": {"deny": ["Bash(tea)"]}}'], "deny"),
    ],
)
def test_answers_beyond_the_recordings(answer, tree, words, decision):
    assert answer(tree, *words)["decision"] == decision


def test_a_file_brings_in_rules_instructions_and_skills(answer, tmp_path):
    def rule(paths):
        return f"---\npaths: '{paths}'\n---\nSteep.\n"

    wanted = {
        ".claude/rules/braces.md": rule("src/**/*.{py,ts}"),
        ".claude/rules/deep.md": rule("deep/**"),
        ".claude/skills/lint/SKILL.md": skill(more="paths: '*.py'\n"),
        "src/CLAUDE.md": "See @more.md",
        "src/more.md": "More.",
        "src/.claude/rules/own.md": rule("deep/*.py"),
        "src/.claude/skills/near/SKILL.md": skill(),
        "src/deep/CLAUDE.local.md": "Mine.",
    }
    others = {"CLAUDE.md": "Top.", "docs/CLAUDE.md": "Docs.", ".claude/rules/flat.md": rule("src/*.py")}
    found = answer(wanted | others, "Read(src/deep/b.py)")["brings_in"]
    assert [item["path"] for item in found] == [str(tmp_path / name) for name in wanted]


def test_a_skipped_hook_says_why(answer):
    call = answer(
        {SETTINGS: hooks("true", "PreToolUse", "Write|Edit", **{"if": "Edit(src/**)"})}, "Write(src/a)"
    )
    assert call["hooks"] == [] and "no call of `Write`" in call["skipped_hooks"][0]["skipped_because"]


def test_only_the_flag_runs_a_hook(answer, tmp_path):
    tree = guard('cat > seen; echo "$CLAUDE_PROJECT_DIR" >&2; exit 2')
    assert answer(tree, "Bash(ls)")["decision"] == "allow" and not (tmp_path / "seen").exists()
    call, seen = answer({}, "Bash(ls)", "--run-hooks"), json.loads((tmp_path / "seen").read_text())
    assert (call["decision"], call["hooks"][0]["result"]["message"]) == ("deny", str(tmp_path))
    assert (seen["hook_event_name"], seen["tool_input"]) == ("PreToolUse", {"command": "ls"})
    contract = NEWEST.contract
    assert set(contract.common_input[:4]) <= set(seen) <= contract.fields_of("PreToolUse")


@pytest.mark.parametrize(
    ("tree", "words"),
    [
        (guard("exit 1"), "To block, exit 2"),
        (guard("""echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'"""), "hookEventName"),
        (guard("""echo '{"permissionDecision": "deny"}'"""), "only inside `hookSpecificOutput`"),
        (guard("""echo '{"decision": ["block"]}'"""), "`approve` or `block`"),
        (guard("echo No; printf '\\377'"), "not one JSON object"),
        (guard("sleep 30; exit 2", timeout=0.1), "time-out of 0.1 s"),
        ({SETTINGS: hooks("./none", "PreToolUse", args=[])}, "can't be started"),
    ],
)
def test_a_guard_that_lets_the_call_through_is_explained(answer, tree, words):
    call = answer(tree, "Bash(ls)", "--run-hooks")
    assert call["decision"] == "allow" and words in call["hooks"][0]["result"]["meaning"]


def test_a_hook_that_is_not_run_leaves_the_answer_unknown(answer):
    settings = {"hooks": {"PreToolUse": [{"hooks": [{"type": "prompt", "prompt": "Is it safe?"}]}]}}
    assert answer({SETTINGS: settings}, "Bash(ls)", "--run-hooks")["decision"] == "unknown"


def test_a_hook_that_never_stops_writing_is_stopped(answer):
    call = answer(guard("yes"), "Bash(ls)", "--run-hooks")
    assert call["decision"] == "unknown" and "more than 4 MiB" in call["hooks"][0]["result"]["meaning"]


@pytest.mark.parametrize(
    "odd", ["\ud800", "a/" * 5000, "[z-a]", "\\", "loop/a"], ids=lambda odd: ascii(odd[:9])
)
def test_odd_text_in_a_rule_or_a_call_is_decided(answer, odd):
    texts = [f"{tool}({start}{odd})" for tool in ("Read", "Bash") for start in ("", "~/", "//\0")]
    settings = {"permissions": {"deny": texts, "additionalDirectories": [odd, "\0"]}}
    calls = [
        {"tool": "Read", "input": {"file_path": odd}},
        {"tool": "Bash", "input": {"command": f"cat {odd}"}},
    ]
    tree = {SETTINGS: settings | hooks("true", "PreToolUse", odd[:20] + "."), "loop": Link("loop")}
    assert answer(tree | {"calls": "\n".join(map(json.dumps, calls))}, "--calls", "calls")["reasons"]


def test_a_later_hook_is_named_and_never_run(answer, tmp_path):
    call = answer(guard("touch seen", "PostToolUse"), "Bash(ls)", "--run-hooks")
    assert [hook["event"] for hook in call["hooks"]] == ["PostToolUse"] and not (tmp_path / "seen").exists()


def test_a_plugins_hook_finds_its_own_folder(answer):
    config = hooks("${CLAUDE_PLUGIN_ROOT}/guard", "PreToolUse", args=["2"])
    tree = {"kit/hooks/hooks.json": config, "kit/guard": Script("#!/bin/sh\nexit $1\n")}
    assert answer(tree, "Bash(ls)", "--run-hooks", "--plugin-dir", "kit")["decision"] == "deny"


def test_a_policy_test_fails_on_a_mismatch_and_names_its_line(would):
    lines = [
        {"tool": "Read", "input": {"file_path": ".env"}, "expect": "deny"},
        {"tool": "Bash", "input": {"command": "grep -r KEY ."}, "expect": ["ask", "deny"]},
    ]
    text = "\ufeff" + "\r\n\r\n".join(map(json.dumps, lines))
    run = would(rules(deny=["Read(.env)"]) | {"calls": text}, "--calls", "calls")
    assert run.code == 1 and "Line 3 expects ask or deny" in run.out and "1 of 2 calls as expected" in run.out
    assert would({"calls": json.dumps(lines[0])}, "--calls", "calls").code == 0
    assert [would({}, "Read(.env)", "--expect", word).code for word in ("deny", "allow")] == [0, 1]


def test_a_settings_file_that_the_client_ignores_is_named(would):
    run = would({SETTINGS: '{"permissions": {"deny": ["Read(.env)"],}}'}, "Read(.env)")
    assert run.out.startswith("allow") and "1 deny rule is off" in " ".join(run.out.split())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{", "not JSON"),
        ("[]", "is an object"),
        ("[" * 100_000, "too large"),
        ('{"input": {}}', "needs `tool`"),
        ('{"tool": "bash"}', "Did you mean `Bash`"),
        ('{"tool": "Bash", "input": "ls"}', "`input` must be an object"),
        ('{"tool": "Bash", "input": {"command": 1}}', "needs its `command`"),
        ('{"tool": "Read", "input": {"file_path": "a\\u0000"}}', "NUL"),
        ('{"tool": "WebFetch", "input": {"url": "tea"}}', "whole address"),
        ('{"tool": "mcp__pot"}', "mcp__server__tool"),
        ('{"tool": "Agent", "expect": "block"}', "`expect` must be"),
        ('{"tool": "Agent", "expected": "deny"}', "Did you mean `expect`"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_line_is_named_before_any_hook_runs(would, tmp_path, line, words):
    good = '{"tool": "Bash", "input": {"command": "ls"}}'
    run = would(guard("touch seen") | {"calls": f"{good}\n{line}\n"}, "--calls", "calls", "--run-hooks")
    assert (run.code, run.out) == (2, "") and "calls:2: " in run.err and words in run.err
    assert not (tmp_path / "seen").exists()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "no call to decide"),
        (["git push"], "`Tool(what)`"),
        (["Bash(ls"], "`Tool(what)`"),
        (["Bash()"], "needs its `command`"),
        (["mcp__pot__pour(a)"], "alone"),
        (["Bash(ls)", "--permission-mode", "yolo"], "`acceptEdits`"),
        (["--calls", "none"], "Can't read none"),
        (["--calls", "empty"], "no call to decide"),
        (["--calls", "wide"], "not UTF-8"),
    ],
)
def test_a_wrong_call_exits_2(would, words, said):
    run = would({"empty": "\n", "wide": '{"tool": "Agent"}'.encode("utf-16")}, *words)
    assert run.code == 2 and said in run.err


@pytest.mark.parametrize("form", ["text", "json"])
def test_no_secret_or_control_character_is_shown(would, form):
    command = "mysql -uroot -pHx7kLq29z db"
    tree = {
        SETTINGS: {
            "permissions": {"allow": [f"Bash({command})"]},
            **hooks(f"echo '{command}' >&2", "PreToolUse"),
        }
    }
    run = would(tree, f"Bash({command} && echo \x1b[2J)", "--run-hooks", "--format", form)
    assert "mysql" in run.out and not re.search("Hx7kLq29z|\x1b", run.out)
