"""Saved reports and their snapshots, under `reports/` in the data folder.

A day's reports for one project share a stem, `<date>-context-health-visual`; a second project on that
day gets `-2`, and so on. `<stem>.json` is the snapshot, which also says whose the stem is.
"""

import contextlib
import itertools
import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from cchealth.errors import UsageError
from cchealth.files.saved_text import object_at, text_at
from cchealth.store.folder import read_document, write_document, write_private

Kind = Literal["md", "html", "artifact.html"]
KINDS: tuple[Kind, ...] = ("md", "html", "artifact.html")
_NAME = "context-health-visual"
_STEM = re.compile(rf"(\d{{4}}-\d\d-\d\d)-{_NAME}(?:-\d+)?(?=\.)")


class SavedSnapshot(NamedTuple):
    """What a run stored for the next one to compare with. The store doesn't look into `data`."""

    project: str
    saved_at: datetime
    data: dict[str, object]


class SavedReport(NamedTuple):
    """One report file. `date` is `YYYY-MM-DD`; `project` is None when its snapshot is gone."""

    path: str
    date: str
    kind: Kind
    project: str | None


def save_report(
    folder: str, kind: Kind, content: str, *, project: str, snapshot: Mapping[str, object], now: datetime
) -> str:
    """Write a report and its snapshot under the data folder, and return the report's path.

    It replaces only this project's report of the same kind and day, so the path is stable within a day.
    Call `previous_snapshot` first, and `check_page` on a page. Raises `UsageError`.
    """
    stem = _claim_stem(os.path.join(folder, "reports"), f"{now:%Y-%m-%d}", project)
    saved_at = now.astimezone(UTC).isoformat()
    write_document(f"{stem}.json", {"project": project, "saved_at": saved_at, "data": snapshot})
    write_private(f"{stem}.{kind}", content)
    return f"{stem}.{kind}"


def previous_snapshot(folder: str, project: str) -> SavedSnapshot | None:
    """The snapshot last saved for `project`, today's included. Damaged ones are passed over."""
    snapshots = filter(None, map(_read_snapshot, _stems(folder)))
    return next((snapshot for snapshot in snapshots if snapshot.project == project), None)


def list_reports(folder: str) -> list[SavedReport]:
    """Every saved report, newest day first."""
    reports = []
    for stem, date in _stems(folder).items():
        snapshot = _read_snapshot(stem)
        reports += [
            SavedReport(f"{stem}.{kind}", date, kind, snapshot.project if snapshot else None)
            for kind in KINDS
            if os.path.isfile(f"{stem}.{kind}")
        ]
    return reports


def _stems(folder: str) -> dict[str, str]:
    """Each stem's path with its date, newest first."""
    reports = os.path.join(folder, "reports")
    try:
        names = os.listdir(reports)
    except OSError:
        return {}
    dates = {os.path.join(reports, match[0]): match[1] for match in map(_STEM.match, names) if match}
    return dict(sorted(dates.items(), reverse=True))


def _read_snapshot(stem: str) -> SavedSnapshot | None:
    try:
        document = read_document(f"{stem}.json")
        saved_at = datetime.fromisoformat(text_at(document, "saved_at"))
    except (UsageError, ValueError):
        return None
    # Not `text_at`: a path that isn't valid Unicode must still equal itself.
    return SavedSnapshot(str(document.get("project")), saved_at, object_at(document, "data"))


def _claim_stem(reports: str, date: str, project: str) -> str:
    """The stem that `project` has for the day, else the first that holds nobody's files."""
    for number in itertools.count(1):
        stem = os.path.join(reports, f"{date}-{_NAME}" + (f"-{number}" if number > 1 else ""))
        snapshot = _read_snapshot(stem)
        if snapshot and snapshot.project == project:
            break
        if not any(os.path.lexists(f"{stem}.{kind}") for kind in KINDS) and _create(f"{stem}.json"):
            break
    return stem


def _create(path: str) -> bool:
    """False when the file exists, so that two runs at once can't take the same stem."""
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with contextlib.suppress(FileExistsError), open(path, "xb"):
            return True
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    return False
