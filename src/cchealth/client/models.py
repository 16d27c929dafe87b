"""Models: aliases, windows and characters per token."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class ModelFacts(NamedTuple):
    default: str = "opus"
    # What the default becomes where a policy rules it out, in this order.
    default_steps: tuple[str, ...] = (
        "claude-opus-5-6",
        "claude-opus-5-5",
        "claude-sonnet-5-6",
        "claude-haiku-5-5",
    )
    standard_window: int = 200_000
    long_window: int = 1_000_000
    aliases: Mapping[str, str] = {
        "default": "claude-opus-5-6",
        "best": "claude-opus-5-6",
        "opus": "claude-opus-5-6",
        "opusplan": "claude-sonnet-5-6",
        "sonnet": "claude-sonnet-5-6",
        "haiku": "claude-haiku-5-5",
        "fable": "claude-fable-5-2",
    }
    # The client swaps these for the current Opus.
    retired: re.Pattern[str] = re.compile(r"claude-opus-4(?:-[01])?(?:-\d{8})?")
    # Up to 4.6: a standard window and 4 characters a token. Later and unknown models: a long window and 3.
    older_generation: re.Pattern[str] = re.compile(r"claude-(?:[123]\b|(?:opus|sonnet|haiku)-4(?!-[789]\b))")
    older_characters_per_token: int = 4
    characters_per_token: int = 3
