"""Each recorded fault is flagged on its culprit by the right rule, and nothing else raises an alarm."""

from pathlib import Path

import pytest
from scenario import lay_out, portable, read_cases

from cchealth import check

CASES = [
    c for c in read_cases(sorted(Path(__file__).parents[2].glob("oracle/cases/*.jsonl"))) if "verdict" in c
]
# The recorded faults that each rule reports. A new recording of a fault is added here.
FAULTS = {
    "agent-not-loaded": ["agent-no-name", "agent-no-description", "agent-colon-in-name"],
    "agent-tools-key": ["agent-allowed-tools-key"],
    "broken-link": ["skill-dangling-link"],
    "description-cut": ["frontmatter-over-entry-cap"],
    "duplicate-key": ["frontmatter-duplicate-key"],
    "file-name": ["skill-lowercase-file"],
    "frontmatter-cut": ["frontmatter-hash-in-value", "frontmatter-dashes-in-value"],
    "frontmatter-lost": [
        "frontmatter-blank-first-line",
        "frontmatter-text-after-quote",
        "frontmatter-open-quote",
        "frontmatter-colon-in-continuation",
        "frontmatter-flush-continuation",
        "frontmatter-unclosed",
        "frontmatter-colon-and-broken",
        "agent-examples-block",
        "plugin-agent-no-frontmatter",
    ],
    "hook-event": ["hooks-unknown-event"],
    "hook-handler": ["hooks-no-type"],
    "hook-matcher": ["hooks-matcher-misses"],
    "hook-shape": ["hooks-matcher-array", "hooks-flat-entry", "hooks-plugin-array"],
    "hooks-unread": ["hooks-standalone-file"],
    "hooks-unwrapped": ["hooks-plugin-unwrapped"],
    "ignored-field": ["frontmatter-triggers-key"],
    "import-not-loaded": ["memory-import-depth"],
    "invalid-json": ["plugin-trailing-comma", "hooks-settings-comment", "hooks-settings-trailing-comma"],
    "invalid-manifest": ["plugin-agents-path-is-folder", "plugin-path-without-dot"],
    "invalid-setting": ["hooks-settings-wrong-type-elsewhere"],
    "left-out-of-plugin": ["plugin-commands-path-replaces"],
    "mcp-server": ["mcp-url-without-type"],
    "mcp-unread": ["mcp-wrong-places", "mcp-servers-key"],
    "misplaced-component": [
        "skill-flat-file",
        "skill-grouped-folder",
        "plugin-inside-manifest-folder",
        "plugin-grouped-skill",
    ],
    "misspelt-key": [
        "frontmatter-capital-key",
        "frontmatter-when-to-use-hyphens",
        "frontmatter-manual-only-underscores",
    ],
    "no-description": [
        "frontmatter-list-description",
        "frontmatter-empty-file",
        "frontmatter-empty-description",
        "plugin-skill-no-description",
    ],
    "plugin-path": ["plugin-path-missing"],
    "rule-scope-key": ["memory-rules"],
    "shadowed": ["skill-shadows-command"],
    "wrong-encoding": ["frontmatter-latin1"],
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_verdict(case, tmp_path):
    lay_out(case, tmp_path)
    findings = check(tmp_path / case.get("plugin_dirs", ["project"])[0]).findings
    serious = [finding for finding in findings if finding.severity != "info"]
    if case["verdict"] == "fault":
        fired = {finding.rule for finding in serious if portable(finding.path, tmp_path) in case["culprit"]}
        assert fired
        assert fired == {rule for rule, names in FAULTS.items() if case["id"] in names}
    else:
        assert [f for f in serious if case["verdict"] == "clean" or f.severity == "error"] == []
