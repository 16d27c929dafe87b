"""A write that is stopped at any point damages no file."""

import os
import subprocess
import sys

import pytest
from trees import Link, build, cli, skill

from cchealth.changes.commit import commit, on_trial
from cchealth.changes.edit import Edit, EditError, MakeExecutable, Move, Write, changes_of
from cchealth.files.disk import Disk
from cchealth.files.overlay import File
from cchealth.files.snapshot import Snapshot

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


@pytest.fixture
def ignoring_case(monkeypatch):
    """Plays such a disk for the calls that could lose a file."""

    def folded(call):
        def on_stored_name(path):
            folder, name = os.path.split(path)
            names = os.listdir(folder) if os.path.isdir(folder) else []
            return call(os.path.join(folder, next((n for n in names if n.lower() == name.lower()), name)))

        return on_stored_name

    monkeypatch.setattr(os.path, "lexists", folded(os.path.lexists))
    monkeypatch.setattr(os, "unlink", folded(os.unlink))


def test_a_rename_in_case_survives_a_disk_that_ignores_case(tmp_path, ignoring_case):
    root = str(build(tmp_path, {"skill.md": "tea"}))
    commit({f"{root}/SKILL.md": File(b"tea"), f"{root}/skill.md": None}, Disk(root))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"SKILL.md": "tea"}


def test_a_new_file_never_replaces_its_namesake_in_another_case(tmp_path, ignoring_case):
    root = str(build(tmp_path, {"Brew.md": "mine"}))
    with pytest.raises(EditError, match="ignores case"):
        commit({f"{root}/brew.md": File(b"tea")}, Disk(root))


@pytest.mark.parametrize("command", ["check --fix --unsafe-fixes", "assess --apply"])
@pytest.mark.parametrize("name", FILES)
def test_what_the_user_saves_during_a_run_is_kept(command, name, tmp_path, monkeypatch):
    path, read, saved = build(tmp_path, FILES) / name, Snapshot.raw_read, skill("My own words")

    def then_saved(self, real, limit):
        data = read(self, real, limit)
        if real == str(path) and path.read_text() == FILES[name]:
            path.write_text(saved)
        return data

    monkeypatch.setattr(Snapshot, "raw_read", then_saved)
    run = cli(*command.split(), cwd=tmp_path)
    assert path.read_text() == saved
    if command.startswith("check"):
        assert run.code == 2 and "changed it during this run" in run.err


def test_a_read_only_file_holds_up_no_other_fix(tmp_path, monkeypatch):
    """The refusal is played, because root may write anything."""
    monkeypatch.setattr(os, "access", lambda path, _: not path.endswith("brew/SKILL.md"))
    run = cli("check", "--fix", "--unsafe-fixes", cwd=build(tmp_path, FILES))
    assert run.code == 2 and "brew/SKILL.md could not be written: it or its folder is read-only" in run.err
    assert texts(tmp_path) == set(FILES.values())
    assert (tmp_path / ".claude/skills/pour/SKILL.md").exists()


def test_the_folder_that_the_user_stands_in_stays(tmp_path):
    build(tmp_path, {".claude/skill/brew/SKILL.md": skill(), ".claude/skill/pour/SKILL.md": skill("Pours")})
    assert cli("check", tmp_path, "--fix", "--unsafe-fixes", cwd=tmp_path / ".claude/skill/brew").code == 0
    assert os.listdir(tmp_path / ".claude/skill") == ["brew"]
    assert sorted(os.listdir(tmp_path / ".claude/skills")) == ["brew", "pour"]


def test_a_linked_file_is_fixed_where_it_lies_and_keeps_its_owner(tmp_path):
    link = ".claude/skills/brew/SKILL.md"
    real = build(tmp_path, {"brew.txt": FILES[link], link: Link("../../../brew.txt")}) / "brew.txt"
    owner = os.getuid() or 12345
    os.chown(real, owner, -1)
    cli("check", "--fix", "--unsafe-fixes", cwd=tmp_path)
    assert (tmp_path / link).is_symlink() and "when_to_use" in real.read_text()
    assert real.stat().st_uid == owner


def test_a_failed_move_takes_back_its_copies(tmp_path):
    build(tmp_path, {"old/a": "a", "blocked": "a file, not a folder"})
    (tmp_path / "empty").mkdir()
    changes = {
        str(tmp_path / "empty/new/a"): File(b"a"),
        str(tmp_path / "blocked/b"): File(b"b"),
        str(tmp_path / "old/a"): None,
    }
    with pytest.raises(EditError, match="blocked"):
        commit(changes, Disk(str(tmp_path)))
    assert sorted(os.listdir(tmp_path)) == ["blocked", "empty", "old"]
    assert os.listdir(tmp_path / "empty") == []


def test_a_failed_trial_restores_files_links_and_modes_but_not_over_a_later_save(tmp_path):
    build(tmp_path, {"old/a": "a", "old/link": Link("a"), "run.sh": "", "mine": "1"})
    old, new, script, mine = (str(tmp_path / name) for name in ("old", "new", "run.sh", "mine"))
    before = Snapshot(str(tmp_path))
    changes = changes_of(before, Edit("", (Move(old, new), MakeExecutable(script), Write(mine, b"2"))))
    with pytest.raises(KeyboardInterrupt), on_trial(changes, before):
        assert os.listdir(new) and os.stat(script).st_mode & 0o111
        (tmp_path / "mine").write_text("3")
        raise KeyboardInterrupt
    assert sorted(os.listdir(tmp_path)) == ["mine", "old", "run.sh"]
    assert (os.readlink(f"{old}/link"), (tmp_path / "old/a").read_text()) == ("a", "a")
    assert (os.stat(script).st_mode & 0o111, (tmp_path / "mine").read_text()) == (0, "3")


def test_fixes_that_cant_all_be_written_are_all_taken_back(tmp_path, monkeypatch):
    files = {f".claude/skills/{name}/SKILL.md": skill(more="when-to-use: At five\n") for name in "ab"}
    replace = os.replace

    def full_at_b(partial, target):
        if target.endswith("b/SKILL.md"):
            raise OSError(28, "No space left on device")
        replace(partial, target)

    monkeypatch.setattr(os, "replace", full_at_b)
    run = cli("check", "--fix", "--unsafe-fixes", cwd=build(tmp_path, files))
    assert run.code == 2 and "Fixed 0 findings" in run.err and "No space left" in run.err
    assert texts(tmp_path) == set(files.values())
