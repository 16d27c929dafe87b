"""The hook contract's data, held to what the client was recorded to do."""

import json
from pathlib import Path

import pytest

from cchealth.client.versions import NEWEST

CONTRACT = NEWEST.contract
SENT, *ANSWERS = map(
    json.loads, (Path(__file__).parents[2] / "oracle/contract.jsonl").read_text().splitlines()
)


def recorded(name):
    return {answer["event"]: answer for answer in ANSWERS if answer["id"] == name}


def test_every_event_has_its_input():
    assert set(CONTRACT.input) == set(NEWEST.hooks.events)


@pytest.mark.parametrize("event", SENT["input"])
def test_no_recorded_field_is_called_absent(event):
    assert set(CONTRACT.common_input[:4]) <= set(SENT["input"][event]) <= CONTRACT.fields_of(event)


def test_tools_have_their_recorded_fields():
    for tool in set(SENT["tool_input"]) & set(CONTRACT.tool_input):
        assert set(SENT["tool_input"][tool]) <= CONTRACT.tool_input[tool]
    for tool, absent in CONTRACT.never_in_response.items():
        assert absent.isdisjoint(SENT["tool_response"][tool])
    assert NEWEST.hooks.never_set.isdisjoint(SENT["variables"])


def test_the_model_sees_what_the_contract_says():
    for event, answer in recorded("text").items():
        assert answer["model_sees"] == (event in CONTRACT.text_reaches_model)
    for event, answer in recorded("context").items():
        assert answer["model_sees"] == ("additionalContext" in CONTRACT.specific_output[event])
        assert answer["rejected"] == (event in CONTRACT.required_output)


@pytest.mark.parametrize("way", ["exit-2", "block"])
def test_a_block_stops_what_the_contract_says(way):
    plain = recorded("text")
    for event, answer in recorded(way).items():
        is_stopped = answer["made"] < plain[event]["made"] or not answer["requests"]
        assert is_stopped == (event in CONTRACT.stops_action)
        assert (answer["requests"] > plain[event]["requests"]) == (event in CONTRACT.stops_stopping)
        assert answer["model_sees"] or event not in CONTRACT.tells_model
