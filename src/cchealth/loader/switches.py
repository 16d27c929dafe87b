"""Settings and variables that turn whole kinds of component off."""

from cchealth.client.value import Client
from cchealth.model.components import Item, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.session import Launch
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_list, as_mapping
from cchealth.syntax.source import Place

_PERSONAL = {Scope.USER, Scope.PROJECT, Scope.LOCAL, Scope.ADDED}
_UNMANAGED = _PERSONAL | {Scope.PLUGIN}


def bare_mode(settings: Settings, client: Client) -> str | None:
    """The variable, if any, under which the client looks for no customisation at all."""
    return next((name for name in client.settings.bare_mode_variables if settings.switch(name)), None)


def apply_switches(found: Inventory, launch: Launch, settings: Settings) -> None:
    managed = {
        k: v for file in settings.files if file.origin.scope is Scope.MANAGED for k, v in file.values.items()
    }

    def skip(kind: str, *key: str) -> Skip:
        place = settings.place(*key) or settings.place("env", *key) or Place(launch.project)
        return Skip(place, kind, Cause.DISABLED, f"Turned off by `{'.'.join(key)}`.", "Remove that setting.")

    def off(items: list[Item], scopes: set[Scope], kind: str, switch: str) -> list[Item]:
        return [
            i._replace(skip=skip(kind, switch)) if i.origin.scope in scopes and not i.skip else i
            for i in items
        ]

    if variable := bare_mode(settings, launch.client):
        # Plugins are still registered, though nothing of theirs loads.
        hooks = found.hook_configs
        found.change_contents(lambda items: off(items, set(Scope), "settings", variable))
        if variable == "CLAUDE_CODE_SAFE_MODE":
            found.hook_configs = off(hooks, _UNMANAGED, "settings", variable)
    if settings.values.get("disableAllHooks"):
        scopes = set(Scope) if managed.get("disableAllHooks") else _UNMANAGED
        found.hook_configs = off(found.hook_configs, scopes, "hook", "disableAllHooks")
    if managed.get("allowManagedHooksOnly"):
        found.hook_configs = off(found.hook_configs, _UNMANAGED, "hook", "allowManagedHooksOnly")

    policy = "strictPluginOnlyCustomization"
    locked = (
        ["skills", "agents", "hooks", "mcp"] if managed.get(policy) is True else as_list(managed.get(policy))
    )
    if "skills" in locked:
        commands = [skill for skill in found.skills if skill.kind == "command"]
        lost = {skill.path: skill for skill in off(commands, {Scope.MANAGED}, "skill", policy) if skill.skip}
        found.skills = off([lost.get(s.path, s) for s in found.skills], _PERSONAL, "skill", policy)
    if "agents" in locked:
        found.agents = off(found.agents, _PERSONAL, "agent", policy)
    if "hooks" in locked:
        found.hook_configs = off(found.hook_configs, _PERSONAL, "hook", policy)
    if "mcp" in locked:
        found.servers = off(found.servers, _PERSONAL, "mcp", policy)

    denied = as_list(as_mapping(settings.values.get("permissions")).get("deny"))
    if "Skill" in denied:
        found.skills = [s._replace(skip=s.skip or skip("skill", "permissions", "deny")) for s in found.skills]
    for index, agent in enumerate(found.agents):
        rules = ("Agent", "Task", f"Agent({agent.name})", f"Task({agent.name})")
        if not agent.skip and any(rule in denied for rule in rules):
            found.agents[index] = agent._replace(
                skip=skip("agent", "permissions", "deny")._replace(name=agent.name)
            )
