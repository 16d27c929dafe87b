"""What cchealth 0.1.0 accepted, and what is accepted today, stays so when every message changes."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import rule_examples
import scenario
from released import FOLDER
from repositories import BROKEN_HOOKS, MISSPELT, PLUGIN, SKILL, hidden
from trees import build, hooks, skill

from cchealth import check
from cchealth.rules import engine

EXAMPLES = list(map(json.loads, (FOLDER / "0.1.0/baselines.jsonl").read_bytes().splitlines()))
# What 0.1.0 wrote for each recorded fault.
BASELINES = json.loads(Path(__file__).with_name("version_1_baselines.json").read_bytes())
RECORDED = scenario.read_cases(sorted(Path(__file__).parents[2].glob("oracle/cases/*.jsonl")))


@pytest.fixture
def reword(monkeypatch):
    return lambda: monkeypatch.setattr(engine, "_shown", lambda text: f"`New` words: {text[::-1]}")


def assert_all_accepted(result, baseline):
    excused = [finding for finding in result.findings if finding.hidden_by]
    assert all(finding.problem.startswith("`New`") for finding in excused)
    assert sorted(f.rule for f in excused) == sorted(entry["rule"] for entry in baseline["findings"])


@pytest.mark.parametrize("case", EXAMPLES, ids=lambda case: case["rule"])
def test_a_released_baseline_of_each_rule(case, reword, tmp_path):
    rule = SimpleNamespace(examples=[SimpleNamespace(**example) for example in case["examples"]])
    build(rule_examples.lay_out(tmp_path, rule, "bad"), {"old.json": case["baseline"]})
    reword()
    result = check(tmp_path, profile=case["profile"], baseline=tmp_path / "old.json")
    assert_all_accepted(result, json.loads(case["baseline"]))


@pytest.mark.parametrize("case", [c for c in RECORDED if c["id"] in BASELINES], ids=lambda case: case["id"])
def test_a_released_baseline_of_each_recorded_fault(case, reword, tmp_path):
    scenario.lay_out(case, tmp_path)
    build(tmp_path, {"old.json": BASELINES[case["id"]]})
    reword()
    result = check(tmp_path / case.get("plugin_dirs", ["project"])[0], baseline=tmp_path / "old.json")
    assert_all_accepted(result, BASELINES[case["id"]])


def test_a_baseline_of_today(reword, tmp_path):
    build(tmp_path, PLUGIN | BROKEN_HOOKS | {SKILL: skill(more=MISSPELT)})
    check(tmp_path, write_baseline=tmp_path / "accepted.json")
    reword()
    assert [by for _, by in hidden(check(tmp_path, baseline=tmp_path / "accepted.json"))] == ["baseline"] * 2


def test_released_entries_outlive_a_rewrite_for_another_path(tmp_path):
    (case,) = (case for case in RECORDED if case["id"] == "frontmatter-capital-key")
    scenario.lay_out(case, tmp_path)
    build(tmp_path, {"old.json": BASELINES[case["id"]], f"other/{SKILL}": skill()})
    check(tmp_path / "other", write_baseline=tmp_path / "old.json")
    assert json.loads((tmp_path / "old.json").read_bytes())["cchealth_baseline"] == 2
    assert hidden(check(tmp_path / "project", baseline=tmp_path / "old.json")) == [
        ("misspelt-key", "baseline")
    ]


def test_another_argument_on_the_same_line_is_new(tmp_path):
    settings = {".claude/settings.json": hooks('sh "$CLAUDE_PROJECT_DIR/a.sh"')}
    check(
        build(tmp_path, settings | {"a.sh": "echo $CLAUDE_FILE_PATH\n"}), write_baseline=tmp_path / "b.json"
    )
    build(tmp_path, {"a.sh": "echo $CLAUDE_TOOL_INPUT\n"})
    assert hidden(check(tmp_path, baseline=tmp_path / "b.json")) == [("hook-variable", None)]
