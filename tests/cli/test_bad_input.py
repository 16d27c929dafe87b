"""Each hostile file is named, within a memory limit, while its neighbour is still graded."""

import json
import os
import random
import resource
import subprocess
import sys

import pytest
from trees import Link, build, skill

from cchealth import check, loaded

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))
SKILLS = {
    "huge": b"x" * 50 * 1024 * 1024,
    "loop": Link("SKILL.md"),
    "device": Link("/dev/zero"),
    "bomb": skill(more=BOMB),
    "deep-flow": skill(more="a: " + "[" * 50_000 + "]" * 50_000 + "\n"),
    "deep-block": skill(more="a:\n" + "- " * 50_000 + "x\n"),
    "utf-16": skill().encode("utf-16"),
    "binary": random.Random(1).randbytes(200_000),
    "long-line": skill("tea: " * 200_000, body="[a](`$1 " * 125_000),
    "odd\n\x1b name\udcff": "\n" + skill(),
}
NAMED = [*(f"skills/{name}/SKILL.md" for name in [*SKILLS, "pipe"]), "settings.json"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    files = {f"skills/{name}/SKILL.md": content for name, content in SKILLS.items()}
    files |= {"skills/sound/SKILL.md": skill("Pours coffee"), "settings.json": "[" * 50_000 + "]" * 50_000}
    build(root / ".claude", files)
    (root / ".claude/skills/pipe").mkdir()
    os.mkfifo(root / ".claude/skills/pipe/SKILL.md")
    return root


def run(project, home, *words):
    done = subprocess.run(
        [sys.executable, "-m", "cchealth", *words],
        cwd=project,
        env={"HOME": str(home), "CCHEALTH_MANAGED_DIR": str(home / "managed"), "LC_ALL": "C.UTF-8"},
        capture_output=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    assert done.returncode in (0, 1) and b"Traceback" not in done.stderr
    return done.stdout.decode()


def test_check_names_each_and_grades_the_rest(project, home):
    result = json.loads(run(project, home, "check", "--format", "json"))
    assert {finding["path"] for finding in result["findings"]} == {f".claude/{name}" for name in NAMED}
    assert "rule-failed" not in {finding["rule"] for finding in result["findings"]}
    assert "sound" in {component["name"] for component in result["components"]}


@pytest.mark.parametrize(
    "words",
    [
        "check --verbose",
        "check --format sarif",
        "check --format html",
        "check --diff --unsafe-fixes",
        "loaded",
        "env --format json",
        "env --format html --output /dev/stdout",
        "why sound",
        "assess",
    ],
)
def test_every_command_goes_on(words, project, home):
    assert ("utf-16" if words.startswith("check") else "sound") in run(project, home, *words.split())


def test_folders_that_are_too_deep_are_named(tmp_path):
    deep = "d/" * 110
    files = {f".claude/commands/{deep}x.md": skill(), f".claude/skills/brew/{deep}x.sh": "echo"}
    result = check(build(tmp_path, {**files, ".claude/skills/brew/SKILL.md": skill()}))
    assert [finding.rule for finding in result.findings if "100 folders deep" in finding.problem] == [
        "over-limit",
        "unscanned-file",
    ]


def test_a_flood_of_imports_is_cut_short(tmp_path):
    result = check(build(tmp_path, {"CLAUDE.md": "@a/b.md " * 5000}))
    assert len(result.findings) < 1010 and "over-limit" in {finding.rule for finding in result.findings}


def test_a_record_that_names_a_folder_above_is_no_plugin(tmp_path, home):
    shop = {"name": "shop", "owner": {"name": "o"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    files = {
        "settings.json": {"enabledPlugins": {"kit@shop": True}},
        "plugins/installed_plugins.json": {"plugins": {"kit@shop": [{"installPath": "../.."}]}},
        "plugins/known_marketplaces.json": {"shop": {"installLocation": "shop.json"}},
        "plugins/shop.json": shop,
    }
    build(home / ".claude", files)
    assert "its folder is gone" in str(loaded(tmp_path))


def test_an_unreadable_file_and_folder_are_named(tmp_path, monkeypatch):
    """The refusal is played, because root may read anything."""

    def refusing(call, name):
        def refuse(path, *rest, **options):
            if name in str(path):
                raise PermissionError(13, "Permission denied")
            return call(path, *rest, **options)

        return refuse

    build(tmp_path, {f".claude/skills/{name}/SKILL.md": skill() for name in ("shut", "locked", "sound")})
    monkeypatch.setattr(os, "open", refusing(os.open, "shut"))
    monkeypatch.setattr(os, "scandir", refusing(os.scandir, "locked"))
    result = check(tmp_path)
    assert [finding.rule for finding in result.findings] == ["unreadable-file"] * 2
    assert [health.name for health in result.components] == ["sound"]
