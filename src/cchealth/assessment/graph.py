"""The partner graph: who declares whom, and whether the other end agrees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cchealth.analysis.mentions import component_mentions
from cchealth.assessment.collection import Collection
from cchealth.assessment.markers import INPUT, OPPOSITE
from cchealth.assessment.member import Member
from cchealth.assessment.results import Link, LinkState
from cchealth.syntax.source import Place


class Tie(NamedTuple):
    """A partner as one skill declares it. `other` is None for an outsider, or for one that doesn't exist."""

    name: str
    side: str
    place: Place
    other: Member | None
    state: LinkState


def ties(member: Member, collection: Collection) -> Iterator[Tie]:
    for side, declared in member.partners.items():
        for name in declared.names:
            other = collection.named(name)
            if not other:
                state = LinkState.NAMED if collection.knows(name) else LinkState.MISSING
            elif other.home == member.home:
                continue
            else:
                back = other.partners.get(OPPOSITE[side])
                agrees = back and (back.everyone or member.keys & other.partner_keys[OPPOSITE[side]])
                state = LinkState.MUTUAL if agrees else LinkState.ONE_WAY
            yield Tie(name, side, declared.place, other, state)


def links(members: Iterable[Member], collection: Collection) -> list[Link]:
    """Every link that touches one of `members`, once."""
    names = {member.name for member in members}
    found: dict[tuple[str, str], Link] = {}
    for member in collection.members.values():
        for link in _declared(member, collection) if "partners" in member.profile.markers else _named(member):
            if link.source in names or link.target in names:
                found.setdefault((link.source, link.target), link)
    return sorted(found.values())


def _declared(member: Member, collection: Collection) -> Iterator[Link]:
    for tie in ties(member, collection):
        if tie.state is not LinkState.NAMED:
            name = tie.other.name if tie.other else tie.name
            source, target = (name, member.name) if tie.side == INPUT else (member.name, name)
            yield Link(source, target, tie.state, member.name, tie.place.path, tie.place.line)


def _named(member: Member) -> Iterator[Link]:
    for mention in component_mentions(member.skill, member.context):
        if mention.target or mention.missing:
            name = mention.target.name if mention.target else mention.written
            state = LinkState.MISSING if mention.missing else LinkState.NAMED
            yield Link(member.name, name, state, member.name, member.path, mention.place.line)
