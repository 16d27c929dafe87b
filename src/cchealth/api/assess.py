"""`assess`: five-part assessments of skills, with proposals."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING

from cchealth.assessment.history import mean_trend
from cchealth.assessment.judgement import consult
from cchealth.assessment.results import AssessResult, SkillAssessment
from cchealth.assessment.run import Progress, assessments, compare, ranked, rate_all, summary
from cchealth.assessment.selection import Selection
from cchealth.client.versions import NEWEST
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import AnyPath

if TYPE_CHECKING:
    from cchealth.llm.model import ModelJudge


def assess(
    *paths: AnyPath,
    profile: AnyPath | None = None,
    as_of: date | str | None = None,
    since: str | None = None,
    apply: bool | Iterable[str] = False,
    record: bool = False,
    judge: ModelJudge | None = None,
    progress: Progress | None = None,
) -> AssessResult:
    """Assess the skills under `paths`, each as a member of its collection; by default, the working folder.

    `profile` is `nexus`, `generic` or a TOML file; by default each collection's is detected. `since`
    compares with a git revision. `apply` makes the automatic proposals, all or those with the given ids,
    and `record` then appends the scores to the history. A `judge` decides the items that take reading.
    Raises `UsageError` if there is no skill, or for a `judge` with `record`.
    """
    if judge and record:
        raise UsageError("A judge can't be combined with `record`: the history holds only offline scores.")
    selection = Selection(paths, NEWEST, profile, as_of)
    groups = selection.current(Snapshot if apply else Disk)
    if judge:
        selection.verdicts.update(consult(judge, [member for group in groups for member in group.members]))
    rate_all(groups, progress)
    # A wrong revision is found out before anything is written.
    comparison, changes = compare(selection, groups, since, judge) if since else (None, {})
    applications = None
    if apply:
        from cchealth.assessment import apply as applying

        ids = [] if apply is True else [apply] if isinstance(apply, str) else list(apply)
        if applications := applying.apply(groups, ids):
            groups = selection.groups(Disk, like=groups)
            comparison, changes = compare(selection, groups, since, judge) if since else (None, {})
    found: dict[str, list[SkillAssessment]] = {}
    for group in groups:
        found.setdefault(group.boundary, []).extend(assessments(group, changes))
    skills = []
    for boundary, own in found.items():
        history = selection.histories[boundary]
        if record:
            history.append(own, selection.timelines[boundary].head)
        skills += [skill._replace(trend=history.trend(skill.path)) for skill in own]
    return AssessResult(
        as_of=selection.as_of.isoformat(),
        skills=ranked(skills),
        collections=tuple(sorted(map(summary, groups))),
        trend=mean_trend(skills),
        comparison=comparison,
        applications=None if applications is None else tuple(applications),
        recorded=tuple(selection.histories[boundary].path for boundary in found if record),
        notes=tuple(selection.notes),
    )
