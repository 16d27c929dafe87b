"""A bug that one file brings out costs one finding, not the run."""

import pytest
from trees import build, serious, skill

import cchealth
from cchealth.assessment import rating
from cchealth.loader import instructions, manifest, memory, plugins, skills, strays, survey
from cchealth.quality.health import score as health

FILES = {
    ".claude/skills/cursed/SKILL.md": skill(),
    ".claude/skills/sound/SKILL.md": skill("Pours coffee"),
    "CLAUDE.md": "Be brief.\n",
    "kit/.claude-plugin/plugin.json": {"name": "kit"},
}


def curse(monkeypatch, module, name, is_hit=lambda *_: True):
    sound = getattr(module, name)

    def cursed(*arguments):
        if is_hit(*arguments):
            raise KeyError("text from the file")
        return sound(*arguments)

    monkeypatch.setattr(module, name, cursed)


def is_cursed(subject, *_):
    return "/cursed/" in subject.path


@pytest.mark.parametrize(
    ("fault", "path"),
    [
        ((skills, "skill_from", is_cursed), ".claude/skills/cursed/SKILL.md"),
        ((health, "_draft", is_cursed), ".claude/skills/cursed/SKILL.md"),
        ((instructions, "imports_of"), "CLAUDE.md"),
        ((plugins, "add_plugin_hooks"), "kit"),
        ((plugins, "plugin_parts"), "kit"),
        ((manifest, "mismatches"), "kit"),
        ((survey, "Manifest"), "kit"),
        ((survey._Walk, "_is_foreign"), "kit"),
    ],
)
def test_check_goes_on(fault, path, tmp_path, monkeypatch):
    curse(monkeypatch, *fault)
    result = cchealth.check(build(tmp_path, FILES))
    assert serious(result) == ["rule-failed"]
    assert result.findings[0].path == str(tmp_path / path)
    assert "text from the file" not in str(result.findings)
    assert "sound" in {component.name for component in result.components}


def test_a_session_still_loads(tmp_path, monkeypatch):
    curse(monkeypatch, skills, "skill_from", is_cursed)
    loaded = str(cchealth.loaded(build(tmp_path, FILES)))
    assert "Loading failed here with KeyError" in loaded and "sound" in loaded


@pytest.mark.parametrize(
    "fault",
    [
        (plugins, "plugin_parts"),
        (manifest, "mismatches"),
        (strays, "_add_unread_servers"),
        (memory, "_folder"),
    ],
)
def test_loaded_env_and_why_go_on(fault, tmp_path, monkeypatch):
    curse(monkeypatch, *fault)
    where = {"project": build(tmp_path, FILES), "plugin_dirs": [tmp_path / "kit"]}
    assert {skip.cause for skip in cchealth.loaded(**where).skipped} == {"failed"}
    assert "failed here with KeyError" in str(cchealth.env(**where))
    assert cchealth.why("sound", **where).matches[0].works


def test_the_assessment_names_a_folder_that_the_survey_failed_on(tmp_path, monkeypatch):
    curse(monkeypatch, survey._Walk, "_is_foreign")
    assert "kit was not assessed" in str(cchealth.assess(build(tmp_path, FILES)).notes)


def test_an_item_that_fails_is_left_out_of_the_assessment(tmp_path, monkeypatch):
    monkeypatch.setitem(rating._READERS, "size", rating.ItemReaders(lambda *_: 1 / 0))
    for assessed in cchealth.assess(build(tmp_path, FILES)).skills:
        size = next(item for part in assessed.parts for item in part.items if item[0] == "size")
        assert size.earned is None and "ZeroDivisionError" in size.evidence[0].text
