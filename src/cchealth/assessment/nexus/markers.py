"""Reads the declarations of a Nexus skill, in the older spelling and the newer."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from cchealth.analysis.page import Page, occurrences
from cchealth.syntax.source import Place

INPUT, OUTPUT = "INPUT", "OUTPUT"
OPPOSITE = {INPUT: OUTPUT, OUTPUT: INPUT}

_BLOCK_END = re.compile(r"\n(?:[A-Z][A-Z_ ]{5,60}(?:\([^)\n]{0,80}\))?:|#|```)|-->[ \t\r]*(?:\n|\Z)")
_LINE = re.compile(r"[^\s][^\r\n]*")
_BOTH_SIDES = re.compile(r" *[|;] *(?=(?:IN|OUT)PUT)")
_BULLET = re.compile(r"[-*+] +")
_SIDE = re.compile(r"\W{0,6}(INPUT|OUTPUT)S?\b[^:：=\n]{0,40}[:：=]\**", re.I)
_NOTE = re.compile(r"[(（][^()（）]*[)）]|(?<=\w) ?\[[^\[\]]*\]")
_SEPARATOR = re.compile(r"[,、/+;·]| (?:and|or|&) ")
_REMARK = re.compile(r"[:：(（]| [-–—] ")
_ARROW = re.compile(r"(<-+>|↔|⇄|-+>|→|<-+|←)")
_NAME = re.compile(r"[^\W\d_][\w-]*")
_EVERYONE = re.compile(r"(?:any|all|every|\*)(?![\w-])|multi-agent|agents?$", re.I)
_NOBODY = frozenset({"none", "tbd", "todo", "なし"})
_LONGEST_ENTRY = 2000
_MOST_ENTRIES = 500
_LONGEST_NAME = 64
_CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"


class BlockLine(NamedTuple):
    text: str
    start: int
    end: int


class Block(NamedTuple):
    place: Place
    entries: list[BlockLine]


class Partners(NamedTuple):
    """One side of a partner declaration."""

    place: Place
    names: list[str]
    everyone: bool
    end: int
    """The offset at which another name can be written."""
    joint: str
    """What goes before that name."""


class Flow(NamedTuple):
    """`steps` are (sender, receiver) pairs, and `names` all that take part."""

    place: Place
    steps: list[tuple[str, str]]
    names: list[str]


def block(page: Page, marker: str) -> Block | None:
    """The lines below `MARKER:`, up to the next marker or the end of the comment."""
    if not (found := _opening(marker).search(page.text, page.document.body_start)):
        return None
    ends = (end for end in _BLOCK_END.finditer(page.text, found.end()) if not _SIDE.match(end[0][1:]))
    end = next((end.start() for end in ends), len(page.text))
    lines = islice(_LINE.finditer(page.text, found.end(), end), _MOST_ENTRIES)
    entries = [
        BlockLine(line[0].rstrip(), line.start(), line.start() + len(line[0].rstrip())) for line in lines
    ]
    return Block(page.place(found.start()), [entry for entry in entries if len(entry.text) < _LONGEST_ENTRY])


@cache
def _opening(marker: str) -> re.Pattern[str]:
    return re.compile(re.escape(marker).replace("_", "[_ ]") + r"(?: ?[(\[][^)\]\n]{0,80}[)\]])?:")


def partners(page: Page, declared: Block) -> dict[str, Partners]:
    """By side. Names follow the side's label, or stand below it as bullets."""
    sides: dict[str, Partners] = {}
    side = None
    for entry in (side for line in declared.entries for side in _each_side(line)):
        if label := _SIDE.match(entry.text):
            side, text = label[1].upper(), entry.text[label.end() :]
            joint = ", " if text.strip() else " "
            sides.setdefault(side, Partners(page.place(entry.start), [], False, entry.end, joint))
        elif side:
            bullet = _BULLET.match(entry.text)
            text = entry.text[bullet.end() :] if bullet else entry.text
            indent = page.text[page.text.rfind("\n", 0, entry.start) + 1 : entry.start]
            joint = f"\n{indent}{bullet[0]}" if bullet else ", "
        else:
            continue
        parts = list(_parts(text))
        names = list(filter(_is_name, parts))
        known = sides[side]
        everyone = known.everyone or any(map(_EVERYONE.match, parts))
        sides[side] = Partners(known.place, [*dict.fromkeys(known.names + names)], everyone, entry.end, joint)
    return sides


def _each_side(entry: BlockLine) -> list[BlockLine]:
    """`INPUT=A,B | OUTPUT=C` is two entries."""
    if not (bar := _BOTH_SIDES.search(entry.text)):
        return [entry]
    first = BlockLine(entry.text[: bar.start()], entry.start, entry.start + bar.start())
    return [first, BlockLine(entry.text[bar.end() :], entry.start + bar.end(), entry.end)]


def _parts(text: str) -> Iterator[str]:
    text = text.replace("N/A", "").replace("n/a", "")
    for _ in range(3):
        text = _NOTE.sub("", text)
    for part in _SEPARATOR.split(_REMARK.split(text)[0]):
        yield part.strip(" \t`._") if part.strip() == "*" else part.strip(" \t`._*")


def _is_name(text: str) -> bool:
    """A phrase such as `user reports` describes a source and names no skill."""
    is_word = len(text) <= _LONGEST_NAME and _NAME.fullmatch(text)
    return bool(is_word) and text.lower() not in _NOBODY and not _EVERYONE.match(text)


def flows(page: Page, declared: Block) -> list[Flow]:
    """`A -> B: text`, or `Pattern A: Title (A → B ↔ C)`."""
    found = []
    for entry in declared.entries:
        if not (arrow := _ARROW.search(entry.text)):
            continue
        lead = _NOTE.sub("", entry.text[: arrow.start()])
        lead = re.split(r"[:：(（]|^[-*+] ", lead)[-1]
        rest = re.split(r"[:：)）]| [-–—] ", _NOTE.sub("", entry.text[arrow.start() :]))[0]
        pieces = _ARROW.split(lead + rest)
        stages = [[part for part in _parts(piece) if _is_name(part)] for piece in pieces[::2]]
        steps: list[tuple[str, str]] = []
        for left, mark, right in zip(stages, pieces[1::2], stages[1:], strict=False):
            if mark[-1] in ">→↔⇄":
                steps += [(one, other) for one in left for other in right]
            if mark[0] in "<←↔⇄":
                steps += [(other, one) for one in left for other in right]
        names = list(dict.fromkeys(name for stage in stages for name in stage))
        found.append(Flow(page.place(entry.start), steps, names))
    return found


def handoffs(text: str, joint: str) -> dict[str, int]:
    """Each name such as `SRC_TO_DST_HANDOFF`, with the offset of its first use."""
    found: dict[str, int] = {}
    for offset in islice(occurrences(text, joint), 500):
        before = text[max(0, offset - _LONGEST_NAME) : offset]
        after = text[offset + len(joint) : offset + _LONGEST_NAME]
        source = before[len(before.rstrip(_CAPITALS)) :]
        target = after[: len(after) - len(after.lstrip(_CAPITALS))]
        if source and target:
            found.setdefault(source + joint + target, offset)
    return found
