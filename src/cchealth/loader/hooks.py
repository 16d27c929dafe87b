"""Hook configuration: the handlers that the client keeps, and those that it drops."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import getitem
from typing import Any, NamedTuple

from cchealth.client.value import Client
from cchealth.loader.shapes import mismatches
from cchealth.model.components import Hook, HookConfig, Origin
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_list
from cchealth.syntax.source import KeyPath, spelled
from cchealth.syntax.wording import named


class _Refused(NamedTuple):
    key: KeyPath
    cause: Cause
    problem: str
    cure: str


class _Handler(NamedTuple):
    key: KeyPath
    matcher: str | None
    fields: dict[str, Any]


_GROUP_FORM = '`{"matcher": "…", "hooks": [handler]}`'


def read_hooks(
    events: Any, document: JsonDocument | Document, key: KeyPath, origin: Origin, client: Client
) -> HookConfig:
    """The config's own `skip` is a flaw that takes all of its settings file, plugin or agent with it.

    Its reason is then only the problem: the caller knows what is lost.
    """
    hooks: list[Hook] = []
    flaws: list[_Refused] = []
    if not isinstance(events, dict | None):
        cure = f'Write `{{"Event": [group]}}`, where a group is {_GROUP_FORM}.'
        flaws.append(_Refused(key, Cause.HOOK_SHAPE, f"`{spelled(key)}` is not an object by event", cure))
    else:
        for event, groups in (events or {}).items():
            for item in _read_event(event, groups, (*key, event), client):
                if isinstance(item, _Refused):
                    flaws.append(item)
                else:
                    hooks.append(Hook(event, item.matcher, item.fields, origin, document, item.key))
    dropped, fatal = [], None
    guards = cache(lambda group: _guards(events, group, origin, document, client))
    for where, cause, problem, cure in flaws:
        skip = Skip(document.place(*where), "hook", cause, problem, cure, key=where)
        if fatal is None and guards(where[len(key) :][:2]):
            fatal = skip
        else:
            dropped.append(skip._replace(reason=f"{problem}, so this hook never runs."))
    return HookConfig(origin, document, key, tuple(hooks), tuple(dropped), fatal)


def add_frontmatter_hooks(found: Inventory, client: Client) -> None:
    """Plugin agents are left out: the client ignores their hooks."""
    owners: list[Any] = [*found.skills, *(agent for agent in found.agents if not agent.origin.plugin)]
    for owner in owners:
        if config := frontmatter_hooks(owner.document, owner.origin, client):
            lost = "this skill loads without its hooks and `allowed-tools`"
            own = config.skip and config.skip._replace(reason=f"{config.skip.reason}, so {lost}.")
            found.hook_configs.append(config._replace(skip=owner.skip or own))


def frontmatter_hooks(document: Document, origin: Origin, client: Client) -> HookConfig | None:
    fields = document.fields
    guards = {event: fields[event] for event in client.hooks.guard_events & fields.keys()}
    stray = stray_guard(guards, document, client)
    if not stray and fields.get("hooks") in (None, False, "", {}):
        return None
    config = read_hooks(
        fields.get("hooks") or None if stray else fields["hooks"], document, ("hooks",), origin, client
    )
    return config._replace(skip=config.skip or stray)


def stray_guard(content: Any, document: JsonDocument | Document, client: Client) -> Skip | None:
    """The flaw of a guarding hook anywhere in `content`, which is a file less its `hooks`."""
    if not (key := _guard_within(content, client)):
        return None
    problem = f"`{spelled(key)}` stands outside the file's own `hooks`"
    return Skip(document.place(*key), "hook", Cause.HOOKS_UNWRAPPED, problem, "Move it in.", key=key)


def _guard_within(value: Any, client: Client, depth: int = 1) -> KeyPath:
    members = value.items() if isinstance(value, dict) else enumerate(as_list(value))
    for name, item in members:
        if name in client.hooks.guard_events and item:
            return (name,)
        if depth < client.hooks.guard_search_depth and (below := _guard_within(item, client, depth + 1)):
            return (name, *below)
    return ()


def _guards(
    events: Any, where: KeyPath, origin: Origin, document: JsonDocument | Document, client: Client
) -> bool:
    """Whether the flawed part may hold a hook that guards permissions."""
    if where:
        part = reduce(getitem, where, events)
        return where[0] in client.hooks.guard_events or bool(_guard_within(part, client))
    is_settings = isinstance(document, JsonDocument) and not origin.plugin
    return not is_settings or any(isinstance(item, dict) for item in as_list(events))


def _read_event(event: str, groups: Any, key: KeyPath, client: Client) -> Iterator[_Refused | _Handler]:
    if event not in client.hooks.events:
        yield _Refused(key, Cause.HOOK_EVENT, f"The client has no event `{event}`", "Check its spelling.")
    elif not isinstance(groups, list | None):
        yield _Refused(key, Cause.HOOK_SHAPE, f"`{event}` is not a list", f"Make it a list of {_GROUP_FORM}.")
    else:
        for index, group in enumerate(groups or ()):
            yield from _read_group(group, (*key, index), client)


def _read_group(group: Any, key: KeyPath, client: Client) -> Iterator[_Refused | _Handler]:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        yield _Refused(
            key, Cause.HOOK_SHAPE, f"`{spelled(key[-2:])}` has no `hooks` list", f"Write it as {_GROUP_FORM}."
        )
    elif misplaced := _guard_within({name: item for name, item in group.items() if name != "hooks"}, client):
        problem = f"`{misplaced[-1]}` stands inside another event's group"
        yield _Refused((*key, *misplaced), Cause.HOOK_SHAPE, problem, "Move it directly under `hooks`.")
    elif not isinstance(group.get("matcher", ""), str):
        yield _Refused(
            (*key, "matcher"), Cause.HOOK_SHAPE, "`matcher` is not a string", 'Write it as `"Edit|Write"`.'
        )
    else:
        for index, handler in enumerate(group["hooks"]):
            here = (*key, "hooks", index)
            yield _handler_flaw(handler, here, client) or _Handler(here, group.get("matcher"), handler)


def _handler_flaw(handler: Any, key: KeyPath, client: Client) -> _Refused | None:
    def refused(problem: str, cure: str, *field: str | int) -> _Refused:
        return _Refused((*key, *field), Cause.HOOK_HANDLER, problem, cure)

    if not isinstance(handler, dict):
        return refused("A handler is not an object", 'Write `{"type": "command", "command": "…"}`.')
    kind, shapes = handler.get("type"), client.hooks.handlers
    if kind is None:
        return refused("A handler has no `type`", 'Add `"type": "command"`.')
    if not isinstance(kind, str) or kind not in shapes:
        cure = f"Use {named(shapes, 'or')}."
        return refused("A handler's `type` is not one that the client has", cure, "type")
    for mismatch in mismatches(handler, shapes[kind]):
        return refused(f"A handler's {mismatch.problem}", mismatch.cure, *mismatch.key)
    return None
