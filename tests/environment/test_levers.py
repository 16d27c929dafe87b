import json

import pytest
from trees import hooks, skill

from cchealth.changes.edit import Edit, Write, applied
from cchealth.client.versions import NEWEST
from cchealth.files.disk import Disk
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.model.session import Launch, Machine

BUDGET = "SLASH_COMMAND_TOOL_CHAR_BUDGET"


def kinds(report):
    return [lever.kind for lever in report.levers]


def assert_saves_as_told(world, before, files):
    after = world.add(files).report()
    assert before.startup.total.tokens - after.startup.total.tokens == before.top_lever.saving.tokens
    return after


def test_freed_room_is_refilled(world, monkeypatch):
    monkeypatch.setenv(BUDGET, str(world.report().listing.bundled + 450))
    world.add({f".claude/skills/{name}/SKILL.md": skill(name * 400) for name in "ab"})
    report = world.session(typed=["a"]).report()
    lever = report.top_lever
    assert (report.listing.losing_description, lever.kind, lever.restored) == (("b",), "manual-only", ("b",))
    assert lever.saving.tokens < 5
    edited = skill("a" * 400, lever.steps[0].snippet + "\n")
    after = assert_saves_as_told(world, report, {".claude/skills/a/SKILL.md": edited})
    assert after.listing.losing_description == ()


def test_nothing_is_called_unused_without_history(world):
    world.install({"kit": {"skills/a/SKILL.md": skill()}}).add({"~/.claude/skills/b/SKILL.md": skill()})
    for _ in range(4):
        world.session()
    assert kinds(world.report()) == []
    assert sorted(kinds(world.session().report())) == ["disable-plugin", "override"]
    assert kinds(world.report(transcripts=False)) == []


def test_only_a_plugin_that_does_nothing_is_disabled(world):
    one = {"skills/a/SKILL.md": skill()}
    needy = {".claude-plugin/plugin.json": {"name": "used", "dependencies": ["needed"]}}
    world.install(
        {"idle": one, "used": one | needy, "needed": one, "hooked": one | {"hooks/hooks.json": hooks()}}
    )
    lever = world.history(chosen=["used:a"]).report().top_lever
    assert [step.command for step in lever.steps] == ["claude plugin disable idle@shop --scope user"]


def test_an_override_saves_what_it_says(world):
    report = world.add({"~/.claude/skills/a/SKILL.md": skill("x" * 300)}).history().report()
    (step,) = report.top_lever.steps
    assert json.loads(step.snippet) == {"skillOverrides": {"a": "user-invocable-only"}}
    assert_saves_as_told(world, report, {"~/.claude/settings.json": step.snippet})


def test_the_plugin_cache_is_never_edited(world):
    world.install({"kit": {f"skills/s{n}/SKILL.md": skill("x" * 1600, body="x\n" * 600) for n in range(20)}})
    report = world.session(typed=["kit:s0"]).report()
    assert kinds(report) == ["raise-budget"]
    lever, settings = report.top_lever, {"enabledPlugins": {"kit@shop": True}}
    assert lever.restored == report.listing.losing_description != ()
    raised = settings | json.loads(lever.steps[0].snippet)
    assert assert_saves_as_told(world, report, {"~/.claude/settings.json": raised}).listing.saturation < 1


def test_imports_count_with_what_they_import(world):
    report = world.add(
        {"CLAUDE.md": "Tea.\nSee @a.md\n", "a.md": "@b.md\n", "b.md": "word " * 21_000}
    ).report()
    assert report.top_lever.saving.tokens > 35_000
    assert report.top_lever.steps[0].line == 2
    assert_saves_as_told(world, report, {"CLAUDE.md": "Tea.\nSee a.md\n"})


def test_levers_rank_by_saving_with_on_use_ones_apart(world):
    files = {
        "CLAUDE.md": "A line of advice.\n" * 230,
        ".claude/rules/r.md": "word " * 3000,
        ".claude/skills/a/SKILL.md": skill("x" * 1600, body="A long line of a body.\n" * 4000),
        "~/.claude/settings.json": {"env": {"ENABLE_TOOL_SEARCH": "false"}},
    }
    report = world.add(files).report()
    assert kinds(report) == ["defer-mcp", "scope-rule", "trim", "split-instructions", "move-body"]
    assert report.levers[-1].when == "on-use"
    assert report.levers[-1].saving.tokens > report.top_lever.saving.tokens
    assert report.levers[3].steps[0].line == 201


def test_no_lever_writes_to_a_settings_file_that_is_ignored(world):
    world.add({"~/.claude/skills/a/SKILL.md": skill(), "~/.claude/settings.json": "{,}"})
    assert kinds(world.history().report()) == []


def test_a_reload_sees_an_edit_inside_a_plugin_and_keeps_the_first_load_intact(world):
    world.install({"kit": {"skills/a/SKILL.md": skill()}, "other": {"skills/a/SKILL.md": skill()}})
    reader, launch = Reader(Disk(), NEWEST), Launch(Machine.current(), str(world.project), NEWEST)
    before = load_session(reader, launch)
    settings = json.dumps({"enabledPlugins": {"kit@shop": True, "other@shop": False}}).encode()
    steps = (
        Write(before.inventory.skills[0].path, skill("New").encode()),
        Write(str(world.home / ".claude/settings.json"), settings),
    )
    after = load_session(reader.over(applied(reader.files, Edit("Both", steps))), launch)
    assert [(s.description, bool(s.skip)) for s in after.inventory.skills] == [
        ("New", False),
        ("Brews tea", True),
    ]
    assert not any(s.skip for s in before.inventory.skills)


def test_the_budget_is_raised_to_a_tenth_of_the_window_at_most(world):
    world.install({"kit": {f"skills/s{n}/SKILL.md": skill("x" * 1500) for n in range(20)}})
    assert (
        world.report(window_size=50_000).top_lever.steps[0].snippet == '{"skillListingBudgetFraction": 0.1}'
    )


def test_the_top_lever_answers_a_listing_that_is_far_over_its_budget(world):
    world.add({f"~/.claude/skills/s{n}/SKILL.md": skill(f"w{n} " * 100) for n in range(150)})
    report = world.report()
    assert kinds(report)[0] == "raise-budget"
    assert report.top_lever.restored == report.listing.losing_description
    assert "times the 30,000-character budget" in report.areas["3"].summary
    hide = world.history(chosen=["s0"]).report().top_lever
    assert len(json.loads(hide.steps[0].snippet)["skillOverrides"]) >= 149
    assert "sent no description for" in hide.evidence
    assert "without" not in hide.effect
    assert world.add({"CLAUDE.md": "@a.md", "a.md": "word " * 21_000}).report().top_lever.area == "8"


def test_advice_gives_the_figures_of_the_skill_that_it_names(world):
    wordy, long = skill(body="Many words in a line.\n" * 510), skill(body="x\n" * 700)
    report = world.install({"kit": {"skills/wordy/SKILL.md": wordy, "skills/long/SKILL.md": long}}).report()
    (advice,) = (item for item in report.recommendations if item.area == "4a")
    assert "`kit:long`" in advice.action
    assert f"{long.count(chr(10))} lines" in advice.reason


def test_the_clients_own_skills_are_told_apart_among_those_that_lose(world, monkeypatch):
    monkeypatch.setenv(BUDGET, str(world.report().listing.bundled + 10))
    report = world.add({".claude/skills/a/SKILL.md": skill("x" * 40)}).report()
    assert report.areas["3"].summary.endswith("1 skill loses its description (1 is the client's own)")


@pytest.mark.parametrize(
    ("always", "rows", "schemas"),
    [
        ("", None, None),
        ("a", None, None),
        ("ab", None, 0),
        ("", True, 1000),
        ("a", True, 300),
        ("ab", True, 0),
        ("", False, 1000),
        ("a", False, None),
        ("ab", False, 0),
    ],
)
def test_deferring_saves_nothing_of_a_server_that_always_loads(world, always, rows, schemas):
    """`rows` says whether `/context` lists each tool, and is None without it."""
    world.add({"~/.claude/settings.json": {"env": {"ENABLE_TOOL_SEARCH": "false"}}})
    built_in = world.report().top_lever.saving.tokens
    servers = {name: {"command": name, "alwaysLoad": name in always} for name in "ab"}
    context = "| System prompt | 2k | 1% |\n| MCP tools | 1k | 1% |\n"
    context += "### MCP Tools\n| mcp__a__x | a | 700 |\n| mcp__b__x | b | 300 |\n" if rows else ""
    world.add({".mcp.json": {"mcpServers": servers}})
    lever = world.report(context=None if rows is None else context.encode()).top_lever
    assert lever.saving.tokens == built_in + (schemas or 0)
    assert ("unknown size" in lever.effect) is (schemas is None)
