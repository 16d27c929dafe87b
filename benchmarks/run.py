"""Prints the speed and scale figures of docs/figures.md, as Markdown tables."""

from __future__ import annotations

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
from measure import CCHEALTH, Command, in_turns, once

TOOLS = Path(__file__).resolve().parent.parent / "build" / "tools"
PEERS = {
    "agnix": ("agnix==0.59.3", ["--format", "json", "."]),
    "skillsaw": ("skillsaw==0.22.0", ["lint", "--no-custom-rules", "--format", "json", "."]),
}
MARKETPLACE = "wshobson--agents"
UNDER_SPAWN = "import sys, cchealth.cli.main as m; sys.platform = 'spawning'; sys.exit(m.main(sys.argv[1:]))"


def own_environment(name: str, *requirements: str) -> Path:
    folder = TOOLS / name
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def ours(command: str, folder: Path, home: Path) -> Command:
    return Command([CCHEALTH, command, "--format", "json"], folder, home)


def peers(corpus: Path, scratch: Path, rounds: int) -> None:
    table("Against peers", "Input", "cchealth", "agnix", "skillsaw", "× agnix", "Ahead of skillsaw")
    one_skill = inputs.skill_files(corpus / MARKETPLACE)[0].parent
    for name, folder in (
        ("Whole corpus", corpus),
        (MARKETPLACE, corpus / MARKETPLACE),
        ("One skill", one_skill),
    ):
        commands = {"cchealth": ours("check", folder, scratch)}
        for peer, (requirement, words) in PEERS.items():
            commands[peer] = Command(
                [str(own_environment(peer, requirement) / peer), *words], folder, scratch
            )
        once(commands["cchealth"])
        own, agnix, skillsaw = (figure.seconds for figure in in_turns(commands, rounds).values())
        row(
            name,
            f"{own:.2f} s",
            f"{agnix:.2f} s",
            f"{skillsaw:.2f} s",
            f"{own / agnix:.1f}",
            f"{skillsaw / own:.1f}×",
        )


def commands(corpus: Path, scratch: Path, rounds: int) -> None:
    table("Each command", "Run", "Time", "Peak memory")
    plugins = inputs.home_of_plugins(corpus / MARKETPLACE, scratch / "plugins", 40)
    talkative = inputs.home_of_plugins(corpus / MARKETPLACE, scratch / "talkative", 40)
    inputs.add_transcripts(talkative, 1)
    busy = inputs.home_of_plugins(corpus / MARKETPLACE, scratch / "busy", 40)
    inputs.add_daily_work(busy)
    thousand = inputs.home_of_skills(corpus, scratch / "thousand", 1000)
    hostile = inputs.hostile_project(scratch / "hostile")
    policy = inputs.home_of_rules(scratch / "policy", rules=1000, calls=10_000)
    would = ours("would", policy / "project", policy)
    check = ours("check", corpus, scratch)
    runs = {
        "`check`, whole corpus": check,
        "`check`, whole corpus, one process": check._replace(words=[*check.words, "--jobs", "1"]),
        "`check`, whole corpus, spawned workers": check._replace(
            words=[sys.executable, "-c", UNDER_SPAWN, *check.words[1:]]
        ),
        "`env`, 40 plugins": ours("env", plugins / "project", plugins),
        "`env`, 40 plugins and 1 GB of transcripts": ours("env", talkative / "project", talkative),
        "`tune`, 40 plugins, hooks, servers and three projects": ours("tune", busy / "project", busy),
        "`would`, 10,000 calls against 1,000 rules": would._replace(
            words=[*would.words, "--calls", str(policy / "calls.jsonl")]
        ),
        "`assess`, whole corpus": ours("assess", corpus, scratch),
        "`assess`, 1,000 skills in git": ours("assess", thousand / ".claude/skills", thousand),
        **{
            f"`{name}`, hostile files, limited to 2 GiB": ours(name, hostile, scratch)._replace(
                memory_limit=2**31
            )
            for name in ("check", "env", "assess")
        },
    }
    for name, figure in in_turns(runs, rounds).items():
        row(name, f"{figure.seconds:.2f} s", f"{figure.megabytes:.0f} MB")


def scale(corpus: Path, scratch: Path, rounds: int) -> None:
    table("At ten times the size", "Run", "1×", "10×", "Growth", "Peak memory at 10×")
    trees = [corpus, inputs.copies(corpus, scratch / "tenfold", 10)]
    homes = [inputs.home_of_skills(corpus, scratch / str(count), count) for count in (800, 8000)]
    pairs = {
        "`check`, the corpus": [ours("check", tree, scratch) for tree in trees],
        "`check`, 800 skills in one folder": [ours("check", home / ".claude/skills", home) for home in homes],
        "`env`, 800 user skills": [ours("env", home / "project", home) for home in homes],
        "`assess`, 800 skills in one folder": [
            ours("assess", home / ".claude/skills", home) for home in homes
        ],
    }
    for name, pair in pairs.items():
        small, large = in_turns(dict(zip("ab", pair, strict=True)), min(rounds, 3)).values()
        growth = large.seconds / small.seconds
        row(
            name,
            f"{small.seconds:.1f} s",
            f"{large.seconds:.1f} s",
            f"{growth:.1f}×",
            f"{large.megabytes:.0f} MB",
        )


def dask(corpus: Path, scratch: Path, rounds: int) -> None:
    python = own_environment("dask", "distributed", "--editable", str(TOOLS.parents[1])) / "python"
    print("\n### On a Dask cluster\n", flush=True)
    subprocess.run(
        [python, Path(__file__).with_name("on_dask.py"), corpus], env={"HOME": str(scratch)}, check=True
    )


def main() -> None:
    parts = {part.__name__: part for part in (peers, commands, scale, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, help=f"a folder of repositories, one of them named {MARKETPLACE}"
    )
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if not (arguments.corpus / MARKETPLACE).is_dir():
        parser.error(f"{arguments.corpus} has no folder {MARKETPLACE}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}"
    )
    for name in arguments.only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](arguments.corpus.resolve(), Path(scratch).resolve(), arguments.rounds)


if __name__ == "__main__":
    main()
