"""Structure and content: whether it has the summary, the labels and the shared files that the hub expects."""

import re

from cchealth.analysis.page import says_something
from cchealth.analysis.references import text_of
from cchealth.assessment.collection import Collection
from cchealth.assessment.items import structure
from cchealth.assessment.judgement import judged
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.nexus.markers import OUTPUT
from cchealth.quality.answers import Answer, Credit, Gap
from cchealth.quality.similarity import terms_of
from cchealth.quality.topics import procedure
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted, named

_LABELS = {"always": "Always", "ask": "Ask First", "never": "Never"}
_RECIPE = re.compile(r"\n\|([^|\n]{1,80})\| *`([\w-]{1,40})` *\|([^\n]{0,300})")


def references(member: CollectionMember, collection: Collection) -> Answer:
    """Without these conventions, `shared/notes.md` may well be a path in the user's project."""
    return structure.references(member, collection, also_needed=member.shared_paths)


def contract(member: CollectionMember, collection: Collection) -> Answer:
    profile, top = member.profile, member.page.top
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
        payloads = member.declared.own_handoffs(text_of(member.context.files, path))[OUTPUT].keys()
        if needed := sorted(payloads & member.declared.handoffs[OUTPUT].keys()):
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


def capabilities(member: CollectionMember, collection: Collection) -> Answer:
    marker = member.profile.markers["capabilities"]
    page, declared = member.page, member.declared.block("capabilities")
    entries = (
        {each.text for each in declared.entries if each.text.startswith(("- ", "* "))} if declared else set()
    )
    if not declared or not says_something("\n".join(entries)):
        cure = f"In a comment after the frontmatter, list under `{marker}:` each thing that it does."
        text = f"`{marker}` is {'empty' if declared else 'missing'}, so the hub can't route to it."
        return Answer([Gap(text, declared.place if declared else page.start, 1, "capabilities", cure)])
    facts: list[Gap | Credit] = [
        Credit(f"It lists {counted(len(entries), 'capability', 'capabilities')}.", declared.place)
    ]
    if recipes := page.filled("recipes"):
        summary, rows = " ".join(entries).lower(), _RECIPE.findall(page.under(recipes))
        covered = {row[1] for row in rows if any(term in summary for term in terms_of(" ".join(row)))}
        if unlisted := sorted({row[1] for row in rows} - covered):
            text = f"`{marker}` has nothing on the recipe {named(unlisted)}."
            facts.append(Gap(text, declared.place, 0.2, "recipes", "Add a line for each."))
    return Answer(facts)


def boundaries(member: CollectionMember, collection: Collection) -> Answer:
    cures = {
        kind: f"List {procedure.BOUNDARIES[kind][1]} under `### {label}`." for kind, label in _LABELS.items()
    }
    answer = procedure.stated_boundaries(member.page, cures, labels_only=member.page.is_english)
    return judged(procedure.boundaries, member, collection, answer)


def confirmation(member: CollectionMember, collection: Collection) -> Answer:
    """Every skill needs a gate, whether or not it takes a risky action."""
    if not (answer := procedure.confirmation.read(member)).applies:
        cure = "Under `### Ask First`, name each decision that needs approval and the question to ask."
        gap = Gap(
            "It has no approval gate.", procedure.boundaries_place(member.page), 1, "confirmation", cure
        )
        answer = procedure.approval_gate(member.page) or Answer([gap])
    return judged(procedure.confirmation, member, collection, answer)


def depth(member: CollectionMember, collection: Collection) -> Answer:
    answer, top = procedure.depth.read(member), member.page.top
    if not answer.gaps and answer.facts[0].place == top:
        # No file is proposed for its own sake. If the body is too long, Size says what to move.
        answer = Answer([Gap("Its knowledge is all in the body, with none in references.", top, 0.5, "size")])
    return judged(procedure.depth, member, collection, answer)
