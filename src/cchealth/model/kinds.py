"""The kinds of thing that the client loads. Code that treats them alike goes through these tables."""

from typing import NamedTuple


class ItemKind(NamedTuple):
    name: str
    """As skips and JSON spell it."""
    noun: str
    """As a sentence spells it."""
    held_in: str
    """Its list in an `Inventory`. Skills and commands share one, because they compete for names."""
    folder: str = ""
    """Where a plugin keeps it by default."""
    manifest_key: str = ""
    is_markdown: bool = False
    """Such a kind loads from the same folder under `.claude` too."""


COMPONENT_KINDS = (
    ItemKind("skill", "skill", "skills", "skills", "skills", is_markdown=True),
    ItemKind("command", "command", "skills", "commands", "commands", is_markdown=True),
    ItemKind("agent", "agent", "agents", "agents", "agents", is_markdown=True),
    ItemKind("workflow", "workflow", "workflows", "workflows", "workflows"),
    ItemKind("output-style", "output style", "output_styles", "output-styles", "outputStyles"),
    ItemKind("hook", "hook", "hook_configs", "hooks", "hooks"),
    ItemKind("mcp", "MCP server", "servers", manifest_key="mcpServers"),
)
ALL_KINDS = (
    ItemKind("marketplace", "marketplace", "marketplaces"),
    ItemKind("plugin", "plugin", "plugins"),
    ItemKind("settings", "settings file", "settings"),
    *COMPONENT_KINDS,
    ItemKind("instructions", "instruction file", "instructions"),
)

COMPONENT_FOLDERS = tuple(kind.folder for kind in COMPONENT_KINDS if kind.folder)
MARKDOWN_FOLDERS = tuple(kind.folder for kind in COMPONENT_KINDS if kind.is_markdown)
