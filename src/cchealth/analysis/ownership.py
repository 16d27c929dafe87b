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
from cchealth.analysis.reach import followed, reached_by_body, reached_by_command
from cchealth.analysis.starts import PACKAGE_FILE, Start, Starter, install_scripts, starts_of
from cchealth.analysis.text_kinds import TextKind, text_kind_of
from cchealth.client.constants import MANIFEST_FOLDER, MARKETPLACE_FILE
from cchealth.files.folder_names import INSTALLED, TESTS
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import (
    Agent,
    HookConfig,
    McpServer,
    Origin,
    OutputStyle,
    Scope,
    Skill,
    Workflow,
)
from cchealth.model.plugins import Marketplace, Plugin
from cchealth.model.settings import SettingsFile

CLAIMS = "claims"
"""What the keys of this work start with, in the memory of a context."""
Owner = Plugin | Skill | Agent | HookConfig | McpServer | SettingsFile | Workflow | OutputStyle | Marketplace

# Where a repository that is itself a plugin or a skill keeps what belongs to that.
_WORKING_PARTS = frozenset(
    {"skills", "commands", "agents", "hooks", "scripts", "bin", "references", "reference", "assets"}
    | {"workflows", "monitors", "output-styles", "settings.json", ".mcp.json", ".lsp.json", MANIFEST_FOLDER}
)
_PRIVATE_SCOPES = (Scope.USER, Scope.LOCAL, Scope.MANAGED)


class Tie(IntEnum):
    """What ties a file to an owner. The closest comes first, and wins."""

    DEFINITION = auto()
    RUN_IN_DISGUISE = auto()
    """It is run as a script, though its name says that it is a page or data."""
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


def starts_in(claim: FileClaim, context: Context) -> list[Start]:
    """The commands that a file holds for the client or a package manager."""
    is_package = claim.path.endswith(os.sep + PACKAGE_FILE)
    if claim.tie is not Tie.DEFINITION and not is_package:
        return []
    items = _owners(context).claimants[claim.owner]
    starts = [start for item in items for start in starts_of(item, context) if start.path == claim.path]
    return starts + (install_scripts(claim.path, _origin(items[0]), context) if is_package else [])


def runs_unasked(path: str, context: Context) -> bool:
    """Whether a command that the client runs by itself leads to this file. It reads every component."""
    return context.files.real(path) in _owners(context).unasked


def _owners(context: Context) -> _Owners:
    return context.once("owners", lambda: _Owners(context))


class _Owners:
    def __init__(self, context: Context) -> None:
        self.context, self.files, inventory = context, context.files, context.inventory
        self.plugin_roots = {plugin.root for plugin in inventory.plugins}
        self.plugin_roots.update(entry.folder for entry in context.neighbours.values() if entry.folder)
        self.everyone: list[Starter] = [
            *filter(is_checked, inventory.definitions),
            *filter(is_checked, inventory.workflows),
            *filter(is_checked, inventory.output_styles),
            *(hook for config in inventory.hook_configs if is_checked(config) for hook in config.hooks),
            *filter(is_checked, inventory.servers),
            *(file for file in inventory.settings if starts_of(file, context)),
            *(market for market in inventory.marketplaces if starts_of(market, context)),
            *(plugin for plugin in inventory.plugins if plugin.root and is_checked(plugin)),
        ]
        self.claimants: dict[str, list[Starter]] = {}
        self.definitions: dict[str, FileClaim] = {}
        for item in self.everyone:
            self.claimants.setdefault(item.path, []).append(item)
            if not isinstance(item, Plugin):
                self.definitions.setdefault(self.files.real(item.path), _definition(item))

    @cached_property
    def unasked(self) -> set[str]:
        starts = (start for item in self.everyone for start in starts_of(item, self.context))
        return {self.files.real(path) for start in starts for path in reached_by_command(start, self.context)}

    @cached_property
    def winners(self) -> dict[str, FileClaim]:
        for component in filter(is_checked, self.context.inventory.definitions):
            self._remembered_claims(component)
            self.context.reader.done_with(component.document)
        return self.closest(self.everyone)

    def closest(self, items: Iterable[Starter]) -> dict[str, FileClaim]:
        """The closest of their claims on each real path. A file is used if any of them uses it."""
        found: dict[str, FileClaim] = {}
        claims = (claim for item in items for claim in self._remembered_claims(item))
        for claim in sorted(claims, key=lambda claim: claim.tie):
            first = found.setdefault(real := self.files.real(claim.path), claim)
            if claim.role is FileRole.USED and first.role not in (FileRole.USED, FileRole.PRIVATE):
                found[real] = first._replace(role=FileRole.USED)
        return found

    def _remembered_claims(self, item: Starter) -> list[FileClaim]:
        return self.context.once((CLAIMS, id(item)), lambda: list(self._claims(item)))

    def _claims(self, item: Starter) -> Iterator[FileClaim]:
        context, origin = self.context, _origin(item)
        held = list(self._held(item))
        yield from held
        starts = starts_of(item, context)
        for path in {start.path for start in starts} - {item.path} if starts else ():
            yield FileClaim(path, item.path, Tie.DEFINITION, TextKind.CONFIG)
        for claim in held:
            if claim.path.endswith(os.sep + PACKAGE_FILE) and claim.role is not FileRole.TEST:
                starts = starts + install_scripts(claim.path, origin, context)
        for start in starts:
            yield from _run_claims(reached_by_command(start, context), item.path, Tie.LAUNCHED)
        if isinstance(item, Plugin):
            programs = (part.path for part in item.parts if part.kind == "bin")
            programs = (path for path in programs if text_kind_of(path) in (TextKind.SCRIPT, None))
            yield from _run_claims(followed(programs, item.root, context), item.path, Tie.LAUNCHED)
        elif isinstance(item, Skill | Agent):
            named, run = reached_by_body(item, context)
            yield from _run_claims(run, item.path, Tie.NAMED)
            yield from (
                FileClaim(path, item.path, Tie.NAMED, text_kind_of(path) or TextKind.PROSE) for path in named
            )

    def _held(self, item: Starter) -> Iterator[FileClaim]:
        """Its own file, and what lies in its folder."""
        if isinstance(item, Plugin):
            if item.manifest and any(start.path == item.path for start in starts_of(item, self.context)):
                yield FileClaim(item.path, item.path, Tie.DEFINITION, TextKind.CONFIG)
            yield from self._in_folder(item.root, item.path, Tie.IN_PLUGIN)
            return
        yield _definition(item)
        if isinstance(item, Skill | Agent) and os.path.basename(item.path).upper() == SKILL_FILE.upper():
            yield from self._in_folder(os.path.dirname(item.path), item.path, Tie.IN_SKILL)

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


def _origin(item: Starter) -> Origin:
    if isinstance(item, Marketplace):
        return Origin(Scope.STANDALONE, item.root)
    return Origin(Scope.PLUGIN, item.root, item.name) if isinstance(item, Plugin) else item.origin


def _run_claims(paths: Iterable[str], owner: str, tie: Tie) -> Iterator[FileClaim]:
    for path in paths:
        is_disguised = text_kind_of(path) in (TextKind.PROSE, TextKind.CONFIG)
        yield FileClaim(path, owner, Tie.RUN_IN_DISGUISE if is_disguised else tie, TextKind.SCRIPT)


def _definition(item: Starter) -> FileClaim:
    if isinstance(item, Workflow):
        return FileClaim(item.path, item.path, Tie.DEFINITION, TextKind.SCRIPT)
    if isinstance(item, Skill | Agent | OutputStyle):
        return FileClaim(item.path, item.path, Tie.DEFINITION, TextKind.PROSE)
    is_private = _origin(item).scope in _PRIVATE_SCOPES or os.path.basename(item.path) == ".claude.json"
    role = FileRole.PRIVATE if is_private else FileRole.USED
    return FileClaim(item.path, item.path, Tie.DEFINITION, TextKind.CONFIG, role)


def _is_test(folders: list[str], name: str) -> bool:
    is_named_so = name.startswith("test_") or any(mark in name for mark in (".test.", ".spec.", "_test."))
    return is_named_so or not TESTS.isdisjoint(folders)
