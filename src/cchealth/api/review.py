"""`review`: which skills are due for review."""

from datetime import date

from cchealth.assessment.results import ReviewResult
from cchealth.assessment.run import Progress, assessments, rate_all
from cchealth.assessment.selection import Selection
from cchealth.assessment.triggers import Candidate, candidates, queue, schedule
from cchealth.client.versions import NEWEST
from cchealth.files.system import AnyPath


def review(
    path: AnyPath = ".",
    *,
    profile: AnyPath | None = None,
    as_of: date | str | None = None,
    progress: Progress | None = None,
) -> ReviewResult:
    """The review queue of the skills under `path`, from their scores, their history and git. Writes nothing.

    A skill counts as reviewed when `assess` records it. Raises `UsageError` if there is no skill.
    """
    selection = Selection([path], NEWEST, profile, as_of)
    groups = selection.current()
    rate_all(groups, progress)
    everyone: list[Candidate] = []
    for group in groups:
        everyone += candidates(group, list(assessments(group, {})), selection.histories[group.boundary])
    next_batch = schedule(everyone, selection.as_of)
    notes = selection.notes
    if not all(timeline.head for timeline in selection.timelines.values()):
        notes.append("Without commits to go by, ON_AGENT_CREATION and ON_ECOSYSTEM_CHANGE can't fire.")
    if not any(candidate.records for candidate in everyone):
        notes.append("No review is recorded yet. `cchealth assess PATH --record` records one.")
    return ReviewResult(
        str(selection.as_of),
        len(everyone),
        queue(everyone),
        str(next_batch) if next_batch else None,
        tuple(notes),
    )
