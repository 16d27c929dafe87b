"""The Action's shell steps and the pre-commit hook, run as their hosts would run them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from repositories import BROKEN_HOOKS, PLUGIN, committed
from trees import Script, build, cli

PROJECT = Path(__file__).parent.parent
ACTION = yaml.safe_load((PROJECT / "action.yml").read_bytes())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


@pytest.fixture
def runner(tmp_path):
    program = Script(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m cchealth "$@"\n')
    return build(tmp_path / "runner temp", {"program": program, "output": "", "summary": ""})


def run_step(name, runner, folder, outputs, **inputs):
    values = {
        f"inputs.{key}": inputs.get(key.replace("-", "_"), item["default"])
        for key, item in ACTION["inputs"].items()
    }
    variables = {
        key: str((values | outputs)[value.strip("${} ")]) for key, value in STEPS[name]["env"].items()
    }
    variables |= {
        "RUNNER_TEMP": str(runner),
        "GITHUB_OUTPUT": str(runner / "output"),
        "GITHUB_STEP_SUMMARY": str(runner / "summary"),
        "GITHUB_ACTION_PATH": str(PROJECT),
    }
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[name]["run"]]
    return subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )


def run_check(runner, folder, **inputs):
    return run_step("check", runner, folder, {"steps.install.outputs.program": runner / "program"}, **inputs)


def test_no_input_is_pasted_into_a_script():
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


def test_a_failing_check_still_leaves_its_reports(runner, tmp_path):
    odd = "-my $(touch ran) plugin"
    build(tmp_path / odd, PLUGIN | BROKEN_HOOKS)
    done = run_check(runner, tmp_path, paths=f"{odd}\n", sarif_file="out.sarif")
    assert done.returncode == 1
    assert done.stdout.startswith(f"::error file={odd}/hooks/hooks.json,")
    markdown = Path((runner / "output").read_text("utf-8").strip().removeprefix("markdown-file="))
    assert markdown.read_bytes() == (runner / "summary").read_bytes() != b""
    assert json.loads((tmp_path / "out.sarif").read_bytes())["runs"][0]["results"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("inputs", "code"),
    [({}, 0), ({"config": "none"}, 1), ({"config": "none", "since": "HEAD"}, 0), ({"since": "nowhere"}, 2)],
)
def test_the_inputs_reach_the_gate(runner, tmp_path, inputs, code):
    root = committed(tmp_path / "work", PLUGIN | BROKEN_HOOKS | {".cchealth.toml": 'fail-on = "never"'})
    assert run_check(runner, root, **inputs).returncode == code


def test_the_example_workflow_passes_actionlint():
    if not (actionlint := shutil.which("actionlint")):
        pytest.skip("actionlint is not installed")
    done = subprocess.run([actionlint], cwd=PROJECT, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (0, "")


def test_the_pre_commit_hook_checks_the_whole_tree(tmp_path):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    program, *words = hook["entry"].split()
    assert (program, hook["pass_filenames"]) == ("cchealth", False)
    assert cli(*words, cwd=build(tmp_path, PLUGIN | BROKEN_HOOKS)).code == 1


def test_the_pre_commit_hook_runs_once_a_commit_and_passes_with_nothing_to_check(tmp_path):
    [hook] = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_bytes())
    words = hook["entry"].split()[1:]
    assert hook["stages"] == ["pre-commit"]
    run = cli(*words, cwd=tmp_path)
    assert (run.code, "Found no skill" in run.err) == (0, True)
    assert (cli(*words, "typo", cwd=tmp_path).code, cli("check", cwd=tmp_path).code) == (2, 2)
