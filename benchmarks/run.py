"""Prints the speed and scale figures of docs/figures.md, as Markdown tables."""

from __future__ import annotations

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import editing
import inputs
from measure import CCHEALTH, Command, in_turns, once

TOOLS = Path(__file__).resolve().parent.parent / "build" / "tools"
PEERS = {
    "agnix": ("agnix==0.59.3", ["--format", "json", "."]),
    "skillsaw": ("skillsaw==0.22.0", ["lint", "--no-custom-rules", "--format", "json", "."]),
}
CHECKS = {"Findings alone": ["--no-grades"], "With grades": []}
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


def ours(command: str, folder: Path, home: Path, *words: str) -> Command:
    return Command([CCHEALTH, command, "--format", "json", *words], folder, home)


def peers(corpus: Path, scratch: Path, options: argparse.Namespace) -> None:
    names = [name for name in PEERS if not (options.no_skillsaw and name == "skillsaw")]
    one_skill = inputs.skill_files(corpus / MARKETPLACE)[0].parent
    folders = {"Whole corpus": corpus, MARKETPLACE: corpus / MARKETPLACE, "One skill": one_skill}
    folders |= {folder.resolve().name: folder for folder in options.repository}
    table("Against peers", "Input", *names, "Findings alone", "× agnix", "With grades", "× agnix")
    for title, folder in folders.items():
        commands = {
            name: Command(
                [str(own_environment(name, PEERS[name][0]) / name), *PEERS[name][1]], folder, scratch
            )
            for name in names
        }
        seconds = timed(commands | both_checks(folder, scratch), options.rounds)
        own = (
            cell
            for name in CHECKS
            for cell in (f"{seconds[name]:.2f} s", f"{seconds[name] / seconds['agnix']:.2f}")
        )
        row(title, *(f"{seconds[name]:.2f} s" for name in names), *own)
    among_others(corpus, scratch, one_skill, options.rounds)


def among_others(corpus: Path, scratch: Path, skill: Path, rounds: int) -> None:
    table("One file among 400 skills", "Run", "Alone", "Among 400", "×")
    commands = {}
    for count in (0, 399):
        project = inputs.project_of_skills(corpus, scratch / f"among-{count}", count)
        file = inputs.copy(skill, project / ".claude" / "skills" / skill.name) / "SKILL.md"
        for name, command in both_checks(project, scratch, str(file)).items():
            commands[f"{name} {count}"] = command
    # These runs are short, so a busy moment weighs more.
    seconds = timed(commands, 3 * rounds)
    for name in CHECKS:
        alone, among = seconds[f"{name} 0"], seconds[f"{name} 399"]
        row(name, f"{alone:.3f} s", f"{among:.3f} s", f"{among / alone:.2f}")


def both_checks(folder: Path, home: Path, *paths: str) -> dict[str, Command]:
    return {name: ours("check", folder, home, *words, *paths) for name, words in CHECKS.items()}


def timed(commands: dict[str, Command], rounds: int) -> dict[str, float]:
    """After a run of our own that compiles the modules and brings the files into the system's cache."""
    once(next(reversed(commands.values())))
    return {name: figure.seconds for name, figure in in_turns(commands, rounds).items()}


def commands(corpus: Path, scratch: Path, options: argparse.Namespace) -> None:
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
    one_plugin = inputs.skill_files(corpus / MARKETPLACE)[-1].parents[2]
    runs = {
        "`check`, whole corpus": check,
        "`check`, whole corpus, one process": check._replace(words=[*check.words, "--jobs", "1"]),
        "`check`, whole corpus, spawned workers": check._replace(
            words=[sys.executable, "-c", UNDER_SPAWN, *check.words[1:]]
        ),
        "`env`, 40 plugins": ours("env", plugins / "project", plugins),
        "`env`, 40 plugins and 1 GB of transcripts": ours("env", talkative / "project", talkative),
        "`tune`, 40 plugins, hooks, servers and three projects": ours("tune", busy / "project", busy),
        "`vet`, one plugin, beside 40 installed": ours("vet", plugins / "project", plugins, str(one_plugin)),
        f"`vet`, all of {MARKETPLACE}": ours("vet", plugins / "project", plugins, str(corpus / MARKETPLACE)),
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
    for name, figure in in_turns(runs, options.rounds).items():
        row(name, f"{figure.seconds:.2f} s", f"{figure.megabytes:.0f} MB")


def scale(corpus: Path, scratch: Path, options: argparse.Namespace) -> None:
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
        small, large = in_turns(dict(zip("ab", pair, strict=True)), min(options.rounds, 3)).values()
        growth = large.seconds / small.seconds
        row(
            name,
            f"{small.seconds:.1f} s",
            f"{large.seconds:.1f} s",
            f"{growth:.1f}×",
            f"{large.megabytes:.0f} MB",
        )


def server(corpus: Path, scratch: Path, options: argparse.Namespace) -> None:
    table("Typing in one of 400 skills", "Measure", "Figure", "×")
    skill = inputs.skill_files(corpus / MARKETPLACE)[0].parent
    for cells in editing.rows(corpus, skill, scratch, options.rounds):
        row(*cells)


def dask(corpus: Path, scratch: Path, options: argparse.Namespace) -> None:
    python = own_environment("dask", "distributed", "--editable", str(TOOLS.parents[1])) / "python"
    print("\n### On a Dask cluster\n", flush=True)
    subprocess.run(
        [python, Path(__file__).with_name("on_dask.py"), corpus], env={"HOME": str(scratch)}, check=True
    )


def main() -> None:
    parts = {part.__name__: part for part in (peers, commands, scale, server, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, help=f"a folder of repositories, one of them named {MARKETPLACE}"
    )
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--repository", type=Path, action="append", default=[], help="a further input to time against peers"
    )
    parser.add_argument("--no-skillsaw", action="store_true", help="leave out the peer that takes minutes")
    arguments = parser.parse_args()
    if not (arguments.corpus / MARKETPLACE).is_dir():
        parser.error(f"{arguments.corpus} has no folder {MARKETPLACE}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}"
    )
    for name in arguments.only or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](arguments.corpus.resolve(), Path(scratch).resolve(), arguments)


if __name__ == "__main__":
    main()
