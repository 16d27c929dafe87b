#!/usr/bin/env python3
"""Record the hook contract: what each event sends a hook, and what the client makes of each answer.

usage: contract.py [--raw DIR] > contract.jsonl

The hooks are written here. They keep their input, print a fixed answer and exit.
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from client import VERSION, Client, installed, isolated
from scenario import HERE

Answer = tuple[Any, ...]
"""Standard output, standard error, the exit code, and perhaps more fields for the handler."""

_PROMPT = "Make the waiting calls"
_MARK = "MARK_answer"
_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "UserPromptExpansion", "PreToolUse", "PermissionRequest"),
    *("PostToolUse", "PostToolUseFailure", "PostToolBatch", "SubagentStart", "SubagentStop", "Stop"),
    *("TaskCreated", "TaskCompleted", "InstructionsLoaded", "CwdChanged", "SessionEnd"),
)
_AGENT = {"description": "Taste", "prompt": "Taste it", "run_in_background": False}
_TOUR = [
    ("Write", {"file_path": "{ROOT}/project/tea.txt", "content": "green"}),
    ("Read", {"file_path": "{ROOT}/project/tea.txt"}),
    ("Edit", {"file_path": "{ROOT}/project/tea.txt", "old_string": "green", "new_string": "black"}),
    ("Bash", {"command": "echo tea"}),
    ("Bash", {"command": "ls absent"}),
    ("Bash", {"command": "touch asked"}),
    ("Agent", _AGENT),
    ("Skill", {"skill": "brew"}),
    ("TaskCreate", {"subject": "Brew", "description": "Brew tea"}),
    ("TaskUpdate", {"taskId": "1", "status": "completed"}),
    ("Bash", {"command": "cd .claude"}),
]
# The call that brings an event about. Where it is carried out, it leaves a file.
_TOUCH = ("Bash", {"command": "touch made"})
_CAUSES = {
    "PreToolUse": ("Write", {"file_path": "{ROOT}/project/made", "content": ""}),
    "PermissionRequest": _TOUCH,
    "PostToolUse": ("Bash", {"command": "echo tea"}),
    "PostToolUseFailure": ("Bash", {"command": "ls absent"}),
    "SubagentStart": ("Agent", _AGENT),
    "SubagentStop": ("Agent", _AGENT),
}
_DENY = {"permissionDecision": "deny", "permissionDecisionReason": _MARK}
_ANSWERED = ("SessionStart", "UserPromptSubmit", "Stop", *_CAUSES)


def answers(event: str) -> dict[str, Answer]:
    def own(**fields: Any) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": event, **fields}}

    block = {"decision": "block", "reason": _MARK}
    shared = {
        "text": (_MARK, "", 0),
        "exit-2": ("", _MARK, 2),
        "context": (own(additionalContext=_MARK), "", 0),
        "block": (block, "", 0),
    }
    context = {
        "exit-1": ("", _MARK, 1),
        "context-on-top": ({"additionalContext": _MARK}, "", 0),
        "context-without-event": ({"hookSpecificOutput": {"additionalContext": _MARK}}, "", 0),
        "system-message": ({"systemMessage": _MARK}, "", 0),
    }
    more: dict[str, dict[str, Answer]] = {
        "SessionStart": context,
        "UserPromptSubmit": context | {"deny": (own(**_DENY), "", 0)},
        "PostToolUse": context,
        "Stop": {"block-inside": (own(**block), "", 0), "allow": ({"decision": "allow"}, "", 0)},
        "PermissionRequest": {
            "permission-allow": (own(permissionDecision="allow"), "", 0),
            "behavior-allow": (own(decision={"behavior": "allow"}), "", 0),
            "approve": ({"decision": "approve"}, "", 0),
        },
        "PreToolUse": {
            "exit-1": ("", _MARK, 1),
            "error-text": ("", _MARK, 0),
            "deny-before-text": (f"{json.dumps(own(**_DENY))}\nChecked", "", 0),
            "deny-on-error": ("", json.dumps(own(**_DENY)), 0),
            "exit-2-with-output": (_MARK, "", 2),
            "deny": (own(**_DENY), "", 0),
            "deny-exit-1": (own(**_DENY), "", 1),
            "deny-exit-2": (own(**_DENY), "", 2),
            "deny-on-top": (_DENY, "", 0),
            "deny-without-event": ({"hookSpecificOutput": _DENY}, "", 0),
            "deny-without-event-exit-2": ({"hookSpecificOutput": _DENY}, "", 2),
            "deny-other-event": ({"hookSpecificOutput": {"hookEventName": "PostToolUse", **_DENY}}, "", 0),
            "deny-unknown-keys": (own(**_DENY, blend="green") | {"blend": "green"}, "", 0),
            "deny-after-text": (f"Checking\n{json.dumps(own(**_DENY))}", "", 0),
            "deny-as-block": (own(permissionDecision="block"), "", 0),
            "decision-deny": ({"decision": "deny", "reason": _MARK}, "", 0),
            "decision-allow": ({"decision": "allow"}, "", 0),
            "decision-ask": ({"decision": "ask"}, "", 0),
            "block-inside": (own(**block), "", 0),
            "block-without-event": (block | {"hookSpecificOutput": _DENY}, "", 0),
            "exit-2-async": ("", _MARK, 2, {"async": True}),
            "deny-async": (own(**_DENY), "", 0, {"async": True}),
            "if-own-tool": ("", _MARK, 2, {"if": "Write(made)"}),
            "if-other-tool": ("", _MARK, 2, {"if": "Edit(made)"}),
            "if-two-rules": ("", _MARK, 2, {"if": "Write(made)|Edit(made)"}),
            "if-two-rules-or": ("", _MARK, 2, {"if": "Write(made) || Edit(made)"}),
            "if-two-names": ("", _MARK, 2, {"if": "Write|Edit"}),
            "if-two-names-with-path": ("", _MARK, 2, {"if": "Write|Edit(made)"}),
            "if-expression": ("", _MARK, 2, {"if": "tool_name == 'Write'"}),
            "if-two-paths": ("", _MARK, 2, {"if": "Write(made|other)"}),
            "continue-false": ({"continue": False, "stopReason": _MARK}, "", 0),
        },
    }
    return shared | more.get(event, {})


class _Recorder:
    def __init__(self, raw_folder: str) -> None:
        self._waiting: list[Any] = []
        self._client, self._raw_folder = Client(self._model), raw_folder

    def _model(self, request: dict[str, Any]) -> dict[str, Any]:
        if not (self._waiting and request.get("tools") and _PROMPT in json.dumps(request["messages"][0])):
            return {"type": "text", "text": "ok"}
        tool, given = self._waiting.pop(0)
        return {"type": "tool_use", "id": f"call{len(self._waiting)}", "name": tool, "input": given}

    def _run(self, calls: list[Any], handlers: dict[str, Any], case: dict[str, Any]) -> dict[str, Any]:
        """The client's run, with what the hooks kept and whether the call left its file."""
        hooks = {event: [{"hooks": [{"type": "command", **fields}]}] for event, fields in handlers.items()}
        settings = {"hooks": hooks, "permissions": {"allow": ["Edit", "Write", "Skill"]}}
        files = case["files"] | {"home/.claude/settings.json": json.dumps(settings)}
        with tempfile.TemporaryDirectory(prefix="scenario") as folder:
            root = Path(folder).resolve()
            self._waiting = json.loads(json.dumps(calls).replace("{ROOT}", str(root)))
            raw = self._client.run({"prompt": _PROMPT, **case, "files": files, "execute": True}, root)
            kept = {path.stem: path.read_text(encoding="utf-8") for path in root.glob("*.kept")}
            return raw | {"kept": kept, "made": (root / "project/made").exists()}

    def inputs(self) -> dict[str, Any]:
        keep = "cat >> {ROOT}/input.kept; env | grep -o '^CLAUDE[A-Z_]*' >> {ROOT}/variables.kept"
        files = {"project/CLAUDE.md": "Warm the pot.", "project/.claude/skills/brew/SKILL.md": "Brew it."}
        handlers = {event: {"command": keep} for event in _EVENTS}
        raw = self._run(_TOUR, handlers, {"files": files, "prompt": f"/brew {_PROMPT}"})
        fields: dict[str, set[str]] = {}
        responses: dict[str, list[str]] = {}
        for sent in map(json.loads, raw["kept"]["input"].splitlines()):
            fields.setdefault(sent["hook_event_name"], set()).update(sent)
            if isinstance(sent.get("tool_response"), dict):
                responses[sent["tool_name"]] = sorted(sent["tool_response"])
        tools = next(request["tools"] for request in raw["requests"] if request.get("tools"))
        return {
            "input": {event: sorted(fields[event]) for event in sorted(fields)},
            "tool_input": {
                tool["name"]: sorted(tool["input_schema"].get("properties", ())) for tool in tools
            },
            "tool_response": responses,
            "variables": sorted(set(raw["kept"]["variables"].split())),
        }

    def effect(self, event: str, name: str, answer: Answer) -> dict[str, Any]:
        """The hook answers only once, so that a blocked turn ends."""
        output, error, code, *fields = answer
        files = {"out": output if isinstance(output, str) else json.dumps(output), "err": error}
        command = f"cd {{ROOT}}; mkdir once 2>/dev/null || exit 0; cat out; cat err >&2; exit {code}"
        handler = dict(*fields)
        calls = [_CAUSES[event]] if event in _CAUSES else []
        raw = self._run(calls, {event: {"command": command, **handler}}, {"files": files})
        if self._raw_folder:
            Path(self._raw_folder, f"{event}-{name}.log").write_text(raw["log"], encoding="utf-8")
        return {
            "event": event,
            "id": name,
            "handler": handler,
            "stdout": output,
            "stderr": error,
            "exit": code,
            "model_sees": _MARK in json.dumps([request["messages"] for request in raw["requests"]]),
            "rejected": "output validation failed" in raw["log"] or "incorrect event name" in raw["log"],
            "requests": len(raw["requests"]),
            "made": raw["made"],
        }


def serve(raw_folder: str = "") -> None:
    """One isolated run. It prints the inputs, and then a line for each answer."""
    recorder = _Recorder(raw_folder)
    print(json.dumps({"client": VERSION, **recorder.inputs()}))
    for event in _ANSWERED:
        for name, answer in answers(event).items():
            print(json.dumps(recorder.effect(event, name, answer)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--raw", type=Path, help="keep each run's debug log in this folder")
    raw = parser.parse_args().raw
    installed()
    command = [sys.executable, "-B", "-c", "import contract, sys; contract.serve(*sys.argv[1:])"]
    print(
        isolated(["env", f"PYTHONPATH={HERE}", *command, *([str(raw.resolve())] if raw else [])], ""), end=""
    )


if __name__ == "__main__":
    main()
