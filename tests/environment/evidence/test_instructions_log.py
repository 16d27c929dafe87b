import json
import os
import shlex
import subprocess

from stub_programs import needs_posix

from cchealth.environment.evidence.instructions_log import (
    create_log,
    logging_command,
    read_instructions_log,
)


def record(path, reason="session_start"):
    return json.dumps({"file_path": path, "memory_type": "Project", "load_reason": reason, "more": "MARKER"})


@needs_posix
def test_the_hook_logs_to_a_private_file_whatever_its_path(tmp_path):
    log = create_log(str(tmp_path / 'it\'s $a "folder"'))
    program, flag, settings = shlex.split(logging_command(log))
    assert (program, flag) == ("claude", "--settings")
    hook = json.loads(settings)["hooks"]["InstructionsLoaded"][0]["hooks"][0]["command"]
    for line in (record("/a.md"), record("/b.md", "include"), record("/a.md", "compact"), record("/a.md")):
        subprocess.run(["sh", "-c", hook], input=line.encode(), check=True)
    assert os.stat(log).st_mode & 0o777 == 0o600
    assert read_instructions_log(log) == (("/a.md", "/b.md"), None)


def test_cut_lines_are_counted(tmp_path):
    path = tmp_path / "log"
    path.write_text(f'{record("/a.md")}\r\n\r\n{{"file_path": "/b', encoding="utf-16")
    log = read_instructions_log(str(path))
    assert log.paths == ("/a.md",)
    assert log.note.endswith(": 1.")


def test_an_empty_or_missing_log_is_a_note(tmp_path):
    assert "holds no InstructionsLoaded record" in read_instructions_log(create_log(str(tmp_path))).note
    assert "cannot read" in read_instructions_log(str(tmp_path / "gone")).note
