"""`loaded`: what the client loads here, and what it skips."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Unpack

from cchealth.api.client_choice import with_client
from cchealth.api.client_comparison import ClientComparison, compared
from cchealth.api.client_name import version_asked
from cchealth.api.launch import ClientFlags, launch_of
from cchealth.files.disk import Disk
from cchealth.files.system import AnyPath
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.model.components import Agent, Hook, Scope
from cchealth.model.session import Listed, Machine, Model, Session, State
from cchealth.model.skips import Skip
from cchealth.syntax.redaction import mask_command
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


class LoadedStyle(NamedTuple):
    """A built-in style is listed only while it is active, and has no `path`."""

    name: str
    active: bool
    source: str
    path: str | None


class LoadedMainAgent(NamedTuple):
    name: str
    path: str | None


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
    output_styles: tuple[LoadedStyle, ...] = ()
    main_agent: LoadedMainAgent | None = None
    managed_instructions: LoadedInstructions | None = None
    """The text under `claudeMd` in managed settings."""
    client_chosen_by: str = ""
    notes: tuple[str, ...] = ()
    comparison: ClientComparison | None = None


def loaded(
    project: AnyPath | None = None,
    *,
    model: str | None = None,
    plugin_dirs: Iterable[AnyPath] = (),
    add_dirs: Iterable[AnyPath] = (),
    window_size: int | None = None,
    transcripts: bool = True,
    compare_client: str | None = None,
    machine: Machine | None = None,
    **flags: Unpack[ClientFlags],
) -> Loaded:
    """What Claude Code loads when it starts in `project`, by default the working folder.

    `compare_client` is another version of it, such as `2.1.358` or `latest`, for the result's `comparison`.
    """
    launch = launch_of(project, model, plugin_dirs, add_dirs, window_size, machine, transcripts, **flags)
    session = load_session(Reader(Disk(), launch.client), launch)
    if compare_client is None:
        return _summary(session)
    other = with_client(launch, version_asked(compare_client, "--compare-client"), transcripts=transcripts)
    comparison = compared(session, load_session(Reader(Disk(), other.client), other))
    notes = dict.fromkeys(filter(None, (launch.client_note, other.client_note)))
    return _summary(session)._replace(comparison=comparison, notes=tuple(notes))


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
        output_styles=tuple(_styles(session)),
        main_agent=session.main_agent and LoadedMainAgent(session.main_agent.name, session.main_agent.path),
        managed_instructions=_managed_instructions(session),
        client_chosen_by=session.launch.client_chosen_by,
        notes=tuple(filter(None, [session.launch.client_note])),
    )


def _styles(session: Session) -> Iterator[LoadedStyle]:
    chosen = session.style
    if chosen and not chosen.own:
        yield LoadedStyle(chosen.name, True, Scope.BUNDLED, None)
    for style in session.inventory.output_styles:
        if not style.skip:
            yield LoadedStyle(
                style.name, bool(chosen and chosen.own is style), style.origin.scope, style.path
            )


def _managed_instructions(session: Session) -> LoadedInstructions | None:
    if not session.managed_text or not (place := session.settings.place("claudeMd")):
        return None
    return LoadedInstructions(
        place.path, "instructions", Scope.MANAGED, line_count(session.managed_text), False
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
    tools = agent.tools and tuple(map(mask_command, agent.tools))
    denied = tuple(map(mask_command, agent.disallowed_tools))
    return LoadedAgent(agent.name, tools, denied, agent.origin.scope, agent.path)


def _hook(hook: Hook) -> LoadedHook:
    command = hook.command and mask_command(" ".join([hook.command, *hook.handler.get("args", ())]))
    condition = mask_command(hook.handler.get("if", "")) or None
    matcher = hook.matcher and mask_command(hook.matcher)
    return LoadedHook(hook.event, matcher, hook.type, command, condition, hook.origin.scope, hook.path)


def _skipped(skip: Skip) -> Skipped:
    return Skipped(*skip.place[:3], skip.kind, skip.name, skip.cause, mask(skip.reason), mask(skip.cure))
