import os

from cchealth.store.folder import data_folder


def test_the_plugins_folder_wins(tmp_path):
    assert data_folder({"CLAUDE_PLUGIN_DATA": str(tmp_path), "XDG_DATA_HOME": "/x"}) == str(tmp_path)
    assert data_folder({"CLAUDE_PLUGIN_DATA": "", "XDG_DATA_HOME": str(tmp_path)}) == str(
        tmp_path / "cchealth"
    )


def test_only_the_variables_passed_in_count(tmp_path, monkeypatch):
    variables = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    folder = data_folder(variables)
    assert folder.startswith(str(tmp_path)) and os.path.basename(folder) == "cchealth"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path.parent / "elsewhere"))
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(tmp_path.parent / "elsewhere"))
    assert data_folder(variables).startswith(str(tmp_path))
