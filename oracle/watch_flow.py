#!/usr/bin/env python3
"""Install cchealth-watch with the published client, and see what its hook gets through to the model.

A script stands in for the model and makes the edits. What counts is the text of the client's next request.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from client import VERSION, Client, installed, isolated
from plugin_flow import CASE, GIT_URL, copy_marketplace, expect
from scenario import arguments, lay_out

MARK = "cchealth checked this edit"
TASTER, BREW = "kit/agents/taster.md", "kit/skills/brew/SKILL.md"
AGENT = "---\nname: taster\ndescription: Tastes tea\n---\nTaste it.\n"
LONG_SKILL = (
    "---\ndescription: Brews tea\nwhen-to-use: At five\n---\nBoil.\n" + "Wait a little longer.\n" * 2000
)
FILES = {
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}\n',
    TASTER: AGENT,
    BREW: LONG_SKILL.replace("\n", "\r\n"),
}


def edit(path: str, old: str, new: str) -> tuple[str, dict[str, str]]:
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}


def write(path: str, content: str) -> tuple[str, dict[str, str]]:
    return "Write", {"file_path": path, "content": content}


# Each call, the one rule that the model must then hear of, and the claim that this proves.
STEPS = [
    (("Read", {"file_path": TASTER}), None, "reading is left alone"),
    (edit(TASTER, "tea\n", "tea\nallowed-tools: Read\n"), "agent-tools-key", "a fault reaches the model"),
    (edit(TASTER, "Taste it.", "Sip it."), None, "it is not told twice"),
    (write(TASTER, AGENT), None, "a mended file is passed in silence"),
    (write("notes.md", "---\ndescription: a: b\n---\n[a](gone.md)\n"), None, "so is any other file"),
    (
        write("kit/commands/pour.md", "---\ndescription: 'Pours\n---\n"),
        "frontmatter-lost",
        "a new file counts",
    ),
    (("Read", {"file_path": BREW}), None, "a long file with CRLF is read"),
    (edit(BREW, "Boil.", "See [it](references/gone.md)."), "missing-file", "only its new fault is told"),
    (write(BREW, LONG_SKILL), None, "nor is its old fault told when it is written anew"),
    (write(".cchealth.toml", "["), None, "a configuration is broken"),
    (write(TASTER, AGENT + "[a](gone.md)\n"), None, "a check that can't run doesn't block the edit"),
]


class Editing:
    """Stands in for the model, and keeps what the client added to the conversation after each call."""

    def start(self, project: Path) -> None:
        self.project, self.added, self._calls = project, [], 0

    def __call__(self, request: dict[str, Any]) -> dict[str, Any]:
        messages = request["messages"]
        if self._calls:
            own = max(index for index, message in enumerate(messages) if message["role"] == "assistant")
            self.added.append(json.dumps(messages[own + 1 :]))
        if self._calls == len(STEPS):
            return {"type": "text", "text": "Done."}
        name, given = STEPS[self._calls][0]
        self._calls += 1
        given = given | {"file_path": str(self.project / given["file_path"])}
        return {"type": "tool_use", "id": f"call{self._calls}", "name": name, "input": given}


def run_flow(client: Client, model: Editing, root: Path) -> None:
    case = CASE | {"files": CASE["files"] | {f"project/{name}": text for name, text in FILES.items()}}
    call = partial(client.call, case=case, root=root, cwd=lay_out(case, root))
    copy_marketplace(root / "source")
    call(["plugin", "marketplace", "add", GIT_URL])
    call(["plugin", "install", "cchealth-watch@cchealth"])
    verdict = call(["plugin", "validate", "--strict", str(root / "source/plugin-watch")])
    expect("Validation passed" in verdict, "the plugin is valid", verdict)
    model.start(root / "project")
    call(["-p", "Edit the kit.", "--permission-mode", "acceptEdits", *arguments(case, root)])
    for (_, rule, claim), added in zip(STEPS, model.added, strict=True):
        is_told = MARK in added and f"({rule})" in added and added.count("\\n- ") == 1
        expect(
            '"is_error": true' not in added and (is_told if rule else MARK not in added), claim, added[-2000:]
        )


if __name__ == "__main__":
    if sys.argv[1:] == ["--isolated"]:
        print(f"Client {VERSION}:", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="watch flow") as folder:
            editing = Editing()
            run_flow(Client(editing), editing, Path(folder).resolve())
    else:
        installed()
        try:
            isolated([sys.executable, "-B", __file__, "--isolated"], "")
        except subprocess.CalledProcessError as error:
            sys.exit(error.returncode)
