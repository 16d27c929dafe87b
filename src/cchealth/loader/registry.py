"""The client's records of marketplaces and installed plugins."""

import os
from typing import Any

from cchealth.files.system import is_within, joined
from cchealth.loader.marketplace_sources import LOCAL_SOURCES, MarketplaceSources
from cchealth.loader.marketplaces import add_marketplace, marketplace_file
from cchealth.loader.reader import Reader, strict_json
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Entry, Marketplace
from cchealth.model.skips import Skip
from cchealth.syntax.scalars import as_list, as_mapping, as_text


class Registry:
    def __init__(self, found: Inventory, reader: Reader, folder: str, sources: MarketplaceSources) -> None:
        self.found, self.reader, self.folder, self.sources = found, reader, folder, sources
        self.path = os.path.join(folder, "installed_plugins.json")
        installed, self.records_fault = self._read(self.path)
        self.records = {
            identity: [given] if isinstance(given, dict) else [*map(as_mapping, as_list(given))]
            for identity, given in as_mapping(installed.get("plugins")).items()
        }
        known, self._known_fault = self._read(os.path.join(folder, "known_marketplaces.json"))
        self.known = sources.known | known
        self._unregistered = sources.known.keys() - known.keys()
        self.awaited = sources.awaited & self._unregistered
        """The marketplaces that the client registers while it starts, too late for that session."""
        self._marketplaces: dict[str, Marketplace | Skip | None] = {}

    def installs(self, identity: str, roots: set[str]) -> list[dict[str, Any]]:
        """Those that hold for the project whose folders are `roots`."""
        return [
            record
            for record in self.records.get(identity, ())
            if record.get("scope") not in ("project", "local") or as_text(record.get("projectPath")) in roots
        ]

    def marketplace(self, name: str) -> Marketplace | Skip | None:
        """A skip says what kept it from being read. None: it is not on this machine."""
        if name not in self.known:
            return self._known_fault
        if name not in self._marketplaces:
            location = joined(self.folder, as_text(as_mapping(self.known[name]).get("installLocation")))
            path = location if self.reader.files.is_file(location) else marketplace_file(location)
            read = self.reader.unless_changed(path, "market", lambda: _read_marketplace(self.reader, path))
            self._marketplaces[name] = read
            if isinstance(read, Skip):
                self.found.other_skips.append(read)
        return self._marketplaces[name]

    def current_identity(self, identity: str) -> str:
        """Follows the marketplace's `renames`, and an administrator's `pluginRedirects`."""
        name, _, market = identity.rpartition("@")
        if not isinstance(marketplace := self.marketplace(market), Marketplace):
            return identity
        renames = dict(as_mapping(as_mapping(marketplace.document.value).get("renames")))
        while isinstance(renames.get(name), str) and all(e.name != name for e in marketplace.entries):
            name = renames.pop(name)
        return self._redirected(f"{name}@{market}")

    def other_name(self, market: str) -> str | None:
        """Its own name, where settings declare it under another. The client registers it under its own."""
        read = self.marketplace(market) if market in self._unregistered else None
        return read.name if isinstance(read, Marketplace) and read.name != market else None

    def source(self, market: str) -> dict[str, Any]:
        return as_mapping(as_mapping(self.known.get(market)).get("source"))

    def root(self, entry: Entry | None, market: str, installs: list[dict[str, Any]]) -> str | None:
        """A marketplace that is a local folder serves its plugins in place."""
        is_local = self.source(market).get("source") in LOCAL_SOURCES
        in_place = [entry.folder] if entry and entry.folder and is_local else []
        cached = [joined(self.folder, as_text(r["installPath"])) for r in installs if r.get("installPath")]
        # A damaged record that names a folder above would have the whole home or disk scanned.
        cached = [path for path in cached if not is_within(self.folder, path)]
        cached += self._seeded(entry, market) if entry else []
        return next((path for path in in_place + cached if self.reader.files.is_folder(path)), None)

    def _seeded(self, entry: Entry, market: str) -> list[str]:
        folders = (os.path.join(seed, "cache", market, entry.name) for seed in self.sources.seeds)
        return [
            os.path.join(folder, version)
            for folder in folders
            for version in self.reader.files.entries(folder)
        ]

    def _redirected(self, identity: str) -> str:
        target = self.sources.redirects.get(identity, "")
        name, _, market = target.rpartition("@")
        marketplace = self.marketplace(market) if target else None
        is_listed = isinstance(marketplace, Marketplace) and any(e.name == name for e in marketplace.entries)
        return target if is_listed else identity

    def _read(self, path: str) -> tuple[dict[str, Any], Skip | None]:
        """The content, and the fault that left it empty."""
        document = strict_json(self.found, self.reader, path, "plugin", "no installed plugin loads")
        fault = next((skip for skip in self.found.other_skips if skip.path == path), None)
        return as_mapping(document and document.value), fault


def _read_marketplace(reader: Reader, path: str) -> Marketplace | Skip | None:
    if not reader.files.exists(path):
        return None
    found = Inventory()
    return add_marketplace(found, reader, path) or found.other_skips[-1]
