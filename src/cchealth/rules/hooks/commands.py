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
from cchealth.client.constants import PLUGIN_DATA, PLUGIN_ROOT
from cchealth.files.system import Unreadable
from cchealth.model.components import Hook
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_strings, code_units
from cchealth.syntax.source import Source
from cchealth.syntax.wording import named

_DOCS = "hooks#hook-handler-fields"
_GUARDED_EVENTS = ("PreToolUse", "UserPromptSubmit", "UserPromptExpansion")
_CONTEXT_EVENTS = ("SessionStart", "UserPromptSubmit", "UserPromptExpansion")
_LOOKBACK = 300
_REFUSAL = r"\b(?:block(?:ed|ing)|(?<!permission )denied|forbidden|not allowed|prohibited|refus(?:ed|ing))\b"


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


@rule("hook-variable", Severity.WARNING, docs="hooks#hook-input-and-output")
def hook_variable(subject: Hook | SettingsFile, context: Context) -> Iterator[Problem]:
    """A hook reads a variable that the client never sets. The event's data comes as JSON on standard input.

    `${CLAUDE_PLUGIN_ROOT}` in a settings file is an error: the client refuses to run that hook.

    Bad `.claude/settings.json`:
        {"hooks": {"PostToolUse": [{"hooks": [
          {"type": "command", "command": "wc \\"$CLAUDE_FILE_PATH\\""}
        ]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"PostToolUse": [{"hooks": [
          {"type": "command", "command": "wc \\"$(jq -r .tool_input.file_path)\\""}
        ]}]}}
    """
    for runner in runners_of(subject):
        yield from _unset_variables(runner, context)


def _unset_variables(runner: Runner, context: Context) -> Iterator[Problem]:
    line = " ".join([runner.command, *as_strings(runner.fields.get("args"))])
    if not runner.origin.plugin and isinstance(runner.document, JsonDocument):
        for name in (PLUGIN_ROOT, PLUGIN_DATA):
            if f"${{{name}}}" in line or f"${name}/" in line or f'${name}"/' in line:
                is_refused = runner.kind == "hook" and f"${{{name}}}" in line
                outcome = "the client refuses to run this hook" if is_refused else "the path leads nowhere"
                text = f"`{name}` is set only for a plugin's hooks, so {outcome}."
                cure, severity = "Use `${CLAUDE_PROJECT_DIR}`.", Severity.ERROR if is_refused else None
                yield Problem(runner.place, text, cure, severity=severity, variables=(name,))
    for script, text in _texts(runner, context, ("shell",)):
        # A script that reads its input uses such variables only as a second source.
        if script and re.search(r"\$\(cat\b|\bjq\b|stdin|\bread ", text):
            continue
        if names := _never_set(text, context):
            reads = f"{_called(script)} reads {named(names)}"
            problem = f"{reads}, which the client never sets, so it gets an empty value."
            is_folder = names[0].endswith(("_DIR", "_ROOT"))
            cure = (
                "Use `CLAUDE_PLUGIN_ROOT` or `CLAUDE_PROJECT_DIR`."
                if is_folder
                else "Read the JSON on standard input."
            )
            # A command that looks for its files tries other folders too.
            is_one_try = is_folder and re.search(r"(?:\[|test) +(?:! +)?-[fxed] ", text)
            severity = Severity.INFO if is_one_try else None
            yield Problem(runner.place, problem, cure, severity=severity, script=script, variables=names)


def _never_set(text: str, context: Context) -> tuple[str, ...]:
    if "$CLAUDE_" not in text and "${CLAUDE_" not in text and "TOOL_" not in text:
        return ()
    code = "\n".join(line for line in text.split("\n") if not line.lstrip().startswith("#"))
    uses = re.findall(r"\$\{?(\w++)(:?-[^}\s])?", code)
    spared = {name for name, default in uses if default} | set(re.findall(r"\b(\w++)=", code))
    spared.update(" ".join(re.findall(r"\b(?:read|for) [\w -]++", code)).split())
    spared.update(context.variables or (), context.settings_variables)
    names = dict.fromkeys(name for name, _ in uses if name not in spared)
    hooks = context.client.hooks
    return tuple(
        name for name in names if name in hooks.never_set or name.startswith(hooks.never_set_prefixes)
    )


def _texts(runner: Runner, context: Context, languages: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """The command and each script that it launches, with the script's name."""
    if runner.uses_shell:
        yield "", runner.command
    for script in scripts_of(runner, context):
        source = source_of(script, context)
        if source and (not languages or language_of(script, source) in languages):
            yield os.path.basename(source.path), source.text


def _called(script: str) -> str:
    return f"`{script}`" if script else "The command"


@rule("hook-guard-exit", Severity.WARNING, docs="hooks#exit-code-output")
def hook_guard_exit(hook: Hook, context: Context) -> Iterator[Problem]:
    """Only exit code 2 blocks. A guard that says "blocked" and exits with 1 lets the action through.

    Bad `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"hooks": [
          {"type": "command", "command": "if grep -q coffee; then echo Blocked >&2; exit 1; fi"}
        ]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"hooks": [
          {"type": "command", "command": "if grep -q coffee; then echo Blocked >&2; exit 2; fi"}
        ]}]}}
    """
    if hook.event not in _GUARDED_EVENTS:
        return
    runner = runner_of(hook)
    texts = list(_texts(runner, context))
    can_block = (
        r"""(?:[eE]xit|return)[ (]2\b|exitCode = 2|permissionDecision|["']?(?:decision|continue)\\?["']? ?:"""
    )
    first = next((script for script, text in texts if _refuses_with_one(text)), None)
    if first is not None and not any(re.search(can_block, text) for _, text in texts):
        text = f"{_called(first)} refuses with exit code 1, which doesn't block, so the action goes ahead."
        cure = "Exit with 2, and give the reason on standard error."
        yield Problem(runner.place, text, cure, script=first)


def _refuses_with_one(text: str) -> bool:
    for ending in re.finditer(r"exit[ (]1\b", text):
        nearby = text[max(0, ending.start() - _LOOKBACK) : ending.end() + 40].lower()
        if "non-block" not in nearby and re.search(_REFUSAL, nearby):
            return True
    return False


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
    if hook.event not in _CONTEXT_EVENTS:
        return
    runner = runner_of(hook)
    if any(call.command.captured for call in calls_of(runner, context) if call.values[0] != "cat"):
        return
    texts = [text for _, text in _texts(runner, context, ("shell",)) if "cat " in text]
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
