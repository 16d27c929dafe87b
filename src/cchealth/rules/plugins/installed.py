"""Installed plugins that are not what their marketplace offers."""

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.files.system import Unreadable, relative
from cchealth.loader.manifest import manifest_file
from cchealth.model.kinds import COMPONENT_FOLDERS
from cchealth.model.plugins import Plugin
from cchealth.model.skips import Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import Place
from cchealth.syntax.wording import counted


@rule("stale-cache", Severity.WARNING, docs="plugins-reference#version-management")
def stale_cache(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """The installed copy of a plugin differs from its marketplace's, and both have the same version.

    The client loads the installed copy, and an update does nothing until the version changes. Only
    `cchealth env` sees an installation, so this rule has no example.
    """
    source = plugin.entry.folder if plugin.entry else None
    if context.variables is None or plugin.skip or not source or source == plugin.root:
        return
    manifest = context.reader.json(manifest_file(source), "plugin")
    fields = {} if isinstance(manifest, Skip) else as_mapping(manifest.value)
    offered = fields.get("version") or (plugin.entry and plugin.entry.fields.get("version"))
    if offered and offered == plugin.version and (changed := _changed(source, plugin.root, context)):
        text = (
            f"The installed copy of `{plugin.id}` is stale: its marketplace has changed "
            f"{counted(len(changed), 'file')}, such as `{changed[0]}`, and kept the version, "
            "so no update brings the change."
        )
        cure = "Uninstall it and install it again, and ask its author to raise the version."
        yield Problem(Place(plugin.path), text, cure, plugin=plugin.id)


def _changed(source: str, copy: str, context: Context) -> list[str]:
    """Only what the client loads or runs is compared."""
    folders = (os.path.join(source, name) for name in sorted({*COMPONENT_FOLDERS, "hooks", "scripts"}))
    paths = [path for folder in folders for path in context.files.walk(folder)]
    names = (relative(path, source) for path in (*paths, os.path.join(source, ".mcp.json")))
    return [name for name in names if _differs(os.path.join(source, name), os.path.join(copy, name), context)]


def _differs(offered: str, installed: str, context: Context) -> bool:
    files = context.files
    try:
        if not files.is_file(offered) or "__pycache__" in offered:
            return False
        return (
            not files.exists(installed)
            or files.details(offered).size != files.details(installed).size
            or files.read(offered) != files.read(installed)
        )
    except Unreadable:
        return False
