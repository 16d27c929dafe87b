"""One plugin folder to its components."""

import os
from collections.abc import Callable, Iterator

from cchealth.files.system import Kind, is_within
from cchealth.loader.agents import add_agent, add_agents_folder
from cchealth.loader.containment import containing
from cchealth.loader.folders import unfollowed_link
from cchealth.loader.hooks import add_frontmatter_hooks
from cchealth.loader.manifest import LOST, Declared, Manifest
from cchealth.loader.mcp import add_server_file, add_servers
from cchealth.loader.output_styles import add_style, add_styles_folder
from cchealth.loader.parts import main_agent_of, plugin_parts
from cchealth.loader.plugin_hooks import add_plugin_hooks
from cchealth.loader.precedence import settle_plugin
from cchealth.loader.reader import Reader, obstructed
from cchealth.loader.skills import (
    SKILL_FILE,
    add_commands_folder,
    add_skill,
    add_skills_folder,
    plugin_safe,
    skill_from,
)
from cchealth.loader.strays import add_plugin_strays
from cchealth.loader.workflows import add_workflow, add_workflows_folder
from cchealth.model.arguments import Arguments
from cchealth.model.components import Origin, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.kinds import COMPONENT_KINDS
from cchealth.model.plugins import Entry, Part, Plugin
from cchealth.model.skips import Cause, Skip, failure
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.source import Place, Source, spelled
from cchealth.syntax.wording import tallied


def load_plugin(reader: Reader, root: str, entry: Entry | None = None, via: str = "inline") -> Inventory:
    """An inventory with one plugin. One that doesn't load still lists what it holds, marked as lost."""
    try:
        loader = _PluginLoader(reader, root, entry)
    except Exception as error:
        found, name = Inventory(), entry.name if entry else os.path.basename(root)
        skip = failure(root, "Loading", error)
        found.plugins.append(Plugin(name, _identity(name, entry, via), root, entry=entry, skip=skip))
        return found
    return loader.load(via)


def _identity(name: str, entry: Entry | None, via: str) -> str:
    return f"{entry.name}@{entry.marketplace}" if entry else f"{name}@{via}"


class _PluginLoader:
    def __init__(self, reader: Reader, root: str, entry: Entry | None) -> None:
        self.reader, self.files, self.root, self.entry = reader, reader.files, root, entry
        self.manifest = Manifest(reader, root, entry)
        self.origin = Origin(Scope.PLUGIN, root, self.manifest.name)
        self.found = Inventory()
        self.fatal = list(self.manifest.flaws)

    def load(self, via: str) -> Inventory:
        found, manifest = self.found, self.manifest
        parts: tuple[Part, ...] = ()
        main_agent = None
        with containing(found, self.root):
            self._add_commands()
            self._add_skills()
            self._add_agents()
            self._add_workflows()
            self._add_styles()
            self._add_hooks()
            self._add_servers()
            add_plugin_strays(found, self.reader, self.origin)
            settle_plugin(found, self.files)
            add_frontmatter_hooks(found, self.reader.client)
            parts = tuple(plugin_parts(found, self.reader, manifest))
            main_agent = main_agent_of(found, self.reader, manifest)
        version = manifest.own.get("version") or (self.entry and self.entry.fields.get("version"))
        plugin = Plugin(
            name=manifest.name,
            id=_identity(manifest.name, self.entry, via),
            root=self.root,
            version=as_text(version) or None,
            manifest=manifest.document,
            fields=manifest.fields,
            entry=self.entry,
            parts=parts,
            main_agent=main_agent,
        )
        found.plugins.append(plugin)
        if self.fatal:
            lost = f"the whole plugin `{plugin.name}` doesn't load{losses(found)}"
            skips = [
                s._replace(kind="plugin", name=plugin.name, reason=s.reason.replace(LOST, lost))
                for s in self.fatal
            ]
            found.drop(skips[0])
            found.other_skips += skips[1:]
        return found

    def _paths(self, key: str) -> Iterator[tuple[Declared, str]]:
        """The declared paths that lead somewhere. Each of the others is a skip."""
        for item in self.manifest.declared(key):
            if not isinstance(item.value, str) or item.value.endswith((".mcpb", ".dxt")):
                continue
            path = self.manifest.path_of(item)
            if path is None:
                self._bad_path(item, "leads out of the plugin", "Move the files into the plugin's folder.")
            elif (kind := self.files.kind(path)) is Kind.MISSING:
                self._bad_path(item, "names a path that doesn't exist", "Correct the path, or remove it.")
            elif kind in (Kind.FILE, Kind.FOLDER) and self._links_out(path):
                self.found.other_skips.append(unfollowed_link(path, "plugin", self.manifest.name))
            elif kind is Kind.FILE and key == "skills":
                self._bad_path(item, "names a file, not a folder", "Name the folder that holds the SKILL.md.")
            elif kind in (Kind.FILE, Kind.FOLDER):
                yield item, path
            else:
                self.found.other_skips.append(obstructed(path, "plugin", kind))

    def _links_out(self, path: str) -> bool:
        return not is_within(self.files.real(path), self.files.real(self.root))

    def _bad_path(self, item: Declared, problem: str, cure: str) -> None:
        if not any(flaw.key[: len(item.key)] == item.key for flaw in self.manifest.flaws):
            reason = f"`{spelled(item.key)}` {problem}, so nothing loads from it."
            skip = Skip(item.place, "plugin", Cause.PLUGIN_PATH, reason, cure, self.manifest.name, item.key)
            self.found.other_skips.append(skip)

    def _add_default(self, key: str, add: Callable[[Inventory, Reader, str, Origin], object]) -> None:
        """The default folder for `key`, which the manifest's own list replaces."""
        default, kind = Inventory(), next(kind for kind in COMPONENT_KINDS if kind.manifest_key == key)
        add(default, self.reader, os.path.join(self.root, kind.folder), self.origin)
        if self.manifest.document and key in self.manifest.own and not self.manifest.flaws:
            declared = {item.path for item in self.found.contents}
            reason = (
                f"`{key}` replaces the default `{kind.folder}/` folder, "
                "so files there that it doesn't list don't load."
            )
            place, cure = self.manifest.document.place(key), f"List them too, or remove `{key}`."
            default.change_contents(lambda items: [item for item in items if item.path not in declared])
            default.drop(Skip(place, kind.name, Cause.HIDDEN_BY_MANIFEST, reason, cure, key=(key,)))
        default.skills, self.found.skills = self.found.skills, default.skills
        self.found.extend(default)

    def _add_commands(self) -> None:
        for _, path in self._paths("commands"):
            if self.files.is_folder(path):
                add_commands_folder(self.found, self.reader, path, self.origin)
            elif path.endswith(".md"):
                add_skill(self.found, self.reader, path, "command", os.path.basename(path)[:-3], self.origin)
        for item in self.manifest.declared("commands"):
            for name, command in as_mapping(item.value).items():
                self._add_named_command(name, item._replace(value=command, key=(*item.key, name)))
        self._add_default("commands", add_commands_folder)

    def _add_named_command(self, name: str, item: Declared) -> None:
        fields = as_mapping(item.value)
        path = self.manifest.path_of(item._replace(value=as_text(fields.get("source"))))
        document: Document | Skip
        if "source" not in fields:
            content = as_text(fields.get("content")).encode("utf-8", "replace")
            document = Document(Source(item.document.path, content))
        elif not path or isinstance(document := self.reader.markdown(path, "command"), Skip):
            self._bad_path(item, "names no readable file in the plugin", "Correct `source`.")
            return
        command = skill_from(document, "command", name, self.origin, self.reader.client)
        if description := as_text(fields.get("description")):
            command = command._replace(description=description, described=True)
        self.found.skills.append(command)

    def _add_skills(self) -> None:
        declared = list(self._paths("skills"))
        default = os.path.join(self.root, "skills")
        first = len(self.found.skills)
        if self.files.exists(default):
            self._add_skill_source(default, named_by_frontmatter=False)
        elif not self.manifest.declared("skills") and self.files.exists(os.path.join(self.root, SKILL_FILE)):
            self._add_skill_source(self.root, named_by_frontmatter=True)
        picks = [item for item, _ in declared if item.by_entry]
        if picks and self.entry and self.entry.fields["source"] in (".", "./"):
            reason = f"The marketplace entry `{self.entry.name}` lists its skills, and not this one."
            skip = Skip(self.entry.place("skills"), "skill", Cause.NOT_PICKED, reason, "Add it to an entry.")
            skip = skip._replace(arguments=Arguments(entry=self.entry.name))
            self.found.skills[first:] = [s._replace(skip=s.skip or skip) for s in self.found.skills[first:]]
        for _, path in declared:
            self._add_skill_source(path, named_by_frontmatter=True)
        self._excuse_unlisted_groups(default, declared)

    def _excuse_unlisted_groups(self, default: str, declared: list[tuple[Declared, str]]) -> None:
        """Who lists nested skills one by one knows that the rest don't load, and left whole groups out."""
        nested = [path for _, path in declared if is_within(path, default) and _group(path, default) != path]
        listed = {
            _group(path, default) for path in nested if self.files.exists(os.path.join(path, SKILL_FILE))
        }
        for index, skill in enumerate(self.found.skills if listed else ()):
            is_buried = skill.skip and skill.skip.cause is Cause.SKILL_TOO_DEEP
            if is_buried and is_within(skill.path, default) and _group(skill.path, default) not in listed:
                label = os.path.basename(_group(skill.path, default))
                reason = f"`skills` lists nothing in `{label}/`, so this skill doesn't load."
                skip = Skip(Place(skill.path), "skill", Cause.NOT_PICKED, reason, "List it, if it should.")
                self.found.skills[index] = skill._replace(skip=skip)

    def _add_skill_source(self, folder: str, *, named_by_frontmatter: bool) -> None:
        """A folder is one skill if it holds a SKILL.md itself, and else a folder of skills."""
        path = os.path.join(folder, SKILL_FILE)
        if not self.files.exists(path):
            add_skills_folder(self.found, self.reader, folder, self.origin)
            return
        document = self.reader.markdown(path, "skill")
        given = as_text(document.fields.get("name")) if isinstance(document, Document) else ""
        given = given.removeprefix(f"{self.origin.plugin}:") if named_by_frontmatter else ""
        name = plugin_safe(given or os.path.basename(folder))
        add_skill(self.found, self.reader, path, "skill", name, self.origin)

    def _add_agents(self) -> None:
        for _, path in self._paths("agents"):
            if self.files.is_file(path):
                add_agent(self.found, self.reader, path, self.origin)
        self._add_default("agents", add_agents_folder)

    def _add_workflows(self) -> None:
        """A marketplace entry can't name any."""
        for item, path in self._paths("workflows"):
            if not item.by_entry:
                add = add_workflows_folder if self.files.is_folder(path) else add_workflow
                add(self.found, self.reader, path, self.origin)
        self._add_default("workflows", add_workflows_folder)

    def _add_styles(self) -> None:
        for _, path in self._paths("outputStyles"):
            if self.files.is_folder(path):
                add_styles_folder(self.found, self.reader, path, self.origin)
            elif path.endswith(".md"):
                add_style(self.found, self.reader, path, self.origin)
        self._add_default("outputStyles", add_styles_folder)

    def _add_hooks(self) -> None:
        paths = [path for _, path in self._paths("hooks")]
        self.fatal += add_plugin_hooks(self.found, self.reader, self.manifest, paths, self.origin)

    def _add_servers(self) -> None:
        default = os.path.join(self.root, ".mcp.json")
        for path in dict.fromkeys([default, *(path for _, path in self._paths("mcpServers"))]):
            add_server_file(self.found, self.reader, path, self.origin)
        for item in self.manifest.declared("mcpServers"):
            add_servers(self.found, self.reader, item.value, item.document, item.key, self.origin)
        servers = {server.name: server for server in self.found.servers}.values()
        # A malformed inline server is already the manifest's flaw.
        inline = self.manifest.document
        self.found.servers = [
            s._replace(skip=None) if self.manifest.flaws and s.document is inline else s for s in servers
        ]


def losses(plugin: Inventory) -> str:
    """What would otherwise have loaded, as the end of a sentence."""
    counts = {
        kind.noun.removeprefix("MCP "): sum(not item.skip for item in plugin.of_kind(kind))
        for kind in COMPONENT_KINDS
    }
    counts["hook"] = len(plugin.active_hooks)
    total = sum(counts.values())
    return f": {tallied(counts)} {'is' if total == 1 else 'are'} lost" if total else ""


def _group(path: str, skills: str) -> str:
    """The folder directly under `skills` that the path lies in."""
    return os.path.join(skills, os.path.relpath(path, skills).split(os.sep)[0])
