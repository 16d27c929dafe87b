"""Which projects the user works in, and what was used in each, and how lately."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from cchealth.environment.evidence.transcripts import Visit
from cchealth.environment.facts import Facts
from cchealth.environment.usage import ENOUGH_TRANSCRIPTS, agent_key
from cchealth.files.repository import find_repository
from cchealth.files.system import lineage
from cchealth.loader.memory import project_data_folder
from cchealth.loader.settings import shared_local_folder
from cchealth.model.components import server_key
from cchealth.model.session import Launch
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.wording import counted

DAY = 86_400
ENOUGH_DAYS = 7
# How many days the last use counts for, after one use, two, three, and more.
_DAYS_IN_USE = (60, 90, 105, 120)

Name = tuple[str, str]
"""A kind (`skill`, `agent` or `server`), and a name as `History.use_of` takes it."""


class Project(NamedTuple):
    """A folder that sessions start in. The folders and worktrees of one repository have one `root`."""

    launch: Launch
    root: str
    sent_by_name: frozenset[str]
    """The skills that its newest session was sent without their description."""

    @property
    def folder(self) -> str:
        return self.launch.project

    @property
    def name(self) -> str:
        return os.path.basename(self.root) or self.root

    @property
    def local_settings(self) -> str:
        return os.path.join(self.root, ".claude", "settings.local.json")


class Use(NamedTuple):
    times: int = 0
    last: float = 0
    roots: frozenset[str | None] = frozenset()
    """The projects that it was used in. None stands for one that is unknown, or gone."""

    def plus(self, other: "Use") -> "Use":
        return Use(self.times + other.times, max(self.last, other.last), self.roots | other.roots)


class History:
    """Ages count from the last day of work, so that a long holiday makes nothing unused."""

    def __init__(self, facts: Facts) -> None:
        self._facts, launch = facts, facts.session.launch
        visits = facts.usage.transcripts.visits
        known = (launch.project, *as_mapping(facts.session.state.get("projects")))
        self._by_slug = {self._slug(folder): folder for folder in known[::-1]}
        by_folder: dict[str | None, list[Visit]] = {launch.project: []}
        for visit in visits:
            by_folder.setdefault(self._folder_of(visit), []).append(visit)
        projects = {folder: self._project(folder, own) for folder, own in by_folder.items() if folder}
        self.projects = list(projects.values())
        """This one first."""
        self.here = self.projects[0]
        self._visits: dict[str | None, list[Visit]] = {}
        for folder, own in by_folder.items():
            self._visits.setdefault(projects[folder].root if folder else None, []).extend(own)

        self._uses = self._gathered()
        moments = [*map(_began, visits), *(use.last for use in self._uses.values())]
        self.today = min(max(moments, default=launch.machine.now), launch.machine.now)
        self.is_enough = _is_enough(visits)
        """Whether an agent or a server with no use can be called unused."""
        self.covers_skills = self.is_enough or facts.usage.counter_suffices
        self.covers_here = self.covers([self.here])
        self.first_written = min((visit.modified for visit in visits), default=0)

    def __str__(self) -> str:
        """To follow the word "in"."""
        visits = self._facts.usage.transcripts.visits
        if not self.is_enough and self.covers_skills:
            return counted(self._facts.usage.counted_uses, "recorded skill use")
        sessions = counted(sum(visit.is_session for visit in visits), "session")
        return f"{sessions} over {counted(_days(visits), 'day')}" if visits else sessions

    def covers(self, projects: Iterable[Project]) -> bool:
        """Whether these together were worked in enough to call something unused there."""
        roots = {project.root for project in projects}
        return _is_enough([visit for root in roots for visit in self._visits[root]])

    def use_of(self, names: Iterable[Name]) -> Use:
        total = Use()
        for name in {_key(*name) for name in names}:
            total = total.plus(self._uses.get(name, Use()))
        return total

    def names_of_plugin(self, plugin: str) -> list[Name]:
        """All that was used under its name, also what an update has since renamed."""
        starts = {"skill": f"{plugin}:", "agent": agent_key(f"{plugin}:")}
        return [(kind, name) for kind, name in self._uses if name.startswith(starts.get(kind, "\0"))]

    def is_current(self, use: Use) -> bool:
        """A use without a date counts as today's."""
        days = _DAYS_IN_USE[min(use.times, len(_DAYS_IN_USE)) - 1]
        return bool(use.times) and (not use.last or self.today - use.last <= days * DAY)

    def told(self, use: Use, where: str = "") -> str:
        if not use.times:
            return f"No use in {self}."
        times = "once" if use.times == 1 else f"{use.times:,} times"
        last = f", last on {datetime.fromtimestamp(use.last, UTC).date()}" if use.last else ""
        return f"Used {times}{where}{last}."

    def _gathered(self) -> dict[Name, Use]:
        usage, uses = self._facts.usage, dict[Name, Use]()
        for root, visits in self._visits.items():
            for visit in visits:
                for call, when in visit.used.items():
                    seen = Use(0, when.timestamp() if when else visit.modified, frozenset([root]))
                    key = _key_of_call(*call)
                    uses[key] = uses.get(key, Use()).plus(seen)
        for kind, name in uses:
            times = usage.of_agent(name) if kind == "agent" else usage.of_server(name) * (kind == "server")
            uses[kind, name] = uses[kind, name]._replace(times=max(times, 1))
        for name in usage.skill_names:
            seen, counter = uses.get(("skill", name), Use()), usage.of_skill(name)
            last = counter.moment.timestamp() if counter.moment else seen.last
            # The counter outlives the transcripts, but doesn't say where.
            is_unseen = not seen.roots or last > seen.last + DAY
            uses["skill", name] = Use(counter.total, last, seen.roots | {None} if is_unseen else seen.roots)
        return {name: use for name, use in uses.items() if use.times}

    def _slug(self, folder: str) -> str:
        launch = self._facts.session.launch
        return os.path.basename(project_data_folder(launch.machine, folder, launch.client))

    def _folder_of(self, visit: Visit) -> str | None:
        """A subagent may begin below its session's folder. A removed worktree counts for its repository."""
        files = self._facts.reader.files
        above = lineage(visit.cwd) if os.path.isabs(visit.cwd) else ()
        named = next((folder for folder in above if self._slug(folder) == visit.folder), None)
        folder = named or self._by_slug.get(visit.folder) or visit.cwd
        if not os.path.isabs(folder):
            return None
        if files.is_folder(folder):
            return files.real(folder)
        return shared_local_folder(self._facts.session.launch, find_repository(files, folder))

    def _project(self, folder: str, visits: list[Visit]) -> Project:
        launch = self._facts.session.launch
        if folder == launch.project:
            last = self._facts.usage.transcripts.newest
        else:
            last = max(visits, key=lambda visit: (visit.is_session, visit.modified)).last_session()
            launch = launch._replace(project=folder, plugin_dirs=(), add_dirs=())
            launch = launch._replace(last_model=last.model) if last else launch
        root = shared_local_folder(launch, find_repository(self._facts.reader.files, folder)) or folder
        listing = (last and last.listing) or {}
        return Project(launch, root, frozenset(name for name, whole in listing.items() if not whole))


def _key(kind: str, name: str) -> Name:
    """Tool names end a server's name at its first double underscore."""
    spelled = {"agent": agent_key(name), "server": server_key(name).split("__")[0]}
    return kind, spelled.get(kind, name)


def _key_of_call(kind: str, name: str) -> Name:
    """A server's prompt is typed as a command."""
    if kind == "skill" and name.startswith("mcp__"):
        return _key("server", name.removeprefix("mcp__"))
    if kind == "skill" and name.endswith(" (MCP)"):
        return _key("server", name.rpartition(":")[0])
    return _key(kind, name)


def _began(visit: Visit) -> float:
    return visit.began.timestamp() if visit.began else visit.modified


def _days(visits: list[Visit]) -> int:
    moments = [*map(_began, visits), *(at.timestamp() for v in visits for at in v.used.values() if at)]
    return round((max(moments) - min(moments)) / DAY) + 1


def _is_enough(visits: list[Visit]) -> bool:
    return sum(visit.is_session for visit in visits) >= ENOUGH_TRANSCRIPTS and _days(visits) >= ENOUGH_DAYS
