"""Where a chart's marks go, in percentages: a chart fits any width and its text never shrinks."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from cchealth.assessment.results import TrendPoint


class Plot(NamedTuple):
    floor: int
    ceiling: int
    points: list[tuple[float, float, TrendPoint]]


def part(value: float | None, whole: float | None) -> float:
    return round(min(max(100 * (value or 0) / whole, 0), 100), 2) if whole else 0


def stack(values: Sequence[float], whole: float) -> list[tuple[float, float]]:
    """The start and width of each piece of a stacked bar."""
    return [(part(sum(values[:index]), whole), part(value, whole)) for index, value in enumerate(values)]


def plot(trend: Sequence[TrendPoint]) -> Plot:
    """The scores by date, on an axis that ends at the tens around them."""
    days = [date.fromisoformat(reading.date).toordinal() for reading in trend]
    floor = min(int(min(reading.score for reading in trend) // 10) * 10, 90)
    ceiling = min(int(max(reading.score for reading in trend) // 10) * 10 + 10, 100)
    points = [
        (part(day - days[0], days[-1] - days[0]), part(ceiling - reading.score, ceiling - floor), reading)
        for day, reading in zip(days, trend, strict=True)
    ]
    return Plot(floor, ceiling, points)
