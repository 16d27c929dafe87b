"""Integration: whether the skill fits with the others."""

from collections.abc import Iterable, Iterator

from cchealth.analysis.mentioned_components import MentionedAs
from cchealth.assessment.collection import Collection
from cchealth.assessment.judgement import judged
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.results import LinkState, PartnerLink
from cchealth.quality.answers import Answer, Credit, Gap, not_applicable, within
from cchealth.quality.topics import procedure

# This item is often all of its part. At these shares a twin costs about what it does in `check`.
_FOR_A_COPY, _FOR_AN_OVERLAP = 0.25, 0.1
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
    place, substance = member.page.document.place("description"), collection.substance(member)
    gaps = []
    if substance.twin:
        text = f"`{substance.twin}` has nearly all its lines."
        cure = "Merge the two, or move what they share into one file that both link."
        gaps.append(Gap(text, member.page.start, _FOR_A_COPY, "merge", cure))
    for other, collision in collection.overlaps.get(member.home, ())[:3]:
        is_copy = collision.classification == "DUPLICATE"
        text = f"Its description {'nearly repeats' if is_copy else 'overlaps'} that of `{other.name}`."
        share = _FOR_A_COPY if is_copy else _FOR_AN_OVERLAP
        gaps.append(Gap(text, place, share, "overlap", collision.note.partition(". ")[2]))
    if not gaps and len(collection.members) < 2:
        return not_applicable("It has no sibling.", place)
    sound = Credit("No sibling competes with it.", place)
    return Answer(within(gaps, _FOR_A_COPY) or [sound], judged_by="heuristic")


def handoffs(member: CollectionMember, collection: Collection) -> Answer:
    if not any(each.use is not MentionedAs.NAME for each in member.named_components):
        return not_applicable("It hands no work on.", member.page.top)
    return judged(procedure.interface, member, collection)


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
