"""The bonus for economy with context. It orders equal scores, and never changes a score or a grade."""

from itertools import pairwise

from cchealth.analysis.page import says_something
from cchealth.analysis.text import is_substantive
from cchealth.assessment.collection import Collection, anonymous_lines
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.rating import scored_item
from cchealth.assessment.results import ScoredItem, SkillChange
from cchealth.assessment.template import standard_sections
from cchealth.quality.answers import Answer, Credit, Gap
from cchealth.syntax.source import Place

_MOST_BOILERPLATE = 0.15
_FEWEST_TOKENS, _MOST_TOKENS = 1500, 4000
_SECTIONS_SHOWN = 3
_EARLY_LINES = 40


def bonus_items(
    member: CollectionMember, collection: Collection, change: SkillChange | None
) -> tuple[ScoredItem, ...]:
    return (
        scored_item("boilerplate", "Little boilerplate", 3, _boilerplate(member, collection)),
        scored_item("tokens", "Token budget", 3, _budget(member)),
        scored_item("layout", "Layout", 2, _layout(member, collection)),
        scored_item("compression", "Verified compression", 2, _compression(member, change)),
    )


def _all_or_nothing(won: bool, text: str, place: Place, *more: Credit) -> Answer:
    return Answer([Credit(text, place) if won else Gap(text, place, 1.0), *more])


def _boilerplate(member: CollectionMember, collection: Collection) -> Answer:
    # Counting each line once keeps repeats from diluting the share.
    lines = set(anonymous_lines(member))
    share = len(lines & collection.boilerplate) / (len(lines) or 1)
    has_body = member.page.has_body
    text = f"{share:.0%} of its lines are boilerplate." if has_body else "It has no text of its own."
    return _all_or_nothing(has_body and share < _MOST_BOILERPLATE, text, member.page.top)


def _budget(member: CollectionMember) -> Answer:
    page, total = member.page, member.tokens(member.page.text)
    won = _FEWEST_TOKENS <= total <= _MOST_TOKENS and is_substantive(page.document.body, _FEWEST_TOKENS)
    sizes = [(member.tokens(page.under(each)), each.start) for each in page.headings if each.level == 2]
    largest = sorted(sizes, reverse=True)[:_SECTIONS_SHOWN]
    shown = (Credit(f"This section takes about {size:,}.", page.place(start)) for size, start in largest)
    text = f"It takes about {total:,} tokens; the aim is {_FEWEST_TOKENS:,} to {_MOST_TOKENS:,} of substance."
    return _all_or_nothing(won, text, page.top, *shown)


def _layout(member: CollectionMember, collection: Collection) -> Answer:
    page = member.page
    opening = next((each.start for each in page.headings if each.level > 1), len(page.text))
    identity = page.text[page.document.body_start : opening].rpartition("-->")[2]
    heading = page.filled("boundar", "rules", "constraint", "scope", "principle", "iron law")
    limits = min(page.boundaries.values(), default=heading and page.place(heading.start))
    found = [each.found.start for each in standard_sections(member, collection) if each.found]
    early = next((later for earlier, later in pairwise(found) if later < earlier), None)
    won = False
    if not says_something(identity) and not page.filled("overview", "purpose"):
        fact = ("It doesn't open by saying what it is.", page.top)
    elif not limits or limits.line > max(page.lines / 2, _EARLY_LINES):
        fact = ("No boundaries stand in its first half.", limits or page.top)
    elif early is not None:
        fact = ("This section comes earlier than in the template.", page.place(early))
    else:
        won, fact = True, ("Identity and boundaries come early, and sections are in order.", limits)
    return _all_or_nothing(won, *fact)


def _compression(member: CollectionMember, change: SkillChange | None) -> Answer:
    won, text = False, "No compression was compared: `--since REF` does that."
    if change and change.axes and change.tokens_after < change.tokens_before:
        open_axes = [axis.id for axis in change.axes if not axis.holds]
        won = not open_axes
        text = f"It shrank from {change.tokens_before:,} to {change.tokens_after:,} tokens; "
        text += f"not verified: {', '.join(open_axes)}." if open_axes else "all four axes hold."
    return _all_or_nothing(won, text, member.page.top)
