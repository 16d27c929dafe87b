import json
import os

import pytest
from trees import build, cli

import cchealth
from cchealth.client.versions import NEWEST
from cchealth.loader.memory import project_slug


class World:
    """A home and a project. Paths that start with `~/` are the home's."""

    def __init__(self, home, project):
        self.home, self.project = home, project
        self._sessions = 0

    def add(self, files):
        for name, content in files.items():
            build(self.home if name.startswith("~/") else self.project, {name.removeprefix("~/"): content})
        return self

    def install(self, plugins, **settings):
        """Each plugin's files in the cache, and enabled unless `settings` say otherwise."""
        folder = self.home / ".claude" / "plugins"
        records = {}
        for name, files in plugins.items():
            root = build(
                folder / "cache/shop" / name / "1", {".claude-plugin/plugin.json": {"name": name}, **files}
            )
            records[f"{name}@shop"] = [{"scope": "user", "installPath": str(root)}]
        entries = [{"name": name, "source": {"source": "github", "repo": f"o/{name}"}} for name in plugins]
        shop = {"source": {"source": "github", "repo": "o/shop"}, "installLocation": str(folder / "shop")}
        registry = {
            "installed_plugins.json": {"version": 2, "plugins": records},
            "known_marketplaces.json": {"shop": shop},
            "shop/.claude-plugin/marketplace.json": {
                "name": "shop",
                "owner": {"name": "o"},
                "plugins": entries,
            },
        }
        build(folder, registry)
        return self.add(
            {"~/.claude/settings.json": {"enabledPlugins": dict.fromkeys(records, True), **settings}}
        )

    @property
    def data(self):
        return f"~/.claude/projects/{project_slug(str(self.project), NEWEST)}"

    def session(self, *records, typed=(), chosen=(), model="claude-opus-5-6", tail=""):
        lines = [*records]
        lines += [
            {"type": "user", "message": {"content": f"<command-name>/{name}</command-name>"}}
            for name in typed
        ]
        calls = [{"type": "tool_use", "name": "Skill", "input": {"skill": name}} for name in chosen]
        lines.append(
            {
                "type": "assistant",
                "timestamp": "2026-01-02T03:04:05Z",
                "message": {"model": model, "content": calls},
            }
        )
        self._sessions += 1
        return self.add(
            {f"{self.data}/{self._sessions}.jsonl": "".join(json.dumps(line) + "\n" for line in lines) + tail}
        )

    def history(self, **uses):
        for _ in range(5):
            self.session(**uses)
        return self

    def report(self, **options):
        return cchealth.env(self.project, **options)

    def why(self, name, **options):
        return cchealth.why(name, self.project, **options)

    def run(self, *words):
        return cli(*words, cwd=self.project)


@pytest.fixture
def world(home, tmp_path):
    (home / ".claude").mkdir()
    return World(home, type(tmp_path)(os.path.realpath(tmp_path)))
