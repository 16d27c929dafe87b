"""A write that is stopped at any point damages no file."""

import os
import subprocess
import sys

import pytest
from trees import build, skill

from cchealth.edits.commit import commit
from cchealth.edits.edit import EditError
from cchealth.files.overlay import File

FILES = {
    ".claude/skills/brew/SKILL.md": skill("Use when: asked", "when-to-use: At five\n"),
    ".claude/skills/pour.md": skill("Pours tea"),
}
# Dies without any clean-up just before the Nth call that changes the disk, as under SIGKILL.
DYING = """
import os, sys
from cchealth.cli.main import main
left = int(sys.argv[1])
def fatal(call):
    def counted(*arguments):
        global left
        left -= 1
        return call(*arguments) if left else os._exit(137)
    return counted
os.fsync, os.replace, os.unlink = map(fatal, (os.fsync, os.replace, os.unlink))
sys.exit(main(sys.argv[2:]))
"""


def texts(root):
    return {path.read_text() for path in root.rglob("*.md")}


@pytest.mark.parametrize("command", ["check --fix --unsafe-fixes", "assess --apply"])
def test_killed_at_every_step(command, tmp_path, home):
    states = []
    for step in range(1, 30):
        root = build(tmp_path / str(step), FILES)
        words = [sys.executable, "-c", DYING, str(step), *command.split()]
        done = subprocess.run(words, cwd=root, env={"HOME": str(home)}, capture_output=True, timeout=60)
        states.append(texts(root))
        if done.returncode != 137:
            break
    assert len(states) > 2 and states[-1] != states[0]
    for state in states:
        assert sorted(text.count("Pours tea") for text in state) == [0, 1]
        assert all(text.startswith("---\n") and text.endswith("---\nBoil the water.\n") for text in state)


def test_a_rename_in_case_survives_a_disk_that_ignores_case(tmp_path):
    old, new = tmp_path / "skill.md", tmp_path / "SKILL.md"
    old.write_text("tea")
    if not new.exists():
        # Two names for one file, as such a disk shows them.
        os.link(old, new)
    commit({str(new): File(b"tea"), str(old): None})
    assert new.read_text() == "tea"


def test_a_failed_move_takes_back_its_copies(tmp_path):
    build(tmp_path, {"old/a": "a", "blocked": "a file, not a folder"})
    changes = {
        str(tmp_path / "new/a"): File(b"a"),
        str(tmp_path / "blocked/b"): File(b"b"),
        str(tmp_path / "old/a"): None,
    }
    with pytest.raises(EditError, match="blocked"):
        commit(changes)
    assert sorted(os.listdir(tmp_path)) == ["blocked", "old"]
