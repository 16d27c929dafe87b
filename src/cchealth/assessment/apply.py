"""Makes automatic proposals on disk, checks and rescores, and takes back what made things worse."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Collection as Many
from collections.abc import Iterable, Sequence

from cchealth.assessment.projection import RatedCollection, Round, projected, touched
from cchealth.assessment.proposals import automatic_id
from cchealth.assessment.results import Application
from cchealth.assessment.run import automatic
from cchealth.assessment.scope import Group
from cchealth.changes.commit import commit, content_of, is_read_only
from cchealth.changes.edit import EditError
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.overlay import Changes, Content, File
from cchealth.files.snapshot import Snapshot
from cchealth.files.system import FileSystem, Kind
from cchealth.rules.findings import Severity
from cchealth.syntax.spelling import nearest


def apply(groups: Sequence[Group], ids: Many[str]) -> list[Application]:
    """No ids means every automatic proposal. A skill's name stands for all of its own."""
    offers = [_offers(group) for group in groups]
    known = {name for offer in offers for names in offer.values() for name in names}
    for wanted in ids:
        if wanted not in known:
            meant = nearest(wanted, [name for name in known if "/" in name])
            hint = (
                f"Did you mean `{meant[0]}`?" if meant else "`cchealth assess -v` marks those that there are."
            )
            raise UsageError(f"No automatic proposal is called `{wanted}`, so nothing was changed. {hint}")
    applications = []
    for group, offer in zip(groups, offers, strict=True):
        chosen: dict[str, list[str]] = {}
        for (remedy, home), names in offer.items():
            if not ids or any(name in ids for name in names):
                chosen.setdefault(remedy, []).append(home)
        applications += _Run(group, chosen).applications() if chosen else []
    return sorted(applications, key=lambda application: application.path)


def _offers(group: Group) -> dict[tuple[str, str], tuple[str, str]]:
    members = group.state.collection.members
    return {
        (remedy, home): (automatic_id(members[home], remedy), members[home].name)
        for remedy, homes in automatic(group).chosen.items()
        for home in homes
    }


class _Run:
    def __init__(self, group: Group, chosen: dict[str, list[str]]) -> None:
        self.group, self.chosen, self.state = group, chosen, group.state
        self.applied: dict[str, list[str]] = {}
        self.undone: dict[str, dict[str, str]] = {}

    def applications(self) -> list[Application]:
        # The disk is read lazily, so all that describes the past is worked out before the first write.
        expected, affected = projected(self.state, self.chosen)
        before, projections = self.state.ratings(affected), expected.ratings(affected)
        for remedy, homes in self.chosen.items():
            self._round(remedy, homes)
        members = self.state.collection.members
        return [
            Application(
                members[home].name,
                members[home].path,
                before[home].score,
                projections[home].score,
                rating.score,
                tuple(self.applied.get(home, ())),
                self.undone.get(home, {}),
            )
            for home, rating in self.state.ratings(affected).items()
        ]

    def _round(self, remedy: str, homes: list[str]) -> None:
        while homes:
            made = self.state.round(remedy, homes)
            failures = self._unwritable(made) or self._try(made)
            members = self.state.collection.members
            for home, reason in failures.items():
                self.undone.setdefault(home, {})[automatic_id(members[home], remedy)] = reason
            for home in () if failures else made.paths:
                self.applied.setdefault(home, []).append(automatic_id(members[home], remedy))
            homes = [home for home in made.paths if home not in failures] if failures else []

    def _unwritable(self, made: Round) -> dict[str, str]:
        return {
            home: f"{os.path.basename(path)} is read-only."
            for home, paths in made.paths.items()
            for path in paths
            if is_read_only(path)
        }

    def _try(self, made: Round) -> dict[str, str]:
        """Writes the round. If part of it fails or does harm, takes all back and says whose edit that was."""
        state, files = self.state, self.state.collection.files
        assert isinstance(files, Snapshot)
        homes = touched(state, made.paths)
        scores, faults = state.ratings(homes), _faults(state, homes)
        originals: Changes = {
            path: File(files.read(path), *files.details(path)[1:]) if files.is_file(path) else None
            for path in made.changes
        }
        try:
            self._write(made.changes, files)
            after = RatedCollection(state.collection.changed(files.after(made.changes), made.changes))
            rescored, remaining = after.ratings(homes), _faults(after, homes)
            harm = {}
            for home in homes:
                if home not in rescored or rescored[home].score < scores[home].score:
                    harm[home] = "It lowered the score."
                elif added := remaining[home] - faults[home]:
                    harm[home] = f"`check` then found `{min(added)}`."
            failures = {
                home: harm[hurt]
                for home, paths in made.paths.items()
                for hurt in touched(state, {home: paths}) & harm.keys()
            }
        except EditError as error:
            failures = dict.fromkeys(made.paths, f"{error}.")
        except BaseException:
            self._restore(originals, made.changes)
            raise
        if failures:
            self._restore(originals, made.changes)
        else:
            self.state = after
        return failures

    def _restore(self, originals: Changes, made: Changes) -> None:
        """Only what this run wrote is taken back, never what someone else has saved since."""
        disk = Disk(self.group.boundary)
        differing = {
            path: file
            for path, file in originals.items()
            if content_of(disk, path) == _bytes_of(made[path]) != _bytes_of(file)
        }
        try:
            self._write(differing, disk)
        except EditError as error:
            raise UsageError(f"An edit couldn't be taken back: {error}.") from error

    def _write(self, changes: Changes, before: FileSystem) -> None:
        """Outside git a file's time is the evidence of recency, and a mechanical edit must not renew it."""
        commit(changes, before)
        for path, file in changes.items():
            if (
                isinstance(file, File)
                and file.modified
                and not self.state.collection.timeline.is_tracked(path)
            ):
                with contextlib.suppress(OSError):
                    os.utime(path, (file.modified, file.modified))


def _bytes_of(content: Content) -> bytes | Kind:
    return content.data if isinstance(content, File) else Kind.MISSING


def _faults(state: RatedCollection, homes: Iterable[str]) -> dict[str, Counter[str]]:
    """The errors and warnings of `check`, by rule."""
    members = state.collection.members
    found = state.collection.check([members[home] for home in homes if home in members])
    return {
        home: Counter(each.rule for each in findings if each.severity is not Severity.INFO)
        for home, findings in found.items()
    }
