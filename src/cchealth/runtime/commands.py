"""A Bash call: every command in it must be approved, and any one can have it denied."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from cchealth.files.system import is_within
from cchealth.runtime import programs
from cchealth.runtime.paths import PathRules
from cchealth.runtime.policy import Policy
from cchealth.runtime.programs import NamedPath, Words
from cchealth.runtime.rules import PermissionRule, RuleIndex
from cchealth.runtime.rulings import Decision, Ruling, by_rule, strongest
from cchealth.syntax.permission_rules import single_spaced
from cchealth.syntax.shell_call import CallWord, Doubt, ShellCall, SimpleCommand

_NO_RULE = Ruling(Decision.ASK, "No rule allows it.")


def matching_rule(index: RuleIndex, effect: str, spellings: Iterable[str]) -> PermissionRule | None:
    for text in spellings:
        for rule in index.candidates(effect, "Bash", [single_spaced(text).partition(" ")[0]]):
            if rule.command.matches(text):
                return rule
    return None


def _after_moving(call: ShellCall) -> Ruling | None:
    moves = sum(command.words[0].value == "cd" for command in call.commands if command.words)
    outputs = (one for command in call.commands for one in command.redirections if one.writes)
    if moves > 1:
        return Ruling(Decision.ASK, "It changes folder more than once.")
    if moves and any(one.target.value != "/dev/null" for one in outputs):
        return Ruling(Decision.ASK, "It changes folder and writes to a file.")
    return None


def _together(worst: Ruling, count: int) -> Ruling:
    if worst.decision is Decision.ALLOW and count > 1:
        return Ruling(Decision.ALLOW, "Each of its commands is approved.")
    return worst


class CommandRules:
    def __init__(self, policy: Policy, paths: PathRules) -> None:
        self.policy, self.paths = policy, paths
        self.rules, self.facts = policy.rules, policy.client.programs

    def ruling(self, call: ShellCall) -> Ruling:
        folder, parts = self.policy.project, []
        for command in call.commands:
            parts.append((command.written, self._part(command, call, folder)))
            if [word.value for word in command.words[:1]] == ["cd"] and len(command.words) == 2:
                folder = self.policy.absolute(command.words[1].value, folder)
        whole = self._whole(call, [ruling for _, ruling in parts])
        return whole._replace(parts=tuple(parts) if len(parts) > 1 else ())

    def _whole(self, call: ShellCall, parts: list[Ruling]) -> Ruling:
        restrictions = [by_rule(rule) for effect in ("deny", "ask") if (rule := self._on_whole(effect, call))]
        worst = strongest([*restrictions, *parts] or [Ruling(Decision.UNKNOWN, "It runs no program.")])
        if worst.decision is Decision.DENY or (worst.decision is Decision.ASK and worst.rule):
            return worst
        if call.is_unread:
            return Ruling(Decision.UNKNOWN, "It is too long or too deeply nested for cchealth to read.")
        if worst.protected:
            return worst
        if call.in_background and worst.decision is Decision.ALLOW:
            return Ruling(Decision.ASK, "`&` keeps it running in the background.", protected=True)
        if rule := self.rules.whole("allow", "Bash"):
            return by_rule(rule)
        exact = self._exact("allow", call.text)
        if exact and call.doubt > Doubt.EFFECT:
            return by_rule(exact)
        if call.has_error:
            return Ruling(Decision.UNKNOWN, "cchealth can't read this as shell.")
        if call.doubt:
            return Ruling(Decision.ASK, f"It holds {call.doubtful}, which the client can't check beforehand.")
        if exact and not call.has_pipe and worst == _NO_RULE:
            return by_rule(exact)
        return _after_moving(call) or _together(worst, len(parts))

    def _on_whole(self, effect: str, call: ShellCall) -> PermissionRule | None:
        """A wildcard reaches past the first command only in a pipeline."""
        if call.has_pipe or call.is_unread or not call.commands:
            return matching_rule(
                self.rules, effect, [call.text, re.sub(r"(?<![| ])\|(?![| &])", " | ", call.text)]
            )
        return self._exact(effect, call.text)

    def _exact(self, effect: str, text: str) -> PermissionRule | None:
        rules = self.rules.candidates(effect, "Bash", [text.partition(" ")[0]])
        return next((rule for rule in rules if rule.command.pieces == (text,)), None)

    def _part(self, command: SimpleCommand, call: ShellCall, folder: str) -> Ruling:
        spellings = programs.restricted_spellings(command, self.facts)
        if rule := matching_rule(self.rules, "deny", spellings):
            return by_rule(rule)
        rule = matching_rule(self.rules, "ask", spellings)
        own = by_rule(rule) if rule else self._program(command, folder)
        # Where it can't be sure of the arguments, the client looks at no path.
        objections = self._objections(command, folder) if call.doubt <= Doubt.EFFECT else ()
        return strongest([*objections, own])

    def _program(self, command: SimpleCommand, folder: str) -> Ruling:
        words = programs.unwrapped(command.words, self.facts)
        if not words:
            return _NO_RULE
        program, spellings = words[0].value, programs.allow_spellings(command, self.facts)
        wrappers = {word.value for word in command.words[: -len(words)]}
        is_wrapped = bool(wrappers)
        if why := programs.why_unchecked(programs.past_assignments(words) or words, self.facts):
            exact = self._exact("allow", command.written)
            return (
                by_rule(exact) if exact else Ruling(Decision.ASK, f"{why}, so only an exact rule allows it.")
            )
        if rule := matching_rule(self.rules, "allow", spellings) or self._through_xargs(words):
            return by_rule(rule)
        if self._is_accepted_edit(words, is_wrapped):
            return Ruling(Decision.ALLOW, f"`{self.policy.mode.name}` approves it in the working folders.")
        if program == "git" and folder != self.policy.project:
            return Ruling(Decision.ASK, "After `cd`, `git` could run another repository's hooks.")
        is_read_only = not wrappers & self.facts.hides_read_only and programs.is_read_only(words, self.facts)
        if is_read_only is None or (
            is_read_only and is_wrapped and program in self.facts.read_only_when_bare
        ):
            return Ruling(Decision.UNKNOWN, f"Whether `{program}` is read-only in this form isn't recorded.")
        return Ruling(Decision.ALLOW, "It is read-only, so it needs no rule.") if is_read_only else _NO_RULE

    def _through_xargs(self, words: Words) -> PermissionRule | None:
        if words[0].written != "xargs":
            return None
        rule = matching_rule(self.rules, "allow", [" ".join(word.written for word in words[1:])])
        return rule if rule and not rule.command.is_exact else None

    def _is_accepted_edit(self, words: Words, is_wrapped: bool) -> bool:
        program, *arguments = (word.value for word in words)
        edits = self.facts.edits_when_wrapped if is_wrapped else self.facts.edits
        if not self.policy.accepts_edits or program not in edits:
            return False
        return program != "sed" or bool(programs.sed_kind(arguments))

    def _objections(self, command: SimpleCommand, folder: str) -> Iterator[Ruling]:
        words = programs.launched(command.words, self.facts)[-1] if command.words else ()
        named = programs.named_paths(words, self.facts) if words else []
        for path in named:
            if objection := self._operand(path, words[0].value, folder):
                yield objection
        if named and words[0].value in ("cp", "mv") and any(word.value.startswith("-") for word in words):
            yield Ruling(
                Decision.ASK, f"The client can't check the paths of `{words[0].value}` with options."
            )
        for writes, target in command.redirections:
            if target.value != "/dev/null":
                objection = self._output(target, folder) if writes else self._input(target, folder)
                yield from filter(None, [objection])

    def _operand(self, named: NamedPath, program: str, folder: str) -> Ruling | None:
        word = named.word
        if not named.writes:
            return self._input(word, folder)
        path = self.policy.absolute(word.value, folder)
        if named.reads and (rule := self.paths.restriction("deny", "Read", path)):
            return by_rule(rule, f"reading `{word.value}`")
        if objection := self._any_change(word, folder):
            return objection
        if program in ("rm", "rmdir") and (path.count("/") < 2 or self._holds_own_folder(path)):
            return Ruling(Decision.ASK, f"Removing `{word.value}` is never approved unasked.", protected=True)
        if self.paths.is_inside(path) or self.paths.approval("Edit", path):
            return None
        return Ruling(Decision.ASK, f"`{word.value}` is outside the working folders.")

    def _holds_own_folder(self, path: str) -> bool:
        return path == self.policy.home or any(is_within(folder, path) for folder in self.policy.working)

    def _input(self, word: CallWord, folder: str) -> Ruling | None:
        path = self.policy.absolute(word.value, folder)
        if rule := self.paths.restriction("deny", "Read", path):
            return by_rule(rule, f"reading `{word.value}`")
        if word.is_computed or re.search(r"(?:^|/)(?!\.\.?/)[^/]+/\.\.(?:/|$)", word.value):
            return Ruling(Decision.ASK, f"The client can't tell where `{word.value}` leads.")
        has_moved = folder != self.policy.project and not word.value.startswith(("/", "~"))
        if has_moved and (".." in word.value or self._has_read_denials):
            return Ruling(Decision.ASK, f"After `cd`, the client can't tell which file `{word.value}` is.")
        if self.paths.is_inside(path) or self.paths.approval("Read", path):
            return None
        return Ruling(Decision.ASK, f"`{word.value}` is outside the working folders.")

    @cached_property
    def _has_read_denials(self) -> bool:
        return any((rule.effect, rule.tool) == ("deny", "Read") for rule in self.rules.all)

    def _output(self, word: CallWord, folder: str) -> Ruling | None:
        if objection := self._any_change(word, folder):
            return objection
        path = self.policy.absolute(word.value, folder)
        is_accepted = self.policy.accepts_edits and self.paths.is_inside(path)
        if not word.value.startswith("~") and (is_accepted or self.paths.approval("Edit", path)):
            return None
        return Ruling(Decision.ASK, f"It writes to `{word.value}`, which no `Edit` rule allows.")

    def _any_change(self, word: CallWord, folder: str) -> Ruling | None:
        path = self.policy.absolute(word.value, folder)
        if rule := self.paths.restriction("deny", "Edit", path):
            return by_rule(rule, f"changing `{word.value}`")
        if protection := self.paths.protection(path):
            return protection
        if word.is_glob or word.is_computed or folder != self.policy.project:
            return Ruling(Decision.ASK, f"The client can't tell which files `{word.value}` would change.")
        return None
