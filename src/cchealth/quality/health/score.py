"""Scores each component of an inventory."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from cchealth.analysis.context import Context
from cchealth.llm.questions import FAIL, TOPICS, WARN, Question, Verdict
from cchealth.model.components import Agent, HookConfig, Skill
from cchealth.model.skips import Skip, failure
from cchealth.quality.health.definitions import Outcomes, agent_outcomes, command_outcomes, skill_outcomes
from cchealth.quality.health.evidence import PASSED, Component, RuleEvidence
from cchealth.quality.health.hooks import hook_verdicts
from cchealth.quality.health.results import Check, Health
from cchealth.quality.health.siblings import duplicates, listed_text
from cchealth.quality.health.totals import health_of
from cchealth.quality.health.weights import CHECKS, INDICATORS
from cchealth.quality.heuristics import Heuristics
from cchealth.rules.findings import Finding
from cchealth.syntax.secrets import mask


def score_components(
    context: Context, findings: Sequence[Finding], rubric: str, wanted: Callable[[Any], bool]
) -> tuple[list[Health], list[Skip]]:
    """`findings` are the raw ones: hiding a finding from the gate never raises a grade.

    Also returns a failure for each component that could not be scored.
    """
    evidence = RuleEvidence(context, findings, rubric)
    twins = duplicates(context.inventory)
    scores, failures = [], []
    for component in filter(wanted, context.inventory.components):
        try:
            scores.append(_health(component, evidence, twins))
        except Exception as error:
            failures.append(failure(component.path, "Scoring", error))
    return scores, failures


def _health(component: Component, evidence: RuleEvidence, twins: Mapping[str, Verdict]) -> Health:
    if isinstance(component, HookConfig):
        verdicts, heuristic = hook_verdicts(component, evidence), set()
    else:
        outcomes = _outcomes(component, evidence) | {"siblings": twins.get(component.path, PASSED)}
        verdicts = _decided(component, outcomes)
        heuristic = {"siblings"} | {check for check, outcome in outcomes.items() if isinstance(outcome, str)}
    checks = [
        _check(check, dimension, weight, verdicts[check], check in heuristic)
        for check, (dimension, weight) in (CHECKS[component.kind] | INDICATORS).items()
    ]
    identity = (component.kind, component.name, component.path, component.origin.plugin)
    cap = evidence.cap(component)
    return health_of(identity, checks, verdicts["kind"].better_kind, cap and mask(cap))


def _outcomes(component: Skill | Agent, evidence: RuleEvidence) -> Outcomes:
    indicators: Outcomes = {name: name for name in INDICATORS if name in TOPICS}
    if isinstance(component, Agent):
        return agent_outcomes(component, evidence) | indicators
    checklist = skill_outcomes if component.kind == "skill" else command_outcomes
    return checklist(component, evidence) | indicators


def _decided(component: Skill | Agent, outcomes: Outcomes) -> dict[str, Verdict]:
    topics = {outcome: TOPICS[outcome] for outcome in outcomes.values() if isinstance(outcome, str)}
    question = Question(component.kind, component.name, listed_text(component), component.document, topics)
    (answers,) = Heuristics().decide([question])
    return {
        check: _with_cure(answers[outcome], outcome) if isinstance(outcome, str) else outcome
        for check, outcome in outcomes.items()
    }


def _with_cure(verdict: Verdict, topic: str) -> Verdict:
    needs_one = verdict.status in (WARN, FAIL) and not verdict.cure
    return verdict._replace(cure=TOPICS[topic].cure) if needs_one else verdict


@lru_cache(maxsize=1024)
def _check(name: str, dimension: str, weight: int, verdict: Verdict, heuristic: bool) -> Check:
    """Most checks come out alike, and shared ones are quicker to make and to send between processes."""
    # The loader's reasons and the names of siblings come from inspected files.
    evidence = verdict.evidence and mask(verdict.evidence)
    return Check(name, dimension, weight, verdict.status, heuristic, evidence, verdict.cure)
