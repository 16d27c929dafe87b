"""The steps that only a skill, a command or a workflow has."""

import shlex
from collections.abc import Iterator

from cchealth.environment.facts import Facts
from cchealth.environment.why.results import Stage, StepOutcome, TraceStep
from cchealth.loader.listing import competes
from cchealth.model.components import Workflow
from cchealth.model.session import Held, Listed, Session, State
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import Place
from cchealth.syntax.wording import named

_OVERRIDES = {
    "off": "neither you nor the model can call it",
    "name-only": "the model sees its name and no description",
    "user-invocable-only": "only you can call it",
}


def passed(stage: Stage, text: str) -> TraceStep:
    return TraceStep(stage, StepOutcome.PASSED, text)


def stopped(stage: Stage, cause: str, text: str, cure: str, place: Place | None) -> TraceStep:
    path, line = place[:2] if place else (None, None)
    return TraceStep(stage, StepOutcome.STOPPED, text, cause, cure, path, line)


def skill_steps(facts: Facts, entry: Listed) -> Iterator[TraceStep]:
    settings, skill = facts.session.settings, entry.skill
    override = settings.values.get("skillOverrides", {}).get(entry.name)
    if override in _OVERRIDES:
        place = settings.place("skillOverrides", entry.name)
        text = f"`skillOverrides` sets it to `{override}`, so {_OVERRIDES[override]}."
        step = stopped(Stage.ALLOWED, Held.OVERRIDE, text, "Remove that override, or set it to `on`.", place)
        if skill and skill.origin.plugin:
            text = "`skillOverrides` names it, which has no effect on a plugin's skill."
            step = step._replace(outcome=StepOutcome.CAUTION, text=text, cure="Remove that override.")
        yield step

    if isinstance(skill, Workflow):
        yield from _listed(facts.session, entry, skill.place("description"))
        return

    if skill and skill.manual_only:
        by_hand = (
            f"Type `/{skill.name}`" if skill.user_invocable else "`user-invocable` keeps it from you too"
        )
        text = "`disable-model-invocation` makes it manual only, so the model never hears of it."
        place = skill.document.place("disable-model-invocation")
        yield stopped(Stage.INVOCABLE, Held.MANUAL_ONLY, text, f"{by_hand}, or remove that line.", place)
    elif skill and not skill.user_invocable:
        yield passed(Stage.INVOCABLE, "The model may call it. `user-invocable` hides it from your `/` menu.")
    elif entry.held is not Held.OVERRIDE:
        yield passed(Stage.INVOCABLE, "Its frontmatter lets both you and the model call it.")

    if skill and skill.paths:
        globs = named(map(mask, skill.paths), "or")
        text = f"`paths` keeps it unlisted until the model works on a file that matches {globs}."
        cure = "Open such a file first, or remove `paths`."
        yield stopped(Stage.PATHS, Held.PATHS, text, cure, skill.document.place("paths"))
    yield from _listed(facts.session, entry, skill.document.place("description") if skill else None)


def _fits_when_first(session: Session, entry: Listed) -> bool:
    listing = session.listing
    served = (
        each for each in listing.entries if each.state is State.LISTED and competes(each, session.client)
    )
    room = listing.budget - listing.sent + sum(each.full_width - each.bare_width for each in served)
    return entry.full_width - entry.bare_width <= room


def _listed(session: Session, entry: Listed, place: Place | None) -> Iterator[TraceStep]:
    listing = session.listing
    if entry.held is Held.NO_DESCRIPTION:
        text = "A plugin's skill with no description is not listed at all."
        yield stopped(Stage.LISTED, entry.held, text, "Give it a `description`.", place)
    elif entry.held is Held.BUDGET:
        text = (
            f"The skill listing overflows: it needs {listing.wanted:,} characters and has a budget of "
            f"{listing.budget:,}, so the model sees this name without its description."
        )
        command = shlex.join(["cchealth", "tune", "--keep", entry.name])
        cure = f"Run `{command}`: its plan makes room, or raises `skillListingBudgetFraction` enough."
        if _fits_when_first(session, entry):
            cure += " Or call it by name, as the most used are served first."
        else:
            text += " The names alone leave no room for it, however often it is used."
        yield stopped(Stage.LISTED, entry.held, text, cure, place)
    elif entry.state is State.LISTED:
        cut = f", cut at {listing.entry_cap:,} characters" if entry.cut else ""
        yield passed(Stage.LISTED, f"The model is sent its description{cut}.")
