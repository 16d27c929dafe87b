"""The scenarios as older clients ran them.

cases/ holds the newest client's results. versions/VERSION.jsonl has a line for each scenario that was
recorded on that version: its id, and the parts of `expected` that came out differently.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scenario import HERE, Case, read_cases, write_cases

FACTS_FILE = HERE.parent / "src" / "cchealth" / "client" / "versions.json"
VERSIONS_FOLDER = HERE / "versions"
Result = dict[str, Any]


def version_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(VERSIONS_FOLDER.glob("*.jsonl"))}


def results_of(version: str, cases: Mapping[str, Case]) -> dict[str, Result]:
    """By id, whole again."""
    rows = read_cases([version_files()[version]])
    return {row["id"]: cases[row["id"]]["expected"] | row.get("expected", {}) for row in rows}


def write_results(version: str, results: Mapping[str, Result], cases: Mapping[str, Case]) -> None:
    rows = []
    for name, case in cases.items():
        if result := results.get(name):
            newest = case["expected"]
            changed = {key: result[key] for key in newest if key in result and _differs(key, result, case)}
            rows.append({"id": name, "expected": changed} if changed else {"id": name})
    VERSIONS_FOLDER.mkdir(exist_ok=True)
    write_cases(VERSIONS_FOLDER / f"{version}.jsonl", rows)


def _differs(key: str, result: Result, case: Case) -> bool:
    """Only the order of skills counts."""
    is_ordered = key == "skills" and not case.get("any_order")
    old, new = case["expected"][key], result[key]
    return bool(old != new or (is_ordered and list(old) != list(new)))


def own_part(result: Result, bundled: Mapping[str, int]) -> Result:
    """Without that version's bundled skills, and without those that it never had."""
    own = {**result, "skills": {name: text for name, text in result["skills"].items() if name not in bundled}}
    if "bundled_unlisted" in result:
        own["bundled_unlisted"] = [name for name in result["bundled_unlisted"] if name in bundled]
    return own


def write_facts(entries: Mapping[str, Mapping[str, Mapping[str, Any]]]) -> None:
    """Newest first, a line for each fact."""

    def block(items: Mapping[str, Any], depth: int) -> str:
        lines = (
            f"{'  ' * depth}{json.dumps(key)}: {block(value, depth + 1) if depth < 3 else json.dumps(value)}"
            for key, value in items.items()
        )
        return "{\n" + ",\n".join(lines) + f"\n{'  ' * (depth - 1)}}}"

    ordered = sorted(entries, key=lambda version: [*map(int, version.split("."))], reverse=True)
    FACTS_FILE.write_text(block({version: entries[version] for version in ordered}, 1) + "\n", "utf-8")
