"""Whether the description lets the model choose well."""

import re

from cchealth.analysis.text import clauses, is_english
from cchealth.quality.answers import PASSED, Answer, Credit, Gap, fail, warn
from cchealth.quality.reading import PURPOSE_TERMS, ComponentReading
from cchealth.quality.topics.topic import topic

_COVERED_SHARE = 0.25
_QUOTED = re.compile(r"""["“「『]([^"“”「」『』\n]{2,80})["”」』]|(?<!\w)['‘]([^'‘’\n]{2,80})['’](?!\w)""")
_OCCASION = re.compile(
    r"\b(?:when(?:ever| to use)?|triggers?|triggered|proactively|if (?:the user|you|a|an|asked)|use cases?"
    r"|(?:use[ds]?|useful|invoked?|activates?|spawn(?:ed)?|call(?:ed)?|runs?|apply|applies|ideal|dispatched)"
    r"(?: (?:this|it|only|skill|agent|immediately|automatically)){0,3}"
    r" (?:for|to|on|if|after|before|during|while|at|by|in|as|once))\b"
)


@topic("triggers", "Name two or more situations or phrases in `description`: “Use when …, or when …”.")
def triggers(reading: ComponentReading) -> Answer:
    """The description gives two or more situations or phrases that call for it."""
    if not reading.own_terms:
        return fail("The listed text says no more than the name, so nothing tells when to use it.")
    description = reading.description
    if len(set(_QUOTED.findall(description))) > 1:
        return PASSED
    cue = _OCCASION.search(description)
    if not cue and is_english(description):
        if len(clauses(description)) > 2:
            return warn("The listed text names topics, but not when to use it.")
        return fail("The listed text doesn't say when to use it.")
    if len(clauses(description[cue.end() :] if cue else description)) > 1:
        return PASSED
    return warn("The listed text gives only one situation.")


@topic("purpose", "Say in `description` what it does and what comes of it.")
def purpose(reading: ComponentReading) -> Answer:
    """It states clearly what it is for."""
    if len(reading.own_terms) >= PURPOSE_TERMS:
        return PASSED
    if len(reading.opening_terms) >= 2 * PURPOSE_TERMS:
        return warn("Only the body says what it is for, and the model chooses without seeing that.")
    return fail("Neither the description nor the opening says what it is for.")


@topic("agent-description", "Say in `description` when to use it: the model delegates by that text alone.")
def agent_description(reading: ComponentReading) -> Answer:
    """The description says when to hand work to this agent."""
    if not reading.own_terms:
        return fail("The description says no more than the name.")
    if _OCCASION.search(reading.description) or "<example>" in reading.description:
        return PASSED
    if len(reading.own_terms) < PURPOSE_TERMS:
        return fail("The description says neither what it does nor when to use it.")
    if not is_english(reading.description):
        return PASSED
    return warn("The description says what it does, but not when to use it.")


@topic("command-description", "Say in `description` what the command does: the `/` menu shows that text.")
def command_description(reading: ComponentReading) -> Answer:
    """The description says what the command does, beyond repeating its name."""
    if len(reading.own_terms) > 1 or (reading.own_terms and len(reading.description.split()) > 2):
        return PASSED
    if len(reading.description.split()) > len(reading.short_name.split("-")) and reading.terms:
        return warn("The description says little more than the name.")
    return fail("The description says no more than the name.")


@topic("coverage", "Say in `description` what the body does, in the words that a user would ask with.")
def coverage(reading: ComponentReading) -> Answer:
    """The description covers what the body does."""
    page, terms = reading.page, reading.written_terms
    place, cure = page.document.place("description"), coverage.cure
    if not reading.is_described:
        return Answer([Gap("The model gets no description.", place, 1, "frontmatter")])
    if not terms or not page.has_body:
        lack = "The description says no more than the name." if page.has_body else "The body does nothing."
        return Answer([Gap(lack, place, 1, "description" if page.has_body else None, cure)])
    if len(terms) < PURPOSE_TERMS:
        return Answer(
            [Gap("The description is too thin to cover the body.", place, 0.5, "description", cure)]
        )
    if is_english(reading.component.description) and page.is_english:
        body = page.document.body.lower()
        if sum(term in body for term in terms) < len(terms) * _COVERED_SHARE:
            text = "Few of the description's topics come up in the body."
            return Answer([Gap(text, place, 0.5, "description", cure)])
    return Answer([Credit("The description names what the body does.", place)])
