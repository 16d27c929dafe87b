"""Marketplaces that the client knows of before it has registered them: from settings and seed folders."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from cchealth.files.system import joined
from cchealth.loader.reader import Reader
from cchealth.loader.settings import as_read
from cchealth.model.session import Launch
from cchealth.model.settings import Settings
from cchealth.model.skips import Skip
from cchealth.syntax.scalars import as_mapping, as_text

LOCAL_SOURCES = ("directory", "file")


class MarketplaceSources(NamedTuple):
    known: dict[str, Any]
    """In the form of known_marketplaces.json."""
    awaited: set[str]
    """Those that serve no plugin until they are registered."""
    seeds: list[str]
    redirects: dict[str, str]


def marketplace_sources(
    reader: Reader, launch: Launch, settings: Settings, project_root: str, *, trusted: bool
) -> MarketplaceSources:
    """A local marketplace in settings works at once, unless its path is relative. A project's needs trust."""
    known, home = {}, launch.machine.home
    awaited: set[str] = set()
    seeds = list(folders_in("CLAUDE_CODE_PLUGIN_SEED_DIR", settings, home))
    for file in (file for file in settings.files if trusted or not file.is_projects):
        declared = as_mapping(as_read(file, reader.client.settings).get("extraKnownMarketplaces"))
        for name in declared:
            source = as_mapping(as_mapping(declared[name]).get("source"))
            if source.get("source") in LOCAL_SOURCES and (
                path := _expanded(as_text(source.get("path")), home)
            ):
                known[name] = {"source": source, "installLocation": joined(project_root, path)}
                awaited = awaited - {name} if os.path.isabs(path) else awaited | {name}
    for seed in seeds:
        document = reader.json(os.path.join(seed, "known_marketplaces.json"), "marketplace")
        for name, record in as_mapping(None if isinstance(document, Skip) else document.value).items():
            if name not in known:
                known[name] = as_mapping(record) | {
                    "installLocation": os.path.join(seed, "marketplaces", name)
                }
                awaited.add(name)
    vouched = as_mapping(settings.managed.get("extraKnownMarketplaces"))
    redirects = as_mapping(settings.managed.get("pluginRedirects")).items()
    honoured = {old: new for old, new in redirects if as_text(new).rpartition("@")[2] in vouched}
    return MarketplaceSources(known, awaited, seeds, {old: as_text(new) for old, new in honoured.items()})


def folders_in(variable: str, settings: Settings, home: str) -> Iterator[str]:
    """A variable's list of folders. The client passes over a relative one."""
    for text in settings.variables.get(variable, "").split(os.pathsep):
        if os.path.isabs(path := _expanded(text.strip(), home)):
            yield os.path.normpath(path)


def _expanded(path: str, home: str) -> str:
    return joined(home, path[2:]) if path.startswith("~/") else path
