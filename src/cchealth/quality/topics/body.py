"""Whether the body has what its kind needs: by its structure and, where it is English, by its wording."""

import re
from itertools import islice

from cchealth.analysis.page import Page
from cchealth.analysis.text import clauses, is_substantive
from cchealth.quality.answers import PASSED, Answer, fail, warn
from cchealth.quality.reading import ComponentReading
from cchealth.quality.topics.topic import topic

_PARAGRAPH = 200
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


@topic("sections", "Add the steps to follow, or a worked example.")
def sections(reading: ComponentReading) -> Answer:
    """The body shows how it is used: usage, examples or steps, under any heading."""
    page = reading.page
    if page.steps(2) == 2 or any(page.code_blocks()) or any(page.filled_sections(_USAGE, 15)):
        return PASSED
    if not is_substantive(reading.body, _PARAGRAPH // 2):
        return fail("The body has no usage, example or steps.")
    if not reading.page.is_english and (page.document.markdown.sections or page.list_items(2) == 2):
        return PASSED
    return warn("The body gives guidance, but no example or steps.")


@topic("system-prompt", "Tell the agent what to do, step by step.")
def system_prompt(reading: ComponentReading) -> Answer:
    """The body gives instructions that an agent can act on."""
    if not is_substantive(reading.body, _PARAGRAPH // 2):
        return fail("Without headings, placeholders and repeats, under 100 characters are left.")
    if (
        reading.page.list_items(3) == 3
        or not reading.page.is_english
        or _DIRECTIVE.search(reading.page.wording)
    ):
        return PASSED
    return warn("The body describes, but gives no instruction.")


@topic("output-format", "Say what the agent returns, and in what form: its caller sees nothing else.")
def output_format(reading: ComponentReading) -> Answer:
    """The body defines what the agent hands back, and in what form."""
    if any(reading.page.filled_sections(_OUTPUT, 15)) or _RETURNS.search(reading.page.wording):
        return PASSED
    if not reading.page.is_english:
        return _by_structure(reading, "Nothing in the body sets out the form of the result.")
    return fail("The body doesn't say what the agent hands back.")


@topic("notes", "Say what the agent must never do, and when it should stop and ask.")
def notes(reading: ComponentReading) -> Answer:
    """The body gives safety or behaviour guidelines."""
    if any(reading.page.filled_sections(_GUIDELINES, 15)) or _LIMIT.search(reading.page.wording):
        return PASSED
    if not reading.page.is_english:
        return _by_structure(reading, "Nothing in the body sets out guidelines.")
    return fail("The body sets no limits or guidelines.")


def _by_structure(reading: ComponentReading, evidence: str) -> Answer:
    """Wording can't be read here, so a body with several parts gets the benefit of the doubt."""
    if not is_substantive(reading.body, _PARAGRAPH // 2):
        return fail(evidence)
    return PASSED if len(clauses(reading.page.wording[:2000])) > 3 else warn(evidence)


@topic("examples", "Show two calls with real arguments.")
def examples(reading: ComponentReading) -> Answer:
    """It gives two or more different examples of calling it."""
    calls = (call for call in islice(_CALL.finditer(reading.body), 200) if call[1] == reading.short_name)
    # A synopsis, with its `<file>` or `[options]`, is no example.
    count = len({call[2].strip() for call in calls if "<" not in call[2] and "[" not in call[2]})
    for section in reading.page.filled_sections(_EXAMPLES, 5):
        part = Page.of(reading.document.path, f"\n{section}")
        shown = (set(part.code_blocks()), list(islice(part.filled_sections(_ANY_TITLE, 5), 2)))
        count = max(count, 1, part.list_items(2), *map(len, shown))
    if count > 1:
        return PASSED
    return warn("It gives one example.") if count else fail("It gives no example.")


@topic("what-happens", "Spell out what the command does, in order.")
def what_happens(reading: ComponentReading) -> Answer:
    """The body explains what happens when it is called."""
    if is_substantive(reading.body, _PARAGRAPH // 2) or reading.page.steps(2) == 2:
        return PASSED
    if is_substantive(reading.body):
        return warn("The body gives one short instruction.")
    return fail("The body doesn't say what happens.")
