"""The files that a command names or redirects to, held against the path rules and the working folders."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from cchealth.files.system import is_within
from cchealth.runtime import programs
from cchealth.runtime.paths import PathRules
from cchealth.runtime.programs import NamedPath
from cchealth.runtime.rulings import Decision, Ruling, by_rule
from cchealth.syntax.shell_call import CallWord, SimpleCommand


class ShellFolder(NamedTuple):
    """Where a command runs, after any `cd` before it."""

    path: str
    is_relative: bool = False
    """Whether a relative `cd` led there."""


class CommandPaths:
    """For a command, the client consults deny and allow rules on paths, but no ask rule."""

    def __init__(self, paths: PathRules) -> None:
        self.paths, self.policy = paths, paths.policy
        self.rules, self.facts = self.policy.rules, self.policy.client.programs

    def objections(self, command: SimpleCommand, folder: ShellFolder) -> Iterator[Ruling]:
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

    def _operand(self, named: NamedPath, program: str, folder: ShellFolder) -> Ruling | None:
        word = named.word
        if not named.writes:
            return self._input(word, folder)
        path = self.policy.absolute(word.value, folder.path)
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

    def _input(self, word: CallWord, folder: ShellFolder) -> Ruling | None:
        path = self.policy.absolute(word.value, folder.path)
        if rule := self.paths.restriction("deny", "Read", path):
            return by_rule(rule, f"reading `{word.value}`")
        if word.is_computed:
            return Ruling(Decision.UNKNOWN, f"cchealth can't tell where `{word.value}` leads.")
        if re.search(r"(?:^|/)(?!\.\.?/)[^/]+/\.\.(?:/|$)", word.value):
            return Ruling(Decision.ASK, f"The client can't tell where `{word.value}` leads.")
        has_moved = folder.is_relative and not word.value.startswith(("/", "~"))
        if has_moved and (".." in word.value or self._has_read_denials):
            return Ruling(Decision.ASK, f"After `cd`, the client can't tell which file `{word.value}` is.")
        if self.paths.is_inside(path) or self.paths.approval("Read", path):
            return None
        return Ruling(Decision.ASK, f"`{word.value}` is outside the working folders.")

    @cached_property
    def _has_read_denials(self) -> bool:
        return any((rule.effect, rule.tool) == ("deny", "Read") for rule in self.rules.all)

    def _output(self, word: CallWord, folder: ShellFolder) -> Ruling | None:
        if objection := self._any_change(word, folder):
            return objection
        path = self.policy.absolute(word.value, folder.path)
        is_accepted = self.policy.accepts_edits and self.paths.is_inside(path)
        if not word.value.startswith("~") and (is_accepted or self.paths.approval("Edit", path)):
            return None
        return Ruling(Decision.ASK, f"It writes to `{word.value}`, which no `Edit` rule allows.")

    def _any_change(self, word: CallWord, folder: ShellFolder) -> Ruling | None:
        path = self.policy.absolute(word.value, folder.path)
        if rule := self.paths.restriction("deny", "Edit", path):
            return by_rule(rule, f"changing `{word.value}`")
        if protection := self.paths.protection(path):
            return protection
        if word.is_glob or word.is_computed or folder.path != self.policy.project:
            return Ruling(Decision.ASK, f"The client can't tell which files `{word.value}` would change.")
        return None
