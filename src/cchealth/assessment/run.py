"""One pass of `assess`: from collections to assessments."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from cchealth.assessment.bonus import bonus_items
from cchealth.assessment.compression import changes
from cchealth.assessment.items.integration import links
from cchealth.assessment.judgement import consult_on_edits
from cchealth.assessment.nexus.freshness import roster_issues
from cchealth.assessment.projection import SKILLS_A_STEP, Chosen, automatic_remedies, deltas, projected
from cchealth.assessment.proposals import proposals_for
from cchealth.assessment.results import CollectionSummary, SkillAssessment, SkillChange, SkillComparison
from cchealth.assessment.selection import Group, Selection
from cchealth.files.disk import Disk
from cchealth.llm.questions import Judge

Progress = Callable[[int, int], None]


class Automatic(NamedTuple):
    chosen: Chosen
    deltas: dict[str, dict[str, float]]
    """By home, then by remedy."""


def rate_all(groups: Sequence[Group], progress: Progress | None) -> None:
    """The bulk of the work, done ahead in steps that a progress bar can follow: scores, then edits."""
    done, total = 0, sum(len(group.homes) for group in groups)
    for group in groups:
        for start in range(0, len(group.homes), SKILLS_A_STEP):
            done += len(group.state.ratings(group.homes[start : start + SKILLS_A_STEP]))
            if progress:
                progress(done, 2 * total)
    for group in groups:
        remedies = automatic_remedies(group.state, group.homes)
        for remedy, homes in remedies.items():
            group.state.after(remedy, homes)[1].ratings(homes)
            done += len(group.homes) // len(remedies)
            if progress:
                progress(done, 2 * total)


def automatic(group: Group) -> Automatic:
    """The edits that can be made, and that cost no points."""
    candidates = automatic_remedies(group.state, group.homes)
    found = deltas(group.state, candidates)
    chosen = {
        remedy: kept
        for remedy, homes in candidates.items()
        if (kept := [home for home in homes if remedy in found.get(home, ())])
    }
    return Automatic(chosen, found)


def assessments(group: Group, compared: Mapping[str, SkillChange]) -> Iterable[SkillAssessment]:
    state, collection = group.state, group.collection
    edits = automatic(group)
    after, affected = projected(state, edits.chosen)
    rescored = after.ratings(home for home in group.homes if home in affected)
    for home, rating in state.ratings(group.homes).items():
        member, fixed = collection.members[home], rescored.get(home, rating)
        proposals = proposals_for(member, rating, edits.deltas.get(home, {}))
        manual = {each.id.rpartition("/")[2] for each in proposals if not each.automatic}
        at_stake = sum(each.points for each in fixed.gaps if each.gap.remedy in manual)
        day = collection.timeline.last_change(member).day
        yield SkillAssessment(
            name=member.name,
            path=member.path,
            collection=collection.root,
            profile=collection.profile.name,
            score=rating.score,
            parts=rating.parts,
            bonus_items=bonus_items(member, collection, compared.get(home)),
            proposals=proposals,
            projected_score=min(100.0, round(fixed.score + at_stake, 1)),
            automatic_score=fixed.score,
            last_changed=day.isoformat() if day else None,
            substance=member.substance.value if member.substance else None,
        )
        member.forget()


def ranked(skills: Iterable[SkillAssessment]) -> tuple[SkillAssessment, ...]:
    """Worst first. The bonus counts only between equal scores."""
    order = sorted(skills, key=lambda skill: (skill.score, skill.bonus, skill.name, skill.path))
    return tuple(skill._replace(rank=len(order) - position) for position, skill in enumerate(order))


def summary(group: Group) -> CollectionSummary:
    collection = group.collection
    graph = links(group.members, collection)
    issues = sorted(roster_issues(collection), key=lambda issue: issue.line)
    return CollectionSummary(
        collection.root, collection.profile.name, len(collection.members), tuple(graph), tuple(issues)
    )


def compare(
    selection: Selection, groups: Sequence[Group], revision: str, judge: Judge | None = None
) -> tuple[SkillComparison, dict[str, SkillChange]]:
    """The comparison, and its changes by home. Rate the present first: its recency then holds for both."""
    from cchealth.files.git import at_revision

    earlier = selection.groups(lambda top: at_revision(Disk(top), top, revision), like=groups)
    old, new = ({group.collection.key: group for group in side} for side in (earlier, groups))
    texts = {home: was.document for group in earlier for home, was in group.collection.members.items()}
    members = (member for group in groups for member in group.members if member.home in texts)
    edits = {now: texts[now.home] for now in members if now.page.text != texts[now.home].source.text}
    verdicts = consult_on_edits(judge, edits) if judge else {}
    found: dict[str, SkillChange] = {}
    total = 0
    for key in {**new, **old}:
        before, after = old.get(key), new.get(key)
        homes = dict.fromkeys(home for group in (after, before) if group for home in group.homes)
        found |= changes(before.state if before else None, after.state if after else None, homes, verdicts)
        total += len(homes)
    order = sorted(found.values(), key=lambda each: ((each.after or 0) - (each.before or 0), each.path))
    return SkillComparison(revision, tuple(order), total - len(order)), found
