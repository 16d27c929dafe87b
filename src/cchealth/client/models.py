"""Models: aliases, windows and characters per token."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ID = re.compile(r"claude-(?:\d(?:-\d)?-[a-z]+|[a-z]+-\d+(?:-[1-9]\d?\b)?)")


class ModelFacts(NamedTuple):
    # These five are in versions.json. The last three go by `plain_id`.
    default: str = ""
    aliases: Mapping[str, str] = {}
    windows: Mapping[str, int] = {}
    compacts_at: Mapping[str, int] = {}
    retired_on: Mapping[str, str] = {}

    earlier_defaults: tuple[str, ...] = ("claude-opus-5-5",)
    standard_window: int = 200_000
    long_window: int = 1_000_000
    # The client swaps these for the current Opus.
    remapped: re.Pattern[str] = re.compile(r"claude-opus-4(?:-[01])?(?:-\d{8})?")
    # Up to 4.6: a standard window and 4 characters a token. Later and unknown models: 3.
    older_generation: re.Pattern[str] = re.compile(r"claude-(?:[123]\b|(?:opus|sonnet|haiku)-4(?!-[789]\b))")
    older_characters_per_token: int = 4
    characters_per_token: int = 3

    @property
    def default_steps(self) -> tuple[str, ...]:
        """What the default becomes where a policy rules it out, in this order."""
        return self.aliases["opus"], *self.earlier_defaults, self.aliases["sonnet"], self.aliases["haiku"]

    @staticmethod
    def plain_id(model: str) -> str:
        """Without a provider's prefix, a date or a suffix, as in `claude-opus-4-6`."""
        return found[0] if (found := _ID.search(model.lower())) else model

    def recorded_as(self, model: str) -> str:
        """The model whose window and fixed costs hold for this one."""
        if (name := self.plain_id(model)) in self.windows:
            return name
        return "claude-sonnet-4-5" if self.older_generation.search(model.lower()) else "claude-unknown"
