"""Hook configuration: the handlers that the client keeps, and those that it drops."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from cchealth.loader.shapes import mismatches
from cchealth.model.components import Hook, HookConfig, Origin
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.platform.hooks import EVENTS, GUARD_EVENTS, HANDLERS
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import KeyPath, spelled
from cchealth.syntax.wording import listed


class _Flaw(NamedTuple):
    key: KeyPath
    cause: Cause
    problem: str
    cure: str


class _Handler(NamedTuple):
    key: KeyPath
    matcher: str | None
    fields: dict[str, Any]


_GROUP_FORM = '`{"matcher": "…", "hooks": [handler]}`'


def read_hooks(events: Any, document: JsonDocument | Document, key: KeyPath, origin: Origin) -> HookConfig:
    """The config's own `skip` is a flaw that takes the whole settings file or plugin with it.

    Its reason is then only the problem: the caller knows what is lost.
    """
    hooks: list[Hook] = []
    flaws: list[_Flaw] = []
    if not isinstance(events, dict):
        cure = f'Write `{{"Event": [group]}}`, where a group is {_GROUP_FORM}.'
        flaws.append(_Flaw(key, Cause.HOOK_SHAPE, f"`{spelled(key)}` is not an object by event", cure))
    else:
        for event, groups in events.items():
            for item in _read_event(event, groups, (*key, event)):
                if isinstance(item, _Flaw):
                    flaws.append(item)
                else:
                    hooks.append(Hook(event, item.matcher, item.fields, origin, document, item.key))
    dropped, fatal = [], None
    for where, cause, problem, cure in flaws:
        skip = Skip(document.place(*where), "hook", cause, problem, cure, key=where)
        if fatal is None and isinstance(document, JsonDocument) and _guards(events, where[len(key) :]):
            fatal = skip
        else:
            dropped.append(skip._replace(reason=f"{problem}, so this hook never runs."))
    return HookConfig(origin, document, key, tuple(hooks), tuple(dropped), fatal)


def add_frontmatter_hooks(found: Inventory) -> None:
    """Plugin agents are left out: the client ignores their hooks."""
    owners: list[Any] = [*found.skills, *(agent for agent in found.agents if not agent.origin.plugin)]
    for owner in owners:
        if events := owner.document.fields.get("hooks"):
            config = read_hooks(events, owner.document, ("hooks",), owner.origin)
            found.hook_configs.append(config._replace(skip=owner.skip))


def _guards(events: Any, where: KeyPath) -> bool:
    """Whether the flawed part may hold a hook that guards permissions."""
    return where[0] in GUARD_EVENTS if where else isinstance(events, list) or bool(events)


def _read_event(event: str, groups: Any, key: KeyPath) -> Iterator[_Flaw | _Handler]:
    if event not in EVENTS:
        yield _Flaw(key, Cause.HOOK_EVENT, f"The client has no event `{event}`", "Check its spelling.")
    elif not isinstance(groups, list):
        yield _Flaw(key, Cause.HOOK_SHAPE, f"`{event}` is not a list", f"Make it a list of {_GROUP_FORM}.")
    else:
        for index, group in enumerate(groups):
            yield from _read_group(group, (*key, index))


def _read_group(group: Any, key: KeyPath) -> Iterator[_Flaw | _Handler]:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        yield _Flaw(
            key, Cause.HOOK_SHAPE, f"`{spelled(key[-2:])}` has no `hooks` list", f"Write it as {_GROUP_FORM}."
        )
    elif not isinstance(group.get("matcher", ""), str):
        yield _Flaw(
            (*key, "matcher"), Cause.HOOK_SHAPE, "`matcher` is not a string", 'Write it as `"Edit|Write"`.'
        )
    else:
        for index, handler in enumerate(group["hooks"]):
            here = (*key, "hooks", index)
            yield _handler_flaw(handler, here) or _Handler(here, group.get("matcher"), handler)


def _handler_flaw(handler: Any, key: KeyPath) -> _Flaw | None:
    if not isinstance(handler, dict):
        return _Flaw(
            key,
            Cause.HOOK_HANDLER,
            "A handler is not an object",
            'Write `{"type": "command", "command": "…"}`.',
        )
    kind = handler.get("type")
    if kind is None:
        return _Flaw(key, Cause.HOOK_HANDLER, "A handler has no `type`", 'Add `"type": "command"`.')
    if not isinstance(kind, str) or kind not in HANDLERS:
        cure = f"Use {listed((f'`{name}`' for name in HANDLERS), 'or')}."
        return _Flaw(
            (*key, "type"), Cause.HOOK_HANDLER, "A handler's `type` is not one that the client has", cure
        )
    for mismatch in mismatches(handler, HANDLERS[kind]):
        return _Flaw(
            (*key, *mismatch.key), Cause.HOOK_HANDLER, f"A handler's {mismatch.problem}", mismatch.cure
        )
    return None
