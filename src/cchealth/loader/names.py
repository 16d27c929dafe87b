"""The names of components: a plugin's prefix, and names that the client refuses."""

import re

from cchealth.client.value import Client
from cchealth.model.components import Agent, Origin, Skill, Workflow
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.invisible import visible
from cchealth.syntax.scalars import code_units
from cchealth.syntax.source import Place

_BRACKET_OR_ODD_SPACE = re.compile(r"[<>]|[^\S ]")


def qualified(origin: Origin, name: str) -> str:
    return f"{origin.plugin}:{name}" if origin.plugin else name


def name_refusal(item: Skill | Workflow | Agent, place: Place, client: Client) -> Skip | None:
    names = [item.name, item.label] if isinstance(item, Skill) else [item.name]
    reserved, longest = client.fields.synced_skills_prefix, client.limits.agent_name_characters
    if not item.origin.plugin and any(name.lower().partition(":")[0] == reserved for name in names):
        problem = f"The name `{reserved}` is reserved for skills from claude.ai"
    elif not (item.origin.plugin or isinstance(item, Skill)):
        return None
    elif code_units(item.name) > longest:
        problem = f"The name is longer than {longest} characters"
    elif visible(item.name) != item.name or _BRACKET_OR_ODD_SPACE.search(item.name):
        problem = "The name has `<`, `>` or a hidden character"
    else:
        return None
    reason = f"{problem}, so this {item.kind} doesn't load."
    return Skip(place, item.kind, Cause.REFUSED_NAME, reason, "Rename it.", item.name)
