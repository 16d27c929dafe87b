"""Settings and variables that turn whole kinds of component off."""

from collections.abc import Iterator

from cchealth.client.value import Client
from cchealth.loader.denials import Denials
from cchealth.model.components import Item, Origin, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.session import Launch
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_list
from cchealth.syntax.source import Place

_PERSONAL = {Scope.USER, Scope.PROJECT, Scope.LOCAL, Scope.ADDED}
_EVERYONES = set(Scope)
_UNMANAGED = _EVERYONES - {Scope.MANAGED}
_PLUGINS_ONLY = "strictPluginOnlyCustomization"


def bare_mode(settings: Settings, client: Client) -> str | None:
    """The variable, if any, under which the client looks for no customisation at all."""
    return next((name for name in client.settings.bare_mode_variables if settings.switch(name)), None)


def workflows_switch(settings: Settings) -> str | None:
    """The setting or variable, if any, that turns workflows off."""
    switches = {
        "CLAUDE_CODE_DISABLE_WORKFLOWS": settings.switch("CLAUDE_CODE_DISABLE_WORKFLOWS"),
        "disableWorkflows": settings.values.get("disableWorkflows"),
        "enableWorkflows": settings.values.get("enableWorkflows") is False,
    }
    return next((name for name, off in switches.items() if off), None)


def forced_plugins(found: Inventory, settings: Settings) -> set[Origin]:
    """The origins of what the administrator's plugins hold."""
    return {Origin(Scope.PLUGIN, p.root, p.name) for p in found.plugins if settings.forces(p.id)}


def apply_switches(found: Inventory, launch: Launch, settings: Settings) -> None:
    managed, forced = settings.managed, forced_plugins(found, settings)

    def off(items: list[Item], scopes: set[Scope], kind: str, switch: str) -> list[Item]:
        place = settings.place(switch) or settings.place("env", switch) or Place(launch.project)
        skip = Skip(place, kind, Cause.DISABLED, f"Turned off by `{switch}`.", "Remove that setting.")
        spared = set() if Scope.MANAGED in scopes else forced
        return [
            i._replace(skip=skip) if i.origin.scope in scopes and i.origin not in spared and not i.skip else i
            for i in items
        ]

    if variable := bare_mode(settings, launch.client):
        # Plugins are still registered, though nothing of theirs loads.
        hooks = found.hook_configs
        found.change_contents(lambda items: off(items, _EVERYONES, "settings", variable))
        if variable == "CLAUDE_CODE_SAFE_MODE":
            found.hook_configs = off(hooks, _UNMANAGED, "settings", variable)
    if switch := workflows_switch(settings):
        found.workflows = off(found.workflows, _EVERYONES, "workflow", switch)
    if settings.values.get("disableAllHooks"):
        scopes = _EVERYONES if managed.get("disableAllHooks") else _UNMANAGED
        found.hook_configs = off(found.hook_configs, scopes, "hook", "disableAllHooks")
    if managed.get("allowManagedHooksOnly"):
        found.hook_configs = off(found.hook_configs, _UNMANAGED, "hook", "allowManagedHooksOnly")

    policy = managed.get(_PLUGINS_ONLY)
    locked = ["skills", "agents", "hooks", "mcp"] if policy is True else as_list(policy)
    if "skills" in locked:
        commands = [skill for skill in found.skills if skill.kind == "command"]
        lost = {s.path: s for s in off(commands, {Scope.MANAGED}, "skill", _PLUGINS_ONLY) if s.skip}
        found.skills = off([lost.get(s.path, s) for s in found.skills], _PERSONAL, "skill", _PLUGINS_ONLY)
    if "agents" in locked:
        found.agents = off(found.agents, _PERSONAL, "agent", _PLUGINS_ONLY)
    if "hooks" in locked:
        found.hook_configs = off(found.hook_configs, _PERSONAL | {Scope.FLAG}, "hook", _PLUGINS_ONLY)
    if "mcp" in locked:
        found.servers = off(found.servers, _PERSONAL, "mcp", _PLUGINS_ONLY)


def forbidden_flags(launch: Launch, settings: Settings) -> Iterator[Skip]:
    key, variable = "disableSideloadFlags", "CLAUDE_CODE_PLUGIN_DIRS"
    given = {
        "--plugin-dir": launch.plugin_dirs,
        "--agents": launch.agents,
        variable: settings.variables.get(variable),
    }
    for flag in given if settings.managed.get(key) else ():
        if given[flag] and (place := settings.place(key)):
            reason = f"`{key}` forbids `{flag}`, so the client refuses to start."
            yield Skip(place, "settings", Cause.FORBIDDEN_FLAG, reason, f"Start without `{flag}`.", flag)


def listing_switch(launch: Launch, settings: Settings, denials: Denials) -> Skip | None:
    """What, if anything, keeps the whole skill listing from the model."""
    switch, place = "permissions.deny", denials.of_tool("Skill")
    for variable in filter(settings.switch, ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_SIMPLE")):
        switch, place = variable, settings.place("env", variable) or Place(launch.project)
    if not place:
        return None
    return Skip(place, "skill", Cause.DISABLED, f"Turned off by `{switch}`.", "Remove that setting.")


def drop_denied_agents(found: Inventory, denials: Denials) -> None:
    for index, agent in enumerate(found.agents):
        if not agent.skip and (place := denials.of_agent(agent.name)):
            reason = "Turned off by `permissions.deny`."
            skip = Skip(place, "agent", Cause.DISABLED, reason, "Remove that setting.", agent.name)
            found.agents[index] = agent._replace(skip=skip)
