"""The results of `assess` and `review`, which feed every format.

Paths are absolute, dates are ISO days, and points have one decimal.
"""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from cchealth.model.grades import GRADE_FLOORS, grade_of

PART_MAXIMA = {"structure": 30, "content": 25, "integration": 20, "activity": 15, "freshness": 10}
RESPONSE_TIMES = {"A": "none", "B": "next cycle", "C": "two weeks", "D": "one week", "F": "24 hours"}


class Priority(StrEnum):
    P1 = "P1"
    P2 = "P2"
    P3 = "P3"


class Evidence(NamedTuple):
    """What was seen, and where. It names things and never quotes a skill's sentences."""

    text: str
    path: str
    line: int
    lost: float = 0.0
    """The item's points that this costs. 0 for what earns points."""


class ScoredItem(NamedTuple):
    id: str
    title: str
    points: int
    earned: float | None
    """None where the item doesn't apply. Its evidence then says why."""
    evidence: tuple[Evidence, ...]
    judged_by: str | None = None
    """`heuristic` or `model` for an item that needs reading. None for a plain fact."""


class ScoredPart(NamedTuple):
    id: str
    maximum: int
    score: float | None
    """Its applicable items, scaled to `maximum`. None where none applies."""
    items: tuple[ScoredItem, ...]


class FileChange(NamedTuple):
    path: str
    line: int
    action: str
    """Always `edit`: a proposal names a file that is there."""
    description: str


class SkillProposal(NamedTuple):
    id: str
    """`skill/topic`: the same from run to run, and what `--apply` takes."""
    title: str
    priority: Priority
    part: str
    item: str
    gap: str
    """What is missing or broken."""
    description: str
    """What to write or change."""
    score_delta: float
    """For an automatic proposal, the rescore after its edit. For others, the points at stake."""
    automatic: bool
    files: tuple[FileChange, ...]
    after: tuple[str, ...] = ()
    """The ids of the proposals to carry out first."""
    parts: tuple[str, ...] = ()
    """Every part that it bears on."""
    saves_tokens: int = 0
    """About what cutting the lines that it names would save on every use."""


class TrendPoint(NamedTuple):
    """One point of a trend."""

    date: str
    score: float


class SkillAssessment(NamedTuple):
    name: str
    path: str
    collection: str
    """The `root` of its collection."""
    profile: str
    score: float
    parts: tuple[ScoredPart, ...]
    bonus_items: tuple[ScoredItem, ...]
    proposals: tuple[SkillProposal, ...]
    """In the order to carry them out."""
    projected_score: float
    """After every proposal."""
    automatic_score: float
    """After all the automatic proposals of the run."""
    last_changed: str | None
    rank: int = 1
    """1 for the best of the run. The bonus orders equal scores."""
    trend: tuple[TrendPoint, ...] = ()
    """Its recorded scores, oldest first."""
    substance: float | None = None
    """How much the body really says, from 0 to 1. None where no item asked."""

    @property
    def grade(self) -> str:
        return grade_of(self.score)

    @property
    def projected_grade(self) -> str:
        return grade_of(self.projected_score)

    @property
    def response_time(self) -> str:
        return RESPONSE_TIMES[self.grade]

    @property
    def is_urgent(self) -> bool:
        """Whether its response time is a week or less."""
        return self.grade in ("D", "F")

    @property
    def contributions(self) -> dict[str, tuple[float, float]]:
        """What each applicable part adds to the score, and the most that it could. These add up exactly."""
        parts = [part for part in self.parts if part.score is not None]
        earned = _apportioned(self.score, [part.score or 0.0 for part in parts])
        most = _apportioned(100, [part.maximum for part in parts])
        # Each is rounded apart, and a full part must not pass its limit. The tenth goes where there is room.
        for index, limit in enumerate(most):
            if (over := round(earned[index] - limit, 1)) > 0:
                roomiest = max(range(len(most)), key=lambda other: most[other] - earned[other])
                earned[index], earned[roomiest] = limit, round(earned[roomiest] + over, 1)
        return {part.id: (own, limit) for part, own, limit in zip(parts, earned, most, strict=True)}

    @property
    def bonus(self) -> float:
        return round(sum(item.earned or 0.0 for item in self.bonus_items), 1)

    @property
    def breakdown(self) -> dict[str, float | None]:
        return {part.id: part.score for part in self.parts}


def _apportioned(total: float, sizes: Sequence[float]) -> list[float]:
    """`total` in proportion to `sizes`, in tenths, with no tenth lost to rounding."""
    whole = sum(sizes) or 1
    marks = [round(total * reached / whole, 1) for reached in accumulate(sizes, initial=0.0)]
    return [round(later - earlier, 1) for earlier, later in pairwise(marks)]


class LinkState(StrEnum):
    MUTUAL = "mutual"
    ONE_WAY = "one-way"
    """Only one end declares it."""
    MISSING = "missing"
    """One end doesn't exist."""
    NAMED = "named"
    """A mention, under a profile that asks for no declaration in return."""


class PartnerLink(NamedTuple):
    """Work flows from `source` to `target`. Both are names, as in `SkillAssessment.name`."""

    source: str
    target: str
    state: LinkState
    declared_by: str
    path: str
    line: int


class CollectionSummary(NamedTuple):
    """Skills that belong together: those of one plugin, one project or one folder."""

    root: str
    profile: str
    size: int
    """Its skills, assessed or not."""
    links: tuple[PartnerLink, ...]
    """The partner graph: every link that touches an assessed skill, once."""
    issues: tuple[Evidence, ...]
    """Faults of shared files that belong to no one skill."""


class Axis(NamedTuple):
    """`id` is structural, integration, routing or behavioural."""

    id: str
    holds: bool | None
    """None where there is no evidence."""
    note: str


class SkillChange(NamedTuple):
    """A skill against an earlier revision. A score is None where the skill doesn't exist."""

    name: str
    path: str
    before: float | None
    after: float | None
    tokens_before: int
    tokens_after: int
    items: dict[str, float]
    """The points that each changed item won or lost."""
    axes: tuple[Axis, ...]


class SkillComparison(NamedTuple):
    """Recency is held equal on both sides, so that touching a file is no gain."""

    revision: str
    changes: tuple[SkillChange, ...]
    unchanged: int


class Application(NamedTuple):
    """What `--apply` did to one skill."""

    name: str
    path: str
    before: float
    projected: float
    actual: float
    applied: tuple[str, ...]
    undone: dict[str, str]
    """Each proposal that was taken back or couldn't be made, with the reason."""


class AssessResult(NamedTuple):
    as_of: str
    skills: tuple[SkillAssessment, ...]
    """Worst first. After `--apply`, as they are now."""
    collections: tuple[CollectionSummary, ...]
    trend: tuple[TrendPoint, ...] = ()
    """For each recorded day, the mean of these skills' latest recorded scores."""
    comparison: SkillComparison | None = None
    applications: tuple[Application, ...] | None = None
    recorded: tuple[str, ...] = ()
    """The history files that this run appended to."""
    notes: tuple[str, ...] = ()

    @property
    def score(self) -> float:
        return round(sum(skill.score for skill in self.skills) / len(self.skills), 1)

    @property
    def grade(self) -> str:
        return grade_of(self.score)

    @property
    def grades(self) -> dict[str, int]:
        found = Counter(skill.grade for skill in self.skills)
        return {grade: found[grade] for grade in GRADE_FLOORS}

    @property
    def start_with(self) -> SkillAssessment | None:
        """The weakest skill that has a proposal. Every format names this one."""
        return next((skill for skill in self.skills if skill.proposals), None)

    @property
    def shared_gaps(self) -> list[tuple[str, int]]:
        """The titles of proposals that several skills have, with how many, commonest first."""
        found = Counter(title for skill in self.skills for title in {each.title for each in skill.proposals})
        return sorted((pair for pair in found.items() if pair[1] > 1), key=lambda pair: (-pair[1], pair[0]))


class Trigger(StrEnum):
    """Most urgent first."""

    ON_QUALITY_ALERT = "ON_QUALITY_ALERT"
    ON_ECOSYSTEM_CHANGE = "ON_ECOSYSTEM_CHANGE"
    ON_AGENT_CREATION = "ON_AGENT_CREATION"
    SCHEDULED = "SCHEDULED"


class Reason(NamedTuple):
    trigger: Trigger
    text: str
    due: str


class DueSkill(NamedTuple):
    name: str
    path: str
    score: float
    grade: str
    last_reviewed: str | None
    due: str
    """The earliest date among its reasons."""
    reasons: tuple[Reason, ...]
    proposal: SkillProposal | None
    """Where to start. P1 under a quality alert."""


class ReviewResult(NamedTuple):
    as_of: str
    total_skills: int
    queue: tuple[DueSkill, ...]
    """Most urgent first."""
    next_scheduled: str | None
    """When the next weekly batch is due, if none is now."""
    notes: tuple[str, ...] = ()
