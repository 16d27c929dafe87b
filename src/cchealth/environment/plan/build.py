"""Tries each proposed step on top of those selected before it, and proves the result in every project."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from cchealth.changes.edit import EditError
from cchealth.changes.proving import proven
from cchealth.environment.facts import Facts
from cchealth.environment.levers.gain import gain_between, name_only, running_servers, startup_tokens
from cchealth.environment.plan import budget, components, instructions, plugins, servers, tidying
from cchealth.environment.plan.choice import Choice
from cchealth.environment.plan.draft import Draft, ProposedStep, WhatIf
from cchealth.environment.plan.history import ENOUGH_DAYS
from cchealth.environment.plan.proof import require_harmless
from cchealth.environment.plan.results import OtherProject, Plan, PlanStep, StartupLoad
from cchealth.environment.usage import ENOUGH_TRANSCRIPTS
from cchealth.model.components import Scope
from cchealth.model.session import Session, State
from cchealth.syntax.wording import counted, named

# Removing comes first, so that the budget is fitted to what is left.
_PROPOSERS: tuple[Callable[[Draft], Iterator[ProposedStep]], ...] = (
    plugins.plugin_steps,
    servers.server_steps,
    servers.schema_steps,
    components.skill_steps,
    components.agent_steps,
    tidying.hook_steps,
    tidying.rule_steps,
    instructions.import_steps,
    instructions.section_steps,
    instructions.repeat_steps,
    budget.budget_steps,
)


class ProvenPlan(NamedTuple):
    plan: Plan
    draft: Draft
    """Its `now` has the files as the plan leaves them."""


def build_plan(facts: Facts, choice: Choice) -> ProvenPlan:
    """Later steps build on earlier ones, so where one fails its proof, the plan is made again without it."""
    draft, refused = Draft(facts, choice.keep), dict[str, str]()
    while True:
        draft.now, left_out = draft.start, dict(refused)
        steps = tuple(_tried_steps(draft, choice, left_out))
        if not (harmful := _harmful(draft)):
            break
        refused |= harmful
    here, *others = (
        OtherProject(project.folder, _load(draft, before), _load(draft, draft.now.session(project)))
        for project, before in draft.sessions_at_start()
    )
    notes = tuple(map(facts.with_familiar_paths, _notes(draft, left_out)))
    plan = Plan(
        project=here.path,
        home=facts.session.launch.machine.home,
        before=here.before,
        after=here.after,
        history=str(draft.history),
        steps=steps,
        other_projects=tuple(others),
        kept=tuple(sorted(draft.keep)),
        notes=notes,
    )
    return ProvenPlan(plan, draft)


def _tried_steps(draft: Draft, choice: Choice, left_out: dict[str, str]) -> Iterator[PlanStep]:
    """Proposers are lazy: each sees the steps that were selected before its next one."""
    for proposed in (step for propose in _PROPOSERS for step in propose(draft)):
        try:
            if proposed.id not in left_out and (step := _tried(draft, proposed, choice)):
                yield step
        except EditError as error:
            left_out[proposed.id] = str(error)


def _tried(draft: Draft, proposed: ProposedStep, choice: Choice) -> PlanStep | None:
    """None for a step that gains nothing."""
    checkouts, familiar = draft.checkouts, draft.facts.with_familiar_paths
    paths = list(dict.fromkeys(edit.path for edit in proposed.edits))
    exclusions = [edit for path in paths for edit in checkouts.keeping_out(path, draft.now.files)]
    proposed = proposed._replace(edits=[*exclusions, *proposed.edits])
    files = tuple(dict.fromkeys([*paths, *(edit.path for edit in exclusions)]))
    for path in files:
        draft.require_editable(path)
    after, elsewhere = draft.now.with_step(proposed), proposed.felt_in
    was, now = draft.now.session(draft.here), after.session(draft.here)
    gain = gain_between(was, now, draft.hook_tokens(was) - draft.hook_tokens(now))
    effect = proposed.tidies or gain.told
    if not effect and elsewhere:
        there = gain_between(draft.now.session(elsewhere), after.session(elsewhere)).told
        effect = there and f"In `{elsewhere.name}`, {there[0].lower()}{there[1:]}"
    if not effect:
        return None
    shared = next(filter(None, map(checkouts.caution, paths)), None)
    if selected := choice.takes(proposed, is_shared=bool(shared)):
        draft.now = after
    held_back = proposed.caution or shared
    return PlanStep(
        id=proposed.id,
        kind=proposed.kind,
        title=familiar(proposed.title),
        selected=selected,
        held_back=held_back and familiar(held_back),
        evidence=proposed.evidence,
        effect=effect,
        saving=gain.saved,
        restored=gain.restored,
        given_back=gain.given_back,
        names=tuple(proposed.names),
        files=files,
    )


def _harmful(draft: Draft) -> dict[str, str]:
    """The reason, by the step's id. A step that was chosen despite its caution is the user's own decision."""
    steps, reasons = [step for step in draft.now.steps if not step.caution], dict[str, str]()

    def prove(some: list[ProposedStep]) -> None:
        try:
            require_harmless(draft, draft.now if some == draft.now.steps else WhatIf(draft.facts, some))
        except EditError as error:
            reasons[some[-1].id] = str(error)
            raise

    kept = {step.id for step in proven(steps, prove)[0]}
    return {step.id: reasons[step.id] for step in steps if step.id not in kept}


def _load(draft: Draft, session: Session) -> StartupLoad:
    found = session.inventory
    return StartupLoad(
        tokens=startup_tokens(session) + draft.hook_tokens(session),
        described=sum(entry.state is State.LISTED for entry in session.listing.entries),
        name_only=name_only(session),
        plugins=sum(not plugin.skip for plugin in found.plugins),
        agents=sum(not agent.skip for agent in found.agents),
        servers=running_servers(session),
    )


def _notes(draft: Draft, left_out: Mapping[str, str]) -> Iterator[str]:
    history = draft.history
    for file in draft.facts.found.settings:
        if file.skip:
            yield f"Claude Code ignores `{file.path}`, so mend that first: `cchealth env` says how."
    if not history.is_enough:
        unknown = "agents and servers" if history.covers_skills else "plugins, skills, agents and servers"
        yield (
            f"The history can't show which {unknown} you use, or where. That takes {ENOUGH_TRANSCRIPTS} "
            f"sessions over {ENOUGH_DAYS} days, so they are offered for you to choose from."
        )
    withheld = components.withheld_skills(draft) | draft.lately_withheld
    unused = (
        entry for scope in (Scope.USER, Scope.PROJECT) for entry in components.unused_skills(draft, scope)
    )
    if history.covers_skills and (untried := [entry.name for entry in unused if entry.name in withheld]):
        had = counted(len(untried), "skill of yours has", "skills of yours have")
        yield (
            f"{had} no use, but had no chance, as the description was withheld: {named(untried)}. "
            "That is no reason to hide a skill."
        )
    by_reason: dict[str, list[str]] = {}
    for step_id, reason in left_out.items():
        by_reason.setdefault(reason, []).append(step_id)
    for reason, ids in by_reason.items():
        yield f"Left out {named(ids, most=3)}, because {reason}."
