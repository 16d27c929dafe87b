#!/usr/bin/env python3
"""Hold `cchealth env` against a home in which the client itself has installed 40 real plugins.

The skills said to lose their description must be exactly those that the client sends bare, and each
lever, applied as the report tells it, must have the predicted effect. Both are tried on the fresh home,
and again once it has a history of use. CORPUS is a folder of marketplace repositories.

usage: installed_home.py CORPUS [--keep DIR]
"""

from __future__ import annotations

import argparse
import itertools
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from client import Client, installed, isolated
from observe import summary
from scenario import Case, environment, lay_out

PLUGINS = 40
MODEL = "opus"
CASE: Case = {"id": "installed-home", "model": MODEL}


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2), encoding="utf-8")


def offered(market: Path) -> Iterator[str]:
    """The ids of a copied marketplace's own plugins. It is renamed, as some names are reserved."""
    file = market / ".claude-plugin" / "marketplace.json"
    listing = read_json(file) | {"name": f"market-{market.name.partition('--')[0].lower()[:6]}"}
    write_json(file, listing)
    for entry in listing["plugins"]:
        if isinstance(entry["source"], str) and any((market / entry["source"]).glob("skills/*/SKILL.md")):
            manifest = market / entry["source"] / ".claude-plugin" / "plugin.json"
            if not (manifest.exists() and read_json(manifest).get("dependencies")):
                yield f"{entry['name']}@{listing['name']}"


def installation(corpus: Path, root: Path) -> list[list[str]]:
    """The client's commands that add each marketplace, and install from them in turn."""
    sources = sorted(path.parent.parent for path in corpus.glob("*/.claude-plugin/marketplace.json"))
    markets = [Path(shutil.copytree(path, root / "markets" / path.name, symlinks=True)) for path in sources]
    in_turn = filter(None, itertools.chain(*itertools.zip_longest(*map(offered, markets))))
    chosen = list({plugin.partition("@")[0]: plugin for plugin in in_turn}.values())[:PLUGINS]
    adding = [["plugin", "marketplace", "add", str(market)] for market in markets]
    return adding + [["plugin", "install", plugin] for plugin in chosen]


def report(root: Path) -> Any:
    command = [sys.executable, "-m", "cchealth", "env", "--format", "json", "--model", MODEL]
    variables = environment(CASE, root)
    done = subprocess.run(command, cwd=root / "project", env=variables, capture_output=True, check=True)
    return json.loads(done.stdout)


def sent(client: Client, root: Path, commands: list[list[str]]) -> dict[str, str | None]:
    """The listing that the client sends after running `commands`."""
    project = lay_out(CASE, root)
    for words in commands:
        client.call(words, CASE, root, project)
    skills: dict[str, str | None] = summary(client.run(CASE, root), root)["skills"]
    return skills


def apply(lever: Any) -> list[list[str]]:
    """Makes the lever's changes to settings, and returns its commands for the client."""
    for step in lever["steps"]:
        if step["snippet"]:
            settings = read_json(Path(step["path"]))
            for key, value in json.loads(step["snippet"]).items():
                settings[key] = settings.get(key, {}) | value if isinstance(value, dict) else value
            write_json(Path(step["path"]), settings)
    return [shlex.split(step["command"])[1:] for step in lever["steps"] if step["command"]]


def holds(claim: str, predicted: object, seen: object) -> bool:
    print(f"{'ok' if predicted == seen else 'WRONG'}  {claim}")
    if predicted != seen:
        print(f"  predicted {predicted}\n  seen {seen}")
    return predicted == seen


def trial(client: Client, root: Path) -> bool:
    before, listing = report(root), sent(client, root, [])
    bare = sorted(name for name, text in listing.items() if text is None)
    results = [
        holds(
            f"{len(bare)} of {len(listing)} are bare", sorted(before["listing"]["losing_description"]), bare
        ),
        holds("there is a top lever", True, bool(before["levers"])),
    ]
    return all(results + [has_its_effect(client, root, lever, before, bare) for lever in before["levers"]])


def has_its_effect(client: Client, root: Path, lever: Any, before: Any, bare: list[str]) -> bool:
    """The settings are put back afterwards."""
    file = root / "home" / ".claude" / "settings.json"
    settings = file.read_bytes()
    later_listing, after = sent(client, root, apply(lever)), report(root)
    file.write_bytes(settings)
    restored = [name for name in bare if later_listing.get(name)]
    saving = before["startup"]["total"]["tokens"] - after["startup"]["total"]["tokens"]
    still_bare = sorted(name for name, text in later_listing.items() if text is None)
    print(f"{lever['title']}. {lever['effect']}")
    return all(
        [
            holds(f"{len(restored)} get their description back", sorted(lever["restored"]), restored),
            holds(
                f"{len(still_bare)} are bare after it",
                sorted(after["listing"]["losing_description"]),
                still_bare,
            ),
            holds(f"the next report is {saving} tokens lighter", lever["saving"]["tokens"], saving),
        ]
    )


def add_history(root: Path) -> None:
    """Every ninth skill has been used, and the plugins were installed long ago."""
    names = [entry["name"] for entry in report(root)["listing"]["entries"] if entry["plugin"]][::9]
    state = root / "home" / ".claude.json"
    now = int(time.time() * 1000)
    uses = {name: {"usageCount": number, "lastUsedAt": now} for number, name in enumerate(names, 1)}
    write_json(state, read_json(state) | {"skillUsage": uses})
    file = root / "home" / ".claude" / "plugins" / "installed_plugins.json"
    registry = read_json(file)
    for record in itertools.chain(*registry["plugins"].values()):
        record["installedAt"] = "2025-01-01T00:00:00.000Z"
    write_json(file, registry)


def prove(corpus: Path, root: Path) -> bool:
    client = Client()
    sent(client, root, installation(corpus, root))
    rows = report(root)["scan"]["installed_plugins"]["plugins"]
    results = [holds(f"{PLUGINS} plugins are installed", len(rows), PLUGINS), trial(client, root)]
    add_history(root)
    return all([*results, trial(client, root)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for home/ and project/")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.isolated:
        print("PASS" if prove(options.corpus, options.keep) else "FAIL")
        return 0
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} is already there")
    installed()
    with tempfile.TemporaryDirectory(prefix="installed") as scratch:
        root = (options.keep or Path(scratch)).resolve()
        words = [str(options.corpus.resolve()), "--keep", str(root), "--isolated"]
        output = isolated([sys.executable, "-B", __file__, *words], "")
    print(output, end="")
    return 0 if output.endswith("PASS\n") else 1


if __name__ == "__main__":
    sys.exit(main())
