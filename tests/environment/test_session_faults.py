"""Faults that only a whole session shows."""

import pytest
from trees import build, hooks, skill

GREET = 'sh "$CLAUDE_PROJECT_DIR/.claude/hooks/greet.sh"'
MANIFEST = ".claude-plugin/plugin.json"


def faults(world):
    return [fault.rule for fault in world.report().faults]


@pytest.mark.parametrize(
    ("command", "files", "rules"),
    [
        (GREET, {"~/.claude/hooks/greet.sh": "date"}, ["hook-script-missing"]),
        (GREET, {}, ["hook-script-missing"]),
        (GREET, {".claude/hooks/greet.sh": "date"}, []),
        (f"test -f .claude/hooks/greet.sh && {GREET}", {}, []),
    ],
)
def test_a_users_hook_that_looks_in_the_project(world, command, files, rules):
    world.add({"~/.claude/settings.json": hooks(command), **files})
    assert faults(world) == rules


@pytest.mark.parametrize(("copy", "rules"), [("date", ["hook-duplicate"]), ("pwd", [])])
def test_a_copy_of_a_plugins_script_runs_twice(world, copy, rules):
    world.install({"kit": {"hooks/hooks.json": hooks('sh "${CLAUDE_PLUGIN_ROOT}/g.sh"'), "g.sh": "date"}})
    world.add({".claude/settings.json": hooks(GREET), ".claude/hooks/greet.sh": copy})
    assert faults(world) == rules


@pytest.mark.parametrize(
    ("version", "description", "rules"),
    [("1.0.0", "Brews coffee", ["stale-cache"]), ("1.0.0", "Brews tea", []), ("1.1.0", "Brews coffee", [])],
)
def test_a_change_without_a_new_version_never_arrives(world, version, description, rules):
    def kit(version, description):
        return {MANIFEST: {"name": "kit", "version": version}, "skills/brew/SKILL.md": skill(description)}

    world.install({"kit": kit("1.0.0", "Brews tea")})
    shop = {"name": "shop", "owner": {"name": "o"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    offered = {f"kit/{name}": text for name, text in kit(version, description).items()}
    build(world.home / ".claude/plugins/shop", {".claude-plugin/marketplace.json": shop, **offered})
    assert faults(world) == rules
