"""Activity: whether the skill is told to leave a record of its work."""

from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.changes.edit import Edit, Replace
from cchealth.quality.answers import Answer, Credit, Gap
from cchealth.syntax.source import Place, Span


def logging(member: CollectionMember, collection: Collection) -> Answer:
    return _duty(member, collection, "log", "activity log")


def journal(member: CollectionMember, collection: Collection) -> Answer:
    return _duty(member, collection, "journal", "journal")


def _duty(member: CollectionMember, collection: Collection, role: str, noun: str) -> Answer:
    page = member.page
    pattern = member.profile.markers[role]
    file = pattern.replace("{name}", member.short_name.lower())
    place = page.states(file) or page.states(pattern.replace("{name}", member.short_name))
    if not place and (heading := page.filled(noun)):
        place = page.place(heading.start)
    if place:
        return Answer([Credit(f"It says how to keep the {noun}.", place)])
    name = member.profile.files.get("operational")
    shared = collection.shared(name, member) if name else None
    covers = shared and (
        collection.page(shared).filled(noun) or collection.page(shared).states(pattern.partition("{")[0])
    )
    if shared and covers and shared in collection.shared_reach(member):
        return Answer([Credit(f"It reaches the rules for the {noun} in `{name}`.", Place(shared))])
    cure = f"Point to `{name}`." if covers else f"Say what it records in `{file}`, and when."
    at = page.section_or_top("operational")
    return Answer([Gap(f"Nothing tells it to keep the {noun}.", at, 1, "operations", cure)])


def git(member: CollectionMember, collection: Collection) -> Answer:
    page = member.page
    name = member.profile.files["git"]
    path = collection.shared(name, member)
    if not path or not collection.page(path).has_body:
        text = f"`{name}` {'is empty' if path else 'does not resolve'}."
        if not path and name in member.shared_paths:
            return Answer([Gap(text, member.shared_paths[name], 1, "references")])
        return Answer(
            [Gap(text, page.top, 1, "git", f"Put the collection's commit conventions in `{name}`.")]
        )
    if name in page.text or path in collection.shared_reach(member):
        return Answer([Credit(f"It reaches `{name}`.", member.shared_paths.get(name) or Place(path))])
    sentence = f"Follow `{name}` for commits and pull requests."
    at = page.section_or_top("operational")
    gap = Gap(f"Nothing leads to `{name}`.", at, 1, "git", f"Add the line “{sentence}”")
    return Answer([gap._replace(edit=_appended(member, sentence))])


def _appended(member: CollectionMember, sentence: str) -> Edit | None:
    """Only to a section that is there for it: a new one would be a gain on paper."""
    page = member.page
    if not (heading := page.filled("operational", "git commit", "git guidelines", "activity log")):
        return None
    section = page.document.markdown.section_at(heading.start)
    text = page.text[heading.content : section.content.end if section else heading.end].rstrip()
    text = text.removesuffix("\n---").rstrip()
    end = heading.content + len(text)
    if not text or page.document.markdown.fence_at(end):
        return None
    lead = "\n- " if text.rpartition("\n")[2].startswith("- ") else "\n\n"
    return Edit("Point to the git guidelines", (Replace(member.path, Span(end, end), lead + sentence),))
