"""Permission rules that the client drops, or that can never apply."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit
from cchealth.changes.json_edits import set_value
from cchealth.client.tools import ToolFacts
from cchealth.client.value import Client
from cchealth.files.gitignore import is_ignored
from cchealth.model.components import Skill
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.rules.settings.tools import ToolRule, tool_rules
from cchealth.runtime.coverage import Coverage
from cchealth.runtime.rules import RuleFlaw, malformation
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.permission_rules import command_pattern
from cchealth.syntax.source import spelled

_DOCS = "permissions#permission-rule-syntax"
_SYSTEM_FOLDERS = ("Users", "home", "etc", "tmp", "var", "usr", "opt", "root", "private", "mnt", "proc")
# Outside quotes, which may hold a pattern for some program.
_REGULAR_EXPRESSION = r"^(?:\^\w|\.\*\w+ |\w+\\s[+*]|\.\*\\\.)"
_SHELL_TOOLS = ("Bash", "PowerShell")


@rule("invalid-permission", Severity.ERROR, docs=_DOCS, fixes=True)
def invalid_permission(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """The client drops a malformed permission rule and keeps the rest.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["WebFetch(https://example.invalid)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["WebFetch(domain:example.invalid)"]}}
    """
    for entry in tool_rules(settings):
        if flaw := malformation(entry.text, entry.effect, context.client):
            text = f"`{spelled(entry.key)}` {flaw.problem}, so the client drops this rule."
            yield Problem(entry.place, text, flaw.cure, _edit(entry, flaw), key=entry.key, tool=entry.name)


@rule("permission-never-matches", Severity.WARNING, docs=_DOCS, fixes=True)
def permission_never_matches(subject: SettingsFile | Skill, context: Context) -> Iterator[Problem]:
    """A rule is well-formed, but no tool call can match it.

    Paths are checked against `Read` and `Edit` rules only, and an absolute one starts with two slashes.
    Braces, `..` and `$HOME` are plain text in a path. In a command, `:*` works only at the end and with no
    other `*`.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["Write(.env)", "Read(/etc/shadow)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Edit(.env)", "Read(//etc/shadow)"]}}
    """
    entries, tools = tool_rules(subject), context.client.tools
    written = {(entry.effect, entry.text) for entry in entries}
    for entry in entries:
        if isinstance(subject, SettingsFile) and malformation(entry.text, entry.effect, context.client):
            continue
        name, specifier = entry.name, entry.specifier or ""
        if flaw := (
            _unmatchable(name, specifier, tools)
            or _single_slash(name, specifier, subject.origin.root, context)
            or (isinstance(subject, SettingsFile) and _misread(name, specifier, entry.effect))
            or (entry.effect == "allow" and _never_approved(name, specifier, context.client))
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


def _unmatchable(name: str, specifier: str, tools: ToolFacts) -> RuleFlaw | None:
    if not specifier:
        return None
    if name != name.rstrip() and name.rstrip() in tools.names:
        return RuleFlaw(
            "has a space before its bracket", "Remove the space.", f"{name.rstrip()}({specifier})"
        )
    if (owner := tools.path_rule_owners.get(name)) and specifier != "*":
        problem = f"gives `{name}` a path, which the client never consults"
        return RuleFlaw(problem, f"Write `{owner}(…)`, which covers `{name}`.", f"{owner}({specifier})")
    if (
        (field := tools.main_fields.get(name))
        and specifier.startswith(f"{field}:")
        and specifier != f"{field}:*"
    ):
        mended = f"{name}({specifier.removeprefix(field + ':').lstrip()})"
        problem = f"names the field `{field}`, which is read as plain text"
        return RuleFlaw(problem, f"Remove `{field}:`.", mended)
    if name in _SHELL_TOOLS and ":*" in specifier:
        if re.search(r":\*(?:, ?\w| \w[\w:-]*:\*)", specifier):
            return RuleFlaw("lists several commands in one bracket", f"Write one `{name}(…)` for each.")
        if specifier.endswith(":*") and "*" in specifier[:-2]:
            return RuleFlaw("ends in `:*`, which makes its other `*` plain text", "End it with ` *` instead.")
        if re.match(r"[\w-]+:\*.", specifier):
            return RuleFlaw(
                "has `:*` before its end, where the colon is plain text", "Write a space for the colon."
            )
    return None


def _misread(name: str, specifier: str, effect: str) -> RuleFlaw | None:
    """Forms that work elsewhere, as in a shell or a glob, and that the client takes as plain text."""
    if name in ("Read", "Edit"):
        if home := re.match(r"\$(?:HOME|\{HOME\})/", specifier):
            return RuleFlaw(
                "holds `$HOME`, which isn't expanded", "Write `~`.", f"{name}(~/{specifier[home.end() :]})"
            )
        if re.search(r"\{[^{}]*,[^{}]*\}", specifier):
            return RuleFlaw("holds braces, which are plain text in a path", "Write a rule for each choice.")
        if re.search(r"[.*/].*(?:, |\|)[.*~/]", specifier):
            return RuleFlaw("lists several paths in one bracket", f"Write one `{name}(…)` for each.")
        if re.match(r"(?:\.?/)?\.\./", specifier):
            return RuleFlaw("leaves its folder by `..`", "Write the whole path, starting with `//` or `~/`.")
    if name in ("Bash", "Read", "Edit") and re.search(_REGULAR_EXPRESSION, specifier):
        return RuleFlaw("is a regular expression, which is read as plain text", "Write `*` for any text.")
    if name == "Bash" and specifier.endswith(" :*"):
        return RuleFlaw("has a space before `:*`", "Remove the colon.", f"Bash({specifier[:-3]} *)")
    if (
        name == "Bash"
        and "*" in specifier
        and re.search(r" && | \|\| ", specifier)
        and not re.search("[\"'(]", specifier)
    ):
        return RuleFlaw(
            "joins commands, which a wildcard rule sees one by one", "Write a rule for each command."
        )
    if name in ("Skill", "Agent", "Task") and effect == "ask" and re.fullmatch(r"[\w/-]+(?: \*)?", specifier):
        return RuleFlaw(f"names one `{name}`, which only deny and allow rules can", "Deny it, or use a hook.")
    if name in ("Skill", "Agent", "Task") and re.fullmatch(r"[\w/-]+\*", specifier):
        return RuleFlaw("has a `*` in a name, where it is plain text", "Write a rule for each name.")
    return None


def _never_approved(name: str, specifier: str, client: Client) -> RuleFlaw | None:
    pattern = command_pattern(specifier)
    if name == "Bash" and not pattern.is_exact and pattern.program in client.programs.unchecked:
        problem = f"has a wildcard, and only an exact rule approves `{pattern.program}`"
        return RuleFlaw(problem, "Write the whole command, or call a script that does it.")
    return None


def _single_slash(name: str, specifier: str, root: str, context: Context) -> RuleFlaw | None:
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
    return RuleFlaw(problem, "Start an absolute path with `//`.", f"{name}(/{specifier})")


def _edit(entry: ToolRule, flaw: RuleFlaw) -> Edit | None:
    """A mended allow rule could grant more than was meant, so that is left to a person."""
    if flaw.mended and entry.effect != "allow" and isinstance(entry.document, JsonDocument):
        return Edit("Correct the rule", (set_value(entry.document, entry.key, flaw.mended),))
    return None


@rule("permission-hidden", Severity.WARNING, docs="permissions#manage-permissions")
def permission_hidden(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """Deny beats ask and ask beats allow, however specific the allow is. An allow is no exception to a deny.

    Where the stronger rule is in another file, it may be deliberate, and this is advice.

    Bad `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(git status)"], "deny": ["Bash(git *)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(git status)"], "deny": ["Bash(git push *)"]}}
    """
    files = files_beside(settings, context)
    coverage = context.once(
        ("coverage", *(file.path for file in files)), lambda: Coverage(files, context.client)
    )
    for allow in coverage.rules.all:
        if allow.effect != "allow" or allow.file is not settings:
            continue
        rivals = [rival for rival in coverage.covering(allow) if rival.effect != "allow"]
        if rival := min(rivals, key=lambda one: one.file is not settings, default=None):
            where = "" if rival.file is settings else f" in the {rival.file.origin.scope} settings"
            text = (
                f"`{spelled(allow.key)}` has no effect, "
                f"because `{spelled(rival.key)}`{where} covers it and wins."
            )
            cure = f"Narrow the {rival.effect} rule, or remove this one."
            severity = Severity.INFO if where else None
            yield Problem(allow.place, text, cure, severity=severity, key=allow.key, rival=rival.key)


def files_beside(settings: SettingsFile, context: Context) -> list[SettingsFile]:
    """This file, and those that are in effect together with it."""
    others = context.inventory.settings
    files = [
        one for one in others if one is settings or (not one.skip and one.origin.root == settings.origin.root)
    ]
    return files if any(one is settings for one in files) else [settings, *files]
