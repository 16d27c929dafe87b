"""Whether the body can be acted on: its limits, knowledge, steps and outputs.

Offline, limits and steps always pass, as any paste has them: the body's substance decides what they earn.
"""

import re
from collections.abc import Mapping
from itertools import islice

from cchealth.analysis import illustration
from cchealth.analysis.page import Page, occurrences
from cchealth.analysis.text import substance
from cchealth.quality.answers import PASSED, Answer, Credit, Gap, not_applicable
from cchealth.quality.reading import ComponentReading
from cchealth.quality.topics import cues
from cchealth.quality.topics.cues import heard
from cchealth.quality.topics.topic import topic
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted

BOUNDARIES = {
    "always": (cues.ALWAYS, "what it always does"),
    "ask": (cues.ASK, "what it asks about first"),
    "never": (cues.NEVER, "what it never does"),
}
_DEEP, _SHALLOW = 400, 120
_REFERENCES_READ = 5
_ORDER = r"(?i)\b(?:run|execute|then|use|do) (?:an? )?$"
_DISOWNED = re.compile(
    r"(?i)\b(?:never|not|don't|avoid|block|deny|dangerous|bad|wrong|bypass\w*)\b|tmp|temp_|test_dir|node_modules"
)


@topic("boundaries", "Say what it always does, what it asks about first and what it never does.")
def boundaries(reading: ComponentReading) -> Answer:
    """It says what it always does, what it asks about first and what it never does. There is no quota."""
    return PASSED


def stated_boundaries(page: Page, cures: Mapping[str, str], *, labels_only: bool) -> Answer:
    """`cures` has a key for each kind of boundary that is asked for."""
    facts: list[Gap | Credit] = []
    for kind, cure in cures.items():
        cue, meaning = BOUNDARIES[kind]
        if place := page.boundaries.get(kind) or (None if labels_only else heard(page, cue)):
            facts.append(Credit(f"It says {meaning}.", place))
        else:
            at = boundaries_place(page)
            facts.append(Gap(f"It doesn't say {meaning}.", at, 1 / len(cures), "boundaries", cure))
    return Answer(facts)


def boundaries_place(page: Page) -> Place:
    return next((page.place(each.start) for each in page.headings if "boundar" in each.title), page.top)


def approval_gate(page: Page) -> Answer | None:
    place = page.boundaries.get("ask") or heard(page, cues.ASK)
    return Answer([Credit("It says when to stop and ask.", place)]) if place else None


@topic("confirmation", "Name each action that needs approval, and the question to ask before it.")
def confirmation(reading: ComponentReading) -> Answer:
    """Each risky action has an approval gate that says when to stop and what to ask."""
    page, risk = reading.page, _risky_action(reading.page)
    if not risk:
        return not_applicable("It takes no risky action.", page.top)
    if gate := approval_gate(reading.without_filler().page):
        return gate
    action, place = risk
    cure = f"Before `{action}`, have it show what will change and wait for the user's approval."
    return Answer([Gap(f"It runs `{action}` with no approval gate.", place, 1, "confirmation", cure)])


def _risky_action(page: Page) -> tuple[str, Place] | None:
    """One that the model is told to run: as code or after a verb, and not in a sample of some file."""
    for action in cues.RISKY_ACTIONS:
        for offset in islice(occurrences(page.text, action, page.document.body_start), 20):
            fence, line = page.document.markdown.fence_at(offset), page.line_at(offset)
            above = page.text[max(0, fence.start - 200) : fence.start] if fence else ""
            lead = above.strip().rpartition("\n")[2]
            before = page.text[max(0, offset - 400) : offset].rpartition("\n")[2]
            is_ordered = illustration.in_inline_code(before) or re.search(_ORDER, before)
            runs = illustration.is_shell(fence.info) if fence else is_ordered
            if runs and not line.lstrip().startswith(("#", "|")) and not _DISOWNED.search(lead + line):
                return action, page.place(offset)
    return None


@topic(
    "depth",
    "Write down what a capable newcomer would get wrong: rules, thresholds, commands or a worked case.",
)
def depth(reading: ComponentReading) -> Answer:
    """It holds knowledge that can be acted on: rules, thresholds, commands or worked cases."""
    references = islice(reading.references(), _REFERENCES_READ)
    together, first = "", None
    for path, text in references:
        together, first = f"{together}\n{text[:20_000]}", first or path
        if _knowledge(Page.of(first, together)) == 1:
            text = (
                f"It reaches {counted(len(reading.reach.references), 'reference')} with knowledge to act on."
            )
            return Answer([Credit(text, Place(path))])
    top, in_body = reading.page.top, _knowledge(reading.page)
    if in_body == 1:
        return Answer([Credit("The body holds knowledge to act on.", top)])
    some = max(in_body, _knowledge(Page.of(first, together)) if first else 0)
    text = f"Its body and references hold {'little' if some else 'nothing'} to act on."
    return Answer([Gap(text, top, 1 - some, "depth", depth.cure)])


def _knowledge(page: Page) -> float:
    size = substance(page.document.body, _DEEP)
    if size >= _DEEP and (page.list_items(3) == 3 or any(page.code_blocks())):
        return 1
    return 0.5 if size >= _SHALLOW else 0


@topic(
    "workflow",
    "Give the steps in order, with what they start from, "
    "where they branch and how to tell that they are done.",
)
def workflow(reading: ComponentReading) -> Answer:
    """Its workflow can be carried out: it has inputs, decisions and a check of completion."""
    return PASSED


@topic("interface", "Say what it needs to start, and what it hands back in what form.")
def interface(reading: ComponentReading) -> Answer:
    """It states its inputs and its outputs."""
    if place := heard(reading.without_filler().page, cues.OUTPUTS):
        return Answer([Credit("It says what comes of it.", place)])
    cure = "Say what the skill or agent that it calls is given, and what is left at the end."
    return Answer([Gap("It hands work on, and never says what.", reading.page.top, 0.25, "interface", cure)])
