"""A plugin's hooks, from its files and its manifest."""

import os
from collections.abc import Iterator

from cchealth.client.value import Client
from cchealth.files.system import joined
from cchealth.loader.hooks import read_hooks, stray_guard
from cchealth.loader.manifest import LOST, Declared, Manifest
from cchealth.loader.reader import Reader, invalid_json
from cchealth.loader.shapes import mismatches
from cchealth.model.components import HookConfig, Origin
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_list, as_mapping
from cchealth.syntax.source import spelled


def add_plugin_hooks(
    found: Inventory, reader: Reader, manifest: Manifest, declared_files: list[str], origin: Origin
) -> list[Skip]:
    """Returns the flaws that stop the whole plugin."""
    default = os.path.join(manifest.root, "hooks", "hooks.json")
    # Naming a folder is already a flaw of the manifest.
    declared = [path for path in declared_files if path.endswith(".json") or not reader.files.is_folder(path)]
    paths = [default, *declared] if reader.files.exists(default) else declared
    read: list[tuple[HookConfig, Skip | None]] = []
    for path in {reader.files.real(path): path for path in paths}.values():
        if document := found.unless_skip(reader.json(path, "hook")):
            read.append(_from_file(document, origin, reader.client))
            found.other_skips += _missing_modules(reader, document)
    inline = (item for item in manifest.declared("hooks") if isinstance(item.value, dict))
    read += [_inline(item, origin, reader.client) for item in inline]
    found.hook_configs += [config for config, _ in read]
    return [fatal._replace(reason=f"{fatal.reason}, so {LOST}.") for _, fatal in read if fatal]


def _from_file(document: JsonDocument, origin: Origin, client: Client) -> tuple[HookConfig, Skip | None]:
    content = as_mapping(document.intended)
    wrapped = "hooks" in content or "modules" in content
    events = (
        content.get("hooks") if wrapped else {k: v for k, v in content.items() if k in client.hooks.events}
    )
    config = read_hooks(events, document, ("hooks",) if "hooks" in content else (), origin, client)
    if skip := invalid_json(document, "hook", "none of the plugin's hooks in it run"):
        return config._replace(skip=skip), None
    rest = {name: value for name, value in content.items() if name != "hooks"}
    stray = stray_guard(rest if content else document.value, document, client)
    if not wrapped:
        place = document.place(*list(events or ())[:1])
        cure = 'Wrap the events in `{"hooks": {…}}`.'
        skip = Skip(place, "hook", Cause.HOOKS_UNWRAPPED, "The file has no `hooks` object", cure)
        if stray:
            return config._replace(skip=None), skip
        return config._replace(skip=skip._replace(reason=f"{skip.reason}, so none of its hooks run.")), None
    for flaw in mismatches(content, client.hooks.plugin_file):
        skip = Skip(
            document.place(*flaw.key), "hook", Cause.HOOK_SHAPE, flaw.problem, flaw.cure, key=flaw.key
        )
        if any(hook.event in client.hooks.guard_events for hook in config.hooks):
            return config._replace(skip=None), skip
        skip = skip._replace(reason=f"{skip.reason}, so none of the plugin's hooks in this file run.")
        break
    return config._replace(skip=skip), config.skip or stray


def _missing_modules(reader: Reader, document: JsonDocument) -> Iterator[Skip]:
    for index, name in enumerate(as_list(as_mapping(document.value).get("modules"))):
        if isinstance(name, str) and not reader.files.exists(joined(os.path.dirname(document.path), name)):
            reason = "`modules` names a file that doesn't exist, so the module doesn't load."
            cure, key = "Correct the path, which starts from this file's folder.", ("modules", index)
            yield Skip(document.place(*key), "hook", Cause.PLUGIN_PATH, reason, cure, key=key)


def _inline(item: Declared, origin: Origin, client: Client) -> tuple[HookConfig, Skip | None]:
    config = read_hooks(item.value, item.document, item.key, origin, client)
    fatal = config.skip
    if isinstance(item.value.get("hooks"), list):
        problem, cure = f"`{spelled(item.key)}` is a group without an event", 'Write `{"Event": [group]}`.'
        config = config._replace(dropped=())
        fatal = Skip(item.place, "hook", Cause.HOOK_SHAPE, problem, cure, key=item.key)
    if fatal and item.by_entry:
        # The client sets the entry aside, and a copy that is already installed goes on loading.
        reason = f"{fatal.reason}, so this entry can't be installed and its hooks never run."
        return config._replace(skip=fatal._replace(reason=reason)), None
    return config._replace(skip=None), fatal
