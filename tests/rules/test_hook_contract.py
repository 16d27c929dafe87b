"""What a hook's code reads, prints and imports, against the contract with the client."""

import json
import random
from pathlib import Path

import pytest
from trees import build, hooks, serious

from cchealth import check

RUNNERS = {"sh": "bash", "py": "python3", "js": "node"}
PLUGIN = {".claude-plugin/plugin.json": {"name": "tea"}}
PY = "import json, os, sys\nevent = json.load(sys.stdin)\n"
JS = "const event = JSON.parse(require('fs').readFileSync(0, 'utf8'));\n"
ANSWERS = list(
    map(json.loads, (Path(__file__).parents[2] / "oracle/contract.jsonl").read_text().splitlines())
)[1:]


@pytest.fixture
def checked(tmp_path):
    """A plugin with one hook, which runs this script."""

    def run(language, script, event="PreToolUse", matcher="Bash", files=(), **fields):
        command = f'{RUNNERS[language]} "${{CLAUDE_PLUGIN_ROOT}}/hooks/h.{language}"'
        config = hooks(command, event, matcher if "Tool" in event else None, **fields)
        return check(
            build(
                tmp_path, {**PLUGIN, "hooks/hooks.json": config, f"hooks/h.{language}": script, **dict(files)}
            )
        )

    return run


READS = [
    ("sh", "line=$(jq -r .FIELD)"),
    ("sh", "input=$(cat)\nline=$(echo \"$input\" | jq -r '.FIELD // empty')"),
    ("sh", "read -r input\njq -r '.FIELD | ascii_downcase' <<<\"$input\""),
    ("sh", 'input="$(</dev/stdin)"\nget() { printf %s "$input" | jq -r "$1"; }\nline=$(get .FIELD)'),
    ("sh", 'jq -e \'select(.FIELD | test("x")) | "\\(.cwd)"\' >/dev/null'),
    ("sh", "line=$(python3 -c \"import json,sys; print(json.load(sys.stdin)['PATH'])\")"),
    ("sh", "line=$(node -e \"console.log(JSON.parse(require('fs').readFileSync(0)).FIELD)\")"),
    ("sh", 'input=$(cat)\nn=$((10#$1))\necho "$input" | jq .FIELD'),
    ("py", PY + "event['PATH']"),
    (
        "py",
        "import json, sys\ndef read():\n    try:\n        return json.loads(sys.stdin.read())\n"
        "    except ValueError:\n        return {}\ndef main(e):\n    e['PATH']\nmain(read())",
    ),
    (
        "py",
        "from json import loads\nfrom sys import stdin\nraw = stdin.read().strip()\n"
        "(loads(raw) if raw else {})['PATH']",
    ),
    ("js", JS + "event?.FIELD"),
    (
        "js",
        "require('readline').createInterface({input: process.stdin}).on('line', l => JSON.parse(l).FIELD)",
    ),
    ("js", "let d = '';\nprocess.stdin.on('data', c => d += c).on('end', () => { JSON.parse(d).FIELD });"),
    (
        "js",
        "main();\nasync function main() { const c = []; for await (const x of process.stdin) c.push(x);\n"
        "JSON.parse(Buffer.concat(c).toString()).FIELD }",
    ),
    (
        "js",
        "const read = () => new Promise(done => { let d = ''; process.stdin.on('data', c => { d += c });\n"
        "process.stdin.on('end', () => done(JSON.parse(d))) });\nread().then(e => e.FIELD);",
    ),
    ("js", "import { readFileSync as read } from 'node:fs';\nJSON.parse(read('/dev/stdin')).FIELD"),
]


def reading(script, field):
    return script.replace("FIELD", field).replace("PATH", "']['".join(field.split(".")))


@pytest.mark.parametrize(("language", "script"), READS)
def test_the_value_is_followed_from_standard_input(checked, language, script):
    (finding,) = checked(language, reading(script, "command")).findings
    assert (finding.rule, finding.cure) == ("hook-input", "Read `tool_input.command`.")
    assert not checked(language, reading(script, "tool_input.command")).findings


@pytest.mark.parametrize(
    ("event", "matcher", "field", "cure"),
    [
        ("PreToolUse", "Write", "toolInput.file_path", "`tool_input`"),
        ("PreToolUse", "Edit|Write", "tool_input.path", "`tool_input.file_path`"),
        ("PreToolUse", "Edit", "tool_input.content", "`tool_input.new_string`"),
        ("PreToolUse", "Bash", "tool_input.file_path", "`command`"),
        ("PreToolUse", "Bash", "tool_response", "`tool_input`"),
        ("PostToolUse", "Bash", "tool_output", "`tool_response`"),
        ("PostToolUse", "Bash", "tool_response.exit_code", "`PostToolUseFailure`"),
        ("UserPromptSubmit", None, "user_prompt", "`prompt`"),
        ("SubagentStop", None, "subagent_type", "`agent_type`"),
        ("Stop", None, "tool_input.file_path", "`last_assistant_message`"),
    ],
)
def test_a_field_that_is_never_there(checked, event, matcher, field, cure):
    (finding,) = checked("js", f"{JS}event.{field}", event, matcher).findings
    assert finding.rule == "hook-input"
    assert "Line 2 of `h.js`" in finding.problem
    assert cure in finding.cure


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("sh", "jq -r '.tool_input.command // .command'"),
        ("sh", "jq -r .command settings.json; cat notes.json | jq .command; jq -n .command"),
        ("sh", "jq .tool_input | jq .command"),
        ("sh", "jq 'def f: .command; .tool_input | f'"),
        ("sh", 'i=$(cat)\ncase $(jq -r .hook_event_name <<<"$i") in Stop) jq .message <<<"$i";; esac'),
        ("sh", "a=$(cat)\ncat >/dev/null"),
        ("py", PY + "event.get('tool_input', event).get('command')"),
        ("py", PY + "event = event['tool_input']\nevent['command']"),
        ("py", PY + "event['command'] = 1\nevent['command']"),
        ("py", PY + "def f(event):\n    return event['command']\nf(json.load(open('x')))"),
        ("py", PY + "[event['command'] for event in load()]"),
        ("py", PY + "if event['hook_event_name'] == 'UserPromptSubmit':\n    event['user_prompt']"),
        ("py", PY + "event.get('tool_name')\nevent.get('toolName')"),
        ("js", JS + "{ const event = load(); event.command }"),
        ("js", JS + "const { tool_input: { command } = {} } = event; command.length; event.cwd.length"),
        ("js", JS + "event.hasOwnProperty('x'); rules.forEach(event => event.command)"),
    ],
)
def test_a_sound_read_is_left_alone(checked, language, script):
    assert not checked(language, script).findings


def test_destructuring_is_a_read(checked):
    assert serious(checked("js", JS + "const { toolName } = event;")) == ["hook-input"]


def test_input_is_there_only_once(checked):
    (finding,) = checked("sh", "a=$(jq .tool_name)\nb=$(jq .tool_input)").findings
    assert "a second time" in finding.problem


def test_a_script_may_serve_two_events(tmp_path):
    command = 'bash "$CLAUDE_PROJECT_DIR/h.sh"'
    config = {"hooks": hooks(command, "Stop")["hooks"] | hooks(command, "Notification")["hooks"]}
    assert not check(build(tmp_path, {".claude/settings.json": config, "h.sh": "jq .message"})).findings


@pytest.mark.parametrize(("count", "rules"), [(2, {"hook-input"}), (40, set())])
def test_a_launcher_of_many_hooks_is_not_followed(tmp_path, count, rules):
    handlers = [{"type": "command", "command": f'sh "$CLAUDE_PROJECT_DIR/h.sh" {n}'} for n in range(count)]
    files = {".claude/settings.json": {"hooks": {"Stop": [{"hooks": handlers}]}}, "h.sh": "jq .message"}
    assert set(serious(check(build(tmp_path, files)))) == rules


def test_a_wrapper_is_followed_into_its_script(checked):
    wrapper = 'here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)\nexec python3 "$here/real.py"'
    (finding,) = checked("sh", wrapper, files={"hooks/real.py": PY + "event['command']"}).findings
    assert "`real.py`" in finding.problem


@pytest.mark.parametrize(
    "answer",
    [each for each in ANSWERS if isinstance(each["stdout"], dict) and not each["handler"]],
    ids=lambda each: f"{each['event']}-{each['id']}",
)
def test_output_is_judged_as_the_client_was_recorded_to(checked, answer):
    script = f"echo '{json.dumps(answer['stdout'])}'\nexit {answer['exit']}"
    is_found = "hook-output" in serious(checked("sh", script, answer["event"]))
    is_ignored = (
        answer["id"] in ("context-on-top", "deny-on-top", "block-inside", "deny") and not answer["model_sees"]
    )
    if answer["event"] == "PermissionRequest" and "decision" in answer["stdout"]:
        is_ignored = not answer["made"] and not answer["model_sees"]
    assert is_found == ((answer["rejected"] or is_ignored) and answer["exit"] != 2)


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("sh", 'cat <<EOF\n{"hookSpecificOutput": {KEY"additionalContext": $(date | jq -R .)}}\nEOF'),
        ("sh", 'printf \'{"hookSpecificOutput": {KEY"additionalContext": "%s"}}\\n\' "$(date)"'),
        ("sh", "jq -n --arg t \"$(date)\" '{hookSpecificOutput: {KEYadditionalContext: $t}}'"),
        (
            "py",
            'import json\nout = {}\nout["hookSpecificOutput"] = {KEY"additionalContext": "x"}\n'
            "print(json.dumps(out))",
        ),
        (
            "py",
            'import json, sys\njson.dump(dict(hookSpecificOutput={KEY"additionalContext": "x"}), sys.stdout)',
        ),
        (
            "js",
            "const say = o => process.stdout.write(JSON.stringify(o) + '\\n');\n"
            "say({hookSpecificOutput: {KEYadditionalContext}})",
        ),
    ],
)
def test_output_is_followed_however_it_is_built(checked, language, script):
    assert serious(checked(language, script.replace("KEY", ""))) == ["hook-output"]
    assert not checked(language, script.replace("KEY", '"hookEventName": "PreToolUse", ')).findings


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("sh", 'echo \'{"decision": "deny"}\' >>log; echo \'{"decision": "deny"}\' | logger'),
        (
            "py",
            "import json\no = {'permissionDecision': 'deny'}\no['hookEventName'] = 'PreToolUse'\n"
            "print(json.dumps({'hookSpecificOutput': o}))",
        ),
        ("js", "console.log(JSON.stringify({hookSpecificOutput: {...base(), permissionDecision: 'deny'}}))"),
        ("js", "const o = {}; fill(o); console.log(JSON.stringify({hookSpecificOutput: o}))"),
        ("js", "console.log(JSON.stringify(process.env.GEMINI ? {decision: 'deny'} : {decision: 'block'}))"),
    ],
)
def test_sound_output_is_left_alone(checked, language, script):
    assert not checked(language, script).findings


def test_text_before_the_json_voids_it(checked):
    script = 'echo Checking STREAM\necho \'{"decision": "block"}\''
    assert serious(checked("sh", script.replace("STREAM", ""))) == ["hook-output"]
    assert not checked("sh", script.replace("STREAM", ">&2")).findings


@pytest.mark.parametrize(
    ("ending", "rules"), [(" || true", ["hook-guard-exit"]), (" || exit 2", []), ("", [])]
)
def test_a_swallowed_exit_code_blocks_nothing(tmp_path, ending, rules):
    config = hooks('sh "$CLAUDE_PROJECT_DIR/h.sh"' + ending, "PreToolUse")
    guard = "if jq .tool_input.command | grep -q coffee; then exit 2; fi"
    assert serious(check(build(tmp_path, {".claude/settings.json": config, "h.sh": guard}))) == rules


def test_nobody_waits_for_an_async_guard(checked):
    assert serious(checked("sh", "exit 2", **{"async": True})) == ["hook-output"]


@pytest.mark.parametrize(
    ("language", "script"),
    [
        (
            "sh",
            'c=$(jq -r .tool_input.command)\ncase "$c" in *coffee*) echo "Tea only" >&2; exit CODE;; esac',
        ),
        ("sh", "jq -r .tool_input.command | grep -q coffee && exit CODE\nexit 0"),
        (
            "py",
            PY + "def bad(c):\n    if 'coffee' in c:\n        return True\n    return False\n"
            "def main():\n    if bad(event['tool_input']['command']):\n        return CODE\n"
            "    return 0\nsys.exit(main())",
        ),
        (
            "js",
            JS + "if (/coffee/.test(event.tool_input.command)) process.exitCode = CODE",
        ),
    ],
)
def test_exit_1_blocks_nothing(checked, language, script):
    assert serious(checked(language, script.replace("CODE", "1"))) == ["hook-guard-exit"]
    assert not checked(language, script.replace("CODE", "2")).findings


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("sh", 'c=$(jq -r .tool_input.command)\n[ -z "$c" ] && exit 1\ncommand -v tea || exit 1'),
        (
            "py",
            "import json, sys\ntry:\n    json.load(sys.stdin)\nexcept ValueError:\n"
            "    print('Rejected')\n    sys.exit(1)",
        ),
        ("py", PY + "if 'coffee' in event['tool_input']['command']:\n    sys.exit('Warning: coffee')"),
        ("py", PY + "if not event['tool_input']:\n    sys.exit(1)"),
    ],
)
def test_exit_1_for_an_error_is_left_alone(checked, language, script):
    assert not checked(language, script).findings


@pytest.mark.parametrize(
    ("event", "script", "rules"),
    [
        ("PostToolUse", "echo 'Remember to log it.'", ["hook-text-unseen"]),
        ("PreToolUse", "echo 'Tea only'; exit 2", ["hook-text-unseen"]),
        ("PostToolUse", "echo 'Formatted 3 files'", []),
        ("SessionStart", "echo 'Remember to log it.'", []),
        ("PostToolUse", "echo 'Remember to log it.' >&2; exit 2", []),
        ("PreToolUse", "exec >&2; echo 'Tea only'; exit 2", []),
        ("PreToolUse", "{ echo 'Tea only'; } >&2; exit 2", []),
        ("Stop", "echo Rinse >&2; exit 2", ["hook-stop-loop"]),
        ("SubagentStop", "make test >&2 || exit 2", ["hook-stop-loop"]),
        ("Stop", "jq -e .stop_hook_active >/dev/null && exit 0; exit 2", []),
        ("Stop", "[ -f once ] && exit 0; touch once; exit 2", []),
        ("Stop", "make test", []),
        ("Stop", "make test || { echo 'Fix the tests before stopping' >&2; exit 1; }", ["hook-guard-exit"]),
        ("SessionStart", "echo 'Note for Claude: warm the pot' >&2", ["hook-text-unseen"]),
        ("PostToolUse", """echo '{"systemMessage": "Claude, log it."}'""", ["hook-text-unseen"]),
        ("PostToolUse", """echo '{"systemMessage": "Remember to log it."}'""", []),
        ("PostToolUse", 'file="$1"\nwc "$file"', ["hook-input"]),
        ("PostToolUse", 'file="${1:-$(jq -r .tool_input.command)}"\nwc "$file"', []),
    ],
)
def test_what_the_model_is_told(checked, event, script, rules):
    assert serious(checked("sh", script, event)) == rules


@pytest.mark.parametrize(
    ("language", "script", "files", "severity"),
    [
        ("js", "require('./blends')", {}, "error"),
        ("js", "require('./blends')", {"hooks/blends/index.js": ""}, None),
        ("js", "import './a.js'", {"hooks/a.js": "export * from '../lib/b.js'"}, "error"),
        ("js", "try { require('./blends') } catch {}; require('node:fs'); require('fs/promises')", {}, None),
        ("js", "require('../dist/blends')", {}, None),
        ("js", "require('yaml')", {"package.json": {"dependencies": {"yaml": "2"}}}, "warning"),
        (
            "js",
            "require('yaml')",
            {"package.json": {"dependencies": {"yaml": "2"}}, "yarn.lock": ""},
            "warning",
        ),
        ("js", "require('yaml')", {"package.json": {"dependencies": {"yaml": "2"}}, "bun.lock": ""}, None),
        ("js", "require('@tea/pot/lid')", {"node_modules/@tea/pot/lid.js": ""}, None),
        ("py", "from blends import green", {}, "warning"),
        ("py", "import os, blends", {"hooks/blends.py": ""}, None),
        ("py", "import yaml", {"requirements.txt": "pyyaml"}, "info"),
        ("py", "import sys\nsys.path.insert(0, x)\nimport blends", {}, None),
        ("py", "try:\n    import yaml\nexcept ImportError:\n    pass", {}, None),
        ("sh", '. "${0%/*}/lib.sh"', {}, "warning"),
        ("sh", 'source "$CLAUDE_PLUGIN_ROOT/lib.sh"', {"lib.sh": ""}, None),
        ("sh", 'f="$CLAUDE_PLUGIN_ROOT/lib.sh"\n[ -f "$f" ] && . "$f"\n. "$f" || true', {}, None),
    ],
)
def test_what_a_script_needs_must_be_shipped(checked, language, script, files, severity):
    found = [
        (each.rule, each.severity) for each in checked(language, script, "SessionStart", files=files).findings
    ]
    assert found == ([("script-import", severity)] if severity else [])


@pytest.mark.parametrize(
    ("language", "script", "rules"),
    [
        ("sh", 'wc "$CLAUDE_EDITED_FILE"', ["hook-variable"]),
        ("sh", 'notify "$CLAUDE_NOTIFY_URL" "$CLAUDE_ENV_FILE" "$CLAUDE_CODE_SESSION_ID"', []),
        ("py", "import os\nos.environ.get('CLAUDE_TOOL_INPUT', '{}')", ["hook-variable"]),
        ("js", "process.env.CLAUDE_FILE_PATH", ["hook-variable"]),
        ("py", PY + "event or os.getenv('CLAUDE_TOOL_INPUT')", []),
    ],
)
def test_a_guessed_variable(checked, language, script, rules):
    assert serious(checked(language, script)) == rules


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        ('sh "${PLUGIN_ROOT}/h.sh"', ["hook-variable"]),
        ('sh "$CURSOR_PLUGIN_ROOT/h.sh"', ["hook-variable"]),
        ('sh "${PLUGIN_ROOT:-$CLAUDE_PLUGIN_ROOT}/h.sh"', []),
        ('sh "$CLAUDE_PROJECT_DIR/h.sh"', ["hook-script-missing"]),
        ('sh "$CLAUDE_PROJECT_DIR/theirs.sh"', []),
    ],
)
def test_a_plugin_finds_its_own_folder(tmp_path, command, rules):
    assert (
        serious(check(build(tmp_path, {**PLUGIN, "hooks/hooks.json": hooks(command), "h.sh": ""}))) == rules
    )


@pytest.mark.parametrize(
    ("matcher", "condition", "words"),
    [
        ("Edit|Write", "Edit(src/**)", "when `Write`"),
        ("Write", "Edit(src/**)", "leaves out"),
        ("Edit|Write", "Edit(src/**)|Write(src/**)", "one rule"),
        ("Edit|Write", "Edit|Write", "one rule"),
        ("Skill", "Skill(brew)", "can't look into"),
        ("Edit", "Edit(src/**)", None),
        (None, "Bash(git log | head)", None),
    ],
)
def test_a_condition_that_cannot_match(checked, matcher, condition, words):
    found = checked("sh", "date", matcher=matcher, **{"if": condition}).findings
    assert [words in each.problem for each in found] == [True] * bool(words)


def test_a_broken_guard_fails_and_a_lesser_fault_costs_a_grade(checked):
    def grade(script):
        return checked("sh", script).components[0].grade

    assert grade("jq .tool_input.command | grep -q x && exit 2") == "A"
    assert grade("jq .command >>log") == "B"
    assert grade("jq .command | grep -q x && exit 2") == "F"


@pytest.mark.parametrize("seed", range(3))
def test_no_cut_or_spliced_script_makes_a_rule_fail(checked, seed):
    chance = random.Random(seed)
    for language, script in READS:
        other = chance.choice([text for kind, text in READS if kind == language])
        cut = script[: chance.randrange(len(script))] + other[chance.randrange(len(other)) :]
        assert "rule-failed" not in serious(checked(language, cut))


@pytest.mark.parametrize(
    ("language", "script"),
    [
        ("sh", "f() { f; f; f; f; }\nf"),
        ("sh", 'bash "$0"; . "$0"'),
        ("sh", "a=xx\n" + "a=$a$a$a\n" * 60),
        ("py", "def f(x):\n    return f(x) + f(x)\nf(1)\nx = " + "1+" * 900 + "1"),
        ("js", "x = " + "[" * 3000 + "]" * 3000),
    ],
    ids=range(5),
)
def test_endless_code_is_given_up_on(checked, language, script):
    assert not checked(language, script).findings
