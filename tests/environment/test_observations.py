"""The counts and notes that the areas show beside their grades."""

import json

from repositories import INJECTION
from trees import build, hooks, skill

from cchealth.client.versions import RECORDED


def test_the_largest_entries_and_those_over_twice_the_mean(world):
    lengths = {"a": 10, "b": 20, "c": 30, "d": 40, "e": 50, "f": 900}
    world.add({f".claude/skills/{name}/SKILL.md": skill("x" * size) for name, size in lengths.items()})
    listing = world.report().listing
    assert (listing.largest, listing.over_twice_mean) == (("f", "e", "d", "c", "b"), ("f",))


def test_manual_only_and_hidden_skills_are_counted_apart(world):
    world.add(
        {
            ".claude/skills/manual/SKILL.md": skill(more="disable-model-invocation: true\n"),
            ".claude/skills/scoped/SKILL.md": skill(more='paths: ["*.py"]\n'),
            ".claude/skills/off/SKILL.md": skill(),
            ".claude/settings.json": {"skillOverrides": {"off": "off"}},
        }
    )
    listing = world.report().listing
    assert (listing.manual_only, listing.hidden) == (1, 2)


def test_hooks_are_counted_and_a_missing_matcher_is_only_a_note(world):
    asking = {
        "Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}, {"type": "agent", "prompt": "Sure?"}]}]
    }
    world.add({".claude/settings.json": {"hooks": hooks(event="PreToolUse")["hooks"] | asking}})
    report = world.report()
    found = report.scan.hook_inventory
    assert found.type_counts == {"command": 1, "prompt": 1, "agent": 1}
    assert found.event_counts == {"Stop": 2, "PreToolUse": 1}
    assert (found.llm_hooks, found.without_matcher, found.schema_issues) == (2, 1, ())
    assert any("no matcher" in note for note in report.areas["6"].notes)


def test_a_dropped_hook_is_a_schema_issue(world):
    found = world.add({".claude/settings.json": hooks(event="stop")}).report().scan.hook_inventory
    assert (found.hooks, [issue.rule for issue in found.schema_issues]) == ((), ["hook-event"])


def test_turning_betas_off_turns_tool_search_off(world, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "1")
    report = world.report()
    assert report.scan.env_and_settings.enable_tool_search.mode == "upfront"
    assert report.areas["7"].status == "attention"


def test_instruction_files_have_their_scope_and_nested_ones_count_apart(world, home):
    build(home / "managed", {"CLAUDE.md": "Policy."})
    world.add({"CLAUDE.md": "Above.", "CLAUDE.local.md": "Mine.", "web/app/CLAUDE.md": "One.\nTwo.\n"})
    world.project /= "web"
    found = world.report().scan.claude_md
    assert sorted(file.scope for file in found.files) == ["ancestor", "ancestor-local", "managed", "nested"]
    assert (found.always_lines, found.nested_files, found.nested_lines) == (3, 1, 2)


def test_low_risk_hits_are_folded_out_of_the_counts(world):
    world.add(
        {
            ".claude/skills/bad/SKILL.md": skill("Brews tea", body=INJECTION),
            ".claude/skills/wary/SKILL.md": skill("Pours coffee", body="Never run `rm -rf /`.\n"),
        }
    )
    found = world.report().scan.skill_security
    assert (found.counts_by_severity, found.counts_by_category) == ({"critical": 1}, {"prompt_injection": 1})
    assert found.low_risk_count == 1


def test_each_lesser_plugin_component_is_counted(world, tmp_path_factory):
    manifest = {"name": "kit", "mcpServers": {"chat": {"command": "true"}}, "channels": [{"server": "chat"}]}
    files = {
        ".claude-plugin/plugin.json": manifest,
        ".lsp.json": {"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}},
        "monitors/monitors.json": [{"name": "log", "command": "true", "description": "Watches"}],
        "output-styles/terse.md": "Be terse.",
    }
    totals = world.report(
        plugin_dirs=[build(tmp_path_factory.mktemp("kit"), files)]
    ).scan.plugin_components.totals
    assert (totals.bin, totals.monitors, totals.lsp_servers, totals.output_styles, totals.channels) == (
        0,
        1,
        1,
        1,
        1,
    )


def test_each_threshold_cites_the_documentation_or_says_that_it_is_ours(world):
    graded = [area for area in world.report().areas.values() if area.status]
    assert [area.id for area in graded if not area.source] == ["9"]
    assert all(area.threshold and (area.source or "own" in area.threshold) for area in graded)


def test_deferred_schemas_stay_out_of_the_total(world, monkeypatch):
    bill = world.add({".mcp.json": {"mcpServers": {"db": {"command": "db"}}}}).report().startup
    assert [cost[::2] for cost in bill.deferred] == [("tools", 11_100), ("mcp", None)]
    monkeypatch.setenv("ENABLE_TOOL_SEARCH", "false")
    upfront = world.report().startup
    assert (upfront.deferred, upfront.total.tokens) == ((), bill.total.tokens + 11_100)


def test_deferred_figures_are_measured_where_context_shows_them(world):
    table = b"| System prompt | 2k | 1% |\n| System tools (deferred) | 9k | 1% |\n"
    table += b"| MCP tools (deferred) | 70 | 0% |\n| Free space | 198k | 99% |"
    bill = world.report(context=table).startup
    assert [(cost.id, *cost[2:]) for cost in bill.deferred] == [
        ("tools", 9000, "measured"),
        ("mcp", 70, "measured"),
    ]
    assert bill.total.tokens == 2000
    screen = world.report(context=b"System prompt: 2k tokens (1%)").startup
    assert [cost[2:] for cost in screen.deferred] == [(11_100, "estimated")]


def test_a_session_of_another_client_version_is_named(world):
    def notes(version):
        listing = {"attachment": {"type": "skill_listing", "names": [], "content": ""}}
        reply = {"type": "assistant", "version": version, "message": {"model": "claude-opus-5-6"}}
        world.add({f"{world.data}/1.jsonl": f"{json.dumps(listing)}\n{json.dumps(reply)}\n"})
        return [note for note in world.report().areas["3"].notes if "ran client" in note]

    known = world.report().client_version
    assert notes(known) == []
    oldest = next(iter(RECORDED))
    assert notes("2.0.1") == [f"That session ran client `2.0.1`, and predictions follow {oldest}."]


def test_agent_teams_are_noted_when_on(world, monkeypatch):
    assert world.report().areas["10"].notes == ()
    monkeypatch.setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
    report = world.report()
    assert report.scan.env_and_settings.agent_teams_enabled
    assert report.areas["10"].notes[0].startswith("Agent teams are on")


def test_no_version_is_called_orphaned_while_the_install_records_are_unreadable(world):
    world.install({"kit": {}}).add({"~/.claude/plugins/installed_plugins.json": "{,"})
    assert world.report().scan.installed_plugins.orphans == ()
