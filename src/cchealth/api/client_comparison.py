"""What another version of the client would load differently from the same files."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cchealth.model.session import Listed, Session, State
from cchealth.syntax.secrets import mask
from cchealth.syntax.wording import counted

_STATES = {State.LISTED: "listed", State.NAME_ONLY: "name only", State.UNLISTED: "not listed"}
_ABSENT = "not loaded"


class ClientDifference(NamedTuple):
    """`before` and `after` are short phrases, such as `listed`, `name only` or `not loaded`."""

    kind: str
    """`model`, `listing`, `skill`, `bundled skill`, `agent`, `instructions`, `plugin`, `mcp` or `hook`."""
    name: str
    before: str
    after: str


class ClientComparison(NamedTuple):
    client_version: str
    """The recorded version that the other side follows."""
    differences: tuple[ClientDifference, ...]


def compared(before: Session, after: Session) -> ClientComparison:
    differences = [*_changed(_overview(before), _overview(after)), *_listing_changes(before, after)]
    differences += _changed(_contents(before), _contents(after))
    return ClientComparison(after.client.version, tuple(differences))


_Facts = Mapping[tuple[str, str], str]


def _changed(before: _Facts, after: _Facts) -> Iterator[ClientDifference]:
    for key in dict.fromkeys([*before, *after]):
        if (old := before.get(key, _ABSENT)) != (new := after.get(key, _ABSENT)):
            yield ClientDifference(*key, old, new)


def _overview(session: Session) -> _Facts:
    model, listing = session.model, session.listing
    bundled = sum(entry.width + 1 for entry in listing.entries if entry.width and not entry.skill)
    return {
        ("model", "id"): model.id,
        ("model", "window"): counted(model.usable_window, "token"),
        ("listing", "budget"): counted(listing.budget, "character"),
        ("listing", "taken by bundled skills"): counted(bundled, "character"),
    }


def _listing_changes(before: Session, after: Session) -> Iterator[ClientDifference]:
    old, new = ({_key(entry): entry for entry in side.listing.entries} for side in (before, after))
    for key in dict.fromkeys([*old, *new]):
        was, now = (_STATES[side[key].state] if key in side else _ABSENT for side in (old, new))
        if was == now == _STATES[State.LISTED] and old[key].text != new[key].text:
            was, now = (f"listed as {mask(side[key].text or '')!r}" for side in (old, new))
        if was != now:
            yield ClientDifference(*key, was, now)


def _key(entry: Listed) -> tuple[str, str]:
    return "skill" if entry.skill else "bundled skill", entry.name


def _contents(session: Session) -> _Facts:
    found = session.inventory
    names = {
        "instructions": [item.path for item in found.instructions if item.at_start],
        "plugin": [plugin.id for plugin in found.plugins if not plugin.skip],
        "mcp": [server.name for server in found.servers if not server.skip],
        "hook": [f"{hook.event} at {hook.path}:{hook.place().line}" for hook in found.active_hooks],
    }
    contents = {(kind, name): "loaded" for kind, each in names.items() for name in each}
    for agent in found.agents:
        if not agent.skip:
            contents["agent", agent.name] = f"loaded with {mask(', '.join(agent.tools or ['every tool']))}"
    return contents
