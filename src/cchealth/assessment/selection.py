"""From the named paths to collections, and the members of each that were asked about."""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from cchealth.assessment.collection import Collection, CollectionSetup
from cchealth.assessment.history import ScoreHistory
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.profile import load_profile
from cchealth.assessment.projection import RatedCollection
from cchealth.assessment.timeline import Timeline
from cchealth.checking.config_file import found_config
from cchealth.checking.run import locate_all
from cchealth.client.value import Client
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.folder_names import is_sample_folder
from cchealth.files.system import AnyPath, FileSystem, Kind, is_within
from cchealth.llm.questions import Verdict
from cchealth.loader.reader import Reader
from cchealth.loader.skills import SKILL_FILE
from cchealth.loader.survey import GivenPath, Target, survey
from cchealth.quality.substance.body import SortedBody
from cchealth.quality.substance.templates import Templates


class Group(NamedTuple):
    state: RatedCollection
    homes: list[str]
    """The members to assess. The others are there as their partners and siblings."""
    boundary: str

    @property
    def collection(self) -> Collection:
        return self.state.collection

    @property
    def members(self) -> list[CollectionMember]:
        return [self.collection.members[home] for home in self.homes]


class Selection:
    """Git and the history are each read once a repository."""

    def __init__(
        self, paths: Iterable[AnyPath], client: Client, profile: AnyPath | None, as_of: date | str | None
    ) -> None:
        self.client, self.profile = client, load_profile(os.fspath(profile)) if profile else None
        self.as_of = _day_of(as_of)
        self.named = [os.fspath(path) for path in paths] or ["."]
        self.given_paths = [_widened(given) for given in locate_all(self.named)]
        self.config = found_config(self.given_paths)[0]
        boundaries = dict.fromkeys(given.boundary for given in self.given_paths)
        self.timelines = {boundary: Timeline(boundary, self.as_of) for boundary in boundaries}
        self.histories = {boundary: ScoreHistory(boundary, self.as_of) for boundary in boundaries}
        self.verdicts: dict[str, dict[str, Verdict]] = {}
        self._unread: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        notes = [timeline.note for timeline in self.timelines.values() if timeline.note]
        notes += [note for history in self.histories.values() for note in history.notes]
        return notes + [f"{path} was not assessed. {reason}" for path, reason in self._unread.items()]

    def current(self, view: Callable[[str], FileSystem] = Disk) -> list[Group]:
        """Raises `UsageError` if there is no skill."""
        if not (groups := self.groups(view)):
            reasons = "".join(f" {path}: {reason}" for path, reason in self._unread.items())
            raise UsageError(f"Found no skill to assess in {', '.join(self.named)}.{reasons}")
        return groups

    def groups(self, view: Callable[[str], FileSystem], like: Iterable[Group] = ()) -> list[Group]:
        """A collection that is among `like` keeps the profile that it has there."""
        profiles = {group.collection.key: group.collection.profile for group in like}
        views = {boundary: view(boundary) for boundary in self.timelines}
        groups: dict[object, Group] = {}
        seen: set[str] = set()

        @cache
        def templates() -> Templates:
            members = (member for group in groups.values() for member in group.collection.members.values())
            return Templates(map(_sorted_body, members))

        for given in self.given_paths:
            files = views[given.boundary]
            found = survey(Reader(files, self.client), given, self.config.excludes)
            for target in self._with_skills(found.targets, given, files):
                if (key := target[:2]) not in groups:
                    timeline, profile = self.timelines[given.boundary], profiles.get(key, self.profile)
                    setup = CollectionSetup(
                        target, found.neighbours, self.config.options, timeline, self.verdicts, templates
                    )
                    groups[key] = Group(
                        RatedCollection(Collection(setup, Reader(files, self.client), profile)),
                        [],
                        given.boundary,
                    )
                groups[key].homes.extend(self._wanted(groups[key].collection, given, seen))
        return [group for group in groups.values() if group.homes]

    def _with_skills(
        self, targets: Iterable[Target], given: GivenPath, files: FileSystem
    ) -> Iterator[Target]:
        for target in targets:
            if target.failure:
                self._unread[target.root] = target.failure.reason
            elif target.kind == "skills" and not is_within(target.root, given.focus):
                siblings = filter(
                    lambda path: not self.config.excludes(path), _skill_folders(files, target.root)
                )
                yield target._replace(paths=tuple(sorted({*target.paths, *siblings})))
            elif target.kind in ("skills", "plugin", "project"):
                yield target

    def _wanted(self, collection: Collection, given: GivenPath, seen: set[str]) -> Iterator[str]:
        for skip in collection.inventory.other_skips:
            if skip.kind == "skill" and is_within(skip.path, given.focus):
                self._unread[skip.path] = skip.reason
        for home, member in collection.members.items():
            real = collection.files.real(member.path)
            is_named = is_within(member.path, given.focus) or is_within(given.focus, home)
            if is_named and real not in seen and not self.config.excludes(member.path):
                seen.add(real)
                yield home


def _sorted_body(member: CollectionMember) -> SortedBody:
    body = member.sorted_body
    member.forget()
    return body


def _widened(given: GivenPath) -> GivenPath:
    """Outside a repository, a lone skill folder is still seen among the skills beside it."""
    disk, parent = Disk(), os.path.dirname(given.boundary)
    entries = disk.entries(given.boundary)
    is_lone = SKILL_FILE in entries and not entries.keys() & {".git", ".claude-plugin"}
    has_company = is_lone and (len(_skill_folders(disk, parent)) > 1 or "_common" in disk.entries(parent))
    return given._replace(boundary=parent) if has_company else given


def _skill_folders(files: FileSystem, parent: str) -> list[str]:
    names = (name for name, kind in files.entries(parent).items() if kind is Kind.FOLDER)
    folders = (os.path.join(parent, name) for name in names if name[0] != "." and not is_sample_folder(name))
    return [folder for folder in folders if SKILL_FILE in files.entries(folder)]


def _day_of(given: date | str | None) -> date:
    """Today, if none is given."""
    try:
        day = date.fromisoformat(
            given if given and isinstance(given, str) else str(given or date.today())[:10]
        )
    except ValueError:
        day = date.min
    if not date(1970, 1, 1) <= day < date(9999, 1, 1):
        raise UsageError(f"`{given}` is not a date. Write it as 2026-03-31.")
    return day
