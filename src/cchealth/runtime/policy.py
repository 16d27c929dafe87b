"""The permission settings in effect in a session: its rules, its mode and its working folders."""

import os
import re
from typing import NamedTuple

from cchealth.files.repository import find_repository, is_tracked
from cchealth.files.system import FileSystem, joined
from cchealth.loader.trust import is_trusted
from cchealth.model.components import Scope
from cchealth.model.session import Session
from cchealth.model.settings import SettingsFile
from cchealth.runtime.rules import PermissionRule, RuleIndex, rules_of, runs_anything
from cchealth.syntax.path_rules import AnchorFolders
from cchealth.syntax.scalars import as_mapping, as_strings
from cchealth.syntax.source import Place


class Mode(NamedTuple):
    name: str
    place: Place | None = None
    """Where a settings file chose it."""


class Policy:
    def __init__(
        self, session: Session, files: FileSystem, mode: str | None = None, trusted: bool | None = None
    ) -> None:
        """`mode` is the client's `--permission-mode`. `trusted` overrides what the user has accepted."""
        self.session, self.files, self.client = session, files, session.client
        self.project, self.home = session.launch.project, session.launch.machine.home
        repository = find_repository(files, self.project)
        self.trusted = is_trusted(session.state, self.project, repository) if trusted is None else trusted
        # Local settings that are committed come with the repository, like its shared ones.
        self._untrusted = {
            file.path
            for file in session.settings.files
            if file.is_projects and not self.trusted
            if file.origin.scope is Scope.PROJECT or (repository and is_tracked(files, file.path, repository))
        }
        self.notes: list[str] = []
        self._folders: dict[str, AnchorFolders] = {}
        self.mode = self._mode(mode)
        self.working = self._working_folders()
        written = [rule for file in reversed(session.settings.files) for rule in rules_of(file, self.client)]
        self._heeded = {file.path for file in session.settings.permission_files}
        self.rules = RuleIndex(rule for rule in written if not self.why_ignored(rule))
        self.ignored = RuleIndex(rule for rule in written if self.why_ignored(rule))

    @property
    def accepts_edits(self) -> bool:
        return self.mode.name in ("acceptEdits", "auto")

    def why_ignored(self, rule: PermissionRule) -> str | None:
        if rule.file.path not in self._heeded:
            return "Managed settings allow only their own rules."
        if rule.effect == "allow" and rule.file.path in self._untrusted:
            return "A project's allow rules count only once it is trusted."
        if rule.effect == "allow" and self.mode.name == "auto" and runs_anything(rule, self.client):
            return "Auto mode sets aside a rule that lets any code run."
        return None

    def folders(self, file: SettingsFile) -> AnchorFolders:
        """Where the paths in this file's rules start."""
        if (path := file.path) not in self._folders:
            is_own = file.origin.scope in (Scope.USER, Scope.FLAG) and os.path.isabs(path)
            source = os.path.dirname(path) if is_own else self.project
            self._folders[path] = AnchorFolders(self.home, source, self.working)
        return self._folders[path]

    def absolute(self, path: str, folder: str | None = None) -> str:
        if path == "~" or path.startswith("~/"):
            return joined(self.home, path[2:])
        return joined(folder or self.project, re.sub(r"^//+", "/", path))

    def _working_folders(self) -> tuple[str, ...]:
        added = [
            self.absolute(folder)
            for file in self.session.settings.files
            if file.path not in self._untrusted
            for folder in as_strings(_permissions(file).get("additionalDirectories"))
        ]
        folders = [self.project, *self.session.launch.add_dirs, *added]
        return tuple(dict.fromkeys([*folders, *map(self.files.real, folders)]))

    def _mode(self, given: str | None) -> Mode:
        facts = self.client.permissions
        choices = [Mode(given)] if given else []
        for file in reversed(self.session.settings.files):
            if isinstance(name := _permissions(file).get("defaultMode"), str):
                if name in facts.modes_not_from_projects and file.is_projects:
                    self.notes.append(f"A project's settings can't choose `{name}`, so that is passed over.")
                else:
                    choices.append(Mode(name, file.document.place("permissions", "defaultMode")))
        for choice in choices:
            if not (obstacle := self._obstacle(choice.name)):
                return choice._replace(name=facts.mode_aliases.get(choice.name, choice.name))
            self.notes.append(f"The mode `{choice.name}` {obstacle}, so that is passed over.")
        return Mode("default")

    def _obstacle(self, mode: str) -> str | None:
        values = self.session.settings.values
        switches = {**values, **as_mapping(values.get("permissions"))}
        switch = {"auto": "disableAutoMode", "bypassPermissions": "disableBypassPermissionsMode"}.get(mode)
        if switch and switches.get(switch) == "disable":
            return f"is turned off by `{switch}`"
        if mode == "auto" and re.search(self.client.permissions.models_without_auto, self.session.model.id):
            return "needs a newer model"
        return None


def _permissions(file: SettingsFile) -> dict[str, object]:
    return as_mapping(file.values.get("permissions"))
