"""Allow, ask or deny: the client's answer to a tool call, before any hook has its say."""

import re
from functools import lru_cache
from typing import NamedTuple

from cchealth.model.components import Skill
from cchealth.model.session import Held
from cchealth.runtime.commands import CommandRules
from cchealth.runtime.names import host_of, named_rule, server_prefix
from cchealth.runtime.paths import PathRules
from cchealth.runtime.policy import Policy
from cchealth.runtime.rules import PermissionRule
from cchealth.runtime.rulings import Decision, Ruling, ToolCall, by_rule
from cchealth.syntax.permission_rules import wildcard_matches
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.shell_call import ShellCall


class Decided(NamedTuple):
    ruling: Ruling
    reaches_hooks: bool = True
    """False where the client refuses the call before it runs them."""
    reaches_managed_hooks: bool = True
    """An administrator's hooks see every call of a tool that exists."""


class Decider:
    def __init__(self, policy: Policy) -> None:
        self.policy, self.rules, self.facts = policy, policy.rules, policy.client.permissions
        self.paths = PathRules(policy)
        self._commands = CommandRules(policy, self.paths)
        self._skills = {entry.name: entry for entry in policy.session.listing.entries}
        self._on_field = lru_cache(maxsize=None)(self.rules.on_field)

    def decide(self, call: ToolCall) -> Decided:
        if absence := self._absence(call.tool):
            return Decided(absence, reaches_hooks=False, reaches_managed_hooks=False)
        if refusal := self._refusal(call):
            return Decided(refusal, reaches_hooks=False)
        if rule := self._on_input("deny", call):
            return Decided(by_rule(rule))
        ruling = self._by_tool(call)
        rule = self._on_tool("ask", call.tool) or self._on_input("ask", call)
        if rule and ruling.decision is not Decision.DENY:
            ruling = by_rule(rule)._replace(parts=ruling.parts)
        return Decided(self._in_mode(ruling))

    def subject(self, call: ToolCall) -> str:
        """The command, path, address or name."""
        return as_text(call.input.get(self.facts.subjects.get(call.tool, "")))

    def path(self, call: ToolCall) -> str | None:
        is_on_file = call.tool in self.facts.reading_tools or call.tool in self.facts.editing_tools
        return self.policy.absolute(self.subject(call)) if is_on_file else None

    def shell(self, call: ToolCall) -> ShellCall | None:
        if call.tool not in self.facts.shell_tools:
            return None
        return _shell_call(self.subject(call), self.policy.client.programs.known_variables)

    def _in_mode(self, ruling: Ruling) -> Ruling:
        """What the mode makes of a prompt."""
        mode, decision, reason = self.policy.mode.name, ruling.decision, ruling.reason
        if mode == "dontAsk" and decision is Decision.ASK:
            decision, reason = Decision.DENY, f"{reason} `dontAsk` denies whatever would prompt."
        elif ruling.rule or decision is not Decision.ASK:
            return ruling
        elif mode == "auto":
            decision, reason = Decision.UNKNOWN, f"{reason} In auto mode a classifier then decides."
        elif mode == "bypassPermissions" and ruling.protected:
            decision, reason = Decision.UNKNOWN, f"{reason} What `{mode}` does then isn't recorded."
        elif mode == "bypassPermissions":
            decision, reason = Decision.ALLOW, f"`{mode}` approves whatever no rule denies or asks about."
        return ruling._replace(decision=decision, reason=reason)

    def _absence(self, tool: str) -> Ruling | None:
        if rule := self._on_tool("deny", tool):
            return by_rule(rule, "the whole tool, so the model isn't offered it")
        if tool in self.facts.in_place_of_bash and not self.rules.whole("deny", "Bash"):
            return Ruling(
                Decision.DENY, f"The client offers `{tool}` only without Bash, and searches with that."
            )
        if tool in self.policy.client.tools.former:
            return Ruling(Decision.DENY, f"The client no longer has `{tool}`.")
        return None

    def _refusal(self, call: ToolCall) -> Ruling | None:
        tool = call.tool
        if tool == "Skill":
            entry = self._skills.get(self.subject(call).removeprefix("/"))
            is_manual = entry and entry.held is Held.MANUAL_ONLY
            return Ruling(Decision.DENY, "Only the user can start this skill.") if is_manual else None
        if (path := self.path(call)) and tool not in self.facts.in_place_of_bash:
            return self._denied_file(tool, path)
        return None

    def _denied_file(self, tool: str, path: str) -> Ruling | None:
        if tool in ("Edit", "Write") and (rule := self.paths.restriction("deny", "Edit", path)):
            return by_rule(rule)
        rule = self.rules.whole("deny", "Read") or self.paths.restriction("deny", "Read", path)
        if rule and tool != "NotebookEdit":
            return by_rule(rule, "it" if tool == "Read" else "reading it, and so changing it too")
        return None

    def _on_tool(self, effect: str, tool: str) -> PermissionRule | None:
        """A rule on `Bash` holds for each tool that runs a command."""
        also = self.rules.whole(effect, "Bash") if tool in self.facts.shell_tools else None
        return self.rules.whole(effect, tool) or also

    def _on_input(self, effect: str, call: ToolCall) -> PermissionRule | None:
        """`Tool(field:value)`, for any field but the tool's main one."""
        for field, value in call.input.items():
            if field != self.facts.subjects.get(call.tool) or call.tool == "Agent":
                for rule in self._on_field(field):
                    wanted = (rule.specifier or "").partition(":")[2].strip()
                    if (
                        rule.effect == effect
                        and rule.names(call.tool)
                        and wildcard_matches(wanted, as_text(value))
                    ):
                        return rule
        return None

    def _by_tool(self, call: ToolCall) -> Ruling:
        tool, subject = call.tool, self.subject(call)
        if shell := self.shell(call):
            return self._in_sandbox(self._commands.ruling(shell))
        if path := self.path(call):
            return (
                self.paths.read(path, tool)
                if tool in self.facts.reading_tools
                else self.paths.edit(path, tool)
            )
        if tool == "Skill":
            return self._skill(subject.removeprefix("/"))
        if tool == "Agent":
            return self._agent(subject or self.facts.default_agent)
        if tool == "WebFetch":
            return self._fetch(host_of(subject))
        if tool.startswith("mcp__"):
            return self._server_tool(tool)
        if rule := self.rules.whole("allow", tool):
            return by_rule(rule)
        if tool in self.facts.never_prompt:
            return Ruling(Decision.ALLOW, f"`{tool}` needs no approval.")
        if tool == "WebSearch":
            return Ruling(Decision.ASK, "No rule allows it.")
        return Ruling(Decision.UNKNOWN, f"What the client does with `{tool}` isn't recorded.")

    def _in_sandbox(self, ruling: Ruling) -> Ruling:
        sandbox = as_mapping(self.policy.session.settings.values.get("sandbox"))
        approves = sandbox.get("enabled") and sandbox.get("autoAllowBashIfSandboxed", True)
        if not approves or ruling.decision is not Decision.ASK or ruling.rule:
            return ruling
        reason = f"{ruling.reason} But the sandbox approves a command that can run inside it."
        return ruling._replace(decision=Decision.UNKNOWN, reason=reason)

    def _skill(self, name: str) -> Ruling:
        """The client doesn't consult an ask rule that names a skill."""
        if rule := named_rule(self.rules, "deny", "Skill", name):
            return by_rule(rule)
        if not (entry := self._skills.get(name)):
            return Ruling(Decision.UNKNOWN, f"No skill that loads here is named `{name}`.")
        if rule := self.rules.whole("allow", "Skill") or named_rule(self.rules, "allow", "Skill", name):
            return by_rule(rule)
        fields = entry.skill.document.fields if isinstance(entry.skill, Skill) else {}
        if field := next((field for field in self.facts.guarded_skill_fields if fields.get(field)), None):
            return Ruling(Decision.ASK, f"The skill has `{field}`, and no rule allows it.")
        if not entry.skill and name in self.facts.guarded_skills:
            return Ruling(Decision.ASK, "This bundled skill needs approval, and no rule allows it.")
        if not entry.skill and name not in self.facts.open_skills:
            return Ruling(Decision.UNKNOWN, "Whether this bundled skill needs approval isn't recorded.")
        return Ruling(Decision.ALLOW, "A skill that grants no tools and has no hooks needs no approval.")

    def _agent(self, name: str) -> Ruling:
        """Nor one that names an agent."""
        if rule := named_rule(self.rules, "deny", "Agent", name):
            return by_rule(rule)
        agents = {agent.name for agent in self.policy.session.inventory.agents if not agent.skip}
        if name not in agents and name not in self.policy.client.fields.built_in_agents:
            return Ruling(Decision.UNKNOWN, f"No agent that loads here is named `{name}`.")
        if self.policy.mode.name == "auto":
            return Ruling(Decision.UNKNOWN, "In auto mode a classifier decides whether an agent starts.")
        return Ruling(Decision.ALLOW, "Starting an agent needs no approval. Each of its calls is checked.")

    def _fetch(self, host: str) -> Ruling:
        for effect in ("deny", "ask", "allow"):
            if rule := named_rule(self.rules, effect, "WebFetch", host):
                return by_rule(rule)
        if rule := self.rules.whole("allow", "WebFetch"):
            return by_rule(rule)
        reason = "No rule allows this host. The client makes an exception for some documentation sites."
        return Ruling(Decision.ASK, reason)

    def _server_tool(self, tool: str) -> Ruling:
        servers = (server for server in self.policy.session.inventory.servers if not server.skip)
        if not any(tool.startswith(server_prefix(server.name)) for server in servers):
            name = re.sub(r"^mcp__|__.*", "", tool)
            note = f" No settings file here adds the server `{name}`, so this holds only if it is connected."
        else:
            note = ""
        if self.policy.mode.name == "plan":
            return Ruling(Decision.ASK, f"Plan mode asks before it uses a server's tool.{note}")
        ruling = by_rule(rule) if (rule := self.rules.whole("allow", tool)) else None
        ruling = ruling or Ruling(Decision.ASK, "No rule allows it.")
        return ruling._replace(reason=ruling.reason + note)


_shell_call = lru_cache(maxsize=16)(ShellCall)
