"""Everything that the client loads when it starts in a folder."""

import os
from typing import Any

from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.repository import Repository, find_repository
from cchealth.files.system import is_within, lineage
from cchealth.loader.containment import containing
from cchealth.loader.installed import Plugins
from cchealth.loader.instructions import Instructions
from cchealth.loader.listing import build_listing
from cchealth.loader.mcp import add_session_servers, settle_servers
from cchealth.loader.memory import add_memory, add_memory_tools
from cchealth.loader.models import choose_model
from cchealth.loader.precedence import first_of_each_name, in_listing_order
from cchealth.loader.reader import Reader, strict_json
from cchealth.loader.registry import Registry
from cchealth.loader.scopes import claude_folders, load_scopes
from cchealth.loader.settings import load_settings
from cchealth.loader.switches import apply_switches, bare_mode
from cchealth.model.components import Scope
from cchealth.model.instructions import Reach
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import MARKDOWN_FOLDERS
from cchealth.model.session import Launch, Session
from cchealth.model.settings import Settings
from cchealth.syntax.scalars import as_mapping


def load_session(reader: Reader, launch: Launch) -> Session:
    machine = launch.machine
    found = Inventory()
    repository = find_repository(reader.files, launch.project)
    project_key = repository.main if repository else launch.project
    settings = load_settings(found, reader, launch, repository)
    lost = "use counts and the user's own MCP servers are unknown"
    state_file = strict_json(found, reader, machine.state_file, "state", lost, STATE_FILE_BYTES)
    state = as_mapping(state_file and state_file.value)
    projects = as_mapping(state.get("projects"))
    project_state = as_mapping(projects.get(project_key.replace(os.sep, "/")))

    add_session_servers(found, reader, launch, state_file, project_key.replace(os.sep, "/"))
    registry = _add_components(found, reader, launch, repository, settings, projects)
    apply_switches(found, launch, settings)
    settle_servers(found, reader, launch, settings, project_state)
    if not (settings.switch("CLAUDE_CODE_DISABLE_CLAUDE_MDS") or bare_mode(settings, launch.client)):
        with containing(found, launch.project):
            _add_instructions(found, reader, launch, repository, settings, project_state)
            add_memory(found, reader, machine, settings, project_key)

    model = choose_model(launch, settings)
    usage = as_mapping(state.get("skillUsage"))
    listing = build_listing(found.skills, settings, model, usage, machine.now, launch.client)
    installations = None if registry.records_fault else registry.records
    return Session(launch, settings, state, model, found, listing, installations)


def _add_components(
    found: Inventory,
    reader: Reader,
    launch: Launch,
    repository: Repository | None,
    settings: Settings,
    projects: dict[str, Any],
) -> Registry:
    searched = {name: claude_folders(reader, launch, repository, name) for name in MARKDOWN_FOLDERS}
    if settings.switch("CLAUDE_CODE_DISABLE_POLICY_SKILLS"):
        searched["skills"] = [pair for pair in searched["skills"] if pair[1].scope is not Scope.MANAGED]
    scopes, in_skills_folders = load_scopes(reader, searched)
    found.extend(scopes)

    roots = {launch.project, *(repository or ())}
    states = (as_mapping(projects.get(folder.replace(os.sep, "/"))) for folder in roots)
    trusted = any(state.get("hasTrustDialogAccepted") for state in states)
    plugins = Plugins(found, reader, launch, settings, roots)
    plugins.add_local()
    plugins.add_installed()
    for folder, origin in in_skills_folders:
        here = origin.scope is Scope.PROJECT and origin.root == launch.project
        plugins.add_from_skills_folder(folder, trusted=origin.scope is Scope.USER or (here and trusted))
    together = Inventory()
    for plugin in plugins.settled():
        together.extend(plugin)
    together.skills.sort(key=lambda skill: skill.kind != "command")
    together.agents = first_of_each_name(together.agents)
    found.extend(together)
    found.skills = first_of_each_name(in_listing_order(found.skills, reader.client))
    add_memory_tools(found, settings, reader.client)
    return plugins.registry


def _add_instructions(
    found: Inventory,
    reader: Reader,
    launch: Launch,
    repository: Repository | None,
    settings: Settings,
    project_state: dict[str, Any],
) -> None:
    machine, project = launch.machine, launch.project
    approved = bool(project_state.get("hasClaudeMdExternalIncludesApproved"))
    excludes = settings.values.get("claudeMdExcludes", [])
    instructions = Instructions(found, reader, project, machine.home, excludes, external_approved=approved)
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
