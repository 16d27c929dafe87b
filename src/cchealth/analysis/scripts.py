"""What a hook, a server or a monitor runs: its commands, and the scripts that they launch."""

import os
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from cchealth.analysis.context import Context
from cchealth.analysis.launchers import SCRIPT_ENDINGS, SHELLS, SOURCING, ScriptWord, launch_of, program_name
from cchealth.client.constants import COMMAND_SETTINGS, PLUGIN_ROOT, PROJECT_DIR
from cchealth.files.system import Unreadable, joined
from cchealth.model.components import Hook, McpServer, Origin, Scope
from cchealth.model.plugins import Part, Plugin
from cchealth.model.settings import SettingsFile
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping, as_strings
from cchealth.syntax.shell import Command, Piece, Word, commands, placeholders
from cchealth.syntax.source import KeyPath, Place, Source

UNKNOWN = "\0"
"""Stands in an expanded word for what can't be known from here."""

_DEEPEST_SHELL = 3
_LONGEST_VALUE = 100_000
_REPOSITORY_ROOT = "$(git rev-parse --show-toplevel)"
_IGNORES_FAILURE = (None, "true", ":", "exit", "echo", "printf")


class Runner(NamedTuple):
    """Anything with a command. `kind` is hook, server, monitor, language server or a setting's noun."""

    kind: str
    fields: dict[str, Any]
    origin: Origin
    document: JsonDocument | Document
    key: KeyPath
    field: str = "command"

    @property
    def command(self) -> str:
        command = self.fields.get(self.field)
        return command if isinstance(command, str) else ""

    @property
    def uses_shell(self) -> bool:
        return "args" not in self.fields if self.kind == "hook" else not self.kind.endswith("server")

    @property
    def is_helper(self) -> bool:
        """A setting such as `apiKeyHelper` runs in the launch folder, without a hook's variables."""
        return self.field != "command"

    @property
    def place(self) -> Place:
        return self.document.place(*self.key, self.field)

    @property
    def plugin_root(self) -> str | None:
        """A skill outside any plugin gets its own folder as the plugin's root."""
        if self.origin.plugin:
            return self.origin.root
        return os.path.dirname(self.document.path) if self.document.path.endswith("SKILL.md") else None

    @property
    def project(self) -> str | None:
        """The project that it runs in, where there is only one."""
        return self.origin.root if self.origin.scope in (Scope.PROJECT, Scope.LOCAL) else None


class PathStart(StrEnum):
    """What a script's path starts from."""

    VARIABLE = "variable"
    RELATIVE = "relative"
    ABSOLUTE = "absolute"
    UNEXPANDED = "unexpanded"
    """A variable written so that nothing replaces it."""


class Script(NamedTuple):
    path: str | None
    """Absolute, or None where it can't be known. The file may be missing."""
    word: Word
    anchor: PathStart
    interpreter: str | None
    """None where the system starts the file itself, and empty where another script is handed it."""
    optional: bool
    """The command looks for it first, or has another to fall back on."""
    silenced: bool
    """A failure is swallowed, as by `|| true`."""


class Call(NamedTuple):
    """`values` are the command's words expanded. `folder` is where a `cd` has led, else empty."""

    command: Command
    values: tuple[str, ...]
    folder: str
    nested: bool


def runner_of(subject: Hook | McpServer | Runner) -> Runner:
    if isinstance(subject, Hook):
        fields = subject.handler if subject.type == "command" else {}
        return Runner("hook", fields, subject.origin, subject.document, subject.key)
    if isinstance(subject, McpServer):
        fields = subject.config if subject.transport == "stdio" else {}
        return Runner("server", fields, subject.origin, subject.document, subject.key)
    return subject


def runners_of(subject: Hook | McpServer | Plugin | SettingsFile) -> list[Runner]:
    """A plugin's are its monitors and language servers. A settings file's are its status line and helpers."""
    if isinstance(subject, SettingsFile):
        runners = (
            Runner(
                kind,
                as_mapping(subject.values[key[0]]) if key[1:] else subject.values,
                subject.origin,
                subject.document,
                key[:-1],
                key[-1],
            )
            for key, kind in COMMAND_SETTINGS.items()
            if key[0] in subject.values
        )
        return [runner for runner in runners if runner.command]
    if not isinstance(subject, Plugin):
        return [runner_of(subject)]
    return [runner for part in subject.parts if (runner := _part_runner(part, subject))]


def scripts_of(subject: Hook | McpServer | Runner, context: Context) -> tuple[Script, ...]:
    """The scripts that it launches, in order. Programs found on the `PATH` are not among them."""
    runner = runner_of(subject)
    return context.once(
        ("scripts", runner.document.path, runner.key, runner.field), lambda: tuple(_scripts(runner, context))
    )


def calls_of(runner: Runner, context: Context) -> list[Call]:
    """Every command that it runs, those inside `sh -c` included."""

    def read() -> list[Call]:
        if runner.fields.get("shell") == "powershell" or not runner.command:
            return []
        if runner.uses_shell:
            return calls_in(runner.command, runner, context)
        words = tuple(map(placeholders, [runner.command, *as_strings(runner.fields.get("args"))]))
        return list(_calls([Command(words)], known_variables(runner, context), "", 0))

    return context.once(("calls", runner.document.path, runner.key, runner.field), read)


def calls_in(text: str, runner: Runner, context: Context) -> list[Call]:
    """The commands of shell text that runs with this runner's variables."""
    return list(_calls(commands(text), known_variables(runner, context), "", 0))


def launched_by_shell(text: str, context: Context) -> Iterator[str]:
    """The paths that a shell script starts or sources, with `UNKNOWN` for what only running it would tell."""
    known = {PROJECT_DIR: UNKNOWN, "HOME": (context.variables or {}).get("HOME", os.devnull)}
    for call in _calls(commands(text), known, "", 0):
        if not call.command.assigns and (launch := launch_of(call.values)) and not launch.is_text:
            value = call.values[launch.position]
            if "/" in value or launch.interpreter:
                yield os.path.join(call.folder, launch.folder or "", value)


def source_of(script: Script, context: Context) -> Source | None:
    """None for a script that is unknown, unreadable or not text."""
    return source_at(script.path, context) if script.path else None


def source_at(path: str, context: Context) -> Source | None:
    def read() -> Source | None:
        try:
            source = Source(path, context.files.read(path))
        except Unreadable:
            return None
        return None if "\0" in source.text else source

    return context.once(("script source", path), read)


def language_of(script: Script, source: Source) -> str:
    """`shell`, `python`, or another interpreter's name. Empty where nothing says."""
    return language_by(script.interpreter, source)


def language_by(interpreter: str | None, source: Source) -> str:
    name = interpreter
    if not name and source.text.startswith("#!"):
        names = (program_name(word) for word in source.line(1)[2:].split() if not word.startswith("-"))
        name = next((name for name in names if name != "env"), "")
    if not name or name == "uv":
        name = {".py": "python", ".sh": "sh"}.get(os.path.splitext(source.path)[1], "")
    return "shell" if name in SHELLS | SOURCING else name


def _part_runner(part: Part, plugin: Plugin) -> Runner | None:
    kind = {"monitor": "monitor", "lsp": "language server"}.get(part.kind)
    origin = Origin(Scope.PLUGIN, plugin.root, plugin.name)
    return (
        Runner(kind, as_mapping(part.config), origin, part.document, part.key)
        if kind and part.document
        else None
    )


def known_variables(runner: Runner, context: Context) -> dict[str, str]:
    known = {PROJECT_DIR: runner.project or UNKNOWN, "HOME": (context.variables or {}).get("HOME", UNKNOWN)}
    return known | ({PLUGIN_ROOT: runner.plugin_root} if runner.plugin_root else {})


def _calls(found: list[Command], known: dict[str, str], folder: str, depth: int) -> Iterator[Call]:
    for command in found:
        values = tuple(_expanded(word.pieces, known) for word in command.words)
        yield Call(command, values, folder, depth > 0)
        if command.assigns:
            known[command.assigns] = UNKNOWN if command.conditional else values[0]
        elif values[0] in ("cd", "pushd", "popd"):
            is_sure = len(values) == 2 and not command.conditional and not command.captured
            folder = os.path.join(folder, values[1]) if is_sure and values[1] != "-" else UNKNOWN
        elif depth < _DEEPEST_SHELL and (launch := launch_of(values)) and launch.is_text:
            inner = [
                nested._replace(
                    words=tuple(word._replace(span=None) for word in nested.words),
                    conditional=nested.conditional or command.conditional,
                    fallback=nested.fallback or command.fallback,
                    captured=nested.captured or command.captured,
                )
                for nested in commands(command.words[launch.position].text)
            ]
            yield from _calls(inner, dict(known), folder, depth + 1)


def _expanded(pieces: tuple[Piece, ...], known: dict[str, str]) -> str:
    parts = []
    for piece in pieces:
        if piece.variable in known or (piece.variable and piece.default is None):
            parts.append(known.get(piece.variable or "", UNKNOWN))
        elif piece.default is not None:
            parts.append(_expanded(piece.default, known))
        elif piece.computed:
            parts.append(known[PROJECT_DIR] if piece.text == _REPOSITORY_ROOT else UNKNOWN)
        else:
            parts.append(piece.text)
    text = "".join(parts)
    if len(text) > _LONGEST_VALUE:
        return UNKNOWN
    return known["HOME"] + text[1:] if text.startswith("~/") else text


def _scripts(runner: Runner, context: Context) -> Iterator[Script]:
    has_looked = False
    for call in calls_of(runner, context):
        if call.command.assigns:
            continue
        if call.values[0] in ("[", "test", "command", "which", "ls"):
            options = " ".join(word.text for word in call.command.words).split()
            has_looked = has_looked or not {"-f", "-x", "-e", "-r", "-s", "-d", "ls"}.isdisjoint(options)
        if (launch := launch_of(call.values)) and not launch.is_text:
            for each in _launches(call, launch):
                yield _script(call, each, has_looked, runner, context)


def _launches(call: Call, launch: ScriptWord) -> Iterator[ScriptWord]:
    value = call.values[launch.position]
    is_script = "/" in value or (launch.interpreter is not None and value.endswith(SCRIPT_ENDINGS))
    is_package = "://" in value or value.startswith(("@", "npm:", "jsr:", "github:"))
    # Without a shell, a whole command line in `command` is a fault of its own.
    is_line = " " in call.command.words[launch.position].text.partition("/")[0] and UNKNOWN not in value
    if is_script and not is_package and not is_line:
        yield launch
    if is_script or value == UNKNOWN:
        for position in range(launch.position + 1, min(launch.position + 2, len(call.values))):
            is_anchored = any(piece.variable for piece in call.command.words[position].pieces[:1])
            if is_anchored and call.values[position].endswith(SCRIPT_ENDINGS):
                yield launch._replace(position=position, interpreter="")


def _script(call: Call, launch: ScriptWord, has_looked: bool, runner: Runner, context: Context) -> Script:
    command, value = call.command, call.values[launch.position]
    word = command.words[launch.position]
    target = os.path.join(call.folder, launch.folder or "", value)
    path: str | None = None
    if "$CLAUDE_" in value or "${CLAUDE_" in value:
        anchor = PathStart.UNEXPANDED
    elif word.text.startswith("/") or word.text[1:3] in (":/", ":\\"):
        anchor = PathStart.ABSOLUTE
        path = value if context.variables is not None and os.path.isabs(value) else None
    elif os.path.isabs(target) or UNKNOWN in target or any(sign in target for sign in "$%~"):
        anchor = PathStart.VARIABLE
        # A literal `cd /opt/x` is as unknown to a check as a literal script there.
        is_here = context.variables is not None or target.startswith(
            (runner.origin.root, runner.plugin_root or UNKNOWN)
        )
        path = target if os.path.isabs(target) and is_here else None
    else:
        anchor = PathStart.RELATIVE
        path = _relative(target, runner, context)
    if path and (UNKNOWN in path or "\\" in word.text):
        path = None
    has_choice = any(
        p.default is not None and p.variable not in (PLUGIN_ROOT, PROJECT_DIR) for p in word.pieces
    )
    optional = has_looked or has_choice or command.fallback not in _IGNORES_FAILURE
    path = os.path.normpath(path) if path else None
    return Script(path, word, anchor, launch.interpreter, optional, command.fallback is not None)


def _relative(target: str, runner: Runner, context: Context) -> str | None:
    """The author's own file of that name. Any other belongs to the project of whoever installs it."""
    candidates = [joined(root, target) for root in (runner.project, runner.plugin_root) if root]
    present = next((path for path in candidates if context.files.is_file(path)), None)
    return present or (candidates[0] if runner.project else None)
