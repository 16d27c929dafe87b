"""`env`: the report on a user's whole environment."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from cchealth.api.launch import ClientFlags, launch_of
from cchealth.environment.areas.overlaps import collision_entries
from cchealth.environment.build import build_report
from cchealth.environment.changes import changes_since, snapshot_of
from cchealth.environment.evidence.context import ContextUsage, NoContext, parse_context, read_context
from cchealth.environment.evidence.instructions_log import read_instructions_log
from cchealth.environment.facts import Facts
from cchealth.environment.report import Report
from cchealth.errors import UsageError
from cchealth.files.system import AnyPath
from cchealth.llm.collisions import Collisions
from cchealth.model.session import Launch, Machine
from cchealth.quality.collisions import find_collisions
from cchealth.quality.inspector import read_verdict
from cchealth.store.folder import data_folder
from cchealth.store.reports import previous_snapshot

if TYPE_CHECKING:
    from cchealth.llm.model import ModelJudge


def env(
    project: AnyPath | None = None,
    *,
    model: str | None = None,
    plugin_dirs: Iterable[AnyPath] = (),
    add_dirs: Iterable[AnyPath] = (),
    window_size: int | None = None,
    context: AnyPath | bytes | None = None,
    live: bool = False,
    transcripts: bool = True,
    instructions_log: AnyPath | None = None,
    collisions: AnyPath | None = None,
    semantic: bool = False,
    judge: ModelJudge | None = None,
    machine: Machine | None = None,
    **flags: Unpack[ClientFlags],
) -> Report:
    """The ten-area report for a session that starts in `project`. It writes nothing.

    `context` is a file with the output of `/context`, or that output as bytes. `live` gets it by running the
    user's `claude`, which starts their hooks and servers. `collisions` is a file with a model's verdict.
    `semantic` may download a model. A `judge` decides the collisions, and keeps its answer in its cache.
    """
    launch = launch_of(project, model, plugin_dirs, add_dirs, window_size, machine, transcripts, **flags)
    measured = _measure(launch) if live else _pasted(context)
    log = None if instructions_log is None else read_instructions_log(os.fspath(instructions_log))
    facts = Facts(launch, transcripts=transcripts, context=measured, log=log)
    pairs = facts.guarded(lambda: _collisions(facts, collisions, semantic, judge), find_collisions(()), "5")
    report = build_report(facts, pairs)
    last = previous_snapshot(data_folder(launch.machine.variables), launch.project, snapshot_of(report))
    return report._replace(changes=changes_since(last, report)) if last and not facts.failed else report


def _collisions(
    facts: Facts, verdict: AnyPath | None, semantic: bool, judge: ModelJudge | None
) -> Collisions:
    if verdict is not None:
        try:
            return read_verdict(os.fspath(verdict))
        except UsageError as error:
            facts.notes.append(
                f"Collisions are offline candidates, because the verdict was not used: {error}."
            )
    entries = collision_entries(facts.session)
    return (judge and judge.collisions(entries)) or find_collisions(entries, semantic=semantic)


def _pasted(context: AnyPath | bytes | None) -> ContextUsage | NoContext | None:
    if context is None:
        return None
    return parse_context(context) if isinstance(context, bytes) else read_context(os.fspath(context))


def _measure(launch: Launch) -> ContextUsage | NoContext:
    from cchealth.environment.evidence.live import measure_context

    flags = [f"--model={launch.model}"] if launch.model else []
    flags += [f"--plugin-dir={folder}" for folder in launch.plugin_dirs]
    flags += [f"--add-dir={folder}" for folder in launch.add_dirs]
    flags += [f"--agent={launch.agent}"] if launch.agent else []
    flags += [f"--agents={json.dumps(launch.agents)}"] if launch.agents else []
    if given := launch.settings:
        flags.append(f"--settings={given if isinstance(given, str) else given.text}")
    return measure_context(launch.project, launch.machine.variables, client_flags=flags)
