"""Whether a plugin's version lies in a dependency's range, as npm spells ranges."""

import re

_VERSION = re.compile(r"v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})")
_TERM = re.compile(r"([\^~]|[<>]?=?)v?((?:\d{1,9}|[xX*])(?:\.(?:\d{1,9}|[xX*])){0,2})(?:[-+][\w.+-]+)?")


def satisfies(version: str, wanted: str) -> bool:
    """Pre-release tags are not compared."""
    parsed = _VERSION.match(version)
    if not parsed:
        return wanted.strip() in ("", "*")
    have = tuple(map(int, parsed.groups()))
    return any(all(_meets(have, term) for term in _terms(choice)) for choice in wanted.split("||"))


def _terms(choice: str) -> list[str]:
    low, dash, high = choice.partition(" - ")
    text = f">={low.strip()} <={high.strip()}" if dash else choice
    return re.sub(r"(?<=[<>=^~]) +", "", text).split()


def _meets(have: tuple[int, ...], term: str) -> bool:
    if not (parsed := _TERM.fullmatch(term)):
        return False
    sign, given = parsed[1], tuple(int(part) for part in parsed[2].split(".") if part.isdigit())
    mine = have[: len(given)]
    if sign in ("^", "~"):
        fixed = 2 if sign == "~" else next((i + 1 for i, part in enumerate(given) if part), len(given))
        return mine >= given and mine[:fixed] == given[:fixed]
    return {"<": mine < given, "<=": mine <= given, ">": mine > given, ">=": mine >= given}.get(
        sign, mine == given
    )
