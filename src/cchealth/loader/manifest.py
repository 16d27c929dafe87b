"""A plugin's manifest and marketplace entry: what they declare, and what stops the plugin."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from cchealth.client.constants import MANIFEST_FILE, MANIFEST_FOLDER
from cchealth.client.shapes import URL, Fields
from cchealth.files.system import is_within, joined
from cchealth.loader.reader import Reader, invalid_json
from cchealth.loader.shapes import Mismatch, mismatches
from cchealth.model.arguments import Arguments
from cchealth.model.plugins import Entry
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import KeyPath, Place

# Stands in a reason for the plugin's losses, which are counted once its folders have been read.
LOST = "\0"


class Declared(NamedTuple):
    """One path or inline object under a component key."""

    value: Any
    document: JsonDocument
    key: KeyPath
    by_entry: bool

    @property
    def place(self) -> Place:
        return self.document.place(*self.key)


class Manifest:
    def __init__(self, reader: Reader, root: str, entry: Entry | None) -> None:
        self.root, self.client = root, reader.client
        self.entry = entry if entry and entry.valid else None
        self.document: JsonDocument | None = None
        self.own: dict[str, Any] = {}
        self.flaws: list[Skip] = []
        """Each of these alone stops the whole plugin."""
        if reader.files.exists(path := manifest_file(root)):
            document = reader.json(path, "plugin")
            if isinstance(document, Skip):
                self.flaws.append(document)
            else:
                self.document, self.own = document, as_mapping(document.intended)
                self.flaws += self._flaws(document)
        self.fields = self.entry.fields if self.entry and not self.document else self.own
        name = self.own.get("name")
        self.name: str = (
            name if name and isinstance(name, str) else entry.name if entry else os.path.basename(root)
        )

    def declared(self, key: str) -> list[Declared]:
        """What the manifest and the entry give under a key, one item at a time."""
        items = []
        if self.document and key in self.own:
            items += _items(self.own[key], self.document, (key,), False)
        entry_counts = key in self.client.plugins.component_keys or not self.document
        if self.entry and key in self.entry.fields and entry_counts:
            given = _items(
                self.entry.fields[key], self.entry.document, ("plugins", self.entry.position, key), True
            )
            # An entry's hooks count only when they are written out in it.
            items += [item for item in given if key != "hooks" or not isinstance(item.value, str)]
        return items

    def path_of(self, item: Declared) -> str | None:
        """Where a declared path leads, unless it leaves the plugin."""
        path = joined(self.root, item.value)
        return path if is_within(path, self.root) else None

    def _flaws(self, document: JsonDocument) -> Iterator[Skip]:
        if skip := invalid_json(document, "plugin", LOST):
            yield skip
            return
        shapes, key = self.client.plugins, "experimental"
        experimental = mismatches(as_mapping(self.own.get(key)), shapes.experimental, (key,))
        flaws = [*mismatches(document.value, shapes.manifest), *experimental, *self._server_mismatches()]
        if not self.client.reading.drops_bad_descriptive_keys:
            strict = {**shapes.descriptive_keys, "metadata": object, "homepage": URL, "$schema": str}
            flaws += mismatches(self.own, Fields(strict))
        for flaw in flaws:
            place, problem, cure, about = document.place(*flaw.key), flaw.problem, flaw.cure, Arguments()
            if flaw.key[:1] == ("agents",) and self._names_folder(flaw.key):
                problem = "`agents` names a folder, where the client takes only `.md` files"
                cure = "List each file, or remove `agents`: the `agents/` folder loads by default."
                about = Arguments(folder="agents")
            reason = f"{problem}, so {LOST}."
            yield Skip(place, "plugin", Cause.MANIFEST, reason, cure, key=flaw.key, arguments=about)
        entry = self.entry
        if entry and entry.fields.get("strict") is False and entry.fields.keys() & shapes.component_keys:
            reason = (
                "The entry has `strict: false` and names components, "
                f"but the plugin has a plugin.json too, so {LOST}."
            )
            cure = "Remove `strict`, or remove the plugin.json."
            where = ("plugins", entry.position, "strict")
            yield Skip(entry.place("strict"), "plugin", Cause.STRICT_CONFLICT, reason, cure, key=where)

    def _names_folder(self, key: KeyPath) -> bool:
        value = self.own["agents"] if len(key) == 1 else self.own["agents"][key[1]]
        return isinstance(value, str) and not os.path.splitext(value.rstrip("/"))[1]

    def _server_mismatches(self) -> Iterator[Mismatch]:
        shapes = self.client.mcp.servers
        for item in self.declared("mcpServers"):
            for name, config in as_mapping(item.value).items():
                shape = shapes.get(str(as_mapping(config).get("type", "stdio")), shapes["stdio"])
                if "url" in as_mapping(config) and not config.keys() & {"type", "command"}:
                    shape = shape._replace(required=("type",))
                yield from mismatches(config, shape, (*item.key, name))


def manifest_file(root: str) -> str:
    return os.path.join(root, MANIFEST_FOLDER, MANIFEST_FILE)


def _items(value: Any, document: JsonDocument, key: KeyPath, by_entry: bool) -> list[Declared]:
    if isinstance(value, list):
        return [Declared(item, document, (*key, index), by_entry) for index, item in enumerate(value)]
    return [Declared(value, document, key, by_entry)]
