"""A plugin's lesser components: executables, language servers, monitors, channels and settings."""

import os
from collections.abc import Iterator

from cchealth.loader.manifest import Declared, Manifest
from cchealth.loader.reader import Reader, strict_json
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Part
from cchealth.syntax.scalars import as_list, as_mapping, as_text
from cchealth.syntax.source import Place


def plugin_parts(found: Inventory, reader: Reader, manifest: Manifest) -> Iterator[Part]:
    files, root = reader.files, manifest.root
    for name in files.entries(os.path.join(root, "bin")):
        if files.is_file(path := os.path.join(root, "bin", name)) and not name.startswith("."):
            yield Part("bin", name, path)

    for item in _resolved(found, reader, manifest, [".lsp.json", *manifest.declared("lspServers")], "lsp"):
        for name, config in as_mapping(item.value).items():
            yield Part("lsp", name, item.document.path, config, item.document, (*item.key, name))

    monitors: list[Declared | str] = [*manifest.declared("monitors")]
    if manifest.document and "monitors" in (experimental := as_mapping(manifest.own.get("experimental"))):
        monitors = [
            Declared(experimental["monitors"], manifest.document, ("experimental", "monitors"), False)
        ]
    for item in _resolved(found, reader, manifest, monitors or ["monitors/monitors.json"], "monitor"):
        listed = [((*item.key, index), config) for index, config in enumerate(as_list(item.value))]
        for key, config in listed if isinstance(item.value, list) else [(item.key, item.value)]:
            name = as_text(as_mapping(config).get("name"))
            yield Part("monitor", name, item.document.path, config, item.document, key)

    for item in manifest.declared("channels"):
        name = as_text(as_mapping(item.value).get("server"))
        yield Part("channel", name, item.document.path, item.value, item.document, item.key)


def main_agent_of(found: Inventory, reader: Reader, manifest: Manifest) -> tuple[str, Place] | None:
    """The plugin's settings.json beats the `settings` in its manifest."""
    path = os.path.join(manifest.root, "settings.json")
    file = strict_json(found, reader, path, "settings", "the plugin's own settings are ignored")
    if file and isinstance(name := as_mapping(file.value).get("agent"), str):
        return name, file.place("agent")
    if manifest.document and isinstance(name := as_mapping(manifest.own.get("settings")).get("agent"), str):
        return name, manifest.document.place("settings", "agent")
    return None


def _resolved(
    found: Inventory, reader: Reader, manifest: Manifest, items: list[Declared | str], kind: str
) -> Iterator[Declared]:
    """Inline values as they are, and paths as their file's content."""
    seen = set()
    for item in items:
        if isinstance(item, Declared) and not isinstance(item.value, str):
            yield item
            continue
        path = (
            os.path.join(manifest.root, *item.split("/")) if isinstance(item, str) else manifest.path_of(item)
        )
        if not path or path in seen:
            continue
        seen.add(path)
        if document := strict_json(found, reader, path, kind, "nothing in it starts"):
            yield Declared(document.value, document, (), False)
