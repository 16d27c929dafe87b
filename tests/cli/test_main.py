"""What every command shares: exit codes, streams, colour and start-up."""

import io
import os
import subprocess
import sys

import pytest
from trees import build, cli, hooks, skill

import cchealth
from cchealth.cli import streams
from cchealth.cli.main import COMMANDS

BREW = ".claude/skills/brew/SKILL.md"


def process(home, *words, variables=(), **options):
    env = {"HOME": str(home), "CCHEALTH_MANAGED_DIR": str(home / "managed"), **dict(variables)}
    return subprocess.run([sys.executable, *words], env=env, stderr=subprocess.PIPE, timeout=60, **options)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command):
    run = cli(command, "--help")
    assert (run.code, run.out.split()[:3]) == (0, ["usage:", "cchealth", command])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["chek"], "Did you mean `cchealth check`?"),
        (["."], "Did you mean `cchealth check .`?"),
        (["check", "gone"], "gone doesn't exist"),
        (["check", "--unsafe-fixes"], "goes with --fix"),
        (["loaded", "--plugin-dir", "gone"], "gone is not a folder"),
        (["loaded", "--window-size", "0"], "above 0"),
        (["rule", "invalid-jsno"], "Did you mean `invalid-json`?"),
        (["rule", "--output", "."], "Can't write ."),
    ],
)
def test_a_wrong_call_exits_with_2_and_names_the_cause(words, said, tmp_path):
    run = cli(*words, cwd=tmp_path)
    assert (run.code, run.out) == (2, "")
    assert said in run.err


def test_output_goes_to_the_file(tmp_path):
    run = cli("check", "--output", "out/result.txt", cwd=build(tmp_path, {BREW: skill()}))
    assert (run.code, run.out) == (0, "")
    assert "Checked 1 skill." in (tmp_path / "out/result.txt").read_text(encoding="utf-8")


def test_the_terminal_shows_what_is_broken_then_grades_then_how_much(tmp_path):
    build(tmp_path, {BREW: skill(), ".claude/settings.json": '{\n  "model": "opus",\n}'})
    text = cli("check", cwd=tmp_path).out
    assert text.startswith("error .claude/settings.json:2:18  invalid-json\n")
    assert '  2 │   "model": "opus",\n    │                  ^\n' in text
    assert text.index("→ Remove the comma.") < text.index("Grades") < text.index("Checked 1 ")


def test_inspected_text_cannot_steer_the_terminal(tmp_path):
    build(tmp_path, {".claude/skills/a\x1b[2J/SKILL.md": skill("Tea \x1b]0;x\x07 #cut")})
    for command in (["check", "--verbose"], ["loaded"]):
        assert "\x1b" not in cli(*command, cwd=tmp_path).out


@pytest.mark.parametrize(("variable", "colour"), [("TERM_PROGRAM", True), ("NO_COLOR", False)])
def test_colour_only_on_a_terminal_and_not_under_no_color(variable, colour, monkeypatch):
    assert not streams.terminal(None).colour
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv(variable, "1")
    assert streams.terminal(None).colour is colour
    assert not streams.terminal("file.txt").colour


def test_a_closed_pipe_ends_quietly_and_keeps_the_verdict(tmp_path, home):
    build(tmp_path, {".claude/settings.json": "{,"})
    reading, writing = os.pipe()
    os.close(reading)
    done = process(home, "-m", "cchealth", "check", cwd=tmp_path, stdout=writing)
    os.close(writing)
    assert done.returncode == 1
    assert b"Traceback" not in done.stderr and b"Broken" not in done.stderr


def test_a_locale_that_is_not_utf8_gives_the_same_result(tmp_path, home):
    build(tmp_path, {".claude/skills/お茶/SKILL.md": skill("お茶をいれる #熱い")})
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for words in (["check", "--format", "json"], ["check"], ["loaded", "--format", "json"]):
        plain, narrow = (
            process(home, "-m", "cchealth", *words, variables=given, cwd=tmp_path, stdout=subprocess.PIPE)
            for given in ({"LC_ALL": "C.UTF-8"}, ascii_only)
        )
        assert (narrow.returncode, narrow.stdout) == (0, plain.stdout)


@pytest.mark.parametrize("command", ["check", "loaded", "env", "assess"])
def test_the_json_path_imports_nothing_heavy(command, tmp_path, home):
    build(tmp_path, {BREW: skill(), ".claude/settings.json": hooks()})
    words = ("-X", "importtime", "-m", "cchealth", command, "--format", "json")
    done = process(home, *words, cwd=tmp_path, stdout=subprocess.PIPE)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert done.returncode == 0 and "cchealth.cli.main" in imported
    heavy = {
        "rich",
        "jinja2",
        "anthropic",
        "numpy",
        "onnxruntime",
        "tree_sitter",
        "multiprocessing",
        "pyromark",
    }
    assert not imported & heavy


def test_the_public_api_is_small_and_documented():
    assert sorted(cchealth.__all__) == [
        *(
            "Machine",
            "ModelJudge",
            "UsageError",
            "assess",
            "check",
            "env",
            "fix",
            "loaded",
            "review",
            "rule",
            "tune",
            "undo_tune",
            "vet",
            "why",
            "would",
        )
    ]
    assert all(getattr(cchealth, name).__doc__ for name in cchealth.__all__)
