"""Applying and undoing: the journal, later changes, kills and a full disk."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import cchealth
from cchealth.api.launch import launch_of
from cchealth.api.tune import checked_plan
from cchealth.environment.plan.applying import apply_plan
from cchealth.environment.plan.choice import Choice

# Dies by SIGKILL at the nth call that changes the disk. Each later n is tried in a new fork, which is quick.
KILLER = """
import os, signal, sys
import cchealth.cli.tune
from cchealth.cli.main import main

for line in sys.stdin:
    left, *words = line.split()
    if not (child := os.fork()):
        left = int(left)
        def count(event, _):
            global left
            if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and not (left := left - 1):
                os.kill(os.getpid(), signal.SIGKILL)
        sys.stdout = sys.stderr = open(os.devnull, "w")
        sys.addaudithook(count)
        os._exit(main(["tune", *words]))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def journal(desk):
    return sorted(desk.home.rglob("plan-*.json"))


def rewrite(path, change):
    """As the client does: the whole file, in its own layout."""
    values = json.loads(path.read_bytes())
    change(values)
    path.write_text(json.dumps(values, indent=4))
    return values


def assert_whole_and_working(desk):
    for path in (*desk.home.rglob("*.json"), *desk.root.rglob("*.json")):
        json.loads(path.read_bytes())
    assert "cart" in desk.loaded(desk.shop)
    assert "prose" in desk.loaded(desk.blog)


@pytest.mark.parametrize(
    "layout", [lambda text: text, lambda text: "\ufeff" + text.replace("\n  ", "\r\n\t")]
)
def test_undo_restores_every_byte_and_mode(busy, layout):
    busy.settings.write_bytes(layout(busy.settings.read_text()).encode())
    busy.settings.chmod(0o600)
    before = busy.contents()
    busy.apply()
    assert busy.settings.stat().st_mode & 0o777 == 0o600
    undone = cchealth.undo_tune()
    assert (busy.contents(), len(undone.restored), undone.conflicts, journal(busy)) == (before, 3, (), [])
    assert busy.run("--undo").code == 2


def test_plans_are_undone_newest_first(busy):
    first = busy.contents()
    busy.apply(only=["disable-plugin"])
    second = busy.contents()
    busy.apply()
    assert (cchealth.undo_tune().earlier_plans, busy.contents()) == (1, second)
    assert (cchealth.undo_tune().earlier_plans, busy.contents()) == (0, first)


def test_the_journal_is_private_and_versioned_and_shared_with_the_plugin(busy, monkeypatch):
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(busy.home / "plugin-data"))
    busy.apply()
    monkeypatch.delenv("CLAUDE_PLUGIN_DATA")
    (path,) = journal(busy)
    assert not any(each.stat().st_mode & 0o077 for each in (path.parent, *path.parent.iterdir()))
    original, applied = path.read_text(), busy.contents()
    for text, said in (
        (original.replace('"version": 1', '"version": 2'), "upgrade"),
        ('{"files": 1}', "damaged"),
    ):
        path.write_text(text)
        run = busy.run("--undo")
        assert (run.code, said in run.err, busy.contents()) == (2, True, applied)
    path.write_text(original)
    assert busy.run("--undo").code == 0


def test_undo_takes_back_only_its_own_keys_and_names_a_conflict(busy):
    busy.install(
        "cart", "prose", "both", "idle", permissions={"allow": ["Bash(a)", "Bash(a)", "Bash(b)"]}
    ).apply()

    def later(values):
        values["enabledPlugins"] |= {"new@shop": True, "idle@shop": ["1.0"]}
        values["permissions"]["allow"].append("Bash(c)")

    wanted = rewrite(busy.settings, later)
    wanted["enabledPlugins"] |= {"cart@shop": True, "prose@shop": True}
    wanted["permissions"]["allow"].insert(1, "Bash(a)")
    run = busy.run("--undo")
    assert busy.settings.read_text() == json.dumps(wanted, indent=4)
    assert (run.code, "conflict" in run.out, "idle@shop" in run.out) == (0, True, True)
    assert '\\"idle@shop\\": true' in journal(busy)[0].read_text()
    assert busy.run("--undo").code == 2


def test_undo_waits_for_a_broken_file_to_be_mended(busy):
    before = busy.contents()
    busy.apply()
    text = busy.settings.read_text()
    busy.settings.write_text(text + ",")
    run = busy.run("--undo")
    assert (run.code, "not valid JSON" in run.err, busy.settings.read_text()) == (2, True, text + ",")
    busy.settings.write_text(text)
    assert (busy.run("--undo").code, busy.contents()) == (0, before)


def test_what_the_client_writes_while_the_plan_is_shown_is_kept(busy):
    def shown():
        return checked_plan(launch_of(busy.shop, None, (), (), None, None), Choice(), transcripts=True)

    proven = shown()
    rewrite(busy.settings, lambda values: values.update(theme="dark"))
    before = busy.contents()
    apply_plan(proven)
    assert (json.loads(busy.settings.read_text())["theme"], busy.selected()) == ("dark", [])
    cchealth.undo_tune()
    assert busy.contents() == before
    proven = shown()
    rewrite(busy.settings, lambda values: values["enabledPlugins"].pop("idle@shop"))
    before = busy.contents()
    with pytest.raises(cchealth.UsageError, match=r"Nothing was changed.*idle@shop"):
        apply_plan(proven)
    assert busy.contents() == before


@pytest.mark.parametrize("stays_full", [False, True])
@pytest.mark.parametrize("good_writes", range(6))
def test_a_write_that_fails_at_any_point(busy, monkeypatch, good_writes, stays_full):
    before, writes = busy.contents(), iter(range(99))

    def fsync(_):
        if (number := next(writes)) == good_writes or (stays_full and number > good_writes):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        run = busy.run("--apply", "--yes")
    assert (run.code, "No space left" in run.err) == (2, True)
    assert_whole_and_working(busy)
    if "--undo" in run.err:
        assert busy.run("--undo").code == 0
    assert (busy.contents(), journal(busy)) == (before, [])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("killed", ["--apply --yes", "--undo"])
def test_a_real_kill_at_any_point(busy, killed):
    before, kills = busy.contents(), 0
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLER], cwd=busy.shop, **pipes) as killer:
        while True:
            if killed == "--undo":
                busy.plan(apply=True)
            print(kills + 1, killed, file=killer.stdin, flush=True)
            code = int(killer.stdout.readline())
            assert_whole_and_working(busy)
            if journal(busy):
                cchealth.undo_tune()
            assert busy.contents() == before
            if code != -signal.SIGKILL:
                break
            kills += 1
    assert (code, kills >= 8) == (0, True)


# Runs on a small disk of its own. It is filled until only `room` pages are left, for apply and then for undo.
FULL_DISK = """
import contextlib, os, shutil, sys
from pathlib import Path
import cchealth

home, project, copy = map(Path, sys.argv[1:])
shutil.copytree(copy, home, dirs_exist_ok=True)
settings, filler, outcomes = home / ".claude/settings.json", home / "filler", set()
original = settings.read_bytes()

def fill(room):
    filler.write_bytes(b"")
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as stream:
        while stream.write(bytes(4096)):
            pass
    os.truncate(filler, filler.stat().st_size - room * 4096)

for room in range(12):
    fill(room)
    try:
        cchealth.tune(project, apply=True)
        assert settings.read_bytes() != original
        fill(0)
        cchealth.undo_tune()
        outcomes.add("applied")
    except cchealth.UsageError as error:
        assert "Nothing was changed" in str(error) and "No space" in str(error), error
        outcomes.add("refused")
    assert settings.read_bytes() == original and not (project / ".claude").exists()
    assert not [*home.rglob("*.tmp"), *home.rglob("plan-*")]
print(*sorted(outcomes))
"""


def test_a_real_full_disk(busy, tmp_path_factory):
    unshare = (
        ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
        if shutil.which("unshare")
        else []
    )
    mount = 'mount -t tmpfs -o size=1m small "$HOME"'
    if not unshare or subprocess.run([*unshare, "sh", "-c", mount], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    copy = shutil.copytree(busy.home, Path(tmp_path_factory.mktemp("copy"), "home"))
    command = [*unshare, "sh", "-c", f'{mount} && exec "$@"', "sh", sys.executable, "-c", FULL_DISK]
    done = subprocess.run([*command, busy.home, busy.shop, copy], capture_output=True, text=True)
    assert done.stdout == "applied refused\n", done.stderr
