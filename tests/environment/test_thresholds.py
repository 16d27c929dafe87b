"""Each limit of the levers and of the evidence, from both sides."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from trees import agent, skill

from cchealth.api.launch import launch_of
from cchealth.changes.edit import applied
from cchealth.environment.facts import Facts
from cchealth.environment.levers import files, listing, plugins


def kinds(world):
    return [lever.kind for lever in world.report().levers]


def tokens(count):
    return "x" * 3 * count


@pytest.mark.parametrize(("uses", "expected"), [(9, []), (10, ["override"])])
def test_the_clients_own_counter_is_evidence_from_ten_uses(world, uses, expected):
    counter = {"a": {"usageCount": uses, "lastUsedAt": 1767323045000}, "odd": {"usageCount": "many"}}
    world.add({f"~/.claude/skills/{name}/SKILL.md": skill(name * 90) for name in "ab"})
    report = world.add({"~/.claude.json": {"skillUsage": counter}}).report()
    assert [lever.kind for lever in report.levers] == expected
    assert all("10 recorded skill uses" in lever.evidence and "`b`" in lever.title for lever in report.levers)
    assert [(row.uses, row.last_used) for row in report.scan.local_skills] == [
        (uses, "2026-01-02"),
        (0, None),
    ]


def test_that_counter_says_nothing_of_a_plugins_agents(world):
    world.install({"kit": {"agents/t.md": agent()}})
    assert kinds(world.add({"~/.claude.json": {"skillUsage": {"a": {"usageCount": 99}}}})) == []
    assert kinds(world.history()) == ["disable-plugin"]


@pytest.mark.parametrize(("size", "expected"), [(299, []), (300, ["scope-rule"])])
def test_a_rule_worth_scoping(world, size, expected):
    assert kinds(world.add({".claude/rules/r.md": tokens(size)})) == expected


@pytest.mark.parametrize(
    ("sizes", "dropped"),
    [([999], 0), ([1000], 1), ([999] * 5 + [4], 0), ([999] * 5 + [5], 5), ([4401, 300, 299], 2)],
)
def test_imports_worth_dropping(world, sizes, dropped):
    world.add({f"{number}.md": tokens(size) for number, size in enumerate(sizes)})
    report = world.add({"CLAUDE.md": "".join(f"@{number}.md\n" for number in range(len(sizes)))}).report()
    assert sum(len(lever.steps) for lever in report.levers) == dropped


@pytest.mark.parametrize("over", [0, 1])
@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("CLAUDE.md", lambda over: "Some advice.\n" * (200 + over), "split-instructions"),
        ("CLAUDE.md", lambda over: tokens(5000 + over), "split-instructions"),
        (".claude/skills/a/SKILL.md", lambda over: skill(body="A step.\n" * (497 + over)), "move-body"),
        (".claude/skills/a/SKILL.md", lambda over: skill(body=tokens(5000 + over)), "move-body"),
    ],
)
def test_files_worth_splitting(world, path, text, kind, over):
    assert kinds(world.add({path: text(over)})) == [kind] * over


@pytest.mark.parametrize(("length", "others", "expected"), [(500, 9, []), (501, 9, ["trim"]), (1536, 0, [])])
def test_a_description_worth_trimming(world, length, others, expected):
    world.add({f".claude/skills/s{number}/SKILL.md": skill() for number in range(others)})
    assert kinds(world.add({".claude/skills/a/SKILL.md": skill("x" * length)})) == expected


@pytest.mark.parametrize(("days", "expected"), [(6.9, []), (7.1, ["disable-plugin"])])
def test_a_plugin_gets_a_week(world, days, expected):
    world.install({"kit": {"skills/a/SKILL.md": skill()}}).history()
    path = world.home / ".claude/plugins/installed_plugins.json"
    records = json.loads(path.read_text())
    records["plugins"]["kit@shop"][0]["installedAt"] = (datetime.now(UTC) - timedelta(days)).isoformat()
    path.write_text(json.dumps(records))
    assert kinds(world) == expected


def test_a_lever_has_fifty_steps_at_most(world):
    world.add({f".claude/rules/{number}.md": f"{number} {tokens(300)}" for number in range(51)})
    assert len(world.report().top_lever.steps) == 50


def test_levers_on_one_settings_file_add_up_and_keep_its_layout(world):
    world.install({"kit": {"skills/a/SKILL.md": skill()}}, env={"ENABLE_TOOL_SEARCH": "false"}, model="opus")
    report = world.add({"~/.claude/skills/b/SKILL.md": skill()}).history().report()
    facts = Facts(launch_of(world.project, None, (), (), None, None), transcripts=True)
    edited = facts.reader.files
    for propose in (plugins.disable_plugins, listing.hide_unused, files.defer_schemas):
        edited = applied(edited, propose(facts, report).edit)
    expected = {
        "enabledPlugins": {"kit@shop": False},
        "env": {"ENABLE_TOOL_SEARCH": "true"},
        "model": "opus",
        "skillOverrides": {"b": "user-invocable-only"},
    }
    assert edited.read(str(world.home / ".claude/settings.json")).decode() == json.dumps(expected, indent=2)


@pytest.mark.parametrize(("folders", "found"), [(2998, 1), (2999, 0)])
def test_nested_instructions_are_sought_in_the_nearest_3000_folders(world, folders, found):
    for number in range(folders):
        (world.project / str(number)).mkdir()
    report = world.add({"0/deep/CLAUDE.md": "Tea."}).report()
    assert report.scan.claude_md.nested_files == found
    assert any("nearest 3,000 folders" in note for note in report.notes) is (not found)
