"""Everything found in one place: a plugin, a project or a user's whole environment."""

from __future__ import annotations

from cchealth.model.components import Agent, Hook, HookConfig, McpServer, Skill
from cchealth.model.instructions import Instruction
from cchealth.model.plugins import Marketplace, Plugin
from cchealth.model.settings import SettingsFile
from cchealth.model.skips import Skip


class Inventory:
    """The lists hold what doesn't load too, marked by its `skip`."""

    def __init__(self) -> None:
        self.skills: list[Skill] = []
        self.agents: list[Agent] = []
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

    def drop(self, skip: Skip) -> None:
        """Mark everything that would have loaded as lost to `skip`."""
        self.skills = [item._replace(skip=item.skip or skip) for item in self.skills]
        self.agents = [item._replace(skip=item.skip or skip) for item in self.agents]
        self.hook_configs = [item._replace(skip=item.skip or skip) for item in self.hook_configs]
        self.servers = [item._replace(skip=item.skip or skip) for item in self.servers]
        self.plugins = [item._replace(skip=item.skip or skip) for item in self.plugins]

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
        owners: list[Plugin | Marketplace | SettingsFile | Skill | Agent | HookConfig | McpServer] = [
            *self.marketplaces,
            *self.plugins,
            *self.settings,
            *self.skills,
            *self.agents,
            *self.hook_configs,
            *self.servers,
        ]
        dropped = [skip for config in self.hook_configs for skip in config.dropped]
        skips: dict[object, Skip] = {}
        for skip in (*(owner.skip for owner in owners if owner.skip), *dropped, *self.other_skips):
            skips.setdefault((skip.place, skip.cause, skip.key, "" if skip.key else skip.name), skip)
        return list(skips.values())

    @property
    def active_hooks(self) -> list[Hook]:
        """The hooks registered when a session starts."""
        configs = (config for config in self.hook_configs if not config.skip and not config.in_frontmatter)
        return [hook for config in configs for hook in config.hooks]
