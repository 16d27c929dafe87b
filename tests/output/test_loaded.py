import json
from importlib.resources import files

import jsonschema
import pytest
from trees import agent, build, cli, hooks, skill

SECRET = "q8Zr2LmT" * 4


@pytest.fixture
def loaded(tmp_path):
    command = f"curl -H 'Authorization: Bearer {SECRET}' https://me:{SECRET}@example.com"
    tree = {
        ".claude/skills/brew/SKILL.md": skill(),
        ".claude/skills/serve/SKILL.md": skill(more="disable-model-invocation: true\n"),
        ".claude/agents/taster.md": agent(more="tools: Read\n"),
        ".claude/settings.json": hooks(command, "PreToolUse", "Bash", **{"if": "Bash(git *)"}),
        ".claude/settings.local.json": '{\n"model": "opus",\n}',
        ".mcp.json": {"mcpServers": {"clock": {"command": "date", "env": {"TOKEN": SECRET}}}},
        ".claude/output-styles/terse.md": "---\nname: Terse\n---\nAnswer in one line.\n",
        "CLAUDE.md": "A private sentence.\n",
        "kit/.claude-plugin/plugin.json": {"name": "kit", "version": "1.2.0"},
        "kit/hooks/hooks.json": hooks("notify", args=["--token", SECRET]),
    }
    build(tmp_path, tree)
    return lambda *words: cli("loaded", "--plugin-dir", "kit", *words, cwd=tmp_path)


def test_json_follows_its_schema_and_has_nothing_else(loaded):
    schema = json.loads(files("cchealth").joinpath("schemas/loaded.schema.json").read_bytes())
    document = loaded("--format", "json").json
    jsonschema.validate(document, schema, jsonschema.Draft202012Validator)
    assert list(document) == schema["required"]
    for name, value in document.items():
        if isinstance(value, list) and name != "notes":
            items = schema["properties"][name]["items"]
            items = schema["$defs"][items["$ref"].rpartition("/")[2]] if "$ref" in items else items
            assert list(value[0]) == items["required"]


def test_text_shows_losses_first_and_then_each_kind(loaded):
    run = loaded()
    parts = ["Dropped (1)", "settings.local.json:2", "Brews tea", "manual only", "taster", "CLAUDE.md"]
    positions = [run.out.index(part) for part in (*parts, "kit@inline", "clock", "PreToolUse")]
    assert (run.code, positions) == (0, sorted(positions))


@pytest.mark.parametrize("form", ["text", "json"])
def test_secrets_and_instructions_stay_private(loaded, form):
    out = loaded("--format", form).out
    assert "curl" in out
    assert SECRET[:12] not in out
    assert "private sentence" not in out


def test_a_missing_folder_is_a_wrong_call(loaded):
    run = loaded("--add-dir", "gone")
    assert (run.code, run.out) == (2, "")
    assert "gone is not a folder" in run.err
