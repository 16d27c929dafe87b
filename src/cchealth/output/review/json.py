"""`review` as JSON."""

from cchealth.assessment.results import ReviewResult
from cchealth.files.display import shown_from
from cchealth.output.assess.json import proposal_fields
from cchealth.output.json_document import json_document, located, plain


def render(result: ReviewResult, folder: str) -> str:
    shown = shown_from(folder)
    queue = [
        located(skill, shown)
        | {
            "reasons": plain(skill.reasons),
            "proposal": skill.proposal and proposal_fields(skill.proposal, shown),
        }
        for skill in result.queue
    ]
    return json_document(result._asdict() | {"queue": queue, "notes": list(result.notes)})
