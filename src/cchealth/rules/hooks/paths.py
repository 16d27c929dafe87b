"""Paths in commands that work on one machine, or from one folder."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.scripts import PathStart, Runner, Script, calls_of, runners_of, scripts_of
from cchealth.changes.edit import Edit, Replace
from cchealth.changes.json_edits import set_value
from cchealth.client.constants import FOLDER_VARIABLES, PLUGIN_ROOT, PROJECT_DIR
from cchealth.files.system import is_within, relative
from cchealth.model.components import Hook, McpServer, Scope
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import quoted
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.shell import Word
from cchealth.syntax.source import Span

_PERSONAL_FOLDER = r"(?:/mnt/\w|/\w|\w:)?[/\\](?:Users|home)[/\\](?!linuxbrew|node/|vscode/|runner/|Shared)"


@rule("hook-path", Severity.WARNING, docs="hooks#reference-scripts-by-path", fixes=True)
def hook_path(subject: Hook | McpServer | Plugin | SettingsFile, context: Context) -> Iterator[Problem]:
    """A script's path is relative, hard-coded or wrongly quoted, so it is found only sometimes.

    A hook starts in the session's current directory, which moves with each `cd` and is never the
    plugin's folder. The shell splits an unquoted variable at spaces, and never replaces one in single quotes.

    Both `hooks/rinse.sh`:
        echo Rinsed
    Bad `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "sh $CLAUDE_PROJECT_DIR/hooks/rinse.sh"}
        ]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "sh \\"$CLAUDE_PROJECT_DIR\\"/hooks/rinse.sh"}
        ]}]}}
    """
    for runner in runners_of(subject):
        for script in scripts_of(runner, context):
            if script.anchor is PathStart.RELATIVE:
                yield from _relative(script, runner, context)
            elif script.anchor is PathStart.ABSOLUTE:
                yield from _hard_coded(script, runner)
            elif script.anchor is PathStart.UNEXPANDED:
                yield _unexpanded(script, runner)
        yield from _unquoted(runner, context)


def _relative(script: Script, runner: Runner, context: Context) -> Iterator[Problem]:
    if not script.path or not context.files.is_file(script.path):
        return
    own = runner.plugin_root
    is_own = own and (runner.origin.plugin or is_within(script.path, own)) and not _in_project(script, runner)
    if own and is_own:
        variable, root, severity = PLUGIN_ROOT, own, None if script.optional else Severity.ERROR
        outcome = f"so this {runner.kind} looks for it in the user's project and not beside its own files"
    elif runner.kind in ("hook", "status line"):
        variable, root, severity = PROJECT_DIR, runner.origin.root, None
        outcome = f"so this {runner.kind} stops working once the session changes directory"
    else:
        return
    name = relative(script.path, root)
    is_plain = script.word.text.removeprefix("./") == name and re.fullmatch(r"[\w./ -]+", name)
    anchored = f'"${{{variable}}}/{name}"' if is_plain else ""
    edit = _rewritten(runner, "PathStart the path", {script.word: anchored})
    text = f"The path to `{name}` is relative, {outcome}."
    yield Problem(runner.place, text, f"Start it with `${{{variable}}}/`.", edit, severity, script=name)


def _in_project(script: Script, runner: Runner) -> bool:
    """Whether the path as written leads from the project's root to the file."""
    return bool(runner.project) and script.path == os.path.normpath(f"{runner.project}/{script.word.text}")


def _hard_coded(script: Script, runner: Runner) -> Iterator[Problem]:
    is_shared = runner.origin.scope in (Scope.PLUGIN, Scope.PROJECT, Scope.STANDALONE)
    if is_shared and re.match(_PERSONAL_FOLDER, script.word.text):
        name = re.split(r"[/\\]", script.word.text)[-1]
        text = (
            f"The path to `{name}` is in one person's home folder, "
            f"so this {runner.kind} fails for everyone else."
        )
        project = f"{PROJECT_DIR}:-." if runner.kind == "server" else PROJECT_DIR
        start = "." if runner.is_helper else f"${{{PLUGIN_ROOT if runner.plugin_root else project}}}"
        cure = f"Ship the script, and start its path with `{start}/`."
        yield Problem(runner.place, text, cure, script=name)


def _unexpanded(script: Script, runner: Runner) -> Problem:
    cause, cure = ("is in single quotes or escaped", "Use double quotes.")
    if not runner.uses_shell:
        cause, cure = "has no braces", "Write it as `${NAME}`."
    text = f"The variable in the script's path {cause}, so it is never replaced and the script isn't found."
    is_plain = re.fullmatch(r"[\w${}./ -]+", script.word.text)
    edit = _rewritten(runner, "Use double quotes", {script.word: f'"{script.word.text}"' if is_plain else ""})
    return Problem(runner.place, text, cure, edit, Severity.ERROR)


def _unquoted(runner: Runner, context: Context) -> Iterator[Problem]:
    bare = [
        (word, piece.variable)
        for call in calls_of(runner, context)
        if call.values[0] not in ("echo", "printf")
        for word in call.command.words
        for piece in word.pieces
        if piece.variable in FOLDER_VARIABLES and not piece.quoted
        if runner.plugin_root or (piece.variable == PROJECT_DIR and not runner.is_helper)
    ]
    if bare:
        text = (
            f"`{bare[0][1]}` is not quoted, so this {runner.kind} fails wherever that path has a space in it."
        )
        mended = {word: _quoted(word, runner.command) for word, _ in bare}
        edit = _rewritten(runner, "Quote the path", mended, safe=True)
        yield Problem(runner.place, text, "Put the path in double quotes.", edit, variable=str(bare[0][1]))


def _quoted(word: Word, command: str) -> str:
    """Empty where quotes would change more than the splitting."""
    written = command[word.span.start : word.span.end] if word.span else ""
    names = "|".join(FOLDER_VARIABLES)
    folder = rf"\$(?:\{{(?:{names})(?::-[\w./$]*)?\}}|(?:{names})\b)"
    # Braces, patterns and other variables stay outside, where the shell still expands and splits them.
    if re.fullmatch(rf"(?:{folder}|[\w./:=-])+", written):
        return f'"{written}"'
    return "" if re.search(r"""['"`]|\\\$|\$\(""", written) else re.sub(folder, r'"\g<0>"', written)


def _rewritten(runner: Runner, title: str, words: dict[Word, str], *, safe: bool = False) -> Edit | None:
    """None unless every word has a replacement."""
    command = runner.command
    for word, text in sorted(words.items(), key=lambda pair: pair[0].span or (), reverse=True):
        if not word.span or not text:
            return None
        command = command[: word.span.start] + text + command[word.span.end :]
    if isinstance(runner.document, JsonDocument):
        return Edit(title, (set_value(runner.document, (*runner.key, runner.field), command),), safe)
    step = _in_frontmatter(runner, command)
    return Edit(title, (step,), safe) if step else None


def _in_frontmatter(runner: Runner, command: str) -> Replace | None:
    """For a command on one line, whether plain, in quotes or in a block."""
    source, number = runner.document.source, runner.place.line
    old, new = runner.command.strip(), command.strip()
    in_block = source.line(number).rstrip().endswith(("|", ">", "|-", ">-"))
    start, end = source.line_span(number + in_block)
    for written in [old] if in_block else [quoted(old), f"'{old}'", old]:
        if (offset := source.text.find(f" {written}", start, end) + 1) > 0:
            is_plain = in_block or (written == old and not new.startswith('"'))
            text = new if is_plain else quoted(new) if "'" in new else f"'{new}'"
            return Replace(source.path, Span(offset, offset + len(written)), text)
    return None
