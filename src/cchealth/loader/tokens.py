"""Token estimates. Only the client can measure them, with `/context`."""

import re

# Hangul, kana, Han and full-width forms. Each of these takes about a token of its own.
_CJK = "[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]+"
_ASCII = bytes(range(128))


def estimate_tokens(text: str, characters_per_token: int) -> int:
    """Rounded up, so that only empty text is free."""
    cjk = 0
    if not text.isascii():
        # Dropping the ASCII bytes first is many times quicker than searching the whole text.
        rest = text.encode("utf-8", "replace").translate(None, _ASCII).decode("utf-8")
        cjk = len(rest) - len(re.sub(_CJK, "", rest))
    return cjk + -(-(len(text) - cjk) // characters_per_token)
