"""`review` for a terminal."""

from cchealth.assessment.results import ReviewResult, Trigger
from cchealth.files.display import shown_from
from cchealth.output.assess.text import graded, proposal_lines, short_names
from cchealth.output.terminal import Terminal
from cchealth.syntax.wording import counted, listed

_ROWS, _ALERTS_IN_FULL = 10, 3


def render(result: ReviewResult, out: Terminal, folder: str, *, verbose: bool = False) -> str:
    """A skill stands under its most urgent trigger, and is named under the others."""
    shown = shown_from(folder)
    due = f"{len(result.queue):,} of {counted(result.total_skills, 'skill')} due for review"
    out.line((due, "bold"), (f"  as of {result.as_of}", "dim"))
    for trigger in Trigger:
        own = [skill for skill in result.queue if skill.reasons[0].trigger is trigger]
        also = [s.name for s in result.queue if any(each.trigger is trigger for each in s.reasons[1:])]
        if own or also:
            out.heading(trigger, counted(len(own) + len(also), "skill"))
        rows = own if verbose else own[:_ROWS]
        out.table(
            [
                (name, graded(s.score, s.grade), f"due {s.reasons[0].due}", s.reasons[0].text)
                for s, name in zip(rows, short_names([s.name for s in rows]), strict=True)
            ],
            right=[1],
        )
        if len(own) > len(rows):
            out.paragraph(f"And {len(own) - len(rows)} more, with -v.", 2, "dim")
        if also:
            out.paragraph(f"With a more urgent reason: {listed(also, most=_ROWS)}.", 2, "dim")
    alerts = [skill for skill in result.queue if skill.reasons[0].trigger is Trigger.ON_QUALITY_ALERT]
    for skill in alerts if verbose else alerts[:_ALERTS_IN_FULL]:
        if skill.proposal:
            out.heading(f"At once: {skill.name}")
            proposal_lines(out, skill.proposal, shown)
    out.gap()
    if result.next_scheduled:
        out.line(f"The next weekly batch is due on {result.next_scheduled}.")
    if result.queue:
        out.paragraph("`cchealth assess PATH --record` marks the skills in PATH as reviewed.", style="dim")
    return out.text()
