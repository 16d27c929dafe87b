"""Handlers that load, and then don't do what they say."""

import json
import os
import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.launchers import launch_of
from cchealth.analysis.scripts import UNKNOWN, calls_of, runner_of, scripts_of, source_of
from cchealth.changes.edit import Edit
from cchealth.changes.json_edits import set_value
from cchealth.model.components import Hook, HookConfig
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.rules.settings.tools import meant_tool
from cchealth.runtime.hooks import condition_can_hold, matcher_accepts
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.permission_rules import split_rule
from cchealth.syntax.wording import named

_DOCS = "hooks#hook-handler-fields"
_MILLISECONDS = 1000
_WHOLE_HOURS = 3600
_MOST_RIVALS = 50


@rule("hook-handler-unsupported", Severity.ERROR, docs=_DOCS)
def hook_handler_unsupported(hook: Hook, context: Context) -> Iterator[Problem]:
    """Not every event takes every type of handler. `SessionStart` takes only `command` and `mcp_tool`.

    Bad `.claude/settings.json`:
        {"hooks": {"SessionStart": [{"hooks": [{"type": "prompt", "prompt": "Is the pot warm?"}]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Is the pot warm?"}]}]}}
    """
    supported = context.client.hooks.events.get(hook.event)
    if supported and hook.type not in supported:
        text = f"`{hook.event}` takes no `{hook.type}` handler, so this hook never runs."
        cure = f"Use {named(sorted(supported), 'or')}."
        yield Problem(hook.place("type"), text, cure, event=hook.event, type=hook.type)


@rule("hook-condition", Severity.ERROR, docs=_DOCS)
def hook_condition(hook: Hook, context: Context) -> Iterator[Problem]:
    """`if` holds one permission rule, and is tested against a tool call. Elsewhere it is never true.

    It names one tool exactly, so `Edit(src/**)` doesn't fire for `Write`, and looks into the input only of
    a shell or a file tool. Such faults are warnings.

    Bad `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date", "if": "Bash(git *)"}]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "date", "if": "Bash(git *)"}]}]}}
    """
    if not (condition := hook.handler.get("if")):
        return
    if hook.event not in context.client.hooks.tool_events:
        text = f"`{hook.event}` has no tool call to test `if` against, so this hook never runs."
        yield Problem(hook.place("if"), text, "Remove `if`.", event=hook.event)
    elif meant := meant_tool(name := split_rule(condition).tool, context):
        text = f"The client has no tool `{name}`, so `if` is never true and this hook never runs."
        yield Problem(hook.place("if"), text, f"Write `{meant}`.", severity=Severity.WARNING, tool=name)
    elif flaw := _condition_flaw(hook, condition, context):
        yield Problem(hook.place("if"), *flaw, severity=Severity.WARNING)


def _condition_flaw(hook: Hook, condition: str, context: Context) -> tuple[str, str] | None:
    client, name = context.client, split_rule(condition).tool
    tool, never = client.tools.aliases.get(name, name), "so this hook never runs."
    if not re.fullmatch(r"[\w.-]+", name) or re.search(r"\) *(?:\|\|?|&&|,|or|and) *[A-Z]\w+\(", condition):
        return (
            f"`if` holds one rule for one tool, and this is none, {never}",
            "Give each rule a handler of its own.",
        )
    if not condition_can_hold(condition, tool, client):
        return f"`if` can't look into a call of `{name}`, {never}", f"Write `{name}`, and filter in the hook."
    if matcher_accepts(hook.matcher, tool, client) is False:
        return f"`if` is for `{name}`, which the matcher leaves out, {never}", "Name the same tool in both."
    beside = [
        each for config in context.inventory.hook_configs for each in config.hooks if each.event == hook.event
    ]
    covered = {split_rule(each.handler.get("if", "")).tool for each in beside if each.command == hook.command}
    editors = {"Edit", "Write"}
    if (
        tool in editors
        and (other := min(editors - {tool})) not in covered
        and matcher_accepts(hook.matcher, other, client)
    ):
        text = f"`if` names only `{tool}`, so this hook doesn't run when `{other}` changes such a file."
        return text, f"Add the same handler with `{other}` in its `if`."
    return None


@rule("hook-timeout", Severity.WARNING, docs=_DOCS, fixes=True)
def hook_timeout(hook: Hook) -> Iterator[Problem]:
    """A hook's `timeout` counts seconds. Written in milliseconds, it lets a stuck hook hold the session.

    Bad `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date", "timeout": 5000}]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date", "timeout": 5}]}]}}
    """
    timeout = hook.handler.get("timeout", 0)
    is_round = timeout >= _MILLISECONDS and timeout % 500 == 0
    # An hour's multiple is meant as it stands, unless it is as likely three minutes in milliseconds.
    if is_round and (timeout % _WHOLE_HOURS or timeout > 24 * _WHOLE_HOURS):
        seconds = int(-(-timeout // _MILLISECONDS))
        text = f"`timeout` counts seconds, so this hook may hang for {int(timeout // 60):,} minutes."
        edit = None
        if isinstance(hook.document, JsonDocument):
            edit = Edit("Convert to seconds", (set_value(hook.document, (*hook.key, "timeout"), seconds),))
        yield Problem(hook.place("timeout"), text, f"If milliseconds were meant, write {seconds}.", edit)


@rule("hook-duplicate", Severity.WARNING, docs=_DOCS)
def hook_duplicate(config: HookConfig, context: Context) -> Iterator[Problem]:
    """One hook is registered twice.

    The client runs identical copies once, so those are advice. A script that both a plugin and
    the settings register runs twice, and so does a copy of it.

    Bad `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [
          {"type": "command", "command": "date"}, {"type": "command", "command": "date"}
        ]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    twins = context.once("hook twins", lambda: _twins(context))
    for hook in config.hooks:
        if not (first := twins.get((hook.path, hook.key))):
            continue
        where = f"on line {first.place().line}" if first.path == hook.path else f"in the {_owner(first)}"
        is_copy = _is_copy(first, hook)
        outcome = "and the client runs only one of the two" if is_copy else "so it runs twice"
        text = f"The same hook is registered {where}, {outcome}."
        severity = Severity.INFO if is_copy else None
        yield Problem(hook.place(), text, "Remove one.", severity=severity, plugin=first.origin.plugin or "")


def _owner(hook: Hook) -> str:
    return f"plugin `{hook.origin.plugin}`" if hook.origin.plugin else f"{hook.origin.scope} settings"


def _twins(context: Context) -> dict[object, Hook]:
    """Each later copy's file and key, with the first copy."""
    alike: dict[object, list[Hook]] = {}
    twins: dict[object, Hook] = {}
    for hook in context.inventory.active_hooks:
        earlier = alike.setdefault((hook.event, _action(hook, context)), [])
        first = next((each for each in earlier[:_MOST_RIVALS] if _fire_together(each, hook)), hook)
        if (first.path, first.key) != (hook.path, hook.key):
            twins[hook.path, hook.key] = first
        else:
            earlier.append(hook)
    return twins


def _fire_together(first: Hook, second: Hook) -> bool:
    """Where matchers merely overlap, the client's running one of two identical commands is the intent."""
    one, other = (
        set() if hook.matcher in (None, "", "*", ".*") else set(str(hook.matcher).split("|"))
        for hook in (first, second)
    )
    overlaps = not one or not other or not one.isdisjoint(other)
    return one == other or (overlaps and not _is_copy(first, second))


def _is_copy(first: Hook, second: Hook) -> bool:
    return first.origin.plugin == second.origin.plugin and first.command == second.command


def _action(hook: Hook, context: Context) -> str:
    """What a handler does, however its paths are quoted and wherever a copy of its script lies."""
    fields = {name: value for name, value in hook.handler.items() if name not in ("timeout", "statusMessage")}
    calls = calls_of(runner_of(hook), context)
    if len(calls) == 1 and not calls[0].command.captured and UNKNOWN not in "".join(calls[0].values):
        texts = {
            script.path: source.text
            for script in scripts_of(hook, context)
            if (source := source_of(script, context)) and _stands_alone(source.text)
        }
        folder = runner_of(hook).project or ""
        # `sh a.sh`, `bash a.sh` and `./a.sh` do the same.
        launch = launch_of(calls[0].values)
        words = (
            calls[0].values[1:] if launch and launch.interpreter and launch.position == 1 else calls[0].values
        )
        paths = [os.path.normpath(os.path.join(folder, word)) for word in words]
        own = {script.path: script.path for script in scripts_of(hook, context)}
        fields["command"] = list(map((own | texts).get, paths, words))
    elif "CLAUDE_PLUGIN_" in str(fields):
        fields["plugin"] = hook.origin.plugin
    return json.dumps(fields, sort_keys=True, default=str)


def _stands_alone(script: str) -> bool:
    """A copy that finds other files from its own place may do something else."""
    own_place = (
        r"""\$\{?0|BASH_SOURCE|__file__|__dirname|import\.meta|CLAUDE_PLUGIN_|(?:from |require\()["']\."""
    )
    return bool(script.strip()) and not re.search(own_place, script)
