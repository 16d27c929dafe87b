"""Permission rules that the client drops, or that can never apply."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit
from cchealth.changes.json_edits import set_value
from cchealth.client.tools import ToolFacts
from cchealth.files.gitignore import is_ignored
from cchealth.model.components import Skill
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.rules.settings.tools import ToolRule, tool_rules
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import spelled

_DOCS = "permissions#permission-rule-syntax"
_SYSTEM_FOLDERS = ("Users", "home", "etc", "tmp", "var", "usr", "opt", "root", "private", "mnt", "proc")
_SHELL_TOOLS = ("Bash", "PowerShell")


class _Defect(NamedTuple):
    problem: str
    cure: str
    mended: str | None = None


@rule("invalid-permission", Severity.ERROR, docs=_DOCS, fixes=True)
def invalid_permission(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """The client drops a malformed permission rule and keeps the rest.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["WebFetch(https://example.invalid)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["WebFetch(domain:example.invalid)"]}}
    """
    for entry in tool_rules(settings):
        if flaw := _malformed(entry, context.client.tools):
            text = f"`{spelled(entry.key)}` {flaw.problem}, so the client drops this rule."
            yield Problem(entry.place, text, flaw.cure, _edit(entry, flaw), key=entry.key, tool=entry.name)


def _malformed(entry: ToolRule, tools: ToolFacts) -> _Defect | None:
    name, specifier = entry.name, entry.specifier
    if entry.effect == "allow" and "*" in name and not re.match(r"mcp__[^*]+__", name):
        return _Defect("has a wildcard for the tool", "Name each tool, or one server as `mcp__server__*`.")
    if specifier is None:
        is_open = "(" in entry.text
        return _Defect("doesn't end at a closing bracket", "Write `Tool(specifier)`.") if is_open else None
    if not specifier:
        return _Defect("has empty brackets", "Fill them in, or remove them to mean every use.")
    if name.startswith("mcp__") and specifier != "*" and (entry.effect == "allow" or ":" not in specifier):
        return _Defect("gives an MCP tool a specifier", "Remove the brackets.")
    if name == "WebFetch" and specifier != "*" and not re.match(r"\w+:(?!//)", specifier):
        host = re.fullmatch(r"(?:https?://)?([\w*.-]+)/?\**", specifier)
        return _Defect(
            "names no `domain:`", "Write `WebFetch(domain:host)`.", host and f"WebFetch(domain:{host[1]})"
        )
    if name == "WebSearch" and specifier != "*" and ("*" in specifier or "?" in specifier):
        return _Defect("gives `WebSearch` a wildcard", "Write `WebSearch` alone.")
    if name == "Bash" and specifier == ":*":
        return _Defect("has no command before `:*`", "Name a command, or write `Bash` alone.")
    if name in tools.path_tools and specifier.endswith(":*") and not specifier.startswith("file_path:"):
        return _Defect("uses `:*`, which is only for commands", "Use `*` or `**` in a path.")
    return None


@rule("permission-never-matches", Severity.WARNING, docs=_DOCS, fixes=True)
def permission_never_matches(subject: SettingsFile | Skill, context: Context) -> Iterator[Problem]:
    """A rule is well-formed, but no tool call can match it.

    Paths are checked against `Read` and `Edit` rules only, and an absolute one starts with two slashes.
    In a command, `:*` works only at the end and with no other `*`.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["Write(.env)", "Read(/etc/shadow)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Edit(.env)", "Read(//etc/shadow)"]}}
    """
    entries, tools = tool_rules(subject), context.client.tools
    written = {(entry.effect, entry.text) for entry in entries}
    for entry in entries:
        if not entry.specifier or (isinstance(subject, SettingsFile) and _malformed(entry, tools)):
            continue
        name, specifier = entry.name, entry.specifier
        if flaw := _unmatchable(name, specifier, tools) or _single_slash(
            name, specifier, subject.origin.root, context
        ):
            where = (
                f"`{spelled(entry.key)}`"
                if isinstance(subject, SettingsFile)
                else f"A rule in `{entry.key[0]}`"
            )
            is_covered = (entry.effect, flaw.mended) in written or (entry.effect, name) in written
            if is_covered:
                text = f"{where} {flaw.problem}, but another rule does its job."
                yield Problem(entry.place, text, "Remove it.", None, Severity.INFO, key=entry.key, tool=name)
            else:
                text = f"{where} {flaw.problem}, so it {_VERBS[entry.effect]} nothing that was meant."
                yield Problem(entry.place, text, flaw.cure, _edit(entry, flaw), key=entry.key, tool=name)


_VERBS = {"allow": "allows", "ask": "asks about", "deny": "denies"}


def _unmatchable(name: str, specifier: str, tools: ToolFacts) -> _Defect | None:
    if name != name.rstrip() and name.rstrip() in tools.names:
        return _Defect("has a space before its bracket", "Remove the space.", f"{name.rstrip()}({specifier})")
    if (owner := tools.path_rule_owners.get(name)) and specifier != "*":
        problem = f"gives `{name}` a path, which the client never consults"
        return _Defect(problem, f"Write `{owner}(…)`, which covers `{name}`.", f"{owner}({specifier})")
    if (
        (field := tools.main_fields.get(name))
        and specifier.startswith(f"{field}:")
        and specifier != f"{field}:*"
    ):
        mended = f"{name}({specifier.removeprefix(field + ':').lstrip()})"
        problem = f"names the field `{field}`, which is read as plain text"
        return _Defect(problem, f"Remove `{field}:`.", mended)
    if name in _SHELL_TOOLS and ":*" in specifier:
        if re.search(r":\*, ?\w", specifier):
            return _Defect("lists several commands in one bracket", f"Write one `{name}(…)` for each.")
        if specifier.endswith(":*") and "*" in specifier[:-2]:
            return _Defect("ends in `:*`, which makes its other `*` plain text", "End it with ` *` instead.")
        if re.match(r"[\w-]+:\*.", specifier):
            return _Defect(
                "has `:*` before its end, where the colon is plain text", "Write a space for the colon."
            )
    return None


def _single_slash(name: str, specifier: str, root: str, context: Context) -> _Defect | None:
    if name not in context.client.tools.path_tools or not specifier.startswith("/"):
        return None
    top = specifier.split("/")[1]
    # A project may well make its own `tmp` or `var` later.
    is_own = top in ("tmp", "var", "private") and is_ignored(
        context.files, os.path.join(root, top, "x"), root
    )
    if top not in _SYSTEM_FOLDERS or is_own or context.files.exists(os.path.join(root, top)):
        return None
    problem = "starts with one slash, which is not the root of the disk"
    return _Defect(problem, "Start an absolute path with `//`.", f"{name}(/{specifier})")


def _edit(entry: ToolRule, flaw: _Defect) -> Edit | None:
    """A mended allow rule could grant more than was meant, so that is left to a person."""
    if flaw.mended and entry.effect != "allow" and isinstance(entry.document, JsonDocument):
        return Edit("Correct the rule", (set_value(entry.document, entry.key, flaw.mended),))
    return None


@rule("permission-hidden", Severity.WARNING, docs="permissions#manage-permissions")
def permission_hidden(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """Deny beats ask and ask beats allow, however specific the allow is. There are no exceptions to a deny.

    Where the stronger rule is in another file, it may be deliberate, and this is advice.

    Bad `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(git status)"], "deny": ["Bash(git *)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(git status)"], "deny": ["Bash(git push *)"]}}
    """
    tools = context.client.tools
    stronger: dict[str, list[tuple[SettingsFile, ToolRule]]] = {}
    for file in (
        settings,
        *(other for other in context.inventory.settings if other is not settings and not other.skip),
    ):
        for entry in tool_rules(file):
            if entry.effect != "allow" and not _malformed(entry, tools):
                stronger.setdefault(_subject(entry, tools), []).append((file, entry))
    for allow in tool_rules(settings):
        if (
            allow.effect != "allow"
            or (allow.name in tools.path_rule_owners and allow.specifier)
            or _malformed(allow, tools)
        ):
            continue
        server = "__".join(allow.name.split("__")[:2])
        rivals = (
            pair
            for tool in dict.fromkeys((_subject(allow, tools), _tool(allow, tools), server, "*"))
            for pair in stronger.get(tool, ())
        )
        if found := next((pair for pair in rivals if _covers(pair[1], allow, tools)), None):
            file, rival = found
            where = "" if file is settings else f" in the {file.origin.scope} settings"
            text = (
                f"`{spelled(allow.key)}` has no effect, "
                f"because `{spelled(rival.key)}`{where} covers it and wins."
            )
            cure = f"Narrow the {rival.effect} rule, or remove this one."
            severity = Severity.INFO if where else None
            yield Problem(allow.place, text, cure, severity=severity, key=allow.key, rival=rival.key)


def _tool(entry: ToolRule, tools: ToolFacts) -> str:
    return tools.aliases.get(entry.name, entry.name.removesuffix("__*"))


def _subject(entry: ToolRule, tools: ToolFacts) -> str:
    """The tool with a command's first word, so that long lists aren't compared pair by pair."""
    program = entry.name in _SHELL_TOOLS and re.match(r"([^ :*]++)(?:[ :]|$)", entry.specifier or "")
    return f"{entry.name} {program[1]}" if program else _tool(entry, tools)


def _covers(rival: ToolRule, allow: ToolRule, tools: ToolFacts) -> bool:
    wide, narrow = rival.specifier, allow.specifier
    if wide in (None, "*", narrow):
        return True
    if wide is None or narrow is None:
        return False
    if allow.name in _SHELL_TOOLS:
        wide, narrow = (text[:-2] + " *" if text.endswith(":*") else text for text in (wide, narrow))
        return wide.endswith("*") and "*" not in wide[:-1] and (narrow + " ").startswith(wide[:-1])
    wide, narrow = wide.removeprefix("./"), narrow.removeprefix("./")
    return allow.name in tools.path_tools and wide.endswith("/**") and narrow.startswith(wide[:-2])
