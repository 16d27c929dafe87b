"""`assess` as a page: the ranking, and one chosen skill at a time in full."""

import os
from collections import defaultdict
from typing import NamedTuple

from cchealth.assessment.results import PART_MAXIMA, AssessResult, PartnerLink, SkillAssessment
from cchealth.files.display import shown_from
from cchealth.output.assess.partner_graph import Graph, partner_graph
from cchealth.output.html.page import render_page

_MOST_IN_FULL = 200


class Sheet(NamedTuple):
    skill: SkillAssessment
    anchor: str
    graph: Graph


def render(result: AssessResult, folder: str) -> str:
    links: defaultdict[tuple[str, str], list[PartnerLink]] = defaultdict(list)
    for collection in result.collections:
        for link in collection.links:
            for name in {link.source, link.target}:
                links[collection.root, name].append(link)
    sheets = [
        Sheet(skill, f"skill-{number}", partner_graph(skill.name, links[skill.collection, skill.name]))
        for number, skill in enumerate(result.skills[:_MOST_IN_FULL], 1)
    ]
    roots = [collection.root for collection in result.collections]
    return render_page(
        "assess.html",
        shorten=shown_from(folder),
        result=result,
        subject=os.path.basename(roots[0] if len(roots) == 1 else folder),
        proposals=[proposal for skill in result.skills for proposal in skill.proposals],
        maxima=PART_MAXIMA,
        sheets=sheets,
        anchors={(sheet.skill.collection, sheet.skill.name): sheet.anchor for sheet in sheets},
    )
