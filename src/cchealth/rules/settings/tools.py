"""Tool names in agents, skills and settings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit, Replace
from cchealth.changes.frontmatter_edits import value_span
from cchealth.changes.json_edits import set_value
from cchealth.model.components import Agent, Skill
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.runtime.names import server_prefix
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.permission_rules import split_rule
from cchealth.syntax.scalars import as_list, as_mapping, as_tools
from cchealth.syntax.source import KeyPath, Place, Span
from cchealth.syntax.spelling import near_miss
from cchealth.syntax.wording import named


class ToolRule(NamedTuple):
    """One `Tool` or `Tool(specifier)`. `effect` is allow, ask, deny, or `give` in an agent's `tools`."""

    text: str
    effect: str
    document: JsonDocument | Document
    key: KeyPath

    @property
    def name(self) -> str:
        return split_rule(self.text).tool

    @property
    def specifier(self) -> str | None:
        return split_rule(self.text).specifier

    @property
    def place(self) -> Place:
        return self.document.place(*self.key)


def tool_rules(subject: Skill | Agent | SettingsFile) -> list[ToolRule]:
    if isinstance(subject, SettingsFile):
        permissions = as_mapping(subject.values.get("permissions"))
        return [
            ToolRule(text, effect, subject.document, ("permissions", effect, index))
            for effect in ("allow", "ask", "deny")
            for index, text in enumerate(as_list(permissions.get(effect)))
            if isinstance(text, str)
        ]
    fields = subject.document.fields
    return [
        ToolRule(text, effect, subject.document, (key,))
        for key, effect in (_AGENT_KEYS if isinstance(subject, Agent) else _SKILL_KEYS)
        if key in fields
        for text in as_tools(fields[key])
    ]


_AGENT_KEYS = (("tools", "give"), ("disallowedTools", "deny"))
_SKILL_KEYS = (("allowed-tools", "allow"), ("disallowed-tools", "deny"))
_LOSSES = {
    "give": "the agent goes without",
    "allow": "that entry approves nothing",
    "ask": "that entry asks about nothing",
    "deny": "that entry denies nothing",
}


def _known_tools(context: Context) -> frozenset[str]:
    return context.once("tools", lambda: context.client.tools.names | context.options.known_tools)


def meant_tool(name: str, context: Context) -> str | None:
    """The tool that this name just misses."""
    known = _known_tools(context)
    if name in known:
        return None
    meant = context.once(("tool", name), lambda: near_miss(name, known))
    return None if meant in context.client.tools.former else meant


@rule("unknown-tool", Severity.WARNING, docs="tools-reference", fixes=True)
def unknown_tool(subject: Skill | Agent | SettingsFile, context: Context) -> Iterator[Problem]:
    """Tool names are exact, and one that is misspelt grants and denies nothing.

    Only a near miss is a warning, or a server's tool without its `mcp__` prefix.
    A name that this version merely doesn't know is advice,
    and `known.tools` in the configuration silences it.

    Bad `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        tools: Read, grep
        ---
        Taste it.
    Good `.claude/agents/taster.md`:
        ---
        name: taster
        description: Tastes tea
        tools: Read, Grep
        ---
        Taste it.
    """
    fields: dict[KeyPath, list[ToolRule]] = {}
    for entry in tool_rules(subject):
        is_known = entry.name.rstrip() in _known_tools(context)
        if not is_known and "*" not in entry.name and not entry.name.startswith("mcp__"):
            fields.setdefault(entry.key, []).append(entry)
    for entries in fields.values():
        first = entries[0]
        meant = {entry.name: right for entry in entries if (right := meant_tool(entry.name, context))}
        others = [e.name for e in entries if e.name not in meant and re.fullmatch(r"[\w./:-]{1,60}", e.name)]
        if meant:
            text = f"The client has no tool {named(meant, 'or')}, so {_LOSSES[first.effect]}"
            text += f" {'them' if len(meant) > 1 else 'it'}." if first.effect == "give" else "."
            cure = f"Write {named(meant.values())}."
            yield Problem(first.place, text, cure, _respelt(first, meant), tools=tuple(meant))
        if served := {name: full for name in others if (full := _as_servers_tool(name, context))}:
            text = f"The server's prefix is missing from {named(served)}, so {_LOSSES[first.effect]}"
            text += f" {'them' if len(served) > 1 else 'it'}." if first.effect == "give" else "."
            yield Problem(first.place, text, f"Write {named(served.values())}.", tools=tuple(served))
        if unknown := tuple(dict.fromkeys(name for name in others if name not in served)):
            text = f"This version of the client has no tool {named(unknown, 'or')}."
            cure = "An MCP tool is written `mcp__server__tool`. List a newer tool under `known.tools`."
            yield Problem(first.place, text, cure, severity=Severity.INFO, tools=unknown)


def _as_servers_tool(name: str, context: Context) -> str | None:
    """The full name, where this one starts like that of a server here."""
    for server in context.inventory.servers:
        own = str(server.key[-1])
        if name == own:
            return server_prefix(server.name) + "*"
        if tool := re.fullmatch(rf"{re.escape(own)}(?:__|[.:/])(.+)", name):
            return server_prefix(server.name) + tool[1]
        if name.islower() and re.split("[_-]", name)[0] == re.split("[_-]", own)[0] != name:
            return server_prefix(server.name) + name
    return None


def _respelt(entry: ToolRule, meant: dict[str, str]) -> Edit | None:
    document, title = entry.document, "Correct the tool's name"
    if isinstance(document, JsonDocument):
        if entry.effect == "allow" and entry.specifier in (None, "*"):
            return None  # It would approve every use of the tool, which is for a person to decide.
        return Edit(
            title, (set_value(document, entry.key, meant[entry.name] + entry.text[len(entry.name) :]),)
        )
    start, end = value_span(document, str(entry.key[0]))
    words = re.finditer(r"""\([^)]*\)?|#.*|[^\s,("'\[\]]+""", document.source.text[start:end])
    steps = tuple(
        Replace(document.path, Span(start + word.start(), start + word.end()), meant[word[0]])
        for word in words
        if word[0] in meant
    )
    return Edit(title, steps) if steps else None
