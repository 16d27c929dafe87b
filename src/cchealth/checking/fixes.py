"""Finds the fixes that hold up on the overlay, and makes them."""

import os
from collections.abc import Callable
from functools import partial

from cchealth.changes.commit import READ_ONLY, is_read_only, on_trial
from cchealth.changes.diff import unified_diff
from cchealth.changes.edit import Edit, EditError, applied, together
from cchealth.changes.proving import proven
from cchealth.checking.job import Job
from cchealth.checking.proof import is_improvement
from cchealth.checking.results import CheckResult
from cchealth.checking.side_effects import SideEffects
from cchealth.files.disk import Disk
from cchealth.files.overlay import Changes, Overlay
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import is_within
from cchealth.loader.survey import GivenPath
from cchealth.rules.findings import Finding
from cchealth.syntax.secrets import mask

_MOST_ROUNDS = 25


class Fixer:
    """Fixes the disk with `write`, and else only its own `view`."""

    def __init__(self, job: Job, *, unsafe: bool, write: bool) -> None:
        self.job, self.unsafe, self.write = job, unsafe, write
        self.fixed: list[Finding] = []
        self.diff = ""
        self.failures: list[str] = []
        self.declined: dict[tuple[str, str], str] = {}
        """Why the fix for a path and a rule was left to a person."""
        self._read_only: set[str] = set()
        self._unwritten: Changes = {}

    def run(self) -> CheckResult:
        """Gives the check from before. One place at a time, so that a proof checks only what it must."""
        result = self.job.result()
        roots = {target.root for batch in self.job.plan().batches for target in batch.targets}
        for given in dict.fromkeys(
            self._given_path_of(finding, roots) for finding in self._candidates(result)
        ):
            disk = Snapshot(given.boundary)
            fixed, changes = self.converge(
                self.job._replace(given_paths=(given,)), Overlay(disk, self._unwritten)
            )
            try:
                self._keep(changes, disk)
                self.fixed += fixed
            except EditError as error:
                self.failures.append(f"{error}.")
        self.failures += (f"{path} could not be written: {READ_ONLY}." for path in sorted(self._read_only))
        self.diff += unified_diff(Disk(), self._unwritten, os.getcwd())
        return result

    def view(self, boundary: str) -> Overlay:
        """The files with the fixes made."""
        return Overlay(Disk(boundary), self._unwritten)

    def _keep(self, changes: Changes, disk: Snapshot) -> None:
        if self.write:
            shown = unified_diff(disk, changes, os.getcwd())
            with on_trial(changes, disk):
                self.diff += shown
        else:
            self._unwritten = changes

    def _candidates(self, result: CheckResult) -> list[Finding]:
        edits = ((f, f.edit) for f in result.findings if f.edit and not f.hidden_by)
        return [f for f, edit in edits if (edit.safe or self.unsafe) and self._can_write(edit)]

    def _harmless(self, job: Job, files: Overlay, result: CheckResult) -> list[Finding]:
        effects = SideEffects(files, job.given_paths[0].boundary, job.client)
        harms = [(finding, effects.of(finding)) for finding in self._candidates(result)]
        for finding, _ in harms:
            self.declined.pop((finding.path, finding.rule), None)
        self.declined.update({(finding.path, finding.rule): mask(harm) for finding, harm in harms if harm})
        return [finding for finding, harm in harms if not harm]

    def _can_write(self, edit: Edit) -> bool:
        """One read-only file must not hold up the other fixes of its project."""
        locked = {step.path for step in edit.steps if self.write and is_read_only(step.path)}
        self._read_only |= locked
        return not locked

    def _given_path_of(self, finding: Finding, roots: set[str]) -> GivenPath:
        given_paths = self.job.given_paths
        given = next((s for s in given_paths if is_within(finding.subject, s.focus)), None)
        given = given or next(
            s for s in given_paths if is_within(finding.subject, s.boundary) or s is given_paths[-1]
        )
        around = [r for r in roots if is_within(finding.subject, r) and is_within(finding.path, r)]
        return given._replace(focus=max([given.focus, *around], key=len))

    def converge(
        self, job: Job, files: Overlay, wanted: Callable[[Finding], bool] = lambda _: True
    ) -> tuple[list[Finding], Changes]:
        """A fix may uncover another, so go on until a round changes nothing."""
        fixed: list[Finding] = []
        result = job.result(lambda _: files)
        for _ in range(_MOST_ROUNDS):
            candidates = filter(wanted, self._harmless(job, files, result))
            kept, after = proven(candidates, partial(improved, job, files, result))
            if not after:
                break
            fixed += kept
            files, result = after
        return fixed, files.changes


def improved(
    job: Job, files: Overlay, before: CheckResult, findings: list[Finding]
) -> tuple[Overlay, CheckResult]:
    edited = applied(files, together(finding.edit for finding in findings if finding.edit))
    after = job.result(lambda _: edited)
    if not is_improvement(before, after, findings):
        raise EditError("it is no improvement")
    return edited, after
