"""The last steps, which fit the skill listing's budget to what is left."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.changes.keys import SetKey
from cchealth.environment.areas.startup import text_load
from cchealth.environment.levers.budget import ROOM_TO_GROW, BudgetSetting, budget_setting
from cchealth.environment.plan.draft import Draft, ProposedStep, names_of
from cchealth.environment.plan.history import Project
from cchealth.loader.listing import competes, usage_score
from cchealth.model.session import Held, Session
from cchealth.syntax.scalars import as_mapping

# To describe every skill, a plan may make a session heavier by this share of the window, and no more.
_ALLOWANCE = 0.005


class _Need(NamedTuple):
    """The budgets that an overflowing project could have."""

    project: Project
    whole: BudgetSetting
    chosen: BudgetSetting | None
    """`whole` where that is cheap enough, else the least that describes what is in use, if it is more."""


def budget_steps(draft: Draft) -> Iterator[ProposedStep]:
    needs = [need for project in draft.history.projects if (need := _need(draft, project))]
    if raised := [(need.project, need.chosen) for need in needs if need.chosen]:
        is_whole = all(need.chosen == need.whole for need in needs)
        title = f"Fit the listing's budget to {'every skill' if is_whole else 'the skills in use'}"
        yield _step(draft, "fit-budget", title, raised, for_the_user=is_whole)
    if needs and needs[0].project is draft.here and needs[0].chosen != needs[0].whole:
        title = "Raise the listing's budget until every skill is described here"
        step = _step(draft, "fit-budget:all", title, [(draft.here, needs[0].whole)], for_the_user=False)
        yield step._replace(caution="It makes every session heavier, for skills with no use on record.")


def _need(draft: Draft, project: Project) -> _Need | None:
    session = draft.now.session(project)
    listing, model = session.listing, session.model
    whole = budget_setting(session, int(listing.wanted * ROOM_TO_GROW))
    if not any(entry.held is Held.BUDGET for entry in listing.entries) or whole.characters <= listing.budget:
        return None
    if not any(entry.skill and entry.width for entry in listing.entries):
        return None  # As the client comes, on a small window.
    least = budget_setting(session, _needed_for_those_in_use(draft, session))
    is_short = least.characters > listing.budget and any(
        entry.held is Held.BUDGET and draft.is_in_use(names_of(entry)) for entry in listing.entries
    )
    saved = text_load(draft.start.session(project)).total() - text_load(session).total()
    paid_anyway = max(saved * model.characters_per_token, least.characters - listing.sent if is_short else 0)
    extra = (listing.wanted - listing.sent - paid_anyway) / model.characters_per_token
    return _Need(project, whole, whole if extra <= model.window * _ALLOWANCE else least if is_short else None)


def _needed_for_those_in_use(draft: Draft, session: Session) -> int:
    """The client serves the most used first, so those after the last one in use can do without."""
    client, counter = session.client, as_mapping(session.state.get("skillUsage"))
    rivals = [
        entry
        for entry in session.listing.entries
        if entry.held in (None, Held.BUDGET)
        if competes(entry, client)
    ]
    rivals.sort(key=lambda entry: -usage_score(counter.get(entry.name), session.launch.machine.now, client))
    needed = session.listing.wanted
    while rivals and not draft.is_in_use(names_of(last := rivals.pop())):
        needed -= last.full_width - last.bare_width
    return needed


def _step(
    draft: Draft, step_id: str, title: str, raised: list[tuple[Project, BudgetSetting]], *, for_the_user: bool
) -> ProposedStep:
    """One setting of the user's serves all projects, unless it would fill up with skills that nobody uses."""
    edits: dict[tuple[str, tuple[str, ...]], SetKey] = {}
    is_open = for_the_user and not draft.checkouts.caution(draft.user_settings)
    for project, setting in sorted(raised, key=lambda pair: float(pair[1].value)):
        place = draft.now.session(project).settings.place(*setting.key)
        is_the_users = is_open and (not place or place.path == draft.user_settings)
        path = draft.user_settings if is_the_users else project.local_settings
        edits[path, setting.key] = SetKey(path, setting.key, json.dumps(setting.value))
    project = raised[0][0]
    listing, where = (
        draft.now.session(project).listing,
        "" if project is draft.here else f" in `{project.name}`",
    )
    evidence = f"The listing{where} needs {listing.wanted:,} characters, and has {listing.budget:,}."
    return ProposedStep(step_id, title, evidence, list(edits.values()), felt_in=project)
