"""Builds the benchmark's inputs from a corpus: a folder of repositories."""

from __future__ import annotations

import json
import os
import random
import re
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path


def copy(source: Path, target: Path) -> Path:
    shutil.copytree(source, target, symlinks=True)
    return target


def copies(corpus: Path, target: Path, count: int) -> Path:
    for number in range(count):
        copy(corpus, target / str(number))
    return target


def skill_files(corpus: Path) -> list[Path]:
    return [path for path in sorted(corpus.rglob("SKILL.md")) if not path.is_symlink()]


def project_of_skills(corpus: Path, project: Path, count: int) -> Path:
    for number, path in enumerate(islice(cycle(skill_files(corpus)), count)):
        copy(path.parent, project / ".claude" / "skills" / f"{path.parent.name}-{number}")
    return project


def home_of_skills(corpus: Path, home: Path, count: int) -> Path:
    """Whole skills in a git repository. Each copy's description has words of its own, as a fork's would."""
    chance = random.Random(1)
    folder = home / ".claude" / "skills"
    for number, path in enumerate(islice(cycle(skill_files(corpus)), count)):
        file = copy(path.parent, folder / f"{path.parent.name}-{number}") / path.name
        text = file.read_text(encoding="utf-8")
        words = chance.choice(re.findall(r"[a-z]{5,}", text) or ["skill"]) + f" variant{number}"
        file.write_text(
            re.sub(r"(?m)^(description: [\"']?)(?=\w)", rf"\g<1>{words} ", text, count=1), encoding="utf-8"
        )
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    for words_of_git in (["init"], ["add", "."], [*identity, "commit", "-m", "Add skills"]):
        subprocess.run(["git", *words_of_git], cwd=folder, check=True, capture_output=True)
    (home / "project").mkdir()
    return home


def home_of_plugins(marketplace: Path, home: Path, count: int) -> Path:
    """The files that `claude plugin install` leaves for a marketplace's first plugins."""
    plugins = home / ".claude" / "plugins"
    place = copy(marketplace, plugins / "marketplaces" / "shop")
    entries = json.loads((place / ".claude-plugin" / "marketplace.json").read_text(encoding="utf-8"))[
        "plugins"
    ]
    records = {}
    for entry in [entry for entry in entries if isinstance(entry["source"], str)][:count]:
        folder = copy(place / entry["source"], plugins / "cache" / "shop" / entry["name"] / "1")
        records[f"{entry['name']}@shop"] = [{"scope": "user", "installPath": str(folder), "version": "1"}]
    known = {"shop": {"source": {"source": "github", "repo": "example/shop"}, "installLocation": str(place)}}
    (plugins / "installed_plugins.json").write_text(json.dumps({"version": 2, "plugins": records}))
    (plugins / "known_marketplaces.json").write_text(json.dumps(known))
    (home / ".claude" / "settings.json").write_text(
        json.dumps({"enabledPlugins": dict.fromkeys(records, True)})
    )
    (home / "project").mkdir()
    return home


def add_transcripts(home: Path, gigabytes: int) -> None:
    """A hundred sessions a gigabyte, of replies and tool results, with a skill used now and then."""
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(home / "project"))
    folder.mkdir(parents=True)
    for session in range(100 * gigabytes):
        with (folder / f"{session}.jsonl").open("w") as stream:
            turn = 0
            while stream.tell() < 10_000_000:
                turn += 1
                tool = (
                    {"name": "Skill", "input": {"skill": "brew"}}
                    if turn % 40 == 0
                    else {"name": "Read", "input": {}}
                )
                call = {"type": "tool_use", "id": f"{session}-{turn}", **tool}
                answer = {"type": "tool_result", "content": "a line of a file\n" * (turn % 300)}
                for kind, block in (("assistant", call), ("user", answer)):
                    message = {"model": "claude-opus-5-6", "content": [block]}
                    line = {"type": kind, "timestamp": "2026-01-01T00:00:00Z", "message": message}
                    stream.write(json.dumps(line, separators=(",", ":")) + "\n")


def add_daily_work(home: Path) -> None:
    """A month in three repositories that each use two plugins, with hooks, servers and a long CLAUDE.md."""
    skills = sorted(home.glob(".claude/plugins/cache/shop/*/1/skills/*/SKILL.md"))
    names = iter({path.parts[-5]: f"{path.parts[-5]}:{path.parent.name}" for path in skills}.values())
    for project in (home / name for name in ("project", "second", "third")):
        folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))
        folder.mkdir(parents=True)
        subprocess.run(["git", "init", project], check=True, capture_output=True)
        for day, name in enumerate([next(names), next(names)] * 15):
            call = {"type": "tool_use", "name": "Skill", "input": {"skill": name}}
            when = (datetime.now(UTC) - timedelta(days=day)).isoformat()
            line = {
                "type": "assistant",
                "timestamp": when,
                "cwd": str(project),
                "message": {"content": [call]},
            }
            (folder / f"{day}.jsonl").write_text(json.dumps(line) + "\n")
    sections = (f"## Part {number}\n\n" + f"- Some advice on part {number}.\n" * 80 for number in range(6))
    (home / "project/CLAUDE.md").write_text("\n".join(sections))
    servers = {f"server{number}": {"command": "true", "args": [str(number)]} for number in range(5)}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": servers}))
    settings = json.loads((home / ".claude/settings.json").read_bytes())
    settings["hooks"] = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}] * 2}
    settings["permissions"] = {"allow": [f"Bash(tool{number % 90} *)" for number in range(100)]}
    (home / ".claude/settings.json").write_text(json.dumps(settings, indent=2))


def hostile_project(project: Path) -> Path:
    def skill(more: str, body: str = "Boil the water.") -> bytes:
        return f"---\ndescription: Brews tea\n{more}\n---\n{body}\n".encode()

    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))
    contents = {
        "huge": b"x" * 50_000_000,
        "bomb": skill(bomb),
        "deep": skill("a: " + "[" * 50_000 + "]" * 50_000),
        "wide": skill("").decode().encode("utf-16"),
        "binary": random.Random(1).randbytes(1_000_000),
        "long-line": skill("", "[a](`$1 rm -rf " * 70_000),
        "odd\n name\udcff": skill(""),
    }
    skills = project / ".claude" / "skills"
    for name in (*contents, "pipe", "loop", "device"):
        (skills / name).mkdir(parents=True)
    for name, content in contents.items():
        (skills / name / "SKILL.md").write_bytes(content)
    os.mkfifo(skills / "pipe" / "SKILL.md")
    (skills / "loop" / "SKILL.md").symlink_to("SKILL.md")
    (skills / "device" / "SKILL.md").symlink_to("/dev/zero")
    (skills.parent / "settings.json").write_text("[" * 50_000 + "]" * 50_000)
    return project


def home_of_rules(home: Path, rules: int, calls: int) -> Path:
    """Permission rules on 20 programs and 50 folders, ten hooks, and `calls.jsonl` with no call twice."""
    chance = random.Random(1)

    def command() -> str:
        return f"tool{chance.randrange(20)} job{chance.randrange(60)}"

    def folder() -> str:
        return f"part{chance.randrange(50)}/area{chance.randrange(20)}"

    def rule() -> str:
        commands = [f"Bash({command()} *)", f"Bash({command()}:*)", f"Bash({command()} * --force)"]
        return chance.choice([*commands, f"Read({folder()}/**)", f"Edit(**/{folder()}/*.py)"])

    def call(number: int) -> dict[str, object]:
        path = f"{folder()}/file{number}.py"
        line = chance.choice(["{} {}", "{} {} | head -5", "cat {1} && timeout 5 {0} > out.log"])
        if tool := chance.choice(["", "", "", "Read", "Write"]):
            return {"tool": tool, "input": {"file_path": path}}
        return {"tool": "Bash", "input": {"command": line.format(command(), path)}}

    shares = {"allow": 0.7, "ask": 0.1, "deny": 0.2}
    permissions = {effect: [rule() for _ in range(round(rules * share))] for effect, share in shares.items()}
    handlers = [{"type": "command", "command": "true", "if": f"Bash(tool{n} *)"} for n in range(10)]
    settings = {"permissions": permissions, "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}}
    for name in ("project", ".claude"):
        (home / name).mkdir(parents=True)
    (home / ".claude/settings.json").write_text(json.dumps(settings, indent=2), encoding="utf-8")
    lines = (json.dumps(call(number)) + "\n" for number in range(calls))
    (home / "calls.jsonl").write_text("".join(lines), encoding="utf-8")
    return home
