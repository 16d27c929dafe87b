"""Freshness: whether the skill agrees with the roster, and its partners still exist."""

import re
from collections.abc import Iterator
from itertools import islice

from cchealth.analysis.page import Page, occurrences
from cchealth.assessment.collection import Collection
from cchealth.assessment.items import freshness
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.nexus.declarations import key_of
from cchealth.assessment.results import Evidence
from cchealth.quality.answers import Answer, Credit, Gap
from cchealth.syntax.source import Place

_COUNT = re.compile(
    r"(?:[Aa]ll|(?:ecosystem|roster|collection|total) (?:of|has)) (\d{1,5}) "
    r"(?:specialist |specialized )?(?:skills|agents)\b"
)
_COUNT_AFTER = re.compile(r" (?:skills|agents) in (?:total|(?:the|this) (?:ecosystem|roster|collection))")
_COUNT_JAPANESE = re.compile(r"全(\d{1,5})の?(?:エージェント|スキル)")
_ROSTER_ROW = re.compile(r"\n\| *\*\*([A-Z][\w-]{1,40})\*\* *\|")
_WORD = re.compile(r"[\w-]+")


def alignment(member: CollectionMember, collection: Collection) -> Answer:
    roster, top, name = _roster(collection), member.page.top, member.profile.files["roster"]
    listed_at = collection.context.once("roster lines", lambda: _first_lines(roster))
    lines = [listed_at[key] for key in member.declared.keys if key in listed_at]
    facts: list[Gap | Credit] = []
    if not roster:
        facts.append(Gap(f"The collection has no roster, `{name}`.", top, 2 / 3))
    elif lines:
        facts.append(Credit("The roster lists it.", Place(roster.top.path, min(lines))))
    else:
        cure = "List it there, with its role and how it differs from its neighbours."
        facts.append(Gap("The roster doesn't list it.", roster.top, 2 / 3, "roster", cure))
    cure = "Take the number out, since it goes stale with each new skill."
    wrong = list(_wrong_counts(member.page, len(collection.members)))
    facts += [Gap(text, place, 1 / 3 / len(wrong), "counts", cure) for text, place in wrong]
    return Answer(facts if wrong else [*facts, Credit("It states no wrong count.", top)])


def _roster(collection: Collection) -> Page | None:
    """The older generation keeps its roster in the README."""
    readme = collection.profile.has("roster") and collection.shared("README.md")
    return collection.shared_page("roster") or (collection.page(readme) if readme else None)


def _first_lines(roster: Page | None) -> dict[str, int]:
    """Each word of the roster, with its first line."""
    lines = list(enumerate(roster.text.split("\n"), 1)) if roster else []
    return {key_of(word): number for number, line in reversed(lines) for word in _WORD.findall(line)}


def _wrong_counts(page: Page, size: int) -> Iterator[tuple[str, Place]]:
    """A number far below the collection's size counts something else, such as a team of subagents."""
    text = page.text
    stated = []
    for noun in (" skills", " agents"):
        for end in islice(occurrences(text, noun), 200):
            start = max(0, end - 40)
            if match := _COUNT.search(text, start, end + len(noun) + 1):
                stated.append((match[1], match.start(1)))
            elif _COUNT_AFTER.match(text, end) and (number := text[start:end].rpartition(" ")[2]).isdecimal():
                stated.append((number, end - len(number)))
    stated += [(match[1], match.start(1)) for match in _COUNT_JAPANESE.finditer(text)]
    for number, offset in sorted(set(stated)):
        if int(number) != size and int(number) > size / 2:
            yield f"It counts {int(number)} skills, and there are {size}.", page.place(offset)


def roster_issues(collection: Collection) -> Iterator[Evidence]:
    """Where the roster disagrees with the collection, through no one skill's fault."""
    if not (roster := _roster(collection)):
        return
    for text, place in _wrong_counts(roster, len(collection.members)):
        yield Evidence(text, place.path, place.line)
    rows = [(row[1], row.start(1)) for row in _ROSTER_ROW.finditer(roster.text)]
    for name, offset in dict(reversed(rows)).items() if collection.shared_page("roster") else ():
        if not collection.graph.knows(name):
            yield Evidence(f"The roster lists `{name}`, which doesn't exist.", *roster.place(offset)[:2])


def deprecated(member: CollectionMember, collection: Collection) -> Answer:
    sides = member.declared.partners.values()
    dead = {name: side.place for side in sides for name in side.names if not collection.graph.knows(name)}
    gaps = [Gap(f"No skill is named `{name}`.", at, 1 / 3, "dead-partners") for name, at in dead.items()]
    # Here Partners goes by the declaration, so a dead name elsewhere in the text is only stale.
    answer = freshness.deprecated(member, collection, dead_name_remedy="stale")
    return Answer([*answer.gaps, *gaps]) if gaps else answer
