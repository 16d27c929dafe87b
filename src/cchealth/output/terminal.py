"""Lines of styled text for a terminal. Inspected text can't move the cursor or set a colour."""

import re
from collections.abc import Sequence

from cchealth.syntax.invisible import display_width

Piece = str | tuple[str, str]
"""Text, or text with a style."""

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34", "cyan": "36"}
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]")
_NARROWEST_COLUMN = 40
_CODE = "`[^`]*`"
_LONGEST_UNBROKEN = 36

GRADE_STYLES = {"A": "green", "B": "green", "C": "yellow", "D": "yellow", "F": "red"}


def printable(text: str) -> str:
    """One character for each, so that columns still fit."""
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\n" else "\ufffd", text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def shortened(text: str, width: int) -> str:
    text = printable(text[: 2 * width + 1])
    if display_width(text) <= width:
        return text
    text = text[: max(width - 1, 0)]
    while text and display_width(text) >= width:
        text = text[:-1]
    return text + "…"


class Terminal:
    def __init__(self, width: int, colour: bool) -> None:
        self.width = max(width, 40)
        self.colour = colour
        self._lines: list[str] = []

    def line(self, *pieces: Piece) -> None:
        self._lines.append("".join(map(self._painted, pieces)).rstrip())

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def heading(self, title: str, remark: str = "") -> None:
        self.gap()
        if remark and _width(f"{title}  {remark}") > self.width:
            self.line((title, "bold"))
            self.paragraph(remark, 2, "dim")
        else:
            self.line((title, "bold"), (f"  {remark}" if remark else "", "dim"))

    def paragraph(self, text: str, indent: int = 0, style: str = "", lead: Piece = "") -> None:
        """Wrapped text. `lead` stands before the first line, and the others align below its end."""
        self._wrapped((" " * indent, lead), indent + display_width(_text(lead)), text, style)

    def table(
        self, rows: Sequence[Sequence[Piece]], indent: int = 2, right: Sequence[int] = (), cut: bool = False
    ) -> None:
        """Aligned columns, of which those in `right` align right.

        A last cell that doesn't fit is wrapped, below its row where there is little room, unless it is `cut`.
        """
        widths = [min(max(map(_width, column)), self.width * 2 // 3) for column in zip(*rows, strict=True)]
        for row in rows:
            pieces: list[Piece] = [" " * indent]
            for index, cell in enumerate(row[:-1]):
                padding = " " * (widths[index] - _width(cell))
                pieces += [padding, cell, "  "] if index in right else [cell, padding, "  "]
            hang = sum(map(_width, pieces))
            room = self.width - hang
            text, style = (row[-1], "") if isinstance(row[-1], str) else row[-1]
            if cut:
                self.line(*pieces, (shortened(text, max(room, _NARROWEST_COLUMN // 2)), style))
            elif " " in text and room < min(_width(text), _NARROWEST_COLUMN):
                self.line(*pieces)
                self.paragraph(text, indent + 4, style)
            else:
                self._wrapped(pieces, hang, text, style)

    def text(self) -> str:
        return "\n".join(self._lines).strip("\n") + "\n"

    def _wrapped(self, lead: Sequence[Piece], hang: int, text: str, style: str) -> None:
        rows: list[list[str]] = [[]]
        used = 0
        for joined in re.sub(_CODE, _unbreakable, printable(text)).split(" "):
            width = display_width(word := joined.replace("\n", " "))
            if used and hang + used + width > self.width:
                rows.append([])
                used = 0
            rows[-1].append(word)
            used += width + 1
        self.line(*lead, (" ".join(rows[0]), style))
        for row in rows[1:]:
            self.line(" " * hang, (" ".join(row), style))

    def _painted(self, piece: Piece) -> str:
        text = printable(_text(piece))
        if isinstance(piece, str) or not (self.colour and text and piece[1]):
            return text
        return f"\x1b[{';'.join(_STYLES[name] for name in piece[1].split())}m{text}\x1b[0m"


def _text(piece: Piece) -> str:
    return piece if isinstance(piece, str) else piece[0]


def _unbreakable(span: re.Match[str]) -> str:
    """Short code stays on one line, to be copied. A line feed, which is not printable, marks a space."""
    return span[0].replace(" ", "\n") if len(span[0]) <= _LONGEST_UNBROKEN else span[0]


def _width(piece: Piece) -> int:
    return display_width(printable(_text(piece)))
