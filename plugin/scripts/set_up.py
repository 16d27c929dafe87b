"""Installs cchealth for the plugin, from the marketplace's own checkout and never by name from an index.

usage: set_up.py RUNTIME_FOLDER VERSION UV_OR_NOTHING

Each attempt has a folder of its own and marks it `ready` last, so a rival or a killed one does no harm.
"""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

PLUGIN = Path(__file__).resolve().parent.parent
STALE_SECONDS = 24 * 60 * 60
SHOWN_LINES = 6


class SetUpError(Exception):
    """Says what is missing, and what to do about it."""


def checkouts() -> Iterator[Path]:
    """A folder marketplace's plugin runs in place, and any other from cache/MARKETPLACE/NAME/VERSION."""
    yield PLUGIN.parent
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        known = json.loads((PLUGIN.parents[3] / "known_marketplaces.json").read_bytes())
        yield Path(known[PLUGIN.parents[1].name]["installLocation"])


def matching_source(version: str) -> Path:
    for checkout in checkouts():
        try:
            text = (checkout / "src/cchealth/__init__.py").read_text(encoding="utf-8", errors="replace")
        except OSError:
            continue
        found = re.search(r'^__version__ = "(.+)"', text, re.M)
        if found and found[1] == version:
            return checkout
        raise SetUpError(
            f"the plugin is version {version}, but the source in {checkout} is "
            f"{found[1] if found else 'of no known version'}. Update the plugin under /plugin, then restart."
        )
    raise SetUpError(
        "its source is missing: the plugin has no checkout of its marketplace. Add the whole cchealth "
        "repository with /plugin marketplace add, or install the program so that it is on PATH."
    )


def run(command: list[str], folder: Path, failure: str) -> None:
    # Not in the user's project, whose own settings would steer uv.
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        lines = (done.stderr.strip() or done.stdout.strip()).splitlines()
        # pip's last lines only point back at these.
        causes = [line.strip() for line in lines if "ERROR:" in line] or lines
        raise SetUpError("\n  ".join([failure, *causes[-SHOWN_LINES:]]))


def install(source: Path, folder: Path, uv: str) -> None:
    python = str(folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
    if uv:
        create = [uv, "venv", "--no-project", "--python", sys.executable, str(folder)]
        fill = [uv, "pip", "install", "--compile-bytecode", "--python", python, str(source)]
    else:
        create = [sys.executable, "-I", "-m", "venv", str(folder)]
        fill = [python, "-I", "-m", "pip", "install", "--no-input", "--retries", "1", str(source)]
    run(create, folder, "no virtual environment could be made. Install uv, or Python's venv (python3-venv).")
    run(
        fill,
        folder,
        "its dependencies could not be installed. The first use needs the network, for pip or uv.",
    )
    (folder / "ready").touch()


def remove_stale(runtime: Path) -> None:
    """Earlier versions and abandoned attempts. A recent folder may be in use by another session."""
    for folder in runtime.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > STALE_SECONDS:
                shutil.rmtree(folder)


def set_up(runtime: Path, version: str, uv: str) -> None:
    source = matching_source(version)
    runtime.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{version}-", dir=runtime))
    print(f"Setting up cchealth {version} in {folder}. This happens once.", flush=True)
    try:
        install(source, folder, uv)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    remove_stale(runtime)


if __name__ == "__main__":
    try:
        set_up(Path(sys.argv[1]), *sys.argv[2:])
    except (SetUpError, OSError) as error:
        print(f"cchealth could not be set up: {error}")
        sys.exit(2)
