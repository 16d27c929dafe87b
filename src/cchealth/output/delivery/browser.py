"""`--open`: show a saved page in the user's browser."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from cchealth.files.programs import find_program

_SECONDS_TO_FAIL = 1


def open_page(path: str, variables: Mapping[str, str]) -> str | None:
    """Open the page with `BROWSER`, else the desktop's opener. Gives a notice when it can't, else None.

    `webbrowser` won't do: it may start a text browser in the terminal, and lets the browser write to stdout.
    """
    address = Path(path).resolve().as_uri()
    notice = f"No browser could be opened. The page is at {address}"
    try:
        if sys.platform == "win32" and not variables.get("BROWSER"):
            os.startfile(address)
            return None
        names = variables.get("BROWSER", "").split(os.pathsep)
        if sys.platform == "darwin":
            names.append("open")
        elif variables.get("DISPLAY") or variables.get("WAYLAND_DISPLAY"):
            names.append("xdg-open")
        names.append("wslview")
        opener = next(filter(None, (find_program(name, variables) for name in names if name)), None)
        if opener is None:
            return notice
        silent = subprocess.DEVNULL
        process = subprocess.Popen(
            [opener, address],
            env=variables,
            stdin=silent,
            stdout=silent,
            stderr=silent,
            start_new_session=True,
        )
        return notice if process.wait(_SECONDS_TO_FAIL) else None
    except subprocess.TimeoutExpired:
        return None  # Still running, as a browser does.
    except OSError:
        return notice
