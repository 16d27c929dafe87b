"""What a plugin would add to the start of this user's sessions, and whose descriptions would make room."""

from typing import NamedTuple

from cchealth.checking.footprint import startup_text
from cchealth.loader.listing import build_listing
from cchealth.loader.precedence import with_workflows
from cchealth.loader.tokens import estimate_tokens
from cchealth.model.components import Skill, Workflow
from cchealth.model.inventory import Inventory
from cchealth.model.session import Held, Listing, Session, State
from cchealth.syntax.scalars import as_mapping


class PluginCost(NamedTuple):
    tokens: int
    displaced: tuple[str, ...]
    name_only: tuple[str, ...]


def cost_of(found: Inventory, session: Session, *, is_update: bool) -> PluginCost:
    """An update is measured against the installed copy, and anything else against doing without it."""
    texts = (
        startup_text(thing, session.client)
        for thing in (*found.contents, *found.instructions)
        if not getattr(thing, "skip", None)
    )
    tokens = sum(estimate_tokens(text, session.model.characters_per_token) for text in texts)
    added = [each for each in with_workflows(found.skills, found.workflows) if not each.skip]
    names, plugins = {each.name for each in added}, {plugin.name for plugin in found.plugins}
    present = [entry.skill for entry in session.listing.entries if entry.skill]
    others = [each for each in present if each.name not in names and each.origin.plugin not in plugins]
    before = session.listing if is_update else _listing(others, session)
    after = _listing(sorted([*others, *added], key=_turn), session)
    had = {entry.name for entry in before.entries if entry.state is State.LISTED}
    bare = [entry.name for entry in after.entries if entry.held is Held.BUDGET]
    displaced = tuple(name for name in bare if name in had and name not in names)
    return PluginCost(tokens, displaced, tuple(name for name in bare if name in names))


def _turn(entry: Skill | Workflow) -> int:
    """Among skills that are used equally often, the earlier keep their description."""
    if isinstance(entry, Workflow):
        return 1
    return 0 if not entry.origin.plugin else 2 if entry.kind == "command" else 3


def _listing(skills: list[Skill | Workflow], session: Session) -> Listing:
    usage, now = as_mapping(session.state.get("skillUsage")), session.launch.machine.now
    return build_listing(skills, session.settings, session.model, usage, now, session.client)
