import json

import pytest

from cchealth.errors import UsageError
from cchealth.store.preferences import load_preferences, set_preference


def test_values_round_trip(tmp_path):
    folder = str(tmp_path / "new")
    assert load_preferences(folder) == ({}, ())
    set_preference(folder, "default_format", "HTML")
    set_preference(folder, "artifact", "false")
    assert load_preferences(folder) == ({"default_format": "html", "artifact": False}, ())


def test_a_hand_edited_file_keeps_what_is_unknown(tmp_path):
    path = tmp_path / "config.json"
    path.write_text('{"autoOpen": true, "artifact": 7, "default_format": "md"}\r\n', encoding="utf-16")
    values, notes = load_preferences(str(tmp_path))
    assert values == {"default_format": "md"}
    assert "did you mean auto_open?" in notes[0] and "artifact must be one of true, false" in notes[1]
    set_preference(str(tmp_path), "artifact", "on")
    stored = json.loads(path.read_text(encoding="utf-8"))
    assert stored == {"version": 1, "autoOpen": True, "artifact": True, "default_format": "md"}


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("default-format", "md", "did you mean default_format"),
        ("zzz", "1", "the keys are"),
        ("default_format", "pdf", "text, json, md, html"),
    ],
)
def test_wrong_calls(tmp_path, key, value, cause):
    with pytest.raises(UsageError, match=cause):
        set_preference(str(tmp_path), key, value)


@pytest.mark.parametrize(("text", "cause"), [("{,", "not a valid JSON"), ('{"version": 2}', "upgrade")])
def test_a_broken_or_newer_file_is_noted_and_never_overwritten(tmp_path, text, cause):
    path = tmp_path / "config.json"
    path.write_text(text, encoding="utf-8")
    assert cause in load_preferences(str(tmp_path)).notes[0]
    with pytest.raises(UsageError, match=cause):
        set_preference(str(tmp_path), "artifact", "true")
    assert path.read_text(encoding="utf-8") == text
