"""`--screenshot`: a PNG of a saved page, by the user's Chrome."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from cchealth.files.atomic import write_atomically
from cchealth.files.programs import find_program, run_program

_PROGRAMS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--force-prefers-reduced-motion",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    # No host resolves, so neither Chrome nor the page can reach one.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
_SIZE = "1440,3200"
_SECONDS = 60


class Screenshot(NamedTuple):
    """Either the PNG's `path`, or a `notice` that says why there is none."""

    path: str | None
    notice: str | None = None


def take_screenshot(page: str, variables: Mapping[str, str]) -> Screenshot:
    """Render the top 1440 × 3200 pixels of `page` to the page's name with `.png`.

    Chrome is `CHROME_BIN`, else the first on the `PATH` of `variables`. It runs offline with a scratch
    profile. Nothing is raised, and a failure leaves an earlier PNG as it was.
    """
    if not os.path.isfile(page):
        return _skipped(f"there is no page at {page}")
    chosen = variables.get("CHROME_BIN")
    found = (find_program(name, variables) for name in ([chosen] if chosen else _PROGRAMS))
    chrome = next(filter(None, found), None)
    if chrome is None:
        return _skipped(
            f"CHROME_BIN names {chosen}, which is not a program"
            if chosen
            else "no Chrome or Chromium was found; install one or set CHROME_BIN"
        )
    output = os.path.splitext(page)[0] + ".png"
    try:
        with tempfile.TemporaryDirectory(prefix="cchealth-", ignore_cleanup_errors=True) as scratch:
            image = Path(scratch, "page.png")
            command = [chrome, *_FLAGS, f"--window-size={_SIZE}", f"--screenshot={image}"]
            command += [f"--user-data-dir={Path(scratch, 'profile')}", *_sandbox_flags()]
            run = run_program(
                [*command, Path(page).resolve().as_uri()], variables, cwd=scratch, timeout=_SECONDS
            )
            if not image.is_file():
                return _skipped(f"{chrome} {run.failure or 'wrote no image'}")
            write_atomically(output, image.read_bytes(), mode=0o600)
    except OSError as error:
        return _skipped(f"cannot write {output}: {error.strerror}")
    return Screenshot(output)


def _sandbox_flags() -> list[str]:
    """Chrome refuses to start as root with its sandbox on."""
    return ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []


def _skipped(reason: str) -> Screenshot:
    return Screenshot(None, f"No screenshot: {reason}.")
