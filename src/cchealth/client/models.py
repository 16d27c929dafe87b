"""Models: aliases, windows and characters per token."""

import re

DEFAULT_MODEL = "opus"
STANDARD_WINDOW = 200_000
LONG_WINDOW = 1_000_000
LONG_SUFFIX = "[1m]"

ALIASES = {
    "default": "claude-opus-5-6",
    "best": "claude-opus-5-6",
    "opus": "claude-opus-5-6",
    "opusplan": "claude-sonnet-5-6",
    "sonnet": "claude-sonnet-5-6",
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}

# The client swaps these for the current Opus.
RETIRED = re.compile(r"claude-opus-4(?:-[01])?(?:-\d{8})?")

# Up to 4.6: a standard window and 4 characters a token. Later and unknown models: a long window and 3.
OLDER_GENERATION = re.compile(r"claude-(?:[123]\b|(?:opus|sonnet|haiku)-4(?!-[789]\b))")
OLDER_CHARACTERS_PER_TOKEN = 4
CHARACTERS_PER_TOKEN = 3
