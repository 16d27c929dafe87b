"""Each release's surface is still there, and what it stored still opens."""

import json
from types import SimpleNamespace

import pytest
from released import BREW, DAY, FOLDER, PAGE_ADDRESS, ROOT, TIGHT, surface
from repositories import BROKEN_HOOKS, INJECTION, MISSPELT, PLUGIN, SKILL, committed
from rule_examples import lay_out
from trees import build, cli, skill

import cchealth
from cchealth.llm.cache import Cache

RELEASES = sorted(path.parent for path in FOLDER.glob("*/surface.txt"))
BASELINES = [
    pytest.param(case := json.loads(line), id=f"{release.name}-{case['rule']}")
    for release in RELEASES
    for line in (release / "baselines.jsonl").read_text(encoding="utf-8").splitlines()
]


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture
def project(release, tmp_path, monkeypatch):
    stored = json.loads((release / "stored.json").read_bytes())
    build(tmp_path, {name: text.replace(ROOT, tmp_path.as_posix()) for name, text in stored.items()})
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return committed(tmp_path / "project", {})


def test_nothing_public_is_gone(release):
    promised = (release / "surface.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(promised) - surface()) == []


@pytest.mark.parametrize(
    ("files", "words", "code"),
    [
        (PLUGIN, "check", 0),
        (PLUGIN | BROKEN_HOOKS, "check", 1),
        (PLUGIN | BROKEN_HOOKS, "check --fail-on never", 0),
        (PLUGIN | BROKEN_HOOKS, "check --diff --unsafe-fixes", 1),
        (PLUGIN | {SKILL: skill(more=MISSPELT)}, "check", 0),
        (PLUGIN | {SKILL: skill(more=MISSPELT)}, "check --fail-on warning", 1),
        (PLUGIN, "check --min-score 100", 1),
        (PLUGIN, "assess", 0),
        (PLUGIN, "assess --min-score 100", 1),
        (PLUGIN, "review", 0),
        ({".claude/settings.json": "{,}"}, "env", 0),
        ({".claude/settings.json": "{,}"}, "loaded", 0),
        ({}, "check", 2),
        (PLUGIN, "check absent", 2),
        (PLUGIN, "check --absent", 2),
        (PLUGIN, "rule absent", 2),
    ],
)
def test_exit_codes(tmp_path, files, words, code):
    assert cli(*words.split(), cwd=build(tmp_path, files)).code == code


@pytest.mark.parametrize("case", BASELINES)
def test_a_baseline_still_accepts_its_findings(case, tmp_path):
    rule = SimpleNamespace(examples=[SimpleNamespace(**example) for example in case["examples"]])
    build(lay_out(tmp_path, rule, "bad"), {"baseline.json": case["baseline"]})
    result = cchealth.check(tmp_path, profile=case["profile"], baseline=tmp_path / "baseline.json")
    accepted = sorted(entry["rule"] for entry in json.loads(case["baseline"])["findings"])
    assert sorted(finding.rule for finding in result.findings if finding.hidden_by) == accepted


def test_the_configuration_still_governs(project):
    files = {
        "skills/draft-one/SKILL.md": skill(),
        "skills/samples/SKILL.md": skill(more="name: samples\n", body=INJECTION),
        "skills/typo/SKILL.md": skill(more=f"name: typo\n{MISSPELT}"),
    }
    result = cchealth.check(build(project, files))
    found = {(finding.rule, finding.severity, finding.hidden_by) for finding in result.findings}
    assert {("misspelt-key", "error", None), ("prompt-injection", "error", "config")} <= found
    assert sorted(component.name for component in result.components) == ["brew", "samples", "typo"]


def test_the_history_opens_and_is_only_added_to(project):
    history = project / ".cchealth/history.jsonl"
    old = history.read_text(encoding="utf-8")
    (brew,) = cchealth.assess(project, as_of="2026-01-06", record=True).skills
    assert (brew.trend[0].date, brew.trend[0].score) == (DAY, json.loads(old)["score"])
    assert history.read_text(encoding="utf-8").startswith(old)


def test_a_profile_opens(project):
    (brew,) = cchealth.assess(project, profile=project / "profile.toml").skills
    assert brew.profile == "kitchen"


def test_a_trial_still_counts(project):
    (change,) = cchealth.assess(build(project, {BREW: TIGHT}), since="HEAD").comparison.changes
    assert {axis.id: axis.holds for axis in change.axes}["behavioural"] is True


def test_the_preferences_still_choose_the_format(project):
    run = cli("env", cwd=project)
    assert run.out.startswith("# ")
    assert "gnored" not in run.err


def test_a_snapshot_is_compared_with(project):
    build(project, {".claude/skills/steep/SKILL.md": skill("Steeps tea")})
    assert "Skills added: `steep`" in cli("env", "--format", "md", cwd=project).out


def test_a_sidecar_keeps_its_address(project):
    (report,) = cli("report", "list", "--format", "json").json["reports"]
    published = report["published"]
    assert (published["url"], published["title"], published["favicon"]) == (PAGE_ADDRESS, "Tea", "T")


def test_the_judges_cache_opens(project):
    data = project.parent / "data"
    (file,) = data.rglob("judge/*.json")
    assert Cache({"XDG_DATA_HOME": str(data)}).read(file.stem) == json.loads(file.read_bytes())["results"]
