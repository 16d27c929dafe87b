"""Phrases about the plan, which `tune`, the environment report and the dashboard share."""

import shlex
from itertools import groupby

from cchealth.environment.plan.results import APPLY_COMMAND, Plan, PlanStep, StartupLoad
from cchealth.syntax.wording import counted

_SEVERAL = {
    "disable-plugin": "Disable {} unused plugins",
    "scope-plugin": "Enable {} plugins only in the projects that use them",
    "disable-server": "Turn off {} unused servers",
    "duplicate-server": "Turn off {} duplicate servers",
}
_FIGURES = {
    "tokens": "Start-up load, estimated tokens",
    "name_only": "Skills sent without a description",
    "described": "Skills sent with one",
    "agents": "Agents",
    "plugins": "Plugins",
    "servers": "MCP servers",
}
_BEFORE_FITTING = (
    "Each effect is at today's budget. The plan then fits the budget, so room that one frees there "
    "becomes tokens saved."
)


def figures(plan: Plan) -> list[tuple[str, int, int]]:
    """Each label with its figure before and after, unless there is none of it."""
    before, after = plan.before._asdict(), plan.after._asdict()
    return [(label, before[key], after[key]) for key, label in _FIGURES.items() if before[key] or after[key]]


def offers_caveat(plan: Plan) -> str | None:
    fits_budget = any(step.kind == "fit-budget" for step in plan.selected)
    return _BEFORE_FITTING if fits_budget and any(step.restored for step in plan.offered) else None


def command_with(step: PlanStep) -> str:
    """Applies the plan with this offered step too."""
    return f"{APPLY_COMMAND} --also {shlex.quote(step.id)}"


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
