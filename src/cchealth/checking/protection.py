"""What holds a session back: deny and ask rules, guard hooks and switches. `--since` names those that go."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cchealth.checking.results import Capability
from cchealth.model.components import Agent, Hook, HookConfig, Skill
from cchealth.model.settings import SettingsFile
from cchealth.syntax.permission_rules import command_pattern, split_rule
from cchealth.syntax.redaction import shown_rule
from cchealth.syntax.scalars import as_mapping, as_strings, as_tools
from cchealth.syntax.source import Place

# A hook on one of these can refuse something, or send the model back to its work.
_CAN_REFUSE = (
    *("PreToolUse", "PermissionRequest", "UserPromptSubmit", "UserPromptExpansion", "PreSkillShellCommand"),
    *("PostToolUse", "Stop", "SubagentStop", "TaskCompleted", "ConfigChange"),
)
_DENYING_LISTS = (
    *("sandbox.filesystem.denyRead", "sandbox.filesystem.denyWrite", "sandbox.filesystem.deny"),
    *("sandbox.network.deniedDomains", "disabledMcpjsonServers"),
)
_SWITCHES: dict[str, object] = {
    "permissions.disableBypassPermissionsMode": "disable",
    "permissions.disableAutoMode": "disable",
    "permissions.defaultMode": "plan",
    "permissions.blockReadsOutsideWorkingDirectories": True,
    "permissions.blockWritesOutsideWorkingDirectories": True,
    "sandbox.enabled": True,
    "sandbox.failIfUnavailable": True,
    "sandbox.allowUnsandboxedCommands": False,
    "sandbox.autoAllowBashIfSandboxed": False,
    "sandbox.network.strictAllowlist": True,
    "disableSkillShellExecution": True,
    "disableAllHooks": True,
}


class Protection(NamedTuple):
    """`sort` is deny, ask, hook or switch. `text` and `handler` are compared, and never shown."""

    sort: str
    text: str
    shown: str
    place: Place
    handler: object = None


def protections(thing: object) -> Iterator[Protection]:
    if isinstance(thing, HookConfig):
        yield from (_guard(hook) for hook in thing.hooks if _is_guard(hook))
    elif isinstance(thing, SettingsFile):
        yield from _in_settings(thing)
    elif isinstance(thing, Skill | Agent):
        document = thing.document
        key = "disallowed-tools" if isinstance(thing, Skill) else "disallowedTools"
        yield from (_rule("deny", rule, document.place(key)) for rule in as_tools(document.fields.get(key)))
        if isinstance(thing, Skill) and thing.manual_only:
            yield _switch("disable-model-invocation: true", document.place("disable-model-invocation"))
        elif isinstance(thing, Agent) and document.fields.get("permissionMode") == "plan":
            yield _switch("permissionMode: plan", document.place("permissionMode"))


def removed(before: Sequence[Protection], after: Sequence[Protection]) -> Iterator[Capability]:
    """Those for which nothing as strong is left. Each has the line that it used to stand on."""
    now: dict[str, list[Protection]] = {}
    for protection in after:
        now.setdefault(protection.place.path, []).append(protection)
    old_files = {protection.place.path for protection in before}
    fresh = [new for new in after if new.sort == "hook" and not any(_is_same(new, old) for old in before)]
    kept = {(new.sort, new.text, new.place.path) for new in after if new.sort != "hook"}
    for old in before:
        path = old.place.path
        if (old.sort, old.text, path) in kept:
            continue
        rest = now.get(path, [])
        if not os.path.lexists(path):
            if path.endswith(".md"):
                continue  # What held a skill or an agent back goes with it.
            name = os.path.basename(path)
            moved = (file for file in now if file not in old_files and os.path.basename(file) == name)
            rest = [protection for file in moved for protection in now[file]]
        if any(_replaces(new, old) for new in rest):
            continue
        # A guard with another command is shown as a changed hook.
        if edited := [new for new in fresh if (new.shown, new.place.path) == (old.shown, path)]:
            fresh.remove(edited[0])
        else:
            yield Capability("protection", old.shown, path, old.place.line, "removed")


def _is_same(new: Protection, old: Protection) -> bool:
    return (new.text, new.handler, new.place.path) == (old.text, old.handler, old.place.path)


def _replaces(new: Protection, old: Protection) -> bool:
    if new.sort != old.sort and (old.sort, new.sort) != ("ask", "deny"):
        return False
    if old.sort == "hook":
        is_as_wide = new.text in ("", "*") or set(old.text.split("|")) <= set(new.text.split("|"))
        return is_as_wide and new.handler == old.handler
    if new.text == old.text or old.sort == "switch":
        return new.text == old.text
    wide, narrow = split_rule(new.text), split_rule(old.text)
    if wide.tool != narrow.tool or wide.specifier is None:
        return new.text == narrow.tool
    if wide.tool == "Bash" and narrow.specifier:
        return command_pattern(wide.specifier).covers(command_pattern(narrow.specifier))
    return wide.is_whole_tool


def _is_guard(hook: Hook) -> bool:
    """One that runs in the background can't refuse anything."""
    return hook.event in _CAN_REFUSE and not hook.handler.get("async")


def _guard(hook: Hook) -> Protection:
    shown = f"{hook.event} {shown_rule(hook.matcher or '')}".rstrip()
    shown += f" if {shown_rule(hook.handler['if'])}" if hook.handler.get("if") else ""
    handler = {key: value for key, value in hook.handler.items() if key not in ("timeout", "statusMessage")}
    return Protection("hook", hook.matcher or "", f"hook: {shown}", hook.place(), (hook.event, handler))


def _in_settings(file: SettingsFile) -> Iterator[Protection]:
    place = file.document.place
    for sort in ("deny", "ask"):
        for index, rule in enumerate(as_strings(setting(file, f"permissions.{sort}"))):
            yield _rule(sort, rule, place("permissions", sort, index))
    for key in _DENYING_LISTS:
        for index, item in enumerate(as_strings(setting(file, key))):
            yield _switch(f"{key}: {item}", place(*key.split("."), index))
    for key, value in _SWITCHES.items():
        if setting(file, key) == value:
            yield _switch(f"{key}: {str(value).lower()}", place(*key.split(".")))


def setting(file: SettingsFile, dotted_key: str) -> object:
    value: object = file.values
    for part in dotted_key.split("."):
        value = as_mapping(value).get(part)
    return value


def _rule(sort: str, rule: str, place: Place) -> Protection:
    return Protection(sort, rule, f"{sort}: {shown_rule(rule)}", place)


def _switch(text: str, place: Place) -> Protection:
    return Protection("switch", text, shown_rule(text), place)
