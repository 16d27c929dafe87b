"""Everything found in one place: a plugin, a project or a user's whole environment."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from cchealth.model.components import Agent, Hook, HookConfig, McpServer, OutputStyle, Skill, Workflow
from cchealth.model.instructions import Instruction
from cchealth.model.kinds import ALL_KINDS, COMPONENT_KINDS, ItemKind
from cchealth.model.plugins import Marketplace, Plugin
from cchealth.model.settings import SettingsFile
from cchealth.model.skips import Skip

_Read = TypeVar("_Read")
_LISTS = tuple(dict.fromkeys(kind.held_in for kind in ALL_KINDS))
_COMPONENT_LISTS = tuple(dict.fromkeys(kind.held_in for kind in COMPONENT_KINDS))


class Inventory:
    """The lists hold what doesn't load too, marked by its `skip`."""

    def __init__(self) -> None:
        self.skills: list[Skill] = []
        self.agents: list[Agent] = []
        self.workflows: list[Workflow] = []
        self.output_styles: list[OutputStyle] = []
        self.hook_configs: list[HookConfig] = []
        self.servers: list[McpServer] = []
        self.plugins: list[Plugin] = []
        self.marketplaces: list[Marketplace] = []
        self.settings: list[SettingsFile] = []
        self.instructions: list[Instruction] = []
        self.other_skips: list[Skip] = []
        """Skips that belong to nothing in the other lists."""

    def extend(self, other: Inventory) -> None:
        for name, items in vars(other).items():
            getattr(self, name).extend(items)

    def unless_skip(self, read: _Read | Skip) -> _Read | None:
        """Pass on what was read, or note the skip that came in its place."""
        if not isinstance(read, Skip):
            return read
        self.other_skips.append(read)
        return None

    def of_kind(self, kind: ItemKind) -> list[Any]:
        items: list[Any] = getattr(self, kind.held_in)
        return [item for item in items if item.kind == kind.name] if items is self.skills else items

    def change_contents(self, change: Callable[[list[Any]], list[Any]]) -> None:
        """Put each list of components through `change`."""
        for name in _COMPONENT_LISTS:
            setattr(self, name, change(getattr(self, name)))

    def drop(self, skip: Skip) -> None:
        """Mark everything that would have loaded as lost to `skip`."""
        self.change_contents(lambda items: [item._replace(skip=item.skip or skip) for item in items])
        self.plugins = [item._replace(skip=item.skip or skip) for item in self.plugins]

    @property
    def everything(self) -> list[Any]:
        """The items of every kind, in the table's order."""
        return [item for name in _LISTS for item in getattr(self, name)]

    @property
    def contents(self) -> list[Any]:
        """The components of every kind: all that a plugin can hold."""
        return [item for name in _COMPONENT_LISTS for item in getattr(self, name)]

    @property
    def definitions(self) -> list[Skill | Agent]:
        """Everything that is written as Markdown with frontmatter."""
        return [*self.skills, *self.agents]

    @property
    def components(self) -> list[Skill | Agent | HookConfig]:
        """Everything that gets a grade."""
        return [*self.definitions, *(config for config in self.hook_configs if not config.in_frontmatter)]

    @property
    def skips(self) -> list[Skip]:
        """Each cause once, however much it takes down."""
        own = [skip for item in self.everything if (skip := getattr(item, "skip", None))]
        dropped = [skip for config in self.hook_configs for skip in config.dropped]
        skips: dict[object, Skip] = {}
        for skip in (*own, *dropped, *self.other_skips):
            skips.setdefault((skip.place, skip.cause, skip.key, "" if skip.key else skip.name), skip)
        return list(skips.values())

    @property
    def active_hooks(self) -> list[Hook]:
        """The hooks registered when a session starts."""
        configs = (c for c in self.hook_configs if not c.skip and (c.of_main_agent or not c.in_frontmatter))
        return [hook for config in configs for hook in config.hooks]
