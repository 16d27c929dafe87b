"""Everything in an assessment that takes reading, decided in one place.

A model's verdict on a topic, where there is one, stands in for the heuristic's.
"""

from __future__ import annotations

from collections.abc import Sequence

from cchealth.assessment.collection import Collection
from cchealth.assessment.heuristics import HEURISTICS
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.rubric import Answer, Credit, Gap
from cchealth.assessment.topics import BEHAVIOUR, SAME_BEHAVIOUR, TOPICS
from cchealth.llm.questions import FAIL, NOT_APPLICABLE, PASS, Judge, Question, Topic

_REMEDIES = {"coverage": "description"}


def judged(topic: str, member: CollectionMember, collection: Collection) -> Answer:
    if topic not in member.outcomes:
        member.outcomes[topic] = HEURISTICS[topic](member)._replace(judged_by="heuristic")
    verdict = collection.setup.verdicts.get(member.home, {}).get(topic)
    if not verdict or not member.outcomes[topic].applies:
        return member.outcomes[topic]
    text, top = verdict.evidence or TOPICS[topic].criterion, member.page.top
    if verdict.status in (PASS, NOT_APPLICABLE):
        return Answer([Credit(text, top)], verdict.status == PASS, "model")
    share, cure = 1 if verdict.status == FAIL else 0.5, verdict.cure or TOPICS[topic].cure
    return Answer([Gap(text, top, share, _REMEDIES.get(topic, topic), cure)], judged_by="model")


def consult(judge: Judge, members: Sequence[tuple[CollectionMember, Collection]]) -> None:
    """Ask about every member at once. The verdicts then hold for projections too."""
    # References aren't sent, so the depth of a skill that has some stays with the heuristic.
    on_body = {name: topic for name, topic in TOPICS.items() if name != "depth"}
    questions = [_question(member, on_body if member.reach.references else TOPICS) for member, _ in members]
    for (member, collection), verdicts in zip(members, judge.decide(questions), strict=True):
        collection.setup.verdicts.setdefault(member.home, {}).update(verdicts)


def consult_on_edits(
    judge: Judge, edits: Sequence[tuple[CollectionMember, CollectionMember, Collection]]
) -> None:
    """Ask whether each skill behaves as it did. An edit is the skill before, after, and its collection."""
    questions = [
        _question(now, {BEHAVIOUR: SAME_BEHAVIOUR})._replace(earlier=was.skill.document)
        for was, now, _ in edits
    ]
    for (_, now, collection), answer in zip(edits, judge.decide(questions), strict=True):
        verdicts = collection.setup.verdicts.setdefault(now.home, {})
        verdicts.pop(BEHAVIOUR, None)
        if answer and answer[BEHAVIOUR].status in (PASS, FAIL):
            verdicts.update(answer)


def _question(member: CollectionMember, topics: dict[str, Topic]) -> Question:
    return Question("skill", member.name, member.skill.description, member.skill.document, topics)
