"""One tab of Chromium or of Firefox behind the same few methods, so that a test runs in both."""

import base64
import contextlib
import io
import json
import os
import shutil
import subprocess
import time

from browser import chromium, lacking
from pypdf import PdfReader
from websockets.sync.client import connect

_FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "fission.autostart": False,
}
_WEBDRIVER_KEYS = {"Enter": "\ue007", "Tab": "\ue004"}
_SECONDS = 120


class Tab:
    """`errors` holds what the page has thrown or logged."""

    def texts(self, selector):
        """Of what a reader can see."""
        shown = f"[...document.querySelectorAll({json.dumps(selector)})].filter((e) => e.checkVisibility())"
        return self.evaluate(f"{shown}.map((each) => each.textContent.trim().replace(/\\s+/g, ' '))")

    def focus(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")

    def activate(self, selector):
        self.focus(selector)
        self.press("Enter")
        self.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")

    def search(self, words):
        self.focus("search input")
        self.press(*words)

    def choose(self, facet, value):
        field = f"document.querySelector('select[name={facet}]')"
        self.evaluate(f"{field}.value = {json.dumps(value)}")
        self.evaluate(f"{field}.dispatchEvent(new Event('input', {{bubbles: true}}))")

    def counts_and_rows(self):
        """Follows each link that starts with a number and narrows, and counts the rows that it leads to."""
        return self.evaluate("""[...document.querySelectorAll("a[data-narrow]")]
            .filter((link) => /^[\\d,]+( |$)/.test(link.textContent))
            .map((link) => {
                link.click();
                const facets = [...new URLSearchParams(link.dataset.narrow).keys()];
                const rows = `${link.hash} [data-shown] > ${facets.map((name) => `[data-${name}]`).join("")}`;
                return {
                    link: link.dataset.narrow,
                    count: parseInt(link.textContent.replaceAll(",", "")),
                    rows: document.querySelectorAll(`${rows}:not([hidden])`).length,
                };
            })""")

    def printed(self):
        """The text on paper, without its white space."""
        return "".join(
            "".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(self.pdf())).pages
        )


class ChromiumTab(Tab):
    def __init__(self, page):
        self._page, self.errors = page, []
        page.set_default_timeout(_SECONDS * 1000)
        page.on("console", lambda message: self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(error.message))

    def open(self, address):
        self._page.goto("about:blank")
        self._page.goto(address)

    def evaluate(self, expression):
        return self._page.evaluate(expression)

    def press(self, *keys):
        for key in keys:
            (self._page.keyboard.type if len(key) == 1 else self._page.keyboard.press)(key)

    def resize(self, width, height=900):
        self._page.set_viewport_size({"width": width, "height": height})

    def pdf(self):
        return self._page.pdf()

    def screenshot(self):
        return self._page.screenshot()


class FirefoxTab(Tab):
    """Speaks WebDriver BiDi, which Firefox has built in. Playwright drives only its own build."""

    def __init__(self, socket):
        self._socket, self.errors = socket, []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(_SECONDS)))["type"] == "event":
            self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, address):
        for url in ("about:blank", address):
            self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        as_json = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        reply = self._call(
            "script.evaluate", expression=as_json, target={"context": self._tab}, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def press(self, *keys):
        moves = [
            {"type": move, "value": _WEBDRIVER_KEYS.get(k, k)} for k in keys for move in ("keyDown", "keyUp")
        ]
        self._call(
            "input.performActions", context=self._tab, actions=[{"type": "key", "id": "k", "actions": moves}]
        )

    def resize(self, width, height=900):
        self._call(
            "browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height}
        )

    def pdf(self):
        return base64.b64decode(self._call("browsingContext.print", context=self._tab)["data"])

    def screenshot(self):
        return base64.b64decode(self._call("browsingContext.captureScreenshot", context=self._tab)["data"])


@contextlib.contextmanager
def chromium_tab(home):
    with chromium(home) as browser:
        yield ChromiumTab(browser.new_page())


@contextlib.contextmanager
def firefox_tab(home):
    """Firefox from `PATH`, with a new profile in `home`, in which no host name resolves."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        lacking("no Firefox: install firefox-esr")
    settings = (
        f"user_pref({json.dumps(key)}, {json.dumps(value)});\n" for key, value in _FIREFOX_SETTINGS.items()
    )
    (home / "user.js").write_text("".join(settings), encoding="utf-8")
    command = [program, "--headless", "--no-remote", "--profile", str(home), "--remote-debugging-port=0"]
    variables = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            with connect(
                _address(home / "WebDriverBiDiServer.json", process), max_size=None, proxy=None
            ) as socket:
                yield FirefoxTab(socket)
        finally:
            process.kill()


def _address(announcement, process):
    deadline = time.monotonic() + _SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError, ValueError):
            return "ws://{ws_host}:{ws_port}/session".format(**json.loads(announcement.read_bytes()))
        time.sleep(0.1)
    raise AssertionError("Firefox did not start")
