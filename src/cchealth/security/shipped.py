"""What the scan covers. Each file has one owner: the component that it serves, or else its plugin."""

from __future__ import annotations

import os
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from cchealth.analysis.context import Context, is_checked
from cchealth.analysis.mentions import file_mentions
from cchealth.analysis.scripts import scripts_of
from cchealth.client.plugins import MANIFEST_FOLDER
from cchealth.files.folder_names import INSTALLED, TESTS
from cchealth.files.system import Kind, is_within
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import Agent, Hook, HookConfig, McpServer, Origin, Scope, Skill
from cchealth.model.plugins import Plugin
from cchealth.security.hits import TextKind
from cchealth.security.scan import text_kind_of

Owner = Plugin | Skill | Agent | HookConfig | McpServer

# Where a repository that is itself a plugin or a skill keeps what belongs to that.
_WORKING_PARTS = frozenset(
    {"skills", "commands", "agents", "hooks", "scripts", "bin", "references", "reference", "assets"}
    | {"workflows", "monitors", "output-styles", "settings.json", ".mcp.json", ".lsp.json", MANIFEST_FOLDER}
)
_PRIVATE_SCOPES = (Scope.USER, Scope.LOCAL, Scope.MANAGED)


class Role(Enum):
    USED = auto()
    """Loaded, launched or referred to."""
    BUNDLED = auto()
    TEST = auto()
    INCIDENTAL = auto()
    """It only shares a repository with the plugin or skill."""
    PRIVATE = auto()
    """One person's configuration, where secrets belong. Only its commands are scanned."""


class Shipped(NamedTuple):
    path: str
    kind: TextKind
    role: Role
    plugin: str | None
    launchers: list[Hook | McpServer]
    """The hooks and servers that the file defines."""


def shipped_by(owner: Owner, context: Context) -> list[Shipped]:
    return context.once("shipped files", lambda: _Shares(context).by_owner()).get(owner.path, [])


class _Shares:
    def __init__(self, context: Context) -> None:
        self.context, self.files = context, context.files
        self.claims: dict[str, tuple[str, Shipped]] = {}
        self.plugin_roots = {plugin.root for plugin in context.inventory.plugins}
        self.plugin_roots.update(entry.folder for entry in context.neighbours.values() if entry.folder)

    def by_owner(self) -> dict[str, list[Shipped]]:
        """The first claim on a file wins, so the order goes from the closest tie to the loosest."""
        inventory = self.context.inventory
        definitions = [item for item in inventory.definitions if is_checked(item)]
        launchers: list[Hook | McpServer] = [
            *(hook for config in inventory.hook_configs if is_checked(config) for hook in config.hooks),
            *filter(is_checked, inventory.servers),
        ]
        for item in definitions:
            self._claim(item.path, item.path, item.origin.plugin, Role.USED, TextKind.PROSE)
        for launcher in launchers:
            path, origin = launcher.path, launcher.origin
            self._claim(path, path, origin.plugin, _role_of_config(path, origin), TextKind.CONFIG)
            self.claims[self.files.real(path)][1].launchers.append(launcher)
        for item in definitions:
            if os.path.basename(item.path).upper() == SKILL_FILE.upper():
                self._claim_folder(os.path.dirname(item.path), item.path, item.origin.plugin)
        for launcher in launchers:
            for script in scripts_of(launcher, self.context):
                if script.path and self._is_script(script.path):
                    self._use(script.path, launcher.path, launcher.origin.plugin, TextKind.SCRIPT)
        for item in definitions:
            for path in self._referred(item):
                self._use(path, item.path, item.origin.plugin, TextKind.PROSE)
        for plugin in inventory.plugins:
            if plugin.root and is_checked(plugin):
                self._claim_folder(plugin.root, plugin.path, plugin.name)
        shares: dict[str, list[Shipped]] = {}
        for owner, shipped in self.claims.values():
            shares.setdefault(owner, []).append(shipped)
        return shares

    def _is_script(self, path: str) -> bool:
        """A missing script is a fault of its own, and an installed program isn't shipped."""
        is_installed = path.startswith(("/usr/", "/bin/", "/opt/")) and "." not in os.path.basename(path)
        return self.files.kind(path) in (Kind.FILE, Kind.SPECIAL) and not is_installed

    def _referred(self, item: Skill | Agent) -> Iterator[str]:
        """The files that a body names, but not those of the project or repository around it."""
        home = item.origin.root if item.origin.plugin else os.path.dirname(item.path)
        for mention in file_mentions(item, self.context):
            if mention.exists and self.files.is_file(mention.path):
                is_path = "/" in mention.written or os.path.dirname(mention.path) == os.path.dirname(
                    item.path
                )
                if is_path and (is_within(mention.path, home) or ".claude" in mention.path.split(os.sep)):
                    yield mention.path

    def _claim(self, path: str, owner: str, plugin: str | None, role: Role, kind: TextKind) -> None:
        if (real := self.files.real(path)) not in self.claims:
            self.claims[real] = owner, Shipped(path, kind, role, plugin, [])

    def _use(self, path: str, owner: str, plugin: str | None, fallback: TextKind) -> None:
        self._claim(path, owner, plugin, Role.USED, text_kind_of(os.path.basename(path)) or fallback)
        owner, shipped = self.claims[real := self.files.real(path)]
        if shipped.role is not Role.PRIVATE:
            self.claims[real] = owner, shipped._replace(role=Role.USED)

    def _claim_folder(self, root: str, owner: str, plugin: str | None) -> None:
        top = self.files.entries(root)
        is_repository = not {".git", ".github"}.isdisjoint(top) or (
            MANIFEST_FOLDER in top
            and "marketplace.json" in self.files.entries(os.path.join(root, MANIFEST_FOLDER))
        )
        for path in self.files.walk(root, self._is_entered):
            if kind := text_kind_of(path.rpartition(os.sep)[2]):
                *folders, name = parts = path[len(root) + 1 :].split(os.sep)
                if _is_test(folders, name):
                    role = Role.TEST
                elif is_repository and parts[0] not in _WORKING_PARTS:
                    role = Role.INCIDENTAL
                else:
                    role = Role.BUNDLED
                self._claim(path, owner, plugin, role, kind)

    def _is_entered(self, folder: str) -> bool:
        name = os.path.basename(folder)
        if name in INSTALLED or (name[0] == "." and name != MANIFEST_FOLDER) or folder in self.plugin_roots:
            return False
        # A skill that is checked claims its own folder.
        if SKILL_FILE in (entries := self.files.entries(folder)):
            return self.files.real(os.path.join(folder, SKILL_FILE)) not in self.claims
        # Another plugin is its own target, but only outside the folders that this one loads.
        return MANIFEST_FOLDER not in entries or not _WORKING_PARTS.isdisjoint(folder.split(os.sep)[-3:-1])


def _role_of_config(path: str, origin: Origin) -> Role:
    is_private = origin.scope in _PRIVATE_SCOPES or os.path.basename(path) == ".claude.json"
    return Role.PRIVATE if is_private else Role.USED


def _is_test(folders: list[str], name: str) -> bool:
    is_named_so = name.startswith("test_") or any(mark in name for mark in (".test.", ".spec.", "_test."))
    return is_named_so or not TESTS.isdisjoint(folders)
