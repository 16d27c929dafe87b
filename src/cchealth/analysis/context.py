"""What a rule can see besides its subject."""

from collections.abc import Callable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from cchealth.loader.plugins import load_plugin
from cchealth.loader.reader import Reader
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Entry
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import as_mapping

_Result = TypeVar("_Result")


def is_checked(item: object) -> bool:
    """What is switched off, or is another path to the same file, gets no findings and no scan."""
    skip: Skip | None = getattr(item, "skip", None)
    return not skip or skip.cause not in (Cause.DISABLED, Cause.SAME_FILE)


class RuleOptions(NamedTuple):
    profile: str | None = None
    known_tools: frozenset[str] = frozenset()
    known_events: frozenset[str] = frozenset()
    known_models: frozenset[str] = frozenset()
    known_keys: frozenset[str] = frozenset()


class Context:
    def __init__(
        self,
        reader: Reader,
        inventory: Inventory,
        options: RuleOptions,
        neighbours: Mapping[str, Entry] = MappingProxyType({}),
        variables: Mapping[str, str] | None = None,
        *,
        heeds_ignore_files: bool = True,
    ) -> None:
        """`neighbours` are the tree's other plugins. `variables` is None where the machine is unknown."""
        self.reader = reader
        self.files = reader.files
        self.client = reader.client
        self.inventory = inventory
        self.options = options
        self.neighbours = neighbours
        self.variables = variables
        self.heeds_ignore_files = heeds_ignore_files
        self._remembered: dict[object, Any] = {}

    def once(self, key: object, compute: Callable[[], _Result]) -> _Result:
        """Share one piece of work among the rules and scores of a run."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        result: _Result = self._remembered[key]
        return result

    def forget(self, *subjects: str) -> None:
        """Lets go of the work whose key starts with one of these. It is done again if it is asked for."""
        kept = self._remembered.items()
        self._remembered = {
            key: work for key, work in kept if not (type(key) is tuple and key[0] in subjects)
        }

    @cached_property
    def settings_variables(self) -> frozenset[str]:
        """The names under `env` in any settings file."""
        return frozenset(
            name for file in self.inventory.settings for name in as_mapping(file.values.get("env"))
        )

    def plugin_contents(self, name: str) -> Inventory | None:
        """An inventory that holds this plugin's components, or None if the plugin can't be seen from here."""
        if any(plugin.name == name and plugin.root for plugin in self.inventory.plugins):
            return self.inventory
        entry = self.neighbours.get(name)
        if not entry or not (folder := entry.folder) or not self.files.is_folder(folder):
            return None
        return self.once(("neighbour", name), lambda: load_plugin(self.reader, folder, entry))
