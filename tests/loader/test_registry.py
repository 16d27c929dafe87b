"""The client's records of plugins, when they are damaged."""

import pytest
from trees import Link, build, skill

from cchealth import loaded
from cchealth.loader import marketplaces

INSTALLED, KNOWN = ".claude/plugins/installed_plugins.json", ".claude/plugins/known_marketplaces.json"
SHOP = ".claude/plugins/shop/.claude-plugin/marketplace.json"
FILES = {
    ".claude/settings.json": {"enabledPlugins": {"kit@shop": True}},
    INSTALLED: {"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": "cache/kit"}]}},
    KNOWN: {"shop": {"source": {"source": "github"}, "installLocation": "shop"}},
    SHOP: {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./kit"}]},
    ".claude/plugins/cache/kit/skills/brew/SKILL.md": skill(),
}


def skips(home, project, changes):
    build(home, FILES | changes)
    return [(skip.path.removeprefix(f"{home}/"), skip.cause) for skip in loaded(project).skipped]


def test_sound_records_load_the_plugin(home, tmp_path):
    assert skips(home, tmp_path, {}) == []
    assert [plugin.id for plugin in loaded(tmp_path).plugins] == ["kit@shop"]


@pytest.mark.parametrize("path", [INSTALLED, KNOWN, SHOP])
@pytest.mark.parametrize(("content", "cause"), [("{,", "invalid-json"), (Link("gone"), "dangling-link")])
def test_a_file_that_cannot_be_read_is_the_only_cause_given(home, tmp_path, path, content, cause):
    assert skips(home, tmp_path, {path: content}) == [(path, cause)]
    assert not loaded(tmp_path).plugins


def test_a_marketplace_that_we_fail_on_is_not_called_absent(home, tmp_path, monkeypatch):
    monkeypatch.setattr(marketplaces, "mismatches", lambda *_: 1 / 0)
    assert skips(home, tmp_path, {}) == [(SHOP, "failed")]


@pytest.mark.parametrize(
    "changes",
    [
        {INSTALLED: []},
        {INSTALLED: {"plugins": {"kit@shop": [5, {"installPath": 5}]}}},
        {INSTALLED: {"plugins": {"kit@shop": [{"installPath": "/"}]}}},
        {KNOWN: []},
        {KNOWN: {"shop": 5}},
    ],
)
def test_records_of_the_wrong_shape_install_nothing(home, tmp_path, changes):
    assert skips(home, tmp_path, changes) == [(".claude/settings.json", "not-installed")]
