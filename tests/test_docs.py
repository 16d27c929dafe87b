"""The manual's links lead somewhere, and its library examples run."""

import contextlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    return re.sub(r"(?s)(`{3,}).*?\1|`[^`\n]*`", "", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_exist(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_the_readme_links_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_the_library_examples_run(capsys):
    with contextlib.chdir(ROOT):
        for code in re.findall(
            r"(?s)```python\n(.*?)```", (ROOT / "docs/library.md").read_text(encoding="utf-8")
        ):
            exec(code, {})
    assert "error invalid-manifest 4" in capsys.readouterr().out
