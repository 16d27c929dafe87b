"""Paths as Windows spells them, played with its path module."""

import ntpath
from types import SimpleNamespace

import pytest

from cchealth.files import system


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    monkeypatch.setattr(system, "os", SimpleNamespace(path=ntpath, sep="\\", altsep="/"))


@pytest.mark.parametrize(
    ("path", "shown"), [(r"C:\a\b\c.md", "b/c.md"), (r"C:\z.md", "../z.md"), (r"D:\a\c.md", "D:/a/c.md")]
)
def test_a_relative_path_has_forward_slashes_and_survives_another_drive(path, shown):
    assert system.relative(path, r"C:\a") == shown


def test_a_lineage_ends_at_the_drive_or_share():
    assert list(system.lineage(r"C:\a\b")) == [r"C:\a\b", r"C:\a", "C:\\"]
    assert list(system.lineage(r"\\host\share\a")) == [r"\\host\share\a", "\\\\host\\share\\"]
