#!/usr/bin/env python3
"""Record every scenario and bundled.json again, and show what the client now does differently.

usage: [CLIENT_VERSION=2.1.400] rerecord.py [--only ID]
"""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any

from client import VERSION
from compare import differences
from observe import observe, recorded
from scenario import BUNDLED_FILE, CASE_FILES, read_cases, write_cases
from wcwidth import wcswidth


def bundled_now() -> dict[str, Any]:
    whole, squeezed, switched_off = observe(
        [
            {"id": "empty"},
            {"id": "no-room", "env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "1"}},
            {"id": "switched-off", "env": {"CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1"}},
        ]
    )
    if not (whole and squeezed and switched_off):
        sys.exit("The client doesn't start in an empty project.")
    lines = {name: f"- {name}: {text}".replace("\n", "") for name, text in whole["skills"].items()}
    return {
        "client": VERSION,
        "about": "Width of each bundled skill's whole entry, in listing order. Line breaks have no width.",
        "skills": {name: wcswidth(line) for name, line in lines.items()},
        "can_lose_description": [name for name, text in squeezed["skills"].items() if not text],
        "kept_by_disableBundledSkills": list(switched_off["skills"]),
        "agents": list(whole["agents"]),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", help="record the cases whose id starts with this")
    only = parser.parse_args().only

    before, now = json.loads(BUNDLED_FILE.read_bytes()), bundled_now()
    for key in now:
        if key != "about" and before.get(key) != now[key]:
            print(f"bundled.json {key}: recorded {before.get(key)}, now {now[key]}")
    BUNDLED_FILE.write_text(json.dumps(now, indent=2) + "\n", encoding="utf-8")

    total = changed = failed = 0
    for path in CASE_FILES:
        cases = {case["id"]: case for case in read_cases([path])}
        chosen = [case for case in cases.values() if case["id"].startswith(only)]
        for case, seen in zip(chosen, observe(chosen), strict=True):
            total += 1
            if not seen:
                failed += 1
                continue
            fresh = cases[case["id"]] = recorded(case, seen)
            lines = differences(case["expected"], fresh["expected"], "now") if "expected" in case else ["new"]
            changed += bool(lines)
            for line in lines:
                print(f"{case['id']}: {line}")
        write_cases(path, cases.values())
    print(f"{total} scenarios on {VERSION}: {changed} changed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
