"""Structure: whether the skill and all that it needs can be found and read."""

import os
from collections.abc import Iterable

from cchealth.analysis.mentioned_components import MentionedAs
from cchealth.analysis.mentions import FileMention, file_mentions
from cchealth.analysis.references import MOST_HOPS
from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.template import standard_sections
from cchealth.changes.edit import Edit, Replace
from cchealth.quality.answers import Answer, Credit, Gap, not_applicable, within
from cchealth.quality.health.evidence import obstacle
from cchealth.quality.reading import PURPOSE_TERMS
from cchealth.quality.references import hollow_references
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted, listed, named

_FRONTMATTER, _FIELD, _REPAIR, _OUTCOME = 0.4, 0.1, 0.05, 0.3
_LARGEST_SECTIONS = 3
_ADD_FILE = "Add the file, or correct or remove the path."


def well_formed(member: CollectionMember, collection: Collection) -> Answer:
    page = member.page
    if skip := obstacle(member.skill):
        found = member.gaps_from_rules("loading", 1)
        return Answer(found or [Gap(skip.reason, skip.place, 1, "loading", skip.cure)])
    faults = member.gaps_from_rules("frontmatter", _FRONTMATTER) + member.gaps_from_rules("fields", _FIELD)
    faults += member.repairs(_REPAIR)
    facts: list[Gap | Credit] = [*within(faults, _FRONTMATTER)] or [
        Credit("The frontmatter is valid.", page.top)
    ]
    if not page.has_body:
        cure = "Write the instructions: what it delivers, and the steps that lead there."
        text = "Besides headings and filler, the body has one short sentence or less."
        facts.append(Gap(text, page.top, _OUTCOME, "outcome", cure))
    elif len(member.written_terms) < PURPOSE_TERMS - 1:
        cure = "Say in `description` what it delivers, and when to use it."
        remedy = "outcome" if member.skill.described else None
        facts.append(Gap("The description names no outcome.", page.top, _OUTCOME, remedy, cure))
    else:
        facts.append(Credit("It names an outcome of its own.", page.document.place("description")))
    return Answer([*member.dangers(), *facts])


def references(member: CollectionMember, collection: Collection, also_needed: Iterable[str] = ()) -> Answer:
    """`also_needed` are those of its `shared_paths` that must exist."""
    reach, top = member.reach, member.page.top
    missing = [each for each in file_mentions(member.skill, member.context) if not each.exists]
    gaps = [*map(_broken, (*missing, *reach.broken)), *member.gaps_from_rules("references", 1)]
    for name in also_needed:
        if not collection.shared(name, member) and not any(each.written.endswith(name) for each in missing):
            gaps.append(
                Gap(f"No file is at `{name}`.", member.shared_paths[name], 1, "references", _ADD_FILE)
            )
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
    facts += (Gap(f"Nothing leads to `{member.relative(path)}`.", Place(path), 0) for path in reach.unreached)
    return Answer([*facts, *hollow_references(member)])


def _broken(mention: FileMention) -> Gap:
    text = f"No file is at `{mention.written}`."
    if not mention.respelled:
        return Gap(text, mention.place, 1, "references", _ADD_FILE)
    edit = Edit(
        "Match the file's letter case",
        (Replace(mention.source.path, mention.span, mention.rewritten),),
    )
    return Gap(text, mention.place, 1, "references", f"Write `{mention.respelled}`.", edit)


def delegation(member: CollectionMember, collection: Collection) -> Answer:
    calls = [each for each in member.named_components if each.use is not MentionedAs.NAME]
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
    if missing := [each.title for each in required if not each.found]:
        source = f" as in `{member.profile.files['template']}`" if collection.shared_page("template") else ""
        text = f"Missing or empty: {named(missing, most=12)}."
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
