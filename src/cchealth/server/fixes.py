"""The proven edits of `check --fix`, as changes for the editor to make. The server itself writes nothing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cchealth.changes.edit import Edit, EditError, MakeExecutable, Move, changes_of
from cchealth.checking.fixes import Fixer, improved
from cchealth.checking.job import Job
from cchealth.checking.side_effects import SideEffects
from cchealth.checking.surroundings import Surroundings
from cchealth.files.overlay import Changes, File, Overlay
from cchealth.rules.findings import Finding
from cchealth.syntax.source import Source


class Fix(NamedTuple):
    texts: dict[str, str]
    """The new text of each file that changes, under its path before any move."""
    moves: tuple[Move, ...] = ()


class FileFixes:
    """The fixes for the findings in one file. `subjects` are the components that have those findings."""

    def __init__(self, around: Surroundings, subjects: Sequence[str]) -> None:
        [given] = around.job.given_paths
        self._path, self._boundary = around.path, given.boundary
        self._files = Overlay(around.reader.files, {})
        # The proof also holds that no score falls.
        self._job: Job = around.job._replace(
            given_paths=tuple(given._replace(focus=subject) for subject in subjects), grades=True
        )
        roots = dict.fromkeys(target.root for target in around.targets if target.kind != "marketplace")
        self._wide_job = self._job._replace(given_paths=tuple(given._replace(focus=root) for root in roots))

    def each(self, findings: Sequence[Finding]) -> Iterator[tuple[Finding, Fix]]:
        files, before = self._files, {}
        effects = SideEffects(files, self._boundary, self._job.client)
        for finding in findings:
            if not finding.edit or effects.of(finding):
                continue
            try:
                fix = self._for_editor(finding.edit)
                # A file that moves leaves the narrow check's sight, and may come to shadow another.
                job = self._wide_job if (moves := bool(fix.moves)) else self._job
                if moves not in before:
                    before[moves] = job.result(lambda _: files)
                improved(job, files, before[moves], [finding])
            except EditError:
                continue
            yield finding, fix

    def all_safe(self) -> Fix | None:
        def is_wanted(finding: Finding) -> bool:
            steps = finding.edit.steps if finding.edit else ()
            return all(self._files.real(step.path) == self._path and _is_text(step) for step in steps)

        _, changes = Fixer(self._job, unsafe=False, write=False).converge(self._job, self._files, is_wanted)
        try:
            texts = self._texts({self._path: changes[self._path]})
        except EditError:
            return None
        return Fix(texts) if texts else None

    def _for_editor(self, edit: Edit) -> Fix:
        if any(isinstance(step, MakeExecutable) for step in edit.steps):
            raise EditError("an editor can't set a file's mode")
        rewriting = edit._replace(steps=tuple(filter(_is_text, edit.steps)))
        moves = tuple(step for step in edit.steps if isinstance(step, Move))
        if not (texts := self._texts(changes_of(self._files, rewriting))) and not moves:
            raise EditError("it changes only line ends, which are the editor's to set")
        return Fix(texts, moves)

    def _texts(self, changes: Changes) -> dict[str, str]:
        texts = {}
        for path, content in changes.items():
            old = Source(path, self._files.read(path)) if self._files.is_file(path) else None
            if not (old and old.is_utf8 and isinstance(content, File)):
                raise EditError("it is more than a change of text")
            if (new := Source(path, content.data).text).replace("\r", "") != old.text.replace("\r", ""):
                texts[path] = new
        return texts


def _is_text(step: object) -> bool:
    return not isinstance(step, Move | MakeExecutable)
