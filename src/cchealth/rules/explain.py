"""A rule's docstring as a summary, an explanation and examples.

After the prose come example files, each under a heading such as ``Bad `.claude/agents/a.md`:``.
The `Bad` files break the rule, the `Good` ones don't, and `Both` go with either. A note in brackets
before the colon describes a file that text can't: `(executable)`, `(link to PATH)`, `(pipe)`,
`(UTF-16)`, `(CRLF)` or `(repeated N times)`.
"""

from __future__ import annotations

import inspect
import re
import textwrap
from typing import NamedTuple

from cchealth.rules.registry import Rule

_HEADING = re.compile(r"^(Bad|Good|Both) `([^`]+)`(?: \(([^)]+)\))?:$", re.M)


class Example(NamedTuple):
    side: str
    path: str
    note: str | None
    text: str


class Explanation(NamedTuple):
    name: str
    family: str
    severity: str
    summary: str
    details: str
    docs: str | None
    fixes: bool
    profile: str | None
    examples: tuple[Example, ...]


def explain(rule: Rule) -> Explanation:
    prose, *pieces = _HEADING.split(inspect.getdoc(rule.check) or "")
    summary, *paragraphs = (" ".join(text.split()) for text in prose.strip().split("\n\n"))
    examples = tuple(
        Example(side.lower(), path, note, textwrap.dedent(text).removeprefix("\n").rstrip() + "\n")
        for side, path, note, text in zip(*(pieces[start::4] for start in range(4)), strict=True)
    )
    details = "\n\n".join(paragraphs)
    return Explanation(
        rule.name, rule.family, rule.severity, summary, details, rule.docs, rule.fixes, rule.profile, examples
    )
