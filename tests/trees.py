"""Builds test trees, and runs the command line in this process."""

import contextlib
import io
import json
import os
from pathlib import Path
from typing import NamedTuple

from cchealth.cli.main import main


class Link(NamedTuple):
    target: str


class Script(NamedTuple):
    """A file with its run bit set."""

    text: str


def build(root, files):
    """Values are text, bytes, a Link, a Script, or anything else as JSON."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target)
        elif isinstance(content, Script):
            path.write_bytes(content.text.encode())
            path.chmod(0o755)
        elif isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            path.write_text(json.dumps(content, indent=2), encoding="utf-8")
    return Path(root)


def skill(description="Brews tea", more="", body="Boil the water.\n"):
    return f"---\ndescription: {description}\n{more}---\n{body}"


def agent(name="taster", more="", body="Taste it.\n"):
    return f"---\nname: {name}\ndescription: Tastes tea\n{more}---\n{body}"


def workflow(name="brew-all", description="Brews every tea", more=""):
    return f"export const meta = {{ name: '{name}', description: '{description}'{more} }}\n"


def hooks(command="true", event="Stop", matcher=None, **fields):
    group = {"hooks": [{"type": "command", "command": command, **fields}]}
    return {"hooks": {event: [group if matcher is None else {"matcher": matcher, **group}]}}


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*words, cwd=None):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(cwd or os.getcwd()),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
    return Run(code, out.getvalue(), err.getvalue())


def serious(result):
    """The rules behind a check's errors and warnings."""
    return sorted(finding.rule for finding in result.findings if finding.severity != "info")
