"""Steps that turn off an MCP server that is unused, or that runs a second time under another name."""

import json
import os
from collections.abc import Iterator

from cchealth.changes.keys import SetKey
from cchealth.environment.levers.files import deferring
from cchealth.environment.plan.draft import TOO_LITTLE_HISTORY, Draft, ProposedStep
from cchealth.environment.plan.history import Project
from cchealth.files.repository import find_repository
from cchealth.model.components import McpServer, Scope, server_key
from cchealth.model.session import Session
from cchealth.syntax.scalars import as_list

_CAN_RETURN = "`/mcp` turns it on again."


def server_steps(draft: Draft) -> Iterator[ProposedStep]:
    """The user's servers go off in every known project, and this project's own go off here."""
    running: dict[str, dict[str, tuple[Project, McpServer]]] = {}
    for project, session in draft.sessions_at_start():
        for server in _running(session):
            is_this_ones = project is draft.here and server.origin.scope in (Scope.PROJECT, Scope.LOCAL)
            if is_this_ones or server.origin.scope is Scope.USER:
                running.setdefault(server.name, {})[project.folder] = project, server
    needed = {name for _, session in draft.sessions_at_start() for name in _called_without_trace(session)}
    # From the last, so that of two equal servers the stronger stays.
    for name in reversed(running):
        if name not in draft.keep and name not in needed:
            yield from _steps(draft, name, list(running[name].values()))


def schema_steps(draft: Draft) -> Iterator[ProposedStep]:
    if (lever := deferring(draft.facts)).tasks:
        caution = "Tool search may be off on purpose."
        yield ProposedStep("defer-schemas", lever.title, lever.evidence, lever.edit.steps, caution=caution)


def _steps(draft: Draft, name: str, places: list[tuple[Project, McpServer]]) -> Iterator[ProposedStep]:
    history, (first, server) = draft.history, places[0]
    use = history.use_of([("server", name)])
    is_covered = history.is_enough if server.origin.scope is Scope.USER else history.covers_here
    doubled = [(project, own) for project, own in places if _twin(draft, project, own)]
    if is_covered and not history.is_current(use):
        caution = None
    elif doubled:
        twin = _twin(draft, *doubled[0])
        yield ProposedStep(
            f"duplicate-server:{name}",
            f"Turn off the server `{name}`, a second copy of `{twin}`",
            f"Both have the same configuration, so each tool is there twice. {_CAN_RETURN}",
            [_turning_off(draft, *place) for place in doubled],
            [name],
            _naming_it(draft, name, [project for project, _ in doubled]),
            felt_in=doubled[0][0],
        )
        return
    elif history.is_current(use):
        return
    else:
        caution = TOO_LITTLE_HISTORY
    edits = [_turning_off(draft, *place) for place in places]
    title, evidence = f"Turn off the server `{name}`", f"{history.told(use)} {_CAN_RETURN}"
    yield ProposedStep(f"disable-server:{name}", title, evidence, edits, [name], caution, felt_in=first)


def _running(session: Session) -> list[McpServer]:
    return [server for server in session.inventory.servers if not server.skip]


def _called_without_trace(session: Session) -> Iterator[str]:
    """The servers that a hook calls, or that an agent asks for by name."""
    for config in session.inventory.hook_configs:
        yield from (str(hook.handler.get("server")) for hook in config.hooks if hook.type == "mcp_tool")
    for agent in session.inventory.agents:
        yield from (
            name for name in as_list(agent.document.fields.get("mcpServers")) if isinstance(name, str)
        )


def _twin(draft: Draft, project: Project, server: McpServer) -> str | None:
    """An equal server that stays, and that is used at least as much."""

    def likeness(each: McpServer) -> dict[str, object]:
        return {name: value for name, value in (each.config | {"type": each.transport}).items() if value}

    def times(each: McpServer) -> int:
        return draft.history.use_of([("server", each.name)]).times

    gone = {name for step in draft.now.steps if step.kind.endswith("-server") for name in step.names}
    equal = (
        other
        for other in _running(draft.start.session(project))
        if other.name != server.name and not other.origin.plugin and likeness(other) == likeness(server)
    )
    return next((o.name for o in equal if o.name not in gone and times(o) >= times(server)), None)


def _naming_it(draft: Draft, name: str, projects: list[Project]) -> str | None:
    prefix = f"mcp__{server_key(name)}"
    for session in map(draft.start.session, projects):
        texts = [json.dumps(session.settings.values), *(i.text for i in session.inventory.instructions)]
        texts += (item.document.source.text for item in session.inventory.definitions if not item.skip)
        if any(prefix in text for text in texts):
            return "Your settings, instructions, skills or agents name its tools."
    return "Both copies are in use." if draft.is_in_use([("server", name)]) else None


def _turning_off(draft: Draft, project: Project, server: McpServer) -> SetKey:
    """As `/mcp` does it. The server's definition, with its credentials, stays."""
    namesakes = sum(other.name == server.name for other in draft.start.session(project).inventory.servers)
    if server.origin.scope is Scope.PROJECT and namesakes == 1:
        return draft.appended(project.local_settings, ("disabledMcpjsonServers",), [server.name])
    repository = find_repository(draft.facts.reader.files, project.folder)
    folder = (repository.main if repository else project.folder).replace(os.sep, "/")
    key = "projects", folder, "disabledMcpServers"
    return draft.appended(project.launch.machine.state_file, key, [server.name])
