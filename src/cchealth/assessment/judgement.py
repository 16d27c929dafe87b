"""The items that take reading. A model's verdict, where there is one, stands in for the offline answer."""

from __future__ import annotations

from collections.abc import Sequence

from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.llm.questions import FAIL, PASS, Judge, Question
from cchealth.quality.answers import Answer
from cchealth.quality.topics.description import coverage
from cchealth.quality.topics.procedure import boundaries, confirmation, depth, interface, workflow
from cchealth.quality.topics.topic import Topic

BEHAVIOUR = "behaviour"
"""The topic of the behavioural compression axis. It has no offline answer: see `compression.py`."""

_SAME_BEHAVIOUR = (
    "A model that follows it would act as one that follows the `earlier` text. Answer `warn` only if that "
    "depends on a file that isn't shown."
)
_ASKED = (coverage, boundaries, confirmation, depth, workflow, interface)


def judged(
    topic: Topic, member: CollectionMember, collection: Collection, offline: Answer | None = None
) -> Answer:
    """`offline` is for a convention that has an offline answer of its own."""
    answer = offline or topic.read(member)
    verdict = collection.setup.verdicts.get(member.home, {}).get(topic.id)
    if not verdict or not answer.applies:
        return answer._replace(judged_by="heuristic")
    verdict = verdict._replace(evidence=verdict.evidence or topic.criterion)
    return topic.answer_from(verdict, member.page.top, "description" if topic is coverage else topic.id)


def consult(judge: Judge, members: Sequence[tuple[CollectionMember, Collection]]) -> None:
    """Ask about every member at once. The verdicts then hold for projections too."""
    questions = []
    for member, _ in members:
        # References aren't sent, so the depth of a skill that has some stays with the heuristic.
        topics = (topic for topic in _ASKED if topic is not depth or not member.reach.references)
        questions.append(Question("skill", member.name, member.document, {t.id: t.criterion for t in topics}))
    for (member, collection), verdicts in zip(members, judge.decide(questions), strict=True):
        collection.setup.verdicts.setdefault(member.home, {}).update(verdicts)


def consult_on_edits(
    judge: Judge, edits: Sequence[tuple[CollectionMember, CollectionMember, Collection]]
) -> None:
    """Ask whether each skill behaves as it did. An edit is the skill before, after, and its collection."""
    questions = [
        Question("skill", now.name, now.document, {BEHAVIOUR: _SAME_BEHAVIOUR}, was.document)
        for was, now, _ in edits
    ]
    for (_, now, collection), answer in zip(edits, judge.decide(questions), strict=True):
        verdicts = collection.setup.verdicts.setdefault(now.home, {})
        verdicts.pop(BEHAVIOUR, None)
        if answer and answer[BEHAVIOUR].status in (PASS, FAIL):
            verdicts.update(answer)
