"""From the items' answers to a score. Points are added once; what doesn't apply weighs nothing."""

from collections.abc import Callable
from functools import partial
from sys import intern
from typing import NamedTuple

from cchealth.assessment.collection import Collection
from cchealth.assessment.items import freshness, integration, structure, substance
from cchealth.assessment.judgement import judged
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.nexus import activity, content
from cchealth.assessment.nexus import freshness as nexus_freshness
from cchealth.assessment.nexus import integration as nexus_integration
from cchealth.assessment.results import PART_MAXIMA, Evidence, ScoredItem, ScoredPart
from cchealth.assessment.rubric import RUBRIC, masked
from cchealth.model.skips import failure
from cchealth.quality.answers import PASSED, Answer, Credit, Gap, not_applicable, within
from cchealth.quality.health.evidence import obstacle
from cchealth.quality.topics import description, procedure


class ItemReaders(NamedTuple):
    """`nexus` reads the item where the profile names a marker or a file for one of the `roles`."""

    generic: Callable[[CollectionMember, Collection], Answer]
    nexus: Callable[[CollectionMember, Collection], Answer] | None = None
    roles: tuple[str, ...] = ()


def _unasked(why: str) -> Callable[[CollectionMember, Collection], Answer]:
    return lambda member, _: not_applicable(f"The profile {why}.", member.page.top)


_SUMMARY, _AUTORUN = ("capabilities",), ("autorun_input", "autorun_output")
_OUTCOME = 0.3
"""The part of Well-formed that takes a body with something in it."""
_READERS = {
    "well-formed": ItemReaders(structure.well_formed),
    "references": ItemReaders(structure.references, content.references, ("operational",)),
    "contract": ItemReaders(structure.delegation, content.contract, ("hub", "envelope")),
    "sections": ItemReaders(structure.sections),
    "size": ItemReaders(structure.size),
    "capabilities": ItemReaders(partial(judged, description.coverage), content.capabilities, _SUMMARY),
    "boundaries": ItemReaders(partial(judged, procedure.boundaries), content.boundaries, _SUMMARY),
    "confirmation": ItemReaders(partial(judged, procedure.confirmation), content.confirmation, _SUMMARY),
    "depth": ItemReaders(partial(judged, procedure.depth, offline=PASSED), content.depth, _SUMMARY),
    "workflow": ItemReaders(partial(judged, procedure.workflow)),
    "partners": ItemReaders(integration.partners, nexus_integration.partners, ("partners",)),
    "collaboration": ItemReaders(integration.overlaps, nexus_integration.collaboration, ("collaboration",)),
    "handoffs": ItemReaders(integration.handoffs, nexus_integration.handoffs, ("handoff",)),
    "autorun": ItemReaders(_unasked("has no autorun contract"), nexus_integration.autorun, _AUTORUN),
    "hub": ItemReaders(_unasked("has no hub"), nexus_integration.hub, ("hub",)),
    "logging": ItemReaders(_unasked("asks for no activity log"), activity.logging, ("log",)),
    "journal": ItemReaders(_unasked("asks for no journal"), activity.journal, ("journal",)),
    "git": ItemReaders(_unasked("names no git guidelines"), activity.git, ("git",)),
    "recent": ItemReaders(freshness.recent),
    "alignment": ItemReaders(freshness.manifests, nexus_freshness.alignment, ("roster",)),
    "deprecated": ItemReaders(freshness.deprecated, nexus_freshness.deprecated, ("partners",)),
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
    gaps: list[ScoredGap]

    def is_worse_than(self, earlier: "Rating") -> bool:
        """In form. Substance moves a little with any edit, and unread frontmatter passes for body text."""
        return self.score < earlier.score and self._lost_in_form() > earlier._lost_in_form() + 0.05

    def _lost_in_form(self) -> float:
        return sum(each.points for each in self.gaps if each.gap.remedy not in substance.REMEDIES)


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
    member.forget()
    possible = {part: sum(each.points for each in items[part] if each.earned is not None) for part in items}
    scales = {part: PART_MAXIMA[part] / points for part, points in possible.items() if points}
    parts = tuple(
        ScoredPart(
            part, most, _scaled(items[part], scales[part]) if part in scales else None, tuple(items[part])
        )
        for part, most in PART_MAXIMA.items()
    )
    to_hundred = 100 / (sum(PART_MAXIMA[part] for part in scales) or 100)
    scored = [
        ScoredGap(name, gap, gap.share * RUBRIC[name].points * scales[RUBRIC[name].part] * to_hundred)
        for name, gap in gaps
    ]
    return Rating(
        round(sum(part.score or 0.0 for part in parts) * to_hundred, 1), parts, _without_echoes(scored)
    )


def _scaled(items: list[ScoredItem], scale: float) -> float:
    return round(sum(item.earned or 0.0 for item in items) * scale, 1)


def _rated(name: str, member: CollectionMember, collection: Collection) -> tuple[ScoredItem, list[Gap]]:
    if name in member.profile.skip:
        answer = not_applicable("The profile leaves it out.", member.page.top)
    else:
        try:
            generic, nexus, roles = _READERS[name]
            read = nexus if nexus and any(map(member.profile.has, roles)) else generic
            answer = _with_substance(name, read(member, collection), member, collection)
            answer = _unless_it_is_unusable(name, answer, member)
        except Exception as error:
            skip = failure(member.path, "This item", error)
            answer = not_applicable(f"{skip.reason} {skip.cure}", member.page.top)
    _, points, title = RUBRIC[name]
    return scored_item(name, title, points, answer), within(answer.gaps, 1)


def _with_substance(name: str, answer: Answer, member: CollectionMember, collection: Collection) -> Answer:
    if name == "well-formed":
        return substance.echoed(answer, member, collection, _OUTCOME)
    if RUBRIC[name].part != "content":
        return answer
    answer = (substance.explained if name == "depth" else substance.echoed)(answer, member, collection)
    return (
        answer
        if answer.facts
        else answer._replace(facts=[Credit("The body has substance.", member.page.start)])
    )


def _unless_it_is_unusable(name: str, answer: Answer, member: CollectionMember) -> Answer:
    """What doesn't load, or isn't safe, delivers nothing and works with nobody: an F, as in `check`."""
    left = 1 - sum(gap.share for gap in answer.gaps)
    if RUBRIC[name].part not in ("structure", "integration") or not answer.applies or left <= 0:
        return answer
    if obstacle(member.skill):
        gap = Gap("It doesn't load.", member.page.top, left, "loading")
    elif dangers := member.dangers():
        gap = Gap("It isn't safe to use.", dangers[0].place, left, "security")
    else:
        return answer
    return answer._replace(facts=[*answer.gaps, gap])


def _without_echoes(gaps: list[ScoredGap]) -> list[ScoredGap]:
    """What the other items lose for want of substance goes to the weaknesses that cause it."""
    echoed = sum(each.points for each in gaps if each.gap.remedy == substance.ECHO)
    causes = [each for each in gaps if each.item == "depth" and each.gap.remedy in substance.REMEDIES]
    factor = 1 + echoed / (sum(each.points for each in causes) or 1)
    others = (each for each in gaps if each.gap.remedy != substance.ECHO and each not in causes)
    return [*others, *(each._replace(points=each.points * factor) for each in causes)]


def scored_item(name: str, title: str, points: int, answer: Answer) -> ScoredItem:
    gaps = within(answer.gaps, 1)
    evidence = [Evidence(masked(gap.text), *gap.place[:2], round(gap.share * points, 2)) for gap in gaps]
    evidence += [
        Evidence(intern(fact.text), *fact.place[:2]) for fact in answer.facts if isinstance(fact, Credit)
    ]
    if not answer.applies:
        return ScoredItem(name, title, points, None, tuple(evidence))
    earned = max(0.0, round(points * (1.0 - sum(gap.share for gap in gaps)), 1))
    return ScoredItem(name, title, points, earned, tuple(evidence), answer.judged_by)
