"""Permission rules that work, but grant too much, guard too little, or only add length."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.text_kinds import TextKind
from cchealth.client.shapes import one_of
from cchealth.model.components import Scope
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.rules.settings.permissions import files_beside
from cchealth.rules.settings.tools import tool_rules
from cchealth.runtime.coverage import DeadRule, dead_rules
from cchealth.runtime.rules import PermissionRule, RuleIndex, rules_of, runs_anything
from cchealth.security.hits import Category, Confidence
from cchealth.syntax.path_rules import Anchor
from cchealth.syntax.scalars import as_list, as_mapping
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import spelled
from cchealth.syntax.wording import named

_DOCS = "permissions#manage-permissions"
# What an older client saved when it split a loop, a comment or a here-document into commands.
_FRAGMENT = (
    r"(?:do|done|then|else|elif|fi|esac|EOF|__NEW_LINE_\w*|\{|\})(?:[ :;].*|$)|#.*"
    # A whole loop is a command that an exact rule can name.
    r"|(?:for|while|until|if)[ :](?!.*[;\n ](?:done|fi)\b).*"
)
# Nobody runs these with options alone, so a rule for exactly that was meant as a prefix.
_TAKE_OPERANDS = one_of(
    "rm rmdir sudo su curl wget ssh scp rsync nc chmod chown dd kill killall pkill eval mv mkfs shred"
)
_SUBCOMMANDS = (
    r"git (?:push|reset|clean|rebase|checkout)|kubectl delete|docker (?:rm|rmi|run)|terraform destroy"
)
_SQL = r"(?i:drop (?:table|database|schema)|delete from|truncate table)\b"
# Rules that only together deny one deed, each with a command that only it matches.
_SPELLINGS = (
    {
        "git push --force *": "git push --force origin main",
        "git push -f *": "git push -f origin main",
        "git push * --force": "git push origin main --force",
        "git push * -f": "git push origin main -f",
        "git push * --force *": "git push origin --force main",
        "git push * -f *": "git push origin -f main",
    },
    {"rm -rf *": "rm -rf src", "rm -fr *": "rm -fr src", "rm -r -f *": "rm -r -f src"},
)
# Here the place marks a password, however little it looks like one.
_PASSWORD_OPTION = (
    r"""(?:\bmysql\w* [^|;]{0,200}?(?<= )-p|\bsshpass -p ?|\b(?:PGPASSWORD|MYSQL_PWD)=)["']?([^\s"')]+)"""
)
_SAMPLE_PASSWORD = (
    r"(?i)[$*:<].*|.{0,5}|.*(?:pass|secret|test|example|dev|local|admin|postgres|mysql|root|123456).*"
)
_EVERYWHERE = {"/": "on the disk", "~": "in your home", "~/": "in your home"}
_SAMPLE_ENDINGS = (".example", ".sample", ".template", ".dist", ".defaults")


@rule("redundant-permission", Severity.INFO, docs=_DOCS)
def redundant_permission(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """A rule repeats another, or a broader one covers it. Removing it changes no decision.

    Bad `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(git *)", "Bash(git commit *)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(git *)"]}}
    """
    files = files_beside(settings, context)
    key = ("dead rules", *(file.path for file in files))
    groups: dict[tuple[str, str, int], list[DeadRule]] = {}
    for dead in context.once(key, lambda: dead_rules(files, context.client)):
        is_hidden = dead.cause == "defeated" and dead.rule.effect == "allow"
        if dead.rule.file is settings and not is_hidden:
            groups.setdefault(dead.by.identity, []).append(dead)
    for first, *others in groups.values():
        where = "" if first.by.file is settings else f" in the {first.by.file.origin.scope} settings"
        verb = "repeats" if first.cause == "duplicate" and not others else "covers"
        keys, wider = (
            _keys([first.rule, *(dead.rule for dead in others)]),
            f"`{spelled(first.by.key)}`{where}",
        )
        text = f"{keys} repeats {wider}." if verb == "repeats" else f"{wider} covers {keys}."
        cure = f"Remove {'those that it covers' if others else keys}: no decision changes."
        yield Problem(first.rule.place, text, cure, key=first.rule.key, rival=first.by.key)


@rule("permission-fragment", Severity.WARNING, docs="permissions#compound-commands")
def permission_fragment(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """A piece of a loop, a comment or a here-document was saved as a rule. It matches no command.

    Bad `.claude/settings.local.json`:
        {"permissions": {"allow": ["Bash(for f in *.md)", "Bash(do wc -l $f)", "Bash(done)"]}}
    Good `.claude/settings.local.json`:
        {"permissions": {"allow": ["Bash(wc *)"]}}
    """
    pieces = [
        one
        for one in _commands(settings, "allow", context)
        if re.fullmatch(_FRAGMENT, one.specifier or "", re.S)
    ]
    if pieces:
        verb = "are pieces" if len(pieces) > 1 else "is a piece"
        text = f"{_keys(pieces)} {verb} of shell syntax, such as `done`, and no command matches."
        yield Problem(pieces[0].place, text, f"Remove {'them' if len(pieces) > 1 else 'it'}.")


@rule("deny-misses-target", Severity.WARNING, docs="permissions#wildcard-patterns")
def deny_misses_target(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """A deny rule matches something, but not what it was evidently written to stop.

    Without a `*`, a command must match exactly. Options count only in the order and spelling given, which
    matters where an allow rule approves another. `.env` is not `.env.local`.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["Bash(rm -rf)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Bash(rm -rf *)"]}}
    """
    if not any(one.effect == "deny" for one in rules_of(settings, context.client)):
        return
    index = RuleIndex(
        one for file in files_beside(settings, context) for one in rules_of(file, context.client)
    )
    for deny in _commands(settings, "deny", context):
        if _is_meant_as_prefix(deny) and not _is_guarded(f"{deny.specifier} x", index):
            text = (
                f"`{spelled(deny.key)}` has no `*`, so it denies that command only with no further argument."
            )
            yield Problem(deny.place, text, "End it with a space and `*`.", key=deny.key)
        elif sql := re.match(_SQL, deny.specifier or ""):
            text = f"`{spelled(deny.key)}` must match from the command's start, where SQL never stands."
            if not _is_guarded(f'psql -c "{sql[0]} x"', index):
                yield Problem(deny.place, text, f"Write `Bash(*{sql[0]}*)`.", key=deny.key)
    yield from _missed_spellings(settings, index)
    yield from _missed_environment_files(settings, index, context)


def _is_meant_as_prefix(deny: PermissionRule) -> bool:
    command = " ".join(word for word in (deny.specifier or "").split() if not re.fullmatch(r"-[\w-]+", word))
    return deny.command.is_exact and (command in _TAKE_OPERANDS or bool(re.fullmatch(_SUBCOMMANDS, command)))


def _is_guarded(command: str, index: RuleIndex) -> bool:
    return any(
        index.whole(effect, "Bash") or index.for_command(effect, [command]) for effect in ("deny", "ask")
    )


def _missed_spellings(settings: SettingsFile, index: RuleIndex) -> Iterator[Problem]:
    for spellings in _SPELLINGS:
        deny = index.for_command("deny", spellings.values())
        missed = {
            f"Bash({pattern})": sample
            for pattern, sample in spellings.items()
            if index.for_command("allow", [sample]) and not _is_guarded(sample, index)
        }
        if deny and deny.file is settings and missed:
            sample = next(iter(missed.values()))
            text = f"`{spelled(deny.key)}` misses `{sample}`, which an allow rule approves without a prompt."
            yield Problem(deny.place, text, f"Also deny {named(missed)}.", key=deny.key)


def _missed_environment_files(
    settings: SettingsFile, index: RuleIndex, context: Context
) -> Iterator[Problem]:
    denials = [one for one in index.all if (one.effect, one.tool) == ("deny", "Read") and one.specifier]
    own = next((one for one in denials if one.file is settings and one.path.matches_names([".env"])), None)
    if own and (
        missed := [
            name
            for name in context.files.entries(settings.origin.root)
            if name.startswith(".env.")
            and not name.endswith(_SAMPLE_ENDINGS)
            and context.files.is_file(os.path.join(settings.origin.root, name))
            and not any(one.path.matches_names([name.lower()]) for one in denials)
        ]
    ):
        text = f"`{spelled(own.key)}` denies `.env`, but {named(missed)} beside it can be read."
        yield Problem(own.place, text, "Add `Read(.env.*)`.", key=own.key)


@rule("blanket-permission", Severity.WARNING, docs=_DOCS)
def blanket_permission(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """A rule approves every command, or changes to any file on the disk, with no prompt.

    So does the mode `bypassPermissions`. Text that the model merely reads can then act as you.
    With `/` or `~` in `additionalDirectories`, it can read any file there.
    A wildcard after an interpreter, such as `Bash(python3 *)`, comes to the same, and is advice.

    Bad `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(*)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"allow": ["Bash(npm test *)"]}}
    """
    permissions = as_mapping(settings.values.get("permissions"))
    if permissions.get("defaultMode") == "bypassPermissions" and settings.origin.scope in (
        Scope.USER,
        Scope.MANAGED,
    ):
        key = ("permissions", "defaultMode")
        text = "`bypassPermissions` approves every call that no rule denies or asks about, in every project."
        cure = "Remove it, and pass `--permission-mode` where a sandbox makes that safe."
        yield Problem(settings.document.place(*key), text, cure, key=key)
    for index, folder in enumerate(as_list(permissions.get("additionalDirectories"))):
        if where := _EVERYWHERE.get(str(folder)):
            entry = ("permissions", "additionalDirectories", index)
            text = f"`{spelled(entry)}` approves reading any file {where} without a prompt, keys included."
            yield Problem(
                settings.document.place(*entry), text, "Name the folders that are needed.", key=entry
            )
    interpreters = []
    for allow in (one for one in rules_of(settings, context.client) if one.effect == "allow"):
        if grant := _grant(allow):
            text = f"`{spelled(allow.key)}` approves {grant[0]} without a prompt."
            yield Problem(allow.place, text, grant[1], key=allow.key, tool=allow.tool)
        elif allow.command.program in context.client.programs.interpreters and runs_anything(
            allow, context.client
        ):
            interpreters.append(allow)
    if interpreters:
        programs = named(dict.fromkeys(one.command.program for one in interpreters))
        text = f"A wildcard after {programs} approves any code at all, and no deny rule sees into that code."
        cure = "Name the scripts that may run."
        yield Problem(interpreters[0].place, text, cure, severity=Severity.INFO, key=interpreters[0].key)


@rule("secret-in-permission", Severity.WARNING, docs=_DOCS)
def secret_in_permission(settings: SettingsFile, context: Context) -> Iterator[Problem]:
    """Approving a command for good saves it whole, with any token or password in it.

    Bad `.claude/settings.local.json`:
        {"permissions": {"allow": ["Bash(KETTLE_TOKEN=q8Zr2LmX0vTb7KdW4nYs kettle boil)"]}}
    Good `.claude/settings.local.json`:
        {"permissions": {"allow": ["Bash(kettle boil)"]}}
    """
    for entry in tool_rules(settings):
        if _holds_secret(entry.text):
            text = f"`{spelled(entry.key)}` holds a secret, so anyone who can read the file can use it."
            cure = "Revoke it, remove the rule, and let the command read it from the environment."
            yield Problem(entry.place, text, cure, key=entry.key)


def _holds_secret(text: str) -> bool:
    if password := re.search(_PASSWORD_OPTION, text):
        return not re.fullmatch(_SAMPLE_PASSWORD, password[1])
    if mask(text) == text:
        return False
    # The scan is slow to start, so it sees only what looks like a secret.
    from cchealth.security.scan import scan

    return any(
        hit.category is Category.HARDCODED_CREDENTIAL and hit.confidence.rank <= Confidence.UNCERTAIN.rank
        for hit in scan(text.encode("utf-8", "replace"), TextKind.COMMAND)
    )


def _grant(allow: PermissionRule) -> tuple[str, str] | None:
    """What it approves, and the cure."""
    if allow.tool == "Bash" and not "".join(allow.command.pieces).strip():
        return "every command", "List the commands that you trust, such as `Bash(npm test *)`."
    if allow.tool == "Bash" and allow.command.bare == "sudo":
        return "every command as root", "List the commands that may use `sudo`."
    inside = "Write `Edit(/**)` in a project's settings, or use `acceptEdits`, to keep to the project."
    if allow.tool in ("Edit", "Write") and allow.specifier is None:
        return "changes to files anywhere on the disk", inside
    is_far = allow.tool == "Edit" and allow.path.anchor in (Anchor.DISK, Anchor.HOME)
    if is_far and allow.path.segments in (("**",), ("*",), ("**", "*")):
        where = "on the disk" if allow.path.anchor is Anchor.DISK else "in your home"
        return (
            f"changes to files anywhere {where}",
            inside,
        )
    return None


def _commands(settings: SettingsFile, effect: str, context: Context) -> list[PermissionRule]:
    rules = rules_of(settings, context.client)
    return [one for one in rules if (one.effect, one.tool) == (effect, "Bash") and one.specifier]


def _keys(rules: list[PermissionRule]) -> str:
    """Rules go by their place, because one may hold a secret."""
    return named((spelled(one.key) for one in rules), most=4)
