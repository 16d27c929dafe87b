"""The offline judge: verdicts from structure and, where the text is English, from wording."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import islice

from cchealth.analysis.text import (
    clauses,
    code_blocks,
    filled_sections,
    is_english,
    is_substantive,
    list_items,
    steps,
)
from cchealth.llm.questions import FAIL, PASS, WARN, Question, Verdict
from cchealth.quality import fit
from cchealth.quality.reading import PURPOSE_TERMS, ComponentReading
from cchealth.syntax.markdown import Markdown

_PASSED = Verdict(PASS)
_PARAGRAPH = 200
_QUOTED = re.compile(r"""["“「『]([^"“”「」『』\n]{2,80})["”」』]|(?<!\w)['‘]([^'‘’\n]{2,80})['’](?!\w)""")
_OCCASION = re.compile(
    r"\b(?:when(?:ever| to use)?|triggers?|triggered|proactively|if (?:the user|you|a|an|asked)|use cases?"
    r"|(?:use[ds]?|useful|invoked?|activates?|spawn(?:ed)?|call(?:ed)?|runs?|apply|applies|ideal|dispatched)"
    r"(?: (?:this|it|only|skill|agent|immediately|automatically)){0,3}"
    r" (?:for|to|on|if|after|before|during|while|at|by|in|as|once))\b"
)
_USAGE = re.compile(
    r"usage|example|how to|how it|quick ?start|getting started|workflow|steps|process|procedure|instructions"
)
_EXAMPLES = re.compile(r"example|例|예시|예제|ejemplo|exempl|beispiel|esempi|пример")
_CALL = re.compile(r"/(?<![^\s`\"']/)(?:[\w-]{1,64}:){0,3}([\w-]{1,64})((?: [^\n`|]{0,200})?)")
_ANY_TITLE = re.compile("")
_OUTPUT = re.compile(
    r"output|format|deliver|report|return|respon(?:se|d)|result|template|verdict|summary|hand-?off|produce"
)
_RETURNS = re.compile(
    r"(?:returns?|respond|reply|outputs?|reports?|produce|deliver|provide|present|emit|end with)\b"
    r"[^\n.]{0,80}?\b(?:json|markdown|yaml|table|list|report|summary|format|verdict|findings|lines?)\b"
    r"|format(?:ted)?(?::| your| as)|(?:output|returns?|deliverables?)\**:"
)
_GUIDELINES = re.compile(
    r"note|safety|guideline|rule|constraint|boundar|principle|behaviou?r|limit|caution|warning|important"
    r"|guardrail|never|don't|do not|avoid|pitfall|anti-?pattern|red flag|standards|edge case|escalat|scope"
    r"|best practice|discipline|ethic"
)
_LIMIT = re.compile(r"(?:never|do not|don't|must not|avoid|always|ask before|read-only|only if|refuse) \w")
_DIRECTIVE = re.compile(
    r"(?:^|[.:] )\W*(?:you(?:r| will| must| should)|read|run|check|review|write|find|use|report|return|list"
    r"|analy[sz]e|create|look|search|identify|verify|make|when|first|focus|ask|fix|compare|given|for each)\b"
)


class Heuristics:
    """Decides every topic, at once and without a network."""

    def decide(self, questions: Sequence[Question]) -> list[dict[str, Verdict]]:
        readings = map(ComponentReading, questions)
        return [{topic: _DECIDERS[topic](text) for topic in text.question.topics} for text in readings]


def _triggers(text: ComponentReading) -> Verdict:
    if not text.own_terms:
        return Verdict(FAIL, "The listed text says no more than the name, so nothing tells when to use it.")
    description = text.description
    if len(set(_QUOTED.findall(description))) > 1:
        return _PASSED
    cue = _OCCASION.search(description)
    if not cue and is_english(description):
        if len(clauses(description)) > 2:
            return Verdict(WARN, "The listed text names topics, but not when to use it.")
        return Verdict(FAIL, "The listed text doesn't say when to use it.")
    if len(clauses(description[cue.end() :] if cue else description)) > 1:
        return _PASSED
    return Verdict(WARN, "The listed text gives only one situation.")


def _sections(text: ComponentReading) -> Verdict:
    markdown = text.markdown
    if steps(markdown, 2) == 2 or any(code_blocks(markdown)) or any(filled_sections(markdown, _USAGE, 15)):
        return _PASSED
    if not is_substantive(text.body, _PARAGRAPH // 2):
        return Verdict(FAIL, "The body has no usage, example or steps.")
    if not text.is_english and (markdown.sections or list_items(markdown, 2) == 2):
        return _PASSED
    return Verdict(WARN, "The body gives guidance, but no example or steps.")


def _purpose(text: ComponentReading) -> Verdict:
    if len(text.own_terms) >= PURPOSE_TERMS:
        return _PASSED
    if len(text.opening_terms) >= 2 * PURPOSE_TERMS:
        return Verdict(WARN, "Only the body says what it is for, and the model chooses without seeing that.")
    return Verdict(FAIL, "Neither the description nor the opening says what it is for.")


def _agent_description(text: ComponentReading) -> Verdict:
    if not text.own_terms:
        return Verdict(FAIL, "The description says no more than the name.")
    if _OCCASION.search(text.description) or "<example>" in text.description:
        return _PASSED
    if len(text.own_terms) < PURPOSE_TERMS:
        return Verdict(FAIL, "The description says neither what it does nor when to use it.")
    if not is_english(text.description):
        return _PASSED
    return Verdict(WARN, "The description says what it does, but not when to use it.")


def _system_prompt(text: ComponentReading) -> Verdict:
    if not is_substantive(text.body, _PARAGRAPH // 2):
        return Verdict(FAIL, "Without headings, placeholders and repeats, under 100 characters are left.")
    if list_items(text.markdown, 3) == 3 or not text.is_english or _DIRECTIVE.search(text.prose):
        return _PASSED
    return Verdict(WARN, "The body describes, but gives no instruction.")


def _output_format(text: ComponentReading) -> Verdict:
    if any(filled_sections(text.markdown, _OUTPUT, 15)) or _RETURNS.search(text.prose):
        return _PASSED
    if not text.is_english:
        return _by_structure(text, "Nothing in the body sets out the form of the result.")
    return Verdict(FAIL, "The body doesn't say what the agent hands back.")


def _notes(text: ComponentReading) -> Verdict:
    if any(filled_sections(text.markdown, _GUIDELINES, 15)) or _LIMIT.search(text.prose):
        return _PASSED
    if not text.is_english:
        return _by_structure(text, "Nothing in the body sets out guidelines.")
    return Verdict(FAIL, "The body sets no limits or guidelines.")


def _by_structure(text: ComponentReading, evidence: str) -> Verdict:
    """Wording can't be read here, so a body with several parts gets the benefit of the doubt."""
    if not is_substantive(text.body, _PARAGRAPH // 2):
        return Verdict(FAIL, evidence)
    return _PASSED if len(clauses(text.prose[:2000])) > 3 else Verdict(WARN, evidence)


def _command_description(text: ComponentReading) -> Verdict:
    if len(text.own_terms) > 1 or (text.own_terms and len(text.description.split()) > 2):
        return _PASSED
    if len(text.description.split()) > len(text.short_name.split("-")) and text.terms:
        return Verdict(WARN, "The description says little more than the name.")
    return Verdict(FAIL, "The description says no more than the name.")


def _examples(text: ComponentReading) -> Verdict:
    calls = (call for call in islice(_CALL.finditer(text.body), 200) if call[1] == text.short_name)
    # A synopsis, with its `<file>` or `[options]`, is no example.
    count = len({call[2].strip() for call in calls if "<" not in call[2] and "[" not in call[2]})
    for section in filled_sections(text.markdown, _EXAMPLES, 5):
        part = Markdown(section)
        shown = (set(code_blocks(part)), list(islice(filled_sections(part, _ANY_TITLE, 5), 2)))
        count = max(count, 1, list_items(part, 2), *map(len, shown))
    if count > 1:
        return _PASSED
    return Verdict(WARN, "It gives one example.") if count else Verdict(FAIL, "It gives no example.")


def _what_happens(text: ComponentReading) -> Verdict:
    if is_substantive(text.body, _PARAGRAPH // 2) or steps(text.markdown, 2) == 2:
        return _PASSED
    if is_substantive(text.body):
        return Verdict(WARN, "The body gives one short instruction.")
    return Verdict(FAIL, "The body doesn't say what happens.")


_DECIDERS: dict[str, Callable[[ComponentReading], Verdict]] = {
    "triggers": _triggers,
    "sections": _sections,
    "purpose": _purpose,
    "agent-description": _agent_description,
    "system-prompt": _system_prompt,
    "output-format": _output_format,
    "notes": _notes,
    "command-description": _command_description,
    "examples": _examples,
    "what-happens": _what_happens,
    "focus": fit.focus,
    "naming": fit.naming,
    "kind": fit.kind,
    "documentation": fit.documentation,
}
