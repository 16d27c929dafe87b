"""Hooks that the client drops as it reads them."""

import json
import os
from collections.abc import Iterator
from typing import Any

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit, Move, Replace
from cchealth.changes.frontmatter_edits import rename_key as rename_field
from cchealth.changes.json_edits import remove, rename_key, set_value, wrap_value
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.plugins.parts import is_named_by_manifest
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_list, as_mapping, as_strings
from cchealth.syntax.source import KeyPath, Span
from cchealth.syntax.spelling import near_miss

_DOCS = "hooks#configuration"
_TYPE_BY_FIELD = {"command": "command", "prompt": "prompt", "url": "http", "tool": "mcp_tool"}


def json_of(skip: Skip, context: Context) -> JsonDocument | None:
    """The valid JSON file in which the skip's key stands."""
    document = context.reader.json(skip.path, skip.kind) if skip.path.endswith(".json") else None
    return document if isinstance(document, JsonDocument) and not document.flaw else None


def value_at(value: Any, key: KeyPath) -> Any:
    for part in key:
        value = as_list(value)[part] if isinstance(part, int) else as_mapping(value).get(part)
    return value


@rule("hook-shape", Severity.ERROR, causes=(Cause.HOOK_SHAPE,), docs=_DOCS, fixes=True)
def hook_shape(skip: Skip, context: Context) -> Iterator[Problem]:
    """Each event holds a list of groups, and each group a `hooks` list of handlers and a string `matcher`.

    A wrong shape under `PreToolUse` or `PermissionRequest` takes its whole file or plugin with it.

    Bad `.claude/settings.json`:
        {"hooks": {"Stop": [{"type": "command", "command": "date"}]}}
    Good `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    document = json_of(skip, context)
    steps = _reshaped(document, skip.key, context) if document else _nested_in_frontmatter(skip, context)
    yield Problem.of(skip, Edit("Give the hook its shape", steps) if steps else None)


def _reshaped(document: JsonDocument, key: KeyPath, context: Context) -> tuple[Replace, ...]:
    value = value_at(document.value, key)
    if key[-1] == "matcher":
        if value is None:
            return (remove(document, key),)
        is_names = isinstance(value, list) and value and value == as_strings(value)
        return (set_value(document, key, "|".join(value)),) if is_names else ()
    if key[-1] == "hooks":
        events = _by_event(value)
        return (_rewritten(document, key, events),) if events else ()
    if not (group := _as_group(value)):
        return ()
    opening, closing = ("[", "]") if key[-1] in context.client.hooks.events else ("", "")
    if group == value:
        return wrap_value(document, key, opening, closing)
    if group == {"hooks": [value]}:
        return wrap_value(document, key, opening + '{"hooks": [', "]}" + closing)
    return (_rewritten(document, key, [group] if opening else group),)


def _nested_in_frontmatter(skip: Skip, context: Context) -> tuple[Replace, ...]:
    """Put a handler that stands in its group's place under `hooks:`, line for line."""
    page = context.reader.markdown(skip.path, skip.kind)
    if not isinstance(page, Document) or len(skip.key) != 3:
        return ()
    fields = as_mapping(value_at(page.fields, skip.key))
    names = list(fields)[next(iter(fields), None) == "matcher" :]
    if not (kind := _meant_type(fields)) or "matcher" in names or "hooks" in names:
        return ()
    number, column = page.place(*skip.key, names[0])[1:3]
    source, margin = page.source, " " * (column - 1)
    if source.line(number)[: column - 1].strip(" -"):
        return ()
    start = source.line_span(number).start + column - 1
    opening = f"hooks:\n{margin}  - "
    if "type" not in fields:
        opening += f"type: {kind}\n{margin}    "
    steps = [Replace(page.path, Span(start, start), opening)]
    while (start := source.line_span(number := number + 1).start) < page.header.end:
        if source.line(number).startswith(margin):
            steps.append(Replace(page.path, Span(start, start), "    "))
        elif source.line(number).strip():
            break
    return tuple(steps)


def _as_group(value: Any) -> dict[str, Any] | None:
    """The group that a command, a handler or a group without its list was meant as."""
    if isinstance(value, str):
        return {"hooks": [{"type": "command", "command": value}]} if value else None
    fields = as_mapping(value)
    if isinstance(fields.get("hooks"), dict | list):
        return {**fields, "hooks": [fields["hooks"]]} if isinstance(fields["hooks"], dict) else fields
    if not (kind := _meant_type(fields)):
        return None
    handler = {"type": kind, **{name: item for name, item in fields.items() if name != "matcher"}}
    return {**{name: item for name, item in fields.items() if name == "matcher"}, "hooks": [handler]}


def _by_event(entries: Any) -> dict[str, list[Any]] | None:
    events: dict[str, list[Any]] = {}
    for entry in map(as_mapping, as_list(entries)):
        group = _as_group({name: item for name, item in entry.items() if name != "event"})
        if not group or not isinstance(entry.get("event"), str):
            return None
        events.setdefault(entry["event"], []).append(group)
    return events


def _meant_type(handler: dict[str, Any]) -> str | None:
    kinds = [kind for field, kind in _TYPE_BY_FIELD.items() if isinstance(handler.get(field), str)]
    return kinds[0] if len(kinds) == 1 else None


def _rewritten(document: JsonDocument, key: KeyPath, value: object) -> Replace:
    """The new value on one line, or indented, as the old one was."""
    span, source = document.members[key].value, document.source
    if "\n" not in source.text[span.start : span.end]:
        return set_value(document, key, value)
    margin, step = (
        line[: len(line) - len(line.lstrip())]
        for line in (source.line(source.place(span.start).line), source.line(2))
    )
    text = json.dumps(value, ensure_ascii=False, indent=step or 2)
    return Replace(document.path, span, text.replace("\n", "\n" + margin))


@rule(
    "hook-handler", Severity.ERROR, causes=(Cause.HOOK_HANDLER,), docs="hooks#hook-handler-fields", fixes=True
)
def hook_handler(skip: Skip, context: Context) -> Iterator[Problem]:
    """A handler needs a `type` and that type's fields, each with the right kind of value.

    Bad `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"command": "date"}]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    document = json_of(skip, context)
    step = _mended_handler(document, skip.key, context) if document else None
    yield Problem.of(skip, Edit("Mend the handler", (step,)) if step else None)


def _mended_handler(document: JsonDocument, key: KeyPath, context: Context) -> Replace | None:
    value = value_at(document.value, key)
    if key[-2] == "hooks" and isinstance(value, str):
        return set_value(document, key, {"type": "command", "command": value})
    if key[-2] == "hooks" and "type" not in as_mapping(value) and (kind := _meant_type(as_mapping(value))):
        return set_value(document, (*key, "type"), kind)
    if (
        key[-1] == "type"
        and isinstance(value, str)
        and (kind := near_miss(value, context.client.hooks.handlers))
    ):
        return set_value(document, key, kind)
    if key[-1] == "timeout" and isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return set_value(document, key, int(value))
    return None


@rule("hook-event", Severity.ERROR, causes=(Cause.HOOK_EVENT,), docs="hooks#hook-events", fixes=True)
def hook_event(skip: Skip, context: Context) -> Iterator[Problem]:
    """Event names are exact, case included.

    Only a near miss is an error. An event that this version merely doesn't know is advice,
    and `known.events` in the configuration silences it.

    Bad `.claude/settings.json`:
        {"hooks": {"sessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    event = str(skip.key[-1])
    if event in context.options.known_events:
        return
    if meant := near_miss(event, context.client.hooks.events.keys() | context.options.known_events):
        steps = _renamed_event(skip, meant, context)
        yield Problem.of(skip, Edit(f"Rename to {meant}", steps) if steps else None, cure=f"Write `{meant}`.")
    elif skip.kind != "hook":
        # It takes a settings file or a plugin with it, whatever it was meant as.
        yield Problem.of(skip)
    else:
        cure = "If a newer version has it, list it under `known.events` in .cchealth.toml."
        yield Problem.of(skip, severity=Severity.INFO, cure=cure)


def _renamed_event(skip: Skip, meant: str, context: Context) -> tuple[Replace, ...]:
    right = (*skip.key[:-1], meant)
    if not (document := json_of(skip, context)):
        page = context.reader.markdown(skip.path, skip.kind)
        is_free = isinstance(page, Document) and meant not in as_mapping(page.fields.get("hooks", {meant: 0}))
        return (rename_field(page, skip.key, meant),) if isinstance(page, Document) and is_free else ()
    if right not in document.members:
        return (rename_key(document, skip.key, meant),)
    if not as_list(value_at(document.value, right)) or not as_list(value_at(document.value, skip.key)):
        return ()
    text, moved, kept = document.source.text, document.members[skip.key].value, document.members[right].value
    end = len(text[: kept.end - 1].rstrip())
    groups = text[moved.start + 1 : moved.end - 1].rstrip()
    return remove(document, skip.key), Replace(document.path, Span(end, end), f",{groups}")


@rule("hooks-unwrapped", Severity.ERROR, causes=(Cause.HOOKS_UNWRAPPED,), docs=_DOCS, fixes=True)
def hooks_unwrapped(skip: Skip, context: Context) -> Iterator[Problem]:
    """Events stand inside a `hooks` object, in a plugin's `hooks.json` as in settings.

    Both `.claude-plugin/plugin.json`:
        {"name": "kettle"}
    Bad `hooks/hooks.json`:
        {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}
    Good `hooks/hooks.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    document = json_of(skip, context)
    content = as_mapping(document and document.value)
    events = {name: groups for name, groups in content.items() if name in context.client.hooks.events}
    hooks = content.get("hooks", {})
    edit = None
    if document and events and isinstance(hooks, dict) and not hooks.keys() & events.keys():
        rest = {name: value for name, value in content.items() if name not in events}
        edit = Edit(
            "Wrap the events in `hooks`", wrapped(document, {**rest, "hooks": hooks | events}, "hooks")
        )
    yield Problem.of(skip, edit)


def wrapped(document: JsonDocument, content: dict[str, Any], name: str) -> tuple[Replace, ...]:
    """Give the file this content, by two brackets where all of it goes under `name`."""
    if content == {name: document.value}:
        return wrap_value(document, (), f'{{"{name}": ', "}")
    return (_rewritten(document, (), content),)


@rule("hooks-unread", Severity.ERROR, causes=(Cause.HOOKS_UNREAD,), docs="hooks#hook-locations", fixes=True)
def hooks_unread(skip: Skip, context: Context) -> Iterator[Problem]:
    """Hooks are read from settings files, frontmatter and a plugin's `hooks/hooks.json`, and nowhere else.

    A `hooks.json` in a plugin's root, where other programs keep theirs, is a warning.

    Both `.claude-plugin/plugin.json`:
        {"name": "kettle"}
    Bad `.claude-plugin/hooks.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    Good `hooks/hooks.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}}
    """
    folder = os.path.dirname(skip.path)
    project = skip.path.rpartition(f"{os.sep}.claude{os.sep}")[0]
    if project and is_named_by_manifest(skip.path, project, context):
        return
    root = folder.partition(os.sep + ".claude-plugin")[0]
    if not any(plugin.root == root for plugin in context.inventory.plugins):
        yield Problem.of(skip)
        return
    if root == folder and any(
        name.endswith("-plugin") and name != ".claude-plugin" for name in context.files.entries(root)
    ):
        yield Problem.of(skip, severity=Severity.INFO)
        return
    edit = Edit("Move it to hooks/hooks.json", (Move(skip.path, os.path.join(root, "hooks", "hooks.json")),))
    yield Problem.of(skip, edit, Severity.WARNING if root == folder else None)
