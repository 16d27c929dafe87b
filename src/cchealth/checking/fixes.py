"""Finds the fixes that hold up on the overlay. Nothing here writes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cchealth.changes.commit import is_read_only
from cchealth.changes.edit import Edit, EditError, changes_of
from cchealth.checking.job import Job
from cchealth.checking.proof import is_improvement
from cchealth.checking.results import CheckResult
from cchealth.files.disk import Disk
from cchealth.files.overlay import Changes, Content, Overlay
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import is_within
from cchealth.loader.survey import Scene
from cchealth.rules.findings import Finding

_MOST_ROUNDS = 25


class Repair(NamedTuple):
    """The proven fixes of one plugin, project or folder, as one set of changes."""

    fixed: tuple[Finding, ...]
    changes: Changes
    before: Snapshot


class Mender:
    def __init__(self, job: Job, *, unsafe: bool, write: bool) -> None:
        self.job, self.unsafe, self.write = job, unsafe, write
        self.read_only: set[str] = set()
        self.changes: dict[str, Content] = {}

    def view(self, boundary: str) -> Overlay:
        return Overlay(Disk(boundary), self.changes)

    def repairs(self, result: CheckResult) -> Iterator[Repair]:
        """One place at a time, so that each proof checks only what its fixes can touch."""
        roots = {target.root for batch in self.job.plan().batches for target in batch.targets}
        for scene in dict.fromkeys(self._scene_of(finding, roots) for finding in self.candidates(result)):
            earlier, disk = dict(self.changes), Snapshot(scene.boundary)
            if fixed := self._converge(self.job._replace(scenes=(scene,)), disk):
                made = {path: new for path, new in self.changes.items() if earlier.get(path, ...) is not new}
                yield Repair(tuple(fixed), made, disk)

    def candidates(self, result: CheckResult) -> list[Finding]:
        edits = ((f, f.edit) for f in result.findings if f.edit and not f.hidden_by)
        return [f for f, edit in edits if (edit.safe or self.unsafe) and self._can_write(edit)]

    def _can_write(self, edit: Edit) -> bool:
        """One read-only file must not hold up the other fixes of its project."""
        locked = {step.path for step in edit.steps if self.write and is_read_only(step.path)}
        self.read_only |= locked
        return not locked

    def _scene_of(self, finding: Finding, roots: set[str]) -> Scene:
        scenes = self.job.scenes
        scene = next((s for s in scenes if is_within(finding.subject, s.focus)), None)
        scene = scene or next(s for s in scenes if is_within(finding.subject, s.boundary) or s is scenes[-1])
        around = [r for r in roots if is_within(finding.subject, r) and is_within(finding.path, r)]
        return scene._replace(focus=max([scene.focus, *around], key=len))

    def _converge(self, job: Job, disk: Snapshot) -> list[Finding]:
        """A fix may uncover another, so go on until a round changes nothing."""
        fixed: list[Finding] = []
        before = job.result(lambda _: Overlay(disk, self.changes))
        for _ in range(_MOST_ROUNDS):
            trial = _Round(job, disk, self.changes, before)
            trial.attempt(self.candidates(before))
            if not trial.accepted:
                break
            fixed += trial.accepted
            self.changes, before = trial.changes, trial.after
        return fixed


class _Round:
    """Tries all fixes together, and halves the group where that fails. All count from the same text."""

    def __init__(self, job: Job, disk: Snapshot, start: dict[str, Content], before: CheckResult) -> None:
        self.job, self.disk, self.start, self.before = job, disk, start, before
        self.accepted: list[Finding] = []
        self.changes, self.after = start, before

    def attempt(self, findings: Sequence[Finding]) -> None:
        if findings and not self._holds([*self.accepted, *findings]) and len(findings) > 1:
            self.attempt(findings[: len(findings) // 2])
            self.attempt(findings[len(findings) // 2 :])

    def _holds(self, findings: list[Finding]) -> bool:
        steps = dict.fromkeys((type(step), step) for f in findings if f.edit for step in f.edit.steps)
        files = Overlay(self.disk, self.start)
        try:
            changes = {**self.start, **changes_of(files, Edit("", tuple(step for _, step in steps)))}
        except EditError:
            return False
        after = self.job.result(lambda _: Overlay(self.disk, changes))
        if not is_improvement(self.before, after, findings):
            return False
        self.accepted, self.changes, self.after = findings, changes, after
        return True
