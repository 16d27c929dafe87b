"""The arguments that `loaded`, `env` and `why` share."""

import os
from collections.abc import Iterable
from typing import Any, TypedDict, Unpack

from cchealth.api.client_choice import with_client
from cchealth.client.shapes import MapOf, Text
from cchealth.client.value import Client
from cchealth.client.versions import NEWEST
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.system import AnyPath, Unreadable
from cchealth.loader.shapes import mismatches
from cchealth.model.session import Launch, Machine
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.source import Source
from cchealth.syntax.wording import named

_AGENT_NAME = Text("a name that starts without a hyphen", r"^(?!-)")
_MODES = {"bare": "CLAUDE_CODE_SIMPLE", "safe_mode": "CLAUDE_CODE_SAFE_MODE"}


class ClientFlags(TypedDict, total=False):
    """The client's version, and more of its own flags.

    `client` is a version such as `2.1.330`; by default, that of the newest transcript. `settings` and
    `agents` are JSON text, or the path of a file of it.
    """

    client: str | None
    settings: AnyPath | None
    agents: AnyPath | None
    agent: str | None
    bare: bool
    safe_mode: bool


def launch_of(
    project: AnyPath | None,
    model: str | None,
    plugin_dirs: Iterable[AnyPath],
    add_dirs: Iterable[AnyPath],
    window_size: int | None,
    machine: Machine | None,
    transcripts: bool = True,
    **flags: Unpack[ClientFlags],
) -> Launch:
    if window_size is not None and window_size <= 0:
        raise UsageError("The window size is a number of tokens above 0, such as 200000.")
    if unknown := flags.keys() - ClientFlags.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {named(unknown)}.")
    machine = machine or Machine.current()
    modes = {variable: "1" for flag, variable in _MODES.items() if flags.get(flag)}
    launch = Launch(
        machine._replace(variables={**machine.variables, **modes}),
        os.path.realpath(_folder(project or ".")),
        NEWEST,
        model,
        tuple(map(_folder, plugin_dirs)),
        tuple(map(_folder, add_dirs)),
        window_size,
        settings=_settings(given) if (given := flags.get("settings")) else None,
        agents=_agents(given, NEWEST) if (given := flags.get("agents")) else {},
        agent=flags.get("agent"),
    )
    return with_client(launch, flags.get("client"), transcripts=transcripts)


def _settings(given: AnyPath) -> str | Source:
    """Like the client, this refuses broken text, and passes over a broken file."""
    document = _json("--settings", given)
    if os.path.isabs(document.path):
        return document.path
    _require_valid("--settings", document)
    return document.source


def _agents(given: AnyPath, client: Client) -> dict[str, Any]:
    _require_valid("--agents", document := _json("--agents", given))
    for flaw in mismatches(document.value, MapOf(client.fields.agent_definition, _AGENT_NAME)):
        raise UsageError(f"--agents: {flaw.problem}, so the client would refuse to start.")
    return as_mapping(document.value)


def _json(flag: str, given: AnyPath) -> JsonDocument:
    if (text := os.fspath(given)).lstrip().startswith("{"):
        return JsonDocument(Source(f"<{flag}>", text.encode("utf-8", "replace")))
    try:
        return JsonDocument(Source(path := os.path.abspath(text), Disk().read(path)))
    except Unreadable as error:
        raise UsageError(f"{flag} takes a JSON object or a file, and this path is {error.kind}.") from None


def _require_valid(flag: str, document: JsonDocument) -> None:
    if document.flaw:
        raise UsageError(f"{flag} has {document.flaw.problem}, so the client would refuse to start.")


def _folder(path: AnyPath) -> str:
    if not os.path.isdir(path):
        raise UsageError(f"{os.fspath(path)} is not a folder.")
    return os.path.abspath(path)
