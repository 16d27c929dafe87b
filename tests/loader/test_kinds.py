from trees import agent, build, hooks, skill

from cchealth.client.versions import NEWEST
from cchealth.files.disk import Disk
from cchealth.loader.plugins import load_plugin
from cchealth.loader.reader import Reader
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import ALL_KINDS, COMPONENT_KINDS


def test_the_table_names_every_list_of_an_inventory():
    assert {kind.held_in for kind in ALL_KINDS} == vars(Inventory()).keys() - {"other_skips"}


def test_a_plugin_can_hold_every_kind_and_loses_them_all_together(tmp_path):
    files = {
        ".claude-plugin/plugin.json": {"name": "two words"},
        "skills/brew/SKILL.md": skill(),
        "commands/pour.md": skill(),
        "agents/taster.md": agent(),
        "workflows/brew-all.js": "export const meta = {name: 'brew-all', description: 'Brews'}",
        "output-styles/terse.md": "Be brief.",
        "hooks/hooks.json": hooks(),
        ".mcp.json": {"kettle": {"command": "kettle"}},
    }
    found = load_plugin(Reader(Disk(), NEWEST), str(build(tmp_path, files)))
    assert [len(found.of_kind(kind)) for kind in COMPONENT_KINDS] == [1] * len(COMPONENT_KINDS)
    assert {item.skip for item in found.contents} == {found.plugins[0].skip} != {None}
