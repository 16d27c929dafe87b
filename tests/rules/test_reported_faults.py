"""Silent faults of skills, agents, rules and servers, each beside a sound twin."""

import pytest
from trees import agent, build, skill

from cchealth import check

PLUGIN = {".claude-plugin/plugin.json": {"name": "tea", "version": "1.0.0"}}
BREW, RULE = ".claude/skills/brew/SKILL.md", ".claude/rules/pot.md"
FENCE = "\n\n```markdown\nLevel: !`gauge`\n```\n"


def server(path):
    return {".mcp.json": {"mcpServers": {"kettle": {"command": "node", "args": [path]}}}, "s.js": ""}


def delegating(name):
    return {
        **PLUGIN,
        "agents/taster.md": agent(),
        "skills/a/SKILL.md": skill(body=f"Delegate to the `{name}` agent."),
    }


@pytest.mark.parametrize(
    ("faulty", "sound", "rule", "severity"),
    [
        (
            {BREW: skill(body="For example:" + FENCE)},
            {BREW: skill(body="Report:" + FENCE)},
            "example-runs",
            "warning",
        ),
        (
            {BREW: "\n" + skill().replace("---\n", "---\n# mine\nversion: 1\n", 1)},
            {BREW: skill()},
            "frontmatter-lost",
            "error",
        ),
        (
            {RULE: "---\npaths: []\n---\nPour."},
            {RULE: "---\npaths: [a]\n---\nPour."},
            "rule-scope-key",
            "info",
        ),
        (
            {RULE: "---\nalwaysApply: false\n---\nPour."},
            {RULE: "---\nalwaysApply: true\n---\nPour."},
            "rule-scope-key",
            "info",
        ),
        (
            PLUGIN | server("${CODEX_PLUGIN_ROOT}/s.js"),
            server("${CLAUDE_PLUGIN_ROOT}/s.js"),
            "mcp-variable",
            "warning",
        ),
        (server("${workspaceFolder}/s.js"), server("s.js"), "mcp-variable", "warning"),
        (server("s.js") | {"s.js": "require('./pot')"}, {"pot.js": ""}, "script-import", "error"),
        (delegating("reviewer"), delegating("taster"), "missing-component", "info"),
    ],
)
def test_the_fault_is_found_and_its_cure_is_quiet(tmp_path, faulty, sound, rule, severity):
    assert [(each.rule, each.severity) for each in check(build(tmp_path, faulty)).findings] == [
        (rule, severity)
    ]
    assert not check(build(tmp_path, sound)).findings
