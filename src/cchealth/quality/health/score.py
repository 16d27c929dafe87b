"""Scores each component of an inventory."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cchealth.analysis.context import Context
from cchealth.model.components import HookConfig
from cchealth.model.skips import Skip, failure
from cchealth.quality.answers import Answer
from cchealth.quality.health import hooks, literal
from cchealth.quality.health.evidence import Component, RuleEvidence
from cchealth.quality.health.results import Health
from cchealth.quality.health.rubrics import DECIDERS
from cchealth.quality.health.siblings import DISTINCT, duplicates
from cchealth.quality.health.totals import check_of, health_of
from cchealth.quality.health.weights import CHECKS, INDICATORS
from cchealth.quality.reading import ComponentReading
from cchealth.quality.topics.topic import Topic
from cchealth.rules.findings import Finding
from cchealth.syntax.secrets import mask


def score_components(
    context: Context, findings: Sequence[Finding], rubric: str, wanted: Callable[[Any], bool]
) -> tuple[list[Health], list[Skip]]:
    """`findings` are the raw ones: hiding a finding from the gate never raises a grade.

    Also returns a failure for each component that could not be scored.
    """
    evidence = RuleEvidence(context, findings)
    twins = duplicates(context.inventory)
    scores, failures = [], []
    for component in filter(wanted, context.inventory.components):
        try:
            scores.append(_health(component, evidence, twins, rubric == "literal"))
        except Exception as error:
            failures.append(failure(component.path, "Scoring", error))
    return scores, failures


def _health(
    component: Component, evidence: RuleEvidence, twins: Mapping[str, Answer], is_literal: bool
) -> Health:
    asked: dict[str, Topic] = {}
    if isinstance(component, HookConfig):
        answers = hooks.hook_answers(component, evidence, literal.handlers if is_literal else hooks.handlers)
    else:
        reading = ComponentReading(component, evidence.context)
        answers = {"siblings": twins.get(component.path, DISTINCT)}
        for name, (default, to_the_letter, topic) in DECIDERS[component.kind].items():
            plain = to_the_letter if is_literal else default
            if plain and (answer := plain(reading, evidence)):
                answers[name] = answer
            elif topic:
                answers[name], asked[name] = topic.read(reading), topic
    checks = [
        check_of(name, dimension, weight, answers[name], asked.get(name))
        for name, (dimension, weight) in (CHECKS[component.kind] | INDICATORS).items()
    ]
    identity = (component.kind, component.name, component.path, component.origin.plugin)
    cap = None if is_literal else evidence.cap(component)
    return health_of(identity, checks, answers["kind"].better_kind, cap and mask(cap))
