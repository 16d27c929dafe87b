"""Settings files: which the client reads, which it voids, and how they merge."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from cchealth.client.settings import SettingsFacts
from cchealth.client.value import Client
from cchealth.files.repository import Repository
from cchealth.loader.containment import contained
from cchealth.loader.hooks import read_hooks, stray_guard
from cchealth.loader.managed_settings import salvaged
from cchealth.loader.reader import Reader, invalid_json, obstructed
from cchealth.loader.shapes import mismatches
from cchealth.model.components import HookConfig, Origin, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.session import Launch
from cchealth.model.settings import INLINE_SETTINGS, Settings, SettingsFile
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_list, as_mapping, as_strings, as_text
from cchealth.syntax.source import Source
from cchealth.syntax.wording import tallied

_MANAGED_ADDITIONS = "managed-settings.d"


def load_settings(
    found: Inventory, reader: Reader, launch: Launch, repository: Repository | None
) -> Settings:
    seen, facts = set(), reader.client.settings
    additions = os.path.join(launch.machine.managed, _MANAGED_ADDITIONS)
    if reader.files.is_folder(additions) and (obstacle := reader.files.obstacle(additions)):
        found.other_skips.append(obstructed(additions, "settings", obstacle))
    for location, origin in _locations(reader, launch, repository):
        if isinstance(location, Source):
            source = Source(os.path.join(launch.project, INLINE_SETTINGS), location.data)
            _add_document(found, JsonDocument(source), origin, reader.client)
        elif (real := reader.files.real(location)) not in seen or origin.scope is Scope.FLAG:
            seen.add(real)
            add_settings_file(found, reader, location, origin)
    files = tuple(file for file in found.settings if not file.skip)
    exported = {
        name: as_text(value)
        for file in files
        for name, value in file.values.get("env", {}).items()
        if name not in facts.not_from_projects or not file.is_projects
    }
    return Settings(
        files,
        values=_together(files, facts),
        variables={**launch.machine.variables, **exported},
        managed=_together((file for file in files if file.origin.scope is Scope.MANAGED), facts),
        personal=_together((file for file in files if not file.is_projects), facts),
    )


def as_read(file: SettingsFile, facts: SettingsFacts) -> dict[str, Any]:
    """Each key under its usual name and in its usual form. A null is as good as no key."""
    values = {name: value for name, value in file.values.items() if value is not None}
    for alias in facts.aliases.keys() & values.keys():
        values.setdefault(facts.aliases[alias], values.pop(alias))
    return values | {name: as_strings(values[name]) for name in facts.lists_or_names & values.keys()}


def _together(files: Iterable[SettingsFile], facts: SettingsFacts) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for file in files:
        values = _merged(values, as_read(file, facts), facts.replaced_lists)
    return values


@contained
def add_settings_file(found: Inventory, reader: Reader, path: str, origin: Origin) -> None:
    if reader.files.exists(path) and (document := found.unless_skip(reader.json(path, "settings"))):
        _add_document(found, document, origin, reader.client)


def _add_document(found: Inventory, document: JsonDocument, origin: Origin, client: Client) -> None:
    if not document.source.text.strip():
        return
    values = as_mapping(document.intended)
    hooks = read_hooks(values["hooks"], document, ("hooks",), origin, client) if "hooks" in values else None
    is_managed = origin.scope is Scope.MANAGED
    lost = (
        "the client refuses to start" if is_managed else f"this whole file is ignored{_losses(values, hooks)}"
    )
    skip = invalid_json(document, "settings", lost)
    flaws = [] if skip else list(_flaws(document, hooks, client))
    if is_managed and not skip and not (hooks and hooks.skip):
        values, flaws = salvaged(document, values, flaws, client)
        found.other_skips += flaws
    elif flaws:
        skip, *others = (
            flaw._replace(kind="settings", reason=f"{flaw.reason}, so {lost}.") for flaw in flaws
        )
        found.other_skips += others
    found.settings.append(SettingsFile(origin, document, values, skip))
    if hooks:
        found.hook_configs.append(hooks._replace(skip=skip))


def shared_local_folder(launch: Launch, repository: Repository | None) -> str | None:
    """The folder whose `settings.local.json` holds in all of a repository's folders and worktrees."""
    is_shared = repository and repository.main != launch.machine.home and os.name != "nt"
    return repository.main if repository and is_shared else None


def _locations(
    reader: Reader, launch: Launch, repository: Repository | None
) -> Iterator[tuple[str | Source, Origin]]:
    """Weakest first."""
    machine, project = launch.machine, launch.project
    yield os.path.join(machine.config, "settings.json"), Origin(Scope.USER, project)
    yield os.path.join(project, ".claude", "settings.json"), Origin(Scope.PROJECT, project)
    for folder in filter(None, (project, shared_local_folder(launch, repository))):
        yield os.path.join(folder, ".claude", "settings.local.json"), Origin(Scope.LOCAL, project)
    if launch.settings:
        yield launch.settings, Origin(Scope.FLAG, project)
    managed = Origin(Scope.MANAGED, project)
    yield os.path.join(machine.managed, "managed-settings.json"), managed
    additions = os.path.join(machine.managed, _MANAGED_ADDITIONS)
    for name in reader.files.entries(additions):
        if name.endswith(".json") and not name.startswith("."):
            yield os.path.join(additions, name), managed


def _flaws(document: JsonDocument, hooks: HookConfig | None, client: Client) -> Iterator[Skip]:
    """Each reason is only the problem."""
    for mismatch in mismatches(document.value, client.settings.shape):
        place = document.place(*mismatch.key)
        yield Skip(place, "settings", Cause.SETTINGS_TYPE, mismatch.problem, mismatch.cure, key=mismatch.key)
    if hooks and hooks.skip:
        yield hooks.skip
    unsearched = client.settings.freely_named | {"hooks"}
    rest = {name: value for name, value in as_mapping(document.value).items() if name not in unsearched}
    if stray := stray_guard(rest, document, client):
        yield stray


def _losses(values: dict[str, Any], hooks: HookConfig | None) -> str:
    permissions = as_mapping(values.get("permissions"))
    counts = {
        "hook": len(hooks.hooks) + len(hooks.dropped) + bool(hooks.skip) if hooks else 0,
        **{f"{kind} rule": len(as_list(permissions.get(kind))) for kind in ("deny", "ask", "allow")},
        "plugin setting": len(as_mapping(values.get("enabledPlugins"))),
        "variable": len(as_mapping(values.get("env"))),
    }
    total = sum(counts.values())
    return f": {tallied(counts)} {'is' if total == 1 else 'are'} off" if total else ""


def _merged(weaker: dict[str, Any], stronger: dict[str, Any], replaced: frozenset[str]) -> dict[str, Any]:
    result = dict(weaker)
    for name, value in stronger.items():
        earlier = result.get(name)
        if isinstance(value, dict) and isinstance(earlier, dict):
            value = _merged(earlier, value, replaced)
        elif isinstance(value, list) and isinstance(earlier, list) and name not in replaced:
            value = earlier + value
        result[name] = value
    return result
