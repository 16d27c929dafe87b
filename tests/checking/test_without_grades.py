"""`check --no-grades`: a linter's job alone."""

import subprocess
import sys

import pytest
from trees import agent, build, cli, skill

import cchealth


@pytest.fixture
def project(tmp_path):
    files = {
        ".claude/skills/tea/SKILL.md": skill(),
        ".claude/agents/taster.md": agent(more="allowed-tools: Read\n"),
    }
    return build(tmp_path, files)


def test_the_findings_are_the_same(project):
    graded, plain = cchealth.check(project), cchealth.check(project, grades=False)
    assert plain.findings == graded.findings != ()
    assert plain.checked == graded.checked
    assert (plain.components, plain.score) == ((), None)


@pytest.mark.parametrize("form", ["text", "json", "md", "sarif", "github"])
def test_nothing_that_grades_is_imported(project, form):
    call = f"main(['check', '--no-grades', '--format', '{form}'])"
    program = f"import sys; from cchealth.cli.main import main; {call}; print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", program], cwd=project, capture_output=True, text=True).stdout
    assert "agent-tools-key" in out
    assert "cchealth.quality" not in out


def test_a_minimum_score_turns_grades_on(project):
    assert "min-score is 99" in cli("check", "--no-grades", "--min-score", 99, cwd=project).err
    build(project, {".cchealth.toml": "min-score = 98\n"})
    assert "min-score is 98" in cli("check", "--no-grades", cwd=project).err


@pytest.mark.parametrize("more", [("--format", "badge"), ("--format", "report"), ("--grades",)])
def test_so_does_asking_to_see_them(project, more):
    assert cli("check", "--no-grades", *more, cwd=project) == cli("check", *more, cwd=project)


def test_the_page_and_the_fixes_work_without_grades(project):
    assert "agent-tools-key" in cli("check", "--no-grades", "--format", "html", cwd=project).out
    assert "Fixed 1 finding" in cli("check", "--no-grades", "--fix", "--unsafe-fixes", cwd=project).err
