"""`fix`: makes the fixes that are proven on the overlay."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from cchealth.changes.commit import READ_ONLY, commit
from cchealth.changes.diff import unified_diff
from cchealth.changes.edit import EditError
from cchealth.checking.fixes import Mender
from cchealth.checking.job import Job
from cchealth.checking.results import CheckResult
from cchealth.files.disk import Disk
from cchealth.files.system import AnyPath
from cchealth.rules.findings import Finding


class FixResult(NamedTuple):
    fixed: tuple[Finding, ...]
    """What was fixed, or with `write=False` would be."""
    diff: str
    """The changes, with secrets masked and paths relative to the working folder."""
    failures: tuple[str, ...]
    """Why a change could not be written. Its files are whole."""
    after: CheckResult


class Mended(NamedTuple):
    """A `FixResult` whose last check is left to the caller: the command line runs its own, with the gate."""

    fixed: tuple[Finding, ...]
    diff: str
    failures: tuple[str, ...]
    check_after: Callable[[], CheckResult]


def fix(
    *paths: AnyPath,
    unsafe: bool = False,
    write: bool = True,
    config: AnyPath | bool = True,
    baseline: AnyPath | bool = True,
    rubric: str | None = None,
    profile: str | None = None,
) -> FixResult:
    """Apply each fix that removes its finding, causes no other and lowers no score.

    `unsafe` adds the fixes that move files or change what the client loads. The other arguments are
    those of `check`.
    """
    job = Job.of(paths, config=config, baseline=baseline, rubric=rubric, profile=profile)
    done = mend(job, unsafe=unsafe, write=write)
    return FixResult(done.fixed, done.diff, done.failures, done.check_after())


def mend(job: Job, *, unsafe: bool, write: bool) -> Mended:
    mender = Mender(job, unsafe=unsafe, write=write)
    result = job.result()
    fixed: list[Finding] = []
    failures: list[str] = []
    diff = ""
    for repair in mender.repairs(result):
        if write:
            shown = unified_diff(repair.before, repair.changes, os.getcwd())
            mender.changes.clear()
            try:
                commit(repair.changes, repair.before)
            except EditError as error:
                failures.append(f"{error}.")
                continue
            diff += shown
        fixed += repair.fixed
    failures += (f"{path} could not be written: {READ_ONLY}." for path in sorted(mender.read_only))
    if not write:
        diff = unified_diff(Disk(), mender.changes, os.getcwd())
    return Mended(
        tuple(fixed), diff, tuple(failures), lambda: job.result(mender.view) if fixed or failures else result
    )
