"""`tune`: one plan for a lean set-up, which can be applied and undone."""

from collections.abc import Iterable
from typing import Unpack

from cchealth.api.launch import ClientFlags, launch_of
from cchealth.environment.facts import Facts
from cchealth.environment.plan.applying import apply_plan, undo_last
from cchealth.environment.plan.build import ProvenPlan, build_plan
from cchealth.environment.plan.choice import Choice, require_known_names, require_known_steps
from cchealth.environment.plan.results import Plan, Undone
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import AnyPath
from cchealth.model.session import Launch, Machine


def tune(
    project: AnyPath | None = None,
    *,
    apply: bool = False,
    keep: Iterable[str] = (),
    only: Iterable[str] | None = None,
    also: Iterable[str] = (),
    skip: Iterable[str] = (),
    model: str | None = None,
    plugin_dirs: Iterable[AnyPath] = (),
    add_dirs: Iterable[AnyPath] = (),
    window_size: int | None = None,
    transcripts: bool = True,
    machine: Machine | None = None,
    **flags: Unpack[ClientFlags],
) -> Plan:
    """The plan for the user's set-up and `project`. It writes nothing unless `apply` is set.

    No step touches a plugin, skill, agent or server in `keep`. `only`, `also` and `skip` take the ids or
    kinds of steps.
    """
    launch = launch_of(project, model, plugin_dirs, add_dirs, window_size, machine, transcripts, **flags)
    choice = Choice(_names(keep), None if only is None else _names(only), _names(also), _names(skip))
    proven = checked_plan(launch, choice, transcripts=transcripts)
    if apply:
        apply_plan(proven)
    return proven.plan._replace(applied=apply and bool(proven.plan.selected))


def undo_tune(*, machine: Machine | None = None) -> Undone:
    """Takes back the plan that was applied last. Raises `UsageError` where there is none."""
    return undo_last(machine or Machine.current())


def checked_plan(launch: Launch, choice: Choice, *, transcripts: bool) -> ProvenPlan:
    """Raises `UsageError` where the choice names something that isn't there."""
    proven = build_plan(Facts(launch, transcripts=transcripts, files=Snapshot()), choice)
    require_known_names(choice.keep, proven.draft)
    require_known_steps([*(choice.only or ()), *choice.also, *choice.skip], proven.plan)
    notes = tuple(filter(None, (launch.client_note, *proven.plan.notes)))
    return proven._replace(plan=proven.plan._replace(notes=notes))


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
