#!/usr/bin/env python3
"""Record a version of the client, and show where it differs from the newest one.

usage: [CLIENT_VERSION=2.1.400] rerecord.py [--only ID]

Its measured facts go into src/cchealth/client/versions.json, which is all that cchealth needs to follow it.
The newest version's results stand in cases/, and the differences of the others in versions/.
"""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any

from client import VERSION
from compare import differences
from observe import observe, recorded
from other_versions import FACTS_FILE, Result, own_part, results_of, version_files, write_facts, write_results
from scenario import BUNDLED_FILE, CASE_FILES, Case, read_cases, write_cases
from version_facts import measured

from cchealth.client.versions import NEWEST, nearest, position


def store_facts(facts: dict[str, dict[str, Any]]) -> None:
    """What isn't measured, such as how files are read, carries over from the nearest version."""
    entries = json.loads(FACTS_FILE.read_bytes())
    before = entries[neighbour := nearest(VERSION).version]
    for group, values in facts.items():
        for key, value in values.items():
            if (old := before.get(group, {}).get(key)) != value:
                print(f"{group}.{key}: {old} on {neighbour}, now {value}")
    merged = {group: before.get(group, {}) | facts.get(group, {}) for group in before | facts}
    write_facts(entries | {VERSION: merged})


def store_bundled(listing: dict[str, Any], agents: list[str]) -> None:
    content = {
        "client": VERSION,
        "about": "Width of each bundled skill's whole entry, in listing order. Line breaks have no width.",
        "skills": listing["bundled_widths"],
        "can_lose_description": listing["bundled_that_compete"],
        "kept_by_disableBundledSkills": listing["bundled_that_stay"],
        "agents": agents,
    }
    BUNDLED_FILE.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def store_results(fresh: dict[str, Result], *, is_newest: bool) -> None:
    files = {path: read_cases([path]) for path in CASE_FILES}
    cases = {case["id"]: case for group in files.values() for case in group}
    others = {version: results_of(version, cases) for version in version_files()}
    if not is_newest:
        others[VERSION] = others.get(VERSION, {}) | fresh
    else:
        for name, result in fresh.items():
            case = cases[name]
            if "expected" in case and case.get("client", VERSION) != VERSION:
                others.setdefault(case["client"], {})[name] = case["expected"]
            case |= {"client": VERSION, "expected": result}
        for path, group in files.items():
            write_cases(path, group)
    for version, results in others.items():
        write_results(version, results, cases)


def record(chosen: list[Case], bundled: dict[str, int]) -> dict[str, Result]:
    fresh, changed = {}, 0
    for case, seen in zip(chosen, observe(chosen), strict=True):
        if seen:
            result = fresh[case["id"]] = own_part(recorded(case, seen)["expected"], bundled)
            is_known, any_order = "expected" in case, case.get("any_order", False)
            lines = differences(case["expected"], result, "now", any_order=any_order) if is_known else ["new"]
            changed += bool(lines)
            for line in lines:
                print(f"{case['id']}: {line}")
    print(f"{len(chosen)} scenarios on {VERSION}: {changed} changed, {len(chosen) - len(fresh)} failed")
    return fresh


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", help="record the cases whose id starts with this")
    only = parser.parse_args().only
    is_newest = position(VERSION) >= position(NEWEST.version)
    if only and is_newest and NEWEST.version != VERSION:
        parser.error("A version that becomes the newest must run every scenario.")

    facts, agents = measured()
    store_facts(facts)
    if is_newest:
        store_bundled(facts["listing"], agents)
    cases = [case for case in read_cases(CASE_FILES) if case["id"].startswith(only)]
    chosen = [case for case in cases if is_newest or "expected" in case]
    fresh = record(chosen, facts["listing"]["bundled_widths"])
    store_results(fresh, is_newest=is_newest)
    print("Run `pytest tests/loader/test_recordings.py tests/client`: a failure is behaviour that moved.")
    # An older client may refuse a scenario, as for a flag that it lacks.
    return 1 if is_newest and len(fresh) < len(chosen) else 0


if __name__ == "__main__":
    sys.exit(main())
