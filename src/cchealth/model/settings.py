"""Settings files, and the settings in effect."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from cchealth.model.components import Origin, Scope
from cchealth.model.skips import Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_boolean, as_mapping
from cchealth.syntax.source import Place

INLINE_SETTINGS = "<--settings>"
"""The file name under which settings that are given as text are shown."""


class SettingsFile(NamedTuple):
    origin: Origin
    document: JsonDocument
    values: dict[str, Any]
    """What the file says, also when `skip` voids it."""
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def rule_folder(self) -> str:
        """Where a permission rule's `/path` starts. For settings that are given as text, nowhere."""
        if self.origin.scope not in (Scope.USER, Scope.FLAG):
            return self.origin.root
        folder, name = os.path.split(self.path)
        return self.path if name == INLINE_SETTINGS else folder

    @property
    def is_projects(self) -> bool:
        """The client takes some keys from every file but these, which a repository can bring along."""
        return self.origin.scope in (Scope.PROJECT, Scope.LOCAL)


class Settings(NamedTuple):
    files: tuple[SettingsFile, ...]
    """Those in effect, weakest first."""
    values: dict[str, Any]
    variables: Mapping[str, str]
    """The shell's variables, overridden by the settings' `env`."""
    managed: Mapping[str, Any] = {}
    """The values of the administrator's files alone."""
    personal: Mapping[str, Any] = {}
    """The values of every file but the project's."""

    @property
    def permission_files(self) -> tuple[SettingsFile, ...]:
        """Those whose permission rules count."""
        if self.managed.get("allowManagedPermissionRulesOnly"):
            return tuple(file for file in self.files if file.origin.scope is Scope.MANAGED)
        return self.files

    def forces(self, plugin_id: str) -> bool:
        """Whether the administrator enables this plugin."""
        return as_mapping(self.managed.get("enabledPlugins")).get(plugin_id) is True

    def switch(self, variable: str) -> bool | None:
        return as_boolean(self.variables.get(variable))

    def place(self, *key: str) -> Place | None:
        """Where the value in effect was set."""
        for file in reversed(self.files):
            value: Any = file.values
            for name in key:
                value = as_mapping(value).get(name)
            if value is not None:
                place: Place = file.document.place(*key)
                return place
        return None
