"""From counts of words to one figure for substance. Filler only ever divides, so deleting it never costs.

The weights were fitted to model-labelled ratings: docs/figures.md says how, and how well they hold.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from cchealth.quality.substance import kinds
from cchealth.quality.substance.lines import ENOUGH_FIGURES
from cchealth.quality.substance.wording import ASIDE, BROAD, LINKING, PRAISE, TIMING, TURNING

# A reader's rating from 1 to 5 is about `BASE`, plus each measure times its weight.
BASE = 2.0
WEIGHTS = {
    "sentences": 0.8,
    "asides": 1.3,
    "exact": 0.95,
    "reasons": 0.7,
    "bundled": 0.65,
    "amount": 0.55,
    "template": -0.35,
    "vague": -1.0,
    "excess": -1.4,
    # Fewer vague words are known in other languages than in English.
    "foreign": -0.3,
}
_SUBSTANCE_BY_RATING = ((1.0, 0.0), (2.0, 0.16), (3.6, 0.79), (4.2, 1.0))
MOST_WORDS = 2000
"""A body may be this long at no cost. Eight characters of code count as a word."""

# How many words of its own one word of these kinds weighs against. A heading counts as one word.
DILUTION = {
    kinds.TEMPLATE: 0.5,
    kinds.SHARED_CODE: 0.5,
    kinds.SLOTTED: 3.0,
    kinds.TOPIC: 0.9,
    kinds.VAGUE: 3.0,
    kinds.SELF: 1.0,
    kinds.PASTEABLE: 0.5,
    kinds.REPEAT: 0.5,
    kinds.PLACEHOLDER: 3.0,
    kinds.LISTING: 0.25,
    kinds.HEADING: 1.5,
}
_LOOSE_DILUTION = 0.3
_BLANK_WORDS = 20
"""Added to each text's length, so that a few lucky words don't make a rate."""
_FEWEST_WORDS = 25
_CODE_WORD = 1 / 8
_WORDS_A_FILE = 100
_PRAISE_A_HEADING = 2
_LEAST_IF_WORDLESS = 0.4
_DOUBT = 6
_MOST_IF_NOTHING_EXACT = 0.7


class Counts(NamedTuple):
    """Of all the lines of one kind."""

    lines: int = 0
    words: int = 0
    linking: int = 0
    turning: int = 0
    praise: int = 0
    asides: int = 0

    @classmethod
    def of(cls, shapes: list[bytes]) -> "Counts":
        shape = b"".join(shapes)
        count, asides = shape.count, shape.count(ASIDE)
        return cls(
            len(shapes),
            len(shape) - asides,
            count(LINKING) + count(TIMING),
            count(TURNING),
            count(PRAISE) + count(BROAD),
            asides,
        )


class BodyTotals(NamedTuple):
    counts: Mapping[int, Counts]
    """By kind of line."""
    files: float
    """The bundled scripts and knowledge that it leads to. A page counts half."""
    figures: int
    is_foreign: bool


_NONE = Counts()


def substance_of(totals: BodyTotals, density: float) -> float:
    """From 0 to 1. A few words are enough only where they hand over to a bundled file."""
    tied, loose = (
        words_of(totals, kinds.EXACT, kinds.PLAIN),
        words_of(totals, kinds.LOOSE_EXACT, kinds.LOOSE_PLAIN),
    )
    lean = _leanness(totals)
    said = lean * (tied + lean * loose) + _CODE_WORD * words_of(totals, *kinds.BLOCKS)
    enough = _LEAST_IF_WORDLESS + (1 - _LEAST_IF_WORDLESS) * said / _FEWEST_WORDS + totals.files
    return min(density, _ceiling(totals)) * min(1.0, enough)


def _leanness(totals: BodyTotals) -> float:
    """How far to trust lines with no word on the subject: fully in a lean text, and hardly amid filler."""
    tied = words_of(totals, kinds.EXACT, kinds.PLAIN, kinds.COMMANDS) + _FEWEST_WORDS
    doubtful = words_of(totals, *kinds.FILLER) + words_of(totals, kinds.SAMPLE, kinds.LISTING) / 2
    return tied / (tied + doubtful)


def rating_of(totals: BodyTotals) -> float:
    """What a reader would give it, from about 1 to 5."""
    rating = _weighted(merits(totals, with_loose=False))
    if kinds.LOOSE_EXACT in totals.counts or kinds.LOOSE_PLAIN in totals.counts:
        trusting = _weighted(merits(totals, with_loose=True))
        rating += math.pow(_leanness(totals), _DOUBT) * max(0.0, trusting - rating)
    return BASE + rating + _weighted(faults(totals))


def density_at(rating: float) -> float:
    """From 0 to 1."""
    for (low, least), (high, most) in pairwise(_SUBSTANCE_BY_RATING):
        if rating < high:
            return least + (most - least) * max(0.0, rating - low) / (high - low)
    return 1.0


def words_of(totals: BodyTotals, *of_kinds: int) -> int:
    counts, words = totals.counts, 0
    for kind in of_kinds:
        if kind in counts:
            words += counts[kind].words
    return words


def own_words(totals: BodyTotals) -> int:
    return words_of(totals, *kinds.PROSE, *kinds.BLOCKS)


def merits(totals: BodyTotals, *, with_loose: bool) -> dict[str, float]:
    """Each runs from 0 to 1, and is half way at the second argument of `_rising`."""
    get = totals.counts.get
    exact, plain = get(kinds.EXACT, _NONE), get(kinds.PLAIN, _NONE)
    loose = get(kinds.LOOSE_EXACT, _NONE), get(kinds.LOOSE_PLAIN, _NONE)
    counted = (exact, plain, *loose) if with_loose else (exact, plain)
    _, own, linking, turning, _, asides = map(sum, zip(*counted, strict=True))
    length = _BLANK_WORDS + own + (not with_loose) * _LOOSE_DILUTION * (loose[0].words + loose[1].words)
    for kind, counts in totals.counts.items():
        length += DILUTION.get(kind, 0) * counts.words
    code = get(kinds.COMMANDS, _NONE).words + _CODE_WORD * get(kinds.SAMPLE, _NONE).words
    return {
        "sentences": _rising(linking / length, 0.15),
        "asides": _rising(asides / length, 0.06),
        "exact": _rising((exact.words + with_loose * loose[0].words) / length, 0.5),
        "reasons": _rising(turning / length, 0.06),
        "bundled": _rising(totals.files, 0.5),
        "amount": _rising(own + code + _WORDS_A_FILE * totals.files, 60),
    }


def faults(totals: BodyTotals) -> dict[str, float]:
    """As for `merits`. Loose lines dilute these only a little, or padding would wash them out."""
    words = praise = 0
    for kind, counts in totals.counts.items():
        words += counts.words
        praise += counts.praise * (_PRAISE_A_HEADING if kind == kinds.HEADING else 1)
    own = _BLANK_WORDS + words_of(totals, kinds.EXACT, kinds.PLAIN, kinds.COMMANDS, kinds.SAMPLE)
    sound = own + _LOOSE_DILUTION * words_of(totals, kinds.LOOSE_EXACT, kinds.LOOSE_PLAIN)
    shared = words_of(totals, kinds.TEMPLATE, kinds.SHARED_CODE)
    return {
        "template": _rising(shared / (sound + words_of(totals, kinds.LISTING)), 0.3),
        "vague": _rising(praise / sound, 0.02),
        "excess": _rising(max(0, words - MOST_WORDS), 3000),
        "foreign": totals.is_foreign,
    }


def _rising(amount: float, half_way: float) -> float:
    return amount / (amount + half_way)


def _weighted(measures: Mapping[str, float]) -> float:
    return sum([WEIGHTS[name] * value for name, value in measures.items()])


def _ceiling(totals: BodyTotals) -> float:
    """Fluent prose alone earns no A, as nonsense can be fluent. Nor does one stray number or sample."""
    exact_kinds = (kinds.EXACT, kinds.LOOSE_EXACT, *kinds.BLOCKS)
    lines = sum(totals.counts.get(kind, _NONE).lines for kind in exact_kinds)
    exact = lines + totals.figures / 2 + ENOUGH_FIGURES * totals.files
    earned = min(1, max(0, exact - 1) / (ENOUGH_FIGURES - 1))
    return _MOST_IF_NOTHING_EXACT + (1 - _MOST_IF_NOTHING_EXACT) * earned
