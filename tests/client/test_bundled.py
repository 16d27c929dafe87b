import json

from scenario import BUNDLED_FILE

from cchealth.client import general as client
from cchealth.client import listing


def test_the_facts_equal_the_recording():
    recorded = json.loads(BUNDLED_FILE.read_bytes())
    assert recorded["client"] == client.VERSION
    assert list(recorded["skills"].items()) == list(listing.BUNDLED_WIDTHS.items())
    assert set(recorded["can_lose_description"]) == listing.BUNDLED_THAT_COMPETE
    assert set(recorded["kept_by_disableBundledSkills"]) == listing.BUNDLED_THAT_STAY
    assert set(recorded["agents"]) <= client.BUILT_IN_AGENTS
