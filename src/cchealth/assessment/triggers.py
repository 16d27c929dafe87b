"""The four triggers that put a skill in the review queue."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from cchealth.assessment.history import RUBRIC_REVISION, Record, ScoreHistory
from cchealth.assessment.items.integration import links
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.results import DueSkill, Priority, Reason, SkillAssessment, SkillProposal, Trigger
from cchealth.assessment.selection import Group
from cchealth.assessment.timeline import Commit, Timeline
from cchealth.files.system import joined, relative
from cchealth.syntax.wording import counted

WEEK = timedelta(days=7)
_NEWNESS = timedelta(days=30)
_ALERT_BELOW, _ALERT_DROP = 60, 10
_MANY_CHANGES = 5
_SMALLEST_BATCH, _LARGEST_BATCH, _WEEKS_A_ROUND = 5, 10, 4


class Candidate(NamedTuple):
    skill: SkillAssessment
    records: list[Record]
    reasons: list[Reason]

    @property
    def reviewed(self) -> date:
        return self.records[-1].day if self.records else date.min

    @property
    def turn(self) -> tuple[date, float, str]:
        """Longest unreviewed first, then the weakest."""
        return self.reviewed, self.skill.score, self.skill.path


def candidates(group: Group, skills: Sequence[SkillAssessment], history: ScoreHistory) -> Iterator[Candidate]:
    """Each skill, with the reasons that events give. `skills` are in the order of the group's homes."""
    collection = group.collection
    timeline, causes, started = collection.timeline, _ecosystem_causes(group), history.started
    for home, skill in zip(group.homes, skills, strict=True):
        records = history.of(skill.path)
        reasons = [*_alert(skill, records, history.as_of)]
        unseen = [(c, why) for c, why in causes.get(skill.name, ()) if not _has_seen(records, c, timeline)]
        reasons += [Reason(Trigger.ON_ECOSYSTEM_CHANGE, why, str(c.day + WEEK)) for c, why in unseen[:1]]
        reasons += _creation(timeline.commits(collection.files.real(home)), records, history.as_of, started)
        yield Candidate(skill, records, reasons)


def _alert(skill: SkillAssessment, records: list[Record], today: date) -> Iterator[Reason]:
    """A drop stands until the score recovers, or is recorded twice. Another rubric's score is no measure."""
    comparable = (record for record in records[-2:] if record.rubric == RUBRIC_REVISION)
    peak = max(comparable, key=lambda record: record.score, default=None)
    if peak and (drop := round(peak.score - skill.score, 1)) >= _ALERT_DROP:
        text = f"Its score fell by {drop:g}, from {peak.score:g} on {peak.day}."
        yield Reason(Trigger.ON_QUALITY_ALERT, text, str(today))
    elif skill.score < _ALERT_BELOW:
        yield Reason(Trigger.ON_QUALITY_ALERT, f"Its score is under {_ALERT_BELOW}.", str(today))


def _creation(
    commits: list[Commit], records: list[Record], today: date, started: date | None
) -> Iterator[Reason]:
    """A skill that was already old when the history began is left to the schedule."""
    if not commits or any(commit.is_cut for commit in commits):
        return
    born = min(commit.day for commit in commits)
    is_new = born >= min(started or today, today) - _NEWNESS
    if is_new and (due := born + WEEK) <= today and not any(record.day >= due for record in records):
        yield Reason(Trigger.ON_AGENT_CREATION, f"It was first committed on {born}.", str(due))


def _ecosystem_causes(group: Group) -> dict[str, list[tuple[Commit, str]]]:
    """By skill name, the week's changes that bear on it: its own first, then its partners'."""
    collection = group.collection
    timeline, members = collection.timeline, list(collection.members.values())

    def latest(path: str) -> Commit | None:
        commits = (each for each in timeline.commits(path) if not each.is_cut)
        return next((each for each in commits if each.day >= timeline.as_of - WEEK), None)

    direct: list[tuple[CollectionMember, Commit, str]] = []
    edited = [
        (member, commit) for member in members if (commit := latest(collection.files.real(member.home)))
    ]
    if len(edited) >= _MANY_CHANGES:
        direct += [
            (member, commit, f"is among {len(edited)} skills changed in 7 days") for member, commit in edited
        ]
    shared = {path: commit for path in _shared_files(group) if (commit := latest(path))}
    reaches = {member.home: collection.shared_reach(member) for member in members} if shared else {}
    for path, commit in shared.items():
        # A file that no skill names, such as the template, governs them all.
        users = [member for member in members if path in reaches[member.home]] or members
        name = relative(path, group.boundary)
        direct += [(member, commit, f"depends on `{name}`, changed on {commit.day}") for member in users]
    causes: dict[str, list[tuple[Commit, str]]] = {}
    for member, commit, why in direct:
        causes.setdefault(member.name, []).append((commit, f"It {why}."))
    newest = {member.name: (commit, why) for member, commit, why in sorted(direct, key=lambda c: -c[1].age)}
    for link in links(members, collection) if newest else ():
        for name, partner in ((link.source, link.target), (link.target, link.source)):
            if partner in newest:
                commit, why = newest[partner]
                causes.setdefault(name, []).append((commit, f"Its partner `{partner}` {why}."))
    return causes


def _shared_files(group: Group) -> Iterator[str]:
    collection = group.collection
    for top in collection.tops:
        for name in collection.profile.shared_folders:
            yield from map(collection.files.real, collection.files.walk(joined(top, name)))


def _has_seen(records: list[Record], commit: Commit, timeline: Timeline) -> bool:
    """On the day of a change, the commit that a record was made at tells which came first."""
    return any(
        record.day > commit.day
        or (record.day == commit.day and (timeline.age_of(record.commit) or 0) <= commit.age)
        for record in records
    )


def schedule(everyone: Sequence[Candidate], today: date) -> date | None:
    """Adds what is left of this week's batch. Returns when the next is due, if nothing is left."""
    size = min(max(math.ceil(len(everyone) / _WEEKS_A_ROUND), _SMALLEST_BATCH), _LARGEST_BATCH)
    recent = sorted((each.reviewed for each in everyone if each.reviewed > today - WEEK), reverse=True)
    waiting = [each for each in everyone if each.reviewed <= today - WEEK]
    waiting.sort(key=lambda each: each.turn)
    batch = waiting[: max(0, size - len(recent))]
    for each in batch:
        ago = f"It was last reviewed {counted((today - each.reviewed).days, 'day')} ago."
        text = ago if each.records else "It has never been reviewed."
        each.reasons.append(Reason(Trigger.SCHEDULED, text, str(today + WEEK)))
    return None if batch else recent[:size][-1] + WEEK


def queue(everyone: Sequence[Candidate]) -> tuple[DueSkill, ...]:
    urgency = list(Trigger)
    due = [each for each in everyone if each.reasons]
    due.sort(key=lambda each: (urgency.index(each.reasons[0].trigger), *each.turn))
    return tuple(
        DueSkill(
            skill.name,
            skill.path,
            skill.score,
            skill.grade,
            str(records[-1].day) if records else None,
            min(reason.due for reason in reasons),
            tuple(reasons),
            _first_step(skill, reasons),
        )
        for skill, records, reasons in due
    )


def _first_step(skill: SkillAssessment, reasons: list[Reason]) -> SkillProposal | None:
    first = next(iter(skill.proposals), None)
    is_alert = reasons[0].trigger is Trigger.ON_QUALITY_ALERT
    return first._replace(priority=Priority.P1) if first and is_alert else first
