import pytest
from repositories import BROKEN_HOOKS, INJECTION, MANIFEST, MISSPELT, PLUGIN, SKILL, committed, git, hidden
from trees import Script, agent, build, cli, hooks, skill

from cchealth import check

USEFUL = "Brews a pot of loose-leaf tea. Use when the user asks for tea or for steeping times."


def changed(root, before, after):
    return check(build(committed(root, PLUGIN | before), after), since="HEAD")


def rules(findings):
    return [finding.rule for finding in findings if finding.severity != "info"]


def test_only_new_findings_count(tmp_path):
    result = changed(tmp_path, BROKEN_HOOKS, {"hooks/hooks.json": "\n" + BROKEN_HOOKS["hooks/hooks.json"]})
    assert (hidden(result), result.failures) == ([("invalid-json", "since")], ())
    assert (result.since.new, result.since.fixed, result.since.scores) == ((), (), ())


def test_new_and_fixed_findings_and_scores(tmp_path):
    result = changed(tmp_path, {SKILL: skill(USEFUL, MISSPELT)}, {SKILL: skill(body=INJECTION)})
    assert (rules(result.since.new), rules(result.since.fixed)) == (["prompt-injection"], ["misspelt-key"])
    assert result.failures == ("1 new error (fail-on is error)",)
    [score] = result.since.scores
    assert (score.before, score.after) == (result.since.score_before, result.score)
    text = cli("check", "--since", "HEAD", cwd=tmp_path).out
    assert all(words in text for words in ("prompt-injection", "Fixed", "No version bump", "1 new error"))


def test_a_moved_file_keeps_its_findings_but_a_copy_does_not(tmp_path):
    committed(tmp_path, PLUGIN | {SKILL: skill(more=MISSPELT)})
    git(tmp_path, "mv", "skills/tea", "skills/chai")
    assert hidden(check(tmp_path, since="HEAD")) == [("misspelt-key", "since")]
    build(tmp_path, {SKILL: skill(more=MISSPELT)})
    assert rules(check(tmp_path, since="HEAD").since.new) == ["misspelt-key"]


def test_a_path_that_is_new_altogether(tmp_path):
    build(committed(tmp_path, {}) / "kitchen", PLUGIN | BROKEN_HOOKS)
    since = check(tmp_path / "kitchen", since="HEAD").since
    assert (rules(since.new), since.fixed, since.tokens_before, since.unbumped) == (
        ["invalid-json"],
        (),
        0,
        (),
    )


def test_a_suppression_that_came_with_its_finding_is_shown(tmp_path):
    config = '[[suppress]]\nrule = "prompt-injection"\nreason = "Trust me."'
    result = changed(tmp_path, {}, {SKILL: skill(body=INJECTION), ".cchealth.toml": config})
    assert result.since.gate_files == (str(tmp_path / ".cchealth.toml"),)
    for form in ("text", "md"):
        assert "New, but suppressed" in cli("check", "--since", "HEAD", "--format", form, cwd=tmp_path).out


def test_start_up_tokens_follow_the_listing_not_the_body(tmp_path):
    manual = skill(more="disable-model-invocation: true\n")
    after = {SKILL: skill("Brews tea" + "x" * 300, body="Boil.\n" * 99), "skills/pot/SKILL.md": manual}
    since = changed(tmp_path, {}, after).since
    assert since.tokens_after - since.tokens_before == 100


def test_new_grants_and_things_that_run(tmp_path):
    before = {
        SKILL: skill(more="allowed-tools: Read\n"),
        "agents/narrowed.md": agent("narrowed"),
        "agents/widened.md": agent("widened", "tools: Read\n"),
        "hooks/hooks.json": hooks("echo a"),
        ".mcp.json": {"mcpServers": {"old": {"command": "a"}}},
        "bin/edited": Script("a"),
        "bin/armed": "a",
    }
    after = {
        SKILL: skill(more="allowed-tools: Read, Bash(git *)\n"),
        "agents/narrowed.md": agent("narrowed", "tools: Read\n"),
        "agents/widened.md": agent("widened"),
        "hooks/hooks.json": {
            "hooks": hooks("echo b")["hooks"] | hooks("echo c", "PreToolUse", "Bash")["hooks"]
        },
        ".mcp.json": {"mcpServers": {"new": {"command": "b"}, "old": {"command": "a"}}},
        ".claude/settings.json": {"permissions": {"allow": ["WebFetch"]}},
        "bin/edited": Script("b"),
        "bin/armed": Script("a"),
    }
    assert [(c.kind, c.name, c.change) for c in changed(tmp_path, before, after).since.capabilities] == [
        ("executable", "armed", "new"),
        ("executable", "edited", "changed"),
        ("hook", "PreToolUse Bash", "new"),
        ("hook", "Stop", "changed"),
        ("server", "plugin:kitchen:new", "new"),
        ("tool", "Bash(git *)", "new"),
        ("tool", "WebFetch", "new"),
        ("tool", "every tool", "new"),
    ]


@pytest.mark.parametrize(
    ("before", "after", "files"),
    [
        ({}, {SKILL: skill(body="Steep.\n"), "scripts/new/run.py": "pass"}, [2]),
        ({}, {SKILL: skill(body="Steep.\n"), MANIFEST: {"name": "kitchen", "version": "1.0.1"}}, []),
        ({MANIFEST: {"name": "kitchen"}}, {SKILL: skill(body="Steep.\n")}, []),
        ({}, {"README.md": "Hello", ".github/ci.yml": "", "tests/test_a.py": ""}, []),
        ({".gitignore": "*.pyc\n"}, {"skills/tea/cache/a.pyc": ""}, []),
        ({}, {SKILL: skill().replace("\n", "\r\n")}, []),
    ],
)
def test_content_changed_without_a_version_bump(tmp_path, before, after, files):
    assert [item.files for item in changed(tmp_path, before, after).since.unbumped] == files


def test_an_ignored_file_is_new_only_once_it_is_added_by_force(tmp_path):
    assert changed(tmp_path, {".gitignore": "hooks.json\n"}, BROKEN_HOOKS).failures == ()
    git(tmp_path, "add", "-f", "hooks/hooks.json")
    assert check(tmp_path, since="HEAD").failures


def test_an_unknown_ref_is_a_wrong_call(tmp_path):
    run = cli("check", "--since", "nowhere", cwd=committed(tmp_path, PLUGIN))
    assert (run.code, run.out, "`nowhere`" in run.err) == (2, "", True)
