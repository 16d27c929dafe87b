import json
import time
from datetime import UTC, datetime

import pytest
from repositories import git
from trees import Link, agent, hooks, skill

import cchealth

LOCAL = ".claude/settings.local.json"
ONE = {"skills/a/SKILL.md": skill()}


def counted(desk, name, times, ago):
    record = {"usageCount": times, "lastUsedAt": (time.time() - ago * 86_400) * 1000}
    return desk.add({"~/.claude.json": {"skillUsage": {name: record}}})


def test_each_project_keeps_just_what_it_uses(busy):
    plan = busy.apply()
    ids = {"disable-plugin:idle@shop", "scope-plugin:cart@shop", "scope-plugin:prose@shop"}
    assert {step.id for step in plan.selected} == ids
    assert (busy.loaded(busy.shop), busy.loaded(busy.blog)) == (["both", "cart"], ["both", "prose"])
    assert all(each.after.tokens < each.before.tokens for each in (plan, *plan.other_projects))
    assert busy.selected(busy.blog) == []


@pytest.mark.parametrize("only", ["scope-plugin:prose@shop", "scope-plugin:cart@shop", "disable-plugin"])
def test_any_step_is_safe_alone(busy, only):
    busy.apply(only=[only])
    assert {"both", "cart"} <= set(busy.loaded(busy.shop))
    assert {"both", "prose"} <= set(busy.loaded(busy.blog))


def test_a_step_that_changes_nothing_here_is_measured_where_it_does(busy):
    step = busy.step("scope-plugin:cart@shop")
    assert (step.saving, step.effect.startswith("In `blog`, every session starts ~")) == (0, True)


@pytest.mark.parametrize(
    ("times", "ago", "goes"),
    [(1, 55, False), (1, 65, True), (2, 85, False), (99, 115, False), (99, 150, True)],
)
def test_recent_use_counts_for_more(busy, times, ago, goes):
    assert ("disable-plugin:idle@shop" in counted(busy, "idle:a", times, ago).selected()) is goes


def test_a_plugin_is_not_taken_from_a_project_that_was_hardly_worked_in(desk):
    desk.install("prose").work(desk.blog, "prose:a").visit(desk.shop)
    assert "too little history" in desk.step("scope-plugin:prose@shop").held_back


def test_a_holiday_makes_nothing_unused(desk):
    assert desk.install("cart").work(desk.shop, "cart:a", ago=200).selected() == []


def test_a_use_in_an_unknown_or_gone_folder_keeps_a_plugin_everywhere(busy):
    busy.visit(busy.root / "gone", "cart:a").visit(busy.blog, "prose:a", ago=20)
    for path in busy.home.glob(".claude/projects/*blog/*"):
        path.write_text(path.read_text().replace("prose:a", "prose:b"))
    assert counted(busy, "prose:a", 3, 10).selected() == ["disable-plugin:idle@shop"]


@pytest.mark.parametrize(
    "call", ["agent idle:taster", "agent Idle:Taster", "mcp__plugin_idle_db__ask", "idle:old", "b"]
)
def test_any_part_in_use_keeps_its_plugin(desk, call):
    servers = {"mcpServers": {"db": {"command": "db"}}}
    files = {"skills/b/SKILL.md": skill(), "agents/taster.md": agent(), ".mcp.json": servers}
    desk.install(more={"idle": files}).work(desk.shop)
    assert desk.selected() == ["disable-plugin:idle@shop"]
    assert desk.visit(desk.shop, call, below="session/subagents/").selected() == []


def test_a_plugin_whose_workflow_or_style_is_used_stays(desk):
    flow = {"workflows/go.js": 'export const meta = {name: "go", description: "Goes through the tea"}\n'}
    style = {"output-styles/calm.md": "---\nname: calm\n---\nBe calm.\n", **ONE}
    desk.install(more={"flow": flow, "style": style}, outputStyle="style:calm").work(desk.shop)
    assert [step.id for step in desk.plan().steps] == ["disable-plugin:flow@shop"]
    assert desk.visit(desk.shop, "flow:go").plan().steps == ()


def test_a_plugin_with_hooks_is_only_offered(desk):
    desk.install(more={"guard": ONE | {"hooks/hooks.json": hooks()}}).work(desk.shop)
    step = desk.step("disable-plugin:guard@shop")
    assert (step.selected, "hooks" in step.held_back, "1 hook no longer runs" in step.effect) == (
        False,
        True,
        True,
    )
    assert desk.selected(also=["disable-plugin"]) == []
    desk.apply(also=[step.id])
    assert desk.loaded(desk.shop) == []


def test_a_dependency_goes_only_with_all_that_need_it(desk):
    def needing(name, needed):
        return ONE | {".claude-plugin/plugin.json": {"name": name, "dependencies": [needed]}}

    desk.install("base", "core", more={"used": needing("used", "base"), "idle": needing("idle", "core")})
    desk.work(desk.shop, "used:a").work(desk.blog)
    assert desk.selected(skip=["disable-plugin:idle@shop"]) == ["scope-plugin:used@shop"]
    desk.apply()
    assert desk.loaded(desk.shop) == ["base", "used"]


def test_a_new_plugin_and_one_that_the_instructions_name_are_only_offered(desk):
    desk.install("fresh", "named").work(desk.shop).add({"shop/CLAUDE.md": "To release, run /named:a.\n"})
    path = desk.home / ".claude/plugins/installed_plugins.json"
    now = datetime.now(UTC).isoformat()
    path.write_text(path.read_text().replace('"scope"', f'"installedAt": "{now}", "scope"', 1))
    plan = desk.plan()
    assert (plan.selected, len(plan.offered)) == ([], 2)


@pytest.mark.parametrize(("sessions", "apart"), [(0, 0), (4, 5), (30, 0.1)])
def test_too_little_history_offers_the_dearest(desk, sessions, apart):
    desk.install("small", more={"large": {"skills/a/SKILL.md": skill("tea " * 200)}})
    for number in range(sessions):
        desk.visit(desk.shop, ago=number * apart)
    plan = desk.plan()
    assert (plan.selected, [step.names for step in plan.offered]) == ([], [("large",), ("small",)])
    assert "can't show which plugins" in plan.notes[0]


def test_the_dearest_is_offered_first_also_where_its_room_is_refilled(desk):
    sizes = {"small": 2, "large": 12, "rest": 5}
    plugins = {
        name: {f"skills/s{n}/SKILL.md": skill("tea " * 30) for n in range(size)}
        for name, size in sizes.items()
    }
    desk.install(more=plugins)
    offered = (
        desk.add({f"shop/.claude/skills/own{n}/SKILL.md": skill("x" * 1400) for n in range(9)}).plan().offered
    )
    assert [step.names[0] for step in offered if step.kind == "disable-plugin"] == ["large", "rest", "small"]


def test_a_projects_shared_plugin_is_turned_off_locally(desk):
    shared = {"enabledPlugins": {"team@shop": True}}
    desk.install("team", enabledPlugins={}).add({"shop/.claude/settings.json": shared}).work(desk.blog)
    assert desk.selected() == []
    plan = desk.work(desk.shop).apply()
    assert [step.files for step in plan.selected] == [(str(desk.shop / LOCAL),)]


def test_the_administrators_plugin_stays(busy):
    busy.add({"~/managed/managed-settings.json": {"enabledPlugins": {"idle@shop": True}}})
    assert not any("idle" in step.id for step in busy.plan().steps)


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({f"blog/{LOCAL}": {"model": 5}}, "ignores"),
        ({"blog/.claude": ""}, "is a file"),
        ({f"blog/{LOCAL}": Link("x")}, "link"),
    ],
)
def test_no_plugin_is_scoped_to_a_project_that_cannot_take_the_setting(busy, files, why):
    plan = busy.add(files).apply()
    assert "prose" in busy.loaded(busy.blog)
    assert any("scope-plugin:prose@shop" in note and why in note for note in plan.notes)


def test_a_step_that_would_break_another_project_is_left_out(busy):
    """The project's local settings are the user's own file, under another name."""
    plan = busy.add({f"blog/{LOCAL}": Link(str(busy.settings))}).apply()
    assert "prose" in busy.loaded(busy.blog)
    assert "scope-plugin:prose@shop" not in [step.id for step in plan.steps]


def test_nothing_is_written_into_a_plugins_folder(desk):
    desk.install("cart")
    inside = desk.home / ".claude/plugins/cache/shop/cart/1"
    plan = desk.work(desk.shop).work(inside, "cart:a").plan()
    assert (plan.steps, "is a plugin's" in plan.notes[0]) == ((), True)


class TestWithGit:
    def test_local_settings_stay_out_of_git(self, busy):
        for folder in (busy.shop, busy.blog):
            git(folder, "init")
        busy.add({"blog/.gitignore": ".claude/\n.gitignore\n"})
        before = busy.contents()
        busy.apply()
        assert git(busy.shop, "status", "--porcelain") == git(busy.blog, "status", "--porcelain") == ""
        exclude = busy.blog / ".git/info/exclude"
        assert busy.contents()[exclude] == before[exclude]
        busy.run("--undo")
        assert busy.contents() == before

    def test_a_local_file_that_outlives_undo_stays_out_of_git(self, busy):
        git(busy.shop, "init")
        busy.apply()
        busy.add({f"shop/{LOCAL}": json.loads((busy.shop / LOCAL).read_text()) | {"model": "opus"}}).run(
            "--undo"
        )
        assert json.loads((busy.shop / LOCAL).read_text()) == {"model": "opus"}
        assert git(busy.shop, "status", "--porcelain") == ""

    def test_a_subfolder_and_a_removed_worktree_count_for_their_repository(self, desk):
        git(desk.shop, "init")
        desk.install("cart", "prose").add({"shop/web/x": ""}).work(desk.blog).visit(
            desk.shop / "web", "cart:a"
        )
        desk.visit(desk.shop / ".claude/worktrees/gone", "prose:a").apply()
        assert desk.loaded(desk.shop / "web") == desk.loaded(desk.shop) == ["cart", "prose"]
        assert desk.loaded(desk.blog) == []

    @pytest.mark.parametrize("files", [{f"blog/{LOCAL}": "{}"}, {"blog/.gitignore": "!.claude/**\n"}])
    def test_a_file_that_git_takes_changes_only_by_hand(self, busy, files):
        git(busy.add(files).blog, "init")
        git(busy.blog, "add", "--force", ".")
        assert "git" in busy.step("scope-plugin:prose@shop").held_back
        assert busy.selected(only=["scope-plugin"]) == ["scope-plugin:cart@shop"]
        assert busy.selected(only=["scope-plugin:prose@shop"]) == ["scope-plugin:prose@shop"]

    def test_settings_that_are_linked_into_committed_dotfiles(self, busy):
        kept = busy.root / "dotfiles/claude.json"
        busy.add({"dotfiles/claude.json": busy.settings.read_text()}).settings.unlink()
        busy.settings.symlink_to(kept)
        git(kept.parent, "init")
        git(kept.parent, "add", ".")
        original = kept.read_bytes()
        assert busy.selected() == []
        busy.apply(also=["disable-plugin"])
        assert (busy.settings.is_symlink(), "idle" in busy.loaded(busy.shop)) == (True, False)
        kept.write_text(kept.read_text().replace("sonnet", "haiku"))
        busy.run("--undo")
        assert (busy.settings.is_symlink(), kept.read_bytes()) == (
            True,
            original.replace(b"sonnet", b"haiku"),
        )


def test_what_a_plugins_hook_injects_counts_as_its_cost(desk):
    desk.install(more={"chatty": {"hooks/hooks.json": hooks("greet", "SessionStart")}}).visit(desk.shop)
    (path,) = desk.home.glob(".claude/projects/*/*")
    printed = {
        "type": "hook_success",
        "hookEvent": "SessionStart",
        "command": "greet",
        "content": "word " * 800,
    }
    path.write_text(json.dumps({"type": "attachment", "attachment": printed}) + "\n" + path.read_text())
    plan = desk.plan()
    assert plan.before.tokens == cchealth.env(desk.shop).startup.total.tokens
    assert plan.offered[0].saving == pytest.approx(1000, rel=0.05)
