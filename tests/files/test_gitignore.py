import pytest
from trees import build

from cchealth.files.disk import Disk
from cchealth.files.gitignore import is_ignored


@pytest.mark.parametrize(
    ("path", "ignored"),
    [("dist", True), ("dist/not/built/yet.js", True), ("a.log", True), ("sub/a.log", False), ("src", False)],
)
@pytest.mark.parametrize("junk", ["", "!\n[z-a]\n\\\n" + "*a" * 40 + "b\n"])
def test_the_nearest_file_decides_and_junk_is_passed_over(path, ignored, junk, tmp_path):
    build(
        tmp_path, {".gitignore": f"\ufeffdist/\r\n*.log\r\n{junk}", "sub/.gitignore": "!a.log", "dist/x": ""}
    )
    assert is_ignored(Disk(), str(tmp_path / path), str(tmp_path)) is ignored


def test_nothing_above_the_root_counts(tmp_path):
    build(tmp_path, {".gitignore": "*.log"})
    assert not is_ignored(Disk(), str(tmp_path / "sub/a.log"), str(tmp_path / "sub"))
