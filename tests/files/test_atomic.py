import errno
import os
import stat

import pytest
from trees import Link, Script, build

from cchealth.files.atomic import write_atomically


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_file_gets_its_folders_and_the_mode_asked_for(tmp_path):
    path = tmp_path / "a/b/file"
    write_atomically(str(path), b"new\r\n", mode=0o600)
    assert (path.read_bytes(), mode_of(path), os.listdir(path.parent)) == (b"new\r\n", 0o600, ["file"])


def test_a_link_stays_and_its_target_keeps_its_mode(tmp_path):
    build(tmp_path, {"run": Script("old"), "link": Link("run")})
    write_atomically(str(tmp_path / "link"), b"new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "run").read_bytes(), mode_of(tmp_path / "run")) == (b"new", 0o755)


@pytest.mark.parametrize("step", ["fsync", "chmod", "replace"])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_write_that_is_stopped_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, step, error):
    def stop(*_):
        raise error

    build(tmp_path, {"file": "old"})
    monkeypatch.setattr(os, step, stop)
    with pytest.raises(type(error)):
        write_atomically(str(tmp_path / "file"), b"new")
    assert ((tmp_path / "file").read_text(), os.listdir(tmp_path)) == ("old", ["file"])
