"""Substance in the assessment: what it costs each item, and the proposals that would win that back."""

from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.quality.answers import Answer, Gap
from cchealth.quality.substance.results import Substance, Weakness
from cchealth.syntax.source import Place

ECHO = "substance"
"""The remedy of what other items lose to the weaknesses that Depth names."""
_REMEDIES = {
    "template": "template",
    "slotted-name": "template",
    "topic-lists": "instructions",
    "vague": "instructions",
    "placeholders": "instructions",
    "self-description": "filler",
    "pasteable": "filler",
    "repeats": "filler",
    "filler": "filler",
    "listings": "listings",
    "nothing-exact": "depth",
    "no-reasons": "depth",
}
_WORTH_WRITING = 0.1
REMEDIES = frozenset(_REMEDIES.values())


def echoed(answer: Answer, member: CollectionMember, collection: Collection, part: float = 1) -> Answer:
    """The item's remaining points, or this `part` of them, are earned as far as there is substance."""
    substance = collection.substance(member)
    gap = Gap(echo_text(substance.value), member.page.start, part * (1 - substance.value), ECHO)
    return _less(answer, [gap], substance)


def echo_text(value: float) -> str:
    return f"The body's substance is {value:.0%}; Depth says why."


def explained(answer: Answer, member: CollectionMember, collection: Collection) -> Answer:
    substance = collection.substance(member)
    return _less(answer, [_gap(each, member) for each in substance.weaknesses], substance)


def _less(answer: Answer, gaps: list[Gap], substance: Substance) -> Answer:
    left = 1 - sum(gap.share for gap in answer.gaps)
    if not answer.applies or left <= 0 or substance.value == 1:
        return answer
    facts = [*answer.facts, *(gap._replace(share=gap.share * left) for gap in gaps)]
    return answer._replace(
        facts=facts, judged_by="model" if substance.model_judged else answer.judged_by or "heuristic"
    )


def _gap(weakness: Weakness, member: CollectionMember) -> Gap:
    remedy = _REMEDIES[weakness.id]
    # A text that is all but perfect needs no more words for the sake of its score.
    cure = "" if remedy == "depth" and weakness.share < _WORTH_WRITING else weakness.cure
    place, text, tokens = member.page.start, weakness.evidence, 0
    if weakness.lines:
        place = Place(member.path, weakness.lines[0][0])
    if weakness.lines and remedy != "depth":
        lines = member.page.text.split("\n")
        tokens = member.tokens(
            "\n".join("\n".join(lines[first - 1 : last]) for first, last in weakness.lines)
        )
        text = f"{text[:-1]} (about {tokens:,} tokens)."
    return Gap(text, place, weakness.share, remedy, cure, tokens=tokens)
