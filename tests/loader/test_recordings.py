"""`loaded` against every recording of the client."""

import pytest
from compare import differences, observation
from scenario import CASE_FILES, arguments, environment, lay_out, read_cases
from trees import cli

CASES = read_cases(CASE_FILES)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_loaded_equals_the_client(case, tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("scenario").resolve()
    cwd = lay_out(case, root)
    for name, value in environment(case, root).items():
        monkeypatch.setenv(name, value)
    report = cli("loaded", "--format", "json", *arguments(case, root), cwd=cwd).json
    assert (
        differences(case["expected"], observation(report, case, root), any_order=case.get("any_order", False))
        == []
    )


def test_ids_are_unique():
    assert len({case["id"] for case in CASES}) == len(CASES)
