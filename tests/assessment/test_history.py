import json
import os
import subprocess
import sys

import pytest
from repositories import committed, git
from skill_collections import assessed, ring
from trees import Link, build, cli

import cchealth

HISTORY = ".cchealth/history.jsonl"


def record(root, day):
    cchealth.assess(root, as_of=day, record=True)
    return (root / HISTORY).read_text(encoding="utf-8")


def days(root):
    return [reading.date for reading in assessed(root, as_of="2026-12-31").trend]


def test_a_merge_conflict_loses_neither_side(tmp_path):
    ours = record(build(tmp_path, ring()), "2026-01-02")
    theirs = record(tmp_path, "2026-01-01").removeprefix(ours)
    conflict = f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> other\n"
    build(tmp_path, {HISTORY: conflict})
    assert "lines 1, 5 and 9: marks of a merge conflict" in cli("review", cwd=tmp_path).err
    assert record(tmp_path, "2026-01-03").startswith(conflict)
    assert days(tmp_path) == ["2026-01-01", "2026-01-02", "2026-01-03"]


def test_git_merges_two_branches_of_history_by_itself(tmp_path):
    record(build(tmp_path, ring()), "2026-01-01")
    committed(tmp_path, {}, "2026-01-01")
    for branch, day in (("one", "2026-01-02"), ("two", "2026-01-03")):
        git(tmp_path, "switch", "-q", "-c", branch, "main")
        record(tmp_path, day)
        committed(tmp_path, {}, day)
    git(tmp_path, "merge", "-q", "--no-edit", "one")
    assert days(tmp_path) == ["2026-01-01", "2026-01-02", "2026-01-03"]


def test_a_cut_off_line_swallows_nothing(tmp_path):
    cut = record(build(tmp_path, ring()), "2026-01-01")[:-40]
    build(tmp_path, {HISTORY: cut})
    assert record(tmp_path, "2026-01-02").startswith(cut + "\n")
    assert "line 3: cut off" in cli("assess", cwd=tmp_path).err
    assert days(tmp_path) == ["2026-01-01", "2026-01-02"]


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ('{"version": 2}', "newer cchealth"),
        ("[1]", "damaged"),
        ('{"version": 1, "date": "2026-01-01", "path": "brew/SKILL.md", "score": NaN}', "damaged"),
        ('{"version": 1, "date": "soon", "path": "brew/SKILL.md", "score": 5}', "damaged"),
    ],
)
def test_a_foreign_line_is_noted_and_kept(tmp_path, line, note):
    assert record(build(tmp_path, {**ring(), HISTORY: line + "\n"}), "2026-01-02").startswith(line)
    assert note in cli("review", cwd=tmp_path).err
    assert days(tmp_path) == ["2026-01-02"]


# With no O_APPEND and no fcntl, only the lock keeps two writers apart.
WRITER = """
import os, sys, time
from cchealth.assessment import history
sys.modules["fcntl"] = None
history._APPEND &= ~os.O_APPEND
for turn in range(25):
    history._append(sys.argv[1], "".join(f'"{sys.argv[2]} {turn} {n}"\\n' for n in range(400)).encode())
"""


def test_runs_at_once_lose_nothing(tmp_path):
    path = tmp_path / HISTORY
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, str(n)]) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len({json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()}) == 4 * 25 * 400


def test_an_abandoned_lock_is_broken(tmp_path):
    build(tmp_path, {**ring(), HISTORY + ".lock": ""})
    os.utime(tmp_path / (HISTORY + ".lock"), (1e9, 1e9))
    assert record(tmp_path, "2026-01-01").count("\n") == 3
    assert sorted(os.listdir(tmp_path / ".cchealth")) == [".gitattributes", "history.jsonl"]


def test_a_history_that_links_out_is_not_written(tmp_path):
    build(tmp_path, {"outside": "mine"})
    run = cli(
        "assess", "--record", cwd=build(tmp_path / "skills", {**ring(), HISTORY: Link("../../outside")})
    )
    assert (run.code, (tmp_path / "outside").read_text(encoding="utf-8")) == (2, "mine")
    assert "leads out" in run.err


def test_the_mean_trend_carries_scores_forward(tmp_path):
    record(build(tmp_path, ring()), "2026-01-01")
    cchealth.assess(tmp_path / "brew", as_of="2999-01-01", record=True)
    assert cchealth.assess(tmp_path, as_of="2999-01-01").trend == (("2026-01-01", 100), ("2999-01-01", 98.7))
