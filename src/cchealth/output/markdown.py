"""Pieces of GitHub-flavoured Markdown. Inspected text can't become a link, a tag, an image or a mention."""

import re
from collections.abc import Iterable, Sequence

from cchealth.output.terminal import printable

_ACTIVE = re.compile(r"[\\`*_\[\]<>|~&#!$]|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?!\d)")
# GitHub makes links of addresses, mentions and issue numbers even when they are escaped.
_LINK_JOINT = re.compile(r"(?<=@)(?=\w)|(?<=#)(?=\d)|(?<=:)(?=//)|(?<=[wW]{3})(?=\.)")
_WORD_JOINER = "&#8288;"
CODE_SPAN = re.compile(r"`([^`]+)`")
_TICKS = re.compile(r"`+")


def escaped(text: str) -> str:
    """Any text as one line of plain words."""
    return _plain(printable(text).lstrip())


def code(text: str) -> str:
    """A name or path as a code span."""
    text = printable(text)
    fence = "`" * (max(map(len, _TICKS.findall(text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}" if text.strip() else ""


def prose(message: str) -> str:
    """One of our messages: names in backticks stay code, and the rest is escaped."""
    pieces = CODE_SPAN.split(printable(message).lstrip())
    # Two spans that touch would fuse their backticks into a fence that neither closes.
    last = len(pieces) - 1
    return "".join(
        (code(piece) or " ") if index % 2 else _plain(piece) or (" " if 0 < index < last else "")
        for index, piece in enumerate(pieces)
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int] = ()) -> str:
    """Cells are Markdown already, from the functions above. Columns in `right` align right."""
    rule = ["--:" if index in right else "---" for index in range(len(headings))]
    return "\n".join(map(table_row, (headings, rule, *rows)))


def table_row(cells: Sequence[str]) -> str:
    # A bar ends a cell even inside a code span.
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def folded(summary: str, body: str) -> str:
    """A section that opens on a click. `summary` is our own words, never inspected text."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def document(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _plain(text: str) -> str:
    return _WORD_JOINER.join(_ACTIVE.sub(_inert, part) for part in _LINK_JOINT.split(text))


def _inert(found: re.Match[str]) -> str:
    return {"<": "&lt;", ">": "&gt;", "&": "&amp;", "|": "&#124;"}.get(found[0]) or "\\" + found[0]
