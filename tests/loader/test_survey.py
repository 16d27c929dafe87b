"""What `check` finds for each kind of path."""

import os

import pytest
from trees import Link, agent, build, hooks, serious, skill

from cchealth import UsageError, check

SHOP = {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./kit"}]}


@pytest.fixture
def tree(tmp_path):
    return build(
        tmp_path,
        {
            ".git/HEAD": "",
            ".claude-plugin/marketplace.json": SHOP,
            ".claude/skills/own/SKILL.md": skill("Our own"),
            "kit/skills/brew/SKILL.md": skill(),
            "kit/skills/brew/notes.md": "Notes.",
            "kit/skills/pour/SKILL.md": skill("Pours", "triggers: [a]\n"),
            "kit/agents/taster.md": agent(),
            "kit/hooks/hooks.json": hooks(),
            "dead/.claude-plugin/plugin.json": {"name": "dead", "skills": "skills"},
            "dead/skills/lost/SKILL.md": skill("Lost"),
            "loose/test/SKILL.md": skill("Tests things"),
            "docs/agents/taster.md": agent(),
        },
    )


@pytest.mark.parametrize(
    ("path", "names", "rules"),
    [
        (
            ".",
            ["dead:lost", "kit hooks", "kit:brew", "kit:pour", "kit:taster", "own", "test"],
            ["ignored-field", "invalid-manifest"],
        ),
        ("kit", ["kit hooks", "kit:brew", "kit:pour", "kit:taster"], ["ignored-field"]),
        ("kit/skills/brew", ["kit:brew"], []),
        ("kit/skills/brew/notes.md", ["kit:brew"], []),
        ("kit/skills/pour/SKILL.md", ["kit:pour"], ["ignored-field"]),
        ("kit/hooks/hooks.json", ["kit hooks"], []),
        ("dead/skills/lost", ["dead:lost"], ["invalid-manifest"]),
        (".claude", ["own"], []),
        (".claude-plugin/marketplace.json", [], []),
        ("loose/test/SKILL.md", ["test"], []),
        ("docs/agents/taster.md", ["taster"], []),
    ],
)
def test_a_path_is_checked_in_its_surroundings(tree, path, names, rules):
    result = check(tree / path)
    assert (sorted(health.name for health in result.components), serious(result)) == (names, rules)


def test_overlapping_paths_count_once(tree):
    assert check(tree / "kit", tree / "kit/skills/pour", tree / "kit") == check(tree / "kit")


def test_no_link_is_followed_out_of_the_repository(tmp_path):
    build(tmp_path, {"out/SKILL.md": "", "repo/.git/HEAD": "", "repo/.claude/skills/a": Link("../../../out")})
    result = check(tmp_path / "repo")
    assert ([finding.rule for finding in result.findings], result.components) == (["outside-link"], ())


@pytest.mark.parametrize("folder", ["docs/ja/skills", "docs/examples", "skills/archive", "backups/old"])
def test_copies_and_parked_skills_are_not_components(tmp_path, folder):
    manifest = {".claude-plugin/plugin.json": {"name": "kit"}}
    build(tmp_path, manifest | {"skills/brew/SKILL.md": skill(), f"{folder}/pour/SKILL.md": skill()})
    result = check(tmp_path)
    assert ([health.name for health in result.components], serious(result)) == (["kit:brew"], [])


def test_what_was_passed_over_is_named(tmp_path):
    build(tmp_path, {"a/SKILL.md": skill(), "tests/b/SKILL.md": ""})
    assert [os.path.basename(path) for path in check(tmp_path).passed_over] == ["tests"]


@pytest.mark.parametrize(("path", "message"), [("gone", "doesn't exist"), (".", "Found no skill")])
def test_nothing_to_check_is_a_usage_error(tmp_path, path, message):
    with pytest.raises(UsageError, match=message):
        check(build(tmp_path, {"README.md": "Hello."}) / path)


@pytest.mark.parametrize(
    ("listed", "drafted"),
    [
        ("./skills/tea/brew", ("left-out-of-plugin", "info")),
        ("./skills/tea/brew/", ("left-out-of-plugin", "info")),
        ("./skills/tea", ("misplaced-component", "error")),
        ("./skills", ("misplaced-component", "error")),
    ],
)
def test_a_group_left_off_a_list_of_nested_skills_is_a_choice(tmp_path, listed, drafted):
    files = {f"skills/{folder}/SKILL.md": skill() for folder in ("tea/brew", "tea/pour", "drafts/stir")}
    result = check(
        build(tmp_path, {".claude-plugin/plugin.json": {"name": "kit", "skills": [listed]}, **files})
    )
    found = {os.path.basename(os.path.dirname(f.path)): (f.rule, f.severity) for f in result.findings}
    assert found["stir"] == drafted
    # One that is missing from a listed group was more likely forgotten.
    assert found.get("pour") == (None if listed == "./skills/tea" else ("misplaced-component", "error"))
    assert bool(next(each for each in result.components if "stir" in each.name).capped) == (
        "error" in drafted
    )


def test_an_archived_skill_is_named_without_alarm(tmp_path):
    result = check(build(tmp_path, {".claude/skills/archive/old/SKILL.md": skill()}))
    assert [(f.rule, f.severity, f.edit) for f in result.findings] == [("misplaced-component", "info", None)]


@pytest.mark.parametrize(
    "files",
    [
        {"skills/brew/SKILL.md": skill(), ".mcp.json": {"clock": {"command": "date"}}},
        {"hooks/hooks.json": hooks(), ".mcp.json": {"clock": {"command": "date"}}},
        {
            "run.js": "",
            ".mcp.json": {"mcpServers": {"a": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/run.js"]}}},
        },
    ],
)
def test_a_plugin_without_a_manifest_keeps_its_servers(files, tmp_path):
    result = check(build(tmp_path, files))
    assert (serious(result), result.checked["plugin"], result.checked["MCP server"]) == ([], 1, 1)


def test_a_flat_skill_is_found_without_a_manifest(tmp_path):
    build(tmp_path, {"skills/brew.md": skill(), "skills/README.md": "About."})
    assert serious(check(tmp_path)) == ["misplaced-component"]


def test_a_named_file_with_only_a_description_is_a_command(tmp_path):
    assert check(build(tmp_path, {"pour.md": skill()}) / "pour.md").checked == {"command": 1}


@pytest.mark.parametrize(
    ("servers", "is_plugin"),
    [({}, False), ("", False), ([], False), ({"$schema": "x"}, False), ({"kettle": {"command": "k"}}, True)],
)
def test_only_unwrapped_servers_make_a_folder_a_plugin(tmp_path, servers, is_plugin):
    result = check(build(tmp_path, {".mcp.json": servers, "commands/pour.md": skill()}))
    assert ("plugin" in result.checked) is is_plugin


def test_a_skill_of_both_a_project_and_a_plugin_has_each_fault_once(tmp_path):
    files = {
        ".claude-plugin/plugin.json": {"name": "kit", "skills": "./.claude/skills"},
        ".claude/skills/brew/SKILL.md": "---\nname: brew\n---\nBoil the water.\n",
    }
    result = check(build(tmp_path, files))
    assert serious(result) == ["no-description"]
    assert "never hears" in result.findings[0].problem


def test_your_own_folder_is_not_taken_for_a_projects(tmp_path, home):
    settings = {
        "env": {"ANTHROPIC_BASE_URL": "https://gateway.example.net"},
        **hooks('"$CLAUDE_PROJECT_DIR"/scripts/lint.sh'),
    }
    for folder in (tmp_path, home):
        build(folder, {".claude/settings.json": settings})
    assert serious(check(tmp_path / ".claude")) == ["api-redirect", "hook-script-missing"]
    assert serious(check(home / ".claude")) == []
