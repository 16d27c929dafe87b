"""The sections that a collection's template asks for."""

import re
from functools import lru_cache
from typing import NamedTuple

from cchealth.analysis.page import Heading
from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember

_CONDITION = re.compile(r"required if (.{1,80}?)(?: (?:is |are )?defined)?\s*(?:\)|$)")


class StandardSection(NamedTuple):
    title: str
    found: Heading | None
    required: bool


def standard_sections(member: CollectionMember, collection: Collection) -> list[StandardSection]:
    """In the template's order. A note in brackets can make a section optional or conditional."""
    template = collection.shared_page("template")
    sections = template.document.markdown.sections if template else ()
    titles = [section.title for section in sections if section.level == 2] or collection.profile.sections
    standards = []
    for title, note in _parsed(tuple(titles)):
        aliases = collection.profile.aliases.get(title, ())
        found = member.page.filled(title.lower()) or member.page.filled(*map(str.lower, aliases))
        standards.append(StandardSection(title, found, _is_required(title, note, member)))
    return standards


@lru_cache(maxsize=64)
def _parsed(titles: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = (title.partition("(") for title in titles if not title.startswith(("[", "<", "{")))
    return [(title.strip(" `*"), note.lower()) for title, _, note in pairs if title.strip(" `*")]


def _is_required(title: str, note: str, member: CollectionMember) -> bool:
    if title.lower().startswith("reference"):
        # No file is written for the sake of a map.
        return bool(member.reach.references)
    if condition := _CONDITION.search(note):
        return any(heading.title.startswith(condition[1]) for heading in member.page.headings)
    return "optional" not in note
