import json
import os
import time

import pytest
from trees import hooks, skill

import cchealth

DB = {"command": "db", "env": {"TOKEN": "private"}}


def own_skills(count, words=100, where="~"):
    return {f"{where}/.claude/skills/s{n:02}/SKILL.md": skill(f"w{n % 10} " * words) for n in range(count)}


def own_agent(name, where="~"):
    return {
        f"{where}/.claude/agents/{name}.md": f"---\nname: {name}\ndescription: {'tasting ' * 140}\n---\nx\n"
    }


def test_unused_skills_are_hidden_where_it_matters(desk):
    desk.add(own_skills(1)).work(desk.shop).work(desk.blog, "s01")
    assert desk.plan().steps == ()
    plan = desk.add(own_skills(5) | {"blog/CLAUDE.md": "Run `/s02` before a release.\n"}).apply()
    assert [step.names for step in plan.selected] == [("s00", "s03", "s04")]
    assert {"s01", "s02"} <= desk.described(desk.blog)


def test_a_skill_that_had_no_description_gets_its_chance(desk, monkeypatch):
    desk.install(more={"idle": {f"skills/s{n}/SKILL.md": skill() for n in range(150)}})
    plan = desk.add(own_skills(4)).work(desk.shop).apply()
    assert [step.kind for step in plan.selected] == ["disable-plugin"]
    assert "had no chance" in plan.notes[0]
    assert {"s00", "s03"} <= desk.described(desk.shop)
    later = cchealth.Machine.current()._replace(now=time.time() + 40 * 86_400)
    assert desk.work(desk.shop, ago=-39).selected(machine=later) == ["hide-skills:user"]


def test_a_skill_that_was_just_written_is_only_offered(desk):
    desk.add(own_skills(4)).work(desk.shop)
    for path in desk.home.glob(".claude/projects/*/*"):
        os.utime(path, (0, time.time() - 86_400))
    assert [(step.id, step.selected) for step in desk.plan().steps] == [("hide-skills:user-untried", False)]


def test_a_skill_that_is_only_typed_is_offered_as_manual(desk):
    desk.add(own_skills(1, 400)).work(desk.shop, typed=["s00"])
    assert desk.selected() == []
    desk.apply(also=["manual-skills:user"])
    assert "s00" not in desk.described(desk.shop)


def test_a_projects_skills_are_judged_by_its_own_history(desk):
    assert desk.add(own_skills(4, where="shop")).work(desk.blog).selected() == []
    (step,) = desk.work(desk.shop).apply().selected
    assert step.files == (str(desk.shop / ".claude/settings.local.json"),)


def test_unused_agents_are_turned_off(desk):
    desk.install(permissions={"deny": ["Bash(rm *)", "Bash(rm *)"]})
    desk.add(own_agent("used") | own_agent("idle")).work(desk.shop).work(desk.blog, "agent used")
    assert desk.apply().selected[0].saving > 250
    assert desk.loaded(desk.shop, "agents") == ["used"]
    assert json.loads(desk.settings.read_text())["permissions"]["deny"] == ["Bash(rm *)", "Agent(idle)"]


def test_the_budget_is_fitted_last_and_in_every_project(desk):
    wide = {f"skills/s{n}/SKILL.md": skill("tea " * 100) for n in range(8)}
    desk.install("cart", more={"prose": wide, "idle": wide | {"agents/a.md": own_agent("a").popitem()[1]}})
    plan = desk.work(desk.shop, "cart:a").work(desk.blog, "prose:s7").apply()
    assert plan.selected[-1].id == "fit-budget"
    assert "in `blog`" in plan.selected[-1].evidence
    assert plan.after.name_only == plan.other_projects[0].after.name_only == 0


def test_the_budget_is_not_raised_for_skills_that_nobody_uses(desk):
    desk.add(own_skills(90, where="blog") | own_skills(90, where="shop"))
    assert (desk.selected(), desk.step("fit-budget:all").saving < -5000) == ([], True)
    counter = {f"s{n}": {"usageCount": 1, "lastUsedAt": time.time() * 1000} for n in range(80, 88)}
    plan = desk.add({"~/.claude.json": {"skillUsage": counter}}).visit(desk.shop, *counter).apply()
    assert counter.keys() <= desk.described(desk.shop)
    assert 0 < plan.after.tokens - plan.before.tokens < 1000
    assert cchealth.loaded(desk.blog).listing.budget == 8000


@pytest.mark.parametrize(
    "files",
    [
        {"shop/.claude/settings.json": {"skillListingBudgetFraction": 0.009}},
        {"~/.claude/settings.json": {"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "7000"}}},
    ],
)
def test_the_budget_is_raised_where_it_takes_effect(desk, files):
    assert desk.add(own_skills(8) | files).apply().after.name_only == 0


def test_the_cure_that_why_gives_works_where_no_description_fits(desk):
    desk.add(own_skills(300))
    reason = cchealth.why("s05", desk.shop).matches[0].reasons[0]
    assert "`cchealth tune --keep s05`" in reason
    assert "most used" not in reason
    desk.apply(keep=["s05"])
    assert cchealth.why("s05", desk.shop).matches[0].works


def test_an_unused_server_goes_off_everywhere_and_keeps_its_definition(desk):
    servers = {"my.db": DB, "idle": {"command": "idle"}, "prompts": {"command": "p"}}
    desk.add(
        {
            "~/.claude.json": {"mcpServers": servers},
            "shop/.mcp.json": {"mcpServers": {"own": {"command": "o"}}},
        }
    )
    assert desk.selected() == []
    desk.work(desk.shop, typed=["mcp__prompts__review"]).work(desk.blog, "mcp__my_db__ask").apply()
    assert (
        desk.loaded(desk.shop, "mcp_servers") == desk.loaded(desk.blog, "mcp_servers") == ["my.db", "prompts"]
    )
    assert json.loads((desk.home / ".claude.json").read_text())["mcpServers"] == servers


def test_of_two_equal_servers_one_stays(desk):
    desk.add({"~/.claude.json": {"mcpServers": {"a": DB, "b": DB, "c": DB | {"env": {"TOKEN": "other"}}}}})
    assert desk.selected() == ["duplicate-server:b"]
    assert desk.visit(desk.shop, "mcp__b__ask").selected() == ["duplicate-server:a"]
    assert desk.install(permissions={"allow": ["mcp__a__ask"]}).selected() == []


def test_a_duplicate_hook_goes_and_every_hook_still_runs(desk):
    group = hooks("lint", "PostToolUse", "Edit")["hooks"]["PostToolUse"][0]
    both = {"matcher": "Edit", "hooks": [*group["hooks"], {"type": "command", "command": "test"}]}
    own = {"PostToolUse": [group, both, group | {"matcher": "Write"}], **hooks("ring")["hooks"]}
    desk.install(more={"bell": {"hooks/hooks.json": hooks("ring")}}, hooks=own)
    (step,) = desk.apply().selected
    assert (step.title.startswith("Remove 2 duplicate hooks"), step.effect) == (
        True,
        "1 hook runs once, not twice.",
    )
    left = sorted((hook.command, hook.matcher) for hook in cchealth.loaded(desk.shop).hooks)
    assert left == [("lint", "Edit"), ("lint", "Write"), ("ring", None), ("test", "Edit")]


def test_dead_rules_go_and_no_decision_changes(desk):
    rules = {"allow": ["Bash(git *)", "Bash(git status)", "Bash(rm x)", "Bash(make)"], "deny": ["Bash(rm *)"]}
    shared = {"permissions": {"allow": ["Bash(ls *)", "Bash(ls *)", "Bash(make)"]}}
    desk.install(permissions=rules).add({"shop/.claude/settings.json": shared})
    calls = ["Bash(git status)", "Bash(rm x)", "Bash(make)", "Bash(npm ci)"]

    def decisions():
        return [c.decision for p in (desk.shop, desk.blog) for c in cchealth.would(*calls, project=p).calls]

    before, plan = decisions(), desk.apply()
    assert [(step.id, step.selected) for step in plan.steps] == [
        ("dead-rules:user", True),
        ("dead-rules:project", False),
    ]
    assert json.loads(desk.settings.read_text())["permissions"]["allow"] == ["Bash(git *)", "Bash(make)"]
    assert decisions() == before


def long_instructions(newline="\n"):
    code = "```sh\n## not a heading\n```\n"
    sections = (
        f"## {name}\n\n{code}### Part\n" + f"- {name} advice.\n" * 90 + "\n"
        for name in ("One", "Two", "Zwölf")
    )
    return ("# Shop\n\n@big.md\n\n" + "".join(sections)).replace("\n", newline)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_instruction_steps_are_offered_and_lose_no_line(desk, newline):
    text = long_instructions(newline)
    desk.add({"shop/CLAUDE.md": text, "shop/big.md": "word " * 2000})
    before, plan = desk.contents(), desk.plan()
    assert (plan.selected, [step.kind for step in plan.steps]) == ([], ["drop-import", *["move-section"] * 3])
    assert desk.apply(only=[step.id for step in plan.steps]).after.tokens < plan.before.tokens - 3000
    parts = sorted(path.read_bytes().decode() for path in desk.shop.glob("CLAUDE.part-*.md"))
    assert "".join(parts) == text[text.index("## One") :]
    assert (desk.shop / "CLAUDE.md").read_text().count("\n## ") == 3
    desk.run("--undo")
    assert desk.contents() == before


def test_moved_text_stays_where_undo_cannot_put_it_back(desk):
    desk.add({"shop/CLAUDE.md": long_instructions()})
    desk.apply(only=[desk.plan().steps[0].id])
    desk.add({"shop/CLAUDE.md": "Rewritten.\n"})
    assert len(cchealth.undo_tune().conflicts) == 1
    assert "advice" in (desk.shop / "CLAUDE.part-1.md").read_text()


def test_repeated_text_is_offered_for_the_later_file(desk):
    shared = "Always warm the pot before you brew, and never let the water boil twice. " * 4 + "\n"
    desk.add(
        {"~/.claude/CLAUDE.md": shared, "shop/CLAUDE.md": f"# Tea\n{shared}\nOurs.\n\n```\n{shared}```\n"}
    )
    (step,) = desk.plan().offered
    desk.apply(only=[step.id])
    assert (desk.shop / "CLAUDE.md").read_text() == f"# Tea\n\nOurs.\n\n```\n{shared}```\n"


def test_deferring_schemas_is_offered(desk):
    (step,) = desk.install(env={"ENABLE_TOOL_SEARCH": "false"}).plan().offered
    assert desk.apply(only=[step.id]).selected[0].saving > 5000


def test_the_lever_for_a_long_file_moves_whole_sections(desk):
    (lever,) = cchealth.env(desk.add({"shop/CLAUDE.md": long_instructions()}).shop).levers
    lines = long_instructions().split("\n")
    assert [lines[step.line - 1] for step in lever.steps] == ["## Zwölf"]
