"""The plan, and what undoing it did, for a terminal."""

import os

from cchealth.environment.plan.results import APPLY_COMMAND, Plan, PlanStep, Undone
from cchealth.files.display import familiar, with_familiar_paths
from cchealth.output.terminal import Terminal
from cchealth.output.tune.wording import change, figures, grouped, offers_caveat
from cchealth.syntax.wording import counted

_OFFERS_SHOWN = 6
_PROJECTS_SHOWN = 5


def render(plan: Plan, out: Terminal, *, verbose: bool) -> str:
    title = "Applied" if plan.applied else "Plan" if plan.selected else "Nothing is selected"
    out.line((title, "bold"), (f"  for {os.path.basename(plan.project)}, from {plan.history}", "dim"))
    _figures(plan, out)
    for number, (heading, steps) in enumerate(grouped(plan.selected), 1):
        out.gap()
        out.paragraph(heading, style="bold", lead=f"{number}. ")
        if len(steps) == 1 or verbose:
            for step in steps:
                _step(step, out, with_title=len(steps) > 1)
        else:
            _rows(steps, out)
    _offers(plan, out, verbose)
    _other_projects(plan, out, verbose)
    out.gap()
    for note in plan.notes:
        out.paragraph(note, lead=("note: ", "yellow"))
    if plan.kept:
        out.paragraph(", ".join(plan.kept), lead=("kept: ", "dim"))
    out.gap()
    out.paragraph(_next(plan))
    return out.text()


def render_undone(undone: Undone, out: Terminal, home: str) -> str:
    out.line(("Undone", "bold"), (f"  the plan of {undone.applied_at[:16].replace('T', ' ')} UTC", "dim"))
    rows = [(familiar(path, home + os.sep, home), "as it was") for path in undone.restored]
    rows += [(familiar(path, home + os.sep, home), "later changes are kept") for path in undone.merged]
    out.table(rows)
    if not rows and not undone.conflicts:
        out.paragraph("None of its changes was in place.", 2)
    for conflict in undone.conflicts:
        out.paragraph(with_familiar_paths(conflict, home + os.sep, home), lead=("conflict: ", "yellow"))
    if undone.old_bytes_in:
        out.paragraph(f"The old text is still in {familiar(undone.old_bytes_in, home + os.sep, home)}.")
    if undone.earlier_plans:
        out.paragraph(f"{counted(undone.earlier_plans, 'earlier plan')} can be undone too.")
    return out.text()


def _figures(plan: Plan, out: Terminal) -> None:
    sides = ("before", "after") if plan.selected else ("now",)
    rows = [[label, *(f"{each:,}" for each in values[: len(sides)]), ""] for label, *values in figures(plan)]
    out.gap()
    out.table([["", *((heading, "dim") for heading in sides), ""], *rows], right=(1, 2))


def _step(step: PlanStep, out: Terminal, *, with_title: bool) -> None:
    if with_title:
        out.paragraph(step.title, 3)
    indent = 5 if with_title else 3
    out.paragraph(" ".join(filter(None, (step.effect, step.evidence))), indent)
    if step.held_back and not step.selected:
        out.paragraph(step.held_back, indent, "yellow")
    out.line(" " * indent, (step.id, "dim"))


def _rows(steps: list[PlanStep], out: Terminal) -> None:
    def saving(step: PlanStep) -> str:
        return f"{-step.saving:+,} tokens" if step.saving else ""

    def evidence(step: PlanStep) -> str:
        """Its first sentence."""
        return step.evidence.partition(". ")[0].rstrip(".") + "."

    out.table([(step.names[0], saving(step), (evidence(step), "dim")) for step in steps], 3, (1,))
    remark = f"Each has an id like `{steps[0].id}`. --verbose shows more."
    out.paragraph(remark, 3, "dim")


def _offers(plan: Plan, out: Terminal, verbose: bool) -> None:
    shown = plan.offered[: None if verbose else _OFFERS_SHOWN]
    if shown:
        out.heading("Offered, but not selected", "--also ID takes one")
    if caveat := offers_caveat(plan):
        out.paragraph(caveat, 3, "dim")
    for step in shown:
        _step(step, out, with_title=True)
    if more := len(plan.offered) - len(shown):
        out.line((f"   and {more:,} more: --verbose shows all", "dim"))


def _other_projects(plan: Plan, out: Terminal, verbose: bool) -> None:
    changed = plan.changed_projects
    shown = changed[: None if verbose else _PROJECTS_SHOWN]
    if shown:
        out.heading("Your other projects", "each keeps what it uses")
        out.table([(familiar(p.path, plan.project, plan.home), change(p.before, p.after)) for p in shown], 3)
    if more := len(changed) - len(shown):
        out.line((f"   and {more:,} more", "dim"))


def _next(plan: Plan) -> str:
    if plan.applied:
        return "It holds from the next session on. `cchealth tune --undo` takes it back."
    if plan.selected:
        return f"{plan.outcome} Run `{APPLY_COMMAND}`: it shows the diff and asks, and can be undone."
    return f"`{APPLY_COMMAND}` lets you choose steps." if plan.steps else "There is nothing to tune."
