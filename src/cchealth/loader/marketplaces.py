"""A marketplace file and its entries."""

import os
from typing import Any

from cchealth.client.constants import MANIFEST_FOLDER, MARKETPLACE_FILE
from cchealth.files.system import joined
from cchealth.loader.containment import contained
from cchealth.loader.reader import Reader, invalid_json
from cchealth.loader.shapes import mismatches
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Entry, Marketplace
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_list, as_mapping, as_text


def marketplace_file(root: str) -> str:
    return os.path.join(root, MANIFEST_FOLDER, MARKETPLACE_FILE)


@contained
def add_marketplace(found: Inventory, reader: Reader, path: str) -> Marketplace | None:
    if not (document := found.unless_skip(reader.json(path, "marketplace"))):
        return None
    folder = os.path.dirname(path)
    root = os.path.dirname(folder) if os.path.basename(folder) == MANIFEST_FOLDER else folder
    lost = "the marketplace can't be added and none of its plugins load"
    skip = invalid_json(document, "marketplace", lost)
    for flaw in () if skip else mismatches(document.value, reader.client.plugins.marketplace):
        reason = f"{flaw.problem}, so {lost}."
        skip = skip or Skip(
            document.place(*flaw.key), "marketplace", Cause.MARKETPLACE, reason, flaw.cure, key=flaw.key
        )
    content = as_mapping(document.intended)
    name = as_text(content.get("name"))
    base = as_mapping(content.get("metadata")).get("pluginRoot")
    entries = []
    for position, value in enumerate(as_list(content.get("plugins"))):
        fields = as_mapping(value)
        plugin = as_text(fields.get("name"))
        flaws = list(mismatches(value, reader.client.plugins.marketplace_entry, ("plugins", position)))
        for flaw in flaws:
            reason = f"{flaw.problem}, so the plugin `{plugin or '?'}` can't be installed."
            place = document.place(*flaw.key)
            found.other_skips.append(
                Skip(place, "plugin", Cause.MARKETPLACE_ENTRY, reason, flaw.cure, plugin, flaw.key)
            )
        source = _local_source(root, base, fields.get("source"))
        entries.append(Entry(plugin, name, fields, source, document, position, not flaws))
    marketplace = Marketplace(name, root, document, tuple(entries), skip)
    found.marketplaces.append(marketplace)
    return marketplace


def _local_source(root: str, base: Any, source: Any) -> str | None:
    if not isinstance(source, str):
        return None
    if source == "." or source.startswith("./"):
        return joined(root, source)
    return joined(root, os.path.join(base, source)) if isinstance(base, str) and "/" not in source else None
