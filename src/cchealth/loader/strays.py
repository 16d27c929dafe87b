"""Files that were meant to load, in places where the client never looks."""

import os
from collections.abc import Callable

from cchealth.client.constants import MANIFEST_FOLDER
from cchealth.loader.agents import add_agents_folder
from cchealth.loader.containment import contained
from cchealth.loader.output_styles import add_styles_folder
from cchealth.loader.reader import Reader
from cchealth.loader.skills import SKILL_FILE, add_commands_folder, add_skill, add_skills_folder
from cchealth.loader.workflows import add_workflows_folder
from cchealth.model.components import Origin, Scope
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.source import Place

_ADDERS: dict[str, Callable[[Inventory, Reader, str, Origin], object]] = {
    "skills": add_skills_folder,
    "commands": add_commands_folder,
    "agents": add_agents_folder,
    "workflows": add_workflows_folder,
    "output-styles": add_styles_folder,
}


def add_plugin_strays(found: Inventory, reader: Reader, origin: Origin) -> None:
    root = origin.root
    inside = os.path.join(root, MANIFEST_FOLDER)
    for name in _ADDERS:
        if name in reader.files.entries(inside):
            _add_misplaced(
                found, reader, os.path.join(inside, name), name, origin, root, "is inside `.claude-plugin/`"
            )
    _add_misnamed_folders(found, reader, root, origin)
    read = {config.path for config in found.hook_configs} | {skip.path for skip in found.other_skips}
    if not found.hook_configs:
        for path in (f"{inside}/hooks.json", f"{inside}/hooks/hooks.json", f"{root}/hooks.json"):
            _add_unread_hooks(found, reader, os.path.normpath(path), read, "Move it to `hooks/hooks.json`.")
    if not found.servers:
        for path in (f"{inside}/.mcp.json", f"{inside}/mcp.json"):
            _add_unread_servers(
                found, reader, os.path.normpath(path), read, "Move it to the plugin's `.mcp.json`."
            )
    path = os.path.join(root, SKILL_FILE)
    if reader.files.is_file(path) and not any(skill.path == path for skill in found.skills):
        _add_root_skill(found, reader, path, origin)


@contained
def add_scope_strays(found: Inventory, reader: Reader, folder: str, origin: Origin) -> None:
    """`folder` is a `.claude` folder."""
    _add_misnamed_folders(found, reader, folder, origin)
    for path in (os.path.join(folder, "hooks.json"), os.path.join(folder, "hooks", "hooks.json")):
        _add_unread_hooks(found, reader, path, set(), "Move them under `hooks` in settings.json.")
    right = (
        "with `claude mcp add --scope user`"
        if origin.scope is Scope.USER
        else "to `.mcp.json` in the project's root"
    )
    for name in (".mcp.json", "mcp.json", "mcp_servers.json", "settings.json", "settings.local.json"):
        _add_unread_servers(found, reader, os.path.join(folder, name), set(), f"Add them {right}.")


def _add_misnamed_folders(found: Inventory, reader: Reader, root: str, origin: Origin) -> None:
    """`Skills/` anywhere, and `skill/` where no other program has a say."""
    entries = reader.files.entries(root)
    for name in entries:
        right = name.lower() if origin.plugin else name.lower().replace("_", "-").removesuffix("s") + "s"
        if right in _ADDERS and not reader.files.exists(os.path.join(root, right)):
            _add_misplaced(
                found, reader, os.path.join(root, name), right, origin, root, f"is under `{name}/`"
            )


def _add_misplaced(
    found: Inventory, reader: Reader, folder: str, kind: str, origin: Origin, root: str, problem: str
) -> None:
    stray = Inventory()
    _ADDERS[kind](stray, reader, folder, origin)
    real = reader.files.real
    known = {real(item.path) for item in found.contents}

    def skip(path: str, name: str) -> Skip:
        reason = f"This {kind[:-1]} {problem}, where the client doesn't look, so it doesn't load."
        cure = f"Move it to `{kind}/`{' in the root of the plugin' if origin.plugin else ''}."
        right = os.path.join(root, kind) + path[len(folder) :]
        return Skip(Place(path), kind[:-1], Cause.WRONG_FOLDER, reason, cure, name, other=right)

    stray.change_contents(
        lambda items: [i._replace(skip=skip(i.path, i.name)) for i in items if real(i.path) not in known]
    )
    stray.other_skips = []
    found.extend(stray)


def _add_root_skill(found: Inventory, reader: Reader, path: str, origin: Origin) -> None:
    document = reader.markdown(path, "skill")
    given = "" if isinstance(document, Skip) else as_text(document.fields.get("name"))
    name = given or os.path.basename(origin.root)
    if any(skill.name.endswith(f":{name}") for skill in found.skills):
        return
    reason = (
        "A SKILL.md in the plugin's root is read only when it has no other skills, so this one doesn't load."
    )
    skip = Skip(Place(path), "skill", Cause.NOT_PICKED, reason, 'Add "./" to `skills` in plugin.json.')
    add_skill(found, reader, path, "skill", name, origin, skip)


def _content(reader: Reader, path: str, read: set[str]) -> JsonDocument | None:
    document = reader.json(path, "") if path not in read and reader.files.is_file(path) else None
    return document if isinstance(document, JsonDocument) else None


def _add_unread_hooks(found: Inventory, reader: Reader, path: str, read: set[str], cure: str) -> None:
    if document := _content(reader, path, read):
        content = as_mapping(document.intended)
        if reader.client.hooks.events.keys() & as_mapping(content.get("hooks", content)):
            reason = "The client doesn't read hooks from this file, so they never run."
            found.other_skips.append(Skip(Place(path), "hook", Cause.HOOKS_UNREAD, reason, cure))


def _add_unread_servers(found: Inventory, reader: Reader, path: str, read: set[str], cure: str) -> None:
    document = _content(reader, path, read)
    if document and as_mapping(document.intended).get("mcpServers"):
        reason = "The client doesn't read `mcpServers` from this file, so these servers never start."
        place = document.place("mcpServers")
        found.other_skips.append(Skip(place, "mcp", Cause.MCP_UNREAD, reason, cure, key=("mcpServers",)))
