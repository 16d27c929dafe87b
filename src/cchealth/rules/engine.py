"""Runs the rules over an inventory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from cchealth.analysis.context import Context, is_checked
from cchealth.files.system import Unreadable
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip, failure
from cchealth.rules.findings import Finding, Problem, Severity
from cchealth.rules.registry import Rule, all_rules
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import Place, Source

RULE_FAILED = "rule-failed"
_EXCERPT_CHARACTERS = 4000
_MESSAGE_CHARACTERS = 600
_MOST_OF_ONE_RULE = 200


def run_rules(
    context: Context, wanted: Callable[[Any], bool] = lambda _: True, rules: Iterable[Rule] | None = None
) -> list[Finding]:
    """The findings on each `wanted` subject, worst first. A rule that raises is itself a finding."""
    by_subject = _every_rule() if rules is None else _by_subject(rules)
    sources: dict[str, Source | None] = {}
    findings: dict[object, Finding] = {}
    for subject in filter(wanted, _subjects(context.inventory)):
        if isinstance(subject, Skip) and subject.cause is Cause.FAILED:
            findings[subject] = failed(subject)
        for rule in by_subject.get(
            subject.cause if isinstance(subject, Skip) else type(subject).__name__, ()
        ):
            if rule.profile in (None, context.options.profile):
                for name, problem in _problems(rule, subject, context):
                    finding = _finding(
                        name, rule, problem, subject.path, _excerpt(context, problem.place, sources)
                    )
                    findings.setdefault((name, problem.place, finding.problem), finding)
    return sorted(findings.values(), key=lambda finding: finding.order)


def _subjects(inventory: Inventory) -> Iterator[Any]:
    yield from inventory.skips
    for group in (
        inventory.marketplaces,
        inventory.plugins,
        inventory.settings,
        inventory.skills,
        inventory.agents,
        inventory.hook_configs,
        inventory.servers,
        inventory.instructions,
    ):
        for item in filter(is_checked, group):
            yield item
            yield from getattr(item, "hooks", ())


@cache
def _every_rule() -> dict[str, list[Rule]]:
    return _by_subject(all_rules().values())


def _by_subject(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    grouped: dict[str, list[Rule]] = {}
    for rule in rules:
        for subject in rule.subjects:
            grouped.setdefault(subject, []).append(rule)
    return grouped


def _problems(rule: Rule, subject: Any, context: Context) -> Iterator[tuple[str, Problem]]:
    try:
        problems = (
            rule.check(subject, context) if rule.check.__code__.co_argcount > 1 else rule.check(subject)
        )
        counts: dict[Severity | None, int] = {}
        for problem in problems:
            # Counted by severity, so that a flood of harmless hits can't push out a serious one.
            counts[problem.severity] = count = counts.get(problem.severity, 0) + 1
            if count < _MOST_OF_ONE_RULE:
                yield rule.name, problem
            elif count == _MOST_OF_ONE_RULE:
                yield rule.name, problem._replace(text=f"{problem.text} Further ones like it are not listed.")
    except Exception as error:
        skip = failure(subject.path, f"The rule `{rule.name}`", error)
        yield RULE_FAILED, Problem.of(skip, severity=Severity.WARNING)


def failed(skip: Skip) -> Finding:
    """The finding for a `failure` outside the rules."""
    return Finding(RULE_FAILED, Severity.WARNING, *skip.place, skip.reason, skip.cure, skip.path)


def _finding(name: str, rule: Rule, problem: Problem, subject: str, excerpt: str) -> Finding:
    text, cure = (_shortened(mask(part)) for part in (problem.text, problem.cure))
    severity = problem.severity or rule.severity
    return Finding(
        name, severity, *problem.place, text, cure, subject, excerpt, problem.edit, problem.confidence
    )


def _shortened(text: str) -> str:
    half = _MESSAGE_CHARACTERS // 2
    return text if len(text) <= _MESSAGE_CHARACTERS else f"{text[:half]}…{text[-half:]}"


def _excerpt(context: Context, place: Place, sources: dict[str, Source | None]) -> str:
    if place.path not in sources:
        try:
            source: Source | None = context.reader.known_source(place.path)
            source = source or Source(place.path, context.files.read(place.path))
        except Unreadable:
            source = None
        sources[place.path] = None if source and (source.wide_encoding or "\0" in source.text) else source
    source = sources[place.path]
    if not source:
        return ""
    start, end = source.line_span(place.line)
    return _masked(source.text[start : min(end, start + 2 * _EXCERPT_CHARACTERS)])


@lru_cache(maxsize=8)
def _masked(line: str) -> str:
    """One long line may have hundreds of findings."""
    return mask(line)[:_EXCERPT_CHARACTERS]
