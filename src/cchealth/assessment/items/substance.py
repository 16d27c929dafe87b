"""Substance in the assessment: what it costs each item, and the proposals that would win that back."""

from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.quality.answers import Answer, Gap
from cchealth.quality.substance.places import with_every_line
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
    "too-long": "shorten",
    "broad-headings": "textbook",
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


def _says_when_to_use(weakness: Weakness, member: CollectionMember) -> bool:
    if weakness.id != "topic-lists" or not (heading := member.page.filled("when to use")):
        return False
    top, bottom = (member.page.place(offset).line or 0 for offset in (heading.start, heading.end))
    return any(top < first <= bottom for first, _ in weakness.lines)


def _gap(weakness: Weakness, member: CollectionMember) -> Gap:
    remedy = _REMEDIES[weakness.id]
    # A text that is all but perfect needs no more words for the sake of its score.
    cure = "" if remedy == "depth" and weakness.share < _WORTH_WRITING else weakness.cure
    place, text, tokens = member.page.start, weakness.evidence, 0
    if weakness.lines:
        place = Place(member.path, weakness.lines[0][0])
    # Lines that lack something are examples. The others are each to be cut or changed.
    if remedy != "depth":
        text = with_every_line(text, weakness.lines)
    if remedy == "instructions" and _says_when_to_use(weakness, member):
        cure += " What says when to use it belongs in `description`, as the body is read only afterwards."
    if weakness.lines and remedy not in ("depth", "textbook"):
        lines = member.page.text.split("\n")
        tokens = member.tokens(
            "\n".join("\n".join(lines[first - 1 : last]) for first, last in weakness.lines)
        )
        text = f"{text[:-1]} (about {tokens:,} tokens)."
    return Gap(text, place, weakness.share, remedy, cure, tokens=tokens)
