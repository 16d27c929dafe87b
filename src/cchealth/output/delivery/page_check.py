"""Checks that a report page is self-contained and finished."""

import os
import re
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import unquote

from cchealth.files.saved_text import read_saved_text


class PageProblem(NamedTuple):
    """`check` is `external-request`, `missing-image`, `missing-alt`, `dead-anchor`, `leaked-markdown`,
    `placeholder`, `fragment` or `not-html`. The message never quotes a URL, which may hold a credential."""

    line: int
    check: str
    message: str


_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_FETCHED_ATTRIBUTES = {"src", "srcset", "imagesrcset", "poster", "data", "background", "href", "xlink:href"}
_LABELS = {"alt", "title", "aria-label"}
_IS_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.I)
_IS_INLINE = re.compile(r"data:|#|about:blank$", re.I)
_SRCSET_URL = re.compile(r"(?:^|,)\s*(data:\S+|[^\s,]+)[^,]*")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_CSS_URL = re.compile(r"""(?:url\(\s*["']?|(?:@import|image-set\()\s*["'])([^"')]*)""", re.I)
_SCRIPT_REQUEST = re.compile(
    r"\b(?:fetch|import|importScripts|sendBeacon)\s*\(|\bnew\s+(?:XMLHttpRequest|WebSocket|EventSource)\b"
    r"""|\b(?:import|from)\s*["'](?:https?:)?//|\.src\s*=\s*["'`](?:https?:)?//"""
)
_TEXT_CHECKS = (
    (
        "leaked-markdown",
        "Markdown that was not rendered",
        re.compile(
            r"(?<![\w/*])\*\*[^\s*/][^*\n]{0,200}\*\*|```|`[^`\n]{1,200}`|^[ \t]*#{1,6} \w"
            r"|\[[^\[\]\n]{1,200}\]\([^()\s]{1,500}\)|\| ?:?-{3,80}:? ?\|",
            re.M,
        ),
    ),
    (
        "placeholder",
        "a placeholder that was not filled in",
        re.compile(
            r"\{\{|\{%|\[object Object\]|(?i:lorem ipsum|\[placeholder\])"
            r"|\A\s*(?:TODO|TBD|undefined|NaN)\s*\Z"
        ),
    ),
)


def check_page_file(path: str) -> list[PageProblem]:
    """`check_page` on a file; `*.artifact.html` is a fragment. Raises `UsageError` if unreadable."""
    fragment = path.lower().endswith(".artifact.html")
    return check_page(read_saved_text(path), fragment=fragment, folder=os.path.dirname(os.path.abspath(path)))


def check_page(html: str, *, fragment: bool = False, folder: str | None = None) -> list[PageProblem]:
    """Every problem, by line; none means a pass. Links to other sites are fine, as they request nothing.

    Put inspected text (names, paths, notes) inside `<code>`, `<pre>` or an element with `data-verbatim`:
    there, and in that element's own labels, `**` and `{{` are just text. Images may be files in `folder`.
    A `fragment` is for an Artifact: it needs a `<title>`, has no doctype, `html`, `head` or `body`, can
    use no file, and if it follows `prefers-color-scheme` lets `data-theme` override that both ways.
    """
    page = _PageChecker(fragment, None if fragment else folder)
    try:
        page.feed(html)
        page.close()
    except AssertionError:  # How html.parser refuses a malformed `<![` section.
        page.report("not-html", "the markup cannot be parsed")
    return sorted(page.finished_problems())


class _PageChecker(HTMLParser):
    def __init__(self, fragment: bool, folder: str | None) -> None:
        super().__init__()
        self._fragment = fragment
        self._folder = folder
        self._problems: set[PageProblem] = set()
        self._open: list[tuple[str, bool]] = []  # Each open element, and whether its text is verbatim.
        self._ids = {"", "top"}
        self._anchors: list[tuple[int, str]] = []
        self._styles = ""
        self._has_title = self._has_markup = False

    def report(self, check: str, message: str, lines_down: int = 0) -> None:
        self._problems.add(PageProblem(self.getpos()[0] + lines_down, check, message))

    def finished_problems(self) -> set[PageProblem]:
        for line, target in self._anchors:
            if target not in self._ids and unquote(target) not in self._ids:
                self._problems.add(PageProblem(line, "dead-anchor", f"no element has the id {target[:80]!r}"))
        if not self._has_markup:
            self._problems.add(PageProblem(1, "not-html", "the file holds no HTML"))
        if self._fragment and not self._has_title:
            self._problems.add(PageProblem(1, "fragment", "a fragment needs a <title>"))
        if self._fragment and "prefers-color-scheme" in self._styles:
            for theme in {"light", "dark"} - set(re.findall(r"""\[data-theme=["']?(\w+)""", self._styles)):
                self._problems.add(PageProblem(1, "fragment", f'no style for :root[data-theme="{theme}"]'))
        return self._problems

    def handle_decl(self, decl: str) -> None:
        if self._fragment:
            self.report("fragment", "a fragment has no doctype")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._has_markup = True
        attributes = {name: (value or "").strip() for name, value in attrs}
        verbatim = tag in ("code", "pre") or "data-verbatim" in attributes or self._is_verbatim()
        if tag == "script":  # Only a data block is inert, wherever it stands.
            verbatim = attributes.get("type", "").endswith("json")
        if tag not in _VOID:
            self._open.append((tag, verbatim))
        self._check_element(tag, attributes)
        for name, value in attributes.items():
            if name == "id" or (tag, name) == ("a", "name"):
                self._ids.add(value)
            elif name in _FETCHED_ATTRIBUTES:
                for url in _SRCSET_URL.findall(value) if name.endswith("srcset") else [value]:
                    self._check_url(tag, url)
            elif name == "style":
                self._check_style(value)
            elif name.startswith("on"):
                self._check_script(value)
            elif name in _LABELS and not verbatim:
                self._check_text(value)

    def handle_endtag(self, tag: str) -> None:
        for depth in reversed(range(len(self._open))):
            if self._open[depth][0] == tag:
                del self._open[depth:]
                return

    def handle_data(self, data: str) -> None:
        tag = self._open[-1][0] if self._open else ""
        if tag == "style":
            self._styles += data
            self._check_style(data)
        elif tag == "script":
            if not self._is_verbatim():
                self._check_script(data)
        elif not self._is_verbatim():
            self._check_text(data)
        if tag == "title" and data.strip() and all(name != "svg" for name, _ in self._open):
            self._has_title = True

    def _is_verbatim(self) -> bool:
        return bool(self._open) and self._open[-1][1]

    def _check_element(self, tag: str, attributes: dict[str, str]) -> None:
        if self._fragment and tag in ("html", "head", "body"):
            self.report("fragment", f"a fragment has no <{tag}>")
        if tag == "img" and "alt" not in attributes:
            self.report("missing-alt", "an <img> has no alt")
        if tag == "img" and not (attributes.get("src") or attributes.get("srcset")):
            self.report("missing-image", "an <img> has no src")
        if attributes.get("http-equiv", "").lower() == "refresh":
            self.report("external-request", "a <meta> refresh loads a page")

    def _check_url(self, tag: str, url: str, lines_down: int = 0) -> None:
        if url.startswith("#") and tag in ("a", "area", "use"):
            self._anchors.append((self.getpos()[0], url[1:]))
        elif tag in ("a", "area") or not url or _IS_INLINE.match(url):
            return
        elif _IS_REMOTE.match(url) or tag not in ("img", "image", "source"):
            self.report("external-request", f"<{tag}> loads something from outside the page", lines_down)
        elif not (self._folder and os.path.isfile(os.path.join(self._folder, unquote(url.split("?")[0])))):
            self.report("missing-image", f"<{tag}> names an image file that isn't there")

    def _check_style(self, css: str) -> None:
        css = _CSS_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), css)
        for match in _CSS_URL.finditer(css):
            self._check_url("style", match[1], css.count("\n", 0, match.start()))

    def _check_script(self, script: str) -> None:
        if match := _SCRIPT_REQUEST.search(script):
            self.report("external-request", "a script makes a request", script.count("\n", 0, match.start()))

    def _check_text(self, text: str) -> None:
        for check, description, pattern in _TEXT_CHECKS:
            if match := pattern.search(text):
                self.report(check, description, text.count("\n", 0, match.start()))
