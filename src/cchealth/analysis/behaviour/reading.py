"""Follows a hook from its command into the scripts that it starts."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from cchealth.analysis.behaviour.code import Construct
from cchealth.analysis.behaviour.commands import run_command
from cchealth.analysis.behaviour.shell_script import ShellScript, positional
from cchealth.analysis.behaviour.trail import Behaviour, Feed, Spot, TooMuch, Trail
from cchealth.analysis.behaviour.values import ANYTHING, EVENT_TEXT, Values, sure_text, text
from cchealth.analysis.context import Context
from cchealth.analysis.imports import imported_file
from cchealth.analysis.launchers import JAVASCRIPT, SOURCING, launch_of, program_name
from cchealth.analysis.scripts import (
    UNKNOWN,
    Runner,
    calls_of,
    known_variables,
    language_by,
    scripts_of,
    source_at,
)
from cchealth.files.system import is_within
from cchealth.syntax import shell
from cchealth.syntax.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST_SCRIPT = 4
_LONGEST_SCRIPT = 100_000
# A script that more hooks than this start is a launcher, and following it for each would be slow.
_MOST_STARTS = 32
_TYPESCRIPT = (".ts", ".mts", ".cts")
# An imported file is followed only if it may take part in reading the input or in answering.
_TAKES_PART = r"stdin|readFileSync\(0|hookSpecificOutput|exit\([12]\)"
_READS_INPUT = r"(?m)^[^#\n]*(?:json\.load\(sys\.stdin\)|loads\(sys\.stdin\.read\(\)|readFileSync\(0\b)"
_INLINE = {"python": ("-c",), **dict.fromkeys(JAVASCRIPT, ("-e", "--eval"))}


def follow(runner: Runner, event: str, context: Context) -> Behaviour:
    reader = _HookReader(runner, Trail(event), context)
    try:
        reader.read()
    except (TooMuch, RecursionError):
        reader.trail.found.is_partial = True
    return reader.trail.found


class _HookReader:
    def __init__(self, runner: Runner, trail: Trail, context: Context) -> None:
        self._runner, self.trail, self._context = runner, trail, context
        self._run = partial(run_command, self._start)
        self._depth = 0

    def read(self) -> None:
        runner, feed = self._runner, Feed(EVENT_TEXT)
        self.trail.found.texts[""] = runner.command
        script, calls = self._new_shell("sh", []), calls_of(runner, self._context)
        if runner.uses_shell and calls and not shell.is_simple(runner.command):
            self._shell(runner.command, script, feed)
        elif calls:
            self._run(script, list(map(text, calls[0].values)), feed)

    def _new_shell(self, path: str, given: list[Values]) -> ShellScript:
        known = {name: text(value) for name, value in known_variables(self._runner, self._context).items()}
        own = dict.fromkeys(("0", "BASH_SOURCE"), text(path))
        return ShellScript(self.trail, known | own | positional(given), self._run)

    def _shell(self, code: str, script: ShellScript, feed: Feed) -> None:
        if tree := self._context.once(("shell tree", code), lambda: _shell_tree(code)):
            script.run(tree, feed, is_last=True)
        else:
            self.trail.found.is_partial = True

    def _start(self, parent: ShellScript, words: list[Values], feed: Feed) -> bool:
        trail = self.trail
        spelled = [UNKNOWN if (word := sure_text(each)) is None else word for each in words]
        outer, launch = trail.spot, launch_of(spelled)
        if self._depth >= _DEEPEST_SCRIPT:
            trail.found.is_partial = True
            return False
        self._depth += 1
        if launch is None:
            is_read = self._inline(words, spelled, feed)
        elif launch.is_text:
            is_read = UNKNOWN not in spelled[launch.position]
            self._shell(spelled[launch.position], self._new_shell("sh", []), feed)
        else:
            is_read = self._file(parent, launch.interpreter, words[launch.position :], feed)
        self._depth -= 1
        is_sourced = launch is not None and launch.interpreter in SOURCING
        if spelled[0] == "exec" and launch:
            trail.left = "exit"
        elif not is_sourced or trail.left == "return" or trail.moment.is_conditional:
            trail.left = ""
        trail.spot = outer
        return is_read

    def _inline(self, words: list[Values], spelled: list[str], feed: Feed) -> bool:
        """Code after `-c` or `-e`, or on standard input."""
        for position, word in enumerate(spelled):
            if (language := program_name(word)) in _INLINE:
                option, code = [*spelled[position + 1 :], "-", ""][:2]
                if option in _INLINE[language] and code != UNKNOWN:
                    return self._program(language, code, feed, dict(enumerate(words[position + 3 :], 1)))
                if option == "-" and (code := sure_text(feed.values) or ""):
                    if re.search(_READS_INPUT, code):
                        self.trail.found.input_is_code = self.trail.spot
                    return self._program(language, code, Feed(ANYTHING), {})
                self.trail.found.is_partial = True
        return False

    def _file(self, parent: ShellScript, interpreter: str | None, words: list[Values], feed: Feed) -> bool:
        trail, name = self.trail, sure_text(words[0])
        if name and "/" not in name and not interpreter:
            return False
        folder = sure_text(parent.folder)
        path = self._path(os.path.join(folder, name) if folder and name else name)
        self._note_need(name or "", path, is_sourced=interpreter in SOURCING)
        source = source_at(path, self._context) if path else None
        if not source or len(source.text) > _LONGEST_SCRIPT:
            trail.found.is_partial = True
            return False
        language = language_by(interpreter, source) or "shell"
        trail.found.texts[source.path], trail.found.languages[source.path] = source.text, language
        trail.spot = Spot(source.path, 1)
        if _starts(self._context)[source.path] > _MOST_STARTS:
            trail.found.is_partial = True
            return False
        if language != "shell":
            first = 1 if language == "python" else 2
            return self._program(language, source, feed, dict(enumerate(words[1:], first)))
        script = parent if interpreter in SOURCING else self._new_shell(source.path, words[1:])
        own, script.variables["BASH_SOURCE"] = script.variables["BASH_SOURCE"], text(source.path)
        self._shell(source.text, script, feed)
        script.variables["BASH_SOURCE"] = own
        return True

    def _note_need(self, name: str, path: str | None, *, is_sourced: bool) -> None:
        found, spot, moment = self.trail.found, self.trail.spot, self.trail.moment
        root, is_always = self._runner.plugin_root, spot.path and not moment.is_conditional
        if (
            root
            and is_always
            and name.startswith(root + os.sep)
            and not is_within(os.path.normpath(name), root)
        ):
            found.outside.setdefault(name, spot)
        elif path and is_sourced and not moment.in_branch:
            found.sourced.setdefault(path, spot)
        elif path and is_always and os.path.isabs(name):
            found.started.setdefault(path, spot)

    def _path(self, name: str | None) -> str | None:
        """A check reads only the files of the hook's own plugin or project."""
        runner = self._runner
        path = os.path.normpath(os.path.join(runner.project or UNKNOWN, name or UNKNOWN))
        is_ours = self._context.variables is not None or is_within(path, runner.origin.root)
        return path if is_ours and UNKNOWN not in path else None

    def _program(self, language: str, code: Source | str, feed: Feed, given: dict[int, Values]) -> bool:
        from cchealth.analysis.behaviour.program import Program

        if (program := self._translation(language, code)) is None:
            self.trail.found.is_partial = True
            return False
        # Lines of inline code don't count from the top of the file.
        self.trail.is_pinned = isinstance(code, str)
        Program(self.trail, feed.values, given, partial(self._module, language, code)).run(program)
        self.trail.is_pinned = False
        return True

    def _translation(self, language: str, code: Source | str) -> Construct | None:
        written = code if isinstance(code, str) else code.text
        is_typed = isinstance(code, Source) and code.path.endswith(_TYPESCRIPT)
        key = ("program", language, is_typed, written)
        return self._context.once(key, lambda: _translated(language, written, is_typed))

    def _module(self, language: str, script: Source | str, name: str) -> tuple[str, Construct] | None:
        context, found = self._context, self.trail.found
        if isinstance(script, str) or name.partition(".")[0] in sys.stdlib_module_names:
            return None
        importer = source_at(self.trail.spot.path, context) or script
        path = self._path(imported_file(name, importer, script, language, context))
        source = source_at(path, context) if path else None
        if not source or len(source.text) > _LONGEST_SCRIPT or not re.search(_TAKES_PART, source.text):
            return None
        if (module := self._translation(language, source)) is None:
            return None
        found.texts[source.path], found.languages[source.path] = source.text, language
        found.imported.add(source.path)
        return source.path, module


def _starts(context: Context) -> Counter[str | None]:
    hooks = (hook for config in context.inventory.hook_configs for hook in config.hooks)
    paths = (script.path for hook in hooks for script in scripts_of(hook, context))
    return context.once("starts of each script", lambda: Counter(paths))


def _shell_tree(code: str) -> Node | None:
    tree = None if shell.is_too_much(code) else shell.parsed(code.encode("utf-8", "replace"))
    # The parser stumbles over some valid expansions. That costs only the value of one word.
    waiting = [tree] if tree and tree.has_error else []
    while waiting:
        if (node := waiting.pop()).is_error or node.is_missing:
            return None
        waiting += [part for part in node.children if part.has_error and not part.type.endswith("expansion")]
    return tree


def _translated(language: str, code: str, is_typed: bool) -> Construct | None:
    if language == "python":
        from cchealth.analysis.behaviour import from_python
        from cchealth.syntax import python_text

        module = python_text.parse(code)
        return from_python.translated(module) if module else None
    if language in JAVASCRIPT:
        from cchealth.analysis.behaviour import from_javascript
        from cchealth.syntax import javascript

        tree = javascript.parse(code, is_typed=is_typed)
        return None if tree.has_error else from_javascript.translated(tree)
    return None
