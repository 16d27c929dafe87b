"""Workflows, output styles, and the settings that name or run something."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trees import Script, agent, build, hooks, serious, workflow

import cchealth
from cchealth.client.constants import COMMAND_SETTINGS
from cchealth.loader.workflow_meta import InvalidMeta, read_meta
from cchealth.syntax.source import Source

SETTINGS = ".claude/settings.json"
FLOW = ".claude/workflows/all.js"
KIT = {".claude-plugin/plugin.json": {"name": "kit"}}
TERSE = {".claude/output-styles/terse.md": "---\nname: Short answers\n---\nBe brief.\n"}
PIECES = st.sampled_from([*"{}[](),:;'\"`\\\n-", "name", "description", "'a'", "${", "/*", "1", "é", "..."])


def checked(tmp_path, files):
    return cchealth.check(build(tmp_path, files))


def status_line(command):
    return {SETTINGS: {"statusLine": {"type": "command", "command": command}}}


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("'use strict'\n" + workflow(), 1, "The first statement is not `export const meta`"),
        ("// Brews\n\nexport let meta = {name: 'a', description: 'b'}", 3, "The first statement is not"),
        ("export const meta = {\n  name: 'a',\n  description: `${x}`,\n}", 3, "not a pure literal"),
        ("export const meta = {\n  name: 'a',\n  description: '',\n}", 3, "`meta.description` is missing or"),
        ("export const meta = {\n  name: 'a'\n  description: 'b',\n}", 2, "has a syntax error"),
        ("export const meta = {name: 'a', description: 'b'}\n[1].map(f)", 1, "`meta` is not a plain object"),
    ],
)
def test_a_flaw_of_meta_is_placed(tmp_path, text, line, problem):
    (finding,) = checked(tmp_path, {FLOW: text}).findings
    assert (finding.rule, finding.severity, finding.line) == ("workflow-meta", "error", line)
    assert problem in finding.message


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=12).map("".join))
def test_any_meta_is_read_or_refused(text):
    source = Source("a.js", f"export const meta = {{name: 'a', description: 'b', {text}}}".encode())
    try:
        assert read_meta(source).fields["name"]
    except InvalidMeta as flaw:
        place = flaw.place
    else:
        return
    assert 1 <= place.line <= source.text.count("\n") + 1


@given(st.lists(PIECES, max_size=12).map("".join))
def test_nothing_after_the_semicolon_matters(rest):
    source = Source("a.js", f"export const meta = {{name: 'a', description: 'b'}};\n{rest}".encode())
    assert read_meta(source).fields == {"name": "a", "description": "b"}


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ({FLOW: "const notes = await agent('Taste it.')\nreturn notes\n"}, ["workflow-meta"]),
        ({FLOW: workflow(), ".claude/workflows/helper.js": "export function brew() {}\n"}, []),
        ({FLOW: workflow() + "const cups = await agent('Count')\nreturn cups?.length ?? 0\n"}, []),
        ({FLOW: workflow() + "const fs = await import('fs')\n"}, ["workflow-syntax"]),
        ({FLOW: workflow() + "await agent('Sort each import')\n"}, []),
        ({**KIT, ".claude-plugin/workflows/all.js": workflow()}, ["misplaced-component"]),
        ({".claude/output_styles/terse.md": "Be brief."}, ["misplaced-component"]),
        ({".claude/workflow/notes.md": "Brew first.", "CLAUDE.md": "Brew."}, []),
        ({SETTINGS: {"apiKeyHelper": "sh $CLAUDE_PROJECT_DIR/key.sh"}, "key.sh": "echo"}, ["hook-variable"]),
        ({SETTINGS: {"apiKeyHelper": "sh ./key.sh"}, "key.sh": "echo"}, []),
        ({FLOW: workflow().encode("utf-16")}, ["wrong-encoding"]),
        ({FLOW: workflow() + "//" + "x" * 524_288}, ["over-limit"]),
        ({FLOW: workflow(more=", when_to_use: 'At five'")}, ["workflow-meta"]),
        ({FLOW: workflow(), ".claude/workflows/other.js": workflow()}, ["shadowed"]),
        (
            {
                ".claude-plugin/plugin.json": {"name": "kit", "workflows": "./gone"},
                "workflows/all.js": workflow(),
            },
            ["left-out-of-plugin", "plugin-path"],
        ),
        ({**KIT, "hooks/hooks.json": {"modules": ["./gone.js"]}}, ["plugin-path"]),
        ({**KIT, "hooks/hooks.json": {"modules": "./a.js"}, "hooks/a.js": ""}, ["hook-shape"]),
        ({SETTINGS: hooks(onFailure="deny")}, ["hook-handler"]),
        (
            {".claude/output-styles/a.md": "---\nforce-for-plugin: true\n---\nShout.\n"},
            ["output-style-field"],
        ),
        ({**KIT, "output-styles/a.md": "---\nforce-for-plugin: true\n---\nShout.\n"}, []),
        ({SETTINGS: {"permissions": {"deny": ["Read(~/**)", "Read(.env)"]}}, "CLAUDE.md": "Brew."}, []),
    ],
)
def test_findings(tmp_path, files, rules):
    assert serious(checked(tmp_path, files)) == rules


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({"outputStyle": "Short answers"}, []),
        ({"outputStyle": "explanatory"}, []),
        ({"outputStyle": "Default"}, []),
        ({"outputStyle": "terse"}, [("warning", "Write `Short answers`.")]),
        ({"outputStyle": "Explanetory"}, [("warning", "Write `Explanatory`.")]),
        ({"outputStyle": "Pirate"}, [("info", "Add it to the project, so that everyone has it.")]),
        ({"agent": "Plan"}, []),
        ({"agent": "Taster"}, [("warning", "Write `taster`.")]),
    ],
)
def test_a_name_is_a_warning_only_where_another_was_meant(tmp_path, chosen, expected):
    result = checked(tmp_path, {**TERSE, ".claude/agents/t.md": agent(), SETTINGS: chosen})
    assert [(f.severity, f.cure) for f in result.findings if f.rule.endswith("-not-found")] == expected


@pytest.mark.parametrize("key", COMMAND_SETTINGS, ids=lambda key: key[0])
def test_every_command_setting_is_followed_to_its_script(tmp_path, key):
    command = "sh scripts/gone.sh"
    value = {"type": "command", "command": command} if key[1:] else command
    (finding,) = checked(tmp_path, {SETTINGS: {key[0]: value}}).findings
    assert finding.rule == "hook-script-missing"
    assert f"this {COMMAND_SETTINGS[key]} fails" in finding.message


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ({**status_line('"$CLAUDE_PROJECT_DIR/s.sh"'), "s.sh": Script("#!/bin/sh\necho tea\n")}, []),
        (status_line("~/.claude/status.sh"), []),
        (status_line("jq -r '.model.display_name'"), []),
        (
            {**status_line('"$CLAUDE_PROJECT_DIR/s.sh"'), "s.sh": "#!/bin/sh\necho tea\n"},
            ["hook-script-cannot-start"],
        ),
        ({**status_line('python3 "$CLAUDE_PROJECT_DIR/s.py"'), "s.py": "print(\n"}, ["hook-script-syntax"]),
        ({**status_line("sh s.sh"), "s.sh": "echo tea\n"}, ["hook-path"]),
        (status_line('sh "${CLAUDE_PLUGIN_ROOT}/s.sh"'), ["hook-variable"]),
        (status_line("[[ -d .git ]] && echo git"), ["hook-command"]),
    ],
)
def test_the_status_line_gets_the_checks_of_a_hook(tmp_path, files, rules):
    assert serious(checked(tmp_path, files)) == rules
