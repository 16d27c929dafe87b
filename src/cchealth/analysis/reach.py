"""The files that a component leads the client or the model to."""

from __future__ import annotations

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.analysis.mentions import file_mentions
from cchealth.analysis.scripts import Runner, scripts_of
from cchealth.files.system import Kind, is_within
from cchealth.model.components import Agent, Skill


def named_files(component: Skill | Agent, context: Context) -> Iterator[str]:
    """The files that a body names, but not those of the project or repository around it."""
    folder = os.path.dirname(component.path)
    home = component.origin.root if component.origin.plugin else folder
    for mention in file_mentions(component, context):
        path = mention.path
        is_path = "/" in mention.written or os.path.dirname(path) == folder
        is_own = is_within(path, home) or ".claude" in path.split(os.sep)
        if is_path and is_own and mention.exists and context.files.is_file(path):
            yield path


def launched_files(runner: Runner, context: Context) -> Iterator[str]:
    """A missing script is a fault of its own, and an installed program isn't shipped."""
    for path in filter(None, (script.path for script in scripts_of(runner, context))):
        is_installed = path.startswith(("/usr/", "/bin/", "/opt/")) and "." not in os.path.basename(path)
        if context.files.kind(path) in (Kind.FILE, Kind.SPECIAL) and not is_installed:
            yield path
