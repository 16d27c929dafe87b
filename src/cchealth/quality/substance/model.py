"""From counts of words to one figure for substance. Filler only ever divides, so deleting it never costs.

The weights were fitted to model-labelled ratings: docs/figures.md says how, and how well they hold.
"""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from cchealth.quality.substance import kinds
from cchealth.quality.substance.lines import ENOUGH_FIGURES
from cchealth.quality.substance.wording import ASIDE, LINKING, PRAISE, TURNING

# A reader's rating from 1 to 5 is about `BASE`, plus each measure times its weight.
BASE = 2.5
WEIGHTS = {
    "sentences": 1.75,
    "asides": 0.8,
    "exact": 0.55,
    "reasons": 0.35,
    "bundled": 0.6,
    "template": -0.8,
    "vague": -0.7,
    "code": -0.25,
    # Vague words are known only in English, so other text is taken to have the usual share of them.
    "foreign": -0.25,
}
_SUBSTANCE_BY_RATING = ((0.8, 0.0), (2.0, 0.22), (3.6, 0.8), (4.2, 1.0))

# How many words of its own one word of these kinds weighs against. A heading counts as one word.
DILUTION = {
    kinds.TEMPLATE: 1.0,
    kinds.SHARED_CODE: 0.5,
    kinds.SLOTTED: 3.0,
    kinds.TOPIC: 1.0,
    kinds.VAGUE: 3.0,
    kinds.SELF: 1.0,
    kinds.PASTEABLE: 0.5,
    kinds.REPEAT: 0.5,
    kinds.PLACEHOLDER: 3.0,
    kinds.LISTING: 0.2,
    kinds.HEADING: 1.5,
}
_LOOSE_DILUTION = 0.3
_BLANK_WORDS = 20
"""Added to each text's length, so that a few lucky words don't make a rate."""
_FEWEST_WORDS = 25
_CODE_WORD = 1 / 8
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
        return cls(len(shapes), len(shape) - asides, count(LINKING), count(TURNING), count(PRAISE), asides)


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
    said = tied + _leanness(totals) ** 2 * loose + _CODE_WORD * words_of(totals, *kinds.BLOCKS)
    enough = _LEAST_IF_WORDLESS + (1 - _LEAST_IF_WORDLESS) * said / _FEWEST_WORDS + totals.files
    return min(density, _ceiling(totals)) * min(1.0, enough)


def _leanness(totals: BodyTotals) -> float:
    """How far to trust lines with no word on the subject: fully in a lean text, and hardly amid filler."""
    tied = words_of(totals, kinds.EXACT, kinds.PLAIN, kinds.COMMANDS) + _FEWEST_WORDS
    doubtful = words_of(totals, *kinds.FILLER) + words_of(totals, kinds.SAMPLE, kinds.LISTING) / 2
    return tied / (tied + doubtful)


def density_of(totals: BodyTotals) -> float:
    """From 0 to 1, whatever its length."""
    strict, trusting = _rating(totals, with_loose=False), _rating(totals, with_loose=True)
    rating = strict + math.pow(_leanness(totals), _DOUBT) * max(0.0, trusting - strict)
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


def measures(totals: BodyTotals, *, with_loose: bool) -> dict[str, float]:
    """Each runs from 0 to 1, and is half way at the second argument of `_rising`."""
    get = totals.counts.get
    exact, plain = get(kinds.EXACT, _NONE), get(kinds.PLAIN, _NONE)
    loose = get(kinds.LOOSE_EXACT, _NONE), get(kinds.LOOSE_PLAIN, _NONE)
    counted = (exact, plain, *loose) if with_loose else (exact, plain)
    _, own, linking, turning, _, asides = map(sum, zip(*counted, strict=True))
    counted_words = (
        _BLANK_WORDS + own + (not with_loose) * _LOOSE_DILUTION * (loose[0].words + loose[1].words)
    )
    length, praise = counted_words, 0
    for kind, counts in totals.counts.items():
        length += DILUTION.get(kind, 0) * counts.words
        praise += counts.praise
    samples, listings = get(kinds.SAMPLE, _NONE).words, get(kinds.LISTING, _NONE).words
    prose = counted_words + get(kinds.COMMANDS, _NONE).words
    shared = get(kinds.TEMPLATE, _NONE).words + get(kinds.SHARED_CODE, _NONE).words
    return {
        "sentences": _rising(linking / length, 0.15),
        "asides": _rising(asides / length, 0.03),
        "exact": _rising((exact.words + with_loose * loose[0].words) / length, 0.25),
        "reasons": _rising(turning / length, 0.03),
        "bundled": _rising(totals.files, 0.5),
        "template": _rising(shared, prose + samples + listings),
        "vague": _rising(praise / (prose + samples), 0.04),
        "code": _rising(samples + listings, prose),
        "foreign": totals.is_foreign,
    }


def _rising(amount: float, half_way: float) -> float:
    return amount / (amount + half_way)


def _rating(totals: BodyTotals, *, with_loose: bool) -> float:
    return BASE + sum(
        WEIGHTS[name] * value for name, value in measures(totals, with_loose=with_loose).items()
    )


def _ceiling(totals: BodyTotals) -> float:
    """Fluent prose alone earns no A, as nonsense can be fluent."""
    exact_kinds = (kinds.EXACT, kinds.LOOSE_EXACT, *kinds.BLOCKS)
    exact = (
        sum(totals.counts.get(kind, _NONE).lines for kind in exact_kinds) + totals.figures + 2 * totals.files
    )
    return _MOST_IF_NOTHING_EXACT + (1 - _MOST_IF_NOTHING_EXACT) * min(1, exact / ENOUGH_FIGURES)
