import json
import os
from pathlib import Path

import pytest
from trees import Link, build, cli, skill

from cchealth.output.delivery.exchange import FOLDER

PAIR = {"skill_a": "brew", "skill_b": "steep", "classification": "DUPLICATE", "note": "It's $the `same`."}
CONTEXT = (
    "## Context Usage\n\n| Category | Tokens | Percentage |\n|---|---|---|\n| System prompt | 4321 | 2% |\n"
)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(build(tmp_path, {f".claude/skills/{n}/SKILL.md": skill() for n in ("brew", "steep")}))


def opened(name="one"):
    return cli("env", "--exchange", name, "--inventory").json


def report():
    return cli("env", "--exchange", "one", "--format", "json").out


def test_the_inventory_is_left_in_a_private_folder():
    files = opened()
    inventory = Path(files["inventory"])
    assert files["descriptions"] == 2
    assert inventory.read_text(encoding="utf-8") == cli("env", "--inventory").out
    assert os.name != "posix" or inventory.parent.stat().st_mode & 0o077 == 0


def test_what_the_model_left_is_used_until_the_next_opening():
    files = opened()
    verdict = json.dumps({"total_descriptions_analyzed": 2, "collisions": [PAIR]})
    build("/", {files["context"]: CONTEXT, files["collisions"]: verdict})
    for text in (report(), report()):
        assert PAIR["note"] in text
        assert "4321" in text
    opened()
    assert PAIR["note"] not in report()


def test_cleaning_removes_only_that_conversations_files(home):
    opened("one"), opened("two")
    assert [cli("report", "clean", "one").code for _ in range(2)] == [0, 0]
    assert os.listdir(home / FOLDER) == ["two"]


def test_abandoned_folders_are_swept(home):
    opened("old"), opened("recent")
    os.utime(home / FOLDER / "old", (0, 0))
    opened()
    assert sorted(os.listdir(home / FOLDER)) == ["one", "recent"]


@pytest.mark.parametrize("name", ["", "..", "a/b", "${CLAUDE_SESSION_ID}", "linked"])
def test_an_id_never_leads_elsewhere(home, name):
    build(home, {"kept/file": "", f"{FOLDER}/linked": Link(home / "kept")})
    assert cli("report", "clean", name).code == 2
    assert cli("env", "--exchange", name, "--inventory").code == 2
    assert (home / "kept/file").exists()
