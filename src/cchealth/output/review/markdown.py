"""`review` as Markdown, for a weekly issue."""

from cchealth.assessment.results import ReviewResult
from cchealth.output.markdown import code, document, prose, table
from cchealth.syntax.wording import counted


def render(result: ReviewResult) -> str:
    rows = [
        [
            code(skill.name),
            f"{skill.score:g} {skill.grade}",
            skill.due,
            " ".join(f"{code(reason.trigger)} {prose(reason.text)}" for reason in skill.reasons),
            f"{skill.proposal.priority} {prose(skill.proposal.title)}" if skill.proposal else "",
        ]
        for skill in result.queue
    ]
    return document(
        [
            "# Review queue",
            f"{len(rows)} of {counted(result.total_skills, 'skill')} due, as of {result.as_of}.",
            *(f"> {prose(note)}" for note in result.notes),
            table(["Skill", "Score", "Due", "Why", "First step"], rows) if rows else "",
            f"The next weekly batch is due on {result.next_scheduled}." if result.next_scheduled else "",
        ]
    )
