"""Finds the plugins, marketplaces, projects and loose components in a tree, without loading them."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from cchealth.client.constants import MANIFEST_FOLDER
from cchealth.files.folder_names import is_sample_folder
from cchealth.files.gitignore import is_ignored
from cchealth.files.limits import NESTING
from cchealth.files.system import LEADS_NOWHERE, FileSystem, Kind, is_within, lineage
from cchealth.loader.containment import containing
from cchealth.loader.manifest import Manifest, manifest_file
from cchealth.loader.marketplaces import add_marketplace, marketplace_file
from cchealth.loader.reader import Reader
from cchealth.loader.skills import SKILL_FILE, misspelt_skill_file
from cchealth.model.components import Scope
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import COMPONENT_FOLDERS, COMPONENT_KINDS
from cchealth.model.plugins import Entry
from cchealth.model.session import Machine
from cchealth.model.skips import Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping

_PROJECT_FILES = {".claude", "CLAUDE.md", "CLAUDE.local.md"}
_DOCUMENT_FOLDERS = {"doc", "docs", "documentation", "references", "reference", "assets", "website"}


class Target(NamedTuple):
    """One unit of work. `kind` is marketplace, plugin or project; or loose skills, agents or commands."""

    kind: str
    root: str
    entries: tuple[Entry, ...] = ()
    paths: tuple[str, ...] = ()
    """The folders or files of loose components. For a project, its MCP file, unless a plugin owns that."""
    failure: Skip | None = None
    """Set, with the kind `failed`, for a folder that brought out a bug in the survey."""
    scope: Scope = Scope.PROJECT
    """Of a project's `.claude` folder."""


class GivenPath(NamedTuple):
    """A path that the user named, in its surroundings."""

    focus: str
    anchor: str
    """The outermost plugin, marketplace or project that it belongs to, or else its own folder."""
    boundary: str
    """Its repository, or else the anchor. Nothing outside is read."""
    users_folder: str = ""
    """The user's own `.claude`, if the caller knows it. It only looks like a project's."""

    def on(self, machine: Machine) -> "GivenPath":
        return self._replace(users_folder=os.path.realpath(machine.config))


class Survey(NamedTuple):
    targets: tuple[Target, ...]
    neighbours: Mapping[str, Entry]
    passed_over: tuple[str, ...]
    """Folders of fixtures, templates, other hosts' files and what git or the configuration ignores."""


def locate(files: FileSystem, path: str) -> GivenPath:
    """`files` has no boundary yet, and is asked only whether a few marker names exist."""
    focus = files.real(path) if files.kind(path) not in (Kind.DANGLING, Kind.LOOP) else path
    folder = anchor = focus if files.is_folder(focus) else os.path.dirname(focus)
    in_skill = False
    for parent in lineage(folder):
        if os.path.basename(parent) == ".claude" and not is_within(focus, os.path.join(parent, "plugins")):
            anchor = os.path.dirname(parent)
        elif files.is_folder(os.path.join(parent, MANIFEST_FOLDER)):
            anchor = parent
        elif not in_skill and focus != folder and files.is_file(os.path.join(parent, SKILL_FILE)):
            anchor, in_skill = parent, True
        if files.exists(os.path.join(parent, ".git")):
            return GivenPath(focus, anchor, min(parent, anchor, key=len))
    return GivenPath(focus, anchor, anchor)


def survey(reader: Reader, given: GivenPath, excluded: Callable[[str], bool] = lambda _: False) -> Survey:
    walk = _Walk(reader, given, excluded)
    walk.visit(given.anchor, None, 0)
    return walk.result()


class _Walk:
    def __init__(self, reader: Reader, given: GivenPath, excluded: Callable[[str], bool]) -> None:
        self.reader, self.files, self.given, self.excluded = reader, reader.files, given, excluded
        self.targets: list[Target] = []
        self.plugins: dict[str, list[Entry]] = {}
        self.loose: dict[tuple[str, str], list[str]] = {}
        self.claimed: set[str] = set()
        self.neighbours: dict[str, Entry] = {}
        self.passed_over: list[str] = []
        self.failures = Inventory()

    def result(self) -> Survey:
        plugins = [
            Target("plugin", root, tuple(entries))
            for root, entries in self.plugins.items()
            if self._concerns(root) and not self.excluded(root)
        ]
        loose = [Target(kind, root, (), tuple(paths)) for (kind, root), paths in self.loose.items()]
        failed = [Target("failed", skip.path, failure=skip) for skip in self.failures.other_skips]
        return Survey((*self.targets, *plugins, *loose, *failed), self.neighbours, tuple(self.passed_over))

    def visit(self, folder: str, ignore_root: str | None, depth: int) -> None:
        entries = self.files.entries(folder)
        if ignore_root is None and ".gitignore" in entries and is_within(folder, self.given.focus):
            ignore_root = folder
        is_skill = False
        with containing(self.failures, folder):
            is_skill = self._note(folder, entries)
        for name, kind in entries.items():
            path = os.path.join(folder, name)
            if kind is not Kind.FOLDER or path in self.claimed or not self._concerns(path):
                continue
            if name in (".git", ".claude", MANIFEST_FOLDER):
                continue
            with containing(self.failures, path):
                if not is_within(self.given.focus, path):
                    if is_skill and (depth or name in _DOCUMENT_FOLDERS or name in ("examples", "agents")):
                        continue
                    if depth >= NESTING or self._is_foreign(path, name, ignore_root):
                        self.passed_over.append(path)
                        continue
                self.visit(path, ignore_root, depth + 1)

    def _concerns(self, path: str) -> bool:
        return is_within(path, self.given.focus) or is_within(self.given.focus, path)

    def _is_foreign(self, path: str, name: str, ignore_root: str | None) -> bool:
        if path in self.plugins:
            return self.excluded(path)
        # The manual of a plugin or marketplace holds translated copies and samples, which nothing loads.
        if name in ("skills", "examples") and self._in_manual(path):
            return True
        if is_sample_folder(name):
            inside = self.files.entries(path)
            is_skill = SKILL_FILE in inside and (
                "template" not in name or os.path.dirname(path).endswith("skills")
            )
            if not (is_skill or MANIFEST_FOLDER in inside):
                return True
        ignored = ignore_root is not None and is_ignored(self.files, path, ignore_root)
        return name.startswith(".") or ignored or self.excluded(path)

    def _note(self, folder: str, entries: Mapping[str, Kind]) -> bool:
        """Record what the folder is. Returns whether it is a loose skill."""
        if MANIFEST_FOLDER in entries and self.files.exists(marketplace_file(folder)):
            self._note_marketplace(folder)
        if self._is_plugin(folder, entries):
            self._claim(folder)
        elif SKILL_FILE in entries or self._has_misspelt_skill(folder) or self.files.obstacle(folder):
            self.loose.setdefault(("skills", os.path.dirname(folder)), []).append(folder)
            if ".claude" in entries:
                self._note_project(folder)
            return True
        else:
            self._note_loose_files(folder, entries)
        is_top = folder == self.given.anchor
        named = (
            _PROJECT_FILES | {".mcp.json", "AGENTS.md", "claude.md", "Claude.md"}
            if is_top
            else _PROJECT_FILES
        )
        if named & entries.keys() and (folder not in self.plugins or is_top or ".claude" in entries):
            self._note_project(folder)
        return False

    def _note_project(self, folder: str) -> None:
        servers = () if folder in self.plugins else (os.path.join(folder, ".mcp.json"),)
        scope = Scope.USER if os.path.join(folder, ".claude") == self.given.users_folder else Scope.PROJECT
        self.targets.append(Target("project", folder, (), servers, scope=scope))

    def _note_marketplace(self, folder: str) -> None:
        if self._concerns(os.path.join(folder, MANIFEST_FOLDER)):
            self.targets.append(Target("marketplace", folder))
        marketplace = add_marketplace(Inventory(), self.reader, marketplace_file(folder))
        for entry in marketplace.entries if marketplace else ():
            if entry.folder and is_within(entry.folder, folder) and self.files.is_folder(entry.folder):
                self.plugins.setdefault(self.files.real(entry.folder), []).append(entry)
                self.neighbours.setdefault(entry.name, entry)

    def _is_plugin(self, folder: str, entries: Mapping[str, Kind]) -> bool:
        has_own_folder = MANIFEST_FOLDER in entries and (
            self.files.exists(manifest_file(folder)) or not self.files.exists(marketplace_file(folder))
        )
        has_hooks = "hooks" in entries and self.files.exists(os.path.join(folder, "hooks", "hooks.json"))
        is_marked = folder in self.plugins or has_own_folder or has_hooks
        return is_marked or (".mcp.json" in entries and self._has_plugin_servers(folder, entries))

    def _has_plugin_servers(self, folder: str, entries: Mapping[str, Kind]) -> bool:
        """Whether its `.mcp.json` makes sense only in a plugin, which needs no manifest."""
        document = self.reader.json(os.path.join(folder, ".mcp.json"), "mcp")
        if not isinstance(document, JsonDocument) or not _PROJECT_FILES.isdisjoint(entries):
            return False
        content = as_mapping(document.intended)
        is_wrapped = "mcpServers" in content or "servers" in content
        is_bare = not is_wrapped and any(isinstance(value, dict) for value in content.values())
        has_components = not entries.keys().isdisjoint(COMPONENT_FOLDERS)
        return "${CLAUDE_PLUGIN_ROOT}" in document.source.text or (is_bare and has_components)

    def _claim(self, root: str) -> None:
        """Keep the walk out of the folders that the plugin loads."""
        entries = self.plugins.setdefault(root, [])
        self.claimed.update(
            os.path.join(root, name) for name in self.files.entries(root) if name.lower() in COMPONENT_FOLDERS
        )
        for entry in entries or (None,):
            manifest = Manifest(self.reader, root, entry)
            for item in (item for kind in COMPONENT_KINDS for item in manifest.declared(kind.manifest_key)):
                if isinstance(item.value, str) and (path := manifest.path_of(item)):
                    self.claimed.add(path)
                    if path == root:
                        self.claimed.update(self._skill_folders(root))

    def _skill_folders(self, root: str) -> list[str]:
        names = self.files.entries(root)
        folders = () if SKILL_FILE in names else (os.path.join(root, name) for name in names)
        return [folder for folder in folders if SKILL_FILE in self.files.entries(folder)]

    def _has_misspelt_skill(self, folder: str) -> bool:
        """Not a page of documentation that happens to be called skill.md."""
        name = misspelt_skill_file(self.reader, folder)
        if not name or name.lower() != SKILL_FILE.lower() or self._in_documents(folder):
            return False
        document = self.reader.markdown(os.path.join(folder, name), "skill")
        return "description" in getattr(document, "fields", ())

    def _note_loose_files(self, folder: str, entries: Mapping[str, Kind]) -> None:
        parts = folder.split(os.sep)
        kind = next((part for part in reversed(parts[-3:]) if part in ("agents", "commands")), None)
        if (
            os.path.dirname(self.given.focus) == folder
            and self.given.focus.endswith(".md")
            and not self.files.is_folder(self.given.focus)
        ):
            if os.path.basename(self.given.focus) not in (*_PROJECT_FILES, "AGENTS.md"):
                fields = getattr(self.reader.markdown(self.given.focus, ""), "fields", ())
                kind = kind or ("agents" if "name" in fields else "commands")
                self.loose.setdefault((kind, folder), []).append(self.given.focus)
        elif kind and not self._in_documents(folder):
            paths = [os.path.join(folder, name) for name in entries if name.endswith(".md")]
            if paths := [path for path in paths if path not in self.claimed]:
                self.loose.setdefault((kind, folder), []).extend(paths)
        elif parts[-1] == "skills":
            for name, entry in entries.items():
                path = os.path.join(folder, name)
                is_broken = entry is Kind.LINK and self.files.kind(path) in (*LEADS_NOWHERE, Kind.OUTSIDE)
                is_flat = name.endswith(".md") and os.path.dirname(folder) == self.given.focus
                if is_broken or (is_flat and entry is Kind.FILE):
                    self.loose.setdefault(("skills", folder), []).append(path)

    def _in_manual(self, folder: str) -> bool:
        manuals = (path for path in lineage(folder) if os.path.basename(path) in ("doc", "docs"))
        owners = (os.path.dirname(path) for path in manuals)
        return any(
            is_within(owner, self.given.focus) and MANIFEST_FOLDER in self.files.entries(owner)
            for owner in owners
        )

    def _in_documents(self, folder: str) -> bool:
        return not _DOCUMENT_FOLDERS.isdisjoint(folder[len(self.given.focus) :].split(os.sep))
