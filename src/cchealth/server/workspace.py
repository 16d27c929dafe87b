"""The open files, and the findings on them and around them.

A keystroke checks one file, against the disk as it was last seen. A pause checks all that is around each
open file, on a fresh view of the disk, which replaces the old one only if that check gets to its end.
"""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cchealth.checking.config import Config
from cchealth.checking.config_file import OWN_FILE, PYPROJECT
from cchealth.checking.surroundings import Surroundings, job_for
from cchealth.client.value import Client
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.overlay import File, Overlay
from cchealth.files.system import is_within, lineage
from cchealth.loader.reader import Reader
from cchealth.loader.survey import GivenPath, locate
from cchealth.model.session import Machine
from cchealth.rules.findings import Finding
from cchealth.server.views import EditedFiles, View


class Sweep(NamedTuple):
    """What is around the open files. Each key is a real path."""

    findings: dict[str, list[Finding]]
    lost: dict[str, Finding]
    """Components that don't load, each with the finding in another file that is the cause."""
    unrelated: set[str]
    """Open files that Claude Code has nothing to do with."""


class Workspace:
    def __init__(self, client: Client, machine: Machine, complain: Callable[[str], None]) -> None:
        self.client, self._machine = client, machine
        self.texts: dict[str, str] = {}
        self.known = Sweep({}, {}, set())
        self._complain = complain
        self._complaint = ""
        self._views: dict[str, View] = {}

    def disk_has_changed(self) -> bool:
        return any(view.disk.has_changed() for view in self._views.values())

    def forget_disk(self) -> None:
        self._views.clear()

    def around(self, path: str) -> Surroundings:
        given = _located(path)
        view = self._view(given, self._views)
        return self._surroundings(given, view, view.reader(self.texts))

    def subjects(self, path: str) -> list[str]:
        """The file, and each component that is known to have a finding in it, as a hook has in its script."""
        others = (finding.subject for finding in self.known.findings.get(path, ()))
        return list(dict.fromkeys([path, *(other for other in others if not is_within(path, other))]))

    def check(self, path: str) -> bool:
        """Bring one file's findings up to date. Returns whether it is known to be one of Claude Code's."""
        if path in self.known.unrelated:
            return False
        around = self.around(path)
        real = around.reader.files.real
        own = [finding for finding in around.findings(self.subjects(path)) if real(finding.path) == path]
        self.known.findings[path] = own
        return _is_related(around, own)

    def sweep(self, must_stop: Callable[[], bool]) -> None:
        """Raises `Interrupted`, and keeps the findings that it had, as soon as `must_stop` says so."""
        views: dict[str, View] = {}
        readers: dict[str, Reader] = {}
        results: dict[object, list[Finding]] = {}
        shown: dict[object, Surroundings] = {}
        found = Sweep({}, {}, set())
        for path in self.texts:
            given = _located(path)
            view = self._view(given, views)
            if given.boundary not in readers:
                readers[given.boundary] = view.reader(self.texts, must_stop)
            around = self._surroundings(given, view, readers[given.boundary])
            key = around.job.config.path, *((t.kind, t.root, t.paths) for t in around.targets)
            if key not in results:
                results[key] = around.findings()
            if _is_related(around, results[key]):
                shown[key] = around
            else:
                found.unrelated.add(path)
        for each, around in shown.items():
            _add(found, around, results[each])
        self.known, self._views = found, views

    def _view(self, given: GivenPath, views: dict[str, View]) -> View:
        return views.setdefault(given.boundary, View(given.boundary, self.client))

    def _surroundings(self, given: GivenPath, view: View, reader: Reader) -> Surroundings:
        disk = view.disk
        for folder in lineage(given.anchor):
            disk.watch(os.path.join(folder, OWN_FILE))
            disk.watch(os.path.join(folder, PYPROJECT))
        try:
            job, complaint = job_for(given, self.client, self._machine), ""
        except UsageError as error:
            job, complaint = job_for(given, self.client, self._machine, Config()), str(error)
        if job.baseline:
            disk.watch(job.baseline.path)
        around = Surroundings(job, reader)
        if complaint and complaint != self._complaint and around.targets:
            self._complaint = complaint
            self._complain(f"{complaint} Until that is mended, cchealth uses no configuration.")
        return around


def _located(path: str) -> GivenPath:
    """A new file may not be on the disk yet, and nor may its folder."""
    return locate(Overlay(Disk(), {path: File(b"")}), path)


def _is_related(around: Surroundings, findings: Iterable[Finding]) -> bool:
    files = around.reader.files
    was_read = isinstance(files, EditedFiles) and around.path in files.were_read
    return bool(around.targets) and (was_read or any(finding.path == around.path for finding in findings))


def _add(found: Sweep, around: Surroundings, findings: list[Finding]) -> None:
    real = around.reader.files.real
    causes: dict[tuple[str, int, int], Finding] = {}
    for finding in findings:
        causes.setdefault((finding.path, finding.line, finding.column), finding)
        if finding not in (beside := found.findings.setdefault(real(finding.path), [])):
            beside.append(finding)
    for item in around.context().inventory.contents:
        if item.skip and item.skip.path != item.path and (cause := causes.get(item.skip.place[:3])):
            found.lost[real(item.path)] = cause
