"""Near misses: names that were surely meant as a known one."""

import re
from collections.abc import Collection

_SEPARATORS = re.compile(r"[-_\s]")
_SHORTEST_WITH_TYPO = 5


def near_miss(name: str, known: Collection[str]) -> str | None:
    """The known name that differs only in case, separators or one slip of the keys."""
    if name in known:
        return None
    bare = _bare(name)
    spellings = {_bare(candidate): candidate for candidate in sorted(known)}
    if bare in spellings or len(bare) < _SHORTEST_WITH_TYPO:
        return spellings.get(bare)
    return next((candidate for other, candidate in spellings.items() if _one_slip(bare, other)), None)


def nearest(name: str, known: Collection[str], most: int = 1) -> list[str]:
    """Suggestions for a name that is already known to be wrong."""
    from difflib import get_close_matches

    spellings = {_bare(candidate): candidate for candidate in sorted(known)}
    return [spellings[match] for match in get_close_matches(_bare(name), spellings, most)]


def _bare(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


def _one_slip(first: str, second: str) -> bool:
    if abs(len(first) - len(second)) > 1:
        return False
    same = 0
    while first[same : same + 1] == second[same : same + 1] != "":
        same += 1
    first, second = first[same:], second[same:]
    swapped = first[1::-1] == second[:2] and first[2:] == second[2:]
    return swapped or first[1:] in (second[1:], second) or first == second[1:]
