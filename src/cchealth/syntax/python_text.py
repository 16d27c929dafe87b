"""Python source as a syntax tree, and its errors whichever version of Python runs it."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import ast

# A line that a later Python may accept: nested f-strings, t-strings, type parameters, bare exception lists,
# lazy imports and unpacking in comprehensions.
_NEWER = (
    r"""(?i:\b(?:[ft]r?|r[ft]))["']|^\s*(?:type \w|lazy \w|except\b.*,|(?:async )?(?:def|class) \w+\[)"""
    r"|[\[({]\s*\*.* for "
)
_LONGEST_LINE = 500


def parse(text: str) -> "ast.Module | None":
    """None for source that this version of Python can't read."""
    try:
        return _tree(text.encode("utf-8", "replace"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=4)
def _tree(data: bytes) -> "ast.Module":
    """The source is only parsed, never run. Several rules ask for one script in turn."""
    import ast
    import warnings

    with warnings.catch_warnings(action="ignore"):
        return ast.parse(data)


def error_line(data: bytes) -> int | None:
    try:
        _tree(data)
    except SyntaxError as error:
        line = error.lineno or 1
        lines = data.splitlines()[line - 1 : max(error.end_lineno or line, line)]
        is_newer = any(re.search(_NEWER, text[:_LONGEST_LINE].decode("utf-8", "replace")) for text in lines)
        return None if is_newer or "f-string" in error.msg else line
    except (ValueError, RecursionError, MemoryError):
        return None
    return None
