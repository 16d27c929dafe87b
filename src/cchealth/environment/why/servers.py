"""Whether the client can start a server: its program has to be installed."""

import os
from collections.abc import Iterator, Mapping

from cchealth.analysis.scripts import runner_of
from cchealth.client.constants import PLUGIN_ROOT, PROJECT_DIR
from cchealth.environment.why.results import Stage, TraceStep
from cchealth.environment.why.skills import passed, stopped
from cchealth.files.programs import find_program
from cchealth.model.components import McpServer, Scope
from cchealth.model.session import Session
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.secrets import mask
from cchealth.syntax.shell import placeholders


def server_steps(session: Session, server: McpServer) -> Iterator[TraceStep]:
    if program := _missing_program(session, server):
        where = "doesn't exist, or isn't executable" if os.path.dirname(program) else "is not on the `PATH`"
        text = f"Its program `{mask(program.split()[0])}` {where}, so the server can't start."
        cure = "Install it, or give its full path in `command`."
        yield stopped(Stage.LISTED, "program-not-installed", text, cure, server.place("command"))
    else:
        approval = " once you have approved it" if server.origin.scope is Scope.PROJECT else ""
        yield passed(Stage.LISTED, f"The client connects to it{approval}. `/mcp` shows whether it answers.")


def _missing_program(session: Session, server: McpServer) -> str | None:
    """None too where it can't be told."""
    variables = {**session.settings.variables, PROJECT_DIR: session.launch.project}
    if server.origin.plugin:
        variables[PLUGIN_ROOT] = server.origin.root
    command = _filled(runner_of(server).command, variables)
    search_path = _filled(as_text(as_mapping(server.config.get("env")).get("PATH", "${PATH}")), variables)
    # A whole command line in place of a program is a finding of its own.
    if not command or search_path is None or " " in command.partition("/")[0]:
        return None
    program = os.path.join(session.launch.project, command) if os.path.dirname(command) else command
    return None if find_program(program, {"PATH": search_path}) else command


def _filled(text: str, variables: Mapping[str, str]) -> str | None:
    """None where a `${NAME}` has neither a value nor a default."""
    filled = ""
    for piece in placeholders(text).pieces:
        if not piece.variable:
            filled += piece.text
        elif piece.variable in variables:
            filled += variables[piece.variable]
        elif piece.default is not None:
            filled += "".join(part.text for part in piece.default)
        else:
            return None
    return filled
