#!/usr/bin/env python3
"""Hold `cchealth tune --apply --yes` against what the client then sends, and `--undo` against the old bytes.

It is tried on a crowded home for each seed, and on one that the client installs itself, with hooks, servers,
permission rules, git repositories and a long CLAUDE.md. The reference has only the used plugins enabled,
and a budget that fits. CORPUS is a folder of repositories, one of them named wshobson--agents.

usage: tune_trial.py CORPUS [SEED...] [--keep DIR]
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import crowded
from client import Client, installed, isolated
from installed_home import holds
from observe import sent_blocks, summary
from scenario import Case, environment, lay_out

MOST_OF_REFERENCE = 1.1
SECTIONS = ("Build", "Database", "Releases")


def tune(root: Path, *words: str, project: str = "project") -> Any:
    command = [sys.executable, "-m", "cchealth", "tune", "--format", "json", *words]
    done = subprocess.run(command, cwd=root / project, env=environment({}, root), capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return json.loads(done.stdout)


def sent(client: Client, root: Path, project: str, case: Case) -> dict[str, Any]:
    """The client's own transcript is removed again, so that the history stays as it was made."""
    known = set(root.glob("home/.claude/projects/*/*.jsonl"))
    raw = client.run(case | {"id": "tune", "cwd": project}, root)
    for path in set(root.glob("home/.claude/projects/*/*.jsonl")) - known:
        path.unlink()
    return summary(raw, root) | {"characters": sum(map(len, sent_blocks(raw["requests"][-1])))}


def reference(client: Client, root: Path, project: str, used: list[str], case: Case) -> int:
    file = root / "home/.claude/settings.json"
    original = file.read_bytes()
    enabled = {f"{name.partition(':')[0]}@shop": True for name in used if ":" in name}
    crowded.merge_into(file, {"enabledPlugins": enabled, "skillListingBudgetFraction": 0.1})
    characters: int = sent(client, root, project, case)["characters"]
    file.write_bytes(original)
    return characters


def contents(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def trial(client: Client, root: Path, used: crowded.Used, case: Case) -> list[bool]:
    """Leaves the plan applied."""
    before = {project: sent(client, root, project, case)["characters"] for project in used}
    least = {project: reference(client, root, project, used[project], case) for project in used}
    original = contents(root)
    tune(root, "--apply", "--yes")
    tune(root, "--undo")
    now = contents(root)
    changed = [path for path in original.keys() | now.keys() if original.get(path) != now.get(path)]
    results = [holds("undo restores every byte", [], changed)]
    tune(root, "--apply", "--yes")
    for project, skills in used.items():
        after = sent(client, root, project, case)
        ratio, listing = after["characters"] / least[project], after["skills"]
        sizes = f"{before[project]:,} characters become {after['characters']:,}"
        again = [step["id"] for step in tune(root, project=project)["steps"] if step["selected"]]
        results += [
            holds(f"{project}: {sizes}, {ratio:.3f} times the reference", True, ratio <= MOST_OF_REFERENCE),
            holds(f"{project}: no skill is bare", [], [name for name, text in listing.items() if not text]),
            holds(f"{project}: every used skill is sent", [], [s for s in skills if not listing.get(s)]),
            holds(f"{project}: a second plan selects nothing", [], again),
        ]
    return results


def crowded_home(client: Client, corpus: Path, root: Path, seed: int) -> list[bool]:
    print(f"Seed {seed}")
    crowded.install(root, chosen := crowded.draw(corpus, seed))
    return trial(client, root, crowded.add_history(root, chosen), {})


def hook(word: str) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": f"echo HOOK_{word}"}]}


def install_with_client(client: Client, root: Path, chosen: list[Path]) -> None:
    """The only commands that can run are the `echo` and `true` that are written here."""
    market, project = root / "market", lay_out({}, root)
    for folder in chosen:
        shutil.copytree(folder, market / folder.name, symlinks=True)
    crowded.write_json(market / "guard/.claude-plugin/plugin.json", {"name": "guard"})
    crowded.write_json(market / "guard/hooks/hooks.json", {"hooks": {"SessionStart": [hook("guard")]}})
    crowded.write_marketplace(market, plugins := [*chosen, market / "guard"])
    commands = [["plugin", "marketplace", "add", str(market)]]
    commands += [["plugin", "install", f"{folder.name}@shop"] for folder in plugins]
    servers = {"db": "db", "db-again": "db", "idle": "idle"}
    commands += [
        ["mcp", "add", "--scope", "user", name, "--", "true", word] for name, word in servers.items()
    ]
    for words in commands:
        client.call(words, {}, root, project)


def add_daily_clutter(root: Path) -> None:
    allow = ["Bash(git *)", "Bash(git status)", "Bash(make test)", "Bash(make test)"]
    hooks = {"SessionStart": [hook("own"), hook("own")]}
    crowded.merge_into(root / "home/.claude/settings.json", {"permissions": {"allow": allow}, "hooks": hooks})
    crowded.write_json(root / "project/.mcp.json", {"mcpServers": {"tickets": {"command": "true"}}})
    crowded.write_json(root / "project/.claude/settings.json", {"enableAllProjectMcpServers": True})
    steps = "".join(f"- Step {number} comes before step {number + 1}.\n" for number in range(120))
    call = crowded.transcript(root / "project", datetime.now(UTC), "mcp__db__query", {})
    files = {
        "project/CLAUDE.md": "# Shop\n\n" + "".join(f"## {title}\n\n{steps}\n" for title in SECTIONS),
        "home/.claude/projects/{SLUG}-project/db.jsonl": call.replace("project-", "db-", 1),
    }
    lay_out({"files": files}, root)
    for project in ("project", "other"):
        git(root, project, "init")
        git(root, project, "add", ".")


def git(root: Path, project: str, *words: str) -> str:
    variables = environment({}, root)
    done = subprocess.run(["git", *words], cwd=root / project, env=variables, capture_output=True, check=True)
    return done.stdout.decode()


def installed_home(client: Client, corpus: Path, root: Path, seed: int) -> list[bool]:
    print(f"Installed by the client, with seed {seed}")
    install_with_client(client, root, chosen := crowded.draw(corpus, seed))
    used, case = crowded.add_history(root, chosen), {"execute": True}
    add_daily_clutter(root)
    results = trial(client, root, used, case)
    for project in used:
        seen, untracked = (
            sent(client, root, project, case),
            git(root, project, "ls-files", "-mo", "--exclude-standard"),
        )
        results += [
            holds(f"{project}: only the used server starts", ["db"], seen["mcp_servers"]),
            holds(f"{project}: every hook still runs", ["HOOK_guard", "HOOK_own"], seen["hooks"]),
            holds(f"{project}: git sees no change", "", untracked),
        ]
    before = sent(client, root, "project", case)["characters"]
    section = next(step for step in tune(root)["steps"] if step["kind"] == "move-section")
    tune(root, "--apply", "--yes", "--only", section["id"])
    lighter = before - sent(client, root, "project", case)["characters"]
    is_as_told = abs(lighter / 4 - section["saving"]) < 0.05 * section["saving"]
    results.append(holds(f"moving a section saves the ~{section['saving']:,} tokens told", True, is_as_told))
    conflicts = [*tune(root, "--undo")["conflicts"], *tune(root, "--undo")["conflicts"]]
    servers = sent(client, root, "project", case)["mcp_servers"]
    return [
        *results,
        holds("undo has no conflict with what the client has written since", [], conflicts),
        holds("every server starts again", ["db", "db-again", "idle", "tickets"], servers),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("seeds", type=int, nargs="*", default=[1, 2, 3])
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the homes")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    corpus, seeds = options.corpus.resolve(), options.seeds
    if options.isolated:
        client = Client()
        results = [
            ok for seed in seeds for ok in crowded_home(client, corpus, options.keep / str(seed), seed)
        ]
        results += installed_home(client, corpus, options.keep / "installed", seeds[0])
        print("PASS" if all(results) else "FAIL")
        return 0
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} is already there")
    installed()
    with tempfile.TemporaryDirectory(prefix="tune") as scratch:
        words = [str(corpus), *map(str, seeds), "--keep", str((options.keep or Path(scratch)).resolve())]
        output = isolated([sys.executable, "-B", __file__, *words, "--isolated"], "")
    print(output, end="")
    return 0 if output.endswith("PASS\n") else 1


if __name__ == "__main__":
    sys.exit(main())
