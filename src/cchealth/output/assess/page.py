"""`assess` as a page: the ranking, and one chosen skill at a time in full."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from cchealth.assessment.results import (
    PART_MAXIMA,
    RESPONSE_TIMES,
    AssessResult,
    Evidence,
    LinkState,
    PartnerLink,
    SkillAssessment,
)
from cchealth.output.assess.partner_graph import Graph, partner_graph
from cchealth.output.assess.wording import repositories
from cchealth.output.html.facets import Facets, Owners, repeated_names
from cchealth.output.html.page import render_page
from cchealth.output.html.shared_paths import SharedPaths


class Sheet(NamedTuple):
    skill: SkillAssessment
    graph: Graph
    other_losses: list[Evidence]
    """What costs points, and no proposal words."""


def render(result: AssessResult, folder: str, failures: Sequence[str] = ()) -> str:
    """`folder` is the repository that was assessed, and `failures` say why the gate failed."""
    skills, rows = result.skills, repositories(result)
    links: defaultdict[tuple[str, str], list[PartnerLink]] = defaultdict(list)
    for collection in result.collections:
        for link in collection.links:
            for name in {link.source, link.target}:
                links[collection.root, name].append(link)
    plugins = {skill.collection: skill.name.partition(":")[0] for skill in skills if ":" in skill.name}
    owners = Owners(plugins, {row.path: row.name for row in rows})

    def facets(row: Any) -> Facets:
        if not isinstance(row, SkillAssessment):
            return owners.facets(row)
        priorities, titles = [each.priority.value for each in row.proposals], [p.title for p in row.proposals]
        return owners.facets(row) | {"priority": priorities, "proposal": titles}

    anchors = {skill.path: f"skill-{number}" for number, skill in enumerate(skills, 1)}
    applicable = {part.id for skill in skills for part in skill.parts if part.score is not None}
    faulty = (LinkState.MISSING, LinkState.ONE_WAY)
    return render_page(
        "assess.html",
        subject=folder,
        paths=SharedPaths(folder),
        facets=facets,
        result=result,
        failures=failures,
        repositories=rows,
        proposals=[proposal for skill in skills for proposal in skill.proposals],
        parts=[part for part in PART_MAXIMA if part in applicable],
        response_times=RESPONSE_TIMES,
        faulty_links=[link for each in result.collections for link in each.links if link.state in faulty],
        sheets=[
            Sheet(skill, partner_graph(skill.name, links[skill.collection, skill.name]), _other_losses(skill))
            for skill in skills
        ],
        anchors=anchors,
        partner_anchors={(skill.collection, skill.name): anchors[skill.path] for skill in skills},
        repeated=repeated_names(skills),
    )


def _other_losses(skill: SkillAssessment) -> list[Evidence]:
    proposed = " ".join(proposal.gap for proposal in skill.proposals)
    found = (each for part in skill.parts for item in part.items for each in item.evidence)
    return list({each.text: each for each in found if each.lost and each.text not in proposed}.values())
