"""What a rule must declare, and what the reference says of it."""

from pathlib import Path

import pytest
from trees import cli

import cchealth.rules
from cchealth.model.components import Skill
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Severity
from cchealth.rules.registry import FAMILIES, all_rules, rule, rules_about


@pytest.mark.parametrize(
    ("annotation", "causes", "complaint"),
    [
        (Skill | Path, (), "no subject is a `Path`"),
        (None, (), "no subject is a `None`"),
        (Skip, (), "needs both"),
        (Skill, (Cause.SHADOWED,), "needs both"),
    ],
)
def test_a_rule_that_would_never_run_is_refused(annotation, causes, complaint):
    def check(subject):
        return ()

    check.__annotations__ = {"subject": annotation} if annotation else {}
    with pytest.raises(TypeError, match=complaint):
        rule("never", Severity.INFO, causes=causes)(check)


def test_every_module_of_rules_has_a_family():
    folder = Path(cchealth.rules.__file__).parent
    files = [path for path in folder.rglob("*.py") if b"\n@rule(" in path.read_bytes()]
    assert {".".join(path.relative_to(folder).with_suffix("").parts) for path in files} == set(FAMILIES)


def test_importing_on_first_use_leaves_out_no_rule():
    rules = all_rules().values()
    for subject in {subject for each in rules for subject in each.subjects}:
        assert rules_about(subject) == [each for each in rules if subject in each.subjects]


@pytest.mark.parametrize("form", ["text", "md"])
def test_a_security_rule_claims_no_recording(form):
    assert "Recorded from" not in cli("rule", "data-exfil", "--format", form).out
    assert "Recorded from" in cli("rule", "frontmatter-lost", "--format", form).out
