"""The skill listing's budget, and the bundled skills that share it."""

from collections.abc import Mapping
from typing import NamedTuple


class ListingFacts(NamedTuple):
    budget_fraction: float = 0.01
    entry_characters: int = 1536
    fallback_characters: int = 100
    usage_half_life_days: int = 7
    usage_floor: float = 0.1
    # These three are in versions.json. The first is the width of each bundled skill's whole line, in
    # listing order. A line break inside one has no width.
    bundled_widths: Mapping[str, int] = {}
    bundled_that_compete: frozenset[str] = frozenset()
    bundled_that_stay: frozenset[str] = frozenset()
    bundled_off_by_variable: Mapping[str, str] = {
        "loop": "CLAUDE_CODE_DISABLE_CRON",
        "claude-api": "CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL",
    }
