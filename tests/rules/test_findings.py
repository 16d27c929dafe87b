"""A finding's range and arguments."""

import pytest
from fake_secrets import TOKENS
from trees import agent, build, skill

from cchealth import check

BREW = ".claude/skills/brew/SKILL.md"
SETTINGS = ".claude/settings.json"
# The file, its text, the range's text, and the arguments.
CASES = {
    "key": (BREW, skill(more="Model: opus\n"), "Model", {"field": "Model", "meant": "model"}),
    "key with its value": (BREW, skill(more="context: Fork # why\n"), "context: Fork", {"field": "context"}),
    "value after wide letters": (BREW, skill(more="model: sonet\n", description="🍵"), "model: sonet", None),
    "key of a block": (".claude/agents/a.md", agent(more="tools:\n  Read: true\n"), "tools", None),
    "repaired line": (BREW, skill(more="context: a: b\n"), "context: a: b", None),
    "comment": (BREW, skill("Brews #tea now"), "#tea now", {"field": "description"}),
    "mention": (BREW, skill(body="🍵 See [it](references/cups.md) now."), "references/cups.md", None),
    "variable": (BREW, skill(body="Brew ${ARGUMENTS} now."), "${ARGUMENTS}", {"variable": "${ARGUMENTS}"}),
    "JSON key": (SETTINGS, '{"deny": ["Read(a)"]}', '"deny"', {"field": "deny"}),
    "JSON value": (SETTINGS, '{"env": 3, "a": 1}', '"env": 3', {"cause": "settings-type", "key": ("env",)}),
    "JSON item": (SETTINGS, '{"permissions": {"deny": ["Bash", "Read()"]}}', '"Read()"', None),
    "only a start": (SETTINGS, '{"a": 1 // one\n}', "// one", None),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", CASES)
def test_range_and_arguments(name, newline, tmp_path):
    path, text, marked, arguments = CASES[name]
    result = check(build(tmp_path, {path: text.replace("\n", newline).encode()}))
    (finding,) = (f for f in result.findings if f.rule != "frontmatter-repaired")
    assert finding.end_line == finding.line
    assert text.split("\n")[finding.line - 1][finding.column - 1 : finding.end_column - 1] == marked
    assert finding.end_column - finding.column == len(marked)
    assert arguments in (None, finding.arguments)


def test_identity_leaves_out_the_position_in_a_list(tmp_path):
    found = check(
        build(tmp_path, {SETTINGS: {"permissions": {"deny": ["Read()", "Read()", "Edit()"]}}})
    ).findings
    assert found[0].identity == found[1].identity != found[2].identity
    assert len(set(found)) == 3


def test_arguments_hold_no_secret(tmp_path):
    result = check(build(tmp_path, {SETTINGS: {"enabledPlugins": {TOKENS[0]: True}}}))
    assert result.findings[0].arguments
    assert TOKENS[0][-12:] not in repr(result.findings)
