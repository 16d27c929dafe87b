"""What the client puts in the context by itself, and the sizes that its documentation advises."""

from typing import NamedTuple


class BuiltIn(NamedTuple):
    """In tokens, as `/context` gives them in an empty project."""

    system_prompt: int
    tools: int
    deferred_tools: int


class ContextFacts(NamedTuple):
    built_in: BuiltIn = BuiltIn(2_300, 11_200, 11_100)
    older_built_in: BuiltIn = BuiltIn(6_500, 12_300, 11_300)
    instruction_lines: int = 200
    skill_lines: int = 500
    compacted_skill_tokens: int = 5_000
    compacted_skills_tokens: int = 25_000
    tool_search_percent: int = 10


# Old names, until their users are given a `Client`.
from cchealth.client.plugins import PluginFacts  # noqa: E402, I001, RUF100
from cchealth.client.constants import FIRST_PARTY_HOST as FIRST_PARTY_HOST  # noqa: E402, I001, PLC0414, RUF100

BUILT_IN = ContextFacts().built_in
OLDER_BUILT_IN = ContextFacts().older_built_in
INSTRUCTION_LINES = ContextFacts().instruction_lines
SKILL_LINES = ContextFacts().skill_lines
COMPACTED_SKILL_TOKENS = ContextFacts().compacted_skill_tokens
COMPACTED_SKILLS_TOKENS = ContextFacts().compacted_skills_tokens
TOOL_SEARCH_PERCENT = ContextFacts().tool_search_percent
ORPHAN_DAYS = PluginFacts().orphan_days
