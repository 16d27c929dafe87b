"""The order in which the client sorts names: by a dictionary's rules, not by code point."""

import unicodedata

_PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_RANKS = str.maketrans({mark: chr(rank + 1) for rank, mark in enumerate(_PUNCTUATION)})


def dictionary_order(name: str) -> tuple[str, str, str]:
    """Letters decide first, then accents, then case with lower case ahead."""
    parts = letters = name
    if not name.isascii():
        parts = unicodedata.normalize("NFD", name)
        letters = "".join(part for part in parts if not unicodedata.combining(part))
    return letters.lower().translate(_RANKS), parts.lower(), parts.swapcase()
