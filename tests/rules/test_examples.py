"""Every rule's docstring examples, run."""

import pytest
from rule_examples import lay_out
from trees import serious

from cchealth import check
from cchealth.rules.explain import explain
from cchealth.rules.registry import all_rules

# Only a session shows an installed plugin, so that rule is tested in one.
RULES = [explain(rule) for rule in all_rules().values() if rule.name != "stale-cache"]
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)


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
