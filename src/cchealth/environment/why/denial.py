"""The deny rule, if any, that keeps the model from a skill, an agent or a server."""

from fnmatch import fnmatchcase

from cchealth.model.components import server_key
from cchealth.model.settings import Settings
from cchealth.syntax.scalars import as_list, as_mapping, as_text
from cchealth.syntax.source import Place

_TOOLS = {
    "skill": ("Skill",),
    "command": ("Skill",),
    "workflow": ("Skill", "Workflow"),
    "agent": ("Agent", "Task"),
}


def denial(settings: Settings, kind: str, name: str) -> tuple[str, Place] | None:
    for file in reversed(settings.permission_files):
        for index, rule in enumerate(as_list(as_mapping(file.values.get("permissions")).get("deny"))):
            if _denies(as_text(rule), kind, name):
                return rule, file.document.place("permissions", "deny", index)
    return None


def _denies(rule: str, kind: str, name: str) -> bool:
    if kind == "mcp":
        prefix = f"mcp__{server_key(name)}"
        return rule == prefix or (rule.endswith("*") and fnmatchcase(f"{prefix}__", rule))
    tool, _, argument = rule.removesuffix(")").partition("(")
    if tool not in _TOOLS.get(kind, ()):
        return False
    pattern = argument.removeprefix("/") or "*"
    return fnmatchcase(name, pattern) or name in (pattern.removesuffix(" *"), pattern.removesuffix(":*"))
