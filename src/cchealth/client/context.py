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
