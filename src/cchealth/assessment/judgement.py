"""The items that take reading. A model's verdict, where there is one, stands in for the offline answer."""

from collections.abc import Mapping, Sequence

from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.llm.questions import WARN, Judge, Question, Verdict
from cchealth.quality.answers import Answer
from cchealth.quality.substance.questions import CRITERIA
from cchealth.quality.topics.description import coverage
from cchealth.quality.topics.procedure import boundaries, confirmation, depth, interface, workflow
from cchealth.quality.topics.topic import Topic
from cchealth.syntax.frontmatter import Document

_SAME_BEHAVIOUR = {
    "behaviour": "A model that follows it would act as one that follows the `earlier` text. Answer `warn` "
    "only if that depends on a file that isn't shown."
}
_ASKED = (coverage, boundaries, confirmation, depth, workflow, interface)


def judged(
    topic: Topic, member: CollectionMember, collection: Collection, offline: Answer | None = None
) -> Answer:
    """`offline` stands in for the topic's own offline answer."""
    answer = topic.read(member) if offline is None else offline
    verdict = collection.setup.verdicts.get(member.home, {}).get(topic.id)
    if not verdict or not answer.applies:
        return answer._replace(judged_by="heuristic")
    verdict = verdict._replace(evidence=verdict.evidence or topic.criterion)
    return topic.answer_from(verdict, member.page.top, "description" if topic is coverage else topic.id)


def consult(judge: Judge, members: Sequence[CollectionMember]) -> dict[str, dict[str, Verdict]]:
    """The verdicts on every member, by home. They then hold for projections and earlier revisions too."""
    questions = []
    for member in members:
        # References aren't sent, so the depth of a skill that has some stays with the heuristic.
        topics = (topic for topic in _ASKED if topic is not depth or not member.reach.references)
        criteria = {topic.id: topic.criterion for topic in topics} | CRITERIA
        questions.append(Question("skill", member.name, member.document, criteria))
    return {member.home: each for member, each in zip(members, judge.decide(questions), strict=True)}


def consult_on_edits(judge: Judge, edits: Mapping[CollectionMember, Document]) -> dict[str, Verdict]:
    """By home, whether each skill behaves as its earlier text did. Left out where the model can't tell."""
    asked = [Question("skill", now.name, now.document, _SAME_BEHAVIOUR, was) for now, was in edits.items()]
    answers = zip(edits, judge.decide(asked), strict=True)
    return {now.home: each for now, answer in answers for each in answer.values() if each.status != WARN}
