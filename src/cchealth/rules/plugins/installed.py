"""Installed plugins that are not what their marketplace offers."""

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.scripts import scripts_of
from cchealth.client.constants import MANIFEST_FOLDER
from cchealth.files.folder_names import INSTALLED
from cchealth.files.system import Unreadable, is_within, joined, relative
from cchealth.loader.manifest import manifest_file
from cchealth.model.components import Agent, Hook, McpServer, OutputStyle, Skill, Workflow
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
    if offered and offered == plugin.version and (changed := _changed(source, plugin, context)):
        text = (
            f"The installed copy of `{plugin.id}` is stale: its marketplace has changed "
            f"{counted(len(changed), 'file')}, such as `{changed[0]}`, and kept the version, "
            "so no update brings the change."
        )
        cure = "Uninstall it and install it again, and ask its author to raise the version."
        yield Problem(Place(plugin.path), text, cure, plugin=plugin.id)


def _changed(source: str, plugin: Plugin, context: Context) -> list[str]:
    """Only what the client loads or runs is compared. Other files in the copy may have been made there."""
    files, copy = context.files, plugin.root
    loaded, launched = _own_files(plugin, context)
    tops = {name.partition("/")[0] for name in (*loaded, *launched)} - {MANIFEST_FOLDER}
    paths = [manifest_file(source)]
    for top in sorted({*COMPONENT_FOLDERS, "hooks", "scripts", "bin", ".mcp.json", *tops}):
        paths.append(path := os.path.join(source, top))
        paths += files.walk(path, lambda folder: os.path.basename(folder) not in INSTALLED)
    names = (relative(path, source) for path in paths)
    changed = [name for name in names if _differs(joined(source, name), joined(copy, name), context)]
    return changed + [name for name in loaded if not files.exists(joined(source, name))]


def _own_files(plugin: Plugin, context: Context) -> tuple[list[str], list[str]]:
    """Its components, and the scripts that its hooks and servers start, from its root."""
    found = context.inventory
    texts: list[Skill | Agent | Workflow | OutputStyle]
    texts = [*found.skills, *found.agents, *found.workflows, *found.output_styles]
    loaded = [item.path for item in texts if item.origin.root == plugin.root]
    starters: list[Hook | McpServer] = [*found.active_hooks, *found.servers]
    own = (item for item in starters if item.origin.root == plugin.root)
    launched = [script.path for item in own for script in scripts_of(item, context) if script.path]

    def inside(paths: list[str]) -> list[str]:
        return [relative(path, plugin.root) for path in paths if is_within(path, plugin.root)]

    return inside(loaded), [name for name in inside(launched) if name.partition("/")[0] not in INSTALLED]


def _differs(offered: str, installed: str, context: Context) -> bool:
    files = context.files
    try:
        if not files.is_file(offered):
            return False
        return (
            not files.exists(installed)
            or files.details(offered).size != files.details(installed).size
            or files.read(offered) != files.read(installed)
        )
    except Unreadable:
        return False
