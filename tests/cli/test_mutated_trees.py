"""Whatever is spliced into a project's files, no command and no rule fails, and fixes come to rest."""

import json
import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st
from trees import agent, build, cli, hooks, skill

import cchealth

BODY = "# Tea\n\nSee [notes](notes.md).\n\n```bash\nscripts/brew.sh $1\n```\n"
FILES = {
    ".claude/skills/brew/SKILL.md": skill("Use when: asked", "when-to-use: x\nallowed-tools: [read]\n", BODY),
    ".claude/agents/taster.md": agent(more="tools: Read, grep\nmodel: Opus\n"),
    ".claude/settings.json": json.dumps(
        {**hooks("$CLAUDE_PROJECT_DIR/a.sh", "PreToolUse", "bash"), "permissions": {"allow": ["Bash(ls:*)"]}}
    ),
    ".mcp.json": '{"mcpServers": {"a": {"command": "npx", "args": ["x"],}}}',
    "CLAUDE.md": "---\npaths: a/*\n---\nSee @notes.md <!-- c -->\n",
    "kit/.claude-plugin/plugin.json": '{"name": "kit", "skills": "skills", "hooks": "./hooks.json"}',
}
PIECES = [
    *"\"'[]{}:,#|>*&!`$@/ \t\r\n\0é茶\ufeff\u2028",
    "---\n",
    "\\",
    "\\u0000",
    "\\ud800",
    "null",
    "- ",
    "${",
    "//",
]
SPLICES = st.tuples(
    st.sampled_from(list(FILES)), st.integers(0, 200), st.integers(0, 6), st.sampled_from(PIECES)
)


@settings(max_examples=settings().max_examples // 4)
@given(st.lists(SPLICES, min_size=4, max_size=12))
def test_nothing_fails(splices):
    files = dict(FILES)
    for name, position, cut, piece in splices:
        start = position % len(files[name])
        files[name] = files[name][:start] + piece + files[name][start + cut :]
    with tempfile.TemporaryDirectory() as root:
        build(root, files)
        for command in ("check", "loaded", "env", "assess"):
            run = cli(command, "--format", "json", cwd=root)
            assert run.code < 2 and "bug in cchealth" not in run.out
        assert not cchealth.fix(root, unsafe=True).failures
        assert not cchealth.fix(root, unsafe=True, write=False).fixed
