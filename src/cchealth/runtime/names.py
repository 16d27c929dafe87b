"""Rules that go by a name: a skill's, an agent's, a host's or a server's."""

from cchealth.model.components import server_key
from cchealth.runtime.rules import PermissionRule, RuleIndex
from cchealth.syntax.permission_rules import wildcard_matches


def server_prefix(server: str) -> str:
    """How the names of a server's tools start."""
    return f"mcp__{server_key(server)}__"


def host_of(url: str) -> str:
    from urllib.parse import urlsplit

    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def name_matches(rule: PermissionRule, name: str) -> bool:
    specifier = rule.specifier or "*"
    if rule.tool == "WebFetch":
        return specifier.startswith("domain:") and _host_matches(specifier[7:].lower().rstrip("."), name)
    if rule.tool == "Skill":
        specifier, name = specifier.removeprefix("/"), name.removeprefix("/")
        return name.startswith(specifier[:-2]) if specifier.endswith((":*", " *")) else name == specifier
    return specifier == name


def named_rule(rules: RuleIndex, effect: str, tool: str, name: str) -> PermissionRule | None:
    return next((rule for rule in rules.candidates(effect, tool) if name_matches(rule, name)), None)


def tool_denial(rules: RuleIndex, tool: str, name: str) -> PermissionRule | None:
    """The rule that keeps the model from this skill or agent."""
    return rules.whole("deny", tool) or named_rule(rules, "deny", tool, name)


def server_denial(rules: RuleIndex, server: str) -> PermissionRule | None:
    """The rule that denies all of a server's tools."""
    return rules.whole("deny", server_prefix(server) + "\0")


def _host_matches(pattern: str, host: str) -> bool:
    """Only a leading `*.` stands for more than one label."""
    wanted, labels = pattern.split("."), host.split(".")
    if wanted[0] == "*" and len(labels) > len(wanted):
        labels = labels[-len(wanted) :]
    return len(wanted) == len(labels) and all(map(wildcard_matches, wanted, labels))
