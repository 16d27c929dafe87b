"""The partner graph: who declares whom, and whether the other end agrees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cchealth.analysis.mentions import component_mentions
from cchealth.assessment.collection import Collection
from cchealth.assessment.markers import INPUT, OPPOSITE
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.results import LinkState, PartnerLink
from cchealth.syntax.source import Place


class DeclaredPartner(NamedTuple):
    """A partner as one skill declares it. `other` is None for an outsider, or for one that doesn't exist."""

    name: str
    side: str
    place: Place
    other: CollectionMember | None
    state: LinkState


def declared_partners(member: CollectionMember, collection: Collection) -> Iterator[DeclaredPartner]:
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
            yield DeclaredPartner(name, side, declared.place, other, state)


def links(members: Iterable[CollectionMember], collection: Collection) -> list[PartnerLink]:
    """Every link that touches one of `members`, once."""
    names = {member.name for member in members}
    found: dict[tuple[str, str], PartnerLink] = {}
    for member in collection.members.values():
        for link in _declared(member, collection) if "partners" in member.profile.markers else _named(member):
            if link.source in names or link.target in names:
                found.setdefault((link.source, link.target), link)
    return sorted(found.values())


def _declared(member: CollectionMember, collection: Collection) -> Iterator[PartnerLink]:
    for partner in declared_partners(member, collection):
        if partner.state is not LinkState.NAMED:
            name = partner.other.name if partner.other else partner.name
            source, target = (name, member.name) if partner.side == INPUT else (member.name, name)
            yield PartnerLink(
                source, target, partner.state, member.name, partner.place.path, partner.place.line
            )


def _named(member: CollectionMember) -> Iterator[PartnerLink]:
    for mention in component_mentions(member.skill, member.context):
        if mention.target or mention.missing:
            name = mention.target.name if mention.target else mention.written
            state = LinkState.MISSING if mention.missing else LinkState.NAMED
            yield PartnerLink(member.name, name, state, member.name, member.path, mention.place.line)
