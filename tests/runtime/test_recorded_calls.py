"""`would` against every recorded call of the client."""

import re
from itertools import pairwise

import pytest
from calls import CALL_FILES, calls_in
from scenario import DEFAULT_MODEL, environment, lay_out, read_cases

import cchealth

# Each is in docs/would.md.
DIFFERENCES = {
    ("forms-allowed", "tea 'a"),
    ("programs-allowed-2", "set --version"),
    ("pattern-allow-5", "tea * "),
    ("pattern-allow-11", "timeout 5 tea a"),
}
# How often the answer is `unknown` where the client had one.
MOST_UNKNOWN = {"mixed": 9, "paths": 1, "programs": 36, "shell": 96}


def answers(case, root):
    cwd, variables = lay_out(case, root), environment(case, root)
    flags = dict(pairwise(case.get("flags", [])))
    return cchealth.would(
        *calls_in(case, root),
        project=cwd,
        permission_mode=case.get("mode"),
        run_hooks=case.get("run_hooks", False),
        model=case.get("model", DEFAULT_MODEL),
        plugin_dirs=[root / folder for folder in case.get("plugin_dirs", [])],
        settings=flags.get("--settings", "").replace("{ROOT}", str(root)),
        add_dirs=[root / folder for folder in case.get("add_dirs", [])],
        machine=cchealth.Machine(variables["HOME"], str(root / "managed"), variables, 0),
    ).calls


@pytest.mark.parametrize("path", CALL_FILES, ids=lambda path: path.stem)
def test_would_equals_the_client(path, tmp_path_factory):
    wrong, unknown = [], 0
    for case in read_cases([path]):
        root = tmp_path_factory.mktemp("scenario").resolve()
        for answer, expected in zip(answers(case, root), case["expected"], strict=True):
            commands = " ".join(hook.command for hook in answer.hooks if hook.event == "PreToolUse")
            ours = {"decision": answer.decision, "hooks": sorted(set(re.findall(r"(\w+)\.hook", commands)))}
            if ours == expected or (case["id"], answer.subject) in DIFFERENCES:
                continue
            if ours == expected | {"decision": "unknown"}:
                unknown += 1
            else:
                wrong.append(f"{case['id']}: {answer.tool}({answer.subject}): {ours}, not {expected}")
    assert wrong == []
    assert unknown <= MOST_UNKNOWN.get(path.stem, 0)
