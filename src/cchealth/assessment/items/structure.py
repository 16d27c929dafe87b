"""Structure: whether the skill and all that it needs can be found and read."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cchealth.analysis.mentioned_components import MentionedAs
from cchealth.analysis.mentions import FileMention, component_mentions, file_mentions
from cchealth.analysis.references import MOST_HOPS, text_of
from cchealth.assessment import cues
from cchealth.assessment.collection import Collection
from cchealth.assessment.heuristics import description_terms, heard
from cchealth.assessment.markers import OUTPUT
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.rubric import Answer, Credit, Gap, not_applicable, within
from cchealth.assessment.template import standard_sections
from cchealth.changes.edit import Edit, Replace
from cchealth.quality.reading import PURPOSE_TERMS
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted, listed

_FRONTMATTER, _FIELD, _OUTCOME, _BOUNDARIES = 0.4, 0.1, 0.3, 0.3
_LARGEST_SECTIONS = 3


def well_formed(member: CollectionMember, collection: Collection) -> Answer:
    page, skip = member.page, member.skill.skip
    if skip:
        found = member.gaps_from_rules("loading", 1)
        return Answer(found or [Gap(skip.reason, skip.place, 1, "loading", skip.cure)])
    faults = member.gaps_from_rules("frontmatter", _FRONTMATTER) + member.gaps_from_rules("fields", _FIELD)
    facts: list[Gap | Credit] = [*within(faults, _FRONTMATTER)] or [
        Credit("The frontmatter is valid.", page.top)
    ]
    if not page.has_body:
        cure = "Write the instructions: what it delivers, and the steps that lead there."
        facts.append(
            Gap("The body is empty, or only headings and filler.", page.top, _OUTCOME, "outcome", cure)
        )
    elif len(description_terms(member)) < PURPOSE_TERMS - 1:
        cure = "Say in `description` what it delivers, and when to use it."
        remedy = "outcome" if member.skill.described else None
        facts.append(Gap("The description names no outcome.", page.top, _OUTCOME, remedy, cure))
    else:
        facts.append(Credit("It names an outcome of its own.", page.document.place("description")))
    place = (
        next(iter(member.boundaries.values()), None) or heard(page, cues.NEVER) or heard(page, cues.ALWAYS)
    )
    facts.append(
        Credit("It has boundaries.", place)
        if place
        else Gap("It has no boundaries.", page.top, _BOUNDARIES, "boundaries")
    )
    return Answer(facts)


def references(member: CollectionMember, collection: Collection) -> Answer:
    reach, top = member.reach, member.page.top
    missing = [each for each in file_mentions(member.skill, member.context) if not each.exists]
    gaps = [*map(_broken, (*missing, *reach.broken)), *member.gaps_from_rules("references", 1)]
    gaps += _lost_shared_files(member, collection, {each.written for each in missing})
    for path in reach.too_deep:
        name = member.relative(path)
        text = f"`{name}` is more than {MOST_HOPS} hops from SKILL.md."
        gaps.append(
            Gap(text, Place(path), 1, "references", f"Link `{name}` from the step that needs it.", None, top)
        )
    # Only what SKILL.md needs can dilute a fault: a chain of further files would be a way to pad.
    direct = sum(mention.exists for mention in file_mentions(member.skill, member.context))
    share = max(1 / (direct + len(gaps) or 1), 1 / 8)
    facts: list[Gap | Credit] = [gap._replace(share=share) for gap in gaps]
    if direct:
        facts.append(Credit(f"It reaches {counted(direct, 'file')} that it names.", top))
    elif not gaps:
        facts.append(Credit("It needs no reference.", top))
    for path in reach.unreached:
        cure = "Link each from the step that needs it, or delete it."
        facts.append(Gap(f"Nothing leads to `{member.relative(path)}`.", Place(path), 0, "unreached", cure))
    return Answer(facts)


def _broken(mention: FileMention) -> Gap:
    text = f"No file is at `{mention.written}`."
    if not mention.respelled:
        return Gap(text, mention.place, 1, "references", "Add the file, or correct or remove the path.")
    edit = Edit(
        "Match the file's letter case",
        (Replace(mention.source.path, mention.span, mention.respelled.replace(" ", "%20")),),
    )
    return Gap(text, mention.place, 1, "references", f"Write `{mention.respelled}`.", edit)


def _lost_shared_files(member: CollectionMember, collection: Collection, reported: set[str]) -> Iterator[Gap]:
    if "operational" not in member.profile.files:
        # Without such conventions, `shared/notes.md` may well be a path in the user's project.
        return
    for name, place in member.shared_paths.items():
        if not collection.shared(name, member) and not any(path.endswith(name) for path in reported):
            cure = "Add the file, or correct or remove the path."
            yield Gap(f"No file is at `{name}`.", place, 1, "references", cure)


def contract(member: CollectionMember, collection: Collection) -> Answer:
    profile, top = member.profile, member.page.top
    if "hub" not in profile.markers and "envelope" not in profile.files:
        return _delegation(member)
    hub, name = profile.markers.get("hub"), profile.files.get("envelope")
    envelope = collection.shared(name, member) if name else None
    facts: list[Gap | Credit] = []
    if envelope and envelope in collection.shared_reach(member) and collection.page(envelope).has_body:
        facts.append(Credit(f"It reaches the shared envelope in `{name}`.", Place(envelope)))
    elif hub and (place := _format_of(hub, member)):
        facts.append(Credit(f"It gives the fields of `{hub}`.", place))
    else:
        cure = (
            f"Point to `{name}` where it hands work on."
            if envelope
            else f"List the fields of `{hub or name}`."
        )
        facts.append(Gap("No handoff envelope can be reached from it.", top, 1, "envelope", cure))
    for path in (*member.reach.unreached, *member.reach.too_deep):
        payloads = member.own_handoffs(text_of(member.context.files, path))[OUTPUT].keys()
        if needed := sorted(payloads & member.handoffs[OUTPUT].keys()):
            file = member.relative(path)
            text = f"`{needed[0]}` is defined in `{file}`, which it doesn't reach."
            facts.append(Gap(text, Place(path), 0.5, "envelope", f"Link `{file}`.", None, top))
    return Answer(facts)


def _format_of(marker: str, member: CollectionMember) -> Place | None:
    """Where the marker heads a list of fields."""

    def line_in(text: str) -> int:
        for opening in (f"# {marker}", f"\n{marker}:", f"# `{marker}`", f"**{marker}"):
            for rest in text.split(opening)[1:20]:
                fields = [line for line in rest[:600].split("\n")[1:8] if ":" in line]
                if len(set(fields)) > 1 or any(line.count(" / ") > 2 for line in fields):
                    return text.count("\n", 0, text.find(opening + rest[:600]) + 1) + 1
        return 0

    if line := line_in(member.page.text):
        return Place(member.path, line)
    return next((Place(path, line) for path, text in member.references() if (line := line_in(text))), None)


def _delegation(member: CollectionMember) -> Answer:
    mentions = component_mentions(member.skill, member.context)
    calls = [each for each in mentions if each.use is not MentionedAs.NAME and (each.target or each.missing)]
    if not calls:
        return not_applicable("It delegates to nothing in view.", member.page.top)
    share = 1 / len(calls)
    facts: list[Gap | Credit] = [*member.gaps_from_rules("delegation", share)]
    for call in calls:
        if call.missing:
            facts.append(Gap(f"The call of `{call.written}` fails.", call.place, share, "dead-partners"))
        elif call.target and call.target.skip:
            text, cure = f"It calls `{call.written}`, which doesn't load.", call.target.skip.cure
            facts.append(Gap(text, call.place, share, "delegation", cure, None, Place(call.target.path)))
        else:
            facts.append(Credit(f"It calls `{call.written}`, which exists.", call.place))
    return Answer(facts)


def sections(member: CollectionMember, collection: Collection) -> Answer:
    page, required = member.page, [each for each in standard_sections(member, collection) if each.required]
    if not required:
        return not_applicable("The collection has no template.", page.top)
    facts: list[Gap | Credit] = []
    if found := [each.found for each in required if each.found]:
        facts.append(
            Credit(f"It has {len(found)} of {len(required)} standard sections.", page.place(found[0].start))
        )
    if missing := [f"`{each.title}`" for each in required if not each.found]:
        source = f" as in `{member.profile.files['template']}`" if collection.shared_page("template") else ""
        text = f"Missing or empty: {listed(missing, most=12)}."
        cure = f"Add what is missing under `##` headings{source}, starting from what the skill already says."
        facts.append(Gap(text, page.top, len(missing) / len(required), "sections", cure))
    return Answer(facts)


def size(member: CollectionMember, collection: Collection) -> Answer:
    page, limit = member.page, member.profile.max_lines
    if page.lines < limit:
        return Answer([Credit(f"It has {counted(page.lines, 'line')}.", page.top)])
    parts = [each for each in page.headings if each.level == 2] or page.headings
    lengths = sorted(
        ((page.text.count("\n", each.start, each.end), each.start) for each in parts), reverse=True
    )
    largest = [(lines, page.place(start)) for lines, start in lengths[:_LARGEST_SECTIONS]]
    has_singular = "reference" in member.context.files.entries(os.path.dirname(member.path))
    cure = (
        f"Move {page.lines - limit + 1:,} or more lines into "
        f"`{'reference' if has_singular else 'references'}/`"
    )
    cure += ", linked from the step that needs them."
    if largest:
        cure += (
            f" The longest sections start at lines {listed(f'{at.line} ({n} lines)' for n, at in largest)}."
        )
    text = f"All its {page.lines:,} lines load on every use; the limit is {limit}."
    return Answer([Gap(text, largest[0][1] if largest else page.top, 1, "size", cure)])
