"""Integration: whether the skill fits with the others."""

from collections.abc import Iterable, Iterator

from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.results import LinkState, PartnerLink
from cchealth.quality.answers import Answer, Credit, Gap, not_applicable

DEAD_PARTNER_CURE = "Name the skill that took over the job, or remove the link."


def partners(member: CollectionMember, collection: Collection) -> Answer:
    named = {each.written: each for each in reversed(member.named_components)}
    if not named:
        return not_applicable("It names no other skill or agent in view.", member.page.top)
    facts: list[Gap | Credit] = []
    for name, mention in sorted(named.items()):
        if mention.missing:
            cure = f"Write `{mention.meant}`." if mention.meant else DEAD_PARTNER_CURE
            facts.append(
                Gap(f"Nothing is named `{name}`.", mention.place, 1 / len(named), "dead-partners", cure)
            )
        else:
            facts.append(Credit(f"`{name}` exists.", mention.place))
    return Answer(facts)


def overlaps(member: CollectionMember, collection: Collection) -> Answer:
    place = member.page.document.place("description")
    if len(collection.members) < 2:
        return not_applicable("It has no sibling.", place)
    gaps = []
    for other, collision in collection.overlaps.get(member.home, ())[:3]:
        is_copy = collision.classification == "DUPLICATE"
        text = f"Its description {'nearly repeats' if is_copy else 'overlaps'} that of `{other.name}`."
        gaps.append(Gap(text, place, 1 if is_copy else 0.5, "overlap", collision.note.partition(". ")[2]))
    return Answer(
        gaps or [Credit("No sibling's description competes with it.", place)], judged_by="heuristic"
    )


def links(members: Iterable[CollectionMember], collection: Collection) -> list[PartnerLink]:
    """Every link that touches one of `members`, once."""
    names = {member.name for member in members}
    links_of = collection.graph.links_of if collection.profile.has("partners") else _mentions
    found: dict[tuple[str, str], PartnerLink] = {}
    for member in collection.members.values():
        for link in links_of(member):
            if link.source in names or link.target in names:
                found.setdefault((link.source, link.target), link)
    return sorted(found.values())


def _mentions(member: CollectionMember) -> Iterator[PartnerLink]:
    for mention in member.named_components:
        name = mention.target.name if mention.target else mention.written
        state = LinkState.MISSING if mention.missing else LinkState.NAMED
        yield PartnerLink(member.name, name, state, member.name, member.path, mention.place.line)
