import pytest
from trees import agent, hooks, skill

BREW = ".claude/skills/brew/SKILL.md"
SETTINGS = ".claude/settings.json"
SERVERS = {"mcpServers": {"db": {"command": "db"}}}
KIT = {
    "skills/brew/SKILL.md": skill(),
    "commands/pour.md": skill(),
    "agents/taster.md": agent(),
    "hooks/hooks.json": hooks(),
    ".mcp.json": SERVERS,
}
KINDS = {"brew": "skill", "pour": "command", "taster": "agent", "Stop": "hook", "db": "mcp"}


def denying(rule):
    return {SETTINGS: {"permissions": {"deny": ["Read(x)", rule]}}}


def stop_of(world, name):
    (match,) = (match for match in world.why(name).matches if not match.works)
    step = next(step for step in match.steps if step.outcome == "stopped")
    assert step.cure
    assert f"{step.path}:{step.line}" in match.reasons[0]
    return step


@pytest.mark.parametrize(
    ("name", "files", "cause", "path", "line"),
    [
        ("brew", {BREW: skill(), SETTINGS: {"skillOverrides": {"brew": "off"}}}, "override", SETTINGS, 3),
        ("/brew", {BREW: skill(), **denying("Skill(brew)")}, "deny-rule", SETTINGS, 5),
        ("pour", {".claude/commands/pour.md": skill(), **denying("Skill(pour *)")}, "deny-rule", SETTINGS, 5),
        ("taster", {".claude/agents/t.md": agent(), **denying("Agent(taster)")}, "deny-rule", SETTINGS, 5),
        ("db", {".mcp.json": SERVERS, **denying("mcp__db__*")}, "deny-rule", SETTINGS, 5),
        ("brew", {BREW: skill(more="disable-model-invocation: true\n")}, "manual-only", BREW, 3),
        ("brew", {BREW: skill(more="paths: src/*.py\n")}, "paths", BREW, 3),
        ("brew", {BREW: skill(), f"~/{BREW}": skill()}, "shadowed", BREW, 1),
        ("taster", {".claude/agents/t.md": agent(), "~/.claude/agents/u.md": agent()}, "shadowed", "u.md", 2),
        ("db", {".mcp.json": SERVERS, "~/.claude.json": SERVERS}, "shadowed", ".claude.json", 3),
        ("brew", {BREW: skill('"Brews" tea\n  x: [')}, "frontmatter-lost", BREW, 2),
        (
            "taster",
            {".claude/agents/taster.md": agent(more='x: "a" b\n')},
            "frontmatter-lost",
            "taster.md",
            4,
        ),
        ("brew", {".claude/skills/brew.md": skill()}, "skill-flat-file", "brew.md", 1),
        ("brew", {".claude/skills/brew/skill.md": skill()}, "skill-file-case", "skill.md", 1),
        ("Stop", {SETTINGS: hooks() | {"disableAllHooks": True}}, "disabled", SETTINGS, 14),
        ("PreToolUse", {SETTINGS: hooks(event="PreTooluse")}, "hook-event", SETTINGS, 3),
        ("Stop", {".claude/hooks.json": hooks()}, "hooks-unread", "hooks.json", 1),
        ("tidy.sh", {SETTINGS: hooks('"$CLAUDE_PROJECT_DIR"/tidy.sh')}, "hook-script-missing", SETTINGS, 8),
        ("db", {".mcp.json": '{"mcpServers": {"db": {},}}'}, "invalid-json", ".mcp.json", 1),
    ],
)
def test_it_names_the_cause_with_its_place(world, name, files, cause, path, line):
    step = stop_of(world.add(files), name)
    assert (step.cause, step.line) == (cause, line)
    assert step.path.endswith(path)


@pytest.mark.parametrize(("name", "kind"), KINDS.items())
def test_each_kind_in_a_plugin(world, name, kind):
    (match,) = world.install({"kit": KIT}).why(name).matches
    assert (match.kind, match.works) == (kind, True)
    world.install({"kit": KIT}, enabledPlugins={"kit@shop": False})
    assert stop_of(world, name).cause == "plugin-disabled"
    world.install({"kit": KIT | {".claude-plugin/plugin.json": {"name": "kit", "agents": "agents"}}})
    step = stop_of(world, name)
    assert (step.stage, step.cause, step.line) == ("plugin", "manifest", 3)


def test_listing_overflow(world):
    world.add({f".claude/skills/s{number:02}/SKILL.md": skill(f"w{number} " * 300) for number in range(30)})
    assert world.why("s00").matches[0].works
    assert stop_of(world, "s29").cause == "budget"


def test_an_override_has_no_effect_on_a_plugins_skill(world):
    (match,) = world.install({"kit": KIT}, skillOverrides={"kit:brew": "off"}).why("kit:brew").matches
    assert match.works
    assert "no effect" in match.reasons[0]


def test_rivals_and_uses(world):
    text = skill("Brews loose green tea in a clay pot")
    world.add({BREW: text, ".claude/skills/steep/SKILL.md": text}).session(chosen=["brew"])
    run = world.run("why", "brew")
    assert run.code == 0
    assert all(part in run.out for part in ("brew (skill) works", "`steep`", "1 use on record", "clay pot"))


def test_a_plugin_that_is_not_installed_explains_its_skills(world):
    assert stop_of(world.install({}, enabledPlugins={"kit@shop": True}), "kit:brew").cause == "not-installed"


def test_near_names(world):
    run = world.add({BREW: skill()}).run("why", "brwe", "--format", "json")
    assert (run.code, run.json["matches"], run.json["suggestions"][0]) == (2, [], "brew")
    assert "Did you mean `brew`" in run.err
