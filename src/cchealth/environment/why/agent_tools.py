"""The tools that an agent really gets, which can be fewer than its `tools` names."""

from collections.abc import Iterator

from cchealth.environment.why.results import Stage, StepOutcome, TraceStep
from cchealth.environment.why.skills import passed, stopped
from cchealth.loader.denials import session_denials
from cchealth.model.components import Agent, server_key
from cchealth.model.session import Session
from cchealth.syntax.permission_rules import split_rule, wildcard_matches
from cchealth.syntax.redaction import shown_rule
from cchealth.syntax.scalars import as_list, as_mapping
from cchealth.syntax.wording import listed, named

_ALL = 100
_CAN = "The model can hand work to it."


def agent_steps(session: Session, agent: Agent) -> Iterator[TraceStep]:
    tools = AgentTools(session, agent)
    if not agent.tools:
        taken = [shown_rule(name) for name in sorted(session.client.tools.current) if tools.taken_away(name)]
        taken += [shown_rule(name) for name in tools.disallowed if name.startswith("mcp__")]
        but = f", but for {listed(taken, most=_ALL)}" if taken else ""
        yield passed(Stage.LISTED, f"{_CAN} It gets every tool that a subagent can have{but}.")
        return
    lost: dict[str, list[str]] = {}
    sure: list[str] = []
    maybe: list[str] = []
    for name in tools.asked:
        if reason := tools.why_not(name):
            lost.setdefault(reason, []).append(shown_rule(name))
        else:
            (maybe if name in session.client.tools.not_in_every_session else sure).append(shown_rule(name))
    place = agent.document.place("tools")
    if sure or maybe:
        text = f"{_CAN} It gets {listed(sure, most=_ALL)}." if sure else _CAN
        text += f" Only some sessions have {listed(maybe, most=_ALL)}." if maybe else ""
        yield passed(Stage.LISTED, text)
    else:
        text = "None of its tools is left, so the client refuses to start it."
        yield stopped(Stage.LISTED, "no-tools", text, "Name tools that it can have.", place)
    for reason, names in lost.items():
        text = f"It goes without {named(names)}: {reason}."
        yield TraceStep(Stage.LISTED, StepOutcome.CAUTION, text, "tool-not-given", "", *place[:2])


class AgentTools:
    def __init__(self, session: Session, agent: Agent) -> None:
        self.facts, self.fields = session.client.tools, agent.document.fields
        self.asked = list(dict.fromkeys(map(self._name, agent.tools or ())))
        # Disallowing `Bash(rm *)` removes the whole tool.
        self.disallowed = list(map(self._name, agent.disallowed_tools))
        self.denials = session_denials(session.launch, session.settings)
        servers = [server.name for server in session.inventory.servers if not server.skip]
        servers += [name for item in as_list(self.fields.get("mcpServers")) for name in as_mapping(item)]
        self.servers = [f"mcp__{server_key(str(name))}" for name in servers]

    def taken_away(self, name: str) -> str | None:
        server = name.rpartition("__")[0] if name.count("__") > 1 else name
        if any(wildcard_matches(entry, name) or entry == server for entry in self.disallowed):
            return "`disallowedTools` takes that away"
        if self.denials.of_tool(name) or self.denials.of_tool(server):
            return "a deny rule in the settings takes that away"
        return None

    def why_not(self, name: str) -> str | None:
        if reason := self.taken_away(name):
            return reason
        if name.startswith("mcp__"):
            return None if self._has_server(name) else "no server of that name loads here"
        if name not in self.facts.current:
            return "the client has no such tool"
        is_planning = name == "ExitPlanMode" and self.fields.get("permissionMode") == "plan"
        if name in self.facts.not_for_agents and not is_planning:
            return "no subagent gets that"
        if name in self.facts.not_in_background and self.fields.get("background") in (True, "true"):
            return "no background agent gets that"
        if name in self.facts.left_to_bash and "Bash" in self.asked and not self.taken_away("Bash"):
            return "on Linux and macOS, an agent that has Bash searches with that"
        return None

    def _has_server(self, tool: str) -> bool:
        """Connectors from claude.ai and the editor's server are not on disk."""
        server = "__".join(tool.split("__")[:2])
        is_unseen = server.startswith(("mcp__claude_ai_", "mcp__claude-in-chrome")) or server == "mcp__ide"
        return is_unseen or any(wildcard_matches(server, known) for known in self.servers)

    def _name(self, entry: str) -> str:
        tool = split_rule(entry).tool
        return self.facts.aliases.get(tool, tool)
