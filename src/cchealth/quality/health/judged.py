"""Lets another judge decide a component's judgement checks. Facts and the cap stay as they are."""

from __future__ import annotations

from collections.abc import Mapping

from cchealth.llm.questions import TOPICS, Question, Verdict
from cchealth.quality.health.results import Check, Health
from cchealth.quality.health.totals import health_of
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.scalars import as_text


def question_on(health: Health, document: Document) -> Question:
    checks = (*health.checks, *health.suitability.indicators)
    topics = {topic: TOPICS[topic] for check in checks if (topic := _topic(check, health))}
    return Question(health.kind, health.name, as_text(document.fields.get("description")), document, topics)


def rescored(health: Health, verdicts: Mapping[str, Verdict]) -> Health:
    def decided(check: Check) -> Check:
        if not (verdict := verdicts.get(_topic(check, health) or "")):
            return check
        return check._replace(
            status=verdict.status,
            evidence=verdict.evidence,
            cure=verdict.cure,
            heuristic=False,
            model_judged=True,
        )

    checks = [decided(check) for check in (*health.checks, *health.suitability.indicators)]
    better_kind = verdicts["kind"].better_kind if "kind" in verdicts else health.suitability.better_kind
    return health_of(
        (health.kind, health.name, health.path, health.plugin), checks, better_kind, health.capped
    )


def _topic(check: Check, health: Health) -> str | None:
    candidates = (check.id, f"{health.kind}-{check.id}") if check.heuristic else ()
    return next((topic for topic in candidates if topic in TOPICS), None)
