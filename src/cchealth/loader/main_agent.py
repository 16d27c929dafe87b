"""The agent that a session runs as, and what its tools leave on offer."""

from collections.abc import Sequence

from cchealth.client.value import Client
from cchealth.loader.mcp import add_servers
from cchealth.loader.reader import Reader
from cchealth.model.components import Agent, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.session import Launch, MainAgent
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.permission_rules import split_rule
from cchealth.syntax.scalars import as_list, as_text
from cchealth.syntax.source import Place


def choose_main_agent(found: Inventory, launch: Launch, settings: Settings) -> MainAgent | None:
    """A name that matches no agent is passed over in silence."""
    name, place = _asked_for(found, launch, settings)
    if not name:
        return None
    if agent := agent_named(name, [agent for agent in found.agents if not agent.skip]):
        fields = agent.document.fields
        tools = () if fields.get("tools") == [] else agent.tools
        return MainAgent(
            agent.name, agent.path, place, tools, agent.disallowed_tools, as_text(fields.get("model"))
        )
    if name in launch.client.fields.built_in_agents:
        return MainAgent(name, None, place, *launch.client.fields.limited_agents.get(name, (None, (), "")))
    return None


def agent_named(name: str, agents: Sequence[Agent]) -> Agent | None:
    """A plugin's agent also answers to its name without the prefix."""
    exact = next((agent for agent in agents if agent.name == name), None)
    return exact or next((agent for agent in agents if agent.name.endswith(f":{name}")), None)


def without_listing(main: MainAgent | None, client: Client) -> Skip | None:
    if not main or _has_tool(main, "Skill", client):
        return None
    return _skip(main, "skill", "which has no Skill tool, so the model is sent no skill listing", "`Skill`")


def limit_agents(found: Inventory, main: MainAgent, client: Client) -> None:
    """Its tools decide which agents are on offer."""
    specifiers = _specifiers(main.tools or (), "Agent", client)
    named = {name.strip() for text in specifiers for name in text.split(",")} - {"", "*"}
    if not _has_tool(main, "Agent", client):
        lost = _skip(main, "agent", "which has no Agent tool, so the model is offered no agent", "`Agent`")
        found.agents = [item._replace(skip=item.skip or lost) for item in found.agents]
    elif named:
        lost = _skip(main, "agent", "which may hand work only to the agents that it names", "`Agent(name)`")
        found.agents = [a if a.skip or a.name in named else a._replace(skip=lost) for a in found.agents]


def adopt_hooks_and_servers(found: Inventory, reader: Reader, main: MainAgent, *, trusted: bool) -> None:
    """Those in its frontmatter become the session's. A project's agent needs trust for that."""
    for agent in (agent for agent in found.agents if agent.path == main.path and not agent.origin.plugin):
        if trusted or agent.origin.scope not in (Scope.PROJECT, Scope.ADDED):
            found.hook_configs = [c._replace(of_main_agent=c.path == agent.path) for c in found.hook_configs]
            for index, servers in enumerate(as_list(agent.document.fields.get("mcpServers"))):
                add_servers(found, reader, servers, agent.document, ("mcpServers", index), agent.origin)


def _skip(main: MainAgent, kind: str, problem: str, tool: str) -> Skip:
    reason = f"The session runs as the agent `{main.name}`, {problem}."
    return Skip(main.place, kind, Cause.DISABLED, reason, f"Give it {tool}, or start without it.")


def _has_tool(main: MainAgent, tool: str, client: Client) -> bool:
    """Disallowing `Agent(one)` removes the whole tool."""
    is_given = main.tools is None or bool(_specifiers(main.tools, tool, client))
    return is_given and not _specifiers(main.disallowed_tools, tool, client)


def _specifiers(rules: Sequence[str], tool: str, client: Client) -> list[str]:
    """What each mention of a tool has in brackets."""
    split = map(split_rule, rules)
    return [rule.specifier or "" for rule in split if client.tools.aliases.get(rule.tool, rule.tool) == tool]


def _asked_for(found: Inventory, launch: Launch, settings: Settings) -> tuple[str, Place]:
    """The flag beats the settings, which beat the last plugin that names one."""
    if launch.agent:
        return launch.agent, Place(launch.project)
    if place := settings.place("agent"):
        return settings.values.get("agent", ""), place
    asked = [plugin.main_agent for plugin in found.plugins if plugin.main_agent and not plugin.skip]
    return asked[-1] if asked else ("", Place(launch.project))
