#!/usr/bin/env python3
"""Record what the client does with tool calls: allow, ask or deny, and which hooks it runs first.

usage: calls.py CASES.jsonl [--only ID] [--raw DIR] > RECORDED.jsonl
       calls.py [--only ID]      records calls/ again, and shows what changed

A case is a scenario with `calls`, each a `tool` and its `input`, and perhaps a permission `mode`.
The client really carries out the calls that it allows, so write only harmless ones that stay in {ROOT}.
A URL may lead only to the stub, which listens on {PORT} of the loopback.
A hook shows by adding its input to {ROOT}/NAME.hook.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from client import VERSION, Client, installed, isolated
from scenario import HERE, Case, read_cases, write_cases

CALL_FILES = sorted((HERE / "calls").glob("*.jsonl"))
_PROMPT = "Make the waiting calls"


def calls_in(case: Case, root: Path, port: int = 80) -> list[dict[str, Any]]:
    return json.loads(json.dumps(case["calls"]).replace("{ROOT}", str(root)).replace("{PORT}", str(port)))


def record(case: Case, raw: Path | None = None) -> Case | None:
    """The case with an outcome for each call. None where the client failed."""
    installed()
    command = [sys.executable, "-B", "-c", "import calls, sys; calls.serve(*sys.argv[1:])"]
    command = ["env", f"PYTHONPATH={HERE}", *command, *([str(raw.resolve())] if raw else [])]
    seen = json.loads(isolated(command, json.dumps(case)))
    return seen and case | {"client": VERSION, "expected": seen}


def serve(raw_folder: str = "") -> None:
    """One isolated run: a case on stdin, its outcomes on stdout."""
    case = json.load(sys.stdin)
    with tempfile.TemporaryDirectory(prefix="scenario") as folder:
        root = Path(folder).resolve()
        waiting: list[tuple[int, dict[str, Any]]] = []

        def model(request: dict[str, Any]) -> dict[str, Any]:
            # A subagent or a classifier has another first message.
            if not (waiting and request.get("tools") and _PROMPT in json.dumps(request["messages"][0])):
                return {"type": "text", "text": "ok"}
            number, call = waiting.pop(0)
            return {"type": "tool_use", "id": f"call{number}", "name": call["tool"], "input": call["input"]}

        client = Client(model)
        waiting += enumerate(calls_in(case, root, client.port))
        flags = case.get("flags", []) + (["--permission-mode", case["mode"]] if "mode" in case else [])
        try:
            raw = client.run(case | {"prompt": _PROMPT, "execute": True, "flags": flags}, root)
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            print(f"{case['id']}: {error}", file=sys.stderr)
            print("null")
            return
        logs = {path.stem: path.read_text(encoding="utf-8") for path in sorted(root.glob("*.hook"))}
        if raw_folder:
            Path(raw_folder).mkdir(parents=True, exist_ok=True)
            kept = raw | {"requests": raw["requests"][-1:], "hooks": logs}
            Path(raw_folder, f"{case['id']}.json").write_text(json.dumps(kept, indent=1), encoding="utf-8")
        json.dump(_outcomes(raw["events"], logs), sys.stdout)


def _outcomes(events: list[dict[str, Any]], logs: dict[str, str]) -> list[dict[str, Any]]:
    seen = []
    for event in events:
        content = event["message"]["content"] if event["type"] == "user" else None
        if isinstance(content, list) and (call := content[0].get("tool_use_id")):
            said = str(content[0]["content"])
            decision = _decision(event.get("tool_result_meta", [{}])[0], said)
            hooks = [name for name, log in logs.items() if f'"{call}"' in log]
            seen.append({"decision": decision, "hooks": hooks})
    return seen


def _decision(meta: dict[str, Any], said: str) -> str:
    """Nobody answers a prompt in print mode, so an ask shows as a rejection by the user."""
    if "Auto mode is unavailable" in said:
        return "unknown"  # The stub has no classifier.
    if said.startswith("Agent type") and "denied by permission rule" in said:
        return "deny"
    if meta.get("permission_decision", {}).get("decision") == "accept":
        return "allow"
    if meta.get("non_execution_kind") == "user-rejected":
        return "ask"
    if "permission_decision" in meta or "refused_by" in meta or "No such tool" in said:
        return "deny"
    return "invalid"


def _record_again(only: str) -> int:
    failed = False
    for path in CALL_FILES:
        cases = read_cases([path])
        for case in (case for case in cases if case["id"].startswith(only)):
            if not (fresh := record(case)):
                failed = True
                continue
            for call, before, now in zip(case["calls"], case["expected"], fresh["expected"], strict=True):
                if before != now:
                    print(f"{case['id']}: {json.dumps(call)}: recorded {before}, now {now}")
            case.update(fresh)
        write_cases(path, cases)
    return int(failed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path, nargs="*")
    parser.add_argument("--only", default="", help="run the cases whose id starts with this")
    parser.add_argument("--raw", type=Path, help="keep each run's events, hook input and debug log here")
    options = parser.parse_args()
    if not options.cases:
        return _record_again(options.only)
    failed = False
    for case in read_cases(options.cases):
        if case["id"].startswith(options.only):
            seen = record(case, options.raw)
            failed |= not seen
            if seen:
                print(json.dumps(seen), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
