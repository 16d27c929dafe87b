"""The history of scores, `.cchealth/history.jsonl`: one line a skill a run, only ever appended to."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from cchealth.assessment.results import SkillAssessment, TrendPoint
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.saved_text import json_object, text_at
from cchealth.files.system import Kind, Unreadable, relative
from cchealth.syntax.wording import listed

VERSION = 1
RUBRIC_REVISION = 3
"""Raised whenever the same files would score differently. A record without one is of the first."""
_OPENING = '{"version"'
_CONFLICT_MARKS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
_APPEND = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_ABANDONED_SECONDS = 10.0


class Record(NamedTuple):
    day: date
    score: float
    commit: str | None
    rubric: object = RUBRIC_REVISION


class ScoreHistory:
    def __init__(self, root: str, as_of: date) -> None:
        """`notes` says what couldn't be read. Records after `as_of` are left out."""
        self.root, self.as_of = root, as_of
        self.path = os.path.join(root, ".cchealth", "history.jsonl")
        self.notes: list[str] = []
        self._records: dict[str, list[Record]] = {}
        try:
            self._read(Disk(root).read(self.path, STATE_FILE_BYTES).decode("utf-8-sig", "replace"))
        except Unreadable as error:
            if error.kind is not Kind.MISSING:
                self.notes.append(f"{self.path} is {error.kind}, so there is no history to go by.")

    def of(self, skill_path: str) -> list[Record]:
        """Oldest first."""
        records = self._records.get(relative(skill_path, self.root), ())
        return sorted(
            (record for record in records if record.day <= self.as_of), key=lambda record: record.day
        )

    def trend(self, skill_path: str) -> tuple[TrendPoint, ...]:
        """The last score of each day."""
        scores = {record.day.isoformat(): record.score for record in self.of(skill_path)}
        return tuple(TrendPoint(day, score) for day, score in scores.items())

    @property
    def started(self) -> date | None:
        return min((record.day for records in self._records.values() for record in records), default=None)

    def append(self, skills: Sequence[SkillAssessment], commit: str | None) -> None:
        run = os.urandom(4).hex()
        lines = []
        for skill in skills:
            key = relative(skill.path, self.root)
            fields = {"version": VERSION, "date": self.as_of.isoformat(), "run": run, "commit": commit}
            fields |= {"name": skill.name, "path": key, "profile": skill.profile, "rubric": RUBRIC_REVISION}
            lines.append(
                json.dumps({**fields, "score": skill.score, "grade": skill.grade, **skill.breakdown})
            )
            self._records.setdefault(key, []).append(Record(self.as_of, skill.score, commit))
        if (kind := Disk(self.root).kind(self.path)) not in (Kind.FILE, Kind.MISSING):
            raise UsageError(f"Can't record in {self.path}: it is {kind}.")
        try:
            _append(self.path, "".join(f"{line}\n" for line in lines).encode("ascii"))
        except OSError as error:
            raise UsageError(f"Can't record in {self.path}: {error.strerror}.") from error

    def _read(self, text: str) -> None:
        faults: dict[str, list[int]] = {"conflict": [], "newer": [], "damaged": []}
        seen = set()
        for number, line in enumerate(text.split("\n"), 1):
            # A merge can repeat a line. Two runs never write the same one, as each has its own id.
            if not (line := line.strip()) or line in seen:
                continue
            if line.startswith(_CONFLICT_MARKS):
                faults["conflict"].append(number)
            elif fault := self._add(line):
                faults[fault].append(number)
                for rest in line.split(_OPENING)[1:]:
                    self._add(_OPENING + rest)
            else:
                seen.add(line)
        advice = {
            "conflict": "marks of a merge conflict. The entries of both sides count; delete only the marks",
            "newer": "entries from a newer cchealth, which are kept but not read. Upgrade to read them",
            "damaged": "cut off or damaged, so skipped and left in place. The other entries count",
        }
        for fault, numbers in faults.items():
            if numbers:
                lines = f"{'lines' if len(numbers) > 1 else 'line'} {listed(map(str, numbers))}"
                self.notes.append(f"{self.path}, {lines}: {advice[fault]}.")

    def _add(self, line: str) -> str | None:
        """Returns the fault, if the line has one."""
        fields = json_object(line) or {}
        version, score, key = fields.get("version"), fields.get("score"), text_at(fields, "path")
        if version != VERSION:
            return "newer" if isinstance(version, int) and version > VERSION else "damaged"
        try:
            day = date.fromisoformat(text_at(fields, "date"))
        except ValueError:
            return "damaged"
        if not key or not isinstance(score, int | float) or not 0 <= score <= 100:
            return "damaged"
        record = Record(day, float(score), text_at(fields, "commit") or None, fields.get("rubric", 1))
        self._records.setdefault(key, []).append(record)
        return None


def _append(path: str, data: bytes) -> None:
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    with _locked(path + ".lock"), open(os.open(path, _APPEND, 0o666), "r+b", buffering=0) as stream:
        if size := stream.seek(0, os.SEEK_END):
            # A line that was cut off must not swallow the next.
            stream.seek(size - 1)
            data = data if stream.read(1) == b"\n" else b"\n" + data
        while data:
            data = data[stream.write(data) :]
        os.fsync(stream.fileno())
    with (
        contextlib.suppress(OSError),
        open(os.open(os.path.join(folder, ".gitattributes"), _CREATE, 0o666), "wb") as out,
    ):
        out.write(b"history.jsonl merge=union\n")


@contextlib.contextmanager
def _locked(lock: str) -> Iterator[None]:
    """A file made exclusively, which works on every system. Appends alone aren't atomic on Windows or NFS."""
    holder, since = None, time.monotonic()
    while True:
        try:
            os.close(os.open(lock, _CREATE, 0o666))
            break
        except FileExistsError:
            with contextlib.suppress(FileNotFoundError):
                facts = os.lstat(lock)
                current = facts.st_ino, facts.st_mtime_ns
                if current != holder:
                    holder, since = current, time.monotonic()
                if max(time.monotonic() - since, time.time() - facts.st_mtime) > _ABANDONED_SECONDS:
                    os.unlink(lock)
        except PermissionError:
            # Windows answers so while the last holder's file is still being deleted.
            if os.name != "nt" or time.monotonic() - since > _ABANDONED_SECONDS:
                raise
        time.sleep(0.01)
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            os.unlink(lock)


def mean_trend(skills: Sequence[SkillAssessment]) -> tuple[TrendPoint, ...]:
    """A skill keeps its last recorded score on days when only others were recorded."""
    by_day: dict[str, dict[str, float]] = {}
    for skill in skills:
        for day, score in skill.trend:
            by_day.setdefault(day, {})[skill.path] = score
    latest: dict[str, float] = {}
    readings = []
    for day in sorted(by_day):
        latest |= by_day[day]
        readings.append(TrendPoint(day, round(sum(latest.values()) / len(latest), 1)))
    return tuple(readings)
