import json

from scenario import BUNDLED_FILE

from cchealth.client.versions import NEWEST


def test_the_facts_equal_the_recording():
    recorded = json.loads(BUNDLED_FILE.read_bytes())
    assert recorded["client"] == NEWEST.version
    assert list(recorded["skills"].items()) == list(NEWEST.listing.bundled_widths.items())
    assert set(recorded["can_lose_description"]) == NEWEST.listing.bundled_that_compete
    assert set(recorded["kept_by_disableBundledSkills"]) == NEWEST.listing.bundled_that_stay
    assert set(recorded["agents"]) <= NEWEST.fields.built_in_agents
