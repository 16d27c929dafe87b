"""Which plugins a session has: local folders, installed ones and those in a skills folder."""

import os
from typing import Any

from cchealth.client.constants import MANIFEST_FOLDER
from cchealth.files.repository import Repository
from cchealth.files.system import joined
from cchealth.loader.containment import containing
from cchealth.loader.dependencies import drop_unmet
from cchealth.loader.manifest import manifest_file
from cchealth.loader.marketplace_policy import refusing_key
from cchealth.loader.marketplace_sources import folders_in, marketplace_sources
from cchealth.loader.marketplaces import marketplace_file
from cchealth.loader.plugins import load_plugin
from cchealth.loader.reader import Reader
from cchealth.loader.registry import Registry
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Marketplace, Plugin
from cchealth.model.session import Launch
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import Place


def plugins_folder(launch: Launch, settings: Settings) -> str:
    moved = settings.variables.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
    return joined(launch.project, moved) if moved else os.path.join(launch.machine.config, "plugins")


class Plugins:
    """Collects one inventory a plugin, in the client's order."""

    def __init__(
        self,
        found: Inventory,
        reader: Reader,
        launch: Launch,
        settings: Settings,
        repository: Repository | None,
        *,
        trusted: bool,
    ) -> None:
        self.found, self.reader, self.launch = found, reader, launch
        self.settings, self.roots = settings, {launch.project, *(repository or ())}
        root = repository.main if repository else launch.project
        sources = marketplace_sources(reader, launch, settings, root, trusted=trusted)
        self.registry = Registry(found, reader, plugins_folder(launch, settings), sources)
        written = self._added_switches() | settings.values.get("enabledPlugins", {})
        self.switches: dict[str, Any] = {}
        for identity, state in written.items():
            current = self.registry.current_identity(identity)
            self.switches[current] = written.get(current, state)
        self.loaded: list[Inventory] = []

    def add_local(self) -> None:
        """A folder that is no plugin itself stands for its subfolders that have a manifest."""
        files = self.reader.files
        named = folders_in("CLAUDE_CODE_PLUGIN_DIRS", self.settings, self.launch.machine.home)
        for folder in dict.fromkeys([*self.launch.plugin_dirs, *filter(files.is_folder, named)]):
            plugin = load_plugin(self.reader, folder)
            marks = files.entries(folder).keys() & self.reader.client.plugins.marks
            if files.exists(marketplace_file(folder)) and not files.exists(manifest_file(folder)):
                marks.discard(MANIFEST_FOLDER)
            if plugin.contents or marks:
                self._keep(plugin)
                continue
            inside = [os.path.join(folder, name) for name in files.entries(folder)]
            inside = [path for path in inside if files.is_file(manifest_file(path))]
            for path in inside:
                self._keep(load_plugin(self.reader, path))
            if not inside:
                reason = "This folder has no plugin.json and no components, so it is not a plugin."
                cure = "Name the plugin's root. One that only its marketplace defines must be installed."
                plugin.drop(Skip(Place(folder), "plugin", Cause.NOT_A_COMPONENT, reason, cure))
                self._keep(plugin)

    def add_installed(self) -> None:
        for identity in dict.fromkeys([*self.switches, *self.registry.records]):
            if identity.rpartition("@")[2] not in ("builtin", "inline", "skills-dir", "synced"):
                with containing(self.found, self.registry.path):
                    self._add_installed(identity)

    def add_from_skills_folder(self, folder: str, *, trusted: bool) -> None:
        """The folder's own SKILL.md stays a plain skill, which the plugin's switch turns off too."""
        plugin = load_plugin(self.reader, folder, via="skills-dir")
        own, path = plugin.plugins[0], os.path.join(folder, SKILL_FILE)
        plugin.skills = [skill for skill in plugin.skills if skill.path != path]
        if refusal := self._refusal({"source": "skills-dir"}, own.name):
            _disable(plugin, refusal)
        elif not trusted:
            reason = "A plugin in a project's skills folder loads only once the project is trusted."
            cure = "Start Claude Code in the project's root and accept the trust dialog."
            plugin.drop(Skip(Place(manifest_file(folder)), "plugin", Cause.UNTRUSTED, reason, cure, own.name))
        self._keep(plugin)
        if self.switches.get(own.id) is False:
            skip = plugin.plugins[0].skip
            self.found.skills = [
                s._replace(skip=s.skip or skip) if s.path == path else s for s in self.found.skills
            ]

    def settled(self) -> list[Inventory]:
        drop_unmet(self.loaded)
        return self.loaded

    def _add_installed(self, identity: str) -> None:
        name, _, market = identity.rpartition("@")
        here = self.registry.installs(identity, self.roots)
        enabled = self.switches.get(identity) is True
        if not enabled and not here:
            return
        marketplace = self.registry.marketplace(market)
        listed = marketplace.entries if isinstance(marketplace, Marketplace) else ()
        entry = next((e._replace(marketplace=market) for e in listed if e.name == name), None)
        root = self.registry.root(entry, market, here)
        plugin = Inventory()
        if root:
            key = identity, entry and entry.document
            plugin.extend(
                self.reader.unless_changed(root, key, lambda: load_plugin(self.reader, root, entry))
            )
        plugin.plugins = [p._replace(id=identity) for p in plugin.plugins] or [
            Plugin(name, identity, "", entry=entry)
        ]
        place = self.settings.place("enabledPlugins", identity) or Place(self.registry.path)

        def drop(problem: str, command: str) -> None:
            reason = f"`{identity}` is enabled, but {problem}, so it doesn't load."
            cure, key = f"Run `claude plugin {command}`.", ("enabledPlugins", identity)
            plugin.drop(Skip(place, "plugin", Cause.NOT_INSTALLED, reason, cure, name, key))

        if not enabled:
            state = "is set to false" if self.switches.get(identity) is False else "is not set to true"
            reason = f"The plugin is disabled: `{identity}` {state} in `enabledPlugins`."
            cure = f"Run `claude plugin enable {identity}`."
            _disable(plugin, Skip(place, "plugin", Cause.DISABLED, reason, cure, name))
        elif not marketplace:
            drop(f"its marketplace `{market}` is not on this machine", "marketplace add")
        elif refusal := self._refusal(self.registry.source(market), name):
            _disable(plugin, refusal)
        elif fault := marketplace if isinstance(marketplace, Skip) else marketplace.skip:
            plugin.drop(fault)
        elif other := self.registry.other_name(market):
            drop(f"the marketplace at that path is named `{other}`", f"enable {name}@{other}")
        elif not entry:
            drop(f"the marketplace `{market}` no longer lists it", f"uninstall {identity}")
        elif not root and self.registry.records_fault:
            plugin.drop(self.registry.records_fault)
        elif not root:
            drop(
                "its folder is gone" if here else "it is not installed for this project",
                f"install {identity}",
            )
        elif market in self.registry.awaited:
            reason = f"The client registers `{market}` while it starts, so its plugins load a session later."
            skip = Skip(place, "plugin", Cause.NEXT_START, reason, "Start Claude Code twice.", name)
            plugin.change_contents(lambda items: [item._replace(skip=item.skip or skip) for item in items])
        self._keep(plugin)

    def _refusal(self, source: dict[str, Any], name: str) -> Skip | None:
        if not (key := refusing_key(source, self.settings, self.launch.machine.home)):
            return None
        place = self.settings.place(key) or Place(self.launch.machine.managed)
        reason = f"`{key}` in managed settings doesn't allow plugins from where `{name}` comes."
        return Skip(place, "plugin", Cause.DISABLED, reason, "Ask your administrator.", name)

    def _locked_name(self, own: Plugin) -> Skip | None:
        """Whether true or false, a managed switch keeps a local plugin from taking its name."""
        for identity, state in as_mapping(self.settings.managed.get("enabledPlugins")).items():
            is_named = identity.rpartition("@")[0].lower() == own.name.lower() and isinstance(state, bool)
            if is_named and not own.entry and own.root and identity != f"{own.name}@skills-dir":
                place = self.settings.place("enabledPlugins", identity) or Place(own.path)
                reason = f"Managed settings name `{identity}`, so a local plugin of that name doesn't load."
                return Skip(place, "plugin", Cause.DISABLED, reason, "Rename the local one.", own.name)
        return None

    def _keep(self, plugin: Inventory) -> None:
        if locked := self._locked_name(plugin.plugins[0]):
            _disable(plugin, locked)
        own = plugin.plugins[0]
        if not own.skip and self.switches.get(own.id, own.fields.get("defaultEnabled")) is False:
            place = self.settings.place("enabledPlugins", own.id) or Place(own.path)
            cure = f"Run `claude plugin enable {own.id}`."
            _disable(plugin, Skip(place, "plugin", Cause.DISABLED, "The plugin is disabled.", cure, own.name))
        for earlier in (inventory.plugins[0] for inventory in self.loaded):
            side_by_side = (earlier.entry and own.entry) or own.id.endswith("@inline")
            if earlier.name == own.name and not earlier.skip and not side_by_side:
                reason = f"The plugin `{earlier.id}` has the same name and is used instead."
                plugin.drop(
                    Skip(Place(own.path), "plugin", Cause.SHADOWED, reason, "", own.name, other=earlier.root)
                )
        self.loaded.append(plugin)

    def _added_switches(self) -> dict[str, Any]:
        switches: dict[str, Any] = {}
        for folder in self.launch.add_dirs:
            for name in ("settings.json", "settings.local.json"):
                document = self.reader.json(os.path.join(folder, ".claude", name), "settings")
                if not isinstance(document, Skip):
                    switches |= as_mapping(as_mapping(document.value).get("enabledPlugins"))
        return switches


def _disable(plugin: Inventory, skip: Skip) -> None:
    """The faults of a disabled plugin cost nothing, so the switch is its only skip."""
    plugin.change_contents(lambda items: [item._replace(skip=skip) for item in items])
    plugin.hook_configs = [config._replace(dropped=()) for config in plugin.hook_configs]
    plugin.plugins = [item._replace(skip=skip) for item in plugin.plugins]
    plugin.other_skips = []
