"""`would`: whether a tool call is allowed, by which rule, and which hooks run."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from cchealth.api.launch import ClientFlags, launch_of
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.limits import CALLS_FILE_BYTES, MIB
from cchealth.files.system import AnyPath
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.model.session import Machine
from cchealth.runtime.answers import CallReason, Would
from cchealth.runtime.call_text import calls_in_lines, expectation, given_call
from cchealth.runtime.explain import Explainer
from cchealth.runtime.policy import Policy
from cchealth.syntax.source import Source
from cchealth.syntax.wording import named


def would(
    *calls: str | Mapping[str, Any],
    calls_file: AnyPath | None = None,
    expect: str | Iterable[str] = (),
    permission_mode: str | None = None,
    trust: bool | None = None,
    run_hooks: bool = False,
    project: AnyPath | None = None,
    model: str | None = None,
    plugin_dirs: Iterable[AnyPath] = (),
    add_dirs: Iterable[AnyPath] = (),
    window_size: int | None = None,
    machine: Machine | None = None,
    **flags: Unpack[ClientFlags],
) -> Would:
    """Decide each call as the client would. One is `"Bash(git push)"`, or has `tool`, `input` and `expect`.

    `calls_file` holds more as JSON lines, and `expect` stands for each call that has none. `trust` overrides
    whether the user has trusted the project. Only `run_hooks` runs anything.
    """
    launch = launch_of(project, model, plugin_dirs, add_dirs, window_size, machine, **flags)
    client, facts = launch.client, launch.client.permissions
    if permission_mode is not None and permission_mode not in (*facts.modes, *facts.mode_aliases):
        raise UsageError(f"The permission mode must be {named(facts.modes, 'or', 9)}.")
    expected = expectation(expect if isinstance(expect, str) else list(expect))
    given = [given_call(call, client) for call in calls]
    if calls_file is not None:
        given += calls_in_lines(_source(calls_file), client)
    if not given:
        raise UsageError("There is no call to decide. Give one such as 'Bash(git push)', or a file of them.")
    reader = Reader(Disk(), client)
    policy = Policy(load_session(reader, launch), reader.files, permission_mode, trust)
    explainer = Explainer(policy, reader, run_hooks=run_hooks)
    answers = [explainer.answer(one._replace(expect=one.expect or expected)) for one in given]
    passed = all(answer.as_expected for answer in answers)
    notes = (*([CallReason(launch.client_note)] if launch.client_note else []), *explainer.notes())
    return Would(launch.project, policy.mode.name, policy.trusted, run_hooks, passed, notes, answers)


def _source(path: AnyPath) -> Source:
    """The user names this file, so it may be a pipe. `-` is the standard input."""
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            data = stream.read(CALLS_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Can't read {os.fspath(path)}: {error.strerror}.") from error
    if len(data) > CALLS_FILE_BYTES:
        raise UsageError(f"{os.fspath(path)} is larger than {CALLS_FILE_BYTES // MIB} MiB. Split it.")
    return Source(os.fspath(path), data)
