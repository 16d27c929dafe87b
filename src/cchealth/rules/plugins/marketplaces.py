"""Marketplaces and their entries."""

import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit
from cchealth.changes.json_edits import set_value
from cchealth.client.shapes import one_of
from cchealth.files.system import Kind, is_within, joined
from cchealth.model.plugins import Entry, Marketplace, Plugin
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.spelling import near_miss

_SCHEMA = "plugin-marketplaces#marketplace-schema"
_SOURCES = "plugin-marketplaces#plugin-sources"
_COMMIT = re.compile(r"[0-9a-f]{40}")


@rule(
    "invalid-marketplace", Severity.ERROR, causes=(Cause.MARKETPLACE, Cause.MARKETPLACE_ENTRY), docs=_SCHEMA
)
def invalid_marketplace(skip: Skip) -> Iterator[Problem]:
    """A marketplace needs a `name`, an `owner` and `plugins`, and each entry a `name` and a `source`.

    Bad `.claude-plugin/marketplace.json`:
        {"name": "shop", "plugins": []}
    Good `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": []}
    """
    yield Problem.of(skip)


@rule("plugin-source", Severity.ERROR, docs=_SOURCES, fixes=True)
def plugin_source(marketplace: Marketplace, context: Context) -> Iterator[Problem]:
    """An entry's `source` is missing, leaves the marketplace or is incomplete, so it can't be installed.

    Both `kit/.mcp.json`:
        {"mcpServers": {"clock": {"command": "date"}}}
    Bad `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "kit"}]}
    Good `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    """
    for entry in marketplace.entries:
        source = entry.fields.get("source")
        flaw = (
            _remote_flaw(source, context)
            if isinstance(source, dict)
            else _local_flaw(entry, marketplace.root, context)
        )
        if flaw and entry.valid:
            edit = None
            if (
                isinstance(source, str)
                and not entry.folder
                and ".." not in source
                and context.files.is_folder(joined(marketplace.root, source))
            ):
                step = set_value(entry.document, ("plugins", entry.position, "source"), f"./{source}")
                edit = Edit("Add ./", (step,))
            text = f"{flaw[0]}, so `{entry.name}` can't be installed."
            yield Problem(entry.place("source"), text, flaw[1], edit, plugin=entry.name)


def _local_flaw(entry: Entry, root: str, context: Context) -> tuple[str, str] | None:
    if not entry.folder:
        return (
            "`source` doesn't start with `./`",
            'Write `./path`, or an object such as `{"source": "github", "repo": "…"}`.',
        )
    if not is_within(entry.folder, root):
        return (
            "`source` leads out of the marketplace",
            "Paths count from the folder that holds `.claude-plugin/`.",
        )
    if (kind := context.files.kind(entry.folder)) not in (Kind.FOLDER, Kind.OUTSIDE):
        return f"The folder in `source` is {kind}", "Correct the path, or remove the entry."
    return None


def _remote_flaw(source: dict[str, object], context: Context) -> tuple[str, str] | None:
    kind, needed = as_text(source.get("source")), context.client.plugins.source_fields
    if not kind:
        return "`source` doesn't say its kind", 'Add for example `"source": "github"` inside it.'
    if meant := near_miss(kind, needed):
        return "The kind of `source` is misspelt", f"Write `{meant}`."
    if missing := [field for field in needed.get(kind, ()) if not source.get(field)]:
        return f"A `{kind}` source needs `{missing[0]}`", "Add it."
    if "sha" in source and not _COMMIT.fullmatch(as_text(source["sha"])):
        return "`sha` is not a whole commit id", "Give all 40 characters, in lower case."
    return None


@rule("duplicate-plugin", Severity.ERROR, docs=_SCHEMA)
def duplicate_plugin(marketplace: Marketplace) -> Iterator[Problem]:
    """Plugins are installed by name, so the second entry of a name can't be reached.

    Bad `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [
          {"name": "kit", "source": {"source": "github", "repo": "example/kit"}},
          {"name": "kit", "source": {"source": "github", "repo": "example/box"}}]}
    Good `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [
          {"name": "kit", "source": {"source": "github", "repo": "example/kit"}},
          {"name": "box", "source": {"source": "github", "repo": "example/box"}}]}
    """
    firsts: dict[str, Entry] = {}
    for entry in marketplace.entries:
        if entry.name and (first := firsts.setdefault(entry.name, entry)) is not entry:
            text = (
                f"Line {first.place().line} already lists `{entry.name}`, so this entry can't be installed."
            )
            yield Problem(entry.place("name"), text, "Rename or remove one.", plugin=entry.name)


@rule("reserved-marketplace", Severity.ERROR, docs=_SCHEMA)
def reserved_marketplace(marketplace: Marketplace, context: Context) -> Iterator[Problem]:
    """Some marketplace names are kept for Anthropic's own repositories.

    Bad `.claude-plugin/marketplace.json`:
        {"name": "agent-skills", "owner": {"name": "Shop"}, "plugins": []}
    Good `.claude-plugin/marketplace.json`:
        {"name": "tea-skills", "owner": {"name": "Shop"}, "plugins": []}
    """
    if (name := marketplace.name).lower() in context.client.plugins.reserved_marketplaces:
        owner = as_mapping(marketplace.document.intended.get("owner"))
        if "anthropic" not in f"{owner.get('name')} {owner.get('email')}".lower():
            text = f"The name `{name}` is reserved, so users can't add this marketplace."
            yield Problem(marketplace.document.place("name"), text, "Choose another name.", name=name)


@rule(
    "version-drift",
    Severity.WARNING,
    docs="plugin-marketplaces#version-resolution-and-release-channels",
    fixes=True,
)
def version_drift(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """The version in `plugin.json` wins, so one that is raised only in the marketplace reaches nobody.

    A marketplace that lags behind only shows the wrong number; that is advice.

    Both `.claude-plugin/plugin.json`:
        {"name": "kit", "version": "1.0.0", "mcpServers": {"clock": {"command": "date"}}}
    Bad `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"},
         "plugins": [{"name": "kit", "source": "./", "version": "1.1.0"}]}
    Good `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./"}]}
    """
    entry, manifest = plugin.entry, plugin.manifest
    offered = as_text(entry.fields.get("version")) if entry else ""
    if (
        not (entry and manifest and offered and plugin.version)
        or offered == plugin.version
        or context.variables is not None
    ):
        return
    text = (
        f"The marketplace says {offered} and plugin.json says {plugin.version}. The client goes by "
        "plugin.json"
    )
    if _numbers(offered) > _numbers(plugin.version):
        edit = Edit(f"Raise plugin.json to {offered}", (set_value(manifest, ("version",), offered),))
        cure = "Raise the version in plugin.json, and keep it only there."
        text += f", so users of `{plugin.name}` get no update."
        yield Problem(entry.place("version"), text, cure, edit, plugin=plugin.name)
    else:
        step = set_value(entry.document, ("plugins", entry.position, "version"), plugin.version)
        edit = Edit(f"Raise the entry to {plugin.version}", (step,), safe=True)
        # `latest` and `1.0.0` don't lag behind `1.0.0-beta`.
        raised = edit if [] < _numbers(offered) < _numbers(plugin.version) else None
        yield Problem(
            entry.place("version"), f"{text}.", "Keep the version only there.", raised, Severity.INFO
        )


def _numbers(version: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d{1,18}", version.partition("-")[0])]


@rule(
    "strict-conflict", Severity.ERROR, causes=(Cause.STRICT_CONFLICT,), docs="plugin-marketplaces#strict-mode"
)
def strict_conflict(skip: Skip) -> Iterator[Problem]:
    """With `strict: false` an entry that names components is the manifest, and a second one stops the plugin.

    Both `.claude-plugin/plugin.json`:
        {"name": "kit"}
    Both `skills/brew/SKILL.md` (plain skill):
    Bad `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"},
         "plugins": [{"name": "kit", "source": "./", "strict": false, "skills": ["./skills/brew"]}]}
    Good `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./"}]}
    """
    yield Problem.of(skip)


@rule("empty-plugin", Severity.WARNING, docs="plugins-reference#plugin-directory-structure")
def empty_plugin(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """A marketplace entry leads to a folder from which nothing loads.

    Both `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    Bad `kit/brew/SKILL.md` (plain skill):
    Good `kit/skills/brew/SKILL.md` (plain skill):
    """
    found, entry = context.inventory, plugin.entry
    if not entry or plugin.skip or plugin.parts or plugin.fields.keys() & _OTHER_CONTENT:
        return
    paths = (item.origin.root for item in found.contents)
    explained = any(
        is_within(skip.path, plugin.root) or skip.name == plugin.name for skip in found.other_skips
    )
    if (
        plugin.root not in paths
        and not explained
        and not context.files.entries(plugin.root).keys() & _OTHER_CONTENT
    ):
        text = f"Nothing in `{plugin.name}` is where the client looks, so installing it adds nothing."
        cure = "Put its parts in `skills/`, `commands/` or `agents/`, or name them in plugin.json."
        yield Problem(entry.place("source"), text, cure, plugin=plugin.name)


_OTHER_CONTENT = one_of(
    "dependencies experimental mcpServers settings settings.json themes workflows .gitmodules"
)
