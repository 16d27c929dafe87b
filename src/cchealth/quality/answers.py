"""What every check and item gives: the facts that cost or earn its points, each with its place."""

from collections.abc import Sequence
from typing import NamedTuple

from cchealth.changes.edit import Edit
from cchealth.llm.questions import FAIL, NOT_APPLICABLE, PASS, WARN
from cchealth.syntax.source import Place

_WHOLE_FILE = Place("")


class Gap(NamedTuple):
    """Something that costs `share` of the points. `remedy` is the kind of proposal that closes it."""

    text: str
    place: Place
    share: float
    remedy: str | None = None
    cure: str = ""
    edit: Edit | None = None
    change_at: Place | None = None
    """Where the cure goes, if not at `place`."""
    tokens: int = 0
    """What cutting its lines would save on every use."""


class Credit(NamedTuple):
    """Something that earns points."""

    text: str
    place: Place


class Answer(NamedTuple):
    facts: Sequence[Gap | Credit]
    applies: bool = True
    judged_by: str | None = None
    """`heuristic` or `model`, where it takes reading."""
    better_kind: str | None = None

    @property
    def gaps(self) -> list[Gap]:
        return [fact for fact in self.facts if isinstance(fact, Gap)]

    @property
    def status(self) -> str:
        if not self.applies:
            return NOT_APPLICABLE
        lost = sum(gap.share for gap in self.gaps)
        return FAIL if lost >= 1 else WARN if lost else PASS


PASSED, UNWEIGHED = Answer(()), Answer((), applies=False)


def fail(text: str, cure: str = "", better_kind: str | None = None) -> Answer:
    return Answer((Gap(text, _WHOLE_FILE, 1, cure=cure),), better_kind=better_kind)


def warn(text: str, cure: str = "", better_kind: str | None = None) -> Answer:
    return Answer((Gap(text, _WHOLE_FILE, 0.5, cure=cure),), better_kind=better_kind)


def not_applicable(why: str, place: Place) -> Answer:
    return Answer([Credit(why, place)], applies=False)


def within(gaps: list[Gap], most: float) -> list[Gap]:
    """The gaps, scaled down so that together they cost no more than `most`."""
    total = sum(gap.share for gap in gaps)
    return gaps if total <= most else [gap._replace(share=gap.share * most / total) for gap in gaps]
