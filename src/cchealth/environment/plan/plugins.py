"""Steps that disable a plugin, or enable it only in the projects that use it."""

from collections.abc import Iterator
from typing import NamedTuple

from cchealth.changes.keys import SetKey
from cchealth.environment.areas.plugins import contents_by_plugin
from cchealth.environment.levers.plugins import NEW_SECONDS, dependencies_of, installed_at, traceless_parts
from cchealth.environment.plan.draft import TOO_LITTLE_HISTORY, Draft, ProposedStep, names_of
from cchealth.environment.plan.history import Name, Project, Use
from cchealth.model.components import Scope
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Plugin
from cchealth.model.session import Held, Session
from cchealth.syntax.wording import counted, listed, named

# A plugin that more projects use is a general tool, which the next project will want too.
_MOST_PROJECTS = 5


class ActivePlugin(NamedTuple):
    """A plugin, with the projects that load it and the session of the first."""

    plugin: Plugin
    held: Inventory
    session: Session
    projects: list[Project]


def plugin_steps(draft: Draft) -> Iterator[ProposedStep]:
    """A plugin comes after those that need it, and is left alone while any of them stays."""
    waiting, staying = _active(draft), list[ActivePlugin]()
    while waiting:
        needed = {name for each in waiting for name in dependencies_of(each.plugin)}
        active = next((each for each in waiting if each.plugin.name not in needed), waiting[0])
        waiting.remove(active)
        is_needed = any(active.plugin.name in dependencies_of(each.plugin) for each in (*staying, *waiting))
        if not is_needed and (step := _step(draft, active)):
            yield step
        if f"disable-plugin:{active.plugin.id}" not in (step.id for step in draft.now.steps):
            staying.append(active)


def _active(draft: Draft) -> list[ActivePlugin]:
    """The dearest first."""
    found: dict[str, ActivePlugin] = {}
    for project, session in draft.sessions_at_start():
        contents = contents_by_plugin(session.inventory)
        for plugin in session.inventory.plugins:
            if not plugin.skip:
                first = ActivePlugin(plugin, contents[plugin.name, plugin.root], session, [])
                found.setdefault(plugin.id, first).projects.append(project)
    return sorted(found.values(), key=lambda each: -sum(len(d.description) for d in each.held.definitions))


def _step(draft: Draft, active: ActivePlugin) -> ProposedStep | None:
    plugin, history, names = active.plugin, draft.history, _recorded_names(draft, active)
    is_kept = {plugin.id, plugin.name, *(name for _, name in names)}.intersection(draft.keep)
    if is_kept or _shapes_a_session(draft, active):
        return None
    key, use = ("enabledPlugins", plugin.id), history.use_of(names)
    is_users = draft.now.value(draft.user_settings, *key) is True
    is_projects = any(
        draft.now.value(file.path, *key) is True
        for file in draft.facts.session.settings.files
        if file.origin.scope in (Scope.PROJECT, Scope.LOCAL) and draft.here in active.projects
    )
    everywhere = [SetKey(draft.user_settings, key, "false")] if is_users else []
    caution, evidence = _caution(draft, active, names), history.told(use)
    if not history.is_current(use):
        if is_projects and (history.covers_here or not is_users):
            everywhere.append(SetKey(draft.here.local_settings, key, "false"))
            caution = caution or (None if history.covers_here else TOO_LITTLE_HISTORY)
        title, elsewhere = f"Disable the plugin `{plugin.name}`", active.projects[-1]
        felt_in = elsewhere if is_projects or draft.here not in active.projects else None
        evidence += _withheld(active)
        step = ProposedStep(
            f"disable-plugin:{plugin.id}", title, evidence, everywhere, [plugin.name], caution
        )
        return step._replace(felt_in=felt_in) if everywhere else None

    roots = _roots_in_use(draft, names)
    users = {project.root: project for project in active.projects if project.root in roots}
    others = [project for project in active.projects if project.root not in roots]
    if not (is_users and users and others) or None in roots or len(roots) > _MOST_PROJECTS:
        return None
    here_too = [SetKey(project.local_settings, key, "true") for project in users.values()]
    where = named(project.name for project in users.values())
    unused_in = counted(len({project.root for project in others}), "other project")
    return ProposedStep(
        f"scope-plugin:{plugin.id}",
        f"Enable the plugin `{plugin.name}` only in {where}",
        f"{history.told(use, f' in {where}')} No use in {unused_in}.",
        [*here_too, *everywhere],
        [plugin.name],
        caution or (None if history.covers(others) else TOO_LITTLE_HISTORY),
        felt_in=others[0],
    )


def _recorded_names(draft: Draft, active: ActivePlugin) -> list[Name]:
    """A plugin's skill can be called without the plugin's name, where nothing else has that name."""
    held, session = active.held, active.session
    taken = {entry.name for entry in session.listing.entries} | set(session.client.fields.built_in_commands)
    names = [name for item in held.definitions for name in names_of(item)]
    short = {name.partition(":")[2] for kind, name in names if kind == "skill"}
    return [
        *names,
        *(("skill", name) for name in short - taken),
        *(("server", server.name) for server in held.servers),
        *draft.history.names_of_plugin(active.plugin.name),
    ]


def _roots_in_use(draft: Draft, names: list[Name]) -> set[str | None]:
    """An old use in a project that is unknown by now doesn't keep the plugin on everywhere."""
    roots: set[str | None] = set()
    unknown = Use()
    for use in (draft.history.use_of([name]) for name in set(names)):
        roots |= use.roots - {None}
        unknown = unknown.plus(use) if None in use.roots else unknown
    return roots | {None} if draft.history.is_current(unknown) else roots


def _shapes_a_session(draft: Draft, active: ActivePlugin) -> bool:
    """Its output style or its agent is the one that a session runs with, or the administrator enables it."""
    agents = {agent.path for agent in active.held.agents}
    return any(
        (session.style and session.style.own and session.style.own.origin.plugin == active.plugin.name)
        or (session.main_agent and session.main_agent.path in agents)
        or session.settings.forces(active.plugin.id)
        for session in map(draft.start.session, active.projects)
    )


def _caution(draft: Draft, active: ActivePlugin, names: list[Name]) -> str | None:
    history, held = draft.history, active.held
    if parts := traceless_parts(active.plugin, held):
        return f"It has {listed(parts)}, whose work leaves no trace in the history."
    if not (history.is_enough if held.agents or held.servers or held.workflows else history.covers_skills):
        return TOO_LITTLE_HISTORY
    if history.today - installed_at(active.session, active.plugin) < NEW_SECONDS:
        return "It was installed too lately to tell whether you need it."
    if mentions := sorted({name for _, name in names if ":" in name and name in draft.mentioned}):
        return f"Your own instructions, skills or agents name {named(mentions, most=3)}."
    return None


def _withheld(active: ActivePlugin) -> str:
    own = [
        entry
        for entry in active.session.listing.entries
        if entry.skill and entry.skill.origin.plugin == active.plugin.name
    ]
    if not (count := sum(entry.held is Held.BUDGET for entry in own)):
        return ""
    return f" The model is sent no description for {count:,} of its {counted(len(own), 'skill')}."
