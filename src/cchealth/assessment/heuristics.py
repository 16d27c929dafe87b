"""The offline reading of each topic."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import islice

from cchealth.analysis import illustration
from cchealth.analysis.page import Page, occurrences
from cchealth.analysis.text import code_blocks, is_english, is_placeholder, list_items, steps, substance
from cchealth.assessment import cues
from cchealth.assessment.cues import Cue
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.rubric import Answer, Credit, Gap, not_applicable
from cchealth.assessment.topics import TOPICS
from cchealth.quality.reading import PURPOSE_TERMS, VAGUE_TERMS
from cchealth.quality.similarity import terms_of
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted

_DEEP, _SHALLOW = 400, 120
_COVERED_SHARE = 0.25
_REFERENCES_READ = 5
_PHASES = re.compile(
    r"\w[`*]* ?(?:→|->) ?[`*]*\w[^\n]{0,40}(?:→|->)|\n\|[^\n]{8,400}\n\|[^\n]{8,400}\n\|[^\n]{8}"
)
_DISOWNED = re.compile(
    r"(?i)\b(?:never|not|don't|avoid|block|deny|dangerous|bad|wrong|bypass\w*)\b|tmp|temp_|test_dir|node_modules"
)


def heard(page: Page, cue: Cue) -> Place | None:
    """Another language can't be read, so there a body with some structure gets the benefit of the doubt."""
    if heading := page.filled(*cue.titles):
        return page.place(heading.start)
    if place := page.says(cue.phrases):
        return place
    is_foreign = not page.is_english and page.has_body and list_items(page.document.markdown, 3) == 3
    return page.start if is_foreign else None


def description_terms(member: CollectionMember) -> set[str]:
    """What the description says beyond the name."""
    skill = member.skill
    text = f"{skill.description} {skill.when_to_use}"[:2000]
    if not skill.described or is_placeholder(text):
        return set()
    return terms_of(text).keys() - VAGUE_TERMS - terms_of(member.short_name).keys()


def _coverage(member: CollectionMember) -> Answer:
    page, terms = member.page, description_terms(member)
    place, cure = page.document.place("description"), TOPICS["coverage"].cure
    if not terms or not page.has_body:
        lack = "The description says no more than the name." if page.has_body else "The body does nothing."
        return Answer([Gap(lack, place, 1, "description" if page.has_body else None, cure)])
    if len(terms) < PURPOSE_TERMS:
        return Answer(
            [Gap("The description is too thin to cover the body.", place, 0.5, "description", cure)]
        )
    if is_english(member.skill.description) and page.is_english:
        body = page.document.body.lower()
        if sum(term in body for term in terms) < len(terms) * _COVERED_SHARE:
            text = "Few of the description's topics come up in the body."
            return Answer([Gap(text, place, 0.5, "description", cure)])
    return Answer([Credit("The description names what the body does.", place)])


def _boundaries(member: CollectionMember) -> Answer:
    page, labelled = member.page, "capabilities" in member.profile.markers
    kinds = {
        "always": (cues.ALWAYS, "Always", "what it always does"),
        "ask": (cues.ASK, "Ask First", "what it asks about first"),
        "never": (cues.NEVER, "Never", "what it never does"),
    }
    if not labelled:
        # A skill with nothing to ask about is not made to invent a question. Confirmation covers the rest.
        del kinds["ask"]
    facts: list[Gap | Credit] = []
    for kind, (cue, label, meaning) in kinds.items():
        place = member.boundaries.get(kind) or (None if labelled and page.is_english else heard(page, cue))
        if place:
            facts.append(Credit(f"It says {meaning}.", place))
            continue
        cure = f"List {meaning} under `### {label}`." if labelled else _BOUNDARY_CURES[kind]
        facts.append(
            Gap(f"It doesn't say {meaning}.", _section(page, "boundar"), 1 / len(kinds), "boundaries", cure)
        )
    return Answer(facts)


_BOUNDARY_CURES = {
    "always": "State the rules that hold on every use.",
    "never": "Name the mistakes to avoid, and the requests that it is not for.",
}


def _confirmation(member: CollectionMember) -> Answer:
    page, risk = member.page, _risky_action(member.page)
    if not risk and "capabilities" not in member.profile.markers:
        return not_applicable("It takes no risky action.", page.top)
    if place := member.boundaries.get("ask") or heard(page, cues.ASK):
        return Answer([Credit("It says when to stop and ask.", place)])
    if not risk:
        cure = "Under `### Ask First`, name each decision that needs approval and the question to ask."
        return Answer([Gap("It has no approval gate.", _section(page, "boundar"), 1, "confirmation", cure)])
    action, place = risk
    cure = f"Before `{action}`, have it show what will change and wait for the user's approval."
    return Answer([Gap(f"It runs `{action}` with no approval gate.", place, 1, "confirmation", cure)])


def _risky_action(page: Page) -> tuple[str, Place] | None:
    """One that the model is told to run: in prose or a shell block, not in a sample of some file."""
    for action in cues.RISKY_ACTIONS:
        for offset in islice(occurrences(page.text, action, page.document.body_start), 20):
            fence, line = page.document.markdown.fence_at(offset), page.line_at(offset)
            lead = (
                page.text[max(0, fence.start - 200) : fence.start].strip().rpartition("\n")[2]
                if fence
                else ""
            )
            runs = not fence or illustration.is_shell(fence.info)
            if runs and not line.lstrip().startswith(("#", "|")) and not _DISOWNED.search(lead + line):
                return action, page.place(offset)
    return None


def _depth(member: CollectionMember) -> Answer:
    references = islice(member.references(), _REFERENCES_READ)
    together, first = "", None
    for path, text in references:
        together, first = f"{together}\n{text[:20_000]}", first or path
        if _knowledge(Page.of(first, together)) == 1:
            text = (
                f"It reaches {counted(len(member.reach.references), 'reference')} with knowledge to act on."
            )
            return Answer([Credit(text, Place(path))])
    top, in_body = member.page.top, _knowledge(member.page)
    if in_body == 1 and "capabilities" not in member.profile.markers:
        return Answer([Credit("The body holds knowledge to act on.", top)])
    if in_body == 1:
        # No file is proposed for its own sake. If the body is too long, Size says what to move.
        return Answer([Gap("Its knowledge is all in the body, with none in references.", top, 0.5, "size")])
    some = max(in_body, _knowledge(Page.of(first, together)) if first else 0)
    text = f"Its body and references hold {'little' if some else 'nothing'} to act on."
    return Answer([Gap(text, top, 1 - some, "depth", TOPICS["depth"].cure)])


def _knowledge(page: Page) -> float:
    size, markdown = substance(page.document.body, _DEEP), page.document.markdown
    if size >= _DEEP and (list_items(markdown, 3) == 3 or any(code_blocks(markdown))):
        return 1
    return 0.5 if size >= _SHALLOW else 0


def _workflow(member: CollectionMember) -> Answer:
    page = member.page
    heading = page.filled("workflow") or page.filled(*cues.WORKFLOW_TITLES)
    place = page.place(heading.start) if heading else page.top
    ordered = steps(page.document.markdown, 2) == 2 or bool(heading and _PHASES.search(page.under(heading)))
    parts = (
        ("ordered steps", place if ordered else None, "Number the steps in the order to take them."),
        ("inputs", _inputs(page), "Say what it needs before the first step."),
        ("decisions", heard(page, cues.DECISIONS), "Say where the work branches, and on what condition."),
        ("completion check", heard(page, cues.COMPLETION), "End with a check that shows the work is done."),
    )
    if not page.has_body:
        return Answer([Gap("There is no workflow.", place, 1, "workflow", TOPICS["workflow"].cure)])
    return Answer(
        [
            Credit(f"The workflow has its {name}.", found)
            if found
            else Gap(f"The workflow has no {name}.", place, 1 / len(parts), "workflow", cure)
            for name, found, cure in parts
        ]
    )


def _interface(member: CollectionMember) -> Answer:
    page = member.page
    sides = (
        ("inputs", _inputs(page), "workflow", ""),
        (
            "outputs",
            heard(page, cues.OUTPUTS),
            "interface",
            "Say what the user has at the end, and in what form.",
        ),
    )
    return Answer(
        [
            Credit(f"It states its {name}.", found)
            if found
            else Gap(f"It doesn't state its {name}.", page.top, 1 / len(sides), remedy, cure)
            for name, found, remedy, cure in sides
        ]
    )


def _inputs(page: Page) -> Place | None:
    is_hinted = page.document.fields.get("argument-hint")
    return page.document.place("argument-hint") if is_hinted else heard(page, cues.INPUTS)


def _section(page: Page, title: str) -> Place:
    return next((page.place(each.start) for each in page.headings if title in each.title), page.top)


HEURISTICS: dict[str, Callable[[CollectionMember], Answer]] = {
    "coverage": _coverage,
    "boundaries": _boundaries,
    "confirmation": _confirmation,
    "depth": _depth,
    "workflow": _workflow,
    "interface": _interface,
}
