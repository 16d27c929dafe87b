"""Lets a model decide the checks that take reading. Facts and the cap stay as they are."""

from collections.abc import Mapping

from cchealth.llm.questions import Question, Verdict
from cchealth.quality.health.results import Check, Health
from cchealth.quality.health.rubrics import DECIDERS
from cchealth.quality.health.totals import check_of, health_of
from cchealth.quality.health.weighed import form_of, with_substance
from cchealth.quality.health.weights import MOST_LOST
from cchealth.quality.substance.questions import CRITERIA, as_judged
from cchealth.quality.topics.topic import Topic
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Place


def question_on(health: Health, document: Document) -> Question:
    topics = (_topic(check, health) for check in form_of(health))
    criteria = {each.id: each.criterion for each in topics if each} | (CRITERIA if health.substance else {})
    return Question(health.kind, health.name, document, criteria)


def rescored(health: Health, verdicts: Mapping[str, Verdict]) -> Health:
    def decided(check: Check) -> Check:
        if not (topic := _topic(check, health)) or topic.id not in verdicts:
            return check
        answer = topic.answer_from(verdicts[topic.id], Place(health.path))
        return check_of(*check[:3], answer, None, MOST_LOST.get(check.id, 1) if health.substance else 1)

    checks = list(map(decided, form_of(health)))
    better_kind = verdicts["kind"].better_kind if "kind" in verdicts else health.suitability.better_kind
    if not health.substance:
        return health_of(health[:4], checks, better_kind, health.capped)
    return with_substance(
        health[:4], checks, better_kind, health.capped, as_judged(health.substance, verdicts)
    )


def _topic(check: Check, health: Health) -> Topic | None:
    deciders = DECIDERS[health.kind].get(check.id) if check.heuristic else None
    return deciders.topic if deciders else None
