"""Lets a model decide the checks that take reading. Facts and the cap stay as they are."""

from collections.abc import Mapping

from cchealth.llm.questions import Question, Verdict
from cchealth.quality.health.results import Check, Health
from cchealth.quality.health.rubrics import DECIDERS
from cchealth.quality.health.totals import check_of, health_of
from cchealth.quality.topics.topic import Topic
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Place


def question_on(health: Health, document: Document) -> Question:
    topics = (_topic(check, health) for check in (*health.checks, *health.suitability.indicators))
    return Question(health.kind, health.name, document, {each.id: each.criterion for each in topics if each})


def rescored(health: Health, verdicts: Mapping[str, Verdict]) -> Health:
    def decided(check: Check) -> Check:
        if not (topic := _topic(check, health)) or topic.id not in verdicts:
            return check
        return check_of(*check[:3], topic.answer_from(verdicts[topic.id], Place(health.path)))

    checks = [decided(check) for check in (*health.checks, *health.suitability.indicators)]
    better_kind = verdicts["kind"].better_kind if "kind" in verdicts else health.suitability.better_kind
    return health_of(health[:4], checks, better_kind, health.capped)


def _topic(check: Check, health: Health) -> Topic | None:
    deciders = DECIDERS[health.kind].get(check.id) if check.heuristic else None
    return deciders.topic if deciders else None
