"""Every rule's docstring examples, run."""

import os

import pytest
from trees import Link, Script, build, serious

from cchealth import check
from cchealth.rules.explain import explain
from cchealth.rules.registry import all_rules

RULES = [explain(rule) for rule in all_rules().values()]
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)


def content(text, note):
    match (note or "").split():
        case []:
            return text
        case ["executable"]:
            return Script(text)
        case ["link", "to", target]:
            return Link(target)
        case ["UTF-16"]:
            return text.encode("utf-16")
        case ["CRLF"]:
            return Script(text.replace("\n", "\r\n"))
        case ["repeated", times, "times"]:
            return text * int(times)
    raise AssertionError(f"unknown note: {note}")


def lay_out(root, rule, side):
    for example in rule.examples:
        if example.side in (side, "both") and example.note == "pipe":
            (root / example.path).parent.mkdir(parents=True)
            os.mkfifo(root / example.path)
        elif example.side in (side, "both"):
            build(root, {example.path: content(example.text, example.note)})
    return root


@each_rule
def test_bad_example_gives_this_finding_and_no_other(rule, tmp_path):
    result = check(lay_out(tmp_path, rule, "bad"), profile=rule.profile)
    own = [finding for finding in result.findings if finding.rule == rule.name]
    assert own
    assert set(serious(result)) <= {rule.name}
    assert all(finding.problem.endswith(".") and finding.cure for finding in own)
    assert any(finding.edit for finding in own) == rule.fixes


@each_rule
def test_good_example_is_quiet(rule, tmp_path):
    result = check(lay_out(tmp_path, rule, "good"), profile=rule.profile)
    assert rule.name not in {finding.rule for finding in result.findings}
    assert serious(result) == []
