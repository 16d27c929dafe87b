"""Rules that another rule covers, and those that can go without changing any decision."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cchealth.client.value import Client
from cchealth.model.components import Scope
from cchealth.model.settings import SettingsFile
from cchealth.runtime import programs
from cchealth.runtime.names import name_matches
from cchealth.runtime.rules import PermissionRule, RuleIndex, rules_of, runs_anything
from cchealth.syntax.path_rules import Anchor
from cchealth.syntax.shell_call import ShellCall

_PATH_TOOLS = ("Read", "Edit")


class DeadRule(NamedTuple):
    rule: PermissionRule
    cause: str
    """`duplicate`, `covered` by a broader rule of its effect, or `defeated` by a stronger one."""
    by: PermissionRule


def dead_rules(files: Iterable[SettingsFile], client: Client) -> list[DeadRule]:
    """Removing any or all of these changes no decision, in any mode, in any project and for any colleague.

    So a user's rule is never dead for a project's sake, nor a shared one for the user's. A rule that
    matches nothing is not among them: it needs mending.
    """
    coverage = Coverage(files, client)
    dead: dict[tuple[str, str, int], DeadRule] = {}
    # From the last, so that of two equal rules the first stays.
    for rule in reversed(coverage.rules.all):
        for other in coverage.covering(rule):
            if other.identity not in dead and _holds_wherever(other, rule) and _replaces(other, rule, client):
                cause = "duplicate" if other.text == rule.text else "covered"
                dead[rule.identity] = DeadRule(
                    rule, cause if other.effect == rule.effect else "defeated", other
                )
                break
    return list(reversed(dead.values()))


class Coverage:
    def __init__(self, files: Iterable[SettingsFile], client: Client) -> None:
        self.client = client
        self.rules = RuleIndex(rule for file in files for rule in rules_of(file, client))
        self._with_exceptions = {(r.file.path, r.effect, r.tool) for r in self.rules.all if r.is_exception}

    def covering(self, rule: PermissionRule) -> Iterator[PermissionRule]:
        """The other rules, at least as strong, that match whatever this one does, strongest first."""
        if not self._is_consulted(rule):
            return
        words = [rule.command.program or ""] if rule.tool == "Bash" else rule.path.plain_names
        effects = ("deny", "ask", "allow")
        for effect in effects[: effects.index(rule.effect) + 1]:
            wide = self.rules.for_whole_tools(effect, rule.tool)
            for other in (*wide, *self.rules.candidates(effect, rule.tool, words)):
                if other is not rule and self._is_consulted(other) and self._covers(other, rule):
                    yield other

    def _is_consulted(self, rule: PermissionRule) -> bool:
        """Also False where an exception makes a rule's reach depend on its place in the list."""
        if rule.specifier is None:
            return True
        if rule.tool in ("Skill", "Agent"):
            return rule.effect != "ask"
        is_known = rule.tool in ("Bash", "WebFetch", *_PATH_TOOLS)
        return is_known and (rule.file.path, rule.effect, rule.tool) not in self._with_exceptions

    def _covers(self, wide: PermissionRule, narrow: PermissionRule) -> bool:
        if wide.specifier is None:
            # `Edit(path)` also governs Write, and `Read(path)` commands, which the bare names don't.
            return narrow.specifier is None or narrow.tool not in _PATH_TOOLS or wide.effect != narrow.effect
        if narrow.specifier is None:
            return False
        if narrow.tool == "Bash":
            if wide.specifier == narrow.specifier:
                return True
            return wide.command.covers(narrow.command) and self._is_plain(narrow, wide.effect)
        if narrow.tool in _PATH_TOOLS:
            are_apart = wide.file is not narrow.file and not (
                wide.file.is_projects and narrow.file.is_projects
            )
            return wide.path.covers(narrow.path) and not (wide.path.anchor is Anchor.SOURCE and are_apart)
        name = (
            narrow.specifier.removeprefix("domain:").lower()
            if narrow.tool == "WebFetch"
            else narrow.specifier
        )
        return wide.specifier == narrow.specifier or ("*" not in name and name_matches(wide, name))

    def _is_plain(self, rule: PermissionRule, effect: str) -> bool:
        """An exact rule can name what no wildcard reaches, such as `a && b` or `find -delete`."""
        if not rule.command.is_exact:
            return True
        facts = self.client.programs
        call = ShellCall(rule.specifier or "", facts.known_variables)
        if call.doubt or [command.written for command in call.commands] != [rule.specifier]:
            return False
        words = programs.past_assignments(programs.unwrapped(call.commands[0].words, facts))
        return bool(words) and (effect != "allow" or not programs.why_unchecked(words, facts))


def _holds_wherever(wide: PermissionRule, narrow: PermissionRule) -> bool:
    ours, theirs = narrow.file.origin.scope, wide.file.origin.scope
    if wide.file is narrow.file:
        return True
    if ours is Scope.LOCAL and theirs is Scope.PROJECT:
        return wide.effect != "allow" and wide.file.path == narrow.file.path.replace(".local.json", ".json")
    return (ours, theirs) in (
        (Scope.LOCAL, Scope.USER),
        (Scope.LOCAL, Scope.MANAGED),
        (Scope.USER, Scope.MANAGED),
    )


def _replaces(wide: PermissionRule, narrow: PermissionRule, client: Client) -> bool:
    """The cases in which the narrow rule still decides something."""
    if (wide.effect, wide.text) == (narrow.effect, narrow.text):
        return True
    if (wide.effect, wide.tool, wide.specifier) == ("allow", "Bash", None):
        # A command that a narrower rule approves asks when it ends in `&`, and any other doesn't.
        return narrow.specifier is None
    if narrow.tool == "Bash" and narrow.effect != "allow" and narrow.exact_command:
        # Between deny and ask, a rule for the exact command comes first, whoever's file holds the other.
        return wide.exact_command == narrow.exact_command or (wide.effect, wide.specifier) == ("deny", None)
    if narrow.tool in _PATH_TOOLS and narrow.specifier is not None:
        # Commands pay no heed to ask rules on paths, and a rule that names a link also holds at its target.
        may_name_link = narrow.effect != "allow" and narrow.path.anchor is not Anchor.WORKING
        is_heeded = wide.effect in ("deny", narrow.effect) and wide.specifier is not None
        return is_heeded and not may_name_link
    if (
        narrow.tool == "Bash"
        and narrow.effect != "allow"
        and ":" in (narrow.specifier or "").split(" ")[0][:-2]
    ):
        # It may be a rule on a field, such as `Bash(timeout:5)`.
        return wide.specifier is None
    return not (wide.effect == "allow" and runs_anything(wide, client) and not runs_anything(narrow, client))
