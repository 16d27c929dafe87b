import hashlib
import json
import subprocess

import pytest
from repositories import committed, git
from skill_collections import assessed, changed, item, ring
from trees import build, cli

import cchealth

NAMES = [f"cup{letter}" for letter in "abcdefghijkl"]
BREW = "brew/SKILL.md"


def fired(root, day):
    found = {}
    for skill in cchealth.review(root, as_of=day).queue:
        for reason in skill.reasons:
            found.setdefault(reason.trigger, set()).add(skill.name)
    return found


def record(root, day, *names):
    cchealth.assess(*[root / name for name in names] or [root], as_of=day, record=True)


def test_a_repository_through_time(tmp_path):
    files = ring(*NAMES)
    committed(tmp_path, files, "2026-01-01")
    record(tmp_path, "2026-03-01")
    assert fired(tmp_path, "2026-03-02") == {}
    assert cchealth.review(tmp_path, as_of="2026-03-02").next_scheduled == "2026-03-08"

    # Each week takes the five that have waited longest.
    assert fired(tmp_path, "2026-03-08") == {"SCHEDULED": set(NAMES[:5])}
    record(tmp_path, "2026-03-08", *NAMES[:5])
    assert fired(tmp_path, "2026-03-09") == {}
    assert fired(tmp_path, "2026-03-15") == {"SCHEDULED": set(NAMES[5:10])}

    # A new skill is due a week after its first commit, until it is recorded.
    committed(
        tmp_path, {name: text for name, text in ring("mug", "jug").items() if "mug/" in name}, "2026-03-16"
    )
    assert "ON_AGENT_CREATION" not in fired(tmp_path, "2026-03-22")
    assert fired(tmp_path, "2026-03-23")["ON_AGENT_CREATION"] == {"mug"}
    record(tmp_path, "2026-03-23")
    assert fired(tmp_path, "2026-03-24") == {}

    # The fifth changed skill in a week brings in all five, and their partners.
    edits = {f"{name}/SKILL.md": files[f"{name}/SKILL.md"] + "\nServe it hot.\n" for name in NAMES[1:6]}
    committed(tmp_path, dict(list(edits.items())[:4]), "2026-04-01")
    assert "ON_ECOSYSTEM_CHANGE" not in fired(tmp_path, "2026-04-02")
    committed(tmp_path, edits, "2026-04-03")
    assert fired(tmp_path, "2026-04-03")["ON_ECOSYSTEM_CHANGE"] == set(NAMES[:7])
    record(tmp_path, "2026-04-03")
    assert fired(tmp_path, "2026-04-03") == {}

    # So does one shared file, even on the day of the last record.
    committed(
        tmp_path, {"_common/HANDOFF.md": files["_common/HANDOFF.md"] + "Add the risks.\n"}, "2026-04-03"
    )
    assert fired(tmp_path, "2026-04-03")["ON_ECOSYSTEM_CHANGE"] == {*NAMES, "mug"}
    record(tmp_path, "2026-04-04")

    # A drop raises an alert with a P1 proposal.
    path = "cupb/SKILL.md"
    harmed = changed(
        changed(edits, path, "/water.md", "/Water.md"), path, "- Commit as `_common/GIT_", "- See "
    )
    committed(tmp_path, harmed, "2026-04-05")
    alert = cchealth.review(tmp_path, as_of="2026-04-05").queue[0]
    assert (alert.name, alert.reasons[0].trigger, alert.due) == ("cupb", "ON_QUALITY_ALERT", "2026-04-05")
    assert (alert.proposal.priority, alert.proposal.automatic) == ("P1", True)
    record(tmp_path, "2026-04-05", "cupb")
    assert fired(tmp_path, "2026-04-06")["ON_QUALITY_ALERT"] == {"cupb"}

    # Applying brings the projected gain, git confirms it, and the alert ends.
    result = cchealth.assess(tmp_path / "cupb", as_of="2026-04-06", apply=True, since="HEAD", record=True)
    (application,), (change,) = result.applications, result.comparison.changes
    assert application.before <= 90
    assert application.projected == application.actual == change.after == 100
    assert change.before == application.before
    assert [reading.score for reading in result.skills[0].trend[-3:]] == [100, application.before, 100]
    assert "ON_QUALITY_ALERT" not in fired(tmp_path, "2026-04-06")


def test_a_score_under_sixty_alerts_without_git_or_history(tmp_path):
    run = cli("review", "--format", "json", cwd=build(tmp_path, {**ring(), BREW: "---\nname: brew\n---\n"}))
    first = run.json["queue"][0]
    assert (run.code, first["name"], first["proposal"]["priority"]) == (0, "brew", "P1")
    assert "not in a git repository" in run.err


@pytest.mark.parametrize(("day", "earned"), [("2026-01-31", 4), ("2026-02-01", 0), ("2025-12-31", 0)])
def test_recency_goes_by_git_and_not_by_unused_files(tmp_path, day, earned):
    committed(tmp_path, ring(), "2026-01-01")
    committed(tmp_path, {"brew/reference/spare.md": "Unused."}, "2026-01-20")
    assert item(assessed(tmp_path, as_of=day), "recent").earned == earned


def test_git_is_asked_once(tmp_path, monkeypatch):
    committed(tmp_path, changed(ring(*NAMES), "cupa/SKILL.md", "/water.md", "/Water.md"), "2026-01-01")
    calls, real = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda words, **more: calls.append(words) or real(words, **more))
    cchealth.assess(tmp_path, apply=True, record=True)
    assert len(calls) == 1


def test_a_shallow_clone_is_named_and_dates_nothing(tmp_path):
    for day in ("2025-01-01", "2026-01-01"):
        committed(tmp_path / "full", ring(), day)
    git(tmp_path, "clone", "-q", "--depth", "1", (tmp_path / "full").as_uri(), "cut")
    assert item(assessed(tmp_path / "cut", as_of="2026-01-09"), "recent").earned == 0
    assert fired(tmp_path / "cut", "2026-01-09").keys() == {"SCHEDULED"}
    assert "git fetch --unshallow" in cli("assess", cwd=tmp_path / "cut").err
    assert "shallow clone" in cli("assess", "--since", "HEAD~1", cwd=tmp_path / "cut").err


def test_without_the_git_program_times_stand_in(tmp_path, monkeypatch):
    committed(tmp_path, ring(), "2020-01-01")
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cchealth.assess(tmp_path)
    assert result.score == 100
    assert "needs git" in result.notes[0]


WORDY = "Deliver one pot for each order taken."


@pytest.mark.parametrize(
    ("old", "broken"),
    [
        ("", None),
        ("## Core Contract\n", "structural"),
        (", and finish by returning `_STEP_COMPLETE`", "integration"),
        ("- timing: Stop each infusion on time\n", "routing"),
    ],
)
def test_compression_is_verified_axis_by_axis(tmp_path, old, broken):
    committed(tmp_path, changed(ring(), BREW, WORDY, WORDY * 9), "2026-01-01")
    result = cchealth.assess(build(tmp_path, changed(ring(), BREW, old, "")), since="HEAD")
    (change,) = result.comparison.changes
    holds = {"structural": True, "integration": True, "routing": True, "behavioural": None}
    assert {axis.id: axis.holds for axis in change.axes} == holds | ({broken: False} if broken else {})
    assert assessed(tmp_path, since="HEAD").bonus_items[-1].earned == 0


def test_a_recorded_trial_completes_the_fourth_axis(tmp_path):
    old, new = changed(ring(), BREW, WORDY, WORDY * 9), ring()
    committed(tmp_path, old, "2026-01-01")
    before, after = (hashlib.sha256(files[BREW].encode()).hexdigest() for files in (old, new))
    trial = json.dumps({"version": 1, "before": before, "after": after, "equivalent": True})
    assert (
        assessed(tmp_path, {**new, ".cchealth/equivalence.jsonl": trial}, since="HEAD").bonus_items[-1].earned
        == 2
    )


def test_since_shows_new_and_removed_skills_and_no_gain_from_a_date(tmp_path):
    committed(tmp_path, ring(), "2025-01-01")
    git(tmp_path, "mv", "taste", "sip")
    committed(tmp_path, changed(ring(), BREW, WORDY, WORDY + " Smile."), "2026-01-01")
    git(tmp_path, "rm", "-rq", "pour")
    changes = {
        c.name: c for c in cchealth.assess(tmp_path, since="HEAD~1", as_of="2026-01-02").comparison.changes
    }
    assert (changes["sip"].before, changes["pour"].after) == (None, None)
    assert "recent" not in changes["brew"].items


@pytest.mark.parametrize(
    ("now", "note"),
    [
        ("PROJECT AFFINITY:\n- CLI (L)\n- E-commerce (M)\n", "Every capability stays."),
        ("PROJECT_AFFINITY: universal\n", "Every capability stays."),
        ("PROJECT_AFFINITY: CLI(M)\n", "Kinds of project gone: `e-commerce`."),
        ("", "Kinds of project gone: `cli` and `e-commerce`."),
    ],
)
def test_routing_keeps_the_kinds_of_project(tmp_path, now, note):
    before = changed(ring(), BREW, "-->", "PROJECT_AFFINITY: E-commerce(H) CLI(M)\n-->")
    committed(tmp_path, before, "2026-01-01")
    result = cchealth.assess(build(tmp_path, changed(ring(), BREW, "-->", now + "-->")), since="HEAD")
    assert result.comparison.changes[0].axes[2] == ("routing", "stays" in note, note)
