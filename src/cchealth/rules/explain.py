"""A rule's docstring as a summary, an explanation and examples.

After the prose come example files, each under a heading such as ``Bad `.claude/agents/a.md`:``.
The `Bad` files break the rule, the `Good` ones don't, and `Both` go with either. A note in brackets
before the colon describes a file that text can't: `(executable)`, `(link to PATH)`, `(pipe)`,
`(UTF-16)`, `(CRLF)` or `(repeated N times)`. `(plain skill)` or `(plain agent)` gives it faultless
frontmatter, so that only the body needs writing, and only where it matters.
"""

import inspect
import re
import textwrap
from typing import NamedTuple

from cchealth.rules.registry import Rule

_HEADING = re.compile(r"^(Bad|Good|Both) `([^`]+)`(?: \(([^)]+)\))?:$", re.M)
_PLAIN = {
    "plain skill": ("description: Brews tea", "Boil the water."),
    "plain agent": ("name: taster\ndescription: Tastes tea", "Taste it."),
}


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
    examples = tuple(map(_example, *(pieces[start::4] for start in range(4))))
    details = "\n\n".join(paragraphs)
    return Explanation(
        rule.name, rule.family, rule.severity, summary, details, rule.docs, rule.fixes, rule.profile, examples
    )


def _example(side: str, path: str, note: str | None, indented: str) -> Example:
    text = textwrap.dedent(indented).removeprefix("\n").rstrip()
    if note in _PLAIN:
        fields, body = _PLAIN[note]
        note, text = None, f"---\n{fields}\n---\n{text or body}"
    return Example(side.lower(), path, note, text + "\n")
