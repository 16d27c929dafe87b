"""The start-up bill: the window, fixed costs, what hooks inject, and a paste that can't be trusted."""

import json

import pytest
from trees import agent, hooks, skill

SETTINGS = ".claude/settings.json"
PASTE = """## Context Usage

**Model:** claude-sonnet-4-5
**Tokens:** 20.9k / 200k (10%)

| Category | Tokens | Percentage |
|----------|--------|------------|
| System prompt | 6.5k | 3.3% |
| System tools | 12.3k | 6.2% |
| Custom agents | 4 | 0.0% |
| Skills | 1.6k | 0.8% |
| Messages | 376 | 0.2% |
| Free space | 179.1k | 89.6% |

### Custom Agents

| Agent Type | Source | Tokens |
|------------|--------|--------|
| taster | Project | 4 |

### Skills

| Skill | Source | Tokens |
|-------|--------|--------|
| label | Project | < 20 |
| dataviz | Built-in | ~800 |
| run | Built-in | ~790 |
"""
FITTING = {".claude/agents/t.md": agent(), ".claude/skills/brew/SKILL.md": skill(more="name: label\n")}


def sources(report):
    return {cost.id: cost[2:] for cost in report.startup.sources}


@pytest.mark.parametrize(
    ("model", "settings", "window"),
    [
        ("opus", {}, 400_000),
        ("opus[1m]", {}, 400_000),
        ("claude-9", {}, 1_000_000),
        ("claude-sonnet-4-6", {}, 200_000),
        ("opus", {"autoCompactEnabled": False, "autoCompactWindow": 300_000}, 1_000_000),
        ("opus", {"env": {"DISABLE_AUTO_COMPACT": "1"}}, 1_000_000),
        ("opus", {"autoCompactWindow": 300_000}, 300_000),
        (
            "opus",
            {"autoCompactWindow": 300_000, "env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "600000"}},
            600_000,
        ),
        ("opus", {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "5000"}}, 100_000),
        ("opus", {"autoCompactWindow": 300_000, "env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, 200_000),
    ],
)
def test_shares_are_of_the_window_that_context_showed(world, model, settings, window):
    report = world.add({SETTINGS: settings}).report(model=model, client="2.1.358")
    assert report.model.usable_window == report.scan.context_window_size == window
    assert report.startup.share == round(report.startup.total.tokens / window, 4)


def test_the_listing_keeps_the_whole_windows_budget(world):
    assert world.report(model="opus").listing.budget == 30_000
    assert "400,000-token window" in " ".join(world.run("env", "--client", "2.1.358").out.split())


def test_a_pastes_window_counts_unless_one_is_given(world):
    paste = PASTE.replace("/ 200k", "/ 150k").encode()
    assert world.report(context=paste).model.usable_window == 150_000
    assert world.report(context=paste, window_size=50_000).model.usable_window == 50_000


@pytest.mark.parametrize(
    ("model", "prompt", "tools"),
    [("opus", 2300, 12_500), ("haiku", 3100, 12_500), ("us.anthropic.claude-sonnet-4-5-v1:0", 6500, 13_100)],
)
def test_fixed_costs_are_an_interactive_sessions(world, model, prompt, tools):
    bill = sources(world.report(model=model, client="2.1.358"))
    assert (bill["system_prompt"][0], bill["tools"][0]) == (prompt, tools)


def test_the_output_style_is_added_to_a_paste_too_since_context_leaves_it_out(world):
    style = {".claude/output-styles/terse.md": "tea " * 100, SETTINGS: {"outputStyle": "terse"}}
    report = world.add(FITTING | style).report(context=PASTE.encode())
    assert sources(report)["output_style"] == (100, "estimated")


def hook_record(kind, **fields):
    return {"type": "attachment", "attachment": {"type": kind, "hookEvent": "SessionStart", **fields}}


def printed(command, text):
    return hook_record("hook_success", command=command, content=text, stdout=f"{text}\n")


def answered(command, text):
    answer = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}
    return hook_record("hook_success", command=command, content="", stdout=json.dumps(answer))


def added(*texts):
    return hook_record("hook_additional_context", content=list(texts))


def test_a_hook_is_of_unknown_size_until_a_transcript_shows_it(world):
    world.add({SETTINGS: hooks("greet", "SessionStart")})
    assert sources(world.report())["session_start"] == (None, "unknown")
    before = world.session().report()
    assert sources(before)["session_start"] == (None, "unknown")
    after = world.session(printed("greet", "x" * 300)).report()
    assert sources(after)["session_start"] == (100, "measured")
    assert after.startup.total.tokens == before.startup.total.tokens + 100
    assert sources(world.report(transcripts=False))["session_start"] == (None, "unknown")


def test_each_plugin_pays_for_what_was_sent_and_not_for_what_it_printed(world):
    labelled = hooks("b", "SessionStart", statusMessage="Warming")
    world.install(
        {"a": {"hooks/hooks.json": hooks("a", "SessionStart")}, "b": {"hooks/hooks.json": labelled}}
    )
    world.session(answered("a", "x" * 30_000), answered("Warming", "y" * 30), added("z" * 2100, "y" * 30))
    report = world.report()
    assert [cost[1:] for cost in report.startup.plugins] == [("a", 700, "measured"), ("b", 10, "measured")]
    assert "zzz" not in repr(report)


def test_context_without_its_hooks_record_still_counts(world):
    world.add({SETTINGS: hooks("greet", "SessionStart")}).session(added("x" * 30))
    assert sources(world.report())["session_start"] == (10, "measured")


@pytest.mark.parametrize("settings", [{}, hooks("greet", "SessionStart", "compact"), hooks("greet", "Stop")])
def test_a_hook_that_no_longer_runs_at_the_start_costs_nothing(world, settings):
    world.add({SETTINGS: settings}).session(printed("greet", "x" * 300))
    assert "session_start" not in sources(world.report())


def test_only_the_start_counts_and_a_hook_without_a_record_is_mentioned(world):
    world.add({SETTINGS: hooks("greet", "SessionStart"), f"~/{SETTINGS}": hooks("new", "SessionStart")})
    reply = {"type": "assistant", "message": {"model": "claude-opus-5-6"}}
    report = world.session(printed("greet", "x" * 30), reply, printed("greet", "x" * 300)).report()
    assert sources(report)["session_start"] == (10, "measured")
    assert any("1 SessionStart hook left nothing" in note for note in report.areas["2"].notes)


def test_a_paste_that_fits_gets_no_warning(world):
    report = world.add(FITTING).report(context=PASTE.encode())
    assert (report.notes, report.startup.total) == ((), (20_404, "measured"))


def test_four_measured_tokens_are_not_billed_for_57_agents(world):
    world.add(FITTING | {f".claude/agents/{n}.md": agent(f"agent-{n}") for n in range(56)})
    report = world.report(context=PASTE.encode())
    (note,) = report.notes
    assert "doesn't fit this home" in note and "57 agents" in note
    assert sources(report)["agents"] == sources(world.report(model="claude-sonnet-4-5"))["agents"]
    assert (sources(report)["tools"], report.startup.total.basis) == ((12_300, "measured"), "estimated")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (FITTING | {".claude/skills/pour/SKILL.md": skill()}, "lacks the skill `pour`"),
        (FITTING | {SETTINGS: {"model": "opus"}}, "taken on `claude-sonnet-4-5`"),
        (FITTING | {".claude/agents/t.md": agent("pourer")}, "1 agent that this home doesn't load"),
    ],
)
def test_a_small_difference_is_named_and_the_figures_stay(world, files, said):
    report = world.add(files).report(context=PASTE.encode())
    assert said in report.notes[0]
    assert report.startup.total.basis == "measured"


@pytest.mark.parametrize(
    ("paste", "estimated"),
    [
        (PASTE.partition("| Custom agents")[0], {"agents", "listing"}),
        (PASTE[PASTE.index("| System tools") :], {"system_prompt"}),
        (PASTE.partition("### Custom")[0], set()),
        (PASTE.partition("| run")[0], set()),
    ],
    ids=["in the categories", "at the top", "before the items", "in the items"],
)
def test_a_paste_that_is_cut_off_says_so_and_loses_no_source(world, paste, estimated):
    report = world.add(FITTING).report(context=paste.encode(), model="claude-sonnet-4-5")
    (note,) = report.notes
    assert "is cut off" in note
    assert set(sources(report)) == {"system_prompt", "tools", "agents", "listing"}
    assert {name for name, (_, basis) in sources(report).items() if basis == "estimated"} == estimated


def test_json_that_is_cut_off_is_called_that(world):
    assert "is cut off" in world.report(context=b'{"context_usage": {"categories": [{"na').notes[0]
