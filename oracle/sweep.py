#!/usr/bin/env python3
"""Name the keys that the Agent SDK's types have and keys.json lacks, and record what their values do.

usage: [CLIENT_VERSION=2.1.400] sweep.py [--record]

Without --record it exits 1 when the SDK has a new settings key, hook field, hook event, agent field or
variable. With it, the client gets right and wrong values for each settings key, and keys.json keeps which
of them void the file. tests/loader/test_sweep.py holds cchealth to that.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from client import VERSION
from observe import observe
from scenario import HERE, Case
from sdk_types import Type, declarations, declared

KEYS_FILE = HERE / "keys.json"
SLOT = "?"
"""Stands for the value in a key's settings file."""
_FILES_A_RUN = 400
_NUMBERS = [-1, 0, 0.5, 1.5, 1, 100_000]
_URL = "https://example.com/x"
_Wrap = Callable[[Any], Any]


def right_value(kind: Type) -> Any:
    if kind.kind == "union":
        return right_value(kind.members[0][1])
    if kind.kind == "object":
        fields = {name: right_value(member) for name, member in kind.members if name in kind.required}
        return fields | ({"url": _URL} if "url" in fields else {})
    if kind.kind == "list":
        return [right_value(kind.members[0][1])]
    return {"literal": kind.literal, "boolean": False, "number": 1}.get(kind.kind, "x")


def values_to_try(kind: Type) -> list[Any]:
    options = [member for _, member in kind.members] if kind.kind == "union" else [kind]
    values = [*map(right_value, options), "x", 1, None]
    for option in options:
        values += {"number": _NUMBERS, "object": [{}, []], "list": [[]], "string": [""]}.get(option.kind, [])
    return list({json.dumps(value): value for value in values}.values())


def places(kind: Type, key: str = "", wrap: _Wrap = lambda value: value) -> Iterator[tuple[str, Type, Any]]:
    """Each key below a type, with the least file that holds it."""
    for name, member in kind.members:
        if kind.kind == "union":
            yield from places(member, key, wrap)
        elif member.kind != "unknown":
            inner = _inside(wrap, kind, name)
            below = key + name if name == "[]" else f"{key}.{name}".removeprefix(".")
            yield below, member, inner(SLOT)
            yield from places(member, below, inner)


def _inside(wrap: _Wrap, parent: Type, name: str) -> _Wrap:
    if name == "[]":
        return lambda value: wrap([value])
    return lambda value: wrap(right_value(parent) | {name.replace("*", "x"): value})


def filled(file: Any, value: Any) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(json.dumps(file).replace(json.dumps(SLOT), json.dumps(value)))
    return content


def names(text: str) -> dict[str, list[str]]:
    return {
        "settings": sorted({key for key, _, _ in places(declared(text, "Settings"))}),
        "agent fields": sorted(name for name, _ in declared(text, "AgentDefinition").members),
        "hook events": sorted(event.literal for _, event in declared(text, "HOOK_EVENTS").members),
        "variables": sorted(set(re.findall(r"\b(?:CLAUDE|ANTHROPIC)_[A-Z0-9_]*[A-Z0-9]\b", text))),
    }


def voided(files: list[dict[str, Any]]) -> list[bool]:
    """Each file is an added folder's settings and enables a plugin of its own, so one run tries many."""
    batches = [files[start : start + _FILES_A_RUN] for start in range(0, len(files), _FILES_A_RUN)]
    results = []
    for batch, seen in zip(batches, observe([_case(batch) for batch in batches]), strict=True):
        if not seen:
            sys.exit("The client failed on a batch of settings.")
        results += [f"p{index}" not in seen["plugins"] for index in range(len(batch))]
    return results


def _case(batch: list[dict[str, Any]]) -> Case:
    plugins = [f"p{index}" for index in range(len(batch))]
    entries = [{"name": name, "source": "./kit"} for name in plugins]
    shop = {"source": {"source": "directory", "path": "{ROOT}/shop"}}
    files: dict[str, Any] = {
        "shop/.claude-plugin/marketplace.json": {"name": "shop", "owner": {"name": "o"}, "plugins": entries},
        "shop/kit/themes/plain.json": {},
        "home/.claude/settings.json": {"extraKnownMarketplaces": {"shop": shop}},
    }
    for name, content in zip(plugins, batch, strict=True):
        switches = content.get("enabledPlugins", {})
        if isinstance(switches, dict):
            content = content | {"enabledPlugins": switches | {f"{name}@shop": True}}
        files[f"{name}/.claude/settings.json"] = content
    return {"id": "sweep", "add_dirs": plugins, "files": {path: json.dumps(v) for path, v in files.items()}}


def record(text: str) -> list[dict[str, Any]]:
    """One row a key, but for the fields of hooks and marketplace entries, which have their own scenarios."""
    tried: dict[str, tuple[Any, list[Any]]] = {}
    for key, kind, file in places(declared(text, "Settings")):
        if not key.startswith("hooks") and "plugins[]." not in key:
            tried.setdefault(key, (file, values_to_try(kind)))
    verdicts = iter(voided([filled(file, value) for file, values in tried.values() for value in values]))
    rows = []
    for file, values in tried.values():
        row = {"file": file, "loads": [], "voids": []}
        for value in values:
            row["voids" if next(verdicts) else "loads"].append(value)
        rows.append(row)
    # Where no value loads, the rest of the file was at fault, and the row says nothing about its key.
    return [row for row in rows if row["loads"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--record", action="store_true", help="try every key on the client; write keys.json")
    options = parser.parse_args()
    text = declarations(VERSION)
    known = json.loads(KEYS_FILE.read_bytes())["names"] if KEYS_FILE.exists() else {}
    now = names(text)
    new = [f"{kind}: {name}" for kind in now for name in now[kind] if known and name not in known[kind]]
    print("\n".join([*new, f"{len(new)} new in the SDK for {VERSION}"]))
    if options.record:
        rows = ",\n".join(map(json.dumps, record(text)))
        head = ",\n".join(f"{json.dumps(kind)}: {json.dumps(now[kind])}" for kind in now)
        content = f'{{"client": "{VERSION}",\n"names": {{\n{head}\n}},\n"values": [\n{rows}\n]}}\n'
        KEYS_FILE.write_text(content, encoding="utf-8")
    return 1 if new and not options.record else 0


if __name__ == "__main__":
    sys.exit(main())
