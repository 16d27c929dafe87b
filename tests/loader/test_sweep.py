"""The client's facts against the sweep of the Agent SDK's keys."""

import json

import pytest
from sdk_types import declared
from sweep import KEYS_FILE, SLOT, filled, names, places

from cchealth.client.versions import NEWEST
from cchealth.loader.shapes import mismatches

SWEEP = json.loads(KEYS_FILE.read_bytes())
# The plugins of a marketplace that is written out in a policy list, and pairs of AWS variables.
NOT_MODELLED = ('"source": "settings"', '"awsPairs"')
TYPES = """
export declare interface Settings {
    /** Set CLAUDE_CODE_TEA; a brace } here means nothing. */
    kettle?: { type: 'command'; command: string; cups?: (number | { size: 'big' | 'small'; })[]; };
    env?: { [k: string]: string; };
    [k: string]: unknown;
}
export declare type AgentDefinition = { prompt: string; tools?: [string, ...string[]]; };
export declare const HOOK_EVENTS: readonly ['Stop', 'Boil'];
export declare const END: string;
"""


def voids(file, value):
    return any(mismatches(filled(file, value), NEWEST.settings.shape))


def test_no_value_that_the_client_takes_voids_a_file():
    assert [(row["file"], v) for row in SWEEP["values"] for v in row["loads"] if voids(row["file"], v)] == []


def test_every_value_that_voids_a_file_is_caught():
    missed = (filled(r["file"], v) for r in SWEEP["values"] for v in r["voids"] if not voids(r["file"], v))
    assert [file for file in map(json.dumps, missed) if not any(key in file for key in NOT_MODELLED)] == []


def test_every_hook_event_and_field_is_known():
    assert set(SWEEP["names"]["hook events"]) == NEWEST.hooks.events.keys()
    keys = (
        key.removeprefix("hooks.*[].hooks[].") for key in SWEEP["names"]["settings"] if "].hooks[]." in key
    )
    known = {name for shape in NEWEST.hooks.handlers.values() for name in shape.known}
    assert {key for key in keys if key.isalpha()} - known == {"type"}


def test_every_agent_field_is_known():
    assert set(SWEEP["names"]["agent fields"]) - NEWEST.fields.agent == {
        "prompt",
        "criticalSystemReminder_EXPERIMENTAL",
    }


def test_the_names_in_the_types_are_found():
    assert names(TYPES) == {
        "settings": [
            "env",
            "env.*",
            "kettle",
            "kettle.command",
            "kettle.cups",
            "kettle.cups[]",
            "kettle.cups[].size",
            "kettle.type",
        ],
        "agent fields": ["prompt", "tools"],
        "hook events": ["Boil", "Stop"],
        "variables": ["CLAUDE_CODE_TEA"],
    }


def test_a_nested_key_is_tried_beside_the_keys_that_it_needs():
    files = {key: file for key, _, file in places(declared(TYPES, "Settings"))}
    assert files["kettle.cups[].size"] == {
        "kettle": {"type": "command", "command": "x", "cups": [{"size": SLOT}]}
    }


def test_a_missing_declaration_is_named():
    with pytest.raises(SystemExit, match="no longer declares Options"):
        declared(TYPES, "Options")
