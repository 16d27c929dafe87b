"""`assess` as JSON."""

from collections.abc import Iterator
from typing import Any

from cchealth.assessment.results import AssessResult, Evidence, ScoredItem, SkillAssessment, SkillProposal
from cchealth.files.display import Shown, shown_from
from cchealth.output.json_document import json_pieces, located, plain


def render(result: AssessResult, folder: str) -> Iterator[str]:
    """In pieces, as thousands of skills give a hundred megabytes."""
    shown = shown_from(folder)
    comparison, applications = result.comparison, result.applications
    return json_pieces(
        {
            "as_of": result.as_of,
            "summary": {
                "total_skills": len(result.skills),
                "score": result.score,
                "grade": result.grade,
                "grades": result.grades,
            },
            "skills": (_skill(skill, shown) for skill in result.skills),
            "collections": [
                each._asdict()
                | {
                    "root": shown(each.root),
                    "links": [located(link, shown) for link in each.links],
                    "issues": [_evidence(issue, shown) for issue in each.issues],
                }
                for each in result.collections
            ],
            "trend": plain(result.trend),
            "comparison": comparison
            and comparison._asdict()
            | {"changes": [located(each, shown) | {"axes": plain(each.axes)} for each in comparison.changes]},
            "applications": None if applications is None else [located(each, shown) for each in applications],
            "recorded": list(map(shown, result.recorded)),
            "notes": list(result.notes),
        }
    )


def proposal_fields(proposal: SkillProposal, shown: Shown) -> dict[str, Any]:
    return proposal._asdict() | {"files": [located(file, shown) for file in proposal.files]}


def _skill(skill: SkillAssessment, shown: Shown) -> dict[str, Any]:
    return {
        "name": skill.name,
        "path": shown(skill.path),
        "collection": shown(skill.collection),
        "profile": skill.profile,
        "rank": skill.rank,
        "score": skill.score,
        "grade": skill.grade,
        "response_time": skill.response_time,
        "bonus": skill.bonus,
        "substance": skill.substance,
        "breakdown": skill.breakdown,
        "contributions": {
            part: {"points": points, "out_of": most} for part, (points, most) in skill.contributions.items()
        },
        "urgent": skill.is_urgent,
        "projected_score": skill.projected_score,
        "projected_grade": skill.projected_grade,
        "automatic_score": skill.automatic_score,
        "last_changed": skill.last_changed,
        "proposals": [proposal_fields(proposal, shown) for proposal in skill.proposals],
        "items": [_item(item, part.id, shown) for part in skill.parts for item in part.items],
        "bonus_items": [_item(item, "bonus", shown) for item in skill.bonus_items],
        "trend": plain(skill.trend),
    }


def _item(item: ScoredItem, part: str, shown: Shown) -> dict[str, Any]:
    return {
        "id": item.id,
        "title": item.title,
        "part": part,
        "points": item.points,
        "earned": item.earned,
        "judged_by": item.judged_by,
        "evidence": [_evidence(each, shown) for each in item.evidence],
    }


def _evidence(evidence: Evidence, shown: Shown) -> dict[str, Any]:
    return {"text": evidence.text, "path": shown(evidence.path), "line": evidence.line, "lost": evidence.lost}
