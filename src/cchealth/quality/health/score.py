"""Scores each component of an inventory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from cchealth.analysis.context import Context
from cchealth.model.components import HookConfig
from cchealth.model.skips import Skip, failure
from cchealth.quality.answers import Answer
from cchealth.quality.health import hooks, literal
from cchealth.quality.health.evidence import Component, RuleEvidence
from cchealth.quality.health.results import Check, Health
from cchealth.quality.health.rubrics import DECIDERS
from cchealth.quality.health.siblings import DISTINCT, duplicates
from cchealth.quality.health.totals import check_of, health_of
from cchealth.quality.health.weighed import with_substance
from cchealth.quality.health.weights import CHECKS, INDICATORS, MOST_LOST
from cchealth.quality.reading import ComponentReading
from cchealth.quality.substance.body import SortedBody
from cchealth.quality.substance.templates import Sharing, Templates
from cchealth.quality.substance.weigh import weigh
from cchealth.quality.topics.topic import Topic
from cchealth.rules.findings import Finding
from cchealth.syntax.secrets import mask

_DRAFTS_A_BATCH = 40


class FormScore(NamedTuple):
    """A component scored by its form. Its substance waits for the rest of the tree."""

    kind: str
    name: str
    path: str
    plugin: str | None
    checks: tuple[Check, ...]
    better_kind: str | None
    capped: str | None
    body: SortedBody | None


def finished(
    drafts: Sequence[FormScore], spread: Callable[..., Iterable[list[Health]]] = map
) -> list[Health]:
    """`spread` is `map`, or that of an executor."""
    templates = Templates(draft.body for draft in drafts if draft.body)
    compared = [(draft, templates.sharing(draft.body) if draft.body else Sharing()) for draft in drafts]
    batches = [compared[start : start + _DRAFTS_A_BATCH] for start in range(0, len(drafts), _DRAFTS_A_BATCH)]
    return list(chain.from_iterable(spread(_weighed, batches)))


def _weighed(compared: Iterable[tuple[FormScore, Sharing]]) -> list[Health]:
    return [
        with_substance(each[:4], each.checks, each.better_kind, each.capped, weigh(each.body, sharing))
        if each.body
        else health_of(each[:4], each.checks, each.better_kind, each.capped)
        for each, sharing in compared
    ]


def score_components(
    context: Context, findings: Sequence[Finding], rubric: str, wanted: Callable[[Any], bool]
) -> tuple[list[FormScore], list[Skip]]:
    """`findings` are the raw ones: hiding a finding from the gate never raises a grade.

    Also returns a failure for each component that could not be scored.
    """
    evidence = RuleEvidence(context, findings)
    twins = duplicates(context.inventory, wanted)
    scores, failures = [], []
    for component in filter(wanted, context.inventory.components):
        try:
            scores.append(_draft(component, evidence, twins, rubric == "literal"))
        except Exception as error:
            failures.append(failure(component.path, "Scoring", error))
        context.reader.done_with(component.document)
    return scores, failures


def _draft(
    component: Component, evidence: RuleEvidence, twins: Mapping[str, Answer], is_literal: bool
) -> FormScore:
    asked: dict[str, Topic] = {}
    body = None
    if isinstance(component, HookConfig):
        answers = hooks.hook_answers(component, evidence, literal.handlers if is_literal else hooks.handlers)
    else:
        reading = ComponentReading(component, evidence.context)
        body = None if is_literal else reading.sorted_body
        answers = {"siblings": twins.get(component.path, DISTINCT)}
        for name, (default, to_the_letter, topic) in DECIDERS[component.kind].items():
            plain = to_the_letter if is_literal else default
            if plain and (answer := plain(reading, evidence)):
                answers[name] = answer
            elif topic:
                answers[name], asked[name] = topic.read(reading), topic
    checks = [
        check_of(
            name, dimension, weight, answers[name], asked.get(name), MOST_LOST.get(name, 1) if body else 1
        )
        for name, (dimension, weight) in (CHECKS[component.kind] | INDICATORS).items()
    ]
    identity = (component.kind, component.name, component.path, component.origin.plugin)
    cap = None if is_literal else evidence.cap(component)
    return FormScore(*identity, tuple(checks), answers["kind"].better_kind, cap and mask(cap), body)
