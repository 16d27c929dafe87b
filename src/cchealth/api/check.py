"""`check`: findings and grades."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cchealth.checking.job import Job
from cchealth.checking.results import CheckResult
from cchealth.checking.run import Progress
from cchealth.errors import UsageError

if TYPE_CHECKING:
    from concurrent.futures import Executor


def check(
    *paths: str | os.PathLike[str],
    rubric: str | None = None,
    profile: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """Check files, skills, plugins, marketplaces, projects or trees of them; by default, the working folder.

    Work goes to `executor` if one is given; its workers must see the same paths.
    Raises `UsageError` if a path is missing or nothing was found to check.
    """
    result = Job.of(paths, rubric=rubric, profile=profile).result(executor=executor, progress=progress)
    if not (result.checked or result.findings):
        named = ", ".join(os.fspath(path) for path in paths) or "."
        raise UsageError(f"Found no skill, agent, command, plugin, marketplace or project in {named}.")
    return result
