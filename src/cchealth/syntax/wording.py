"""Small pieces of English that messages share."""

from collections.abc import Iterable


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """`0.5%` or `20%`, so that one share reads the same wherever it stands."""
    return f"{100 * share:,.1f}".removesuffix(".0") + "%"


def listed(items: Iterable[str], last: str = "and", most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} {last} {names[-1]}" if len(names) > 1 else "".join(names)


def named(names: Iterable[object], last: str = "and", most: int = 5) -> str:
    """As `listed`, with each name in backticks."""
    return listed((f"`{name}`" for name in names), last, most)


def tallied(counts: dict[str, int]) -> str:
    """`3 hooks and 1 deny rule`, leaving out what there is none of."""
    return listed((counted(count, noun) for noun, count in counts.items() if count), most=9)
