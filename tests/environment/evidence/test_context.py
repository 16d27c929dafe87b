import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cchealth.environment.evidence.context import (
    ContextItem,
    ContextUsage,
    NoContext,
    parse_context,
    read_context,
)

MARKDOWN = """## Context Usage

**Model:** claude-sonnet-4-5[1m]
**Tokens:** 30.5k / 1m (3%)

### Estimated usage by category

| Category | Tokens | Percentage |
|---|---|---|
| System prompt | 4.1k | 0.4% |
| MCP tools (deferred) | 900 | 0.1% |
| Skills | 2k | 0.2% |

### MCP Tools

| Tool | Server | Tokens |
|---|---|---|
| mcp__oven__heat | oven | 900 |

### Custom Agents

| Agent Type | Source | Tokens |
|---|---|---|
| kit:baker | Plugin | 40 |

### Memory Files

| Type | Path | Tokens |
|---|---|---|
| Project | /my bakery/CLAUDE.md | 1.2k |

### Skills

| Skill | Source | Tokens |
|---|---|---|
| knead | User | < 20 |
| kit:発酵 | Plugin (kit) | ~150 |
"""
SCREEN = """❯ /context all
  ⎿  Context usage
     ⛁ ⛁ ⛶ ⛶   Sonnet 4.5
     ⛶ ⛶ ⛶ ⛶   claude-sonnet-4-5[1m]
     ⛶ ⛶ ⛶ ⛶   30.5k/1m tokens (3%)
     ⛶ ⛶ ⛶ ⛶   ⛁ System prompt: 4.1k (0.4%)
     ⛶ ⛶ ⛶ ⛶   ⛁ MCP tools (deferred): 900 tokens (<0.1%)
               ⛁ Skills: 2k (0.2%)

     Auto-compact window:  auto (400k tokens)

     MCP tools · /mcp

     Loaded
     └ mcp__oven__heat: 900 tokens

     Custom agents · .claude/agents/

     Plugin
     └ kit:baker: 40 tokens

     Memory files · /memory
     └ /my bakery/CLAUDE.md: 1.2k tokens

     Skills · /skills

     User
     └ knead: < 20 tokens

     Plugin (kit)
     └ kit:発酵: ~150 tokens
"""
USAGE = {
    "model": "claude-sonnet-4-5[1m]",
    "total_tokens": 30500,
    "raw_max_tokens": 1000000,
    "categories": [
        {"id": "system_prompt", "name": "System prompt", "tokens": 4100},
        {"id": "mcp_tools_deferred", "name": "MCP tools (deferred)", "tokens": 900},
        {"id": "skills", "name": "Skills", "tokens": 2000},
    ],
    "mcp_tools": [{"name": "mcp__oven__heat", "server_name": "oven", "tokens": 900}],
    "memory_files": [{"path": "/my bakery/CLAUDE.md", "type": "Project", "tokens": 1200}],
    "agents": [{"agent_type": "kit:baker", "source": "plugin", "tokens": 40}],
    "skills": [
        {"name": "knead", "source": "userSettings", "tokens": 10},
        {"name": "kit:発酵", "source": "plugin", "tokens": 150},
    ],
}
EVENTS = [{"type": "system"}, {"type": "assistant", "context_usage": USAGE}, {"result": MARKDOWN}]
EXPECTED = ContextUsage(
    "json",
    "claude-sonnet-4-5[1m]",
    30_500,
    {"system_prompt": 4100, "mcp_tools_deferred": 900, "skills": 2000},
    (ContextItem("knead", 10), ContextItem("kit:発酵", 150)),
    (ContextItem("kit:baker", 40),),
    (ContextItem("/my bakery/CLAUDE.md", 1200),),
    (ContextItem("mcp__oven__heat", 900, "oven"),),
    1_000_000,
)
ON_SCREEN = EXPECTED._replace(form="screen")
FORMS = {
    "markdown": (MARKDOWN, EXPECTED._replace(form="markdown")),
    "screen": (SCREEN, ON_SCREEN),
    "object": (json.dumps(USAGE, indent=2), EXPECTED),
    "fenced": (f"```json\n{json.dumps(USAGE)}\n```", EXPECTED),
    "stream": ("a warning\n" + "\n".join(map(json.dumps, EVENTS)) + '\n{"cut', EXPECTED),
    "array": (json.dumps(EVENTS, indent=1), EXPECTED),
    "result": (json.dumps(EVENTS[-1]), EXPECTED._replace(form="markdown")),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_form_however_saved(form, encoding, line_end):
    text, expected = FORMS[form]
    assert parse_context(text.replace("\n", line_end).encode(encoding)) == expected


@pytest.mark.parametrize("form", ["markdown", "screen", "object"])
@pytest.mark.parametrize("space", ["\xa0", "\x1b[0m \x1b[38;5;248m", "\x1b[17G", "\x1b]0;title\x07 "])
def test_odd_spaces_and_terminal_codes(form, space):
    text, expected = FORMS[form]
    assert parse_context(text.replace(" ", space)) == expected


@pytest.mark.parametrize(
    ("shown", "tokens"), [("6,5k", 6500), ("12,345", 12345), ("1.5M", 1_500_000), ("0", 0), ("2.3k", 2300)]
)
def test_amounts(shown, tokens):
    assert parse_context(f"System prompt: {shown} (3%)").categories == {"system_prompt": tokens}


def test_an_on_demand_tool_is_unknown_not_zero():
    usage = parse_context(SCREEN.replace("heat: 900 tokens", "heat"))
    assert usage.mcp_tools == (ContextItem("mcp__oven__heat", None, "oven"),)


def test_the_last_output_counts_and_the_conversation_is_left_out():
    paste = f"{SCREEN.replace('4.1k', '9k')}\nMARKER: 5k (1%)\n{SCREEN}\n❯ hi\n└ MARKER: 3 tokens"
    assert parse_context(paste) == ON_SCREEN


@pytest.mark.parametrize(
    "paste", ["", "MARKER", b"\x00\xff\xfe", "{}", '{"categories": 3}', "| MARKER | 3 |", "[" * 50_000]
)
def test_anything_else_is_a_note_that_quotes_nothing(paste):
    result = parse_context(paste)
    assert isinstance(result, NoContext)
    assert "not /context output" in result.note and "MARKER" not in result.note


def test_files(tmp_path):
    path = tmp_path / "context.txt"
    assert "cannot read" in read_context(str(path)).note
    path.write_text(SCREEN, encoding="utf-16")
    assert read_context(str(path)) == ON_SCREEN


def assert_sound(result):
    if isinstance(result, ContextUsage):
        assert all(type(tokens) is int and tokens >= 0 for tokens in result.categories.values())
        assert all(item.name for item in result.skills + result.agents + result.memory_files)
    else:
        assert result.note


@given(
    st.sampled_from([text for text, _ in FORMS.values()]),
    st.lists(st.tuples(st.integers(0, 900), st.integers(0, 30), st.text('|:.,019km~<(%)\n\x1b[{}" ٣K'))),
)
def test_damaged_pastes_never_raise(text, edits):
    for start, length, inserted in edits:
        text = text[:start] + inserted + text[start + length :]
    assert_sound(parse_context(text))


@given(
    st.sampled_from(sorted(USAGE)),
    st.recursive(
        st.none() | st.booleans() | st.floats() | st.integers() | st.just("System prompt") | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["name", "tokens", "source"]), inner),
    ),
)
def test_wrongly_typed_json_never_raises(key, value):
    assert_sound(parse_context(json.dumps(USAGE | {key: value})))
