"""Hooks, tools, permissions and MCP servers: what is caught, what is left alone, and what the fixes write."""

import json
import textwrap

import pytest
from trees import Script, agent, build, hooks, serious, skill

from cchealth import check
from cchealth.analysis.context import Context, RuleOptions
from cchealth.analysis.scripts import scripts_of
from cchealth.changes.edit import applied
from cchealth.client.versions import NEWEST
from cchealth.files.disk import Disk
from cchealth.loader.plugins import load_plugin
from cchealth.loader.reader import Reader
from cchealth.loader.settings import add_settings_file
from cchealth.model.components import Origin, Scope
from cchealth.rules.engine import run_rules

SETTINGS, HOOKS = ".claude/settings.json", "hooks/hooks.json"
PLUGIN = {".claude-plugin/plugin.json": {"name": "tea"}}
ROOT = "${CLAUDE_PLUGIN_ROOT}"
DATE = {"type": "command", "command": "date"}
RIGHT = {"hooks": {"Stop": [{"hooks": [DATE]}]}}


@pytest.fixture
def found(tmp_path):
    return lambda files: serious(check(build(tmp_path, files)))


@pytest.fixture
def fixed(tmp_path):
    """A file's text after the one fix on offer."""

    def fix(files, path):
        (edit,) = {finding.edit for finding in check(build(tmp_path, files)).findings if finding.edit}
        return applied(Disk(), edit).read(str(tmp_path / path)).decode()

    return fix


@pytest.fixture
def context(tmp_path):
    def make(files, variables=None, **options):
        reader = Reader(Disk(), NEWEST)
        inventory = load_plugin(reader, str(build(tmp_path, PLUGIN | files)))
        return Context(reader, inventory, RuleOptions(**options), variables=variables)

    return make


def plugin(command, files=(), **fields):
    return {**PLUGIN, HOOKS: hooks(command, **fields), **dict(files)}


@pytest.mark.parametrize(
    "command",
    [
        f'"{ROOT}/a.py"',
        '"$CLAUDE_PLUGIN_ROOT"/a.py --flag',
        f'python3.12 -u -W ignore "{ROOT}"/a.py',
        f'/usr/bin/env -u X A=b python3 "{ROOT}/a.py"',
        f'uv run --with httpx --quiet "{ROOT}/a.py"',
        f'uv run --directory "{ROOT}" python a.py',
        f'npx -y tsx "{ROOT}/a.py"',
        f'timeout 5 node --require x "{ROOT}/a.py"',
        f"""bash -lc 'python3 "{ROOT}/a.py"'""",
        f'cd "{ROOT}/hooks" && python3 ../a.py',
        f'. "{ROOT}/a.py"',
        'python3 "${CLAUDE_PLUGIN_ROOT:-.}/a.py"',
        f'"${{PYTHON:-python3}}" "{ROOT}/a.py"',
        f'R="{ROOT}"; cat | python3 "$R/a.py" 2>/dev/null || true',
        f'[ -f "{ROOT}/a.py" ] && exec python3 "{ROOT}/a.py"',
        f'echo "$(python3 "{ROOT}/a.py")"',
    ],
)
def test_a_script_is_found_however_it_is_launched(command, context, tmp_path):
    made = context({HOOKS: hooks(command)})
    assert [script.path for script in scripts_of(made.inventory.active_hooks[0], made)] == [
        str(tmp_path / "a.py")
    ]


@pytest.mark.parametrize(
    "command",
    [
        f'[ -f "{ROOT}/a.sh" ] && sh "{ROOT}/a.sh"',
        f'if test -x "{ROOT}/a.sh"; then "{ROOT}/a.sh"; fi',
        f'[ -f "{ROOT}/a.sh" ] || exit 0; sh "{ROOT}/a.sh"',
        f'sh "{ROOT}/a.sh" || date',
        f'"{ROOT}/node_modules/.bin/lint"',
        f'date > "{ROOT}/log.sh"',
        f"echo {ROOT}/a.sh",
        '"${CLAUDE_PLUGIN_DATA}/bin/a"',
        '"$CLAUDE_PROJECT_DIR/scripts/a.sh"',
        "./gradlew check",
        "~/bin/a.sh",
        'sh "$HOME/a.sh"',
        'sh "$ELSEWHERE/a.sh"',
        "/usr/local/bin/notify",
        "npx @tea/kettle",
        "python3 -m tea.kettle",
        "python3 -c 'print(1/2)'",
        "bash -c '[[ -n $A ]] && date'",
        'TOOL_NAME=$(jq -r .tool_name); echo "$TOOL_NAME"',
        'echo "${CLAUDE_SESSION_ID:-none}"',
        "jq -r .cwd | while read TOOL_INPUT; do echo $TOOL_INPUT; done",
    ],
)
def test_what_is_optional_or_unknowable_is_left_alone(command, found):
    assert found(plugin(command)) == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (plugin("node", args=[f"{ROOT}/a.js"]), "hook-script-missing"),
        (plugin(f'sh "{ROOT}/a.sh" || true'), "hook-script-missing"),
        (plugin(f'sh "{ROOT}/a.sh" "{ROOT}/b.py"', {"a.sh": ""}), "hook-script-missing"),
        (plugin(f'"{ROOT}/a.py"', {"a.py": Script("print(1)\n")}), "hook-script-cannot-start"),
        (plugin(f'"{ROOT}/a.sh"', {"a.sh": Script("#!bin/sh\n")}), "hook-script-cannot-start"),
        (plugin(f'sh "{ROOT}/a.sh"', {"a.sh": "set -e\r\ndate\r\n"}), "hook-script-cannot-start"),
        (plugin(f'sh "{ROOT}/a.sh"', {"a.sh": "if true; then\n  date\n"}), "hook-script-syntax"),
        (plugin('echo "tea'), "hook-script-syntax"),
        (plugin("sh hooks/a.sh", {"hooks/a.sh": ""}), "hook-path"),
        (plugin("python3 /Users/someone/a.py"), "hook-path"),
        (plugin(f"sh '{ROOT}/a.sh'", {"a.sh": ""}), "hook-path"),
        (plugin("sh", {"a.sh": ""}, args=["$CLAUDE_PLUGIN_ROOT/a.sh"]), "hook-path"),
        (plugin("[[ -n $A ]] && date"), "hook-command"),
        ({SETTINGS: hooks(f'sh "{ROOT}/a.sh"')}, "hook-variable"),
        (plugin(f'sh "{ROOT}/a.sh"', {"a.sh": 'wc "$CLAUDE_TOOL_INPUT"\n'}), "hook-variable"),
        (
            plugin(f'python3 "{ROOT}/a.py"', {"a.py": 'print("Blocked")\nexit(1)\n'}, event="PreToolUse"),
            "hook-guard-exit",
        ),
        (
            plugin(f'sh "{ROOT}/a.sh"', {"a.sh": f"cat <<E\n{'tea ' * 3000}\nE\n"}, event="SessionStart"),
            "hook-output-size",
        ),
        (
            PLUGIN
            | {"monitors/monitors.json": [{"name": "a", "description": "b", "command": f'"{ROOT}/a"'}]},
            "hook-script-missing",
        ),
        (
            PLUGIN | {".lsp.json": {"a": {"command": f"{ROOT}/a", "extensionToLanguage": {".a": "a"}}}},
            "hook-script-missing",
        ),
        (
            PLUGIN | {".mcp.json": {"a": {"command": "npx", "args": ["tsx", f"{ROOT}/a.ts"]}}},
            "mcp-entry-point",
        ),
        ({".mcp.json": {"mcpServers": {"a": {"command": "npx -y @tea/kettle"}}}}, "mcp-entry-point"),
    ],
)
def test_one_cause_gives_one_finding(files, expected, found):
    assert found(files) == [expected]


@pytest.mark.parametrize(
    "files",
    [
        plugin(f'"{ROOT}/a.py"', {"a.py": Script("")}),
        plugin(f'"{ROOT}/a.sh"', {"a.sh": Script("date\n")}),
        plugin(f'python3 "{ROOT}/a.py"', {"a.py": "#!/usr/bin/env python3\r\nprint(1)\r\n"}),
        plugin(f'node "{ROOT}/a"', {"a.js": ""}),
        plugin("sh", {"a.sh": ""}, args=[f"{ROOT}/a.sh"]),
        plugin("& ./a.ps1 'it''s", shell="powershell"),
        plugin("a || { echo Blocked; exit 1; }; exit 2", event="PreToolUse"),
        plugin("jq -h || { echo No jq; exit 1; }", event="PreToolUse"),
        plugin(f'cat "{ROOT}/a" | head', {"a": "tea " * 3000}, event="SessionStart"),
        plugin("date", timeout=3600),
        plugin("date", event="KettleBoiled"),
        {".claude/settings.local.json": hooks("/home/someone/a.sh")},
        {".cursor/hooks.json": {"hooks": {"stop": [{"command": "./a.sh"}]}}, SETTINGS: RIGHT},
        {".mcp.json": {"mcpServers": {"a": {"type": "http", "url": "${KETTLE}"}}}},
        {
            ".claude/agents/a.md": agent(
                more="tools: Read, Task, Edit, MultiEdit, Kettle, mcp__a__b, Agent(a, b)\n"
            )
        },
        {".claude/agents/a.md": agent(more="tools: [Read, Grep]\ndisallowedTools: mcp__*\n")},
    ],
)
def test_what_works_is_quiet(files, found):
    assert found(files) == []


@pytest.mark.parametrize(
    "matcher",
    ["bash", "Edit|write", "^(edit|Write)$", "mcp__a", "Bash(git *)", "Bash(git:*)", "*.py", "Edit:*.py",
     r"\.py$", "(?i)bash", "Edit|(", 'tool == "Bash"'],
)  # fmt: skip
def test_matchers_that_miss(matcher, found):
    assert found({SETTINGS: hooks(event="PreToolUse", matcher=matcher)}) == ["hook-matcher"]


@pytest.mark.parametrize(
    "matcher",
    [None, "", "*", ".*", "Edit, Write", "Edit|MultiEdit", "Bash|bash", "Kettle", "mcp__a__.*", "mcp__a__b",
     "Task(Create|Update)", "Bash(.*)", "^(?!Read$).*", "(?<a>Bash)", "Notebook.*"],
)  # fmt: skip
def test_matchers_that_match(matcher, found):
    assert found({SETTINGS: hooks(event="PreToolUse", matcher=matcher)}) == []


@pytest.mark.parametrize(
    ("permissions", "expected"),
    [
        *(
            ({"allow": [text]}, ["invalid-permission"])
            for text in ("*", "Bash(ls", "Bash()", "Bash(:*)", "mcp__a__b(c)", "WebSearch(a*)", "Read(a:*)")
        ),
        *(
            ({"deny": [text]}, ["permission-never-matches"])
            for text in ("Glob(a/**)", "Bash(command:rm *)", "Bash (rm)", "Bash(a:*, b:*)", "Bash(a * b:*)")
        ),
        ({"deny": ["read(.env)"]}, ["unknown-tool"]),
        ({"allow": ["Read(a/b)"], "deny": ["Read(./a/**)"]}, ["permission-hidden"]),
        ({"allow": ["mcp__a__b"], "ask": ["mcp__a"]}, ["permission-hidden"]),
        ({"allow": ["Bash(gitk)", "Read"], "deny": ["Bash(git:*)", "Read(.env)"]}, []),
        ({"deny": ["Write(.env)", "Edit(.env)", "Write(*)", "mcp__*", "Edit(/src/**)", "Read(~/a)"]}, []),
        (
            {
                "allow": [
                    "Bash(npm run test:*)",
                    "mcp__a__*",
                    "WebFetch(*)",
                    "Kettle(a)",
                    "Bash(command -v:*)",
                ]
            },
            [],
        ),
    ],
)
def test_permissions(permissions, expected, found):
    assert found({SETTINGS: {"permissions": permissions}}) == expected


@pytest.mark.parametrize(
    "events",
    [
        {"Stop": [DATE]},
        {"Stop": DATE},
        {"Stop": "date"},
        {"Stop": ["date"]},
        {"Stop": {"hooks": [DATE]}},
        {"Stop": [{"hooks": DATE}]},
        {"Stop": [{"hooks": ["date"]}]},
        {"Stop": [{"hooks": [{"command": "date"}]}]},
        {"Stop": [{"hooks": [{"type": "Command", "command": "date"}]}]},
        {"Stop": [{"matcher": None, "hooks": [DATE]}]},
        {"stop": [{"hooks": [DATE]}]},
        [{"event": "Stop", "command": "date"}],
    ],
)
def test_each_wrong_shape_is_mended(events, fixed):
    assert json.loads(fixed({SETTINGS: {"hooks": events}}, SETTINGS)) == RIGHT


@pytest.mark.parametrize(
    ("before", "path", "after"),
    [
        (PLUGIN | {HOOKS: RIGHT["hooks"]}, HOOKS, RIGHT),
        (PLUGIN | {HOOKS: {"description": "a", **RIGHT["hooks"]}}, HOOKS, {"description": "a", **RIGHT}),
        (
            {SETTINGS: {"hooks": {"stop": [{"hooks": []}], **RIGHT["hooks"]}}},
            SETTINGS,
            {"hooks": {"Stop": [{"hooks": [DATE]}, {"hooks": []}]}},
        ),
        (
            {SETTINGS: hooks(event="PreToolUse", matcher=["Edit", "Write"])},
            SETTINGS,
            hooks(event="PreToolUse", matcher="Edit|Write"),
        ),
        (
            {SETTINGS: hooks(event="SessionStart", matcher="Startup|resume")},
            SETTINGS,
            hooks(event="SessionStart", matcher="startup|resume"),
        ),
        (plugin(f"sh {ROOT}/a.sh é", {"a.sh": ""}), HOOKS, hooks(f'sh "{ROOT}/a.sh" é')),
        (plugin(f"wc {ROOT}/*.md"), HOOKS, hooks(f'wc "{ROOT}"/*.md')),
        (plugin("sh ./a.sh", {"a.sh": ""}), HOOKS, hooks(f'sh "{ROOT}/a.sh"')),
        (
            {".mcp.json": {"mcpServers": {"a": {"url": "https://example.invalid/sse"}}}},
            ".mcp.json",
            {"mcpServers": {"a": {"type": "sse", "url": "https://example.invalid/sse"}}},
        ),
    ],
)
def test_fixes_in_json(before, path, after, fixed):
    assert json.loads(fixed(before, path)) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"wc {ROOT}/a # mine", f'wc "{ROOT}/a" # mine'),
        (f'"wc {ROOT}/a"', f"""'wc "{ROOT}/a"'"""),
        (f">-\n            wc {ROOT}/a", f'>-\n            wc "{ROOT}/a"'),
    ],
)
def test_a_path_in_frontmatter_is_quoted(before, after, fixed):
    def page(command):
        return skill(
            more=f"hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: {command}\n"
        )

    assert fixed(PLUGIN | {"skills/a/SKILL.md": page(before)}, "skills/a/SKILL.md") == page(after)


def test_the_tool_fix_keeps_specifiers_and_comments(fixed):
    path = ".claude/skills/a/SKILL.md"
    text = fixed({path: skill(more="allowed-tools:\n  - bash(bash a) # bash\n  - web_fetch\n")}, path)
    assert text == skill(more="allowed-tools:\n  - Bash(bash a) # bash\n  - WebFetch\n")


def test_the_line_ending_fix(fixed):
    assert fixed(plugin(f'"{ROOT}/a"', {"a": Script("#!/bin/sh\r\ndate\r\n")}), "a") == "#!/bin/sh\ndate\n"


def test_known_names_silence_the_advice(context):
    files = {HOOKS: hooks(event="KettleBoiled"), "agents/a.md": agent(more="tools: Kettle\n")}
    names = {"hook-event", "unknown-tool"}
    assert names <= {finding.rule for finding in run_rules(context(files))}
    told = context({}, known_events=frozenset({"KettleBoiled"}), known_tools=frozenset({"Kettle"}))
    assert names.isdisjoint(finding.rule for finding in run_rules(told))


def test_on_a_known_machine_only_unset_variables_are_named(context):
    server = {"command": "date", "env": {"A": "${ROOM}-private", "B": "${CUP}", "C": ROOT}}
    findings = run_rules(context({".mcp.json": {"kettle": server}}, variables={"CUP": "blue"}))
    (finding,) = (finding for finding in findings if finding.rule == "mcp-variable")
    assert finding.severity == "warning"
    assert "`ROOM`" in finding.problem
    assert not any(word in finding.message for word in ("CUP", "blue", "private"))


def test_a_flat_hook_in_frontmatter_is_nested(fixed):
    start = "hooks:\n  PostToolUse:\n    - matcher: Bash\n"
    before = "      command: |\n        date\n\n        true\n      once: true\n"
    after = "      hooks:\n        - type: command\n" + textwrap.indent(before, "    ")
    path, end = ".claude/skills/a/SKILL.md", "model: opus\n"
    assert fixed({path: skill(more=start + before + end)}, path) == skill(more=start + after + end)


def test_a_script_in_both_a_plugin_and_the_settings_runs_twice(context, tmp_path):
    settings = hooks('sh "$CLAUDE_PROJECT_DIR"/a.sh')
    made = context({HOOKS: hooks(f'sh "{ROOT}/a.sh"'), SETTINGS: settings, "a.sh": ""})
    add_settings_file(
        made.inventory, made.reader, str(tmp_path / SETTINGS), Origin(Scope.PROJECT, str(tmp_path))
    )
    assert [finding.rule for finding in run_rules(made) if finding.severity != "info"] == ["hook-duplicate"]
