import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repositories import PLUGIN, SKILL, committed, git
from trees import Script, agent, build, cli, hooks, skill

from cchealth import check

SETTINGS = ".claude/settings.json"
GUARD = hooks("guard", "PreToolUse", "Bash|Edit")


def rules(**lists):
    return {"permissions": lists}


def gone(root):
    return [c.name for c in check(root, since="HEAD").since.capabilities if c.change == "removed"]


@pytest.mark.parametrize(
    ("before", "after", "names"),
    [
        (rules(deny=["Read(.env)", "WebSearch"]), rules(deny=["WebSearch"]), ["deny: Read(.env)"]),
        (rules(deny=["Bash(rm *)"]), rules(ask=["Bash(rm *)"]), ["deny: Bash(rm *)"]),
        (rules(deny=["Bash(rm *)"]), rules(deny=["Bash(rm -rf *)"]), ["deny: Bash(rm *)"]),
        (rules(ask=["Edit"]), rules(ask=["Edit(a)"]), ["ask: Edit"]),
        (rules(deny=["Edit"]), '{"permissions": {"deny": ["Edit"],}}', ["deny: Edit"]),
        (rules(deny=["Bash(mysql -pswordfish)"]), {}, ["deny: Bash(mysql …)"]),
        ({"sandbox": {"enabled": True}}, {"sandbox": {"enabled": False}}, ["sandbox.enabled: true"]),
        (GUARD, {}, ["hook: PreToolUse Bash|Edit"]),
        (GUARD, hooks("guard", "PreToolUse", "Edit"), ["hook: PreToolUse Bash|Edit"]),
        (GUARD, hooks("guard", "PreToolUse", "Bash|Edit", **{"async": True}), ["hook: PreToolUse Bash|Edit"]),
        (GUARD, hooks("guard", "PreToolUse", "Bash|Edit|Write", timeout=9), []),
        (rules(ask=["Edit(a)"], deny=["Bash(rm -rf:*)"]), rules(deny=["Edit", "Bash(rm *)"]), []),
        (
            GUARD,
            hooks("guard", "PreToolUse", "Bash|Edit", **{"if": "Bash(x)"}),
            ["hook: PreToolUse Bash|Edit"],
        ),
        (GUARD, hooks("another", "PreToolUse", "Bash|Edit"), []),
        (hooks("chime", "Notification"), {}, []),
    ],
)
def test_what_a_settings_file_no_longer_holds_back(before, after, names, tmp_path):
    assert gone(build(committed(tmp_path, {SETTINGS: before}), {SETTINGS: after})) == names


@settings(derandomize=True, max_examples=8, deadline=None)
@given(*[st.lists(st.sampled_from(["Read(a)", "Edit(b)", "Bash(rm *)", "WebSearch"]), unique=True)] * 2)
def test_exactly_the_rules_that_went_are_named_whatever_their_order(tmp_path_factory, before, after):
    root = committed(tmp_path_factory.mktemp("tree"), {SETTINGS: rules(deny=before)})
    build(root, {SETTINGS: rules(deny=after)})
    assert gone(root) == sorted(f"deny: {rule}" for rule in {*before} - {*after})


def test_deleting_all_that_there_was_to_check_shows_in_each_format(tmp_path):
    shutil.rmtree(committed(tmp_path, {SETTINGS: rules(deny=["Read(.env)"])}) / ".claude")
    for form in ("text", "md"):
        run = cli("check", "--since", "HEAD", "--format", form, cwd=tmp_path)
        assert (run.code, "Removed protection" in run.out, "Read(.env)" in run.out) == (0, True, True)


def test_a_components_limits_count_only_while_it_stays(tmp_path):
    limited = agent(more="disallowedTools: Bash\n")
    files = {SKILL: skill(more="disable-model-invocation: true\n"), "agents/a.md": limited}
    committed(tmp_path, PLUGIN | files | {"agents/b.md": limited.replace("taster", "b")})
    build(tmp_path, {SKILL: skill(), "agents/a.md": agent()})
    git(tmp_path, "rm", "agents/b.md")
    assert gone(tmp_path) == ["deny: Bash", "disable-model-invocation: true"]


def test_a_moved_plugin_keeps_its_guards(tmp_path):
    committed(tmp_path, {f"a/{name}": text for name, text in (PLUGIN | {"hooks/hooks.json": GUARD}).items()})
    git(tmp_path, "mv", "a", "b")
    assert gone(tmp_path) == []


def test_a_guard_that_is_emptied_or_switched_off_shows(tmp_path):
    guard = hooks('python3 "$CLAUDE_PROJECT_DIR/tools/guard.py"', "PreToolUse")
    committed(tmp_path, {SETTINGS: guard, "tools/guard.py": "raise SystemExit(2)\n"})
    build(tmp_path, {"tools/guard.py": "pass\n", SETTINGS: guard | {"disableAllHooks": True}})
    changes = {(c.change, c.name) for c in check(tmp_path, since="HEAD").since.capabilities}
    assert changes == {("changed", "guard.py"), ("new", "disableAllHooks: true")}


RUNNING = PLUGIN | {
    "hooks/hooks.json": hooks('sh "${CLAUDE_PLUGIN_ROOT}/hooks/a.sh"'),
    "hooks/a.sh": 'sh "${CLAUDE_PLUGIN_ROOT}/lib/b.sh"\n',
    "lib/b.sh": "true\n",
    "bin/brew": Script("#!/bin/sh\n"),
    ".mcp.json": {"mcpServers": {"kit": {"command": "date"}}},
    "skills/pot/SKILL.md": skill(body="Today is !`date`.\n"),
}


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        *(
            ("kit/hooks", "hooks.json"),
            ("kit/lib", "b.sh"),
            ("kit/bin", "brew"),
            ("**/.mcp.json", ".mcp.json"),
        ),
        *(("kit/skills/pot", "SKILL.md"), ("kit", "kit/.mcp.json"), ("kit/skills/tea", None)),
    ],
)
def test_an_exclude_that_hides_something_that_runs_gets_a_notice(pattern, named, tmp_path):
    files = {f"kit/{name}": text for name, text in RUNNING.items()}
    committed(tmp_path, files | {"CLAUDE.md": "Brew.\n", ".cchealth.toml": f'exclude = ["{pattern}"]'})
    notes = check(tmp_path).notes
    assert [named in note and "security" in note for note in notes] == ([True] if named else [])
