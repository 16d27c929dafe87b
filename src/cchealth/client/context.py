"""What the client puts in the context by itself, and the sizes that its documentation advises."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class BuiltIn(NamedTuple):
    """In tokens, as `/context` gives them in an empty project."""

    system_prompt: int
    tools: int
    deferred_tools: int


class ContextFacts(NamedTuple):
    # From versions.json: the fields of `BuiltIn` in print mode, by model.
    built_in: Mapping[str, Sequence[int]] = {}
    # An interactive session has one more tool. Its tokens, by the model's characters per token.
    interactive_tools: Mapping[int, int] = {3: 1_300, 4: 800}
    # `autoCompactWindow` is raised to this.
    least_compaction_window: int = 100_000
    instruction_lines: int = 200
    skill_lines: int = 500
    compacted_skill_tokens: int = 5_000
    compacted_skills_tokens: int = 25_000
    tool_search_percent: int = 10
