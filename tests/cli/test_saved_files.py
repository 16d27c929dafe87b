"""Files as people save them give the clean file's result, or a finding that names the cause."""

import os
from unicodedata import normalize

import pytest
from trees import agent, build, cli, serious, skill

from cchealth import check
from cchealth.files.disk import Disk

BREW, SETTINGS, MANIFEST = (
    ".claude/skills/brew/SKILL.md",
    ".claude/settings.json",
    "k/.claude-plugin/plugin.json",
)
FILES = {
    BREW: skill("Brews café", "triggers: [a]\n"),
    ".claude/agents/taster.md": agent(body="Taste the café.\n"),
    SETTINGS: '{\n"language": "français"\n}\n',
    ".mcp.json": '{\n"mcpServers": {"a": {"command": "café"}}\n}\n',
    MANIFEST: '{\n"name": "k", "description": "Café"\n}\n',
    "k/hooks/hooks.json": '{\n"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "é"}]}]}\n}\n',
    "CLAUDE.md": "Serve café.\n",
}


def test_windows_files_in_an_odd_folder_give_the_same_result(tmp_path):
    saved = {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in FILES.items()}
    clean = cli("check", "--format", "json", cwd=build(tmp_path / "plain", FILES)).json
    odd = cli("check", "--format", "json", cwd=build(tmp_path / normalize("NFD", "Мой 茶 é"), saved)).json
    assert clean["findings"] and (odd["findings"], odd["components"]) == (
        clean["findings"],
        clean["components"],
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_another_encoding_is_named_once(name, encoding, tmp_path):
    result = check(build(tmp_path, {**FILES, name: FILES[name].encode(encoding)}))
    assert [f.path for f in result.findings if f.rule == "wrong-encoding"] == [str(tmp_path / name)]


def test_an_agent_in_utf_16_is_found_outside_a_project(tmp_path):
    assert serious(check(build(tmp_path, {"agents/taster.md": agent().encode("utf-16")}))) == [
        "wrong-encoding"
    ]


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        (BREW, "\n", "\r", 1, "lone carriage return"),
        (BREW, "triggers: ", "triggers:\xa0", 3, "no-break space"),
        (SETTINGS, ": ", ":\xa0", 2, "no-break space"),
        (SETTINGS, '"français"', "NaN", 2, "a number that JSON doesn't allow"),
    ],
)
def test_the_cause_is_named(name, old, new, line, cause, tmp_path):
    finding = check(build(tmp_path, {name: FILES[name].replace(old, new)})).findings[0]
    assert (finding.line, cause in finding.message) == (line, True)


@pytest.mark.parametrize(("here", "there"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_baseline_and_an_exclusion_hold_in_either_form_of_accents(here, there, tmp_path):
    def project(form):
        path = normalize(form, ".claude/skills/café/SKILL.md")
        return build(tmp_path / form, {path: FILES[BREW], SETTINGS: {"verbose": True}, ".git/HEAD": ""})

    check(project(here), write_baseline=tmp_path / "accepted.json")
    accepted = check(root := project(there), baseline=tmp_path / "accepted.json")
    assert {f.hidden_by for f in accepted.findings if f.severity != "info"} == {"baseline"}
    build(root, {".cchealth.toml": normalize(here, 'exclude = ["**/café"]')})
    assert check(root).findings == ()


def test_a_typed_path_gets_the_spelling_of_a_disk_that_ignores_case(tmp_path, monkeypatch):
    typed, stored = tmp_path / "skills/café", tmp_path / normalize("NFD", "Skills/Café")
    stored.mkdir(parents=True)
    monkeypatch.setattr(os.path, "lexists", lambda _: True)
    assert Disk().as_stored(str(typed)) == str(stored)
