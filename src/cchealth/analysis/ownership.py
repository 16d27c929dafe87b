"""Whose file is it? Each has one owner: the component that it serves, or else its plugin.

`claims_of` reads one owner alone. Only `upheld` may have to read the others, so ask it last.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from cchealth.analysis.context import Context, is_checked
from cchealth.analysis.reach import reached_by_body, reached_by_command
from cchealth.analysis.scripts import runners_of
from cchealth.analysis.text_kinds import TextKind, text_kind_of
from cchealth.client.constants import MANIFEST_FOLDER, MARKETPLACE_FILE
from cchealth.files.folder_names import INSTALLED, TESTS
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import Agent, Hook, HookConfig, McpServer, Scope, Skill
from cchealth.model.plugins import Plugin

Owner = Plugin | Skill | Agent | HookConfig | McpServer
_Claimant = Plugin | Skill | Agent | Hook | McpServer

# Where a repository that is itself a plugin or a skill keeps what belongs to that.
_WORKING_PARTS = frozenset(
    {"skills", "commands", "agents", "hooks", "scripts", "bin", "references", "reference", "assets"}
    | {"workflows", "monitors", "output-styles", "settings.json", ".mcp.json", ".lsp.json", MANIFEST_FOLDER}
)
_PRIVATE_SCOPES = (Scope.USER, Scope.LOCAL, Scope.MANAGED)


class Tie(IntEnum):
    """What ties a file to an owner. The closest comes first, and wins."""

    DEFINITION = auto()
    IN_SKILL = auto()
    LINKED_INTO_SKILL = auto()
    LAUNCHED = auto()
    NAMED = auto()
    IN_PLUGIN = auto()


class FileRole(Enum):
    USED = auto()
    """Loaded, launched or referred to."""
    BUNDLED = auto()
    TEST = auto()
    INCIDENTAL = auto()
    """It only shares a repository with the plugin or skill."""
    PRIVATE = auto()
    """One person's configuration, where secrets belong."""


class FileClaim(NamedTuple):
    path: str
    owner: str
    tie: Tie
    kind: TextKind
    role: FileRole = FileRole.USED


def claims_of(owner: Owner, context: Context) -> list[FileClaim]:
    """The text files that may be this owner's."""
    owners = _owners(context)
    claims = owners.closest(owners.claimants.get(owner.path, ()))
    return [claim for real, claim in claims.items() if owners.definitions.get(real, claim) == claim]


def upheld(claim: FileClaim, context: Context) -> FileClaim | None:
    """The claim with the role that all components together give the file, or None if it is another's."""
    if claim.tie is Tie.DEFINITION or (claim.tie is Tie.IN_SKILL and claim.role is FileRole.USED):
        return claim
    winner = _owners(context).winners[context.files.real(claim.path)]
    return winner if winner.owner == claim.owner else None


def launchers_in(path: str, context: Context) -> list[Hook | McpServer]:
    """The hooks and servers that a file defines."""
    return _owners(context).launchers.get(context.files.real(path), [])


def _owners(context: Context) -> _Owners:
    return context.once("owners", lambda: _Owners(context))


class _Owners:
    def __init__(self, context: Context) -> None:
        self.context, self.files, inventory = context, context.files, context.inventory
        self.plugin_roots = {plugin.root for plugin in inventory.plugins}
        self.plugin_roots.update(entry.folder for entry in context.neighbours.values() if entry.folder)
        self.everyone: list[_Claimant] = [
            *filter(is_checked, inventory.definitions),
            *(hook for config in inventory.hook_configs if is_checked(config) for hook in config.hooks),
            *filter(is_checked, inventory.servers),
            *(plugin for plugin in inventory.plugins if plugin.root and is_checked(plugin)),
        ]
        self.claimants: dict[str, list[_Claimant]] = {}
        self.definitions: dict[str, FileClaim] = {}
        self.launchers: dict[str, list[Hook | McpServer]] = {}
        for item in self.everyone:
            self.claimants.setdefault(item.path, []).append(item)
            if not isinstance(item, Plugin):
                self.definitions.setdefault(real := self.files.real(item.path), _definition(item))
                if isinstance(item, Hook | McpServer):
                    self.launchers.setdefault(real, []).append(item)

    @cached_property
    def winners(self) -> dict[str, FileClaim]:
        return self.closest(self.everyone)

    def closest(self, items: Iterable[_Claimant]) -> dict[str, FileClaim]:
        """The closest of their claims on each real path. A file is used if any of them uses it."""
        found: dict[str, FileClaim] = {}
        claims = (claim for item in items for claim in self._remembered_claims(item))
        for claim in sorted(claims, key=lambda claim: claim.tie):
            first = found.setdefault(real := self.files.real(claim.path), claim)
            if claim.role is FileRole.USED and first.role not in (FileRole.USED, FileRole.PRIVATE):
                found[real] = first._replace(role=FileRole.USED)
        return found

    def _remembered_claims(self, item: _Claimant) -> list[FileClaim]:
        return self.context.once(("claims", id(item)), lambda: list(self._claims(item)))

    def _claims(self, item: _Claimant) -> Iterator[FileClaim]:
        if isinstance(item, Plugin):
            yield from self._in_folder(item.root, item.path, Tie.IN_PLUGIN)
        else:
            yield _definition(item)
        if not isinstance(item, Skill | Agent):
            for runner in runners_of(item):
                for path in reached_by_command(runner, self.context):
                    yield FileClaim(path, item.path, Tie.LAUNCHED, text_kind_of(path) or TextKind.SCRIPT)
            return
        if os.path.basename(item.path).upper() == SKILL_FILE.upper():
            yield from self._in_folder(os.path.dirname(item.path), item.path, Tie.IN_SKILL)
        named, launched = reached_by_body(item, self.context)
        for paths, usual in ((named, TextKind.PROSE), (launched, TextKind.SCRIPT)):
            yield from (FileClaim(path, item.path, Tie.NAMED, text_kind_of(path) or usual) for path in paths)

    def _in_folder(self, root: str, owner: str, tie: Tie) -> Iterator[FileClaim]:
        is_repository = not {".git", ".github"}.isdisjoint(self.files.entries(root)) or (
            MARKETPLACE_FILE in self.files.entries(os.path.join(root, MANIFEST_FOLDER))
        )
        for path in self.files.walk(root, self._is_entered):
            if kind := text_kind_of(path):
                *folders, name = parts = path[len(root) + 1 :].split(os.sep)
                if _is_test(folders, name):
                    role = FileRole.TEST
                elif is_repository and parts[0] not in _WORKING_PARTS:
                    role = FileRole.INCIDENTAL
                else:
                    role = FileRole.BUNDLED
                is_linked = tie is Tie.IN_SKILL and self.files.real(path) != path
                yield FileClaim(path, owner, Tie.LINKED_INTO_SKILL if is_linked else tie, kind, role)

    def _is_entered(self, folder: str) -> bool:
        name = os.path.basename(folder)
        if name in INSTALLED or (name[0] == "." and name != MANIFEST_FOLDER) or folder in self.plugin_roots:
            return False
        # A skill that is checked claims its own folder.
        if SKILL_FILE in (entries := self.files.entries(folder)):
            return self.files.real(os.path.join(folder, SKILL_FILE)) not in self.definitions
        # Another plugin is its own target, but only outside the folders that this one loads.
        return MANIFEST_FOLDER not in entries or not _WORKING_PARTS.isdisjoint(folder.split(os.sep)[-3:-1])


def _definition(item: Skill | Agent | Hook | McpServer) -> FileClaim:
    if isinstance(item, Skill | Agent):
        return FileClaim(item.path, item.path, Tie.DEFINITION, TextKind.PROSE)
    is_private = item.origin.scope in _PRIVATE_SCOPES or os.path.basename(item.path) == ".claude.json"
    role = FileRole.PRIVATE if is_private else FileRole.USED
    return FileClaim(item.path, item.path, Tie.DEFINITION, TextKind.CONFIG, role)


def _is_test(folders: list[str], name: str) -> bool:
    is_named_so = name.startswith("test_") or any(mark in name for mark in (".test.", ".spec.", "_test."))
    return is_named_so or not TESTS.isdisjoint(folders)
