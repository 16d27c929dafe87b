"""`vet`: what a plugin costs and can do."""

import os
import re
from collections.abc import Iterable
from typing import Unpack

from cchealth.api.launch import ClientFlags, launch_of
from cchealth.checking.run import Progress, locate_all
from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.system import AnyPath, relative
from cchealth.loader.reader import Reader
from cchealth.loader.session import load_session
from cchealth.loader.survey import GivenPath
from cchealth.model.session import Machine, Session
from cchealth.syntax.secrets import mask
from cchealth.syntax.wording import named
from cchealth.vetting.clone import cloned, is_address, shown_address
from cchealth.vetting.copies import Copy, Shelf, copies_in
from cchealth.vetting.results import VettedPlugin, Vetting
from cchealth.vetting.run import unfetched, vetted


def vet(
    target: AnyPath,
    *,
    plugin: str | None = None,
    project: AnyPath | None = None,
    model: str | None = None,
    plugin_dirs: Iterable[AnyPath] = (),
    add_dirs: Iterable[AnyPath] = (),
    window_size: int | None = None,
    machine: Machine | None = None,
    progress: Progress | None = None,
    **flags: Unpack[ClientFlags],
) -> Vetting:
    """Say what the plugins at a path, a `name@marketplace` or a git address cost and can do. Nothing is run.

    `plugin` picks one of several. The cost is for a session in `project` on `machine`, where an installed
    plugin of the same name is compared. Only an address uses the network.
    Raises `UsageError` if the target can't be found or fetched, or holds nothing to vet.
    """
    launch = launch_of(project, model, plugin_dirs, add_dirs, window_size, machine, **flags)
    reader, text = Reader(Disk(), launch.client), os.fspath(target)
    session = load_session(reader, launch)
    job = _VetJob(session, Shelf(reader, session), plugin, progress)
    if is_address(text):
        with cloned(text) as clone:
            given = GivenPath(clone.root, clone.root, clone.root)
            result = job.tree(shown_address(text), Reader(clone.files, launch.client), given)
        return result._replace(
            commit=clone.commit, plugins=tuple(_from(clone.root, each) for each in result.plugins)
        )
    if re.fullmatch(r"[^@/\\]+@[^@/\\]+", text) and not os.path.lexists(text):
        copy, notes = job.shelf.newest(text)
        return job.result(text, [copy], notes)
    if re.fullmatch(r"[\w-][\w.-]*/[\w.-]+", text) and not os.path.lexists(text.partition("/")[0]):
        raise UsageError(
            f"{text} doesn't exist. A repository needs its whole address: https://github.com/{text}"
        )
    [given] = locate_all([text])
    return job.tree(text, Reader(Disk(given.boundary), launch.client), given)


class _VetJob:
    def __init__(self, session: Session, shelf: Shelf, only: str | None, progress: Progress | None) -> None:
        self.session, self.shelf, self.only, self.progress = session, shelf, only, progress

    def tree(self, target: str, reader: Reader, given: GivenPath) -> Vetting:
        copies, passed_over = copies_in(reader, given)
        folders = named(relative(path, given.anchor) for path in passed_over)
        return self.result(target, copies, [f"Not searched for more plugins: {folders}."] if folders else [])

    def result(self, target: str, copies: list[Copy], notes: list[str]) -> Vetting:
        plugins: list[VettedPlugin] = []
        listed_elsewhere: list[str] = []
        for done, copy in enumerate(copies, 1):
            if copy.target.kind == "marketplace":
                listed_elsewhere += unfetched(copy, self.only)
            else:
                plugins += vetted(copy, self.session, self.shelf, self.only)
            if self.progress:
                self.progress(done, len(copies))
        if not plugins:
            wanted = f"plugin `{self.only}`" if self.only else "plugin, skill, agent, command or project"
            raise UsageError(mask(" ".join([f"Found no {wanted} in `{target}`.", *listed_elsewhere])))
        plugins.sort(key=lambda each: (each.kind != "plugin", each.name, each.path))
        said = filter(None, (self.session.launch.client_note, *listed_elsewhere, *notes))
        return Vetting(target, None, tuple(plugins), tuple(map(mask, said)))


def _from(root: str, plugin: VettedPlugin) -> VettedPlugin:
    """The clone is gone by now, so its paths start at the repository."""
    update = plugin.update
    if update:
        update = update._replace(changed_files=tuple(relative(path, root) for path in update.changed_files))
    return plugin._replace(
        path=relative(plugin.path, root),
        capabilities=tuple(each._replace(path=relative(each.path, root)) for each in plugin.capabilities),
        findings=tuple(each._replace(path=relative(each.path, root)) for each in plugin.findings),
        update=update,
    )
