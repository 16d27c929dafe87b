"""A body's running text, with a sentence on one line however it was wrapped. Every line keeps its number."""

import re
from itertools import islice
from typing import NamedTuple

from cchealth.analysis.text import WORD
from cchealth.syntax.markdown import Fence, Markdown

_CHARACTERS_READ = 100_000
_COMMENT = r"<!--\n(?s:.*?)(?:-->|\Z)|(?m:^<!--.*-->[ \t]*$)"
# A long line that ends no sentence, before one that starts no item.
_WRAP = re.compile(r"\n(?<=[^\n.|]\n)(?= *[A-Za-z`(])(?<=[^\n]{60}\n)(?:(?<=[a-z,`]\n)|(?= *[a-z]))")
_SPAN = re.compile(r"`([^`\n]+)`")
_SPANS_OF_REAL_CODE = 3


class Prose(NamedTuple):
    text: str
    fences: dict[int, Fence]
    """Each fenced block, by the index of its first line. Its lines are blank in `text`."""
    wraps: dict[int, int]
    """The index of each wrapped sentence's last line, by that of its first."""


def prose_of(markdown: Markdown) -> Prose:
    text, fences = _without_fences(markdown)
    text, wraps = _unwrapped(_without_comments(text.replace("\r", "") if "\r" in text else text))
    return Prose(_without_emphasis(text, len(fences)), fences, wraps)


def _without_emphasis(prose: str, blocks: int) -> str:
    """In a text with next to no other code, backticks around its own ordinary words make nothing exact."""
    wanted = _SPANS_OF_REAL_CODE - blocks
    real = (span for span in _SPAN.finditer(prose) if not span[1].isalpha())
    if wanted <= 0 or "`" not in prose or len(list(islice(real, wanted))) == wanted:
        return prose
    ordinary = set(WORD.findall(_SPAN.sub(" ", prose).lower()))
    return _SPAN.sub(lambda span: span[1] if _is_among(span[1].lower(), ordinary) else span[0], prose)


def _is_among(word: str, ordinary: set[str]) -> bool:
    return not ordinary.isdisjoint((word, f"{word}s", word.removesuffix("s")))


def _without_fences(markdown: Markdown) -> tuple[str, dict[int, Fence]]:
    """The body with its fenced blocks left blank, and each block by the index of its first line."""
    text, position, index = markdown.text, markdown.start, 0
    end = markdown.start + _CHARACTERS_READ
    pieces, fences = [], {}
    for fence in markdown.fences:
        if fence.start >= end:
            break
        index += text.count("\n", position, fence.start)
        fences[index] = fence
        height = text.count("\n", fence.start, fence.end)
        pieces += [text[position : fence.start], "\n" * height]
        position, index = fence.end, index + height
    return "".join(pieces) + text[position:end], fences


def _without_comments(prose: str) -> str:
    """A comment on lines of its own holds declarations or notes, and no instructions."""
    if "<!--" not in prose:
        return prose
    return re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), prose)


def _unwrapped(prose: str) -> tuple[str, dict[int, int]]:
    """Each wrapped sentence on its first line, with the rest left blank; and its last line by its first."""
    parts, ends = _WRAP.split(prose), dict[int, int]()
    if len(parts) == 1:
        return prose, ends
    lines = parts[0].split("\n")
    start = len(lines) - 1
    for part in parts[1:]:
        rest, *later = part.split("\n")
        if lines[start][:1] == "#":
            start = len(lines)
            lines.append(rest)
        else:
            lines[start] += f" {rest}"
            ends[start] = len(lines)
            lines.append("")
        if later:
            lines += later
            start = len(lines) - 1
    return "\n".join(lines), ends
