"""Freshness: whether the skill has kept up with its collection."""

import re
from itertools import islice

from cchealth.analysis.page import occurrences
from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.quality.answers import Answer, Credit, Gap, not_applicable
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted

_MANIFEST_COUNT = re.compile(r"\b(\d{1,5}) skills\b")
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


def manifests(member: CollectionMember, collection: Collection) -> Answer:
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


def deprecated(
    member: CollectionMember, collection: Collection, dead_name_remedy: str = "dead-partners"
) -> Answer:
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
    for mention in member.named_components:
        if mention.missing:
            cure = f"Write `{mention.meant}`." if mention.meant else ""
            gaps.append(
                Gap(f"Nothing is named `{mention.written}`.", mention.place, share, dead_name_remedy, cure)
            )
    return Answer(gaps or [Credit("It names nothing stale.", page.top)])
