"""Which plugins a session has: local folders, installed ones and those in a skills folder."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from cchealth.files.system import joined
from cchealth.loader.manifest import manifest_file
from cchealth.loader.marketplaces import add_marketplace, marketplace_file
from cchealth.loader.plugins import load_plugin, losses
from cchealth.loader.reader import Reader, invalid_json
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Entry, Marketplace, Plugin
from cchealth.model.session import Launch
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_list, as_mapping, as_text
from cchealth.syntax.source import Place


def plugins_folder(launch: Launch, settings: Settings) -> str:
    moved = settings.variables.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    return joined(launch.project, moved) if moved else os.path.join(launch.machine.config, "plugins")


class Plugins:
    """Collects one inventory a plugin, in the client's order."""

    def __init__(
        self, found: Inventory, reader: Reader, launch: Launch, settings: Settings, roots: set[str]
    ) -> None:
        """`roots` are the folders that count as this project."""
        self.found, self.reader, self.launch, self.settings, self.roots = (
            found,
            reader,
            launch,
            settings,
            roots,
        )
        self.folder = plugins_folder(launch, settings)
        self.switches: dict[str, Any] = {
            **self._added_switches(),
            **settings.values.get("enabledPlugins", {}),
        }
        self.known = self._registry("known_marketplaces.json")
        self.marketplaces: dict[str, Marketplace | None] = {}
        self.loaded: list[Inventory] = []

    def add_local(self) -> None:
        for folder in self.launch.plugin_dirs:
            plugin = load_plugin(self.reader, folder)
            holds_something = plugin.skills or plugin.agents or plugin.hook_configs or plugin.servers
            if not (
                holds_something or plugin.plugins[0].parts or self.reader.files.exists(manifest_file(folder))
            ):
                reason = "This folder has no plugin.json and no components, so it is not a plugin."
                plugin.drop(
                    Skip(Place(folder), "plugin", Cause.NOT_A_COMPONENT, reason, "Name the plugin's root.")
                )
            self._keep(plugin)

    def add_installed(self) -> None:
        records = as_mapping(self._registry("installed_plugins.json").get("plugins"))
        for identity in dict.fromkeys([*self.switches, *records]):
            if identity.rpartition("@")[2] not in ("builtin", "inline", "skills-dir"):
                installs = records.get(identity)
                self._add_installed(identity, [installs] if isinstance(installs, dict) else as_list(installs))

    def add_from_skills_folder(self, folder: str, *, trusted: bool) -> None:
        plugin = load_plugin(self.reader, folder, via="skills-dir")
        if not trusted:
            reason = "A plugin in a project's skills folder loads only once the project is trusted."
            cure = "Start Claude Code in the project's root and accept the trust dialog."
            plugin.drop(
                Skip(
                    Place(manifest_file(folder)),
                    "plugin",
                    Cause.UNTRUSTED,
                    reason,
                    cure,
                    plugin.plugins[0].name,
                )
            )
        self._keep(plugin)

    def settled(self) -> list[Inventory]:
        """Losing one plugin may leave another without its dependency."""
        while unmet := next(self._unmet_dependencies(), None):
            unmet[0].drop(unmet[1])
        return self.loaded

    def _add_installed(self, identity: str, installs: list[Any]) -> None:
        name, _, market = identity.rpartition("@")
        here = [record for record in map(as_mapping, installs) if self._applies(record)]
        enabled = self.switches.get(identity) not in (None, False)
        if not enabled and not here:
            return
        marketplace = self._marketplace(market)
        entry = next((e for e in marketplace.entries if e.name == name), None) if marketplace else None
        entry = entry and entry._replace(marketplace=market)
        root = self._root(entry, market, here)
        problem = None
        if not marketplace:
            problem = (
                f"its marketplace `{market}` is not on this machine",
                "Add it with `claude plugin marketplace add`.",
            )
        elif not entry:
            problem = (
                f"the marketplace `{market}` no longer lists it",
                f"Run `claude plugin uninstall {identity}`.",
            )
        elif not root:
            state = "its folder is gone" if here else "it is not installed for this project"
            problem = state, f"Run `claude plugin install {identity}`."
        plugin = load_plugin(self.reader, root, entry) if root else Inventory()
        plugin.plugins = [p._replace(id=identity) for p in plugin.plugins] or [
            Plugin(name, identity, "", None, None, {}, entry, ())
        ]
        place = self.settings.place("enabledPlugins", identity) or Place(self._path("installed_plugins.json"))
        if not enabled:
            state = "is set to false" if identity in self.switches else "is not"
            reason = f"The plugin is disabled: `{identity}` {state} in `enabledPlugins`."
            skip = Skip(
                place, "plugin", Cause.DISABLED, reason, f"Run `claude plugin enable {identity}`.", name
            )
            _disable(plugin, skip)
        elif problem:
            reason = f"`{identity}` is enabled, but {problem[0]}, so it doesn't load."
            plugin.drop(Skip(place, "plugin", Cause.NOT_INSTALLED, reason, problem[1], name))
        elif marketplace and marketplace.skip:
            plugin.drop(marketplace.skip)
        self._keep(plugin)

    def _applies(self, record: dict[str, Any]) -> bool:
        return (
            record.get("scope") not in ("project", "local")
            or as_text(record.get("projectPath")) in self.roots
        )

    def _root(self, entry: Entry | None, market: str, installs: list[dict[str, Any]]) -> str | None:
        """A marketplace that is a local folder serves its plugins in place."""
        source = as_mapping(as_mapping(self.known.get(market)).get("source")).get("source")
        in_place = [entry.folder] if entry and entry.folder and source in ("directory", "file") else []
        cached = [joined(self.folder, as_text(r["installPath"])) for r in installs if r.get("installPath")]
        return next((path for path in in_place + cached if self.reader.files.is_folder(path)), None)

    def _keep(self, plugin: Inventory) -> None:
        own = plugin.plugins[0]
        if self.switches.get(own.id) is False or (
            own.id not in self.switches and own.fields.get("defaultEnabled") is False
        ):
            place = self.settings.place("enabledPlugins", own.id) or Place(own.path)
            cure = f"Run `claude plugin enable {own.id}`."
            if not own.skip:
                _disable(
                    plugin, Skip(place, "plugin", Cause.DISABLED, "The plugin is disabled.", cure, own.name)
                )
        for earlier in self._active():
            if earlier.name == own.name and not (earlier.entry and own.entry):
                reason = f"The plugin `{earlier.id}` has the same name and is used instead."
                plugin.drop(
                    Skip(Place(own.path), "plugin", Cause.SHADOWED, reason, "", own.name, other=earlier.root)
                )
        self.loaded.append(plugin)

    def _active(self) -> list[Plugin]:
        return [inventory.plugins[0] for inventory in self.loaded if not inventory.plugins[0].skip]

    def _unmet_dependencies(self) -> Iterator[tuple[Inventory, Skip]]:
        present = {name for plugin in self._active() for name in (plugin.id, plugin.id.rpartition("@")[0])}
        for inventory in self.loaded:
            plugin = inventory.plugins[0]
            for index, needed in enumerate([] if plugin.skip else as_list(plugin.fields.get("dependencies"))):
                name, _, market = as_text(as_mapping(needed).get("name", needed)).partition("@")
                market = (
                    as_mapping(needed).get("marketplace")
                    or market
                    or (plugin.entry.marketplace if plugin.entry else "")
                )
                if not {f"{name}@{market}" if market else name, f"{name}@inline"} & present:
                    reason = (
                        f"Its dependency `{name}` is not enabled, "
                        f"so the plugin `{plugin.name}` doesn't load{losses(inventory)}."
                    )
                    place = (
                        plugin.manifest.place("dependencies", index)
                        if plugin.manifest
                        else Place(plugin.path)
                    )
                    yield (
                        inventory,
                        Skip(
                            place,
                            "plugin",
                            Cause.DEPENDENCY,
                            reason,
                            f"Install and enable `{name}`.",
                            plugin.name,
                        ),
                    )

    def _marketplace(self, name: str) -> Marketplace | None:
        if name not in self.marketplaces:
            location = joined(self.folder, as_text(as_mapping(self.known.get(name)).get("installLocation")))
            path = location if self.reader.files.is_file(location) else marketplace_file(location)
            read = Inventory()
            exists = name in self.known and self.reader.files.exists(path)
            self.marketplaces[name] = add_marketplace(read, self.reader, path) if exists else None
        return self.marketplaces[name]

    def _added_switches(self) -> dict[str, Any]:
        switches: dict[str, Any] = {}
        for folder in self.launch.add_dirs:
            for name in ("settings.json", "settings.local.json"):
                document = self.reader.json(os.path.join(folder, ".claude", name), "settings")
                if not isinstance(document, Skip):
                    switches |= as_mapping(as_mapping(document.value).get("enabledPlugins"))
        return switches

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def _registry(self, name: str) -> dict[str, Any]:
        if not self.reader.files.exists(self._path(name)):
            return {}
        document = self.reader.json(self._path(name), "plugin")
        skip = (
            document
            if isinstance(document, Skip)
            else invalid_json(document, "plugin", "no installed plugin loads")
        )
        if skip:
            self.found.other_skips.append(skip)
        return {} if isinstance(document, Skip) else as_mapping(document.value)


def _disable(plugin: Inventory, skip: Skip) -> None:
    """The faults of a disabled plugin cost nothing, so the switch is its only skip."""
    plugin.skills = [item._replace(skip=skip) for item in plugin.skills]
    plugin.agents = [item._replace(skip=skip) for item in plugin.agents]
    plugin.hook_configs = [item._replace(skip=skip, dropped=()) for item in plugin.hook_configs]
    plugin.servers = [item._replace(skip=skip) for item in plugin.servers]
    plugin.plugins = [item._replace(skip=skip) for item in plugin.plugins]
    plugin.other_skips = []
