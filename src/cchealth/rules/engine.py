"""Runs the rules over an inventory."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import Any

from cchealth.analysis.context import Context, is_checked
from cchealth.files.system import Unreadable
from cchealth.model.arguments import Argument, Arguments
from cchealth.model.components import Agent, Skill
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip, failure
from cchealth.rules.findings import Finding, Problem, Severity, Unshown
from cchealth.rules.registry import Rule, rules_about
from cchealth.syntax.redaction import mask_source
from cchealth.syntax.secrets import mask, mask_for_hashing
from cchealth.syntax.source import Source

RULE_FAILED = "rule-failed"
_EXCERPT_CHARACTERS = 4000
_MOST_MASKED_WHOLE = 200_000
_MESSAGE_CHARACTERS = 600
_MOST_OF_ONE_RULE = 200


def run_rules(
    context: Context, wanted: Callable[[Any], bool] = lambda _: True, rules: Iterable[Rule] | None = None
) -> list[Finding]:
    """The findings on each `wanted` subject, worst first. A rule that raises is itself a finding."""
    chosen = None if rules is None else list(rules)
    source_at = cache(partial(_readable, context))
    findings: dict[object, Finding] = {}
    for subject in filter(wanted, _subjects(context.inventory)):
        if isinstance(subject, Skip) and subject.cause is Cause.FAILED:
            findings[subject] = failed(subject)
        kind = subject.cause if isinstance(subject, Skip) else type(subject).__name__
        about = rules_about(kind) if chosen is None else [rule for rule in chosen if kind in rule.subjects]
        for name, usual, problem in _problems(about, subject, context):
            finding = _finding(name, usual, problem, subject.path, source_at(problem.place.path))
            findings.setdefault((name, problem.place[:3], finding.problem), finding)
        if isinstance(subject, Skill | Agent):
            context.reader.done_with(subject.document)
    return sorted(findings.values(), key=lambda finding: finding.order)


def _subjects(inventory: Inventory) -> Iterator[Any]:
    yield from inventory.skips
    for item in filter(is_checked, inventory.everything):
        yield item
        yield from getattr(item, "hooks", ())


def _problems(rules: list[Rule], subject: Any, context: Context) -> Iterator[tuple[str, Severity, Problem]]:
    """Each with its rule's name and usual severity."""
    profile = context.options.profile
    for rule in rules:
        if rule.profile and rule.profile != profile:
            continue
        check = rule.check
        counts: dict[Severity | None, int] = {}
        try:
            for problem in check(subject, context) if check.__code__.co_argcount > 1 else check(subject):
                # Counted by severity, so that a flood of harmless hits can't push out a serious one.
                counts[problem.severity] = count = counts.get(problem.severity, 0) + 1
                if count == _MOST_OF_ONE_RULE:
                    problem.text += " Further ones like it are not listed."
                if count <= _MOST_OF_ONE_RULE:
                    yield rule.name, rule.severity, problem
        except Exception as error:
            skip = failure(subject.path, f"The rule `{rule.name}`", error)
            yield (
                RULE_FAILED,
                Severity.WARNING,
                Problem.of(skip._replace(arguments=Arguments(rule=rule.name))),
            )


def failed(skip: Skip) -> Finding:
    """The finding for a `failure` outside the rules."""
    return _finding(RULE_FAILED, Severity.WARNING, Problem.of(skip), skip.path, None)


def _finding(name: str, usual: Severity, problem: Problem, subject: str, source: Source | None) -> Finding:
    path, line, column, end_line, end_column = problem.place
    start, end = source.line_span(line) if source else (0, 0)
    if source and not end_line:
        end_line, end_column = line, max(column, end - start + 1)
    text = _shown(problem.text)
    return Finding(
        *(name, problem.severity or usual, path, line, column, text, _shown(problem.cure), subject),
        excerpt=_excerpt(source, start, end) if source else "",
        hashed_line=_hashed_line(source, start, end) if source else Unshown(),
        edit=problem.edit,
        confidence=problem.confidence,
        end_line=end_line,
        end_column=end_column,
        arguments=Arguments({key: _hidden(value) for key, value in problem.arguments.items() if value}),
        unquoted=_shown(problem.unquoted[:1].upper() + problem.unquoted[1:]) or text,
    )


@lru_cache(maxsize=256)
def _shown(text: str) -> str:
    text, half = mask(text), _MESSAGE_CHARACTERS // 2
    return text if len(text) <= _MESSAGE_CHARACTERS else f"{text[:half]}…{text[-half:]}"


def _hidden(value: Argument) -> Argument:
    if isinstance(value, str):
        return mask_for_hashing(value)
    return tuple(mask_for_hashing(part) if isinstance(part, str) else part for part in value)


def _readable(context: Context, path: str) -> Source | None:
    try:
        source = context.reader.known_source(path) or Source(path, context.files.read(path))
    except Unreadable:
        return None
    return None if source.wide_encoding or "\0" in source.text else source


@lru_cache(maxsize=8)
def _excerpt(source: Source, start: int, end: int) -> str:
    """One long line may have hundreds of findings. In JSON, the lines above say what a value is."""
    end = min(end, start + 2 * _EXCERPT_CHARACTERS)
    if source.path.endswith(".json") and len(source.text) <= _MOST_MASKED_WHOLE:
        return _masked_whole(source.text, source.path)[start:end][:_EXCERPT_CHARACTERS]
    return mask_source(source.text[start:end], source.path)[:_EXCERPT_CHARACTERS]


# By text, as each plugin of a marketplace reads the marketplace's file anew.
_masked_whole = lru_cache(maxsize=32)(mask_source)


@lru_cache(maxsize=8)
def _hashed_line(source: Source, start: int, end: int) -> Unshown:
    line = source.text[start : min(end, start + 2 * _EXCERPT_CHARACTERS)]
    return Unshown(mask_for_hashing(line)[:_EXCERPT_CHARACTERS])
