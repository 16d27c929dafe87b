"""`assess` as a page: the ranking, and one chosen skill at a time in full."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from cchealth.assessment.items.substance import echo_text
from cchealth.assessment.results import (
    PART_MAXIMA,
    RESPONSE_TIMES,
    AssessResult,
    Evidence,
    LinkState,
    PartnerLink,
    SkillAssessment,
)
from cchealth.files.system import is_within, relative
from cchealth.output.assess.partner_graph import Graph, partner_graph
from cchealth.output.assess.wording import repositories
from cchealth.output.html.facets import Facets, Owners, PluginLabels, plugin_labels, unclear_names
from cchealth.output.html.page import render_page
from cchealth.output.html.shared_paths import SharedPaths

_GROUPS = {
    "improvable": "skills with proposals",
    "urgent": "urgent skills",
    "automatic": "skills with an automatic proposal",
    LinkState.MISSING: "links to a missing skill",
    LinkState.ONE_WAY: "one-way links",
}


class Sheet(NamedTuple):
    skill: SkillAssessment
    graph: Graph
    other_losses: list[Evidence]
    """What costs points, and neither a proposal nor the figure for substance tells."""

    def near(self, path: str) -> str:
        """The skill's own files start at its folder, which the sheet has named."""
        folder = os.path.dirname(self.skill.path)
        return relative(path, folder) if is_within(path, folder) else path


def render(result: AssessResult, folder: str, failures: Sequence[str] = ()) -> str:
    """`folder` is the repository that was assessed, and `failures` say why the gate failed."""
    skills, rows = result.skills, repositories(result)
    links: defaultdict[tuple[str, str], list[PartnerLink]] = defaultdict(list)
    for collection in result.collections:
        for link in collection.links:
            for name in {link.source, link.target}:
                links[collection.root, name].append(link)
    paths = SharedPaths(folder)
    plugins = plugin_labels(sorted(set(filter(None, map(_plugin_of, skills)))), paths.shown)
    owners = Owners(plugins, {row.path: row.name for row in rows})
    anchors = {skill.path: f"skill-{number}" for number, skill in enumerate(skills, 1)}
    applicable = {part.id for skill in skills for part in skill.parts if part.score is not None}
    faulty = (LinkState.MISSING, LinkState.ONE_WAY)
    return render_page(
        "assess.html",
        subject=folder,
        paths=paths,
        facets=partial(_facets, owners, plugins),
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
        unclear=unclear_names(skills),
        groups=_GROUPS,
    )


def _plugin_of(skill: SkillAssessment) -> tuple[str, str] | None:
    return (skill.name.partition(":")[0], skill.collection) if ":" in skill.name else None


def _facets(owners: Owners, plugins: PluginLabels, row: Any) -> Facets:
    found = owners.facets(row)
    if isinstance(row, PartnerLink):
        found["group"] = [_GROUPS.get(row.state, "")]
    elif isinstance(row, SkillAssessment):
        belongs = {
            "improvable": bool(row.proposals),
            "urgent": bool(row.proposals) and row.is_urgent,
            "automatic": any(proposal.automatic for proposal in row.proposals),
        }
        found |= {
            "plugin": [plugins[plugin]] if (plugin := _plugin_of(row)) else [],
            "priority": [proposal.priority.value for proposal in row.proposals],
            "proposal": [proposal.title for proposal in row.proposals],
            "group": [_GROUPS[name] for name, holds in belongs.items() if holds],
        }
    return found


def _other_losses(skill: SkillAssessment) -> list[Evidence]:
    proposed = " ".join([echo_text(skill.substance or 0), *(proposal.gap for proposal in skill.proposals)])
    found = (each for part in skill.parts for item in part.items for each in item.evidence)
    return list({each.text: each for each in found if each.lost and each.text not in proposed}.values())
