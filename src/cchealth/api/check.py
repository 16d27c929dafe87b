"""`check`: findings and grades."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cchealth.checking.results import CheckResult
from cchealth.checking.run import Progress, plan, run, scenes_of
from cchealth.errors import UsageError
from cchealth.rules.context import RuleOptions

if TYPE_CHECKING:
    from concurrent.futures import Executor


def check(
    *paths: str | os.PathLike[str],
    rubric: str = "default",
    profile: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> CheckResult:
    """Check files, skills, plugins, marketplaces, projects or trees of them; by default, the working folder.

    Work goes to `executor` if one is given; its workers must see the same paths.
    Raises `UsageError` if a path is missing or nothing was found to check.
    """
    work = plan(scenes_of(paths or ["."]), RuleOptions(profile), rubric)
    result = run(work, executor, progress)
    if not (result.checked or result.findings):
        named = ", ".join(os.fspath(path) for path in paths) or "."
        raise UsageError(f"Found no skill, agent, command, plugin, marketplace or project in {named}.")
    return result
