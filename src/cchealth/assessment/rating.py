"""From the items' outcomes to a score. Points are added once; what doesn't apply weighs nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cchealth.assessment.collection import Collection
from cchealth.assessment.items import activity, content, freshness, integration, structure
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.results import PART_MAXIMA, Evidence, ScoredItem, ScoredPart
from cchealth.assessment.rubric import RUBRIC, Answer, Credit, Gap, masked, not_applicable, within
from cchealth.model.skips import failure

_READERS: dict[str, Callable[[CollectionMember, Collection], Answer]] = {
    "well-formed": structure.well_formed,
    "references": structure.references,
    "contract": structure.contract,
    "sections": structure.sections,
    "size": structure.size,
    "capabilities": content.capabilities,
    "boundaries": content.boundaries,
    "confirmation": content.confirmation,
    "depth": content.depth,
    "workflow": content.workflow,
    "partners": integration.partners,
    "collaboration": integration.collaboration,
    "handoffs": integration.handoffs,
    "autorun": integration.autorun,
    "hub": integration.hub,
    "logging": activity.logging,
    "journal": activity.journal,
    "git": activity.git,
    "recent": freshness.recent,
    "alignment": freshness.alignment,
    "deprecated": freshness.deprecated,
}
_READ_SIBLINGS = ("partners", "collaboration")


class ScoredGap(NamedTuple):
    """A gap, with what closing it is worth in the final score."""

    item: str
    gap: Gap
    points: float


class Rating(NamedTuple):
    score: float
    parts: tuple[ScoredPart, ...]
    stakes: list[ScoredGap]


def rate(member: CollectionMember, collection: Collection) -> Rating:
    collection.inspect([member])
    items: dict[str, list[ScoredItem]] = {part: [] for part in PART_MAXIMA}
    gaps: list[tuple[str, Gap]] = []
    for name, weight in RUBRIC.items():
        if name in _READ_SIBLINGS or name not in member.items:
            member.items[name] = _rated(name, member, collection)
        item, own = member.items[name]
        items[weight.part].append(item)
        gaps += [(name, gap) for gap in own]
    possible = {part: sum(each.points for each in items[part] if each.earned is not None) for part in items}
    scales = {part: PART_MAXIMA[part] / points for part, points in possible.items() if points}
    parts = tuple(
        ScoredPart(
            part, most, _scaled(items[part], scales[part]) if part in scales else None, tuple(items[part])
        )
        for part, most in PART_MAXIMA.items()
    )
    to_hundred = 100 / (sum(PART_MAXIMA[part] for part in scales) or 100)
    stakes = [
        ScoredGap(name, gap, gap.share * RUBRIC[name].points * scales[RUBRIC[name].part] * to_hundred)
        for name, gap in gaps
    ]
    return Rating(round(sum(part.score or 0.0 for part in parts) * to_hundred, 1), parts, stakes)


def _scaled(items: list[ScoredItem], scale: float) -> float:
    return round(sum(item.earned or 0.0 for item in items) * scale, 1)


def _rated(name: str, member: CollectionMember, collection: Collection) -> tuple[ScoredItem, list[Gap]]:
    if name in member.profile.skip:
        outcome = not_applicable("The profile leaves it out.", member.page.top)
    else:
        try:
            outcome = _READERS[name](member, collection)
        except Exception as error:
            skip = failure(member.path, "This item", error)
            outcome = not_applicable(f"{skip.reason} {skip.cure}", member.page.top)
    gaps = within([fact for fact in outcome.facts if isinstance(fact, Gap)], 1)
    _, points, title = RUBRIC[name]
    evidence = [Evidence(masked(gap.text), *gap.place[:2], round(gap.share * points, 2)) for gap in gaps]
    evidence += [Evidence(fact.text, *fact.place[:2]) for fact in outcome.facts if isinstance(fact, Credit)]
    earned = max(0.0, round(points * (1.0 - sum(gap.share for gap in gaps)), 1)) if outcome.applies else None
    return ScoredItem(
        name, title, points, earned, tuple(evidence), outcome.judged_by if outcome.applies else None
    ), gaps
