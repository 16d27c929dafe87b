"""A real browser for the HTML pages: Chromium from `CHROME_BIN` or `PATH`, with no network."""

import contextlib
import os
import shutil

import pytest

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]


def lacking(reason):
    """Skips the test for want of a browser, or fails it under `CCHEALTH_REQUIRE_BROWSER=1`."""
    (pytest.fail if os.environ.get("CCHEALTH_REQUIRE_BROWSER") == "1" else pytest.skip)(reason)


@contextlib.contextmanager
def chromium(home):
    chosen = os.environ.get("CHROME_BIN")
    program = next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)
    if not program:
        lacking("no browser: install chromium or set CHROME_BIN")
    from playwright.sync_api import sync_playwright

    variables = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS, env=variables)


@contextlib.contextmanager
def visit(browser, file, **options):
    """Opens a file, and fails if it logs, throws or requests anything."""
    page = browser.new_page(**options)
    trouble = []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
    with page.context:
        page.goto(file.as_uri())
        yield page
    assert trouble == []


def overflow(page):
    """What sticks out of the window, and tables that would have to be scrolled."""
    return page.evaluate("""() => {
        const root = document.documentElement;
        const scrolled = [root, ...document.querySelectorAll(".table")];
        const outside = [...document.querySelectorAll("p, h1, h2, li, svg, table, pre, summary")].filter(
            (each) => each.getBoundingClientRect().right > root.clientWidth + 1);
        return [...scrolled.filter((each) => each.scrollWidth > each.clientWidth), ...outside]
            .slice(0, 5).map((each) => each.outerHTML.slice(0, 100));
    }""")


def faint_text(page):
    """Text with less contrast than WCAG's 4.5 against what is behind it."""
    return page.evaluate("""() => {
        const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
        const linear = (c) => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
        const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
        const behind = (element) => {
            const box = element.closest(".node")?.querySelector("rect");
            const style = getComputedStyle(box ?? element);
            const colour = channels(box ? style.fill : style.backgroundColor);
            return colour[3] === 0 ? behind(element.parentElement) : colour;
        };
        const faint = [...document.querySelectorAll(".page *")].filter((element) => {
            const hasText = [...element.childNodes].some((node) => node.data?.trim());
            if (!hasText || element.localName === "title") return false;
            const style = getComputedStyle(element);
            const ink = channels(element instanceof SVGElement ? style.fill : style.color);
            const ratio = light(ink) / light(behind(element));
            return Math.max(ratio, 1 / ratio) < 4.5;
        });
        return faint.slice(0, 5).map((element) => element.outerHTML.slice(0, 100));
    }""")


def is_dark(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")
