"""Finds what is to be vetted, and the installed copy to compare it with."""

import os
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from cchealth.errors import UsageError
from cchealth.files.disk import Disk
from cchealth.files.overlay import Overlay
from cchealth.files.repository import find_repository
from cchealth.files.system import FileSystem, is_within
from cchealth.loader.installed import Plugins
from cchealth.loader.plugins import load_plugin
from cchealth.loader.reader import Reader
from cchealth.loader.survey import GivenPath, Target, survey
from cchealth.loader.trust import is_trusted
from cchealth.loader.versions import satisfies
from cchealth.model.inventory import Inventory
from cchealth.model.plugins import Entry, Marketplace, Plugin
from cchealth.model.session import Session
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.spelling import nearest
from cchealth.syntax.wording import named
from cchealth.vetting.clone import shown_address


class Copy(NamedTuple):
    """A plugin, a project or some loose components, and the files to read them from."""

    reader: Reader
    target: Target
    neighbours: Mapping[str, Entry] = MappingProxyType({})


def copies_in(reader: Reader, given: GivenPath) -> tuple[list[Copy], list[str]]:
    """What a tree holds, whatever its ignore files say, and the folders that were passed over."""
    files = reader.files
    paths = files.walk(given.anchor, lambda folder: os.path.basename(folder) not in (".git", "node_modules"))
    lists = {files.real(path): None for path in paths if os.path.basename(path) == ".gitignore"}
    found = survey(Reader(Overlay(files, lists), reader.client) if lists else reader, given)
    return [Copy(reader, target, found.neighbours) for target in found.targets], list(found.passed_over)


def elsewhere(entry: Entry) -> str:
    """How to vet a plugin that its marketplace only points to."""
    source = as_mapping(entry.fields.get("source"))
    kind, url = as_text(source.get("source")), as_text(source.get("repo") or source.get("url"))
    if kind not in ("github", "url", "git-subdir") or not url:
        way = "from a command that the marketplace runs" if kind == "command" else f"as `{kind or '?'}`"
        return f"It comes {way}, which `vet` doesn't fetch."
    url = url if ":" in url else f"https://github.com/{url}"
    ref = f"#{source['ref']}" if source.get("ref") else ""
    one = f" --plugin {entry.name}" if kind == "git-subdir" else ""
    pinned = " The marketplace pins one commit, which may be another." if source.get("sha") else ""
    return f"To fetch it, run `cchealth vet {shown_address(url + ref)}{one}`.{pinned}"


class Shelf:
    """The marketplaces and the installed plugins of this machine."""

    def __init__(self, reader: Reader, session: Session) -> None:
        launch, self.session = session.launch, session
        repository = find_repository(reader.files, launch.project)
        trusted = is_trusted(session.state, launch.project, repository)
        self.plugins = Plugins(Inventory(), reader, launch, session.settings, repository, trusted=trusted)

    def newest(self, identity: str) -> tuple[Copy, list[str]]:
        """The marketplace's copy of `name@marketplace`, or the installed one if no newer is at hand."""
        registry = self.plugins.registry
        name, _, market = registry.current_identity(identity).rpartition("@")
        marketplace = registry.marketplace(market)
        entries = marketplace.entries if isinstance(marketplace, Marketplace) else ()
        entry = next((each._replace(marketplace=market) for each in entries if each.name == name), None)
        installed = next((own for own in self._installed() if own.id == f"{name}@{market}"), None)
        if isinstance(marketplace, Marketplace) and entry and entry.folder:
            copy = self._copy(Disk(marketplace.root), entry.folder, entry)
            if copy.reader.files.is_folder(entry.folder) and not _is_older(copy, installed):
                return copy, []
        if installed:
            note = "This is the installed copy, as no newer one is on this machine."
            way = f" {elsewhere(entry)}" if entry and not entry.folder else ""
            return self._copy(Disk(installed.root), installed.root, installed.entry), [note + way]
        if entry:
            way = "Its folder is missing from the marketplace." if entry.folder else elsewhere(entry)
            raise UsageError(f"`{identity}` is not on this machine. {way}")
        if marketplace is None:
            known = f"Those here are {named(sorted(registry.known))}." if registry.known else "None is."
            raise UsageError(
                f"`{identity}` is no path, and no marketplace `{market}` has been added. {known} "
                "A git address needs no marketplace."
            )
        if not isinstance(marketplace, Marketplace):
            raise UsageError(f"The marketplace `{market}` can't be read. {marketplace.reason}")
        meant = named(nearest(name, [each.name for each in entries]), "or")
        raise UsageError(
            f"The marketplace `{market}` has no `{name}`." + f" Did you mean {meant}?" * bool(meant)
        )

    def earlier(self, plugin: Plugin) -> Copy | None:
        """The installed plugin that this one would update."""
        namesakes = [own for own in self._installed() if own.name == plugin.name]
        own = next((own for own in namesakes if own.id == plugin.id), namesakes[0] if namesakes else None)
        if not own or os.path.realpath(own.root) == os.path.realpath(plugin.root):
            return None
        return self._copy(Disk(own.root), own.root, own.entry)

    def _installed(self) -> Iterator[Plugin]:
        return (plugin for plugin in self.session.inventory.plugins if plugin.root)

    def _copy(self, files: FileSystem, root: str, entry: Entry | None) -> Copy:
        root = files.real(root) if is_within(files.real(root), files.boundary or root) else root
        return Copy(Reader(files, self.session.client), Target("plugin", root, (entry,) if entry else ()))


def _is_older(copy: Copy, installed: Plugin | None) -> bool:
    if not installed or not installed.version:
        return False
    version = load_plugin(copy.reader, copy.target.root, copy.target.entries[0]).plugins[0].version
    return bool(version) and satisfies(version or "", f"<{installed.version}")
