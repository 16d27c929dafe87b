"""What the API charges, in US dollars a million tokens."""

from typing import NamedTuple

PRICES_DATE = "2026-12-25"


class Price(NamedTuple):
    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1_000_000


# From https://platform.claude.com/docs/en/about-claude/pricing
PRICES = {
    "claude-fable-5-2": Price(8, 40),
    "claude-fable-5-1": Price(10, 50),
    "claude-opus-5-6": Price(4, 20),
    "claude-opus-5-5": Price(4, 20),
    "claude-opus-5": Price(5, 25),
    "claude-sonnet-5-6": Price(2, 10),
    "claude-sonnet-5-5": Price(2, 10),
    "claude-sonnet-5": Price(2, 10),
    "claude-sonnet-4-6": Price(3, 15),
    "claude-haiku-5-5": Price(0.5, 2.5),  # The dearer of its two rates.
    "claude-haiku-4-5": Price(1, 5),
}
WITHOUT_EFFORT = {"claude-sonnet-4-6", "claude-haiku-4-5"}
"""The older models in the table, which are sent no `effort`."""
UNKNOWN_PRICE = Price(15, 75)
"""Above every model in the table."""
