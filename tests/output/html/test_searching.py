"""Searching, folding and printing, in Chromium and in Firefox."""

import html_samples as samples
import pytest
from tabs import chromium_tab, firefox_tab

from cchealth.output.assess.page import render as render_assess
from cchealth.output.check.page import render as render_check

MANY = 260
NAMES = "#grades tbody td:first-child > a"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    made = {kind: samples.PAGES[kind](samples.plain) for kind in ("env", "check", "assess")}
    made["many"] = render_check(samples.check_result(samples.plain, MANY), samples.PROJECT)
    assessed = samples.assessment()
    made["best first"] = render_assess(assessed._replace(skills=assessed.skills[::-1]), samples.PROJECT)
    for kind, page in made.items():
        (folder / f"{kind}.html").write_text(page, encoding="utf-8")
    return {kind: (folder / f"{kind}.html").as_uri() for kind in made}


@pytest.fixture(scope="module", params=[chromium_tab, firefox_tab])
def running(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as tab:
        tab.resize(1280)
        yield tab


@pytest.fixture
def tab(running):
    running.errors.clear()
    yield running
    assert running.errors == []


def test_a_typed_name_finds_its_folded_rows_and_stays_in_the_address(tab, pages):
    tab.open(pages["many"])
    tab.search("TEA-259")
    assert tab.texts(NAMES) == ["tea-259"]
    assert tab.texts("h1") == []
    assert tab.texts("#findings .findings .path") == ["skills/tea-259/SKILL.md:3"] * 2
    assert tab.evaluate("location.search") == "?q=TEA-259"
    tab.open(tab.evaluate("location.href"))
    assert tab.texts(NAMES) == ["tea-259"]
    tab.activate("search button")
    assert (len(tab.texts(NAMES)), len(tab.texts("h1"))) == (8, 1)
    tab.search("zzz")
    assert tab.texts("output, h2") == ["No row for “zzz”."]


def test_a_whole_name_is_shown_and_opened_among_many_that_hold_it(tab, pages):
    tab.open(pages["many"])
    tab.activate("#grades th:nth-child(3) button")
    tab.search("tea-1")
    assert tab.texts(NAMES)[-1] == "tea-1"
    assert tab.texts("#losses [open] > summary > b") == ["tea-1"]
    tab.open(f"{pages['best first']}?q=tea-1")
    assert tab.texts(".sheet h2") == ["tea-1"]


def test_a_row_is_found_by_the_path_in_its_details(tab, pages):
    for kind, section in (("check", "grades"), ("assess", "ranking")):
        tab.open(f"{pages[kind]}?q=skills/tea-12/")
        assert tab.texts(f"#{section} td:first-child > a") == ["tea-12"]


@pytest.mark.parametrize("kind", ["check", "assess"])
def test_every_count_leads_to_as_many_rows(tab, pages, kind):
    tab.open(pages[kind])
    counts = tab.counts_and_rows()
    assert len(counts) > 8
    assert [each for each in counts if each["count"] != each["rows"]] == []


def test_facets_narrow_together(tab, pages):
    tab.open(pages["check"])
    tab.choose("rule", "rule-1")
    tab.choose("severity", "warning")
    assert tab.texts("#findings summary") == ["Warning rule-1 4"]
    assert tab.texts(NAMES) == []
    tab.choose("plugin", "tea-13")
    assert tab.texts("#findings .findings .path") == ["skills/tea-13/SKILL.md:3"]
    assert tab.texts("#findings summary") == ["Warning rule-1 1 of 4"]
    assert tab.evaluate("location.search") == "?plugin=tea-13&rule=rule-1&severity=warning"


def test_a_count_leads_to_its_rows_and_a_row_to_its_details(tab, pages):
    tab.open(pages["check"])
    assert tab.texts(".columns a")[0] == "2"
    tab.activate(".columns a")
    assert tab.texts(NAMES) == ["tea-12", "tea-13"]
    tab.evaluate("new Promise((done) => (addEventListener('popstate', () => done()), history.back()))")
    assert len(tab.texts(NAMES)) == 8
    tab.open(f"{pages['many']}#component-250")
    assert tab.texts(":target .findings") == ["−30 tea-249 is vague. triggers (heuristic)Reword tea-249."]


def test_sorting_covers_every_row_and_focus_stays_in_place(tab, pages):
    tab.open(pages["many"])
    tab.activate("#grades th:nth-child(3) button")
    assert tab.texts(NAMES)[0] == "tea-259"
    tab.focus("#grades .more button")
    top = tab.evaluate("scrollY")
    tab.activate("#grades .more button")
    assert tab.evaluate("[document.activeElement.sectionRowIndex, scrollY]") == [8, top]
    assert tab.texts("#grades .more > *") == ["Show 52 more", "Show fewer", "208 of 260"]


def test_a_search_shows_its_skill_in_full(tab, pages):
    tab.open(f"{pages['assess']}?q=tea-12")
    assert tab.texts("#ranking td:first-child") == tab.texts(".sheet h2") == ["tea-12"]
    tab.activate(".sheet:not([hidden]) .graph a")
    assert tab.texts(".sheet h2") == tab.texts(":focus h2") == ["tea-0"]


def test_the_next_skill_is_the_next_that_matches(tab, pages):
    tab.open(f"{pages['assess']}?q=2")
    tab.activate(".current [rel=next]")
    assert tab.texts(".sheet h2, .sheet [rel=next]") == ["tea-12"]


def test_the_theme_survives_a_reload(tab, pages):
    tab.open(pages["env"])
    tab.activate(".theme")
    tab.open(pages["env"])
    assert tab.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
    tab.evaluate("localStorage.clear()")


@pytest.mark.parametrize(
    ("kind", "sentence", "times"),
    [("env", "tea-{}isdropped.", 2), ("check", "tea-{}iswrong.", 3), ("assess", "Writetea-{}.", 3)],
)
def test_print_holds_every_row_and_no_button(tab, pages, kind, sentence, times):
    tab.open(pages[kind])
    paper = tab.printed()
    assert all(paper.count(sentence.format(number)) >= times for number in range(14))
    assert not any(words in paper for words in ("Showfewer", "Show6more", "Show4more", "Anyplugin"))


def test_print_follows_the_search_and_says_so(tab, pages):
    tab.open(f"{pages['check']}?plugin=tea-7")
    paper = tab.printed()
    assert "Onlytherowsforplugintea-" in paper
    assert ("tea-7iswrong." in paper, "tea-6" in paper) == (True, False)
