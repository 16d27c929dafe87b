"""The skills, commands and agents of the `.claude` folders that a session sees."""

import os
from collections.abc import Mapping, Sequence

from cchealth.files.repository import Repository
from cchealth.files.system import lineage
from cchealth.loader.agents import add_agents_folder
from cchealth.loader.hooks import add_frontmatter_hooks
from cchealth.loader.order import dictionary_order
from cchealth.loader.output_styles import add_own_styles
from cchealth.loader.precedence import first_of_each_name, settle_skills
from cchealth.loader.reader import Reader
from cchealth.loader.skills import add_commands_folder, add_skills_folder
from cchealth.loader.strays import add_scope_strays
from cchealth.loader.workflows import add_own_workflows
from cchealth.model.components import Origin, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import MARKDOWN_FOLDERS
from cchealth.model.session import Launch

Folders = Sequence[tuple[str, Origin]]
SCOPE_FOLDERS = (*MARKDOWN_FOLDERS, "workflows", "output-styles")
# Where each kind is looked for, strongest first.
_AGENT_RANKS = (Scope.MANAGED, Scope.PROJECT, Scope.ADDED, Scope.USER)
_STYLE_RANKS = (Scope.MANAGED, Scope.PROJECT, Scope.USER)
_WORKFLOW_RANKS = (Scope.PROJECT, Scope.USER)


def claude_folders(reader: Reader, launch: Launch, repository: Repository | None, kind: str) -> Folders:
    """The folders in which the client looks for `kind`, in the order in which skills win."""
    machine = launch.machine
    projects = []
    for folder in lineage(launch.project):
        if folder == reader.files.real(machine.home):
            break
        projects.append(folder)
        if repository and folder == repository.root:
            # A worktree borrows each folder that it lacks from the main checkout.
            is_lacking = not reader.files.exists(os.path.join(folder, ".claude", kind))
            if repository.main != folder and is_lacking and kind != "workflows":
                projects.append(repository.main)
            break
    return [
        (os.path.join(machine.managed, ".claude"), Origin(Scope.MANAGED, machine.managed)),
        (machine.config, Origin(Scope.USER, launch.project)),
        *((os.path.join(folder, ".claude"), Origin(Scope.PROJECT, folder)) for folder in projects),
        *((os.path.join(folder, ".claude"), Origin(Scope.ADDED, folder)) for folder in launch.add_dirs),
    ]


def load_scopes(
    reader: Reader, searched: Mapping[str, Folders]
) -> tuple[Inventory, list[tuple[str, Origin]]]:
    """The components, settled, and the folders among the skills that are plugins.

    `searched` gives, for the folder name of each kind, the `.claude` folders in which to look for it.
    """
    found = Inventory()
    plugins = []
    for folder, origin in searched["skills"]:
        inside = add_skills_folder(found, reader, os.path.join(folder, "skills"), origin)
        plugins += [(path, origin) for path in inside or ()]
    first_command = len(found.skills)
    for folder, origin in searched["commands"]:
        add_commands_folder(found, reader, os.path.join(folder, "commands"), origin)
    found.skills[first_command:] = sorted(
        found.skills[first_command:], key=lambda c: dictionary_order(c.name)
    )
    for folder, origin in _ranked(searched["agents"], _AGENT_RANKS):
        first = len(found.agents)
        add_agents_folder(found, reader, os.path.join(folder, "agents"), origin)
        found.agents[first:] = found.agents[first:][::-1]
    for folder, origin in searched["skills"]:
        add_scope_strays(found, reader, folder, origin)
    add_own_workflows(found, reader, _ranked(searched["workflows"], _WORKFLOW_RANKS))
    add_own_styles(found, reader, _ranked(searched["output-styles"], _STYLE_RANKS))
    found.skills = settle_skills(found.skills, reader.files, reader.client)
    found.agents = first_of_each_name(found.agents)
    add_frontmatter_hooks(found, reader.client)
    return found, plugins


def _ranked(folders: Folders, ranks: Sequence[Scope]) -> Folders:
    return [pair for scope in ranks for pair in folders if pair[1].scope is scope]
