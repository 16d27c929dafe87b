"""A Bash call: every command in it must be approved, and any one can have it denied."""

import re

from cchealth.runtime import programs
from cchealth.runtime.command_paths import CommandPaths, ShellFolder
from cchealth.runtime.paths import PathRules
from cchealth.runtime.policy import Policy
from cchealth.runtime.programs import Words
from cchealth.runtime.rules import PermissionRule
from cchealth.runtime.rulings import Decision, Ruling, by_rule, strongest
from cchealth.syntax.shell_call import Doubt, ShellCall, SimpleCommand

_NO_RULE = Ruling(Decision.ASK, "No rule allows it.")


class CommandRules:
    def __init__(self, policy: Policy, paths: PathRules) -> None:
        self.policy, self._paths = policy, CommandPaths(paths)
        self.rules, self.facts = policy.rules, policy.client.programs

    def ruling(self, call: ShellCall) -> Ruling:
        folder, moves, parts = ShellFolder(self.policy.project), 0, []
        for command in call.commands:
            parts.append((command.written, self._part(command, call, folder)))
            if [word.value for word in command.words[:1]] == ["cd"] and len(command.words) == 2:
                target = command.words[1].value
                # Naming the project's own folder in full is no move.
                moves += target != folder.path and (target != "." or bool(command.redirections))
                path = self.policy.absolute(target, folder.path)
                folder = ShellFolder(path, path != self.policy.project and not target.startswith("/"))
        whole = self._whole(call, [ruling for _, ruling in parts], moves)
        return whole._replace(parts=tuple(parts) if len(parts) > 1 else ())

    def _whole(self, call: ShellCall, parts: list[Ruling], moves: int) -> Ruling:
        restrictions = [by_rule(rule) for effect in ("deny", "ask") if (rule := self._on_whole(effect, call))]
        if any(part.rule and part.decision is Decision.ASK for part in parts):
            restrictions = [one for one in restrictions if one.rule and one.rule.command.is_exact]
        worst = strongest([*restrictions, *parts] or [Ruling(Decision.ALLOW, "It runs no program.")])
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
        if self.policy.mode.name == "bypassPermissions":
            return _NO_RULE  # The mode approves it, so no finer point matters.
        return self._by_its_commands(call, worst, moves)

    def _by_its_commands(self, call: ShellCall, worst: Ruling, moves: int) -> Ruling:
        exact = self._exact("allow", call.text)
        if exact and call.doubt > Doubt.EFFECT:
            return by_rule(exact)
        if call.has_error:
            return Ruling(Decision.UNKNOWN, "cchealth can't read this as shell.")
        if call.doubt:
            return Ruling(Decision.ASK, f"It holds {call.doubtful}, which the client can't check beforehand.")
        if exact and not call.has_pipe and worst == _NO_RULE:
            return by_rule(exact)
        return _after_moving(call, moves) or self._together(worst, call)

    def _together(self, worst: Ruling, call: ShellCall) -> Ruling:
        if worst.decision is not Decision.ALLOW:
            return worst
        if call.assigned.keys() - self.facts.harmless_variables:
            reason = "It sets a variable. The client approves that only once the session has run a command."
            return Ruling(Decision.UNKNOWN, reason)
        return (
            Ruling(Decision.ALLOW, "Each of its commands is approved.") if len(call.commands) > 1 else worst
        )

    def _on_whole(self, effect: str, call: ShellCall) -> PermissionRule | None:
        """A wildcard reaches past the first command only in a pipeline."""
        if call.has_pipe or call.is_unread or not call.commands:
            return self.rules.for_command(
                effect, [call.text, re.sub(r"(?<![| ])\|(?![| &])", " | ", call.text)]
            )
        return self._exact(effect, call.text)

    def _exact(self, effect: str, text: str) -> PermissionRule | None:
        rules = self.rules.candidates(effect, "Bash", [text.partition(" ")[0]])
        return next((rule for rule in rules if rule.command.pieces == (text,)), None)

    def _part(self, command: SimpleCommand, call: ShellCall, folder: ShellFolder) -> Ruling:
        spellings = programs.restricted_spellings(command, self.facts)
        exact, wild = self.rules.for_exact_command, self.rules.for_command
        # The one exception to "deny beats ask": a rule for the exact command comes before any wildcard.
        rule = None if call.doubt else exact("deny", spellings) or exact("ask", spellings)
        rule = rule or wild("deny", spellings) or wild("ask", spellings)
        if rule and rule.effect == "deny":
            return by_rule(rule)
        own = by_rule(rule) if rule else self._program(command)
        # Where it can't be sure of the arguments, the client looks at no path.
        objections = self._paths.objections(command, folder) if call.doubt <= Doubt.EFFECT else ()
        return strongest([*objections, own])

    def _program(self, command: SimpleCommand) -> Ruling:
        words = programs.unwrapped(command.words, self.facts)
        if not words:
            return _NO_RULE
        if why := programs.why_unchecked(programs.past_assignments(words) or words, self.facts):
            if exact := self._exact("allow", command.written):
                return by_rule(exact)
            return Ruling(Decision.ASK, f"{why}, so only an exact rule allows it.")
        spellings = programs.allow_spellings(command, self.facts)
        if rule := self.rules.for_command("allow", spellings) or self._through_xargs(words):
            return by_rule(rule)
        if self._is_accepted_edit(words, is_wrapped=len(words) < len(command.words)):
            return Ruling(Decision.ALLOW, f"`{self.policy.mode.name}` approves it in the working folders.")
        if (is_read_only := programs.is_read_only(command, self.facts)) is None:
            reason = f"No rule allows it, and this use of `{words[0].value}` may count as read-only."
            return Ruling(Decision.UNKNOWN, reason)
        return Ruling(Decision.ALLOW, "It is read-only, so it needs no rule.") if is_read_only else _NO_RULE

    def _through_xargs(self, words: Words) -> PermissionRule | None:
        if words[0].written != "xargs":
            return None
        rule = self.rules.for_command("allow", [" ".join(word.written for word in words[1:])])
        return rule if rule and not rule.command.is_exact else None

    def _is_accepted_edit(self, words: Words, *, is_wrapped: bool) -> bool:
        program, *arguments = (word.value for word in words)
        edits = self.facts.edits_when_wrapped if is_wrapped else self.facts.edits
        if not self.policy.accepts_edits or program not in edits:
            return False
        return program != "sed" or bool(programs.sed_kind(arguments))


def _after_moving(call: ShellCall, moves: int) -> Ruling | None:
    outputs = (one for command in call.commands for one in command.redirections if one.writes)
    if moves > 1:
        return Ruling(Decision.ASK, "It changes folder more than once.")
    if moves and any(one.target.value != "/dev/null" for one in outputs):
        return Ruling(Decision.ASK, "It changes folder and writes to a file.")
    if moves and any(command.words[0].value == "git" for command in call.commands if command.words):
        return Ruling(
            Decision.ASK, "It changes folder and runs `git`, which could start another repository's hooks."
        )
    return None
