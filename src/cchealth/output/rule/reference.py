"""Rule explanations for the terminal and as the Markdown reference."""

from collections.abc import Sequence
from itertools import groupby

from cchealth.client.versions import NEWEST
from cchealth.output.terminal import Terminal
from cchealth.rules.explain import Example, Explanation
from cchealth.rules.registry import FAMILIES

_SIDES = {"both": "Given", "bad": "Reported", "good": "Fine"}
_INTRODUCTION = """\
# Rules

This page is made by `make docs` from the rules' docstrings, whose examples run as tests.
`cchealth rule NAME` shows the same in a terminal.

| Severity | Means |
|---|---|
| error | It won't load or can't run, or it is a likely attack or a live secret |
| warning | It loads, but not as its author wrote it, or not everywhere |
| info | Advice. Shown with `--verbose`, and never fails a run |

A rule's severity is its usual one: a milder case of the same fault may rank lower.
A rule that fails is reported as `rule-failed`, and the others go on."""


def listing(rules: Sequence[Explanation], out: Terminal) -> str:
    for family, members in groupby(rules, lambda rule: rule.family):
        out.heading(family)
        out.table([(r.name.ljust(26), (r.severity.ljust(7), "dim"), r.summary) for r in members])
    out.gap()
    out.line((f"{len(rules)} rules. `cchealth rule NAME` explains one.", "dim"))
    return out.text()


def page(rule: Explanation, out: Terminal) -> str:
    out.heading(rule.name, _traits(rule))
    for paragraph in filter(None, [rule.summary, *rule.details.split("\n\n")]):
        out.gap()
        out.paragraph(paragraph)
    for example in rule.examples:
        out.heading(f"{_SIDES[example.side]}:", _file(example, example.path))
        for line in example.text.rstrip().splitlines():
            out.line("    ", line)
    out.gap()
    out.line((rule.docs or _basis(rule), "dim"))
    return out.text()


def markdown(rules: Sequence[Explanation]) -> str:
    blocks = [_INTRODUCTION] if len(rules) > 1 else []
    for family, members in groupby(rules, lambda rule: rule.family):
        blocks.append(f"## {family}")
        for rule in members:
            source = f"[Documentation]({rule.docs})." if rule.docs else _basis(rule)
            blocks += [f"### {rule.name}", f"*{_traits(rule)}.* {rule.summary}", rule.details, source]
            if rule.examples:
                blocks += ["<details><summary>Example</summary>", *map(_example, rule.examples), "</details>"]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _basis(rule: Explanation) -> str:
    """For a rule without a page in the documentation."""
    if rule.family == FAMILIES["security"]:
        return "From cchealth's own security scan, and not from what Claude Code does."
    return f"Recorded from Claude Code {NEWEST.version}."


def _traits(rule: Explanation) -> str:
    traits = [rule.severity, rule.fixes and "has a fix", rule.profile and f"with --profile {rule.profile}"]
    return ", ".join(str(trait) for trait in traits if trait)


def _file(example: Example, name: str) -> str:
    return f"{name} ({example.note})" if example.note else name


def _example(example: Example) -> str:
    heading = f"{_SIDES[example.side]}: {_file(example, f'`{example.path}`')}"
    return f"{heading}\n\n````\n{example.text}````" if example.text.strip() else heading
