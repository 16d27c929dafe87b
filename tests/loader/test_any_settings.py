"""No value under any key of the sweep brings out a bug in the loader, in whichever file it stands."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sweep import KEYS_FILE, filled
from trees import agent, build, hooks, skill, workflow

import cchealth

FILES = [row["file"] for row in json.loads(KEYS_FILE.read_bytes())["values"]]
WORDS = st.sampled_from(
    ["", "*", "(", "!", "/", "~/", "kit@shop", "taster", "opus", "true", "Read(", "://", "\0"]
)
KEYS = st.sampled_from(["source", "path", "serverUrl", "serverCommand", "url", "options", "kit@shop", "shop"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("any").resolve()
    shop = {"source": {"source": "directory", "path": str(root / "shop")}}
    files = {
        "home/.claude/settings.json": {
            "extraKnownMarketplaces": {"shop": shop},
            "enabledPlugins": {"kit@shop": True},
        },
        "shop/.claude-plugin/marketplace.json": {
            "name": "shop",
            "owner": {"name": "o"},
            "plugins": [{"name": "kit", "source": "./kit"}],
        },
        "shop/kit/hooks/hooks.json": hooks(),
        "shop/kit/workflows/all.js": workflow(),
        "project/.claude/skills/brew/SKILL.md": skill(),
        "project/.claude/agents/taster.md": agent(),
        "project/.mcp.json": {
            "mcpServers": {"a": {"command": "a"}, "b": {"type": "http", "url": "https://b.invalid"}}
        },
        "project/CLAUDE.md": "Brew.",
    }
    return build(root, files)


@settings(max_examples=max(settings().max_examples, 150))
@given(st.sampled_from(FILES), VALUES, st.booleans())
def test_any_value_loads_or_is_skipped(root, file, value, is_managed):
    text = json.dumps(filled(file, value))
    build(root, {"managed/managed-settings.json": text if is_managed else "{}"})
    machine = cchealth.Machine(str(root / "home"), str(root / "managed"), {}, 0)
    result = cchealth.loaded(root / "project", settings=None if is_managed else text, machine=machine)
    assert [skip for skip in result.skipped if skip.cause == "failed"] == []
