"""Scripts that a hook or a server names, and that can't run."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.launchers import JAVASCRIPT
from cchealth.analysis.scripts import (
    PathStart,
    Runner,
    Script,
    calls_of,
    language_of,
    runners_of,
    scripts_of,
    source_of,
)
from cchealth.changes.edit import Edit, MakeExecutable, Write
from cchealth.client.constants import PLUGIN_ROOT, PROJECT_DIR
from cchealth.files.folder_names import BUILT, VENDORED
from cchealth.files.gitignore import is_ignored
from cchealth.files.system import LEADS_NOWHERE, is_within, relative
from cchealth.model.components import Hook, McpServer, Scope
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax import python_text, shell
from cchealth.syntax.source import Source

_DOCS = "hooks#hook-handler-fields"
_NOT_SHELL = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php")


@rule("hook-script-missing", Severity.ERROR, docs=_DOCS)
def hook_script_missing(subject: Hook | Plugin | SettingsFile, context: Context) -> Iterator[Problem]:
    """A hook, a monitor, a language server, the status line or a helper runs a script that isn't there.

    A script that the command looks for first, as with `[ -f … ]`, is optional and left alone.
    One that a build step may make, or whose failure `|| true` hides, is a warning.

    Both `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "sh \\"$CLAUDE_PROJECT_DIR/hooks/rinse.sh\\""}
        ]}]}}
    Bad `scripts/rinse.sh`:
        echo Rinsed
    Good `hooks/rinse.sh`:
        echo Rinsed
    """
    for runner in runners_of(subject):
        yield from missing_scripts(runner, context)
        if not runner.project:
            yield from _sought_in_project(runner, context)


def _sought_in_project(runner: Runner, context: Context) -> Iterator[Problem]:
    """A user's or a plugin's hook runs in every project, and few of them have its script."""
    files, is_plugins = context.files, bool(runner.origin.plugin)
    home = runner.origin.root if is_plugins else os.path.dirname(runner.document.path)
    for script in scripts_of(runner, context):
        pieces = script.word.pieces
        is_anchored = [piece.variable for piece in pieces] == [PROJECT_DIR, None]
        if script.optional or script.interpreter == "":
            continue
        if not (is_anchored or _is_users_relative(script, runner, context)):
            continue
        name = pieces[1].text.lstrip("/") if is_anchored else script.word.text.removeprefix("./")
        tails = (name, name.removeprefix(".claude/"))
        if own := next((tail for tail in tails if files.is_file(os.path.join(home, tail))), None):
            start = f"${{{PLUGIN_ROOT}}}" if is_plugins else "$HOME/.claude"
            text = (
                f"`{name}` is looked for in each project, so this {runner.kind} fails wherever it is missing."
            )
            cure = f"Use the copy in `{start}/{os.path.dirname(own)}`."
        # In a session, the root of a user's settings is the project.
        elif is_plugins or context.variables is None or files.exists(os.path.join(runner.origin.root, name)):
            continue
        else:
            text = f"`{name}` doesn't exist in this project, so this {runner.kind} fails here."
            cure = "Check for it first, or move the hook to the settings of the projects that have it."
        severity = Severity.INFO if script.silenced and not own else Severity.WARNING
        yield Problem(runner.place, text, cure, severity=severity, script=name)


def _is_users_relative(script: Script, runner: Runner, context: Context) -> bool:
    """Whether the user's own settings give a plain path from the folder that the session starts in."""
    if runner.origin.scope is not Scope.USER or runner.plugin_root or script.anchor is not PathStart.RELATIVE:
        return False
    moves = any(call.folder for call in calls_of(runner, context)) or re.search("--dir|--cwd", runner.command)
    return not moves and bool(re.fullmatch(r"[\w./-]+", script.word.text))


def missing_scripts(runner: Runner, context: Context) -> Iterator[Problem]:
    for script in scripts_of(runner, context):
        if not script.path or script.optional or not _is_missing(script.path, script, context):
            continue
        name = _shown(script.path, runner)
        folders = set(name.split("/")[:-1])
        if folders & VENDORED:
            continue
        root = runner.origin.root
        ignored = is_within(script.path, root) and is_ignored(context.files, script.path, root)
        if ignored or folders & BUILT:
            text = f"`{name}` isn't there, so this {runner.kind} fails until something makes it."
            severity = Severity.WARNING if runner.origin.plugin else Severity.INFO
            cure = "Ship the file, or check for it first."
        else:
            outcome = "silently does nothing" if script.silenced else "fails each time it starts"
            text = f"`{name}` doesn't exist, so this {runner.kind} {outcome}."
            is_sure = not (script.silenced or script.interpreter == "" or _comes_with(root, name, context))
            severity = Severity.ERROR if is_sure else Severity.WARNING
            cure = "Add the script, or correct its path."
        yield Problem(runner.place, text, cure, severity=severity, script=name)


def _comes_with(root: str, name: str, context: Context) -> bool:
    """Whatever copies a project's template may bring a script along from the folder above."""
    above, folder = os.path.split(root)
    return "template" in folder.lower() and context.files.is_file(os.path.join(above, name))


def _is_missing(path: str, script: Script, context: Context) -> bool:
    if context.files.kind(path) not in LEADS_NOWHERE:
        return False
    # These runtimes try other endings, and Windows adds its own to a program's name.
    stem = path.removesuffix(".js") if script.interpreter in JAVASCRIPT - {"node"} else path
    endings = (".js", ".ts", ".tsx") if script.interpreter in JAVASCRIPT else (".exe", ".cmd")
    return not any(context.files.is_file(stem + ending) for ending in endings)


def _shown(path: str, runner: Runner) -> str:
    root = runner.origin.root
    return relative(path, root) if is_within(path, root) else path


def _readable(
    subject: Hook | McpServer | Plugin | SettingsFile, context: Context
) -> Iterator[tuple[Runner, Script, Source]]:
    for runner in runners_of(subject):
        for script in scripts_of(runner, context):
            # A plugin's relative path never reaches its file, which is a finding of its own.
            is_reached = script.anchor is not PathStart.RELATIVE or runner.project
            if is_reached and (source := source_of(script, context)):
                yield runner, script, source


@rule("hook-script-cannot-start", Severity.ERROR, docs=_DOCS, fixes=True)
def hook_script_cannot_start(
    subject: Hook | McpServer | Plugin | SettingsFile, context: Context
) -> Iterator[Problem]:
    """A script has no run bit, has Windows line endings, or doesn't name its interpreter.

    A hook that can't start blocks nothing, so a guard in this state lets everything through.

    Both `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "\\"$CLAUDE_PROJECT_DIR/hooks/rinse.sh\\""}
        ]}]}}
    Bad `hooks/rinse.sh`:
        #!/bin/sh
        echo Rinsed
    Good `hooks/rinse.sh` (executable):
        #!/bin/sh
        echo Rinsed
    """
    for runner, script, source in _readable(subject, context):
        name, is_direct = _shown(source.path, runner), script.interpreter is None
        if is_direct and _lacks_run_bit(source.path, runner, context):
            text = f"`{name}` is not executable, so this {runner.kind} fails with a permission error."
            edit = Edit("Set the run bit", (MakeExecutable(source.path),))
            cure = "Run `chmod +x` on it, and commit the mode."
            yield Problem(runner.place, text, cure, edit, script=name, fault="run bit")
        if _trips_on_line_endings(script, source):
            text = f"`{name}` has Windows line endings, so on Linux and macOS this {runner.kind} fails."
            edit = Edit("Convert to LF", (Write(source.path, source.data.replace(b"\r\n", b"\n")),))
            cure = "Save it with LF, and set `eol=lf` in .gitattributes."
            # Packed data would be corrupted, and cmd.exe needs its line ends.
            is_plain = source.is_utf8 and not source.path.lower().endswith((".cmd", ".bat"))
            yield Problem(
                runner.place, text, cure, edit if is_plain else None, script=name, fault="line ends"
            )
        elif is_direct and (flaw := _shebang_flaw(source)):
            text = f"`{name}` {flaw}, so this {runner.kind} can't start it."
            cure = "Make its very first line `#!/usr/bin/env` and the interpreter."
            yield Problem(runner.place, text, cure, script=name, fault="first line")


def _lacks_run_bit(path: str, runner: Runner, context: Context) -> bool:
    if os.name == "nt" or "chmod " in runner.command or path.endswith((".bat", ".ps1")):
        return False
    return not context.files.details(path).executable


def _trips_on_line_endings(script: Script, source: Source) -> bool:
    if "\r\n" not in source.text or source.path.endswith((".cmd", ".bat")):
        return False
    first = source.text.partition("\n")[0]
    # `env -S` splits at a carriage return too.
    if script.interpreter is None and first.startswith("#!") and first.endswith("\r") and " -S" not in first:
        return True
    is_shell = language_of(script, source) == "shell"
    return is_shell and bool(
        re.search(r"(?:\bthen|\bdo|\bfi|\{|pipefail|set -\w+|exit \d|\n)\r\n", source.text)
    )


def _shebang_flaw(source: Source) -> str | None:
    if source.data.startswith(b"#!"):
        is_relative = re.match(r"#! ?(?:usr/|bin/)", source.text)
        return "names its interpreter without the leading `/`" if is_relative else None
    if source.path.endswith(_NOT_SHELL) and source.text.strip():
        return (
            "has a byte order mark before `#!`" if source.text.startswith("#!") else "doesn't start with `#!`"
        )
    return None


@rule("hook-script-syntax", Severity.ERROR, docs=_DOCS)
def hook_script_syntax(
    subject: Hook | McpServer | Plugin | SettingsFile, context: Context
) -> Iterator[Problem]:
    """A command, or a Python or shell script that it runs, has a syntax error.

    Only sure errors count: in shell an unclosed quote or block or a stray keyword, and in Python
    nothing that a newer version might accept.

    Both `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "python3 \\"$CLAUDE_PROJECT_DIR/hooks/rinse.py\\""}
        ]}]}}
    Bad `hooks/rinse.py`:
        print("Rinsed"
    Good `hooks/rinse.py`:
        print("Rinsed")
    """
    for runner in runners_of(subject):
        is_shell = runner.uses_shell and runner.fields.get("shell") != "powershell"
        if is_shell and (flaw := shell.syntax_flaw(runner.command)):
            text = f"The command has {flaw.problem}, so the shell refuses it."
            yield Problem(runner.place, text, "Correct it, or move it into a script.")
    for runner, script, source in _readable(subject, context):
        if flaw := _syntax_flaw(script, source, context):
            name = _shown(source.path, runner)
            text = f"Line {flaw.line} of `{name}` has {flaw.problem}, so this {runner.kind} fails."
            yield Problem(runner.place, text, "Correct the script.", script=name)


def _syntax_flaw(script: Script, source: Source, context: Context) -> shell.SyntaxFlaw | None:
    language = language_of(script, source)

    def find() -> shell.SyntaxFlaw | None:
        if language == "python":
            line = python_text.error_line(source.data)
            return shell.SyntaxFlaw("a Python syntax error", line) if line else None
        # What follows an `exit` or an `exec` may be another language, which the shell never reads.
        is_plain = (
            language == "shell" and "\r" not in source.text and not source.path.endswith((".cmd", ".zsh"))
        )
        flaw = shell.syntax_flaw(source.text) if is_plain and "zsh" not in source.line(1) else None
        before = source.text[: source.line_span(flaw.line).start] if flaw else ""
        return None if "\nexit" in before or "\nexec " in before else flaw

    return context.once(("syntax", source.path, language), find)
