"""The instruction files that a session starts with, in the client's order."""

import os
from typing import Any

from cchealth.files.repository import Repository
from cchealth.files.system import is_within, lineage
from cchealth.loader.built_in_plugins import InstructionFiles, instruction_files
from cchealth.loader.denials import session_denials
from cchealth.loader.instructions import InstructionLimits, Instructions
from cchealth.loader.reader import Reader
from cchealth.model.instructions import Reach
from cchealth.model.inventory import Inventory
from cchealth.model.session import Launch
from cchealth.model.settings import Settings


def instruction_limits(launch: Launch, settings: Settings) -> InstructionLimits:
    excludes = settings.values.get("claudeMdExcludes", [])
    chosen = instruction_files(settings) if launch.client.reading.reads_agents_md else InstructionFiles.EITHER
    return InstructionLimits(session_denials(launch, settings), excludes, chosen)


def add_session_instructions(
    found: Inventory,
    reader: Reader,
    launch: Launch,
    repository: Repository | None,
    settings: Settings,
    project_state: dict[str, Any],
) -> None:
    machine, project = launch.machine, launch.project
    approved = bool(project_state.get("hasClaudeMdExternalIncludesApproved"))
    limits = instruction_limits(launch, settings)._replace(external_approved=approved)
    instructions = Instructions(found, reader, project, limits, machine.home)
    instructions.add_file(os.path.join(machine.managed, "CLAUDE.md"), Reach.MANAGED)
    instructions.add_rules(os.path.join(machine.managed, ".claude", "rules"), Reach.MANAGED)
    instructions.add_file(os.path.join(machine.config, "CLAUDE.md"), Reach.USER)
    instructions.add_rules(os.path.join(machine.config, "rules"), Reach.USER)

    def is_other_checkout(folder: str) -> bool:
        """A worktree inside its main checkout has its own copy of the shared files."""
        return bool(
            repository and is_within(folder, repository.main) and not is_within(folder, repository.root)
        )

    ancestors = list(lineage(project))[-2:0:-1]
    for folder in ancestors:
        instructions.add_folder(
            folder, Reach.ANCESTOR, Reach.ANCESTOR_LOCAL, shared=not is_other_checkout(folder)
        )
    instructions.add_folder(project, Reach.PROJECT_ROOT, Reach.LOCAL_ROOT)
    shared = [(folder, Reach.ANCESTOR) for folder in ancestors if not is_other_checkout(folder)]
    instructions.add_agents_files([*shared, (project, Reach.PROJECT_ROOT)])
    if settings.switch("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"):
        for folder in launch.add_dirs:
            instructions.add_folder(folder, Reach.PROJECT_ROOT, Reach.LOCAL_ROOT)
