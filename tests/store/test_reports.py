import json
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from cchealth.errors import UsageError
from cchealth.store.reports import list_reports, previous_snapshot, save_report
from cchealth.store.sidecar import latest_publication, record_publication

URL = "https://claude.ai/artifact/1"


def on(day):
    return datetime(2026, 3, day, 12, tzinfo=UTC)


def save(folder, project="/a", kind="html", day=1):
    return save_report(str(folder), kind, project, project=project, snapshot={"day": day}, now=on(day))


def test_each_project_keeps_its_own_reports_of_a_day(tmp_path):
    paths = [save(tmp_path), save(tmp_path, "/b"), save(tmp_path), save(tmp_path, "/b", "artifact.html")]
    endings = [os.path.basename(path).removeprefix("2026-03-01-context-health-visual") for path in paths]
    assert endings == [".html", "-2.html", ".html", "-2.artifact.html"]
    assert [Path(path).read_text(encoding="utf-8") for path in paths] == ["/a", "/b", "/a", "/b"]


def test_a_report_whose_owner_is_unknown_is_kept(tmp_path):
    first = save(tmp_path)
    Path(first).with_suffix(".json").unlink()
    second = save(tmp_path, "/b")
    assert {(r.path, r.project) for r in list_reports(str(tmp_path))} == {(first, None), (second, "/b")}


def test_the_previous_snapshot_is_the_projects_newest_readable_one(tmp_path):
    assert previous_snapshot(str(tmp_path), "/a") is None
    save(tmp_path, day=1), save(tmp_path, day=2), save(tmp_path, "/b", day=4)
    Path(save(tmp_path, day=3)).with_suffix(".json").write_text("{", encoding="utf-8")
    assert previous_snapshot(str(tmp_path), "/a")[:3] == ("/a", on(2), {"day": 2})
    assert [report.date[-1] for report in list_reports(str(tmp_path))] == ["4", "3", "2", "1"]


def test_a_project_path_that_is_not_unicode(tmp_path):
    assert save(tmp_path, "/caf\udce9") == save(tmp_path, "/caf\udce9")


def test_an_unwritable_folder_is_named(tmp_path):
    (tmp_path / "reports").touch()
    with pytest.raises(UsageError, match="cannot write"):
        save(tmp_path)


def test_the_projects_newest_publication_is_found_on_a_later_day(tmp_path):
    for day, project in ((1, "/a"), (2, "/a"), (3, "/b")):
        report = save(tmp_path, project, "artifact.html", day)
        record_publication(report, url=URL, title=f"Day {day}", favicon="🩺", now=on(day))
    save(tmp_path, day=4)
    assert latest_publication(str(tmp_path), "/a").title == "Day 2"
    assert latest_publication(str(tmp_path), "/c") is None
    record_publication(report, url=URL, title=None, favicon=None, now=on(5))
    assert json.loads(Path(f"{report}.artifact.json").read_text(encoding="utf-8")) == {
        "version": 1,
        "url": URL,
        "title": "Day 3",
        "favicon": "🩺",
        "published_at": "2026-03-05T12:00:00+00:00",
    }


def test_a_publication_needs_a_report_and_an_address(tmp_path):
    with pytest.raises(UsageError, match="no report"):
        record_publication(str(tmp_path / "gone"), url=URL, title="t", favicon="f", now=on(1))
    with pytest.raises(UsageError, match="https://"):
        record_publication(save(tmp_path), url="nowhere", title="t", favicon="f", now=on(1))
