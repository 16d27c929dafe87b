"""`loaded --client` against the recordings of older clients, and how `make record` stores a version."""

import json

import other_versions
import pytest
import rerecord
from compare import differences, observation
from other_versions import FACTS_FILE, own_part, results_of, version_files
from scenario import CASE_FILES, arguments, environment, lay_out, read_cases, write_cases
from trees import cli

from cchealth.client.versions import NEWEST, RECORDED, client_of

CASES = {case["id"]: case for case in read_cases(CASE_FILES)}
RESULTS = {version: results_of(version, CASES) for version in version_files()}
# A scenario that no version runs differently is left to the newest, but for the plain ones.
PLAIN = {case["id"] for case in read_cases(path for path in CASE_FILES if path.stem == "single")}
DIFFERING = {
    name for results in RESULTS.values() for name in results if results[name] != CASES[name]["expected"]
}
# docs/client.md names what these turn on.
NOT_MODELLED = {
    "2.1.330": ["yaml-generated", "workflow-meta-forms-plugin", "workflow-clashes"],
    "2.1.280": [
        *("yaml-generated", "agents-odd", "agents-order", "plugin-dirs-same-name"),
        *("together-1-04", "together-1-12", "together-1-13"),
    ],
}
# This client sends a description's blank lines, and the recorder takes the first for the listing's end.
CUT_SHORT = {("2.1.280", "yaml-invisible"), ("2.1.280", "yaml-oddities")}
RUNS = [
    (version, name)
    for version, results in RESULTS.items()
    for name in results
    if (name in DIFFERING or name in PLAIN)
    and name not in NOT_MODELLED.get(version, ())
    and (version, name) not in CUT_SHORT
]


@pytest.mark.parametrize(("version", "name"), RUNS)
def test_loaded_equals_that_client(version, name, tmp_path_factory, monkeypatch):
    case, root = CASES[name], tmp_path_factory.mktemp("scenario").resolve()
    cwd = lay_out(case, root)
    for variable, value in environment(case, root).items():
        monkeypatch.setenv(variable, value)
    report = cli("loaded", "--client", version, "--format", "json", *arguments(case, root), cwd=cwd).json
    ours = own_part(observation(report, case, root), RECORDED[version].listing.bundled_widths)
    assert differences(RESULTS[version][name], ours, any_order=case.get("any_order", False)) == []


def test_every_version_has_its_scenarios():
    assert {*RESULTS, NEWEST.version} == set(RECORDED)
    assert all(results.keys() >= PLAIN for results in RESULTS.values())


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    """The recorder's stores, in a scratch folder with one scenario."""
    facts = tmp_path / "versions.json"
    facts.write_bytes(FACTS_FILE.read_bytes())
    write_cases(tmp_path / "a.jsonl", [{"id": "a", "client": NEWEST.version, "expected": {"plugins": ["x"]}}])
    for module in (rerecord, other_versions):
        monkeypatch.setattr(module, "FACTS_FILE", facts)
    monkeypatch.setattr(other_versions, "VERSIONS_FOLDER", tmp_path / "versions")
    monkeypatch.setattr(rerecord, "CASE_FILES", [tmp_path / "a.jsonl"])
    return tmp_path


def test_a_recorded_version_is_data_and_inherits_what_is_not_measured(recorder, monkeypatch):
    monkeypatch.setattr(rerecord, "VERSION", "2.1.281")
    rerecord.store_facts({"listing": {"bundled_widths": {"brew": 20}, "bundled_that_compete": ["brew"]}})
    client = client_of("2.1.281", json.loads((recorder / "versions.json").read_bytes())["2.1.281"])
    assert (client.listing.bundled_widths, client.listing.bundled_that_compete) == ({"brew": 20}, {"brew"})
    assert client.reading == RECORDED["2.1.280"].reading != NEWEST.reading


def test_a_newer_version_takes_over_the_scenarios_and_the_others_keep_their_results(recorder, monkeypatch):
    monkeypatch.setattr(rerecord, "VERSION", "1.0.0")
    rerecord.store_results({"a": {"plugins": ["x"]}}, is_newest=False)
    assert read_cases([recorder / "versions/1.0.0.jsonl"]) == [{"id": "a"}]
    monkeypatch.setattr(rerecord, "VERSION", "9.0.0")
    rerecord.store_results({"a": {"plugins": []}}, is_newest=True)
    assert read_cases([recorder / "a.jsonl"]) == [{"id": "a", "client": "9.0.0", "expected": {"plugins": []}}]
    for version in ("1.0.0", NEWEST.version):
        rows = read_cases([recorder / f"versions/{version}.jsonl"])
        assert rows == [{"id": "a", "expected": {"plugins": ["x"]}}]
