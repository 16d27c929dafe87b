"""`assess` as Markdown, for a pull request or an issue."""

from collections.abc import Iterator

from cchealth.assessment.results import PART_MAXIMA, AssessResult, SkillAssessment
from cchealth.files.display import Shown, shown_from
from cchealth.output.markdown import code, document, escaped, prose, table
from cchealth.syntax.wording import counted


def render(result: AssessResult, folder: str) -> str:
    shown = shown_from(folder)
    contributions = [skill.contributions for skill in result.skills]
    parts = [part for part in PART_MAXIMA if any(part in each for each in contributions)]
    headings = [
        "Skill",
        "Score",
        "Grade",
        *map(str.title, parts),
        "Could be",
    ]
    rows = [
        [
            code(skill.name),
            _number(skill.score),
            skill.grade,
            *("{:g}/{:g}".format(*own[part]) if part in own else "n/a" for part in parts),
            _number(skill.projected_score),
        ]
        for skill, own in zip(result.skills, contributions, strict=True)
    ]
    return document(
        [
            "# Skill assessment",
            (
                f"{counted(len(result.skills), 'skill')}, mean **{result.score:g} {result.grade}**, "
                f"as of {result.as_of}."
            ),
            *(f"> {prose(note)}" for note in result.notes),
            *_changes(result),
            *([f"Start with {code(result.start_with.name)}."] if result.start_with else []),
            "## Weakest first",
            table(headings, rows, right=[1, *range(3, len(headings))]),
            *(block for skill in result.skills for block in _proposals(skill, shown)),
        ]
    )


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:g}"


def _changes(result: AssessResult) -> Iterator[str]:
    if result.applications:
        yield "## Applied"
        yield table(
            ["Skill", "Before", "Projected", "Actual", "Undone"],
            (
                [
                    code(each.name),
                    *map(_number, (each.before, each.projected, each.actual)),
                    prose(" ".join(each.undone.values())),
                ]
                for each in result.applications
            ),
            right=[1, 2, 3],
        )
    if result.comparison:
        yield f"## Since {code(result.comparison.revision)}"
        yield table(
            ["Skill", "Before", "After", "Tokens", "Not verified"],
            (
                [
                    code(each.name),
                    *map(_number, (each.before, each.after)),
                    f"{each.tokens_before:,} → {each.tokens_after:,}",
                    prose(" ".join(axis.note for axis in each.axes if not axis.holds)),
                ]
                for each in result.comparison.changes
            ),
            right=[1, 2],
        )


def _proposals(skill: SkillAssessment, shown: Shown) -> Iterator[str]:
    if skill.proposals:
        yield f"## {code(skill.name)}"
        yield "\n".join(
            f"- **{each.priority} {escaped(each.title)}** "
            f"({each.score_delta:+g}{', automatic' if each.automatic else ''}). "
            f"{prose(each.gap)} {prose(each.description)} "
            + ", ".join(code(f"{shown(file.path)}:{file.line}") for file in each.files)
            for each in skill.proposals
        )
