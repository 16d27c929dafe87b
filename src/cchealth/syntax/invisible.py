"""Characters that show nothing, which the client keeps away from the model."""

import re
import unicodedata
from itertools import groupby

_CONTROLS = re.compile(r"[\x00-\x1f\x7f]+")
_SILENT_CATEGORIES = ("Cc", "Cf", "Co", "Cs", "Zl", "Zp")
# Fillers, selectors and unassigned code points that Unicode tells a reader to draw as nothing.
_IGNORABLE = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8"
    "\ufffe\uffff\U000e0000-\U000e0fff]"
)
_JOINER, _EMOJI_SELECTOR, _KEYCAP = "\u200d", "\ufe0f", "\u20e3"
_PUNCTUATION_EMOJI = "‼⁉ℹ↔⤴⤵◻◼◽◾〰〽"


def visible(text: str, gap: str = " ") -> str:
    """Each run of invisible characters becomes one `gap`. Those that hold an emoji together stay."""
    if text.isprintable() and (text.isascii() or not re.search(_IGNORABLE, text)):
        return text
    if text.isascii():
        return _CONTROLS.sub(gap, text)
    runs = groupby(range(len(text)), key=lambda index: _is_invisible(text, index))
    return "".join(gap if hidden else "".join(text[index] for index in run) for hidden, run in runs)


def _is_invisible(text: str, index: int) -> bool:
    character, before, after = text[index], text[index - 1 : index], text[index + 1 : index + 2]
    if character == _EMOJI_SELECTOR:
        return not (_is_emoji(before) or after == _KEYCAP)
    if character == _JOINER:
        return not ((_is_emoji(before) or before == _EMOJI_SELECTOR) and _is_emoji(after))
    return unicodedata.category(character) in _SILENT_CATEGORIES or bool(re.match(_IGNORABLE, character))


def _is_emoji(character: str) -> bool:
    if character.isascii():
        return False
    return (
        character in _PUNCTUATION_EMOJI
        or character >= "\U0001f000"
        or unicodedata.category(character) == "So"
    )


def display_width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(visible(text, "")), 0)
