"""`assess` as YAML: a HEALTH_SCORE_REPORT and an ENHANCEMENT_PROPOSAL for each skill."""

from typing import Any

import yaml

from cchealth.assessment.results import AssessResult, Priority, SkillAssessment, SkillProposal
from cchealth.files.display import Shown, shown_from
from cchealth.output.terminal import printable

_TOP_ISSUES = 3


def render(result: AssessResult, folder: str) -> str:
    """One YAML document a skill, holding both."""
    shown = shown_from(folder)
    documents = (
        {
            "HEALTH_SCORE_REPORT": _report(skill),
            "ENHANCEMENT_PROPOSAL": _enhancement(skill, result.as_of, shown),
        }
        for skill in result.skills
    )
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump_all(map(_tidy, documents), Dumper=dumper, sort_keys=False, allow_unicode=True, width=110)


def _tidy(value: Any) -> Any:
    """Plain types, with whole numbers as such and no character that a terminal would act on."""
    if isinstance(value, dict):
        return {key: _tidy(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    if isinstance(value, str):
        return printable(str(value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _report(skill: SkillAssessment) -> dict[str, Any]:
    by_impact = sorted(skill.proposals, key=lambda proposal: -proposal.score_delta)
    return {
        "agent": skill.name,
        "score": skill.score,
        "grade": skill.grade,
        "breakdown": skill.breakdown,
        "top_issues": [proposal.gap for proposal in by_impact[:_TOP_ISSUES]],
    }


def _enhancement(skill: SkillAssessment, day: str, shown: Shown) -> dict[str, Any]:
    numbered = dict(enumerate(skill.proposals, 1))
    phases = {
        phase: {n: each for n, each in numbered.items() if each.priority is phase} for phase in Priority
    }
    return {
        "agent": skill.name,
        "date": day,
        "architect_assessment": {
            "health_score_current": skill.score,
            "grade_current": skill.grade,
            "health_score_projected": skill.projected_score,
            "grade_projected": skill.projected_grade,
            "breakdown": {
                part.id: {
                    "score": part.score,
                    "issues": [each.text for item in part.items for each in item.evidence if each.lost],
                }
                for part in skill.parts
            },
        },
        "proposals": [_proposal(number, proposal, shown) for number, proposal in numbered.items()],
        "implementation_order": [
            {
                "phase": phase,
                "proposals": list(own),
                "estimated_files": len({file.path for proposal in own.values() for file in proposal.files}),
            }
            for phase, own in phases.items()
            if own
        ],
    }


def _proposal(number: int, proposal: SkillProposal, shown: Shown) -> dict[str, Any]:
    return {
        "id": number,
        "title": proposal.title,
        "priority": proposal.priority,
        "category": proposal.part,
        "description": proposal.description,
        "current_gap": proposal.gap,
        "expected_impact": {"score_delta": proposal.score_delta, "affected_components": list(proposal.parts)},
        "files": [
            {"path": shown(file.path), "action": file.action, "description": file.description}
            for file in proposal.files
        ],
    }
