"""Loads one surveyed target as the client would, with no home folder and no machine."""

import os

from cchealth.loader.agents import add_agent
from cchealth.loader.containment import containing
from cchealth.loader.denials import Denials
from cchealth.loader.hooks import add_frontmatter_hooks
from cchealth.loader.instructions import InstructionLimits, Instructions
from cchealth.loader.marketplaces import add_marketplace, marketplace_file
from cchealth.loader.mcp import add_server_file
from cchealth.loader.plugins import load_plugin
from cchealth.loader.reader import Reader, obstructed
from cchealth.loader.scopes import SCOPE_FOLDERS, load_scopes
from cchealth.loader.settings import add_settings_file
from cchealth.loader.skills import add_skill, add_skills_entry
from cchealth.loader.survey import Target
from cchealth.loader.workflows import settle_workflows
from cchealth.model.components import Item, Origin, Scope
from cchealth.model.instructions import Reach
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Skip
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.source import Source


def load_target(reader: Reader, target: Target) -> Inventory:
    found = Inventory()
    with containing(found, target.root):
        if target.failure:
            found.other_skips.append(target.failure)
        elif target.kind == "marketplace":
            add_marketplace(found, reader, marketplace_file(target.root))
        elif target.kind == "plugin":
            _add_plugin(found, reader, target)
        elif target.kind == "project":
            _add_project(found, reader, target)
        else:
            _add_loose(found, reader, target)
    return found


def _add_plugin(found: Inventory, reader: Reader, target: Target) -> None:
    """Several marketplace entries may share a folder. A file counts once, as loaded if any entry loads it."""
    for entry in target.entries or [None]:
        plugin = load_plugin(reader, target.root, entry)
        settle_workflows(plugin, reader)
        found.extend(plugin)
    if len(target.entries) > 1:
        found.change_contents(_each_once)


def _each_once(items: list[Item]) -> list[Item]:
    kept: dict[object, Item] = {}
    for item in sorted(items, key=lambda item: item.skip is not None):
        kept.setdefault((item.path, getattr(item, "key", ())), item)
    return list(kept.values())


def _add_project(found: Inventory, reader: Reader, target: Target) -> None:
    root = target.root
    origin = Origin(target.scope, root)
    folder = os.path.join(root, ".claude")
    if reader.files.is_folder(folder):
        add_settings_file(found, reader, os.path.join(folder, "settings.json"), origin)
        add_settings_file(
            found, reader, os.path.join(folder, "settings.local.json"), Origin(Scope.LOCAL, root)
        )
        scopes, plugins = load_scopes(reader, {name: [(folder, origin)] for name in SCOPE_FOLDERS})
        found.extend(scopes)
        settle_workflows(found, reader)
        for path, _ in plugins:
            plugin = load_plugin(reader, path, via="skills-dir")
            known = {skill.path for skill in found.skills}
            plugin.skills = [skill for skill in plugin.skills if skill.path not in known]
            found.extend(plugin)
    elif reader.files.exists(folder):
        found.other_skips.append(obstructed(folder, "settings", reader.files.kind(folder)))
    for path in target.paths:
        add_server_file(found, reader, path, origin)
    denials = Denials([file for file in found.settings if not file.skip], reader.client, "", (root,))
    instructions = Instructions(found, reader, root, InstructionLimits(denials, external_approved=True))
    instructions.add_folder(root, Reach.PROJECT_ROOT, Reach.LOCAL_ROOT)
    instructions.add_agents_files([(root, Reach.PROJECT_ROOT)])


def _add_loose(found: Inventory, reader: Reader, target: Target) -> None:
    origin = Origin(Scope.STANDALONE, target.root)
    for path in target.paths:
        if target.kind == "skills":
            add_skills_entry(found, reader, path, origin)
        elif not _looks_like(reader, path, target.kind):
            continue
        elif target.kind == "agents":
            add_agent(found, reader, path, origin)
        else:
            add_skill(found, reader, path, "command", os.path.basename(path)[:-3], origin)
    add_frontmatter_hooks(found, reader.client)


def _looks_like(reader: Reader, path: str, kind: str) -> bool:
    """Outside a plugin or a project, only its frontmatter tells a component from a document."""
    document = reader.markdown(path, kind)
    if isinstance(document, Skip):
        return True
    if "template" in os.path.basename(path).lower():
        return False
    if encoding := document.source.wide_encoding:
        document = Document(Source(path, document.source.data.decode(encoding, "replace").encode()))
    if document.reading is Reading.LOST:
        return "description:" in document.source.text[: document.header.end]
    needed = {"name", "description"} if kind == "agents" else {"description"}
    return needed <= document.fields.keys() and "title" not in document.fields
