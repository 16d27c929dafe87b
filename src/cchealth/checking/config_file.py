"""Finds and reads the configuration that governs the checked paths."""

import os
from collections.abc import Sequence

from cchealth.checking.config import Config, parse_config
from cchealth.errors import UsageError
from cchealth.files.saved_text import read_saved_text
from cchealth.files.system import is_within, lineage
from cchealth.loader.survey import GivenPath

OWN_FILE = ".cchealth.toml"
PYPROJECT = "pyproject.toml"


def named_config(path: str, given_paths: Sequence[GivenPath]) -> Config:
    """Its paths start at its own folder where it could have been found there, or else at the working one."""
    table = _table(path, read_saved_text(path))
    if table is None:
        raise UsageError(f"{path} has no `[tool.cchealth]` table.")
    folder = os.path.realpath(os.path.dirname(os.path.abspath(path)))
    root = folder if all(folder in _folders(given) for given in given_paths) else os.getcwd()
    return parse_config(table, os.path.abspath(path), root)


def found_config(given_paths: Sequence[GivenPath]) -> tuple[Config, list[str]]:
    """The outermost file wins, so that a plugin can't overrule its marketplace. Also returns the others."""
    tables: dict[str, object] = {}
    winners = set()
    for given in given_paths:
        folders = _folders(given)
        paths = [os.path.join(folder, name) for folder in folders for name in (OWN_FILE, PYPROJECT)]
        for path in paths:
            if path not in tables:
                tables[path] = _table_within(path, folders[0])
        outer = [path for path in paths if is_within(given.anchor, os.path.dirname(path))]
        winners.add(next((path for path in outer if tables[path] is not None), ""))
    if len(winners) > 1:
        raise UsageError(
            f"{max(winners)} governs only some of these paths. "
            "Check them separately, or pass `--config FILE` or `--no-config`."
        )
    winner = winners.pop()
    unused = sorted(path for path, table in tables.items() if table is not None and path != winner)
    return parse_config(tables[winner], winner, os.path.dirname(winner)) if winner else Config(), unused


def _folders(given: GivenPath) -> list[str]:
    """From the top down to the checked path. Outside a repository, the working folder can be the top."""
    top = given.boundary
    if not os.path.lexists(os.path.join(top, ".git")) and is_within(top, here := os.getcwd()):
        top = here
    return [folder for folder in lineage(given.focus) if is_within(folder, top)][::-1]


def _table_within(path: str, top: str) -> object:
    if not os.path.lexists(path):
        return None
    is_own = os.path.basename(path) == OWN_FILE
    if not is_within(os.path.realpath(path), top):
        if is_own:
            raise UsageError(f"{path} is a link out of {top}. To use it, name it with `--config`.")
        return None
    if not is_own and not os.path.isfile(path):
        return None
    text = read_saved_text(path)
    return _table(path, text) if is_own or "tool.cchealth" in text else None


def _table(path: str, text: str) -> object:
    import tomllib

    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    tools = document.get("tool")
    if isinstance(tools, dict) and "cchealth" in tools:
        return tools["cchealth"]
    return None if os.path.basename(path) == PYPROJECT else document
