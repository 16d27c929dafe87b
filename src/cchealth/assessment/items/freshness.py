"""Freshness: whether the skill has kept up with its collection."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from cchealth.analysis.mentions import component_mentions
from cchealth.analysis.page import Page, occurrences
from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.results import Evidence
from cchealth.assessment.rubric import Answer, Credit, Gap, not_applicable
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted

_COUNT = re.compile(
    r"(?:[Aa]ll|(?:ecosystem|roster|collection|total) (?:of|has)) (\d{1,5}) "
    r"(?:specialist |specialized )?(?:skills|agents)\b"
)
_COUNT_AFTER = re.compile(r" (?:skills|agents) in (?:total|(?:the|this) (?:ecosystem|roster|collection))")
_COUNT_JAPANESE = re.compile(r"全(\d{1,5})の?(?:エージェント|スキル)")
_MANIFEST_COUNT = re.compile(r"\b(\d{1,5}) skills\b")
_ROSTER_ROW = re.compile(r"\n\| *\*\*([A-Z][\w-]{1,40})\*\* *\|")
_HISTORICAL = re.compile(r"(?i)retire|deprecat|migrat|legacy|\bold|instead|replace|→|->")


def recent(member: CollectionMember, collection: Collection) -> Answer:
    """Age has no remedy: a change made for the date's sake improves nothing."""
    timeline, top = collection.timeline, member.page.top
    day, source = timeline.last_change(member)
    if not day:
        why = "the clone is shallow" if source == "shallow" else f"{source} has none by {timeline.as_of}"
        return Answer([Gap(f"Its last change has no date: {why}.", top, 1)])
    age = (timeline.as_of - day).days
    text = f"It last changed on {day}, {counted(age, 'day')} ago, by {source}."
    return Answer([Credit(text, top) if age <= member.profile.recent_days else Gap(text, top, 1)])


def alignment(member: CollectionMember, collection: Collection) -> Answer:
    if "roster" not in member.profile.files:
        return _manifests(member, collection)
    roster, top, name = collection.roster, member.page.top, member.profile.files["roster"]
    lines = [collection.roster_lines[key] for key in member.keys if key in collection.roster_lines]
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
    if not (roster := collection.roster):
        return
    for text, place in _wrong_counts(roster, len(collection.members)):
        yield Evidence(text, place.path, place.line)
    rows = [(row[1], row.start(1)) for row in _ROSTER_ROW.finditer(roster.text)]
    for name, offset in dict(reversed(rows)).items() if collection.shared_page("roster") else ():
        if not collection.knows(name):
            yield Evidence(f"The roster lists `{name}`, which doesn't exist.", *roster.place(offset)[:2])


def _manifests(member: CollectionMember, collection: Collection) -> Answer:
    plugin = next(
        (each for each in collection.inventory.plugins if each.name == member.skill.origin.plugin), None
    )
    if not plugin or not (plugin.manifest or plugin.entry):
        return not_applicable("No manifest lists it.", member.page.top)
    gaps, entry = [], plugin.entry
    listed, own = entry and entry.fields.get("version"), plugin.manifest and plugin.fields.get("version")
    if entry and listed and own and listed != own:
        text = "The marketplace and plugin.json give its plugin different versions."
        gaps.append(
            Gap(text, entry.place("version"), 1 / 3, "counts", "Keep the version in plugin.json only.")
        )
    size = len(collection.members)
    if (stated := _MANIFEST_COUNT.search(str(plugin.fields.get("description")))) and int(stated[1]) != size:
        place = plugin.manifest.place("description") if plugin.manifest else Place(plugin.path)
        text = f"Its plugin's description counts {stated[1]} skills, and there are {size}."
        gaps.append(Gap(text, place, 1 / 3, "counts", "Correct the number, or take it out."))
    at = Place(plugin.path) if plugin.manifest or not entry else entry.place()
    return Answer(gaps or [Credit("Its plugin's manifests agree.", at)])


def deprecated(member: CollectionMember, collection: Collection) -> Answer:
    page, share = member.page, 1 / 3
    gaps = member.gaps_from_rules("stale", share)
    for old, new in member.profile.deprecated.items():
        offsets = islice(occurrences(page.text, old), 20)
        if found := [
            offset for offset in offsets if not _HISTORICAL.search(page.line_at(offset).replace(old, ""))
        ]:
            gaps.append(
                Gap(f"`{old}` is out of date.", page.place(found[0]), share, "stale", f"Write {new}.")
            )
    # Under a profile that declares no partners, Partners has the proposal for these.
    remedy = "stale" if "partners" in member.profile.markers else "dead-partners"
    for mention in component_mentions(member.skill, member.context):
        if mention.missing:
            cure = f"Write `{mention.meant}`." if mention.meant else ""
            gaps.append(Gap(f"Nothing is named `{mention.written}`.", mention.place, share, remedy, cure))
    if "partners" in member.profile.markers:
        sides = member.partners.values()
        dead = {name: side.place for side in sides for name in side.names if not collection.knows(name)}
        gaps += [Gap(f"No skill is named `{name}`.", at, share, "dead-partners") for name, at in dead.items()]
    return Answer(gaps or [Credit("It names nothing stale.", page.top)])
