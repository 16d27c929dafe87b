"""A fault gets one finding, whose advice fits it. What works by another road gets none."""

import pytest
from trees import build, hooks, skill

from cchealth import check

MANIFEST = ".claude-plugin/plugin.json"
GO = {"command": "gopls", "extensionToLanguage": {".go": "go"}}


def messages(root, files):
    return [each.message for each in check(build(root, files)).findings if each.severity != "info"]


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({".claude/settings.json": hooks("date", "PostToolUse", "Write(docs/**)")}, "in the handler's `if`"),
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
