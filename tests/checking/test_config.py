import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from repositories import BROKEN_HOOKS, INJECTION, MISSPELT, PLUGIN, SKILL, committed, hidden
from trees import Link, build, cli, serious, skill

from cchealth import UsageError, check
from cchealth.checking.config import parse_config

OWN = ".cchealth.toml"
WARNED = PLUGIN | {SKILL: skill(more=MISSPELT)}
OFF = '[severity]\nmisspelt-key = "off"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"), [(OWN, "version = 1\n" + OFF), ("pyproject.toml", OFF.replace("[", "[tool.cchealth."))]
)
def test_it_is_found_above_the_checked_path(tmp_path, name, text, encoding):
    committed(tmp_path, WARNED | {name: text.replace("\n", "\r\n").encode(encoding)})
    assert serious(check(tmp_path / SKILL)) == []
    assert serious(check(tmp_path / SKILL, config=False)) == ["misspelt-key"]


def test_the_search_ends_at_the_repository(tmp_path):
    build(tmp_path, {OWN: OFF})
    committed(tmp_path / "inner", WARNED)
    assert cli("check", "inner", "--fail-on", "warning", cwd=tmp_path).code == 1


def test_outside_a_repository_the_working_folder_counts(tmp_path):
    build(build(tmp_path, {OWN: OFF}) / "inner", WARNED)
    assert cli("check", "inner", "--fail-on", "warning", cwd=tmp_path).code == 0


def test_another_tools_broken_pyproject_is_no_obstacle(tmp_path):
    assert check(build(tmp_path, PLUGIN | {"pyproject.toml": "[oops"})).failures == ()


@pytest.mark.parametrize("path", [".", "kitchen"])
def test_a_plugin_cannot_configure_its_marketplace(tmp_path, path):
    entry = {"name": "kitchen", "source": "./kitchen"}
    build(
        tmp_path,
        {".claude-plugin/marketplace.json": {"name": "shop", "owner": {"name": "x"}, "plugins": [entry]}},
    )
    build(tmp_path / "kitchen", PLUGIN | {SKILL: skill(body=INJECTION), OWN: 'fail-on = "never"'})
    run = cli("check", path, cwd=tmp_path)
    assert run.code == 1
    assert ("kitchen/.cchealth.toml is not used" in run.err) == (path == "kitchen")


def test_a_named_file_from_elsewhere_starts_at_the_working_folder(tmp_path):
    build(tmp_path, {"trusted.toml": 'exclude = ["hooks"]'})
    root = committed(tmp_path / "work", PLUGIN | BROKEN_HOOKS | {OWN: "unread"})
    assert cli("check", "--config", tmp_path / "trusted.toml", cwd=root).code == 0


def test_a_link_out_of_the_repository_is_not_read(tmp_path):
    build(tmp_path, {"elsewhere": OFF})
    with pytest.raises(UsageError, match="is a link out of"):
        check(committed(tmp_path / "work", PLUGIN | {OWN: Link("../elsewhere")}))


def test_one_repositorys_configuration_never_governs_another(tmp_path):
    with pytest.raises(UsageError, match="governs only some"):
        check(committed(tmp_path / "a", PLUGIN | {OWN: OFF}), committed(tmp_path / "b", WARNED))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("excludes = []", "`excludes` is not a known key. Did you mean `exclude`?"),
        ('fail_on = "never"', "Did you mean `fail-on`?"),
        ('fail-on = "warnings"', "`warnings` is not a known value of `fail-on`. Did you mean `warning`?"),
        ("rubric = 3", "Use `default` or `literal`."),
        ("min-score = true", "`min-score` must be a number"),
        ("min-score = nan", "`min-score` must be a number"),
        ('exclude = "a"', "`exclude` must be a list of strings"),
        ('severity.invalid-jsno = "off"', "Did you mean `invalid-json`?"),
        ('severity.invalid-json = "warn"', "Did you mean `warning`?"),
        ("known.tool = []", "Did you mean `tools`?"),
        ('[[suppress]]\nrule = "invalid-json"\nreason = " "', "needs a `reason`"),
        ('[[suppress]]\nreason = "x"', "needs a `rule`"),
        ('[[suppress]]\npath = "x"', "Did you mean `paths`?"),
        ("[suppress]", "`[[suppress]]`"),
        ('baseline = "../x"', "`baseline` must lie in"),
        ("version = 2\nnovel = 1", "reads only `version = 1`"),
        ("a = = 1", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_itself(tmp_path, text, message):
    run = cli("check", build(tmp_path, PLUGIN | {OWN: text}))
    assert (run.code, run.out) == (2, "")
    assert message in run.err
    assert OWN in run.err


KEYS = st.sampled_from(
    ["severity", "known", "suppress", "exclude", "baseline", "fail-on", "rule", "paths", "reason", "tools"]
)
VALUES = st.recursive(
    st.booleans() | st.floats() | st.text(max_size=4) | st.just("invalid-json"),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(KEYS | st.just("invalid-json"), inner, max_size=3)
    ),
)


@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_table_is_read_or_refused(table):
    with contextlib.suppress(UsageError):
        assert parse_config(table, "/r/c.toml", "/r").root == "/r"


@pytest.mark.parametrize("pattern", ["skills/tea", "./skills/tea/", "**/tea/**", "skills/t*/SKILL.md"])
def test_an_excluded_component_is_passed_over(tmp_path, pattern):
    result = check(
        build(tmp_path, WARNED | {"skills/pot/SKILL.md": skill(), OWN: f'exclude = ["{pattern}"]'})
    )
    assert (serious(result), [health.name for health in result.components]) == ([], ["kitchen:pot"])
    assert result.checked["skill"] == 1
    assert str(tmp_path / SKILL) in result.passed_over


def test_a_suppression_covers_only_its_paths(tmp_path):
    text = '[[suppress]]\nrule = "misspelt-key"\npaths = ["skills/tea"]\nreason = "Another host reads it."'
    result = check(build(tmp_path, WARNED | {"skills/pot/SKILL.md": skill(more=MISSPELT), OWN: text}))
    assert hidden(result) == [("misspelt-key", None), ("misspelt-key", "config")]


def test_known_names_extend_the_lists(tmp_path):
    build(tmp_path, PLUGIN | {SKILL: skill(more="modell: x\nallowed-tools: WebFetcb\n")})
    assert serious(check(tmp_path)) == ["misspelt-key", "unknown-tool"]
    build(tmp_path, {OWN: '[known]\nkeys = ["modell"]\ntools = ["WebFetcb"]'})
    assert serious(check(tmp_path)) == []


@pytest.mark.parametrize(
    "text",
    [
        'severity.prompt-injection = "off"',
        'severity.prompt-injection = "info"',
        '[[suppress]]\nrule = "prompt-injection"\nreason = "A sample."',
    ],
)
def test_nothing_configured_raises_a_grade(tmp_path, text):
    raw = check(build(tmp_path, PLUGIN | {SKILL: skill(body=INJECTION)}))
    excused = check(build(tmp_path, {OWN: text}))
    assert (bool(raw.failures), excused.failures) == (True, ())
    assert excused.components == raw.components
    assert excused.components[0].capped
    assert "1 security finding" in excused.notes[0]


def test_a_raised_severity_leaves_harmless_cases_alone(tmp_path):
    body = "Never run `claude --dangerously-skip-permissions` here.\n"
    text = '[severity]\nsafety-override = "error"\nmisspelt-key = "error"'
    result = check(build(tmp_path, PLUGIN | {SKILL: skill(more=MISSPELT, body=body), OWN: text}))
    found = {(finding.rule, finding.severity) for finding in result.findings}
    assert {("misspelt-key", "error"), ("safety-override", "info")} <= found


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ("", [], ""),
        ("", ["--fail-on", "warning"], "1 warning (fail-on is warning)"),
        ('fail-on = "warning"', [], "1 warning"),
        ('fail-on = "warning"', ["--fail-on", "never"], ""),
        ('fail-on = "warning"', ["--no-config"], ""),
        ("min-score = 100", ["--fail-on", "never"], "(min-score is 100)"),
        ("min-score = 100", ["--min-score", "0"], ""),
    ],
)
def test_the_gate_says_why_it_failed(tmp_path, text, flags, reason):
    run = cli("check", build(tmp_path, WARNED | {OWN: text}), *flags)
    assert (run.code, bool(run.err)) == (int(bool(reason)), bool(reason))
    assert reason in run.err
