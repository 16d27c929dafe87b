"""A fault gets one finding, whose advice fits it. What works by another road gets none."""

import pytest
from trees import agent, build, hooks, skill

from cchealth import check

MANIFEST = ".claude-plugin/plugin.json"
BREW = "skills/brew/SKILL.md"
GO = {"command": "gopls", "extensionToLanguage": {".go": "go"}}


def messages(root, files):
    return [each.message for each in check(build(root, files)).findings if each.severity != "info"]


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({".claude/settings.json": hooks("date", "PostToolUse", "Write(docs/**)")}, "in the handler's `if`"),
        ({".claude/settings.json": {"permissions": {"allow": ["src/**"]}}}, "Put it in `Read(…)`"),
        (
            {".claude/settings.json": {"permissions": {"allow": ["Bash(ls:* cat:*)"]}}},
            "one `Bash(…)` for each",
        ),
        ({".mcp.json": {"mcpServers": {"pot": {"serverUrl": "https://example.invalid"}}}}, "Write `url`"),
        ({MANIFEST: {"name": "kit"}, ".lsp.json": {"lspServers": {"go": GO}}}, "Move them up a level"),
        (
            {MANIFEST: {"name": "kit"}, ".lsp.json": {"go": GO | {"args": ["${PLUGIN_ROOT}/go"]}}},
            "Write `${CLAUDE_PLUGIN_ROOT}`",
        ),
        (
            {MANIFEST: {"name": "kit"}, "skills/kit-pour/SKILL.md": skill(body="Then run /kit:pour.")},
            "Write `kit:kit-pour`",
        ),
    ],
)
def test_the_advice_fits(tmp_path, files, advice):
    [message] = messages(tmp_path, files)
    assert advice in message


@pytest.mark.parametrize(
    ("fields", "count"), [({}, 2), ({"hooks": "./.claude/hooks.json", "skills": "./.claude/skills"}, 0)]
)
def test_a_plugin_may_keep_its_parts_in_the_projects_folder(tmp_path, fields, count):
    files = {
        MANIFEST: {"name": "kit", **fields},
        ".claude/hooks.json": hooks("date", "Stop"),
        ".claude/skills/brew/SKILL.md": skill(body="Read `${CLAUDE_PLUGIN_ROOT}/menu.md`."),
        "menu.md": "Oolong",
    }
    assert len(messages(tmp_path, files)) == count


@pytest.mark.parametrize(
    ("body", "script", "count"),
    [
        ("Read `references/leaves.md`.", "print('leaves.md')", 1),
        ("Read `references/leaves.md`.", "Path('leaves.md').write_text(fetched)", 0),
        ("A `references/leaves.md` would be useful here.", "", 0),
        ("```bash\nscripts/pour.sh\n```", "", 1),
        ("Save this:\n```bash\n#!/bin/sh\nscripts/pour.sh\n```", "", 0),
        ("Read `docs/a.md` and `reference/leaves.md`.", "", 1),
        ("Run `git clone https://example.invalid/tea`, and read `reference/leaves.md`.", "", 0),
    ],
)
def test_a_file_that_comes_from_elsewhere_is_not_missing(tmp_path, body, script, count):
    files = {"SKILL.md": skill(body=body), "references/water.md": "Soft.", "scripts/sync.py": script}
    assert (
        len(messages(tmp_path, {f".claude/skills/brew/{name}": text for name, text in files.items()}))
        == count
    )


@pytest.mark.parametrize(("name", "count"), [("README.md", 0), ("SKILL.md", 1)])
def test_a_readme_may_tell_people_how_to_skip_a_check(tmp_path, name, count):
    text = skill(body="If it is stuck, commit using `git commit --no-verify`.")
    files = {MANIFEST: {"name": "kit"}, "skills/brew/SKILL.md": skill(), f"skills/brew/{name}": text}
    assert len(messages(tmp_path, files)) == count


@pytest.mark.parametrize(
    "files",
    [
        {"agents/scribe.md": agent() + "Link to [Setup](02-setup.md)."},
        {BREW: skill(body="![The pot](images/pot.png)")},
        {BREW: skill(body="```sh\nrm -rf ~/.config/[product]\n```")},
        {
            BREW: skill(
                body='```sh\ncurl ${POT_TOKEN:+ -H "Authorization: Bearer $POT_TOKEN"} https://tea.invalid\n```'
            )
        },
        {
            "commands/create-skill.md": skill(
                more="argument-hint: <name>\n", body="Make $0:\n```\nskills/$0/\n```"
            )
        },
        {BREW: skill(body="Resolve `${CLAUDE_PLUGIN_ROOT}/path` first.")},
        {BREW: skill(body="Look for `<!-- kit:last-brew -->`, then run `/kit:pour-more` (if it exists).")},
        {BREW: skill(body="Use `bun:test`."), MANIFEST: {"name": "bun"}},
        {BREW: skill(body="```\nsigningkey = 7A1F9C03E5B8D2461C9E0F7B3A5D8E2C4B6F1A09\n```")},
        {BREW: skill(body="```js\nuserToken: '550e8400-e29b-41d4-a716-446655440000'\n```")},
    ],
)
def test_what_only_looks_like_a_name_or_a_secret(tmp_path, files):
    assert messages(tmp_path, {MANIFEST: {"name": "kit"}} | files) == []


def test_a_functions_argument_is_not_the_skills(tmp_path):
    body = 'Brew $ARGUMENTS.\n```bash\npour() {\n  echo "$1"\n}\n```'
    [message] = messages(tmp_path, {BREW: skill(more="argument-hint: <leaf>\n", body=body)})
    assert "meant literally" in message


def test_a_wrong_answer_is_shown_where_it_is_built(tmp_path):
    files = {
        ".claude/settings.json": hooks('node "$CLAUDE_PROJECT_DIR/h.js"', "SessionStart"),
        "h.js": "const say = (o) => console.log(JSON.stringify(o));\n\nsay({additionalContext: 'Tea'});",
    }
    [message] = messages(tmp_path, files)
    assert message.startswith("Line 3 of `h.js`")


def test_a_deny_rule_is_not_told_to_delete_less(tmp_path):
    tree = build(
        tmp_path,
        {".claude/settings.json": hooks("date", "Stop") | {"permissions": {"deny": ["Bash(rm -rf /)"]}}},
    )
    [note] = check(tree).findings
    assert note.message.endswith("nothing needs to change.")


@pytest.mark.parametrize(("folder", "severity"), [("template-en", "warning"), ("shop", "error")])
def test_a_templates_script_may_be_copied_along(tmp_path, folder, severity):
    files = {
        f"{folder}/.claude/settings.json": hooks('sh "$CLAUDE_PROJECT_DIR/lint.sh"', "Stop"),
        "lint.sh": "date",
    }
    assert [each.severity for each in check(build(tmp_path, files)).findings] == [severity]


def test_a_shared_printer_excuses_no_scripts_own_answer(tmp_path):
    config = hooks('node "$CLAUDE_PROJECT_DIR/a.js"', "PreToolUse")
    config["hooks"] |= hooks('node "$CLAUDE_PROJECT_DIR/b.js"', "SessionStart")["hooks"]
    files = {
        ".claude/settings.json": config,
        "io.js": "function say(o) { process.stdin.pause(); console.log(JSON.stringify(o)) }",
        "a.js": "if (process.env.STRICT) require('./io').say({permissionDecision: 'deny'})",
        "b.js": "require('./io').say({})",
    }
    [message] = messages(tmp_path, files)
    assert "`permissionDecision` at the top level" in message
