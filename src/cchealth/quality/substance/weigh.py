"""A body's substance among its siblings, with each lost share traced to lines or to something lacking."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import compress, count
from operator import and_

from cchealth.quality.substance import kinds
from cchealth.quality.substance.body import KNOWLEDGE, TOOL, BundledFile, SortedBody
from cchealth.quality.substance.kinds import selector
from cchealth.quality.substance.lines import Lines
from cchealth.quality.substance.model import (
    DILUTION,
    MOST_WORDS,
    WEIGHTS,
    BodyTotals,
    Counts,
    density_at,
    faults,
    own_words,
    rating_of,
    substance_of,
    words_of,
)
from cchealth.quality.substance.places import named_lines
from cchealth.quality.substance.results import Substance, Weakness
from cchealth.quality.substance.templates import Sharing
from cchealth.quality.substance.wording import BROAD, TIMING, TURNING
from cchealth.syntax.secrets import mask
from cchealth.syntax.wording import counted, listed

_PICKED = re.compile(b"\1+")
_WORD_CLASSES = bytes(set(range(256)) - {1, ord("\n")})
_A_BROAD_HEADING = re.compile(b"\n%c" % BROAD)
# Fewer words are a label, or the head of a table.
_A_BARE_STATEMENT = re.compile(b"\n[^\n%c%c]{5,}+(?![^\n])" % (TURNING, TIMING))
_WORTH = {TOOL: 1.0, KNOWLEDGE: 0.5}

# By id: the kinds of line, what is wrong with them, and the cure.
_FAULTS = {
    "template": (
        (kinds.TEMPLATE, kinds.SHARED_CODE),
        "Template text, also in {sharers}",
        "Cut what this job doesn't need, and say what holds for it alone. What all need can go in one file.",
    ),
    "slotted-name": (
        (kinds.SLOTTED,),
        "Its own name, dropped into sentences that would fit any other",
        "Cut the sentences with the name dropped in, and write how this job is done.",
    ),
    "placeholders": ((kinds.PLACEHOLDER,), "Placeholders", "Fill in each placeholder, or cut it."),
    "vague": (
        (kinds.VAGUE,),
        "Broad words{such_as} in place of how it is done",
        "Replace the broad words with what to do and how to tell that it worked, or cut the line.",
    ),
    "topic-lists": (
        (kinds.TOPIC,),
        "Bullets that name a topic and say nothing about it",
        "Give each such bullet its command, number or condition, or cut it.",
    ),
    "self-description": (
        (kinds.SELF,),
        "Talk about itself",
        "Cut the talk about itself, and keep any instruction in it: the description says what it is.",
    ),
    "pasteable": (
        (kinds.PASTEABLE,),
        "Sections that never touch its subject, and could be pasted anywhere",
        "Make each such section particular to this job, or cut it.",
    ),
    "repeats": ((kinds.REPEAT,), "Repeats of earlier lines", "Say each thing once."),
    "listings": (
        (kinds.LISTING,),
        "Long program listings, which load on every use",
        "Keep the few lines that a model would get wrong, and move the rest into a script or a reference.",
    ),
}
_FAULTY = (*kinds.FILLER, kinds.LISTING)
EXACT_CURE = "Name the commands, files and thresholds that the job needs, or show an example in a code block."
REASONS_CURE = "Say what a capable newcomer would get wrong, when, and why; cut what they would know."
_WORTH_SPLITTING = 0.1


def weigh(body: SortedBody, sharing: Sharing, *, chooses_headings: bool = True) -> Substance:
    """Headings that the author has to use are no fault, however broad."""
    lines = _with_template(body, sharing)
    totals = totals_of(body, lines, sharing)
    totals = totals if chooses_headings else _without_broad_headings(totals)
    density = density_at(rating_of(totals))
    value = round(substance_of(totals, density), 2)
    weaknesses = list(_weaknesses(lines, totals, density, round(1 - value, 2), _sharers(body, sharing)))
    weaknesses.sort(key=lambda weakness: -weakness.share)
    shared = words_of(totals, kinds.TEMPLATE, kinds.SHARED_CODE)
    template_share = round(shared / (shared + own_words(totals) or 1), 2)
    return Substance(
        value, tuple(weaknesses), template_share, mask(sharing.closest) if sharing.is_twin else None
    )


def _weaknesses(
    lines: Lines, totals: BodyTotals, density: float, lost: float, sharers: str
) -> Iterator[Weakness]:
    """Each takes its share of what is `lost`, as far as any is left."""
    if not lost:
        return
    sound = totals._replace(counts={kind: own for kind, own in totals.counts.items() if kind not in _FAULTY})
    mended = rating_of(sound)
    for name, cost in _shares(totals, density_at(mended) - density, lost):
        of_kinds, fault, cure = _FAULTS[name]
        if share := min(lost, round(cost, 2)):
            runs, lost = _runs(lines, lines.kinds.translate(selector(*of_kinds))), round(lost - share, 2)
            text = fault.format(sharers=sharers, such_as=_such_as(lines.broad_words))
            yield Weakness(name, share, f"{text}: {named_lines(runs)}.", cure, runs, name != "listings")
    for weakness in _of_the_whole(lines, sound, mended):
        if share := min(lost, round(weakness.share, 2)):
            lost = round(lost - share, 2)
            yield weakness._replace(share=share)
    if lost:
        yield from _lacking(lines, totals, lost)


def _such_as(words: Sequence[str]) -> str:
    return f", such as {listed([f'“{word}”' for word in words])}," if words else ""


def _shares(totals: BodyTotals, gain: float, lost: float) -> list[tuple[str, float]]:
    """What the faulty lines cost, shared among the faults by how much each dilutes the text.

    That is the `gain` from deleting them. Where they are most of the text, they also stand in the place of
    what is missing, and bear their part of that.
    """
    weights: dict[str, float] = {}
    for name, (of_kinds, _, _) in _FAULTS.items():
        for kind in of_kinds:
            if kind in totals.counts and (words := totals.counts[kind].words):
                weights[name] = weights.get(name, 0) + DILUTION[kind] * words
    if not (total := sum(weights.values())):
        return []
    filler = words_of(totals, *kinds.FILLER)
    cost = min(lost, max(gain, lost * filler / (filler + own_words(totals) or 1)))
    return [(name, cost * weight / total) for name, weight in weights.items()]


def _of_the_whole(lines: Lines, sound: BodyTotals, rating: float) -> Iterator[Weakness]:
    """What its length and its headings would still cost, with the faulty lines gone."""
    words = words_of(sound, *sound.counts)
    if words > MOST_WORDS:
        shorter = rating - WEIGHTS["excess"] * faults(sound)["excess"]
        text = f"Its own text is about {round(words, -2):,} words long, and all of it loads on every use."
        cure = (
            f"Keep the {MOST_WORDS:,} words that every use needs, and move the rest into files that it links."
        )
        yield Weakness("too-long", density_at(shorter) - density_at(rating), text, cure)
        rating = shorter
    if (renamed := _without_broad_headings(sound)) is not sound:
        gain = WEIGHTS["vague"] * (faults(renamed)["vague"] - faults(sound)["vague"])
        runs = _runs(lines, _rows_where(lines, _A_BROAD_HEADING, kinds.HEADING))
        text = f"Headings that name a whole field, as “Best practices” does: {named_lines(runs)}."
        cure = "Cut what a capable model knows of that field, and head the rest with its step or case."
        yield Weakness("broad-headings", density_at(rating + gain) - density_at(rating), text, cure, runs)


def _without_broad_headings(totals: BodyTotals) -> BodyTotals:
    if not (headings := totals.counts.get(kinds.HEADING)) or not headings.praise:
        return totals
    return totals._replace(counts={**totals.counts, kinds.HEADING: headings._replace(praise=0)})


def totals_of(body: SortedBody, lines: Lines, sharing: Sharing) -> BodyTotals:
    shapes = lines.shapes.split(b"\n")
    counts = {
        kind: Counts.of(list(compress(shapes, lines.kinds.translate(selector(kind)))))
        for kind in sorted(set(lines.kinds))
    }
    rows = _rows_of_files(body, sharing)
    worth = sum(_WORTH[file.holds] for row, file in rows if lines.kinds[row] not in kinds.FILLER)
    return BodyTotals(counts, worth, lines.figures, lines.is_foreign)


def _rows_of_files(body: SortedBody, sharing: Sharing) -> list[tuple[int, BundledFile]]:
    """Each script and each page of its own knowledge, with the row that names it."""
    own = (file for file in body.files if file.holds in _WORTH and file.key not in sharing.keys)
    rows = ((bisect_right(body.lines.numbers, file.line) - 1, file) for file in own)
    return [(row, file) for row, file in rows if row >= 0]


def _with_template(body: SortedBody, sharing: Sharing) -> Lines:
    """A line that leads to knowledge of its own is needed, however many others word it alike."""
    lines = body.lines
    if not sharing.keys:
        return lines
    marked, needed = bytearray(lines.kinds), {row for row, _ in _rows_of_files(body, sharing)}
    for row in set(compress(count(), map(sharing.keys.__contains__, lines.keys))) - needed:
        marked[row] = kinds.SHARED_CODE if marked[row] in kinds.BLOCKS else kinds.TEMPLATE
    return lines._replace(kinds=bytes(marked))


def _lacking(lines: Lines, totals: BodyTotals, share: float) -> Iterator[Weakness]:
    """What is still lost with all filler gone. The exact is asked for as far as it is missing."""
    if not words_of(totals, *kinds.PROSE):
        yield Weakness(
            "no-reasons", share, "It has no instructions of its own.", "Write how the job is done."
        )
        return
    exact = words_of(totals, kinds.EXACT, kinds.LOOSE_EXACT, kinds.COMMANDS) / own_words(totals)
    inexact = round(share * max(0.0, 0.5 - exact), 2) if share >= _WORTH_SPLITTING else 0.0
    runs = _runs(lines, lines.kinds.translate(selector(kinds.PLAIN, kinds.LOOSE_PLAIN))) if inexact else ()
    if runs:
        text = f"Instructions with no command, path or field in them: {named_lines(runs)}."
        yield Weakness("nothing-exact", inexact, text, EXACT_CURE, runs)
        share = round(share - inexact, 2)
    if runs := _runs(lines, _rows_where(lines, _A_BARE_STATEMENT, *kinds.PROSE)):
        text = f"Statements with no condition, limit or reason: {named_lines(runs)}."
    else:
        text = "It says little that is particular to its subject."
    yield Weakness("no-reasons", share, text, REASONS_CURE, runs)


def _runs(lines: Lines, picked: bytes) -> tuple[tuple[int, int], ...]:
    """`picked` has a 1 for each row to name."""
    numbers, end_of = lines.numbers, lines.block_ends.get
    spans = map(re.Match.span, _PICKED.finditer(picked))
    return tuple([_run(numbers[start], end_of(last := numbers[end - 1], last)) for start, end in spans])


def _rows_where(lines: Lines, shape: re.Pattern[bytes], *of_kinds: int) -> bytes:
    """A 1 for each row of these kinds that has this shape."""
    marks = shape.sub(b"\1", b"\n" + lines.shapes).translate(selector(1), _WORD_CLASSES)
    return bytes(map(and_, lines.kinds.translate(selector(*of_kinds)), marks))


@lru_cache(maxsize=8192)
def _run(first: int, last: int) -> tuple[int, int]:
    """Thousands of bodies name the same lines, and can share the pair."""
    return first, last


def _sharers(body: SortedBody, sharing: Sharing) -> str:
    if not sharing.keys:
        return ""
    return f"`{mask(sharing.closest)}` and {counted(sharing.others - 1, f'other {body.kind}')}"
