"""The same few faults, in the many forms in which people write hooks. Each has a sound twin."""

import pytest
from trees import build, hooks

from cchealth import check

RUNNERS = {"sh": "bash", "py": "python3", "js": "node", "mjs": "node", "ts": "npx tsx"}
PLUGIN = {".claude-plugin/plugin.json": {"name": "tea"}}
PY = "import json, sys\nevent = json.load(sys.stdin)\nbad = 'coffee' in event['tool_input']['command']\n"
JS = "const event = JSON.parse(require('fs').readFileSync(0, 'utf8'));\n"
SH = "if jq -r .tool_input.command | grep -q coffee; then\n"


def found(folder, files, event="PreToolUse"):
    """The rules that a plugin breaks, whose one hook runs the first of these files."""
    name = next(iter(files))
    command = f'{RUNNERS[name.partition(".")[2]]} "${{CLAUDE_PLUGIN_ROOT}}/hooks/{name}"'
    config = hooks(command, event, "Bash" if "Tool" in event else None)
    scripts = {f"hooks/{name}": text for name, text in files.items()}
    return [
        each.rule for each in check(build(folder, {**PLUGIN, "hooks/hooks.json": config, **scripts})).findings
    ]


def filled(files, word):
    return {name: text.replace("WORD", word) for name, text in files.items()}


READERS = [
    {
        "h.ts": "interface E {a: string}\nconst e = (await Bun.stdin.json()) as E;\n"
        "const f = (x: E) => x!.WORD; f(e);"
    },
    {"h.ts": "(await new Response(Deno.stdin.readable).json()).WORD"},
    {"h.mjs": "import {text} from 'node:stream/consumers';\nJSON.parse(await text(process.stdin)).WORD"},
    {
        "h.js": "class G { constructor() { this.e = JSON.parse(require('fs').readFileSync(0)) }\n"
        "run() { this.e.WORD } }\nnew G().run()"
    },
    {
        "h.js": "require('./io').read().WORD",
        "io.js": JS + "function read() { return event }\n"
        "module.exports = {read};\nif (require.main === module) event.params",
    },
    {"h.py": "import json\njson.loads(input())['WORD']"},
    {
        "h.py": "import json, sys\nclass G:\n    def __init__(self):\n        self.e = json.load(sys.stdin)\n"
        "    def run(self):\n        self.e['WORD']\nG().run()"
    },
    {
        "h.py": "from common import read\nread()['WORD']",
        "common.py": "import json, sys\ndef read():\n    return json.load(sys.stdin)",
    },
    {"h.sh": "E=$(cat) python3 -c \"import json, os; json.loads(os.environ['E'])['WORD']\""},
    {"h.sh": "export E=$(cat)\nnode -e 'JSON.parse(process.env.E).WORD'"},
    {"h.sh": """grep -o '"WORD" *: *{[^}]*}'"""},
    {"h.sh": 'cd "$CLAUDE_PLUGIN_ROOT/hooks"\ncat | node m.js', "m.js": JS + "event.WORD"},
]


@pytest.mark.parametrize("files", READERS)
def test_the_input_is_followed(tmp_path, files):
    assert found(tmp_path / "a", filled(files, "toolInput")) == ["hook-input"]
    assert found(tmp_path / "b", filled(files, "tool_input")) == []


@pytest.mark.parametrize(
    ("rule", "files", "bad", "good"),
    [
        ("hook-input", {"h.py": PY + "event['tool_name'] == 'WORD'"}, "bash", "Bash"),
        ("hook-input", {"h.sh": '[ "$(jq -r .tool_name)" = WORD ]'}, "bash", "Bash"),
        (
            "hook-input",
            {"h.sh": "python3 - <<'E'\nimport json, sys\njson.load(WORD)\nE"},
            "sys.stdin",
            "open('a')",
        ),
        ("hook-output", {"h.py": PY + "print(WORD({'decision': 'block'}))"}, "dict", "json.dumps"),
        ("hook-output", {"h.sh": SH + """echo '{"decision": "block"}' WORD\nfi"""}, ">&2", ""),
        ("hook-output", {"h.sh": SH + "echo '{WORD}'\nfi"}, '"block": true', '"decision": "block"'),
        (
            "hook-output",
            {"h.sh": """echo '{"WORD": {"hookEventName": "PreToolUse"}}'"""},
            "hook_specific_output",
            "hookSpecificOutput",
        ),
        ("hook-guard-exit", {"h.py": PY + "sys.exit(WORD if bad else 0)"}, "1", "2"),
        (
            "hook-guard-exit",
            {"h.py": PY + "if bad:\n    print('WORD')\nsys.exit(1 if bad else 0)"},
            "No",
            "Warning",
        ),
        (
            "hook-guard-exit",
            {"h.js": JS + "if (/x/.test(event.tool_input.command)) throw new Error('WORD')"},
            "Blocked",
            "Can not log it",
        ),
        (
            "hook-guard-exit",
            {"h.py": PY + "if bad:\n    sys.exit(WORD)\nprint('{\"continue\": true}')"},
            "1",
            "2",
        ),
        ("hook-text-unseen", {"h.sh": SH + "echo 'Tea only' WORD\nexit 2\nfi"}, "", ">&2"),
        ("hook-text-unseen", {"h.sh": "echo 'WORD'"}, "Now run the tests.", "Please install jq."),
        ("hook-variable", {"h.js": "process.env.WORD"}, "TOOL_INPUT_command", "TOOL_COLOUR"),
        ("hook-variable", {"h.sh": 'WORD\ncat "$PLUGIN_ROOT/menu.md"'}, ":", "PLUGIN_ROOT=/opt"),
        (
            "script-import",
            {"h.sh": 'WORD\nexec node "$CLAUDE_PLUGIN_ROOT/dist/m.js"'},
            ":",
            "[ -d dist ] || exit 0",
        ),
        ("script-import", {"h.js": "console.log({a: require('WORD')})"}, "./gone", "fs"),
        ("script-import", {"h.mjs": "import './WORD'", "pot.js": ""}, "pot", "pot.js"),
        (
            "script-import",
            {
                "h.py": "import sys\nsys.path.insert(0, HERE)\nimport lib.WORD",
                "lib/__init__.py": "",
                "lib/pot.py": "",
            },
            "gone",
            "pot",
        ),
        (
            "hook-output",
            {"h.sh": """echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "WORD": {}}}'"""},
            "modifiedInput",
            "updatedInput",
        ),
        (
            "hook-guard-exit",
            {"h.ts": JS + "enum C {No = WORD}\nif (/x/.test(event.tool_input.command)) process.exit(C.No)"},
            "1",
            "2",
        ),
        (
            "hook-guard-exit",
            {"h.sh": "ls | while read f; do echo Blocked >&2; exit 2; done WORD\nexit 0"},
            "",
            "|| exit 2",
        ),
        (
            "hook-guard-exit",
            {"h.sh": 'WORD\npython3 "$(dirname "$0")/m.py"\nexit 0', "m.py": PY + "if bad:\n    sys.exit(2)"},
            ":",
            "set -eu",
        ),
        ("script-import", {"h.sh": '. "$CLAUDE_PLUGIN_ROOT/../shared.sh" WORD'}, "", "|| true"),
        ("script-import", {"h.sh": 'node "$(dirname "$0")/m.js"', "m.js": "require('WORD')"}, "./gone", "fs"),
    ],
)
def test_a_fault_and_its_twin(tmp_path, rule, files, bad, good):
    assert found(tmp_path / "a", filled(files, bad)) == [rule]
    assert found(tmp_path / "b", filled(files, good)) == []


def test_a_log_is_no_way_out_of_a_stop_hook(tmp_path):
    script = {"h.sh": "WORD\nmake lint > lint.log || exit 2"}
    assert found(tmp_path / "a", filled(script, ":"), "Stop") == ["hook-stop-loop"]
    assert found(tmp_path / "b", filled(script, "[ -f lint.log ] && exit 0"), "Stop") == []


@pytest.mark.parametrize("name", ["event.get('hook_event_name', '')", "event.get('hook_event_name') or ''"])
def test_a_default_for_the_events_name_is_never_used(tmp_path, name):
    reply = "{'hookSpecificOutput': {'hookEventName': 'PreToolUse'}}"
    script = f"import json, sys\nevent = json.load(sys.stdin)\nif ({name}) == 'PreToolUse':\n"
    assert found(tmp_path, {"h.py": f"{script}    print(json.dumps({reply}))"}, "Stop") == []


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        ('wc "$FILE_PATH"', ["hook-variable"]),
        ("wc {{tool_input.file_path}}", ["hook-variable"]),
        ('jq -r .tool_input.file_path | { read -r FILE_PATH; wc "$FILE_PATH"; }', []),
        ("docker ps --format '{{.Names}}'", []),
    ],
)
def test_a_placeholder_that_nothing_fills(tmp_path, command, rules):
    tree = build(tmp_path, {".claude/settings.json": hooks(command, "PostToolUse", "Edit")})
    assert [each.rule for each in check(tree).findings] == rules


@pytest.mark.parametrize(("matcher", "is_twice"), [("Edit|Write", True), ("", True), ("Read", False)])
def test_one_script_under_matchers_that_overlap(tmp_path, matcher, is_twice):
    files = {
        ".claude/settings.json": hooks('sh "$CLAUDE_PROJECT_DIR/log.sh"', "PostToolUse", "Edit"),
        ".claude/settings.local.json": hooks("sh log.sh", "PostToolUse", matcher),
        "log.sh": "date >> log\n",
    }
    assert ("hook-duplicate" in [each.rule for each in check(build(tmp_path, files)).findings]) is is_twice


PRINTS_FLAG = "on=$(python3 -c \"import json, sys; print(json.load(sys.stdin).get('stop_hook_active'))\")\n"


@pytest.mark.parametrize(
    ("event", "rule", "script", "bad", "good"),
    [
        (
            "Stop",
            "hook-stop-loop",
            '[ "WORD" = true ] && exit 0\nexit 2',
            "$STOP_HOOK_ACTIVE",
            "$(jq .stop_hook_active)",
        ),
        ("Stop", "hook-stop-loop", PRINTS_FLAG + '[ "$on" = WORD ] && exit 0\nexit 2', "true", "True"),
        ("Stop", "hook-text-unseen", "echo 'WORD'", "Before you finish, rinse the pot.", "Rinsed."),
        ("SessionStart", "hook-text-unseen", "echo 'You must warm the pot.' WORD", ">&2", ""),
        ("PostToolUse", "hook-guard-exit", SH + "echo 'WORD' >&2\nexit 2\nfi", "Blocked", "Log the coffee"),
        (
            "PermissionRequest",
            "hook-output",
            "echo '{WORD}'",
            '"decision": "approve"',
            '"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}',
        ),
    ],
)
def test_a_fault_of_one_event(tmp_path, event, rule, script, bad, good):
    assert found(tmp_path / "a", filled({"h.sh": script}, bad), event) == [rule]
    assert found(tmp_path / "b", filled({"h.sh": script}, good), event) == []


@pytest.mark.parametrize(
    ("event", "field", "meant"),
    [
        ("PreToolUse", "tool.input.command", "tool_input"),
        ("PreToolUse", "tool.name", "tool_name"),
        ("PostToolUse", "stdout", "tool_response.stdout"),
    ],
)
def test_the_advice_names_the_field_that_was_meant(tmp_path, event, field, meant):
    tree = build(tmp_path, {".claude/settings.json": hooks(f"jq .{field}", event, "Bash")})
    assert [each.message.rpartition(" ")[2] for each in check(tree).findings] == [f"`{meant}`."]


@pytest.mark.parametrize(("listed", "rules"), [("", ["script-import"]), ('"pyyaml"', [])])
def test_uv_installs_only_what_a_script_lists(tmp_path, listed, rules):
    files = {
        ".claude/settings.json": hooks('uv run "$CLAUDE_PROJECT_DIR/h.py"', "SessionStart"),
        "h.py": f"# /// script\n# dependencies = [{listed}]\n# ///\nimport yaml\n",
    }
    assert [each.rule for each in check(build(tmp_path, files)).findings] == rules


@pytest.mark.parametrize(
    ("ignored", "rules"), [("h.js", ["script-import"]), ("m.js", ["script-import"]), ("tmp", [])]
)
def test_an_installed_plugin_lacks_what_git_ignores(tmp_path, ignored, rules):
    build(tmp_path, {".git/HEAD": "ref: refs/heads/main\n", ".gitignore": ignored})
    assert found(tmp_path, {"h.js": "require('./m.js')", "m.js": ""}) == rules


def test_one_script_by_two_shells_runs_twice(tmp_path):
    files = {
        ".claude/settings.json": hooks('sh "$CLAUDE_PROJECT_DIR/log.sh"', "Stop"),
        ".claude/settings.local.json": hooks('bash "$CLAUDE_PROJECT_DIR/log.sh"', "Stop"),
        "log.sh": "date >> log\n",
    }
    assert [each.rule for each in check(build(tmp_path, files)).findings] == ["hook-duplicate"]
