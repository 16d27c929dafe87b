"""Syntax errors in Python source, whichever version of Python runs it."""

import re

# A line that a later Python may accept: nested f-strings, t-strings, type parameters, bare exception lists,
# lazy imports and unpacking in comprehensions.
_NEWER = (
    r"""(?i:\b(?:[ft]r?|r[ft]))["']|^\s*(?:type \w|lazy \w|except\b.*,|(?:async )?(?:def|class) \w+\[)"""
    r"|[\[({]\s*\*.* for "
)
_LONGEST_LINE = 500


def error_line(data: bytes) -> int | None:
    """The source is only parsed, never run."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(data)
    except SyntaxError as error:
        line = error.lineno or 1
        lines = data.splitlines()[line - 1 : max(error.end_lineno or line, line)]
        is_newer = any(re.search(_NEWER, text[:_LONGEST_LINE].decode("utf-8", "replace")) for text in lines)
        return None if is_newer or "f-string" in error.msg else line
    except (ValueError, RecursionError, MemoryError):
        return None
    return None
