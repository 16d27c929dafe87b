"""How the client, a JavaScript program, reads loosely typed values."""

import re
from typing import Any

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_SPACES = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
_TOOL = re.compile(r"(?:[^ ,(]|\([^)]*\)?)+")
_GLOB = re.compile(r"(?:[^,{]|\{[^}]*\}?)+")


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, float):
        return _number_text(value)
    return "" if value is None else str(value).lower()


def _number_text(number: float) -> str:
    if number.is_integer() and abs(number) < 1e21:
        return str(int(number))
    return repr(number).replace("inf", "Infinity").replace("nan", "NaN").replace("e-0", "e-")


def trimmed(text: str) -> str:
    """JavaScript's `trim`."""
    return text.strip(_SPACES)


def as_boolean(value: object) -> bool | None:
    """None for a value that is neither."""
    return None if isinstance(value, list) else _BOOLEANS.get(as_text(value).strip().lower())


def as_strings(value: object) -> list[str]:
    """A string, or the strings in a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def as_mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_tools(value: object) -> list[str]:
    """Tool names and rules, split at commas and spaces outside brackets."""
    return [tool for text in as_strings(value) for tool in map(trimmed, _TOOL.findall(text)) if tool]


def as_globs(value: object) -> list[str]:
    """The patterns of a `paths` field. Empty where they limit nothing."""
    texts = [text for item in as_list(value) or [value] for text in as_strings(item)]
    globs = [glob.strip() for text in texts for glob in _GLOB.findall(text) if glob.strip()]
    return [] if all(glob.removesuffix("/**") in ("**", "") for glob in globs) else globs


def code_units(text: str) -> int:
    """JavaScript's `length`."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def first_units(text: str, count: int) -> str:
    """JavaScript's `slice(0, count)`, with half a character replaced as the client sends it."""
    return text.encode("utf-16-le", "surrogatepass")[: count * 2].decode("utf-16-le", "replace")
