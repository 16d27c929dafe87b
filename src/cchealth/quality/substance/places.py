"""How evidence names its lines: the first few at a glance, and all of them for whoever does the cutting."""

from collections.abc import Sequence

from cchealth.syntax.wording import counted, listed

_AT_A_GLANCE, _AT_MOST = 8, 200


def named_lines(runs: Sequence[tuple[int, int]], most: int = _AT_A_GLANCE) -> str:
    spans = [f"{first}–{last}" if last > first else str(first) for first, last in runs[:most]]
    more = [counted(len(runs) - most, "more place")] if runs[most:] else []
    return ("line " if runs[0][0] == runs[-1][1] else "lines ") + listed([*spans, *more], most=len(runs))


def with_every_line(evidence: str, runs: Sequence[tuple[int, int]]) -> str:
    if len(runs) <= _AT_A_GLANCE:
        return evidence
    return evidence.replace(named_lines(runs), named_lines(runs, _AT_MOST))
