"""Settings files, and the settings in effect."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cchealth.model.components import Origin
from cchealth.model.skips import Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_boolean, as_mapping
from cchealth.syntax.source import Place


class SettingsFile(NamedTuple):
    origin: Origin
    document: JsonDocument
    values: dict[str, Any]
    """What the file says, also when `skip` voids it."""
    skip: Skip | None = None

    @property
    def path(self) -> str:
        return self.document.path


class Settings(NamedTuple):
    files: tuple[SettingsFile, ...]
    """Those in effect, weakest first."""
    values: dict[str, Any]
    variables: Mapping[str, str]
    """The shell's variables, overridden by the settings' `env`."""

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
