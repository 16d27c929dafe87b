import pytest
from trees import agent, hooks, skill

HEALTHY, ATTENTION, CRITICAL = "healthy", "attention", "critical"
BUDGET = "SLASH_COMMAND_TOOL_CHAR_BUDGET"


def skills(*texts):
    return {f".claude/skills/s{number}/SKILL.md": text for number, text in enumerate(texts)}


def status(world, area, **options):
    return world.report(**options).areas[area].status


@pytest.mark.parametrize("options", [{}, {"model": "claude-sonnet-4-5"}, {"window_size": 200_000}])
def test_an_empty_environment_is_healthy(world, options):
    report = world.report(**options)
    assert report.tally == (6, 0, 0)
    assert (report.top_lever, report.recommendations, report.faults, report.notes) == (None, (), (), ())
    assert list(report.areas) == ["1", "2", "3", "4a", "4b", "5", "6", "7", "8", "9", "10"]
    assert [name for name, area in report.areas.items() if not area.status] == ["1", "2", "5", "6", "10"]


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [([1536], HEALTHY), ([1537], ATTENTION), ([1537, 1536], ATTENTION), ([1537] * 2, CRITICAL)],
)
def test_entries_over_the_cap(world, lengths, expected):
    assert status(world.add(skills(*(skill("x" * length) for length in lengths))), "3") == expected


@pytest.mark.parametrize(("spare", "expected"), [(1, HEALTHY), (0, ATTENTION)])
def test_seventy_percent_of_the_budget(world, monkeypatch, spare, expected):
    monkeypatch.setenv(BUDGET, "10000")
    length = 7000 - world.report().listing.wanted - len("\n- s0: ") - spare
    assert status(world.add(skills(skill("x" * length))), "3") == expected


@pytest.mark.parametrize(
    ("share", "spare", "expected"),
    [(700, 1, HEALTHY), (700, 0, ATTENTION), (1000, 1, ATTENTION), (1000, 0, CRITICAL)],
)
def test_the_room_that_bundled_skills_leave(world, monkeypatch, share, spare, expected):
    monkeypatch.setenv(BUDGET, str(world.report().listing.bundled + 1000))
    assert status(world.add(skills(skill("x" * (share - len("\n- s0: ") - spare)))), "3") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [([500], HEALTHY), ([501], ATTENTION), ([501, 501, 500], ATTENTION), ([501] * 3, CRITICAL)],
)
def test_body_lines(world, lines, expected):
    assert status(world.add(skills(*(skill(body="x\n" * (count - 3)) for count in lines))), "4a") == expected


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([5000], HEALTHY),
        ([5001], ATTENTION),
        ([20_000, 20_000], ATTENTION),
        ([6000, 6000, 13_000], ATTENTION),
        ([6000, 6000, 13_001], CRITICAL),
    ],
)
def test_bodies_after_compaction(world, tokens, expected):
    assert status(world.add(skills(*(skill(body="ab " * count) for count in tokens))), "4b") == expected


@pytest.mark.parametrize(
    ("value", "address", "expected", "search"),
    [
        ("", "", HEALTHY, ("deferred", None, False)),
        ("", "https://api.anthropic.com/v1", HEALTHY, ("deferred", None, False)),
        ("", "https://api.anthropic.com.example.invalid", ATTENTION, ("upfront", None, True)),
        ("true", "https://example.invalid", HEALTHY, ("deferred", None, False)),
        ("auto", "", ATTENTION, ("auto", 10, False)),
        ("auto:100", "", ATTENTION, ("auto", 100, False)),
        ("auto:101", "", ATTENTION, ("unknown", None, False)),
        ("false", "", CRITICAL, ("upfront", None, False)),
    ],
)
def test_tool_search(world, value, address, expected, search):
    variables = {"ENABLE_TOOL_SEARCH": value, "ANTHROPIC_BASE_URL": address}
    report = world.add({"~/.claude/settings.json": {"env": variables}}).report()
    assert report.areas["7"].status == expected
    assert report.scan.env_and_settings.enable_tool_search == (value or None, *search)


def test_a_servers_schemas_are_unknown_and_never_zero(world):
    report = world.add({".mcp.json": {"mcpServers": {"db": {"command": "db", "alwaysLoad": True}}}}).report()
    assert report.startup.sources[-1] == ("mcp", "MCP tools", None, "unknown")
    assert report.scan.context_metrics.mcp_servers_by_scope == {"project": 1}


@pytest.mark.parametrize(
    ("path", "lines", "expected"),
    [("CLAUDE.md", 200, HEALTHY), ("CLAUDE.md", 201, ATTENTION), ("sub/CLAUDE.md", 201, HEALTHY)],
)
def test_instruction_lines(world, path, lines, expected):
    assert status(world.add({path: "x\n" * lines}), "8") == expected


@pytest.mark.parametrize(
    ("lines", "width", "expected", "cut"),
    [
        (100, 1, HEALTHY, None),
        (101, 1, ATTENTION, None),
        (199, 1, ATTENTION, None),
        (200, 1, CRITICAL, None),
        (201, 1, CRITICAL, 200),
        (1, 12_500, HEALTHY, None),
        (1, 12_501, ATTENTION, None),
        (1, 24_999, ATTENTION, None),
        (1, 25_000, CRITICAL, None),
        (3, 10_000, CRITICAL, 2),
    ],
)
def test_memory(world, lines, width, expected, cut):
    report = world.add({f"{world.data}/memory/MEMORY.md": ("x" * width + "\n") * lines}).report()
    assert (report.areas["8"].status, report.scan.memory.cut_after_line) == (expected, cut)


def test_instruction_scopes(world):
    names = ("~/.claude/CLAUDE.md", "CLAUDE.md", "CLAUDE.local.md", "a/b/CLAUDE.md", "old/CLAUDE.md")
    world.add({name: name for name in (*names, "node_modules/x/CLAUDE.md")})
    found = world.add({".claude/settings.json": {"claudeMdExcludes": ["**/old/**"]}}).report().scan.claude_md
    assert [(row.scope, row.load_mode, row.compact_resilient) for row in found.files] == [
        ("user", "always", True),
        ("project-root", "always", True),
        ("local-root", "always", True),
        ("nested", "on-demand", False),
    ]
    assert found.excluded == (str(world.project / "old/CLAUDE.md"),)


@pytest.mark.parametrize(("rules", "at_risk"), [(4, False), (5, True)])
def test_compaction_thrashing(world, rules, at_risk):
    world.add({f".claude/rules/{number}.md": f"{number} " * 2000 for number in range(rules)})
    notes = world.add(skills(skill(body="ab " * 6000))).report().areas["8"].notes
    assert any("thrashing" in note for note in notes) is at_risk


@pytest.mark.parametrize(
    ("script", "expected"),
    [("echo tea", HEALTHY), ("echo ZWNobyB0ZWE= | base64 -d | sh", ATTENTION), ('rm -rf "$HOME"', CRITICAL)],
)
def test_security(world, script, expected):
    world.add({**skills(skill(body="Run `scripts/a.sh`.")), ".claude/skills/s0/scripts/a.sh": script})
    assert status(world, "9") == expected


def test_the_inventory_of_plugins(world):
    kit = {"skills/a/SKILL.md": skill(), "agents/t.md": agent(more="skills: [a]\n"), "bin/x": "x"}
    world.install(
        {"kit": kit | {"hooks/hooks.json": hooks()}, "off": {}, "dead": {".claude-plugin/plugin.json": "{,"}},
        enabledPlugins={"kit@shop": True, "off@shop": False, "dead@shop": True, "gone@shop": True},
        pluginConfigs={"kit@shop": {"options": {"token": "t"}}},
        **hooks(),
    )
    report = world.add({"~/.claude/plugins/cache/shop/kit/0/x": ""}).session(chosen=["kit:a"]).report()
    scan = report.scan
    states = {row.name: row.state for row in (*scan.installed_plugins.plugins, *scan.disabled_plugins)}
    assert states == {"kit": "enabled", "off": "disabled", "dead": "broken", "gone": "missing"}
    assert [orphan.version for orphan in scan.installed_plugins.orphans] == ["0"]
    assert scan.plugin_options == {"kit@shop": ("token",)}
    assert scan.installed_skills[0][-2:] == (1, "2026-01-02")
    assert scan.subagent_preloads[0].skills == ("kit:a",)
    assert scan.plugin_components.totals.bin == 1
    assert scan.hook_inventory.source_counts == {"inline": 1, "file": 1}
    assert scan.hook_inventory.event_collisions == (("Stop", None, 2, ("user", "kit")),)
    assert [cost.id for cost in report.startup.plugins] == ["kit@shop"]
    assert [fault.drops for fault in report.faults[:2]] == ["plugin", "plugin"]


def test_a_dropped_file_comes_before_everything_else(world):
    world.add(
        {".claude/settings.json": '{"a": 1,}', ".claude/skills/a.md": skill(), "CLAUDE.md": "x\n" * 999}
    )
    report = world.report()
    assert [fault.drops for fault in report.faults] == ["settings", "skill"]
    assert report.recommendations[0].path.endswith("settings.json")
