"""A crowded home with a made-up history.

Forty plugins from the corpus are installed for the user. Three are used in `project`, two only in `other`,
two were tried once months ago, and the rest never. Transcripts cover the last 30 days.
"""

import json
import random
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from scenario import DEFAULT_MODEL, lay_out

MARKETPLACE = "wshobson--agents"
OWN = {
    "commit": "Writes a conventional commit for the staged changes. Use when the user asks to commit.",
    "db-migrate": "Creates and runs Alembic migrations. Use when a model changes or one is asked for.",
    "old-tickets": "Files tickets in the retired tracker. Use when the user wants a ticket there.",
}
Used = dict[str, list[str]]
"""The skills in use, by project."""


def draw(corpus: Path, seed: int) -> list[Path]:
    """Plugins with skills, and with nothing that the client would run."""
    plain = [
        folder
        for folder in sorted((corpus / MARKETPLACE / "plugins").iterdir())
        if any(folder.glob("skills/*/SKILL.md"))
        and not any((folder / part).exists() for part in ("hooks", ".mcp.json"))
        and folder.name != "pptx-deck-creation"
    ]
    return random.Random(seed).sample(plain, 40)


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def merge_into(path: Path, values: dict[str, Any]) -> None:
    write_json(path, (json.loads(path.read_bytes()) if path.exists() else {}) | values)


def write_marketplace(folder: Path, plugins: list[Path]) -> None:
    entries = [{"name": plugin.name, "source": f"./{plugin.name}"} for plugin in plugins]
    listing = {"name": "shop", "owner": {"name": "Example"}, "plugins": entries}
    write_json(folder / ".claude-plugin/marketplace.json", listing)


def install(root: Path, chosen: list[Path]) -> None:
    """Writes what `claude plugin install` would."""
    plugins, records = root / "home/.claude/plugins", {}
    for folder in chosen:
        place = shutil.copytree(folder, plugins / "cache/shop" / folder.name / "1.0.0", symlinks=True)
        records[f"{folder.name}@shop"] = [{"scope": "user", "installPath": str(place), "version": "1.0.0"}]
    write_marketplace(location := plugins / "marketplaces/shop", chosen)
    source, now = {"source": "github", "repo": "example/shop"}, datetime.now(UTC).isoformat()
    known = {"source": source, "installLocation": str(location), "lastUpdated": now}
    write_json(plugins / "known_marketplaces.json", {"shop": known})
    write_json(plugins / "installed_plugins.json", {"version": 2, "plugins": records})
    merge_into(root / "home/.claude/settings.json", {"enabledPlugins": dict.fromkeys(records, True)})


def add_history(root: Path, chosen: list[Path]) -> Used:
    now = datetime.now(UTC)
    first = [f"{folder.name}:{min(folder.glob('skills/*/SKILL.md')).parent.name}" for folder in chosen]
    used = {"project": [*first[:3], "commit"], "other": first[3:5]}
    counter = {name: _count(now - timedelta(days=150)) | {"usageCount": 1} for name in first[5:7]}
    files = {f"{project}/README.md": "A project.\n" for project in used}
    for project, skills in used.items():
        for day in range(30):
            name, when = skills[day % len(skills)], now - timedelta(days=day)
            counter.setdefault(name, _count(when))["usageCount"] += 1
            text = transcript(root / project, when, "Skill", {"skill": name})
            files[f"home/.claude/projects/{{SLUG}}-{project}/s{day}.jsonl"] = text
    for name, description in OWN.items():
        files[f"home/.claude/skills/{name}/SKILL.md"] = (
            f"---\ndescription: {description}\n---\n{description}\n"
        )
    lay_out({"files": files}, root)
    trusted = {str(root / project): {"hasTrustDialogAccepted": True} for project in used}
    merge_into(root / "home/.claude.json", {"skillUsage": counter, "projects": trusted})
    merge_into(root / "home/.claude/settings.json", {"model": DEFAULT_MODEL})
    registry = root / "home/.claude/plugins/installed_plugins.json"
    records = json.loads(registry.read_bytes())["plugins"]
    for record in (record for installs in records.values() for record in installs):
        record |= dict.fromkeys(("installedAt", "lastUpdated"), (now - timedelta(days=200)).isoformat())
    merge_into(registry, {"plugins": records})
    return used


def transcript(project: Path, when: datetime, tool: str, arguments: dict[str, str]) -> str:
    shared = {"timestamp": when.isoformat(), "cwd": str(project)}
    call = {"type": "tool_use", "id": f"{project.name}-{when.date()}", "name": tool, "input": arguments}
    lines = [
        {"type": "user", "message": {"role": "user", "content": "hi"}},
        {"type": "assistant", "message": {"role": "assistant", "model": DEFAULT_MODEL, "content": [call]}},
    ]
    return "".join(json.dumps(line | shared) + "\n" for line in lines)


def _count(when: datetime) -> dict[str, int]:
    return {"usageCount": 0, "lastUsedAt": int(when.timestamp()) * 1000}
