"""From a skill's gaps to proposals, in the order to carry them out."""

import re
from collections.abc import Mapping

from cchealth.assessment.member import CollectionMember
from cchealth.assessment.rating import Rating, ScoredGap
from cchealth.assessment.results import FileChange, Priority, SkillProposal
from cchealth.assessment.rubric import PROPOSAL_KINDS, RUBRIC, masked
from cchealth.syntax.wording import listed

_GAPS_NAMED, _NAMES_SHOWN = 4, 8
_ENDS_IN_NAME = re.compile(r"((?:No|It is missing|Nothing) [^`]*)(`[^`]*`)\.")
_POSITIONS = {remedy: position for position, remedy in enumerate(PROPOSAL_KINDS)}


def automatic_id(member: CollectionMember, remedy: str) -> str:
    return f"{member.name}/fix-{remedy}"


def proposals_for(
    member: CollectionMember, rating: Rating, automatic: Mapping[str, float]
) -> tuple[SkillProposal, ...]:
    """One a remedy, and one more where part of it is automatic. `automatic` has those parts' deltas.

    Nobody is asked to write what would gain nothing.
    """
    groups: dict[tuple[str, bool], list[ScoredGap]] = {}
    for each in rating.gaps:
        if remedy := each.gap.remedy:
            groups.setdefault((remedy, bool(each.gap.edit) and remedy in automatic), []).append(each)
    drafts = {
        (remedy, is_automatic): _proposal(member, remedy, scored, automatic[remedy] if is_automatic else None)
        for (remedy, is_automatic), scored in sorted(
            groups.items(), key=lambda group: _POSITIONS[group[0][0]]
        )
        if any(each.gap.cure for each in scored)
        and (is_automatic or round(sum(each.points for each in scored), 1))
    }
    for part in rating.parts:
        if part.score is not None and part.score < part.maximum / 2:
            costs = {
                key: sum(s.points for s in groups[key] if RUBRIC[s.item].part == part.id) for key in drafts
            }
            if costs and costs[key := max(costs, key=costs.__getitem__)]:
                drafts[key] = drafts[key]._replace(priority=Priority.P1)
    # Going backwards, what a proposal waits for becomes at least as urgent as it is.
    for key in reversed(list(drafts)):
        earlier = [other for other in drafts if other[0] in PROPOSAL_KINDS[key[0]].after]
        drafts[key] = drafts[key]._replace(after=tuple(drafts[other].id for other in earlier))
        for other in earlier:
            drafts[other] = drafts[other]._replace(priority=min(drafts[other].priority, drafts[key].priority))
    return _in_order(list(drafts.values()))


def _in_order(waiting: list[SkillProposal]) -> tuple[SkillProposal, ...]:
    waiting = sorted(waiting, key=lambda each: (each.priority, not each.automatic, -each.score_delta))
    done: dict[str, SkillProposal] = {}
    while waiting:
        ready = next(each for each in waiting if all(needed in done for needed in each.after))
        waiting.remove(ready)
        done[ready.id] = ready
    return tuple(done.values())


def _proposal(
    member: CollectionMember, remedy: str, scored: list[ScoredGap], delta: float | None
) -> SkillProposal:
    # A gap without a cure is the echo, in another item, of one that has.
    curable = [each for each in scored if each.gap.cure] or scored
    gaps = [each.gap for each in curable]
    item = max(curable, key=lambda each: each.points).item
    files: dict[str, FileChange] = {}
    for gap in gaps:
        place = gap.change_at or gap.place
        if place.path not in files:
            files[place.path] = FileChange(place.path, place.line, "edit", masked(gap.cure))
    return SkillProposal(
        id=f"{member.name}/{remedy}" if delta is None else automatic_id(member, remedy),
        title=PROPOSAL_KINDS[remedy].title,
        priority=PROPOSAL_KINDS[remedy].priority,
        part=RUBRIC[item].part,
        item=item,
        gap=_joined([gap.text for gap in gaps]),
        description=_joined([gap.cure for gap in gaps]),
        score_delta=round(sum(each.points for each in scored), 1) if delta is None else delta,
        automatic=delta is not None,
        files=tuple(files.values()),
        parts=tuple(dict.fromkeys(RUBRIC[each.item].part for each in scored)),
        saves_tokens=sum(gap.tokens for gap in gaps),
    )


def _joined(sentences: list[str]) -> str:
    """Sentences that differ only in their last name become one."""
    names: dict[tuple[str, str], list[str]] = {}
    for sentence in dict.fromkeys(map(masked, sentences)):
        match = _ENDS_IN_NAME.fullmatch(sentence)
        names.setdefault((match[1], ".") if match else (sentence, ""), []).extend([match[2]] if match else [])
    distinct = [lead + listed(own, most=_NAMES_SHOWN) + end for (lead, end), own in names.items()]
    more = len(distinct) - _GAPS_NAMED
    return " ".join(distinct if more < 2 else [*distinct[:_GAPS_NAMED], f"And {more} more."])
