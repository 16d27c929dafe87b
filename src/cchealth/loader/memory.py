"""Auto memory: where MEMORY.md is, and how much of it loads."""

import os
import re

from cchealth.client.value import Client
from cchealth.files.system import joined
from cchealth.loader.reader import Reader
from cchealth.model.instructions import Instruction, Reach
from cchealth.model.inventory import Inventory
from cchealth.model.session import Machine
from cchealth.model.settings import Settings
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.scalars import code_units, first_units
from cchealth.syntax.source import Place


def project_data_folder(machine: Machine, project: str, client: Client) -> str:
    fixed = machine.variables.get("CLAUDE_CONFIG_DIR") and machine.variables.get(
        "CLAUDE_CODE_PROJECT_DIR_NAME"
    )
    return os.path.join(machine.config, "projects", fixed or project_slug(project, client))


def project_slug(folder: str, client: Client) -> str:
    """The name of a project's folder under `projects/`."""
    units = memoryview(folder.encode("utf-16-le", "surrogatepass")).cast("H")
    slug = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= client.limits.project_slug_length:
        return slug
    code = 0
    for unit in units:
        code = (code * 31 + unit + 2**31) % 2**32 - 2**31
    return f"{slug[: client.limits.project_slug_length]}-{_base36(abs(code))}"


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]


def add_memory(found: Inventory, reader: Reader, machine: Machine, settings: Settings, project: str) -> None:
    path = os.path.join(_folder(machine, settings, project, reader.client), "MEMORY.md")
    if not reader.files.exists(path):
        return
    if not _is_on(settings):
        found.other_skips.append(Skip(Place(path), "memory", Cause.DISABLED, "Auto memory is turned off."))
        return
    document = found.unless_skip(reader.markdown(path, "memory"))
    if document and (text := document.markdown.without_block_comments().strip()):
        kept = _within_caps(text, reader.client)
        found.instructions.append(
            Instruction("memory", Reach.MEMORY, document, kept, True, uncut_text=text if kept != text else "")
        )


def add_memory_tools(found: Inventory, settings: Settings, client: Client) -> None:
    """An agent with a memory gets the tools to keep it, whatever its own list says."""
    for index, agent in enumerate(found.agents if _is_on(settings) else ()):
        memory = agent.document.fields.get("memory")
        if agent.tools and isinstance(memory, str) and memory in client.fields.agent_choices["memory"]:
            lacking = (tool for tool in client.tools.for_agent_memory if tool not in agent.tools)
            found.agents[index] = agent._replace(tools=(*agent.tools, *lacking))


def _is_on(settings: Settings) -> bool:
    disabled = settings.switch("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    return settings.values.get("autoMemoryEnabled") is not False if disabled is None else not disabled


def _folder(machine: Machine, settings: Settings, project: str, client: Client) -> str:
    for file in reversed(settings.files):
        chosen = file.values.get("autoMemoryDirectory", "")
        if chosen.startswith("~/") or os.path.isabs(chosen):
            return joined(machine.home, chosen.removeprefix("~/"))
    return os.path.join(project_data_folder(machine, project, client), "memory")


def _within_caps(text: str, client: Client) -> str:
    most = client.limits.memory_characters
    kept = "\n".join(text.split("\n")[: client.limits.memory_lines])
    if code_units(kept) <= most:
        return kept
    whole_lines = first_units(kept, most + 1).rpartition("\n")[0]
    return whole_lines or first_units(kept, most)
