"""The InstructionsLoaded hook: a command line that logs it, and reading the log back."""

import json
import os
import re
import shlex
import tempfile
from typing import NamedTuple

from cchealth.errors import UsageError
from cchealth.files.saved_text import json_object, read_saved_text, text_at

# Hooks that run at once can append their records without a line break between them.
_RECORD_BOUNDARY = re.compile(r'\n|(?<=\})(?=\{")')


class InstructionsLog(NamedTuple):
    """Each file once, in the order logged. `note` says what was wrong with the log, if anything."""

    paths: tuple[str, ...]
    note: str | None


def create_log(folder: str) -> str:
    """Make a new, empty log in `folder` that only the user can read, and return its path."""
    try:
        os.makedirs(folder, exist_ok=True)
        descriptor, path = tempfile.mkstemp(".jsonl", "instructions-loaded-", folder)
    except OSError as error:
        raise UsageError(f"cannot create a log in {folder}: {error.strerror}") from error
    os.close(descriptor)
    return path


def logging_command(log_path: str) -> str:
    """A POSIX shell line that starts one session which logs to `log_path`. No settings file changes."""
    handler = {"type": "command", "command": f"cat >> {shlex.quote(log_path)}"}
    settings = {"hooks": {"InstructionsLoaded": [{"hooks": [handler]}]}}
    return shlex.join(["claude", "--settings", json.dumps(settings, separators=(",", ":"))])


def read_instructions_log(path: str) -> InstructionsLog:
    """Read a log leniently. Nothing is raised: a missing or foreign file gives no files and a note."""
    try:
        text = read_saved_text(path)
    except UsageError as error:
        return InstructionsLog((), f"The instructions log was not used: {error}.")
    records = filter(str.strip, _RECORD_BOUNDARY.split(text))
    logged = [text_at(json_object(record) or {}, "file_path") for record in records]
    paths = tuple(dict.fromkeys(filter(None, logged)))
    note = None
    if not paths:
        note = f"{path} holds no InstructionsLoaded record. Start the logging session and send one prompt."
    elif unreadable := logged.count(""):
        note = f"Unreadable lines skipped in {path}: {unreadable}."
    return InstructionsLog(paths, note)
