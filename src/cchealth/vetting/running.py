"""Everything of a plugin that runs, in words: what starts it, and what it then is."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.launchers import launch_of, program_name
from cchealth.analysis.reach import reached_by_command
from cchealth.analysis.scripts import calls_of, scripts_of
from cchealth.analysis.starts import EMBEDDED, HEADERS_HELPER, INSTALL_SCRIPT, PACKAGE_SCRIPT, Start
from cchealth.files.system import relative
from cchealth.model.components import Hook
from cchealth.syntax.redaction import shown_command, shown_rule
from cchealth.syntax.wording import counted, named

_MOMENTS = {
    "SessionStart": "When a session starts",
    "SessionEnd": "When a session ends",
    "UserPromptSubmit": "On each prompt",
    "PreToolUse": "Before {calls}",
    "PostToolUse": "After {calls}",
    "PostToolUseFailure": "After failed {calls}",
    "PermissionRequest": "When {calls} need permission",
    "Stop": "After each answer",
    "SubagentStart": "When a subagent starts",
    "SubagentStop": "When a subagent ends",
    "PreCompact": "Before compaction",
    "PostCompact": "After compaction",
    "Notification": "On a notification",
}
_STARTERS = {
    "server": "In every session, the MCP server `{name}`",
    HEADERS_HELPER: "On connecting to `{name}`, its `headersHelper`",
    "monitor": "In the background, the monitor `{name}`",
    "language server": "For its file types, the language server `{name}`",
    EMBEDDED: "When `{name}` is called, a command in it",
    INSTALL_SCRIPT: "If its package is installed, the `{name}` script",
    PACKAGE_SCRIPT: "When a command calls it, the package's `{name}` script",
}
_SHELL_WORDS = frozenset(
    {"[", "test", "true", "false", ":", "exit", "cd", "export", "set", "read", "command"}
)
_LONGEST_MATCHER = 40


def calls_matched(hook: Hook) -> str:
    matcher = shown_rule(hook.matcher or "")
    if matcher in ("", "*", ".*"):
        return "some tool calls" if "if" in hook.handler else "all tool calls"
    cut = matcher if len(matcher) <= _LONGEST_MATCHER else matcher[: _LONGEST_MATCHER - 1] + "…"
    return f"{'some ' * ('if' in hook.handler)}`{cut}` calls"


def hook_subject(hook: Hook) -> str:
    """The start of a sentence about a hook, which says when it runs."""
    moment = _MOMENTS.get(hook.event, "On `{event}`").format(calls=calls_matched(hook), event=hook.event)
    if not hook.path.endswith(".md"):
        return f"{moment}, a hook"
    folder, name = os.path.split(hook.path)
    return (
        f"{moment} while `{os.path.basename(folder) if name == 'SKILL.md' else name[:-3]}` is in use, a hook"
    )


def start_subject(start: Start) -> str:
    kind = start.runner.kind
    return _STARTERS[kind].format(name=_own_name(start)) if kind in _STARTERS else f"The {kind}"


def short_subject(start: Start) -> str:
    """What to call it at the end of another sentence."""
    kind = start.runner.kind
    if kind == "hook":
        return f"{start.name} hook"
    return (
        f"{kind} in `{_own_name(start)}`"
        if kind == EMBEDDED
        else f"{kind} `{_own_name(start)}`"
        if start.name
        else kind
    )


def what_runs(start: Start, context: Context) -> str:
    """Its scripts by name, or else its programs."""
    root, reached = start.runner.origin.root, reached_by_command(start, context)
    own = {script.path for script in scripts_of(start.runner, context)}
    if reached:
        first = [path for path in reached if path in own] or reached[:1]
        more = len(reached) - len(first)
        return named(
            relative(path, root) for path in first
        ) + f", which leads to {counted(more, 'more file')}" * bool(more)
    return named(dict.fromkeys(_programs(start, context))) or "a shell command"


def _own_name(start: Start) -> str:
    return start.name.rpartition(":")[2] if start.runner.kind in ("server", HEADERS_HELPER) else start.name


def _programs(start: Start, context: Context) -> Iterator[str]:
    for call in calls_of(start.runner, context):
        words = [word.text for word in call.command.words]
        if call.command.assigns or words[0] in _SHELL_WORDS:
            continue
        launch = launch_of(words)
        if launch and launch.is_text:
            continue
        started = words[launch.position if launch else 0]
        # A package's scope says whose it is: `@stranger/prettier` is not `prettier`.
        name = started if started.startswith("@") else os.path.basename(started)
        names = dict.fromkeys((program_name(words[0]), name))
        if re.fullmatch(r"[\w@./+ -]{1,80}", text := " ".join(names)):
            yield shown_command(text)
