"""No text and no position makes the server's work fail. The worker would hide that, so it is left out."""

import gc
import json
from concurrent.futures import Future

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.lsp.server import LanguageServer
from trees import Link, build, hooks, skill

from cchealth.client.versions import NEWEST
from cchealth.model.session import Machine
from cchealth.server.actions import code_actions
from cchealth.server.hover import _meanings
from cchealth.server.lookups import Lookup
from cchealth.server.positions import EditorText
from cchealth.server.protocol import ForgetfulProtocol
from cchealth.server.publisher import OpenFile, Publisher
from cchealth.server.sections import FieldSection
from cchealth.server.workspace import Workspace
from cchealth.syntax.source import Source

HOOKS = '{"hooks": {"PreToolUse": [{"matcher": "bash", "hooks": [{"type": "command", "command": "./a"}]}]},}'
FILES = {
    ".claude/skills/tea/SKILL.md": "---\ndescription: Tea: 🍵\nallowed-tools:\n  - Read\nhooks:\n  Stop:\n"
    "    - hooks:\n      - type: command\nagent: taster\n---\nRun /tea on [this](references/a%20b.md).\n",
    ".claude/agents/taster.md": "---\r\nname: taster\r\ndescription: |\r\n  Sip\r\nTools: [Read]\r\n---\r\n",
    ".claude/settings.json": HOOKS,
    ".mcp.json": '{"mcpServers": {"a": {"type": "http", "url": "${A}", "headers": {"b": "\\"c"}}}}',
    "kit/.claude-plugin/plugin.json": '{"name": "kit", "agents": ["agents"], "userConfig": {"a": {"b": 1}}}',
}
KEYSTROKES = st.lists(
    st.sampled_from([*"\"'{}[],:-/\\ \t\r\n\0%a🍵\ud83c\ufeff\u2028", "---", "%00"]), max_size=4
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return build(tmp_path_factory.mktemp("typing"), FILES)


def publisher_for(path, text):
    sent = []
    publisher = Publisher(Workspace(NEWEST, Machine.current(), pytest.fail), sent.append)
    publisher.edit(str(path), OpenFile(path.as_uri(), 1), text)
    publisher.catch_up()
    return publisher, sent


@settings(max_examples=settings.default.max_examples // 2)
@given(st.sampled_from(list(FILES)), st.integers(0, 160), st.sampled_from([0, 1, 5, 999]), KEYSTROKES)
def test_any_half_typed_text(root, name, at, deleted, keys):
    before = FILES[name][:at] + "".join(keys)
    publisher, sent = publisher_for(path := root / name, before + FILES[name][at + deleted :])
    publisher.on_pause(lambda: False)
    text = publisher.text(str(path))
    for found in (each for params in sent if params.uri == path.as_uri() for each in params.diagnostics):
        assert found.code != "rule-failed"
        assert found.range.start <= found.range.end <= text.position(len(text.text))
    cursor = text.position(min(len(before), len(text.text)))
    lookup = Lookup(publisher, str(path), cursor)
    lookup.hover(), lookup.definition()
    for item in lookup.completion():
        span = item.text_edit.range
        assert span.start <= cursor <= span.end
        assert span.start.line == span.end.line
    document = types.TextDocumentIdentifier(path.as_uri())
    params = types.CodeActionParams(document, types.Range(cursor, cursor), types.CodeActionContext([]))
    for action in code_actions(publisher, str(path), params, types.WorkspaceEditClientCapabilities()):
        assert action.edit.changes


@settings(max_examples=50)
@given(st.text("a\r\né🍵\u2028\f", max_size=12), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_offsets_and_positions_agree(typed, encoding):
    text = EditorText(Source("a", typed.encode()), encoding)
    for offset in range(len(typed) + 1):
        if typed[max(0, offset - 1) : offset + 1] != "\r\n":
            assert text.offset(text.position(offset)) == offset


def test_an_interrupted_sweep_keeps_the_findings_and_is_made_again(root):
    publisher, sent = publisher_for(root / ".claude/agents/taster.md", "---\nname: taster\n---\n")
    publisher.on_pause(lambda: True)
    assert [bool(params.diagnostics) for params in sent] == [True]
    publisher.on_pause(lambda: False)
    assert (root / ".claude/settings.json").as_uri() in [params.uri for params in sent]


def test_a_keystroke_loads_only_the_open_skill_again_and_each_link_to_it(tmp_path):
    tea, mate, alias = (f".claude/skills/{name}/SKILL.md" for name in ("tea", "mate", "alias"))
    build(tmp_path, {tea: skill(), mate: skill("Pours mate"), alias: Link("../tea/SKILL.md")})
    publisher, _ = publisher_for(path := tmp_path / tea, skill())
    publisher.on_pause(lambda: False)

    def skills_after(text):
        publisher.edit(str(path), OpenFile(path.as_uri(), 2), text)
        return {item.name: item for item in publisher.workspace.around(str(path)).context().inventory.skills}

    before, after = skills_after(skill("One")), skills_after(skill("Two"))
    assert (after["tea"].description, after["alias"].description) == ("Two", "Two")
    assert after["mate"] is before["mate"]


def test_the_users_own_settings_are_not_taken_for_a_projects(home, tmp_path):
    own = hooks('"$CLAUDE_PROJECT_DIR"/lint.sh') | {"env": {"ANTHROPIC_BASE_URL": "https://example.invalid"}}

    def rules_in(folder):
        path = build(folder, {".claude/settings.json": own}) / ".claude/settings.json"
        _, [params] = publisher_for(path, json.dumps(own))
        return sorted(found.code for found in params.diagnostics)

    assert rules_in(tmp_path) == ["api-redirect", "hook-script-missing"]
    assert rules_in(home) == []


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_a_wrong_encoding_is_found_although_the_editor_hides_it(tmp_path, encoding):
    text = "---\ndescription: Brews thé\n---\nBoil.\n"
    build(tmp_path, {"tea/SKILL.md": text.encode(encoding)})
    _, [params] = publisher_for(tmp_path / "tea/SKILL.md", text)
    assert "wrong-encoding" in [found.code for found in params.diagnostics]


def test_nothing_is_kept_of_a_notification():
    def futures():
        gc.collect()
        return sum(type(each) is Future for each in gc.get_objects())

    server = LanguageServer("test", "1", protocol_cls=ForgetfulProtocol)
    before = futures()
    for _ in range(50):
        server.protocol.handle_message(types.SetTraceNotification(types.SetTraceParams(types.TraceValue.Off)))
    assert futures() <= before


def test_each_meaning_is_of_a_field_that_the_client_has():
    for section, sentences in _meanings().items():
        for *keys, key in (dotted.split(".") for dotted in sentences):
            assert key in FieldSection(section, tuple(keys)).fields(NEWEST), (section, key)
