"""The recorded versions of the client. An entrance chooses one, and all other code is given it.

versions.json has each version's facts by group. `make record` writes it.
"""

import json
import os
import re
from typing import Any

from cchealth.client.value import Client

_NUMBER = re.compile(r"v?(\d{1,6})\.(\d{1,6})\.(\d{1,6})(?:[-+ ].*)?")


def version_in(text: str) -> str | None:
    """`2.1.330`, also out of `v2.1.330`, `2.1.330-dev` and what `claude --version` prints."""
    parts = _NUMBER.fullmatch(text.strip())
    return ".".join(str(int(part)) for part in parts.groups()) if parts else None


def position(version: str) -> int:
    major, minor, patch = map(int, version.split("."))
    return (major * 10**7 + minor) * 10**7 + patch


def nearest(version: str) -> Client:
    """Of two that are as near, the older."""
    return min(RECORDED.values(), key=lambda client: abs(position(client.version) - position(version)))


def client_of(version: str, groups: dict[str, dict[str, Any]]) -> Client:
    client: Any = Client(version)
    for name, facts in groups.items():
        group = getattr(client, name)
        typed = {
            key: type(getattr(group, key))(value) if isinstance(value, list) else value
            for key, value in facts.items()
        }
        client = client._replace(**{name: group._replace(**typed)})
    return Client(*client)


def _recorded() -> dict[str, Client]:
    with open(os.path.join(os.path.dirname(__file__), "versions.json"), "rb") as file:
        entries = json.load(file)
    return {version: client_of(version, entries[version]) for version in sorted(entries, key=position)}


RECORDED = _recorded()
"""Oldest first."""
NEWEST = list(RECORDED.values())[-1]
