import pytest
from trees import agent, hooks, skill

BREW = ".claude/skills/brew/SKILL.md"
SETTINGS = ".claude/settings.json"
SERVERS = {"mcpServers": {"db": {"command": "sh"}}}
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


def test_a_guard_that_reads_the_wrong_field_does_not_work(world):
    guard = hooks("jq .command | grep -q x && exit 2", "PreToolUse", "Bash", **{"if": "Bash(git *)"})
    world.add({SETTINGS: guard})
    assert stop_of(world, "PreToolUse").cause == "hook-input"
    assert any("`Bash(git *)`" in step.text for step in world.why("PreToolUse").matches[0].steps)


def test_a_setting_shows_which_file_wins(world):
    world.add({f"~/{SETTINGS}": {"permissions": {"defaultMode": "plan", "deny": ["Read(a)"]}}})
    world.add({SETTINGS: {"permissions": {"defaultMode": "acceptEdits", "deny": ["Read(b)"]}}})
    (mode,) = world.why("defaultMode").matches
    assert (mode.name, mode.kind, mode.works) == ("permissions.defaultMode", "setting", True)
    assert [(step.text, step.line) for step in mode.steps] == [
        ('It is `"acceptEdits"`, from the project settings.', 3),
        ('The user settings say `"plan"`, and lose to the project settings.', 3),
    ]
    assert mode.path == mode.steps[0].path != mode.steps[1].path
    (rules,) = world.why("permissions.deny").matches
    assert [("joined" in step.text, step.outcome) for step in rules.steps] == [(True, "passed")] * 2


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("model", {}, "unset"),
        ("model", {"model": "opus", "permissions": 1}, "settings-type"),
        ("allowManagedHooksOnly", {"allowManagedHooksOnly": True}, "setting-without-effect"),
        ("CLAUDE_CODE_SIMPLE", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, "setting-without-effect"),
    ],
)
def test_a_setting_that_does_not_count(world, name, values, cause):
    world.add({SETTINGS: values})
    (match,) = world.why(name).matches
    assert (match.works, match.steps[0].cause) == (False, cause)


@pytest.mark.parametrize("name", ["env", "env.POT", "POT", "apiKeyHelper", "pluginConfigs.kit.options"])
def test_a_setting_keeps_private_text_to_itself(world, name):
    private = {"env": {"POT": "oolong"}, "apiKeyHelper": "echo oolong"}
    world.add({f"~/{SETTINGS}": private | {"pluginConfigs": {"kit": {"options": {"a": "oolong"}}}}})
    assert world.why(name).matches
    assert "oolong" not in str(world.why(name))


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("CLAUDE.md", {"CLAUDE.md": "Warm the pot. @absent.md"}, None),
        ("pot.md", {"CLAUDE.md": "@docs/pot.md", "docs/pot.md": "Warm the pot."}, None),
        ("docs/pot.md", {"docs/pot.md": "Warm the pot."}, "wrong-folder"),
        ("pot", {".claude/rules/pot.md": "---\npaths: src/**\n---\nWarm the pot."}, "paths"),
        ("src/CLAUDE.md", {"src/CLAUDE.md": "Warm the pot."}, "nested"),
        (
            "CLAUDE.md",
            {"CLAUDE.md": "Warm the pot.", SETTINGS: {"claudeMdExcludes": ["**/CLAUDE.md"]}},
            "disabled",
        ),
        ("AGENTS.md", {"CLAUDE.md": "Pour.", "AGENTS.md": "Warm the pot."}, "agents-md-hidden"),
    ],
)
def test_an_instruction_file(world, name, files, cause):
    world.add(files)
    (match,) = world.why(name).matches
    assert (match.kind, match.works) == ("instructions", not cause)
    assert [step.cause for step in match.steps if step.outcome == "stopped"] == [cause] * bool(cause)
    assert "Warm the pot" not in str(match)


def test_hooks_of_one_event_are_told_apart(world):
    handlers = [
        {"type": "command", "command": f'sh "$CLAUDE_PROJECT_DIR/{name}"'} for name in ("a.sh", "b.sh")
    ]
    world.add({SETTINGS: {"hooks": {"Stop": [{"hooks": handlers}]}}, "a.sh": "date", "b.sh": "pwd"})
    steps = [step for match in world.why("Stop").matches for step in match.steps if step.stage == "listed"]
    assert [step.text.rpartition(" ")[2] for step in steps] == ["`a.sh`.", "`b.sh`."]
    assert steps[0].line < steps[1].line
