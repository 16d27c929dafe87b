"""Measures what moves from version to version: bundled skills, models, windows and fixed costs.

The result is that version's entry in src/cchealth/client/versions.json.
"""

from __future__ import annotations

import json
import re
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

from client import Client, installed, isolated
from observe import summary
from other_versions import FACTS_FILE
from scenario import HERE, Case, lay_out
from wcwidth import wcswidth

ALIASES = ("default", "best", "opus", "opusplan", "sonnet", "haiku", "fable")
# Besides those that the aliases name here or in another recorded version. No client knows the first.
MODELS = (
    *("claude-unknown", "claude-opus-5", "claude-opus-4-8", "claude-opus-4-7", "claude-opus-4-6"),
    *("claude-opus-4-5", "claude-sonnet-4-6", "claude-sonnet-4-5", "claude-sonnet-4-20250514"),
)
OLD_MODELS = (
    *("claude-3-7-sonnet-20250219", "claude-3-5-sonnet-20241022", "claude-3-5-haiku-20241022"),
    *("claude-3-opus-20240229", "claude-3-sonnet-20240229", "claude-3-haiku-20240307"),
)
_COSTS = ("System prompt", "System tools", "System tools (deferred)")
_RETIRED = re.compile(r"was retired on (\w+ \d+, \d+)")


def measured() -> tuple[dict[str, dict[str, Any]], list[str]]:
    """The facts by group, and the names of the built-in agents."""
    installed()
    facts, agents = json.loads(isolated([sys.executable, "-B", __file__], ""))
    return facts, agents


def _listing(client: Client) -> tuple[dict[str, Any], list[str]]:
    whole, squeezed, switched_off = (
        summary(_run(client, {"env": variables}), HERE)
        for variables in (
            {},
            {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "1"},
            {"CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1"},
        )
    )
    lines = {name: f"- {name}: {text}".replace("\n", "") for name, text in whole["skills"].items()}
    listing = {
        "bundled_widths": {name: wcswidth(line) for name, line in lines.items()},
        "bundled_that_compete": [name for name, text in squeezed["skills"].items() if not text],
        "bundled_that_stay": list(switched_off["skills"]),
    }
    return listing, list(whole["agents"])


def _models(client: Client) -> dict[str, dict[str, Any]]:
    chosen = {alias: _context(client, alias)["model"] for alias in ALIASES}
    aliases = {alias: model.removesuffix("[1m]") for alias, model in chosen.items()}
    family = next(alias for alias in ("opus", *ALIASES) if aliases[alias] == aliases["default"])
    others = json.loads(FACTS_FILE.read_bytes()).values()
    named = {*aliases.values(), *(model for other in others for model in other["models"]["aliases"].values())}
    models = {_undated(model): model for model in sorted({*named, *MODELS})}
    windows, compacts_at, costs = {}, {}, {}
    for name, model in models.items():
        usage = _context(client, model)
        tokens = {category["name"]: category["tokens"] for category in usage["categories"]}
        # The last digits follow the length of the scratch folder's path.
        costs[name] = [round(tokens.get(category, 0), -2) for category in _COSTS]
        windows[name] = _context(client, model, DISABLE_AUTO_COMPACT="1")["raw_max_tokens"]
        if usage["raw_max_tokens"] < windows[name]:
            compacts_at[name] = usage["raw_max_tokens"]
    days = {_undated(model): _retired_on(client, model) for model in (*models.values(), *OLD_MODELS)}
    return {
        "models": {
            "default": family + chosen["default"].removeprefix(aliases["default"]),
            "aliases": aliases,
            "windows": windows,
            "compacts_at": compacts_at,
            "retired_on": {name: day for name, day in days.items() if day},
        },
        "context": {"built_in": costs},
    }


def _undated(model: str) -> str:
    return re.sub(r"-\d{8}$", "", model)


def _run(client: Client, case: Case) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="scenario") as folder:
        return client.run(case, Path(folder).resolve())


def _context(client: Client, model: str, **variables: str) -> dict[str, Any]:
    """Some versions take the stub for a proxy, and defer no tool unless they are told to."""
    case = {"model": model, "prompt": "/context", "env": {"ENABLE_TOOL_SEARCH": "true", **variables}}
    return next(event["context_usage"] for event in _run(client, case)["events"] if "context_usage" in event)


def _retired_on(client: Client, model: str) -> str | None:
    with tempfile.TemporaryDirectory(prefix="scenario") as folder:
        root = Path(folder).resolve()
        client.call(["-p", "hi", "--model", model], {}, root, lay_out({}, root))
    said = _RETIRED.search(client.warnings)
    return datetime.strptime(said[1], "%B %d, %Y").date().isoformat() if said else None


if __name__ == "__main__":
    worker = Client()
    bundled, built_in_agents = _listing(worker)
    json.dump([{"listing": bundled, **_models(worker)}, built_in_agents], sys.stdout)
