"""The record, kept beside a report, of where it was published as an Artifact."""

import os
import re
from datetime import UTC, datetime
from typing import NamedTuple

from cchealth.errors import UsageError
from cchealth.files.saved_text import text_at
from cchealth.store.folder import read_document, write_document
from cchealth.store.reports import list_reports


class Publication(NamedTuple):
    """`published_at` is ISO 8601 in UTC. Publishing again with this title and favicon keeps the page."""

    url: str
    title: str
    favicon: str
    published_at: str


def sidecar_path(report: str) -> str:
    """The report's whole file name, followed by `.artifact.json`."""
    return f"{report}.artifact.json"


def record_publication(
    report: str, *, url: str, title: str | None, favicon: str | None, now: datetime
) -> Publication:
    """Write the report's sidecar. A title or favicon that isn't given keeps its recorded value.

    Raises `UsageError` when the report doesn't exist, `url` isn't a web address, or writing fails.
    """
    if not os.path.isfile(report):
        raise UsageError(f"there is no report at {report}")
    if not re.fullmatch(r"https?://\S+", url):
        raise UsageError("the URL must start with https:// and have no spaces")
    before = read_publication(report) or Publication("", "", "", "")
    published_at = now.astimezone(UTC).isoformat(timespec="seconds")
    publication = Publication(url, title or before.title, favicon or before.favicon, published_at)
    write_document(sidecar_path(report), publication._asdict())
    return publication


def read_publication(report: str) -> Publication | None:
    """What the report's sidecar says; None when it is missing or damaged."""
    try:
        document = read_document(sidecar_path(report))
    except UsageError:
        return None
    publication = Publication(*(text_at(document, field) for field in Publication._fields))
    return publication if publication.url else None


def latest_publication(folder: str, project: str) -> Publication | None:
    """The newest publication among the project's saved reports, whose title and favicon are to be reused."""
    reports = (report.path for report in list_reports(folder) if report.project in (project, None))
    publications = filter(None, map(read_publication, reports))
    return max(publications, key=lambda publication: publication.published_at, default=None)
