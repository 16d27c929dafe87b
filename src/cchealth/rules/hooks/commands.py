"""Commands that start, and then don't do what their author expects."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from cchealth.analysis.context import Context
from cchealth.analysis.scripts import (
    UNKNOWN,
    Call,
    Runner,
    calls_in,
    calls_of,
    language_of,
    runner_of,
    runners_of,
    scripts_of,
    source_of,
)
from cchealth.files.system import Unreadable
from cchealth.model.components import Hook
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.scalars import code_units
from cchealth.syntax.source import Source

_DOCS = "hooks#hook-handler-fields"


@rule("hook-command", Severity.ERROR, docs=_DOCS)
def hook_command(subject: Hook | Plugin | SettingsFile, context: Context) -> Iterator[Problem]:
    """The client can't start the command as it is written.

    With `args`, `command` is one program and no shell splits it. Without, it goes to `/bin/sh`, which on
    Debian and Ubuntu has no `[[` and no `source`; that is a warning.

    Bad `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "git status", "args": ["-s"]}]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "git", "args": ["status", "-s"]}]}]}}
    """
    for runner in runners_of(subject):
        if runner.fields.get("command") == "" and runner.kind == "hook":
            text = "`command` is empty, so this hook fails."
            yield Problem(runner.place, text, "Fill it in, or remove the hook.")
        elif not runner.uses_shell:
            yield from whole_line_as_program(runner)
        elif "${user_config." in runner.command:
            text = (
                f"The client refuses `${{user_config.…}}` in a shell command, "
                f"so this {runner.kind} never runs."
            )
            cure = "Read `$CLAUDE_PLUGIN_OPTION_<KEY>`, or pass it in a hook's `args`."
            yield Problem(runner.place, text, cure)
        elif runner.kind != "monitor" and (feature := _needs_bash(calls_of(runner, context))):
            text = f"The command uses `{feature}` and runs in `/bin/sh`, so it fails on Debian and Ubuntu."
            cure = "Use `[` and `.`, or move it into a bash script."
            yield Problem(runner.place, text, cure, severity=Severity.WARNING, feature=feature)


def whole_line_as_program(runner: Runner) -> Iterator[Problem]:
    if re.match(r"[\w.-]+ +\S", runner.command):
        text = (
            "`command` holds arguments, but it is taken as one program's name, "
            f"so this {runner.kind} can't start."
        )
        yield Problem(runner.place, text, "Move the arguments into `args`.")


def _needs_bash(calls: list[Call]) -> str | None:
    for call in calls:
        if not call.nested and not call.command.assigns:
            if call.values[0] == "source":
                return "source"
            if call.values[0] == "[" and call.command.words[-1].text.startswith("[["):
                return "[["
    return None


def texts_of(runner: Runner, context: Context, languages: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """The command and each script that it launches, with the script's name."""
    if runner.uses_shell:
        yield "", runner.command
    for script in scripts_of(runner, context):
        source = source_of(script, context)
        if source and (not languages or language_of(script, source) in languages):
            yield os.path.basename(source.path), source.text


@rule("hook-output-size", Severity.WARNING, docs="hooks#json-output")
def hook_output_size(hook: Hook, context: Context) -> Iterator[Problem]:
    """Of output over 10,000 characters, the model gets a preview of 2 KB and the path of a file.

    This counts the files and here-documents that the command or its shell script always prints with `cat`.

    Both `.claude/settings.json`:
        {"hooks": {"SessionStart": [{"hooks": [
          {"type": "command", "command": "cat \\"$CLAUDE_PROJECT_DIR/menu.txt\\""}
        ]}]}}
    Bad `menu.txt` (repeated 2000 times):
        Green tea
    Good `menu.txt`:
        Green tea
    """
    if hook.event not in context.client.contract.text_reaches_model:
        return
    runner = runner_of(hook)
    if any(call.command.captured for call in calls_of(runner, context) if call.values[0] != "cat"):
        return
    texts = [text for _, text in texts_of(runner, context, ("shell",)) if "cat " in text]
    size = sum(_printed(call, runner, context) for text in texts for call in calls_in(text, runner, context))
    if size > (most := context.client.limits.hook_output_characters):
        text = (
            f"This hook prints about {size:,} characters, over the limit of {most:,}, "
            "so the model gets only the first 2 KB."
        )
        yield Problem(runner.place, text, "Shorten it, or move the text into a skill or CLAUDE.md.")


def _printed(call: Call, runner: Runner, context: Context) -> int:
    command = call.command
    if call.values[0] != "cat" or command.assigns or command.captured or command.conditional:
        return 0
    # In JSON the limit is on each field, and escapes count for less.
    size = 0 if command.here_document.lstrip().startswith("{") else code_units(command.here_document)
    for value in call.values[1:]:
        path = os.path.join(runner.project or UNKNOWN, call.folder, value)
        if UNKNOWN not in path and not path.endswith(".json"):
            with suppress(Unreadable):
                size += code_units(Source(path, context.files.read(os.path.normpath(path))).text.strip())
    return size
