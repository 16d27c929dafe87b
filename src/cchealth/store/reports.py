"""Saved reports and their snapshots, under `reports/` in the data folder.

A day's reports for one project share a stem, `<date>-context-health-visual`; a second project on that
day gets `-2`, and so on. `<stem>.json` is the snapshot, which also says whose the stem is.
Under `earlier` it keeps the last snapshot that differed, so that running again erases no change.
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
    earlier: "SavedSnapshot | None" = None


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
    last = previous_snapshot(folder, project, snapshot)
    stem = _claim_stem(os.path.join(folder, "reports"), f"{now:%Y-%m-%d}", project)
    document = {"project": project, "saved_at": now.astimezone(UTC).isoformat(), "data": snapshot}
    if last and last.data != snapshot:
        document["earlier"] = {"saved_at": last.saved_at.isoformat(), "data": last.data}
    write_document(f"{stem}.json", document)
    write_private(f"{stem}.{kind}", content)
    return f"{stem}.{kind}"


def previous_snapshot(
    folder: str, project: str, current: Mapping[str, object] | None = None
) -> SavedSnapshot | None:
    """The snapshot last saved for `project`, today's included. Damaged ones are passed over.

    Where that equals the `current` one, it is the last that differed, if there is any.
    """
    snapshots = filter(None, map(_read_snapshot, _stems(folder)))
    last = next((snapshot for snapshot in snapshots if snapshot.project == project), None)
    return last.earlier if last and last.earlier and last.data == current else last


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
    except UsageError:
        return None
    # Not `text_at`: a path that isn't valid Unicode must still equal itself.
    return _snapshot(str(document.get("project")), document)


def _snapshot(project: str, fields: dict[str, object]) -> SavedSnapshot | None:
    try:
        saved_at = datetime.fromisoformat(text_at(fields, "saved_at"))
    except ValueError:
        return None
    earlier = _snapshot(project, object_at(fields, "earlier") | {"earlier": None})
    return SavedSnapshot(project, saved_at, object_at(fields, "data"), earlier)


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
