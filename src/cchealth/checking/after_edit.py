"""The errors and warnings that one edit of a file brought."""

from collections import Counter

from cchealth.checking.job import Job
from cchealth.checking.surroundings import Surroundings
from cchealth.files.disk import Disk
from cchealth.files.overlay import File, Overlay
from cchealth.files.system import FileSystem
from cchealth.loader.reader import Reader
from cchealth.rules.findings import Finding, Severity
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Source


def new_findings(job: Job, text_before: str | None) -> list[Finding]:
    """The job's one path is the file, as it now is on disk. `text_before` is None if the edit made it."""
    [given] = job.given_paths
    path, disk = given.focus, Disk(given.boundary)
    now = Surroundings(job, Reader(disk, job.client))
    if not (now.targets and disk.is_file(path)):
        return []
    source = Source(path, disk.read(path))
    about = None if _may_affect_others(source, text_before) else [path]
    if not (found := _serious(now.findings(about))):
        return []
    earlier = Overlay(disk, {path: None if text_before is None else _as_saved(text_before, source, disk)})
    old = Counter(map(_key, _serious(Surroundings(job, now.reader.over(earlier)).findings(about))))
    new = []
    for finding in found:
        old[_key(finding)] -= 1
        if old[_key(finding)] < 0:
            new.append(finding)
    return new


def _may_affect_others(source: Source, text_before: str | None) -> bool:
    """Others know a component by its name alone. Checking them all would cost a large project seconds."""
    if not source.path.endswith(".md") or not (fields := Document(source).fields):
        return True
    before = Document(Source(source.path, (text_before or "").encode("utf-8", "replace"))).fields
    return text_before is not None and fields.get("name") != before.get("name")


def _as_saved(text: str, now: Source, files: FileSystem) -> File:
    """The client reports the old text with plain line ends, and its edit keeps the file's own."""
    data = text.replace("\r\n", "\n").replace("\n", now.newline).encode("utf-8", "replace")
    return File(data, files.details(now.path).mode)


def _serious(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is not Severity.INFO]


def _key(finding: Finding) -> tuple[str, ...]:
    return finding.path, finding.severity, *finding.identity
