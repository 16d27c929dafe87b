"""Which hooks a tool call reaches: the matcher sees the tool's name, and `if` its input."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from cchealth.client.value import Client
from cchealth.model.components import Hook
from cchealth.runtime.decide import Decider
from cchealth.runtime.programs import launched, restricted_spellings
from cchealth.runtime.rulings import ToolCall
from cchealth.syntax.path_rules import AnchorFolders, path_pattern
from cchealth.syntax.permission_rules import command_pattern, split_rule, wildcard_matches
from cchealth.syntax.shell_call import Doubt, ShellCall, SimpleCommand

# Two hooks that agree in these, and in their plugin, are one.
_IDENTITY = ("type", "command", "args", "url", "prompt", "server", "tool", "if")


class HookFit(NamedTuple):
    hook: Hook
    why_not: str | None
    """None where it runs."""


def matcher_accepts(matcher: str | None, tool: str, client: Client) -> bool | None:
    """None for a regular expression that can't be tried safely here."""
    if not matcher or matcher == "*":
        return True
    names = [tool, *(former for former, present in client.tools.aliases.items() if present == tool)]
    if re.fullmatch(client.hooks.name_list, matcher):
        return any(name.strip() in names for name in re.split("[|,]", matcher))
    return _found_in(matcher, tuple(names))


def condition_can_hold(condition: str, tool: str, client: Client) -> bool:
    """Whether an `if` can match any call of this tool. It names one tool exactly: `Edit(…)` isn't `Write`."""
    if not condition:
        return True
    rule, facts = split_rule(condition), client.permissions
    if client.tools.aliases.get(rule.tool, rule.tool) != tool:
        return False
    return rule.is_whole_tool or tool in {
        *facts.shell_tools,
        *facts.reading_tools,
        *facts.editing_tools,
        "PowerShell",
    }


class SessionHooks:
    def __init__(self, decider: Decider) -> None:
        self.decider, self.policy, self.client = decider, decider.policy, decider.policy.client
        self._by_matcher = cache(self._match)
        self._spellings = lru_cache(maxsize=1)(self._spell)

    def fits(self, call: ToolCall, event: str) -> Iterator[HookFit]:
        seen = set()
        for hook, why_not in self._by_matcher(call.tool, event):
            if why_not:
                yield HookFit(hook, why_not)
            elif not self._holds(condition := hook.handler.get("if", ""), call):
                yield HookFit(hook, f"Its `if` is `{condition}`, which doesn't match this call.")
            elif (
                identity := (hook.origin.plugin, *(str(hook.handler.get(key)) for key in _IDENTITY))
            ) in seen:
                yield HookFit(hook, "The same hook already runs, and the client runs it once.")
            else:
                seen.add(identity)
                yield HookFit(hook, None)

    def _match(self, tool: str, event: str) -> list[HookFit]:
        fits = []
        for hook in (hook for hook in self.policy.session.inventory.active_hooks if hook.event == event):
            why_not, condition = None, hook.handler.get("if", "")
            if matcher_accepts(hook.matcher, tool, self.client) is False:
                why_not = f"Its matcher `{hook.matcher}` doesn't match `{tool}`."
            elif not condition_can_hold(condition, tool, self.client):
                why_not = f"Its `if` is `{condition}`, which matches no call of `{tool}`."
            fits.append(HookFit(hook, why_not))
        return fits

    def _holds(self, condition: str, call: ToolCall) -> bool:
        specifier = split_rule(condition).specifier
        if specifier is None or specifier == "*":
            return True
        if shell := self.decider.shell(call):
            return self._holds_for_command(specifier, shell)
        if not (path := self.decider.path(call)):
            return True
        pattern, policy = path_pattern(specifier, restricts=False), self.policy
        folders = AnchorFolders(policy.home, policy.project, policy.working)
        spellings = self.decider.paths.spellings(path)
        return any(pattern.matches(one, folders) or wildcard_matches(specifier, one) for one in spellings)

    def _holds_for_command(self, specifier: str, shell: ShellCall) -> bool:
        """Where the client can't rule a match out, it runs the hook."""
        pattern = command_pattern(" ".join(specifier.split()))
        names_only_program = pattern.bare is not None and " " not in pattern.bare
        knows_programs = shell.doubt is Doubt.ARGUMENTS and not any(map(self._is_wrapped, shell.commands))
        if shell.is_unread or (shell.doubt > Doubt.EFFECT and not (names_only_program and knows_programs)):
            return True
        return any(map(pattern.matches, self._spellings(shell)))

    def _is_wrapped(self, command: SimpleCommand) -> bool:
        return launched(command.words, self.client.programs)[-1][0] != command.words[0]

    def _spell(self, shell: ShellCall) -> list[str]:
        facts = self.client.programs
        return [text for one in shell.commands for text in restricted_spellings(one, facts, any_folder=False)]


@lru_cache(maxsize=1024)
def _found_in(pattern: str, names: tuple[str, ...]) -> bool | None:
    # RE2, because a pattern such as `(a*)*b` would stall a backtracking engine.
    import re2

    options = re2.Options()
    options.log_errors = False
    if re.match(r"\(\?[a-z]+\)", pattern):
        return False
    try:
        return any(re2.search(pattern, name, options) for name in names)
    except (re2.error, UnicodeError):
        pass
    # RE2 has no look-ahead. With no repeated group and few repeats, Python's engine is safe on a short name.
    if re.search(r"\)[*+{]", pattern) or sum(map(pattern.count, "*+{")) > 3:
        return None
    try:
        return any(re.search(pattern, name) for name in names)
    except (re.error, OverflowError, RecursionError):
        return False
