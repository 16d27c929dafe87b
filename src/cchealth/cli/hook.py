"""`cchealth hook`: reads a PostToolUse event, and answers with what the edit broke."""

import argparse
import json
import os
import sys
from collections.abc import Sequence

from cchealth.api.client_name import client_named
from cchealth.checking.after_edit import new_findings
from cchealth.checking.run import locate_all
from cchealth.checking.surroundings import job_for
from cchealth.errors import UsageError
from cchealth.files.saved_text import json_object, object_at, text_at
from cchealth.files.system import Unreadable, relative
from cchealth.model.session import Machine
from cchealth.output.terminal import printable
from cchealth.rules.findings import Finding

_MOST_TOLD = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The plugin cchealth-watch runs this. It reads the event's JSON from standard input."


def run(arguments: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        raise UsageError("`hook` reads a PostToolUse event from standard input. Did you mean `check`?")
    event = json_object(sys.stdin.buffer.read()) or {}
    folder, response = text_at(event, "cwd"), object_at(event, "tool_response")
    written = text_at(object_at(event, "tool_input"), "file_path")
    before = response.get("originalFile")
    is_known = isinstance(before, str) or response.get("type") == "create"
    if not (written and is_known and os.path.isfile(path := os.path.join(folder, written))):
        return 0
    try:
        job = job_for(locate_all([path])[0], client_named(None)[0], Machine.current())
        found = new_findings(job, before if isinstance(before, str) else None)
    except (UsageError, Unreadable) as error:
        print(json.dumps({"systemMessage": printable(f"cchealth could not check this edit: {error}")}))
        return 0
    if found:
        answer = {"hookEventName": "PostToolUse", "additionalContext": _told(found, os.path.realpath(folder))}
        print(json.dumps({"hookSpecificOutput": answer}))
    return 0


def _told(findings: Sequence[Finding], folder: str) -> str:
    lines = ["cchealth checked this edit against what Claude Code really loads. These findings are new:"]
    for each in findings[:_MOST_TOLD]:
        where = f"{relative(each.path, folder)}:{each.line}"
        lines.append(printable(f"- {each.severity} {where} ({each.rule}): {each.unquoted} {each.cure}"))
    if rest := findings[_MOST_TOLD:]:
        lines.append(f"- and {len(rest)} more, which `cchealth check` lists")
    return "\n".join(lines)
