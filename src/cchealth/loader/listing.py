"""The skill listing: each entry's text, and who keeps it when the budget runs out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cchealth.client.value import Client
from cchealth.loader.built_in_plugins import is_disabled
from cchealth.loader.models import positive_number
from cchealth.loader.switches import workflows_switch
from cchealth.model.components import Skill, Workflow
from cchealth.model.session import Held, Listed, Listing, Model, State
from cchealth.model.settings import Settings
from cchealth.syntax.invisible import display_width, visible
from cchealth.syntax.scalars import as_mapping, code_units, first_units

_DAY = 86_400


def full_text(skill: Skill | Workflow, *, cleaned: bool = True) -> str:
    """A skill's entry before the cap."""
    text = f"{skill.description} - {skill.when_to_use}" if skill.when_to_use else skill.description
    if not cleaned or (isinstance(skill, Workflow) and not skill.origin.plugin):
        return text
    return visible(text).replace("<", "&lt;").replace(">", "&gt;")


def held_by_itself(skill: Skill | Workflow) -> Held | None:
    """What keeps a skill out of the listing whatever the settings."""
    if isinstance(skill, Workflow):
        return None
    if skill.manual_only:
        return Held.MANUAL_ONLY
    if skill.origin.plugin and not (skill.described or skill.when_to_use):
        return Held.NO_DESCRIPTION
    return Held.PATHS if skill.paths else None


def build_listing(
    skills: Sequence[Skill | Workflow],
    settings: Settings,
    model: Model,
    usage: Mapping[str, Any],
    now: float,
    client: Client,
    *,
    is_sent: bool = True,
) -> Listing:
    cap = int(settings.values.get("skillListingMaxDescChars", client.listing.entry_characters))
    fraction = settings.values.get("skillListingBudgetFraction", client.listing.budget_fraction)
    budget = positive_number(settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET")
    budget = budget or int(model.window * model.characters_per_token * fraction)
    overrides = settings.values.get("skillOverrides", {})
    entries = [_entry(skill, cap, client) for skill in skills if not skill.skip]
    if is_sent:
        entries += _bundled(settings, {entry.name for entry in entries if not entry.held}, cap, client)
    entries = [_overridden(entry, overrides) for entry in entries]
    wanted = _width(entries)
    if wanted > budget:
        entries = _rationed(entries, budget, usage, now, client)
    return Listing(tuple(entries), budget, cap, wanted, _width(entries))


def competes(entry: Listed, client: Client) -> bool:
    """Whether the budget can take its description. Most bundled skills always keep theirs."""
    return bool(entry.skill) or entry.name in client.listing.bundled_that_compete


def usage_score(record: object, now: float, client: Client) -> float:
    """Uses count half as much for each week since the last one, down to a floor."""
    count, last = (as_mapping(record).get(name) for name in ("usageCount", "lastUsedAt"))
    if not isinstance(count, int | float) or not isinstance(last, int | float):
        return 0
    try:
        weeks = (now - last / 1000) / _DAY / client.listing.usage_half_life_days
        return float(count * max(0.5**weeks, client.listing.usage_floor))
    except OverflowError:
        return float("inf")


def entry_alone(skill: Skill, client: Client) -> Listed:
    """Its entry where no setting and no budget changes it."""
    return _entry(skill, client.listing.entry_characters, client)


def head_of(skill: Skill | Workflow, client: Client) -> str:
    """What stands before an entry's text."""
    has_label = skill.label and client.reading.lists_labels
    return f"- {skill.name} ({skill.label})" if has_label else f"- {skill.name}"


def _entry(skill: Skill | Workflow, cap: int, client: Client) -> Listed:
    reading = client.reading
    cleaned = reading.cleans_plugin_workflows if isinstance(skill, Workflow) else reading.cleans_descriptions
    text = full_text(skill, cleaned=cleaned)
    if cut := code_units(text) > cap:
        text = first_units(text, cap - 1) + "…"
    head = head_of(skill, client)
    held = held_by_itself(skill)
    state = State.UNLISTED if held else State.LISTED
    widths = display_width(f"{head}: {text}"), display_width(head)
    return Listed(skill.name, skill, state, held, text, cut, *widths)


def _bundled(settings: Settings, taken: set[str], cap: int, client: Client) -> Iterator[Listed]:
    off = settings.values.get("disableBundledSkills") or settings.switch("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS")
    variables = client.listing.bundled_off_by_variable
    gone = taken | {name for name, variable in variables.items() if settings.switch(variable)}
    if workflows_switch(settings):
        gone.add("workflow-authoring")
    if is_disabled("plugin-authoring", settings):
        gone.add("plugin-authoring")
    for name, width in client.listing.bundled_widths.items():
        if name not in gone and (not off or name in client.listing.bundled_that_stay):
            capped = min(width, len(f"- {name}: ") + cap)
            yield Listed(name, None, State.LISTED, None, None, capped < width, capped, len(f"- {name}"))


def _overridden(entry: Listed, overrides: Mapping[str, str]) -> Listed:
    override = overrides.get(entry.name, "on")
    if override == "on" or entry.held or (entry.skill and entry.skill.origin.plugin):
        return entry
    state = State.NAME_ONLY if override == "name-only" else State.UNLISTED
    return entry._replace(state=state, held=Held.OVERRIDE, bare_width=display_width(f"- {entry.name}"))


def _width(entries: Sequence[Listed]) -> int:
    return max(sum(entry.width + 1 for entry in entries if entry.state is not State.UNLISTED) - 1, 0)


def _rationed(
    entries: list[Listed], budget: int, usage: Mapping[str, Any], now: float, client: Client
) -> list[Listed]:
    """Everyone starts bare. Descriptions come back whole, most used first, wherever they still fit."""
    rivals = [
        index
        for index, entry in enumerate(entries)
        if entry.state is State.LISTED and competes(entry, client)
    ]
    rationed = list(entries)
    for index in rivals:
        rationed[index] = entries[index]._replace(state=State.NAME_ONLY, held=Held.BUDGET)
    room = budget - _width(rationed)
    for index in sorted(rivals, key=lambda index: -usage_score(usage.get(entries[index].name), now, client)):
        if (cost := entries[index].full_width - entries[index].bare_width) <= room:
            rationed[index] = entries[index]
            room -= cost
    return rationed
