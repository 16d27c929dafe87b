"""`loaded`: what the client loads here, and what it skips."""

from collections.abc import Iterable
from typing import NamedTuple

from cchealth.api.launch import launch_of
from cchealth.files.disk import Disk
from cchealth.files.system import AnyPath
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.model.components import Agent, Hook, Scope
from cchealth.model.session import Listed, Machine, Model, Session, State
from cchealth.model.skips import Skip
from cchealth.syntax.secrets import mask
from cchealth.syntax.source import line_count


class LoadedSkill(NamedTuple):
    name: str
    kind: str
    state: str
    held_by: str | None
    text: str | None
    source: str
    plugin: str | None
    path: str | None


class LoadedAgent(NamedTuple):
    name: str
    tools: tuple[str, ...] | None
    disallowed_tools: tuple[str, ...]
    source: str
    path: str


class LoadedInstructions(NamedTuple):
    path: str
    kind: str
    scope: str
    lines: int
    cut: bool


class LoadedPlugin(NamedTuple):
    name: str
    id: str
    version: str | None
    path: str


class LoadedServer(NamedTuple):
    name: str
    transport: str
    source: str
    path: str


class LoadedHook(NamedTuple):
    event: str
    matcher: str | None
    type: str
    command: str | None
    condition: str | None
    """The handler's `if`."""
    source: str
    path: str


class Skipped(NamedTuple):
    path: str
    line: int
    column: int
    kind: str
    name: str
    cause: str
    reason: str
    cure: str


class Budget(NamedTuple):
    """In characters of display width."""

    budget: int
    wanted: int
    sent: int


class Loaded(NamedTuple):
    """The lists hold what is in effect, and `skipped` the rest."""

    client_version: str
    project: str
    model: Model
    listing: Budget
    skills: tuple[LoadedSkill, ...]
    agents: tuple[LoadedAgent, ...]
    instructions: tuple[LoadedInstructions, ...]
    plugins: tuple[LoadedPlugin, ...]
    mcp_servers: tuple[LoadedServer, ...]
    hooks: tuple[LoadedHook, ...]
    skipped: tuple[Skipped, ...]


def loaded(
    project: AnyPath | None = None,
    *,
    model: str | None = None,
    plugin_dirs: Iterable[AnyPath] = (),
    add_dirs: Iterable[AnyPath] = (),
    window_size: int | None = None,
    machine: Machine | None = None,
) -> Loaded:
    """What Claude Code loads when it starts in `project`, by default the working folder."""
    launch = launch_of(project, model, plugin_dirs, add_dirs, window_size, machine)
    return _summary(load_session(Reader(Disk(), launch.client), launch))


def _summary(session: Session) -> Loaded:
    found, listing = session.inventory, session.listing
    return Loaded(
        client_version=session.client.version,
        project=session.launch.project,
        model=session.model,
        listing=Budget(listing.budget, listing.wanted, listing.sent),
        skills=tuple(map(_skill, listing.entries)),
        agents=tuple(_agent(agent) for agent in found.agents if not agent.skip),
        instructions=tuple(
            LoadedInstructions(i.path, i.kind, i.reach, line_count(i.text), bool(i.uncut_text))
            for i in found.instructions
            if i.at_start
        ),
        plugins=tuple(LoadedPlugin(p.name, p.id, p.version, p.root) for p in found.plugins if not p.skip),
        mcp_servers=tuple(
            LoadedServer(s.name, s.transport, s.origin.scope, s.path) for s in found.servers if not s.skip
        ),
        hooks=tuple(map(_hook, found.active_hooks)),
        skipped=tuple(sorted(map(_skipped, found.skips))),
    )


def _skill(entry: Listed) -> LoadedSkill:
    text = mask(entry.text) if entry.text and entry.state is State.LISTED else None
    if not (skill := entry.skill):
        return LoadedSkill(entry.name, "skill", entry.state, entry.held, None, Scope.BUNDLED, None, None)
    origin = skill.origin
    return LoadedSkill(
        entry.name, skill.kind, entry.state, entry.held, text, origin.scope, origin.plugin, skill.path
    )


def _agent(agent: Agent) -> LoadedAgent:
    tools = agent.tools and tuple(map(mask, agent.tools))
    return LoadedAgent(agent.name, tools, agent.disallowed_tools, agent.origin.scope, agent.path)


def _hook(hook: Hook) -> LoadedHook:
    command = hook.command and mask(" ".join([hook.command, *hook.handler.get("args", ())]))
    condition = mask(hook.handler.get("if", "")) or None
    return LoadedHook(hook.event, hook.matcher, hook.type, command, condition, hook.origin.scope, hook.path)


def _skipped(skip: Skip) -> Skipped:
    return Skipped(*skip.place[:3], skip.kind, skip.name, skip.cause, mask(skip.reason), skip.cure)
