"""Content: whether the skill says enough to act on. Most of it takes reading: see `judgement.py`."""

from __future__ import annotations

import re

from cchealth.analysis.page import says_something
from cchealth.assessment.collection import Collection
from cchealth.assessment.judgement import judged
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.rubric import Answer, Credit, Gap
from cchealth.quality.similarity import terms_of
from cchealth.syntax.wording import counted, listed

_RECIPE = re.compile(r"\n\|([^|\n]{1,80})\| *`([\w-]{1,40})` *\|([^\n]{0,300})")


def capabilities(member: CollectionMember, collection: Collection) -> Answer:
    if not (marker := member.profile.markers.get("capabilities")):
        return judged("coverage", member, collection)
    page, declared = member.page, member.block("capabilities")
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
            text = f"`{marker}` has nothing on the recipe {listed(f'`{name}`' for name in unlisted)}."
            facts.append(Gap(text, declared.place, 0.2, "recipes", "Add a line for each."))
    return Answer(facts)


def boundaries(member: CollectionMember, collection: Collection) -> Answer:
    return judged("boundaries", member, collection)


def confirmation(member: CollectionMember, collection: Collection) -> Answer:
    return judged("confirmation", member, collection)


def depth(member: CollectionMember, collection: Collection) -> Answer:
    return judged("depth", member, collection)


def workflow(member: CollectionMember, collection: Collection) -> Answer:
    return judged("workflow", member, collection)
