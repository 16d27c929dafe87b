"""The deny rule, if any, that keeps the model from a skill, an agent or a server."""

from cchealth.model.session import Session
from cchealth.runtime.names import server_denial, tool_denial
from cchealth.runtime.rules import RuleIndex, rules_of
from cchealth.syntax.source import Place

_TOOLS = {"skill": ("Skill",), "command": ("Skill",), "workflow": ("Skill", "Workflow"), "agent": ("Agent",)}


def denial(session: Session, kind: str, name: str) -> tuple[str, Place] | None:
    files = reversed(session.settings.permission_files)
    rules = RuleIndex(rule for file in files for rule in rules_of(file, session.client))
    if kind == "mcp":
        rule = server_denial(rules, name)
    else:
        rule = next(filter(None, (tool_denial(rules, tool, name) for tool in _TOOLS.get(kind, ()))), None)
    return (rule.text, rule.place) if rule else None
