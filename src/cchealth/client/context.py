"""What the client puts in the context by itself, and the sizes that its documentation advises."""

from typing import NamedTuple


class BuiltIn(NamedTuple):
    """In tokens, as `/context` gives them in an empty project."""

    system_prompt: int
    tools: int
    deferred_tools: int


OLDER_BUILT_IN = BuiltIn(6_500, 12_300, 11_300)
BUILT_IN = BuiltIn(2_300, 11_200, 11_100)

INSTRUCTION_LINES = 200
SKILL_LINES = 500
COMPACTED_SKILL_TOKENS = 5_000
COMPACTED_SKILLS_TOKENS = 25_000

TOOL_SEARCH_PERCENT = 10
FIRST_PARTY_HOST = "api.anthropic.com"
ORPHAN_DAYS = 14
