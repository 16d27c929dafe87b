"""The partner graph: who declares whom, and whether the other end agrees."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.nexus.declarations import key_of
from cchealth.assessment.nexus.markers import INPUT, OPPOSITE
from cchealth.assessment.profile import Profile
from cchealth.assessment.results import LinkState, PartnerLink
from cchealth.syntax.source import Place


class DeclaredPartner(NamedTuple):
    """A partner as one skill declares it. `other` is None for an outsider, or for one that doesn't exist."""

    name: str
    side: str
    place: Place
    other: CollectionMember | None
    state: LinkState


class PartnerGraph:
    def __init__(self, members: Iterable[CollectionMember], context: Context, profile: Profile) -> None:
        self._members: dict[str, CollectionMember] = {}
        self._expected: dict[tuple[str, str], list[str]] = {}
        for member in members:
            self._members |= dict.fromkeys(member.declared.keys, member)
            for side, keys in member.declared.partner_keys.items():
                for key in keys:
                    self._expected.setdefault((key, OPPOSITE[side]), []).append(member.short_name)
        names = (each.name for each in context.inventory.definitions)
        self._others = set(map(key_of, (*context.client.fields.built_in_agents, *profile.outsiders, *names)))

    def named(self, name: str) -> CollectionMember | None:
        return self._members.get(key_of(name))

    def knows(self, name: str) -> bool:
        """Whether a partner of this name exists: a skill, an agent, a command or an allowed outsider."""
        return key_of(name) in self._members or key_of(name) in self._others

    def expected_by(self, member: CollectionMember, side: str) -> list[str]:
        """The skills whose own declarations put them on that side of `member`."""
        return [name for key in sorted(member.declared.keys) for name in self._expected.get((key, side), ())]

    def partners_of(self, member: CollectionMember) -> Iterator[DeclaredPartner]:
        for side, declared in member.declared.partners.items():
            for name in declared.names:
                if not (other := self.named(name)):
                    state = LinkState.NAMED if self.knows(name) else LinkState.MISSING
                elif other.home == member.home:
                    continue
                else:
                    back, theirs = other.declared.partners.get(OPPOSITE[side]), other.declared.partner_keys
                    agrees = back and (back.everyone or member.declared.keys & theirs[OPPOSITE[side]])
                    state = LinkState.MUTUAL if agrees else LinkState.ONE_WAY
                yield DeclaredPartner(name, side, declared.place, other, state)

    def links_of(self, member: CollectionMember) -> Iterator[PartnerLink]:
        for name, side, place, other, state in self.partners_of(member):
            if state is not LinkState.NAMED:
                partner = other.name if other else name
                source, target = (partner, member.name) if side == INPUT else (member.name, partner)
                yield PartnerLink(source, target, state, member.name, place.path, place.line)
