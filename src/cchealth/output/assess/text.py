"""`assess` for a terminal: which skill to improve next, and how."""

import os
import shlex

from cchealth.assessment.results import (
    Application,
    AssessResult,
    ScoredItem,
    SkillAssessment,
    SkillComparison,
    SkillProposal,
)
from cchealth.files.display import Shown, shown_from
from cchealth.output.assess.wording import repositories
from cchealth.output.repositories import show_repositories
from cchealth.output.terminal import GRADE_STYLES, Piece, Terminal
from cchealth.syntax.wording import counted, listed

_RANKED, _STEPS, _SHARED, _ISSUES, _CHANGES = 8, 3, 4, 2, 15
_PRIORITY_STYLES = {"P1": "red", "P2": "yellow", "P3": "dim"}
_AXIS_MARKS = {True: "holds", False: "broken", None: "unverified"}


def render(result: AssessResult, out: Terminal, folder: str, *, verbose: bool = False) -> str:
    shown = shown_from(folder)
    profiles = listed(sorted({skill.profile for skill in result.skills}))
    grades = ", ".join(f"{count} {grade}" for grade, count in result.grades.items() if count)
    is_single = len(result.skills) == 1
    if not is_single:
        remark = f"  {grades} · profile {profiles} · as of {result.as_of}"
        out.line(
            (f"{len(result.skills):,} skills, mean ", "bold"),
            graded(result.score, result.grade),
            (remark, "dim"),
        )
    show_repositories(out, repositories(result), "skills")
    if result.applications is not None:
        _applications(out, result.applications)
    if result.comparison:
        _comparison(out, result.comparison, verbose)
    if verbose or (result.applications is None and not result.comparison):
        _assessment(out, result, shown, verbose)
    out.gap()
    for path in result.recorded:
        out.paragraph(f"Recorded {counted(len(result.skills), 'score')} in {shown(path)}.")
    return out.text()


def graded(score: float, grade: str) -> Piece:
    return f"{score:.1f} {grade}", GRADE_STYLES[grade]


def short_names(names: list[str]) -> list[str]:
    """Without the plugin's name, where they all have the same."""
    is_one_plugin = len({name.partition(":")[0] for name in names}) == 1 < len(names)
    return [name.partition(":")[2] or name for name in names] if is_one_plugin else names


def proposal_lines(out: Terminal, proposal: SkillProposal, shown: Shown) -> None:
    worth = f"{proposal.score_delta:+g}" if proposal.score_delta else "no points"
    kind = f" · automatic: --apply {shlex.quote(proposal.id)}" if proposal.automatic else ""
    out.line(
        "  ",
        (proposal.priority, _PRIORITY_STYLES[proposal.priority]),
        " ",
        (proposal.title, "bold"),
        (f"  {worth}{kind}", "dim"),
    )
    places = listed((f"{shown(file.path)}:{file.line}" for file in proposal.files), most=3)
    out.paragraph(f"{proposal.gap} {proposal.description}", 5)
    out.paragraph(places, 5, "cyan")


def _assessment(out: Terminal, result: AssessResult, shown: Shown, verbose: bool) -> None:
    skills = result.skills
    first = result.start_with
    if len(skills) > 1:
        _ranking(out, skills if verbose else skills[:_RANKED], len(skills))
    if verbose or len(skills) == 1:
        for skill in skills:
            _skill(out, skill, shown, verbose)
    elif first:
        within = f" · act within: {first.response_time}" if first.grade != "A" else ""
        remark = f"{first.score:.1f} → {first.projected_score:.1f}{within}"
        out.heading(f"Start with {first.name}", remark)
        for proposal in first.proposals[:_STEPS]:
            proposal_lines(out, proposal, shown)
    if result.shared_gaps:
        out.heading("Needed most often")
        out.table([(counted(n, "skill"), title) for title, n in result.shared_gaps[:_SHARED]], right=[0])
    if issues := [issue for collection in result.collections for issue in collection.issues]:
        out.heading("In shared files", counted(len(issues), "fault"))
        rows = issues if verbose else issues[:_ISSUES]
        out.table([((f"{shown(each.path)}:{each.line}", "cyan"), each.text) for each in rows])
    out.gap()
    if not first:
        out.line("Nothing to propose.")
    elif len(skills) > 1 and not verbose:
        target = shlex.quote(shown(os.path.dirname(first.path)))
        out.paragraph(
            f"`cchealth assess {target}` gives all its proposals; -v gives every skill's.", style="dim"
        )
    if automatic := sum(proposal.automatic for skill in skills for proposal in skill.proposals):
        out.paragraph(f"`--apply` makes {counted(automatic, 'automatic proposal')}.", style="dim")


def _ranking(out: Terminal, skills: tuple[SkillAssessment, ...], total: int) -> None:
    out.heading("Weakest first", f"{len(skills)} of {total:,}" if len(skills) < total else "")
    rows: list[list[Piece]] = [[(title, "dim") for title in ("skill", "score", "could be", "first step")]]
    for skill, name in zip(skills, short_names([skill.name for skill in skills]), strict=True):
        step = f"{skill.proposals[0].priority} {skill.proposals[0].title}" if skill.proposals else ""
        rows.append([name, graded(skill.score, skill.grade), f"{skill.projected_score:.1f}", step])
    out.table(rows, right=[1, 2])


def _skill(out: Terminal, skill: SkillAssessment, shown: Shown, verbose: bool) -> None:
    out.gap()
    within = f"act within: {skill.response_time} · " if skill.grade != "A" else ""
    out.line((skill.name, "bold"), "  ", graded(skill.score, skill.grade))
    out.paragraph(f"{within}bonus {skill.bonus:g} · profile {skill.profile}", 2, "dim")
    if skill.trend:
        out.paragraph(
            " → ".join(f"{score:g} ({day})" for day, score in skill.trend[-4:]), 2, "dim", "Recorded: "
        )
    contributions = skill.contributions
    if verbose:
        for part in skill.parts:
            points = _fraction(*contributions.get(part.id, (None, 0)))
            out.line("  ", (f"{part.id.title()} {points}", "bold"))
            _items(out, part.items, shown)
        out.line("  ", (f"Bonus {skill.bonus:g}/10", "bold"))
        _items(out, skill.bonus_items, shown)
    else:
        rows = []
        for part in (part for part in skill.parts if part.id in contributions):
            short = [
                f"{i.title} {i.earned:g}/{i.points}" for i in part.items if i.earned not in (None, i.points)
            ]
            rows.append((part.id.title(), _fraction(*contributions[part.id]), (", ".join(short), "dim")))
        out.table(rows, right=[1])
    if skill.proposals:
        out.heading("Proposals", f"{skill.score:.1f} → {skill.projected_score:.1f} {skill.projected_grade}")
    for proposal in skill.proposals:
        proposal_lines(out, proposal, shown)


def _fraction(earned: float | None, most: float) -> str:
    return "n/a" if earned is None else f"{earned:g}/{most:g}"


def _items(out: Terminal, items: tuple[ScoredItem, ...], shown: Shown) -> None:
    for item in items:
        judged = f"  {item.judged_by}" if item.judged_by else ""
        out.line(f"    {item.title} {_fraction(item.earned, item.points)}", (judged, "dim"))
        for each in item.evidence:
            lead: Piece = (f"-{each.lost:g} ", "red") if each.lost else ""
            out.paragraph(f"{each.text} {shown(each.path)}:{each.line}", 6, "" if each.lost else "dim", lead)


def _applications(out: Terminal, applications: tuple[Application, ...]) -> None:
    if not applications:
        out.heading("No proposal is automatic, so nothing was changed.")
        return
    out.heading(f"Applied {counted(sum(len(each.applied) for each in applications), 'proposal')}")
    rows: list[list[Piece]] = [[(title, "dim") for title in ("skill", "before", "projected", "actual", "")]]
    for each in applications:
        actual = (f"{each.actual:.1f}", "green" if each.actual >= each.projected else "yellow")
        made = ", ".join(name.rpartition("/")[2] for name in each.applied)
        rows.append(
            [
                each.name,
                f"{each.before:.1f}",
                f"{each.projected:.1f}",
                actual,
                made or ("" if each.undone else "as a partner"),
            ]
        )
    out.table(rows, right=[1, 2, 3])
    for each in applications:
        for name, reason in each.undone.items():
            out.paragraph(f"{name}: {reason}", 2, lead=("Undone ", "yellow"))


def _comparison(out: Terminal, comparison: SkillComparison, verbose: bool) -> None:
    changes = comparison.changes if verbose else comparison.changes[:_CHANGES]
    out.heading(
        f"Since {comparison.revision}", f"{len(comparison.changes)} changed, {comparison.unchanged} unchanged"
    )
    for change in changes:
        if change.before is None or change.after is None:
            state = "removed" if change.after is None else f"new, {change.after:.1f}"
            out.line("  ", (change.name, "bold"), f"  {state}")
            continue
        scores = (
            f"{change.before:.1f} → {change.after:.1f}",
            "red" if change.after < change.before else "green",
        )
        moved = "".join(f" · {name} {points:+g}" for name, points in change.items.items())
        tokens = f"  {change.tokens_before:,} → {change.tokens_after:,} tokens{moved}"
        out.line("  ", (change.name, "bold"), "  ", scores, (tokens, "dim"))
        if change.axes and change.tokens_after < change.tokens_before:
            out.paragraph(", ".join(f"{axis.id} {_AXIS_MARKS[axis.holds]}" for axis in change.axes), 4, "dim")
        for axis in change.axes:
            if axis.holds is False:
                out.paragraph(axis.note, 4, lead=(f"{axis.id}: ", "yellow"))
    if more := len(comparison.changes) - len(changes):
        out.paragraph(f"And {more} more, with -v.", 2, "dim")
