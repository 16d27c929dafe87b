"""The pages in a real browser. `visit` fails on any console message, error or request."""

import pytest
from browser import chromium, faint_text, is_dark, overflow, visit
from html_samples import AWKWARD, PAGES, awkward, plain

WIDTHS = (375, 900, 1440)
every_page = pytest.mark.parametrize("kind", PAGES)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture
def opened(browser, tmp_path):
    def open_page(kind, name=plain, **options):
        host = '<!doctype html><meta charset="utf-8">' if kind == "fragment" else ""
        file = tmp_path / "page.html"
        file.write_text(host + PAGES[kind](name), encoding="utf-8")
        return visit(browser, file, **options)

    return open_page


def assert_fits(page):
    page.evaluate("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 900})
        assert overflow(page) == [], width


@every_page
def test_long_cjk_and_hostile_names_stay_text_and_fit(opened, kind):
    with opened(kind, awkward) as page:
        assert_fits(page)
        assert page.evaluate("window.attacked") is None
        assert page.locator("img, script").count() == 1
        text = page.text_content("main")
        assert all(name in text for name in (*AWKWARD[:4], AWKWARD[5]))


@every_page
def test_both_themes_are_legible_and_the_attribute_beats_the_system(opened, kind):
    with opened(kind) as page:
        for system, other in (("light", "dark"), ("dark", "light")):
            page.evaluate("delete document.documentElement.dataset.theme")
            page.emulate_media(color_scheme=system)
            assert is_dark(page) == (system == "dark")
            assert faint_text(page) == []
            page.evaluate("(theme) => document.documentElement.dataset.theme = theme", other)
            assert is_dark(page) == (other == "dark")


@every_page
def test_without_scripts_every_row_shows_and_no_button_does(opened, kind):
    with opened(kind, java_script_enabled=False) as page:
        assert page.locator("h1").is_visible()
        assert page.locator("main [hidden], button:visible, input:visible").count() == 0
        assert max(body.locator("tr:visible").count() for body in page.locator("tbody:visible").all()) >= 14
        assert_fits(page)


def test_the_first_screen_says_what_is_wrong_and_what_to_do(opened):
    with opened("env", viewport={"width": 1440, "height": 800}, reduced_motion="reduce") as page:
        for selector in ("h1", ".tally", ".load", ".action", ".cards"):
            box = page.locator(selector).bounding_box()
            assert box["y"] + box["height"] < 800, selector
        moving = "getComputedStyle(document.querySelector('summary'), '::before').transitionDuration"
        assert page.evaluate(moving) == "0s"


def test_the_keyboard_switches_the_theme_sorts_and_unfolds(opened):
    with opened("env") as page:
        page.keyboard.press("Tab")
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        page.keyboard.press("Enter")
        assert is_dark(page)

        table = page.get_by_label("Listing entries")
        wants, cells = (
            table.get_by_role("button", name="Characters"),
            table.locator("td:nth-child(3):visible"),
        )
        wants.press("Enter")
        assert cells.all_inner_texts() == ["1,270", "1,180", "1,090", "1,000", "910"]
        wants.press("Space")
        assert cells.all_inner_texts() == ["100", "190", "280", "370", "460"]
        assert table.locator("[aria-sort=ascending]").text_content() == "Characters"
        page.locator("table[aria-label^='Listing entries'] + .more button:visible").press("Enter")
        assert cells.count() == 14

        page.locator("summary", has_text="Every hook").press("Enter")
        assert page.get_by_label("Hooks", exact=True).is_visible()


def test_a_skill_is_chosen_from_the_ranking_or_the_graph_without_scripts(opened):
    with opened("assess", java_script_enabled=False) as page:
        chosen = page.locator(".sheet:visible h2")
        assert chosen.all_inner_texts() == ["tea-0"]
        page.locator("#ranking").get_by_role("link", name="tea-3").press("Enter")
        assert chosen.all_inner_texts() == ["tea-3"]
        page.locator(".sheet:visible .graph a").press("Enter")
        assert chosen.all_inner_texts() == ["tea-0"]
