import json

import pytest
from stub_programs import needs_posix, write_program

from cchealth.environment.evidence.live import measure_context

pytestmark = needs_posix


def measure(tmp_path, source, **options):
    write_program(tmp_path / "bin/claude", source)
    return measure_context(str(tmp_path), {"PATH": str(tmp_path / "bin"), "GIVEN": "yes"}, **options)


def test_runs_in_the_project_with_the_given_variables_and_keeps_no_session(tmp_path, monkeypatch):
    monkeypatch.setenv("INHERITED", "yes")
    source = 'json.dump([sys.argv[1:], list(os.environ)], open("call", "w"))\nprint("System prompt: 2k (1%)")'
    assert measure(tmp_path, source, client_flags=["--model", "opus"]).categories == {"system_prompt": 2000}
    arguments, variables = json.loads((tmp_path / "call").read_text(encoding="utf-8"))
    assert arguments[:2] == ["-p", "/context"] and arguments[-2:] == ["--model", "opus"]
    assert "--no-session-persistence" in arguments
    assert "GIVEN" in variables and "INHERITED" not in variables


@pytest.mark.parametrize(
    ("source", "cause"), [('sys.exit("MARKER")', "exited with status 1"), ('print("MARKER")', "printed no")]
)
def test_failures_are_notes_without_the_output(tmp_path, source, cause):
    note = measure(tmp_path, source).note
    assert cause in note and "MARKER" not in note


def test_a_hanging_client_is_ended(tmp_path):
    assert "did not finish within 0.2 s" in measure(tmp_path, "time.sleep(60)", timeout=0.2).note


@pytest.mark.parametrize("variables", [{}, {"PATH": ""}, {"PATH": "."}])
def test_the_projects_own_file_is_never_the_client(tmp_path, monkeypatch, variables):
    write_program(tmp_path / "claude", 'print("System prompt: 2k (1%)")')
    monkeypatch.chdir(tmp_path)
    assert "no `claude` program" in measure_context(str(tmp_path), variables).note


def test_a_client_that_cannot_start(tmp_path):
    write_program(tmp_path / "claude", "")
    assert "could not be started" in measure_context(str(tmp_path / "gone"), {"PATH": str(tmp_path)}).note
