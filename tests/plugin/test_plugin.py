"""The plugin as shipped. oracle/plugin_flow.py runs it in the real client."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml
from trees import build, cli, skill

from cchealth import __version__
from cchealth.client.versions import NEWEST
from cchealth.output.delivery.exchange import FOLDER
from cchealth.quality.inspector import parse_verdict

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "plugin"
INSPECTOR = PLUGIN / "agents/trigger-collision-inspector.md"
LAUNCH = '"${CLAUDE_PLUGIN_ROOT}/scripts/launch" "${CLAUDE_PLUGIN_DATA}" '
SKILLS = ["environment", "health", "improve", "vet"]


def parts(path):
    _, header, body = path.read_text(encoding="utf-8").split("---\n", 2)
    return yaml.safe_load(header), body


def rules_and_commands(name):
    fields, body = parts(PLUGIN / "skills" / name / "SKILL.md")
    return fields["allowed-tools"], re.findall(r"```sh\n *(.+)\n *```", body)


def test_the_marketplace_offers_the_plugins_at_the_programs_version():
    entries = json.loads((ROOT / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
    assert [entry["name"] for entry in entries] == ["cchealth", "cchealth-watch"]
    for entry in entries:
        manifest = json.loads((ROOT / entry["source"] / ".claude-plugin/plugin.json").read_bytes())
        assert (manifest["name"], manifest["version"]) == (entry["name"], __version__)


def test_it_passes_its_own_check():
    run = cli("check", "plugin", "--fail-on", "warning", "--min-score", "90", "--format", "json", cwd=ROOT)
    assert run.code == 0, run.json["findings"]
    assert [component["grade"] for component in run.json["components"]] == ["A"] * (len(SKILLS) + 1)


def test_it_adds_under_250_tokens_at_the_start(tmp_path):
    loaded = cli("loaded", "--plugin-dir", PLUGIN, "--format", "json", cwd=tmp_path).json
    own = [entry for entry in loaded["skills"] if entry["source"] == "plugin"]
    assert [entry["name"] for entry in own] == [f"cchealth:{name}" for name in SKILLS]
    [agent] = loaded["agents"]
    assert agent["tools"] == ["Read"]
    lines = [f"- {entry['name']}: {entry['text']}\n" for entry in own]
    lines.append(f"- {agent['name']}: {parts(INSPECTOR)[0]['description']} (Tools: Read)\n")
    assert len("".join(lines)) / NEWEST.models.characters_per_token < 250
    assert loaded["hooks"] == loaded["mcp_servers"] == []


@pytest.mark.parametrize("name", SKILLS)
def test_allowed_tools_cover_the_commands_and_little_else(name):
    rules, commands = rules_and_commands(name)
    needed = {f"Bash({LAUNCH}{command.removeprefix(LAUNCH).split()[0]} *)" for command in commands}
    # What changes the user's settings is not approved beforehand, so that the client asks too.
    needed = {rule.replace(" tune *", " tune --diff *") for rule in needed}
    files = {"Read(/${CLAUDE_PLUGIN_DATA}/reports/**)", f"Read(~/{FOLDER}/**)", f"Edit(~/{FOLDER}/**)"}
    assert set(rules) == needed | (files if name == "environment" else set())
    assert all(command.startswith(LAUNCH) for command in commands)


@pytest.mark.parametrize("name", SKILLS)
def test_the_program_accepts_every_command(name, tmp_path, monkeypatch):
    monkeypatch.setattr("cchealth.output.delivery.browser.open_page", lambda *_: None)
    monkeypatch.setenv("CHROME_BIN", "none")
    path = ".claude/skills/brew/SKILL.md"
    build(tmp_path, {path: skill(more="when-to-use: For tea\n")})
    values = {"path": path, "url": "https://artifact.invalid/1", "rule": "invalid-manifest"}
    values |= {"id": "brew/fix-fields", "model": "sonnet", "target": ".", "plugin": tmp_path.name}
    for command in rules_and_commands(name)[1]:
        line = command.removeprefix(LAUNCH).replace("${CLAUDE_SESSION_ID}", "session")
        words = shlex.split(re.sub(r"<(\w+)>", lambda found: values.get(found[1], "brew"), line))
        run = cli(*words, cwd=tmp_path)
        assert run.code == 0, (command, run.err)


def test_the_inspectors_example_is_a_verdict():
    example = parts(INSPECTOR)[1].split("```json")[1]
    assert parse_verdict(example)[1][0].classification == "OVERLAP"
