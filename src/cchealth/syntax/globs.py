"""Path patterns with `*`, `**`, `?`, classes, braces and `@(a|b)`."""

import os
import re
from functools import lru_cache

_CHOICE = re.compile(r"@\(([^()]*)\)")
_PIECE = re.compile(r"(?:\*\*+/)+|/\*\*+$|\*+|\[[^\]]+\]|[\s\S]")


def matches(path: str, pattern: str) -> bool:
    """Whether the pattern covers the whole path. Both may use either separator of this system."""
    compiled = _compiled(pattern.replace(os.sep, "/"))
    return bool(compiled and compiled.fullmatch(path.replace(os.sep, "/").encode("utf-8", "replace")))


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> re.Pattern[bytes] | None:
    # RE2, because a pattern such as `*a*a*a*a*b` would stall a backtracking engine.
    import re2

    depth, parts = 0, []
    braced = _CHOICE.sub(lambda choice: "{" + choice[1].replace("|", ",") + "}", pattern)
    for piece in _PIECE.findall(braced):
        depth += {"{": 1, "}": -1}.get(piece, 0)
        if "**" in piece:
            parts.append("(?:.*/)?" if piece.endswith("/") else "(?:/.*)?" if piece[0] == "/" else ".*")
        elif len(piece) > 1:
            parts.append(piece.replace("[!", "[^", 1))
        else:
            special = {"*": "[^/]*", "?": "[^/]", "{": "(?:", "}": ")", ",": "|" if depth else ","}
            parts.append(special.get(piece) or (re.escape(piece) if piece.isascii() else piece))
    options = re2.Options()
    options.log_errors = False
    try:
        compiled: re.Pattern[bytes] = re2.compile("".join(parts).encode("utf-8", "replace"), options)
    except re2.error:
        return None
    return compiled
