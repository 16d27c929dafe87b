"""The bonus for economy with context. It orders equal scores, and never changes a score or a grade."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from cchealth.analysis.page import says_something
from cchealth.analysis.text import is_substantive
from cchealth.assessment.collection import Collection, anonymous_lines
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.results import Evidence, ScoredItem, SkillChange
from cchealth.assessment.template import standard_sections
from cchealth.client.models import CHARACTERS_PER_TOKEN
from cchealth.loader.tokens import estimate_tokens
from cchealth.syntax.source import Place

_MOST_BOILERPLATE = 0.15
_FEWEST_TOKENS, _MOST_TOKENS = 1500, 4000
_SECTIONS_SHOWN = 3
_EARLY_LINES = 40


def tokens_of(text: str) -> int:
    return estimate_tokens(text, CHARACTERS_PER_TOKEN)


def bonus_items(
    member: CollectionMember, collection: Collection, change: SkillChange | None
) -> tuple[ScoredItem, ...]:
    return (
        _boilerplate(member, collection),
        _budget(member),
        _layout(member, collection),
        _compression(member, change),
    )


def _item(name: str, title: str, points: int, won: bool, facts: Sequence[tuple[str, Place]]) -> ScoredItem:
    evidence = [Evidence(text, place.path, place.line) for text, place in facts]
    evidence[0] = evidence[0]._replace(lost=0.0 if won else float(points))
    return ScoredItem(name, title, points, float(points if won else 0), tuple(evidence))


def _boilerplate(member: CollectionMember, collection: Collection) -> ScoredItem:
    # Counting each line once keeps repeats from diluting the share.
    lines = set(anonymous_lines(member))
    share = len(lines & collection.boilerplate) / (len(lines) or 1)
    has_body = member.page.has_body
    text = f"{share:.0%} of its lines are boilerplate." if has_body else "It has no text of its own."
    return _item(
        "boilerplate",
        "Little boilerplate",
        3,
        has_body and share < _MOST_BOILERPLATE,
        [(text, member.page.top)],
    )


def _budget(member: CollectionMember) -> ScoredItem:
    page, total = member.page, tokens_of(member.page.text)
    won = _FEWEST_TOKENS <= total <= _MOST_TOKENS and is_substantive(page.document.body, _FEWEST_TOKENS)
    sizes = [(tokens_of(page.under(each)), each.start) for each in page.headings if each.level == 2]
    facts = [
        (
            (
                f"It takes about {total:,} tokens; the aim is {_FEWEST_TOKENS:,} to {_MOST_TOKENS:,} "
                "of substance."
            ),
            page.top,
        )
    ]
    largest = sorted(sizes, reverse=True)[:_SECTIONS_SHOWN]
    facts += [(f"This section takes about {size:,}.", page.place(start)) for size, start in largest]
    return _item("tokens", "Token budget", 3, won, facts)


def _layout(member: CollectionMember, collection: Collection) -> ScoredItem:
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
    return _item("layout", "Layout", 2, won, [fact])


def _compression(member: CollectionMember, change: SkillChange | None) -> ScoredItem:
    won, text = False, "No compression was compared: `--since REF` does that."
    if change and change.axes and change.tokens_after < change.tokens_before:
        open_axes = [axis.id for axis in change.axes if not axis.holds]
        won = not open_axes
        text = f"It shrank from {change.tokens_before:,} to {change.tokens_after:,} tokens; "
        text += f"not verified: {', '.join(open_axes)}." if open_axes else "all four axes hold."
    return _item("compression", "Verified compression", 2, won, [(text, member.page.top)])
