"""Phrases about the plan, which `tune`, the environment report and the dashboard share."""

from itertools import groupby

from cchealth.environment.plan.results import Plan, PlanStep, StartupLoad
from cchealth.syntax.wording import counted

_SEVERAL = {
    "disable-plugin": "Disable {} unused plugins",
    "scope-plugin": "Enable {} plugins only in the projects that use them",
    "disable-server": "Turn off {} unused servers",
    "duplicate-server": "Turn off {} duplicate servers",
}


def grouped(steps: list[PlanStep]) -> list[tuple[str, list[PlanStep]]]:
    """The steps under few titles: those for single plugins or servers come together by kind."""
    kinds = list(dict.fromkeys(step.kind for step in steps))
    groups: list[tuple[str, list[PlanStep]]] = []
    for kind, each in groupby(sorted(steps, key=lambda step: kinds.index(step.kind)), lambda step: step.kind):
        if len(alike := list(each)) > 1 and kind in _SEVERAL:
            groups.append((_SEVERAL[kind].format(len(alike)), alike))
        else:
            groups += [(step.title, [step]) for step in alike]
    return groups


def change(before: StartupLoad, after: StartupLoad) -> str:
    """Of another project."""
    tokens = f"~{before.tokens:,} to ~{after.tokens:,} tokens"
    if not (before.name_only or after.name_only):
        return tokens
    return f"{tokens}; {counted(before.name_only, 'skill')} without a description, then {after.name_only:,}"


def offer(plan: Plan) -> str:
    """For a plan that selects nothing."""
    best = plan.offered[0]
    return f"{counted(len(plan.offered), 'step')} to choose from. The largest: {best.title}. {best.effect}"
