"""Everything that the client loads when it starts in a folder."""

import os

from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.repository import Repository, find_repository
from cchealth.loader.containment import containing
from cchealth.loader.denials import session_denials
from cchealth.loader.flag_agents import flag_agents
from cchealth.loader.installed import Plugins
from cchealth.loader.listing import build_listing
from cchealth.loader.main_agent import (
    adopt_hooks_and_servers,
    choose_main_agent,
    limit_agents,
    without_listing,
)
from cchealth.loader.mcp import add_session_servers, settle_servers
from cchealth.loader.memory import add_memory, add_memory_tools
from cchealth.loader.models import choose_model
from cchealth.loader.output_styles import choose_style
from cchealth.loader.plugin_options import drop_unconfigured
from cchealth.loader.precedence import first_of_each_name, in_listing_order, with_workflows
from cchealth.loader.reader import Reader, strict_json
from cchealth.loader.registry import Registry
from cchealth.loader.scopes import SCOPE_FOLDERS, claude_folders, load_scopes
from cchealth.loader.session_instructions import add_session_instructions
from cchealth.loader.settings import load_settings
from cchealth.loader.switches import (
    apply_switches,
    bare_mode,
    drop_denied_agents,
    forbidden_flags,
    listing_switch,
)
from cchealth.loader.trust import is_trusted
from cchealth.loader.workflows import settle_workflows
from cchealth.model.components import Scope
from cchealth.model.inventory import Inventory
from cchealth.model.session import Launch, Session
from cchealth.model.settings import Settings
from cchealth.syntax.scalars import as_mapping


def load_session(reader: Reader, launch: Launch) -> Session:
    machine, client = launch.machine, launch.client
    found = Inventory()
    repository = find_repository(reader.files, launch.project)
    project_key = repository.main if repository else launch.project
    settings = load_settings(found, reader, launch, repository)
    lost = "use counts and the user's own MCP servers are unknown"
    state_file = strict_json(found, reader, machine.state_file, "state", lost, STATE_FILE_BYTES)
    state = as_mapping(state_file and state_file.value)
    projects = as_mapping(state.get("projects"))
    project_state = as_mapping(projects.get(project_key.replace(os.sep, "/")))

    trusted = is_trusted(state, launch.project, repository)
    found.other_skips += forbidden_flags(launch, settings)
    denials = session_denials(launch, settings)

    add_session_servers(found, reader, launch, settings, state_file, project_key.replace(os.sep, "/"))
    registry = _add_components(found, reader, launch, repository, settings, trusted=trusted)
    drop_unconfigured(found, reader, machine, settings)
    apply_switches(found, launch, settings)
    settle_workflows(found, reader)
    if main := choose_main_agent(found, launch, settings):
        adopt_hooks_and_servers(found, reader, main, trusted=trusted)
        limit_agents(found, main, client)
    settle_servers(found, reader, launch, settings, project_state)
    drop_denied_agents(found, denials)
    if unlisted := listing_switch(launch, settings, denials) or without_listing(main, client):
        found.skills = [item._replace(skip=item.skip or unlisted) for item in found.skills]
        found.workflows = [item._replace(skip=item.skip or unlisted) for item in found.workflows]

    has_instructions = not (settings.switch("CLAUDE_CODE_DISABLE_CLAUDE_MDS") or bare_mode(settings, client))
    if has_instructions:
        with containing(found, launch.project):
            add_session_instructions(found, reader, launch, repository, settings, project_state)
            add_memory(found, reader, machine, settings, project_key)

    model, usage = choose_model(launch, settings, main), as_mapping(state.get("skillUsage"))
    listed = with_workflows(found.skills, found.workflows)
    return Session(
        launch=launch,
        settings=settings,
        state=state,
        model=model,
        inventory=found,
        listing=build_listing(listed, settings, model, usage, machine.now, client, is_sent=not unlisted),
        installations=None if registry.records_fault else registry.records,
        style=None if bare_mode(settings, client) else choose_style(found, settings, client),
        main_agent=main,
        managed_text=settings.managed.get("claudeMd", "").strip() if has_instructions else "",
    )


def _add_components(
    found: Inventory,
    reader: Reader,
    launch: Launch,
    repository: Repository | None,
    settings: Settings,
    *,
    trusted: bool,
) -> Registry:
    searched = {name: claude_folders(reader, launch, repository, name) for name in SCOPE_FOLDERS}
    if settings.switch("CLAUDE_CODE_DISABLE_POLICY_SKILLS"):
        searched["skills"] = [pair for pair in searched["skills"] if pair[1].scope is not Scope.MANAGED]
    scopes, in_skills_folders = load_scopes(reader, searched)
    found.extend(scopes)

    plugins = Plugins(found, reader, launch, settings, repository, trusted=trusted)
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
    if launch.agents:
        agents = [*flag_agents(launch.agents, launch.project), *found.agents]
        found.agents = first_of_each_name(sorted(agents, key=lambda a: a.origin.scope is not Scope.MANAGED))
    found.skills = first_of_each_name(in_listing_order(found.skills, reader.client))
    add_memory_tools(found, settings, reader.client)
    return plugins.registry
