"""Plugin manifests, their paths and their dependencies."""

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit, Move, Replace
from cchealth.changes.json_edits import remove, set_value
from cchealth.files.system import joined, relative
from cchealth.loader.manifest import manifest_file
from cchealth.loader.shapes import mismatches
from cchealth.model.plugins import Plugin
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.hooks.config import json_of, value_at
from cchealth.rules.registry import rule
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_list, as_mapping, as_strings, as_text
from cchealth.syntax.source import KeyPath, Place
from cchealth.syntax.wording import counted

_SCHEMA = "plugins-reference#plugin-manifest-schema"
_PATHS = "plugins-reference#path-behavior-rules"


@rule("invalid-manifest", Severity.ERROR, causes=(Cause.MANIFEST,), docs=_SCHEMA, fixes=True)
def invalid_manifest(skip: Skip, context: Context) -> Iterator[Problem]:
    """One wrong path or type in `plugin.json` stops the whole plugin.

    Paths start with `./`, and `agents` takes files, never a folder.

    Both `agents/taster.md` (plain agent):
    Bad `.claude-plugin/plugin.json`:
        {"name": "kit", "agents": ["./agents"]}
    Good `.claude-plugin/plugin.json`:
        {"name": "kit"}
    """
    document = json_of(skip, context)
    alike = context.once("manifest flaws", lambda: _flaws_by_kind(context)).get(_kind_of(skip), [skip])
    if skip.key != alike[0].key:
        return
    steps = tuple(filter(None, (_manifest_fix(document, each.key, context) for each in alike if document)))
    problem = Problem.of(skip, Edit("Correct the manifest", steps) if steps else None)
    if alike[1:]:
        problem.text += f" The same goes for {counted(len(alike) - 1, 'other item')}."
    yield problem


def _kind_of(skip: Skip) -> object:
    """One mistake in several items of a list is one cause. A folder of agents has a fix of its own."""
    is_item = skip.key and isinstance(skip.key[-1], int) and "folder" not in skip.arguments
    return skip.path, skip.key[:-1] if is_item else skip.key, skip.cure


def _flaws_by_kind(context: Context) -> dict[object, list[Skip]]:
    grouped: dict[object, list[Skip]] = {}
    for skip in context.inventory.skips:
        if skip.cause is Cause.MANIFEST:
            grouped.setdefault(_kind_of(skip), []).append(skip)
    return grouped


def _manifest_fix(document: JsonDocument, key: KeyPath, context: Context) -> Replace | None:
    if not key or key not in document.members:
        return None
    value = value_at(document.value, key)
    if key == ("version",) and isinstance(value, int | float):
        span = document.members[key].value
        return set_value(document, key, document.source.text[span.start : span.end])
    if (
        key[0] not in (*context.client.plugins.component_keys, "mcpServers", "lspServers")
        or not isinstance(value, str)
        or any(isinstance(part, str) for part in key[1:])
    ):
        return None
    root = os.path.dirname(os.path.dirname(document.path))
    inner = value.replace("\\", "/").removeprefix("${CLAUDE_PLUGIN_ROOT}").removeprefix("./").lstrip("/")
    if not context.files.exists(path := joined(root, inner)) or inner.startswith(".."):
        return None
    if key[0] != "agents" or not context.files.is_folder(path):
        return set_value(document, key, f"./{inner}")
    written = as_strings(document.value["agents"])
    if len(written) == 1 and path == os.path.join(root, "agents"):
        return remove(document, ("agents",))
    inside = [file for file in context.files.walk(path) if file.endswith(".md")]
    files = ["./" + relative(file, root) for file in inside]
    return set_value(
        document, ("agents",), [item for old in written for item in (files if old == value else [old])]
    )


@rule("manifest-detail", Severity.INFO, docs=_SCHEMA)
def manifest_detail(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """A descriptive field has the wrong type. This client drops it and loads the plugin.

    Bad `.claude-plugin/plugin.json`:
        {"name": "kit", "author": "The kitchen"}
    Good `.claude-plugin/plugin.json`:
        {"name": "kit", "author": {"name": "The kitchen"}}
    """
    shapes = context.client.plugins.descriptive_keys
    if plugin.manifest and context.client.reading.drops_bad_descriptive_keys:
        for key in sorted(shapes.keys() & plugin.fields.keys()):
            for flaw in mismatches(plugin.fields[key], shapes[key], (key,)):
                text = f"{flaw.problem}, so `{key}` is dropped."
                yield Problem(plugin.manifest.place(*flaw.key), text, flaw.cure, key=flaw.key)


@rule("misplaced-manifest", Severity.WARNING, docs=_SCHEMA, fixes=True)
def misplaced_manifest(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """The client reads `.claude-plugin/plugin.json` and no other manifest.

    Bad `.claude-plugin/Plugin.json`:
        {"name": "kit"}
    Good `.claude-plugin/plugin.json`:
        {"name": "kit"}
    """
    right = manifest_file(plugin.root)
    if not plugin.root or context.files.exists(right):
        return
    folder = os.path.dirname(right)
    for name in context.files.entries(folder):
        if name.lower() in ("plugin.json", "manifest.json", "plugins.json", "plugin.jsonc"):
            path = os.path.join(folder, name)
            text = f"The manifest is named `{name}`, so the client reads nothing from it."
            edit = Edit("Rename it", (Move(path, right),))
            yield Problem(Place(path), text, "Rename it to `plugin.json`.", edit)
    # Other hosts keep their manifest in the root, so this one may be theirs.
    if context.files.is_file(path := os.path.join(plugin.root, "plugin.json")):
        text = "Claude Code doesn't read a `plugin.json` in the plugin's root."
        cure = "If it is meant for Claude Code, move it into `.claude-plugin/`."
        yield Problem(Place(path), text, cure, severity=Severity.INFO)


@rule("plugin-path", Severity.ERROR, causes=(Cause.PLUGIN_PATH,), docs=_PATHS, fixes=True)
def plugin_path(skip: Skip, context: Context) -> Iterator[Problem]:
    """A path in the manifest is missing, leaves the plugin, or names a file where a folder belongs.

    Both `extra/brew/SKILL.md` (plain skill):
    Bad `.claude-plugin/plugin.json`:
        {"name": "kit", "skills": ["./extra/brew/SKILL.md"]}
    Good `.claude-plugin/plugin.json`:
        {"name": "kit", "skills": ["./extra/brew"]}
    """
    document = context.reader.json(skip.path, skip.kind)
    edit = None
    if isinstance(document, JsonDocument) and skip.key in document.members:
        value = value_at(document.intended, skip.key)
        if "skills" in skip.key and as_text(value).endswith("/SKILL.md"):
            folder = value.removesuffix("/SKILL.md")
            edit = Edit(
                "Name the folder", (set_value(document, skip.key, "./" if folder == "." else folder),)
            )
    yield Problem.of(skip, edit)


@rule("link-in-plugin", Severity.WARNING, causes=(Cause.LINK_IN_PLUGIN,))
def link_in_plugin(skip: Skip) -> Iterator[Problem]:
    """Reading a plugin in place, the client follows no link among its commands and agents.

    Both `.claude-plugin/plugin.json`:
        {"name": "kit"}
    Both `shared/pour.md`:
        ---
        description: Pours tea
        ---
        Pour it.
    Bad `commands/pour.md` (link to ../shared/pour.md):
    Good `commands/pour.md`:
        ---
        description: Pours tea
        ---
        Pour it.
    """
    yield Problem.of(skip)


@rule(
    "left-out-of-plugin", Severity.WARNING, causes=(Cause.HIDDEN_BY_MANIFEST, Cause.NOT_PICKED), docs=_PATHS
)
def left_out_of_plugin(skip: Skip) -> Iterator[Problem]:
    """`commands` and `agents` in the manifest replace the default folder. They don't add to it.

    A skill that no marketplace entry picks, or a root `SKILL.md` beside other skills, is advice. So is a
    group of nested skills that `skills` leaves out, where it lists those of other groups one by one.

    Both `commands/pour.md`:
        ---
        description: Pours tea
        ---
        Pour it.
    Both `extra/serve.md`:
        ---
        description: Serves tea
        ---
        Serve it.
    Bad `.claude-plugin/plugin.json`:
        {"name": "kit", "commands": ["./extra"]}
    Good `.claude-plugin/plugin.json`:
        {"name": "kit", "commands": ["./commands", "./extra"]}
    """
    yield Problem.of(skip, severity=Severity.INFO if skip.cause is Cause.NOT_PICKED else None)


@rule("default-hooks-declared", Severity.INFO, docs=_PATHS, fixes=True)
def default_hooks_declared(plugin: Plugin, context: Context) -> Iterator[Problem]:
    """`hooks/hooks.json` loads by itself, so the manifest need not name it.

    Both `hooks/hooks.json`:
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    Bad `.claude-plugin/plugin.json`:
        {"name": "kit", "hooks": "./hooks/hooks.json"}
    Good `.claude-plugin/plugin.json`:
        {"name": "kit"}
    """
    declared = plugin.fields.get("hooks")
    default = "./hooks/hooks.json"
    if (
        plugin.manifest
        and default in as_strings(declared)
        and context.files.exists(joined(plugin.root, default))
    ):
        key: KeyPath = (
            ("hooks", declared.index(default)) if isinstance(declared, list) and declared[1:] else ("hooks",)
        )
        text = "`hooks/hooks.json` is declared although it loads by default. This client runs its hooks once."
        edit = Edit("Remove the declaration", (remove(plugin.manifest, key),), safe=True)
        yield Problem(plugin.manifest.place(*key), text, "Remove the declaration.", edit)


@rule("unmet-dependency", Severity.ERROR, causes=(Cause.DEPENDENCY,), docs="plugin-dependencies")
def unmet_dependency(subject: Skip | Plugin, context: Context) -> Iterator[Problem]:
    """A plugin doesn't load without its dependencies, which are looked up in its own marketplace.

    Both `.claude-plugin/marketplace.json`:
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    Both `kit/.mcp.json`:
        {"clock": {"command": "date"}}
    Bad `kit/.claude-plugin/plugin.json`:
        {"name": "kit", "dependencies": ["kettle"]}
    Good `kit/.claude-plugin/plugin.json`:
        {"name": "kit", "dependencies": [{"name": "kettle", "marketplace": "appliances"}]}
    """
    if isinstance(subject, Skip):
        yield Problem.of(subject)
        return
    entry = subject.entry
    if not entry or context.variables is not None:
        return
    for index, needed in enumerate(as_list(subject.fields.get("dependencies"))):
        name, _, market = as_text(as_mapping(needed).get("name", needed)).partition("@")
        market = as_text(as_mapping(needed).get("marketplace")) or market or entry.marketplace
        offered = (as_mapping(other).get("name") for other in entry.document.intended["plugins"])
        if market == entry.marketplace and name not in offered:
            text = (
                f"The marketplace has no plugin `{name}`, so `{subject.name}` can't get it and doesn't load."
            )
            place = (
                subject.manifest.place("dependencies", index)
                if subject.manifest
                else entry.place("dependencies")
            )
            cure = "Add it to the marketplace, or name the `marketplace` that has it."
            yield Problem(place, text, cure, dependency=name, plugin=subject.name)
