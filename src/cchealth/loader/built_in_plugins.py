"""The client's own plugins that decide what loads: which instruction files, and which bundled skills."""

from enum import StrEnum

from cchealth.model.settings import Settings
from cchealth.syntax.scalars import as_mapping, as_text


class InstructionFiles(StrEnum):
    CLAUDE_MD = "claude-md"
    EITHER = "claude-md-or-agents-md"
    BOTH = "claude-md-and-agents-md"
    MANAGED_ONLY = "managed-only"


_OLDER_SPELLINGS = {
    "claude": InstructionFiles.CLAUDE_MD,
    "both": InstructionFiles.BOTH,
    "none": InstructionFiles.MANAGED_ONLY,
}


def is_disabled(name: str, settings: Settings) -> bool:
    for file in reversed(settings.files):
        switches = as_mapping(file.values.get("enabledPlugins"))
        for identity in _identities(name):
            if identity in switches:
                return switches[identity] is False
    return False


def instruction_files(settings: Settings) -> InstructionFiles:
    """A project may disable the plugin, but not set its option."""
    if is_disabled("agents-md", settings):
        return InstructionFiles.CLAUDE_MD
    for file in (file for file in reversed(settings.files) if not file.is_projects):
        for identity in _identities("agents-md"):
            config = as_mapping(as_mapping(file.values.get("pluginConfigs")).get(identity))
            options = as_mapping(config.get("options"))
            if chosen := as_text(options.get("instructionFiles")):
                return next((mode for mode in InstructionFiles if mode == chosen), InstructionFiles.EITHER)
            if chosen := as_text(options.get("projectInstructions")):
                return _OLDER_SPELLINGS.get(chosen, InstructionFiles.EITHER)
    return InstructionFiles.EITHER


def _identities(name: str) -> tuple[str, str]:
    return f"cc-plugin-{name}@builtin", f"{name}@builtin"
