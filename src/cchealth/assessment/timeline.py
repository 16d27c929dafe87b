"""When files changed: from one `git log` for a whole repository, or else from modification times."""

import os
from datetime import date
from typing import NamedTuple

from cchealth.analysis.mentions import file_mentions
from cchealth.assessment.member import CollectionMember
from cchealth.errors import UsageError
from cchealth.files.system import Unreadable, lineage

_LOG = (
    "log",
    "--format=%x00%x01%H %cs %D",
    "--decorate=short",
    "--name-only",
    "--no-renames",
    "--root",
    "-z",
)
_WITHOUT_GIT = "File modification times stand in for commit dates."
_SHALLOW = (
    "{} is a shallow clone, so changes before its oldest commit have no date and earn no points for "
    "recency. Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`."
)


class Commit(NamedTuple):
    day: date
    age: int
    """Its position in the log: 0 for the newest."""
    is_cut: bool
    """The oldest commit of a shallow clone, which seems to add every file."""


class LastChange(NamedTuple):
    day: date | None
    source: str


class Timeline:
    """Commits after `as_of` are left out."""

    def __init__(self, folder: str, as_of: date) -> None:
        self.as_of = as_of
        self.head: str | None = None
        self.note: str | None = None
        self._ages: dict[str, int] = {}
        self._commits: dict[str, list[Commit]] = {}
        self._last: dict[str, LastChange] = {}
        top = next((path for path in lineage(folder) if os.path.exists(os.path.join(path, ".git"))), None)
        if not top:
            self.note = f"{folder} is not in a git repository. {_WITHOUT_GIT}"
            return
        from cchealth.files.git import git

        try:
            self._read(top, os.fsdecode(git(top, *_LOG)))
        except UsageError as error:
            self.note = f"{str(error).rstrip('.')}. {_WITHOUT_GIT}"

    def commits(self, path: str) -> list[Commit]:
        """Those that changed a file, or anything in a folder, in the order of the log."""
        return [commit for commit in self._commits.get(path, ()) if commit.day <= self.as_of]

    def is_tracked(self, path: str) -> bool:
        return path in self._commits

    def age_of(self, commit_id: str | None) -> int | None:
        return self._ages.get(commit_id or "")

    def last_change(self, member: CollectionMember) -> LastChange:
        """Of SKILL.md and the files that it uses. The first answer stands, so no edit can earn by it."""
        if member.home not in self._last:
            self._last[member.home] = self._last_change(member)
        return self._last[member.home]

    def _last_change(self, member: CollectionMember) -> LastChange:
        files = member.context.files
        used = [each.path for each in file_mentions(member.skill, member.context) if each.exists]
        used = [path for path in used if path.startswith(member.home + os.sep) and files.is_file(path)]
        home = files.real(member.home) + os.sep
        paths = [path for path in map(files.real, (*used, *member.reach.references)) if path.startswith(home)]
        paths.append(files.real(member.path))
        if self.is_tracked(paths[-1]):
            commits = [commit for path in paths for commit in self.commits(path)]
            day = max((commit.day for commit in commits if not commit.is_cut), default=None)
            return LastChange(day, "git" if day or not commits else "shallow")
        try:
            day = date.fromtimestamp(max(files.details(path).modified for path in paths))
        except (Unreadable, OverflowError, OSError, ValueError):
            return LastChange(None, "modification time")
        return LastChange(min(day, self.as_of), "modification time")

    def _read(self, top: str, log: str) -> None:
        for age, record in enumerate(log.split("\0\x01")[1:]):
            heading, *names = record.split("\0")
            commit_id, day, decoration = heading.split(" ", 2)
            self.head = self.head or commit_id
            self._ages[commit_id] = age
            try:
                commit = Commit(date.fromisoformat(day), age, "grafted" in decoration.split(", "))
            except ValueError:
                continue
            if commit.is_cut:
                self.note = _SHALLOW.format(top)
            touched: set[str] = set()
            for name in names:
                name = name.removeprefix("\n")
                while name and name not in touched:
                    touched.add(name)
                    self._commits.setdefault(top + os.sep + name.replace("/", os.sep), []).append(commit)
                    name = name.rpartition("/")[0]
