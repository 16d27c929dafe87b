"""`why`: why a skill, command, agent, hook, server, setting or instruction file does or doesn't work."""

from collections.abc import Iterable
from typing import Unpack

from cchealth.api.launch import ClientFlags, launch_of
from cchealth.environment.facts import Facts
from cchealth.environment.why.lookup import near_names, subjects_named
from cchealth.environment.why.results import Why
from cchealth.environment.why.trace import Tracer
from cchealth.errors import UsageError
from cchealth.files.system import AnyPath
from cchealth.model.session import Machine


def why(
    name: str,
    project: AnyPath | None = None,
    *,
    model: str | None = None,
    plugin_dirs: Iterable[AnyPath] = (),
    add_dirs: Iterable[AnyPath] = (),
    window_size: int | None = None,
    transcripts: bool = True,
    machine: Machine | None = None,
    **flags: Unpack[ClientFlags],
) -> Why:
    """Follow everything of this name from the disk to the model. A hook goes by its event or its script."""
    if not name.strip("/@ "):
        raise UsageError("Name a skill, command, agent, hook, server, settings key or instruction file.")
    facts = Facts(
        launch_of(project, model, plugin_dirs, add_dirs, window_size, machine, transcripts, **flags),
        transcripts=transcripts,
    )
    matches = tuple(map(Tracer(facts).match, subjects_named(facts, name)))
    launch, suggestions = facts.session.launch, () if matches else near_names(facts, name)
    notes = tuple(filter(None, [launch.client_note]))
    return Why(name, launch.project, matches, suggestions, launch.client.version, notes)
