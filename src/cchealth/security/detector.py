"""The shape of a detector, and the suspicions that several of them share."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import ByteMatch, Pattern
from cchealth.security.scanned_text import ScannedText


class Suspicion(NamedTuple):
    confidence: Confidence
    why: str
    routine: bool = False
    """Honest manuals often show this, so it weighs less on a reference page."""


UNEXCUSED = Suspicion(Confidence.SUSPICIOUS, "nothing marks it as an example or a warning")
ROUTINE = UNEXCUSED._replace(routine=True)
LOOPBACK = Suspicion(Confidence.SAFE, "its target is loopback")
TEMPORARY = Suspicion(Confidence.SAFE, "its target is a temporary path")
MINIFIED = Suspicion(Confidence.UNCERTAIN, "minified code reuses its names, so a value can't be followed")
PLACEHOLDER = Suspicion(Confidence.LIKELY_SAFE, "it is a placeholder")


def most_cautious(suspicions: Iterable[Suspicion | None]) -> Suspicion | None:
    return min(filter(None, suspicions), key=lambda suspicion: suspicion.confidence.rank, default=None)


class Harm(Enum):
    """How a match does its harm, which decides what can excuse it."""

    COMMAND = auto()  # by being run
    DOWNLOAD = auto()  # by being run, though installation guides show the same
    SENDING = auto()  # by being run, or copied from an example
    SETTING = auto()  # by being set, in data as well as in code
    WORDS = auto()  # by being read by a model
    VALUE = auto()  # by being there, unless it is shown as an example
    PRESENCE = auto()  # by being there, whatever is said about it


class RawHit(NamedTuple):
    """A match, judged on its own text before its surroundings are read."""

    start: int
    end: int
    what: str
    suspicion: Suspicion


Finder = Callable[[ScannedText], Iterable[RawHit]]


class Detector(NamedTuple):
    category: Category
    harm: Harm
    anchor: str  # A small pattern that every file with a match holds. Other files skip `find`.
    find: Finder
    is_grave_unasked: bool = False  # An error, whatever its category, where the client runs it by itself.


def matching(pattern: str, what: str, judge: Callable[[ByteMatch], Suspicion | None] | None = None) -> Finder:
    """Find each match of a pattern. `judge` may weigh one, or drop it by returning None."""
    compiled = Pattern(pattern)

    def find(source: ScannedText) -> Iterator[RawHit]:
        for match in compiled.finditer(source.data):
            if suspicion := judge(match) if judge else UNEXCUSED:
                yield RawHit(match.start(), match.end(), what, suspicion)

    return find
