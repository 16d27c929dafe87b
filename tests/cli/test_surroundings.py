"""A process that starts in odd surroundings, or meets a bug, ends with a message and not a traceback."""

import json
import os
import subprocess
import sys

import pytest
from repositories import BROKEN_HOOKS, PLUGIN
from trees import build


def shell(script, folder):
    """`cchealth` in the script is this checkout's."""
    command = ["sh", "-c", f'cchealth() {{ "$PYTHON" -m cchealth "$@"; }}; {script}']
    variables = os.environ | {"PYTHON": sys.executable}
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("words", ["check", "env", "assess"])
def test_a_deleted_working_folder_is_named(tmp_path, words):
    done = shell(f"mkdir gone && cd gone && rmdir ../gone && cchealth {words}", tmp_path)
    assert done.returncode == 2
    assert done.stderr == "cchealth: the working folder has been deleted. Change to one that exists.\n"


def test_a_closed_stdout_keeps_the_gate(tmp_path):
    done = shell("cchealth check >&-", build(tmp_path, PLUGIN | BROKEN_HOOKS))
    assert (done.returncode, done.stderr) == (1, "cchealth: failed: 1 error (fail-on is error).\n")


def test_a_closed_stderr_keeps_the_result_clean(tmp_path):
    done = shell("cchealth check --format json <&- 2>&-", build(tmp_path, PLUGIN | BROKEN_HOOKS))
    assert done.returncode == 1
    assert json.loads(done.stdout)["findings"]


def test_a_bug_in_a_format_is_named_without_its_text(tmp_path):
    program = (
        "import sys; from cchealth.output.terminal import Terminal; from cchealth.cli.main import main; "
        "Terminal.gap = lambda _: dict()['inspected text']; sys.exit(main())"
    )
    done = shell(f'"$PYTHON" -c "{program}" check', build(tmp_path, PLUGIN))
    assert done.returncode == 2
    assert done.stderr.startswith("cchealth: KeyError at output/")
    assert "Another --format" in done.stderr
    assert "inspected text" not in done.stderr
