"""Each recorded fault is flagged on its culprit, and what loads as meant raises no false alarm."""

from pathlib import Path

import pytest
from scenario import lay_out, portable, read_cases

from cchealth import check

CASES = [
    c for c in read_cases(sorted(Path(__file__).parents[2].glob("oracle/cases/*.jsonl"))) if "verdict" in c
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_verdict(case, tmp_path):
    lay_out(case, tmp_path)
    findings = check(tmp_path / case.get("plugin_dirs", ["project"])[0]).findings
    serious = [finding for finding in findings if finding.severity != "info"]
    if case["verdict"] == "fault":
        assert {portable(finding.path, tmp_path) for finding in serious} & set(case["culprit"])
    else:
        assert [f for f in serious if case["verdict"] == "clean" or f.severity == "error"] == []
