"""Token estimates. Only the client can measure them, with `/context`."""

from __future__ import annotations

import re

# Hangul, kana, Han and full-width forms. Each of these takes about a token of its own.
_CJK = re.compile("[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]+")


def estimate_tokens(text: str, characters_per_token: int) -> int:
    """Rounded up, so that only empty text is free."""
    others = len(text) if text.isascii() else len(_CJK.sub("", text))
    return len(text) - others + -(-others // characters_per_token)
