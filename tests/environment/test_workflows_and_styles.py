"""Workflows, output styles and the main agent in the report and in `why`."""

import pytest
from trees import agent, skill, workflow

SETTINGS = ".claude/settings.json"
FLOW = ".claude/workflows/all.js"
STYLE = ".claude/output-styles/terse.md"
TERSE = "---\nname: Terse\n---\n" + "Answer in one line. " * 60
FORCED = {"output-styles/loud.md": "---\nforce-for-plugin: true\n---\n" + "Shout. " * 100}


def called(tool, **arguments):
    return {
        "type": "assistant",
        "message": {"content": [{"type": "tool_use", "name": tool, "input": arguments}]},
    }


def tokens(costs):
    return {cost.label: cost.tokens for cost in costs}


def to_disable(world):
    return [lever.title for lever in world.report().levers if lever.kind == "disable-plugin"]


def test_a_plugin_that_is_used_only_through_its_workflow_is_in_use(world):
    world.install({"kit": {"workflows/all.js": workflow(), "skills/brew/SKILL.md": skill()}}).history()
    assert to_disable(world)
    world.session(called("Workflow", name="kit:brew-all"), called("Workflow", script="return 1"))
    assert to_disable(world) == []
    assert world.report().scan.installed_plugins.plugins[0].uses == 1
    assert world.why("brew-all").matches[0].steps[-1].text.startswith("1 use on record")


def test_the_inventory_counts_a_plugins_workflows(world):
    report = world.install({"kit": {"workflows/all.js": workflow()}}).report()
    assert report.scan.installed_plugins.plugins[0].workflows == 1
    assert [(row.name, row.kind) for row in report.scan.installed_commands] == [("kit:brew-all", "workflow")]
    assert report.areas["1"].summary == "1 plugin and 1 workflow"


def test_a_plugin_with_a_style_is_never_called_unused(world):
    world.install({"kit": {**FORCED, "skills/brew/SKILL.md": skill()}}).history()
    assert to_disable(world) == []


def test_a_call_may_spell_an_agent_loosely(world):
    world.add({".claude/agents/t.md": agent("tea-taster")}).session(
        called("Agent", subagent_type="Tea Taster")
    )
    assert world.why("tea-taster").matches[0].steps[-1].text == "1 use on record."


def test_the_bill_has_the_chosen_style_only(world):
    world.add({STYLE: TERSE})
    assert "Output style" not in tokens(world.report().startup.sources)
    world.add({SETTINGS: {"outputStyle": "Terse"}})
    assert tokens(world.report().startup.sources)["Output style"] == pytest.approx(400, abs=5)
    world.add({SETTINGS: {"outputStyle": "learning"}})
    assert tokens(world.report().startup.sources)["Output style"] == 1900


def test_a_plugin_pays_for_its_workflows_and_its_forced_style(world):
    world.install({"flow": {"workflows/all.js": workflow(description="x" * 300)}, "kit": FORCED})
    assert tokens(world.report().startup.plugins) == pytest.approx({"flow": 106, "kit": 234}, abs=2)


@pytest.mark.parametrize(
    ("name", "files", "cause", "path"),
    [
        ("brew-all", {FLOW: workflow(description="a' + 'b")}, "workflow-meta", FLOW),
        ("brew-all", {".claude/workflows/all.mjs": workflow()}, "workflow-ending", "all.mjs"),
        ("brew-all", {FLOW: workflow(), SETTINGS: {"disableWorkflows": True}}, "disabled", SETTINGS),
        ("all", {FLOW: workflow(), SETTINGS: {"skillOverrides": {"brew-all": "off"}}}, "override", SETTINGS),
        ("all", {FLOW: workflow(), ".claude/skills/brew-all/SKILL.md": skill()}, "shadowed", FLOW),
        ("all", {FLOW: workflow("clear")}, "shadowed", FLOW),
        ("terse", {STYLE: TERSE, SETTINGS: {"outputStyle": "terse"}}, "not-chosen", SETTINGS),
        (
            "all",
            {
                FLOW: workflow(),
                ".claude/agents/t.md": agent(more="tools: Read\n"),
                SETTINGS: {"agent": "taster"},
            },
            "disabled",
            SETTINGS,
        ),
    ],
)
def test_why_names_what_stops_it(world, name, files, cause, path):
    (match,) = world.add(files).why(name).matches
    (step,) = (step for step in match.steps if step.outcome == "stopped")
    assert (match.works, step.cause, step.path.endswith(path), bool(step.cure)) == (False, cause, True, True)


def test_a_forced_style_works_and_stops_the_chosen_one(world):
    world.install({"kit": FORCED}).add({STYLE: TERSE, SETTINGS: {"outputStyle": "Terse"}})
    assert world.why("kit:loud").matches[0].works
    assert "The plugin `kit` forces the style `kit:loud`" in world.why("Terse").matches[0].reasons[0]


def test_the_main_agent_works_without_the_agent_tool(world):
    world.add({".claude/agents/t.md": agent(more="tools: Read\n")})
    (match,) = world.why("taster", agent="taster").matches
    assert match.works
    assert "The session runs as this agent." in [step.text for step in match.steps]


def test_what_flags_give_is_checked_like_a_file(world):
    flags = {
        "settings": '{"statusLine": {"type": "command", "command": "~/gone.sh"}, "outputStyle": "Gone"}',
        "agents": '{"t": {"description": "a --- b", "prompt": "p", "tools": ["read"]}}',
    }
    report = world.report(**flags)
    assert report.notes == ()
    assert {"hook-script-missing", "output-style-not-found"} <= {fault.rule for fault in report.faults}
    (match,) = world.why("t", **flags).matches
    assert match.text == "a --- b"
    assert "unknown-tool" in [step.cause for step in match.steps]
