"""Skills and commands: from a folder to values."""

import os
import re

from cchealth.client.value import Client
from cchealth.files.folder_names import is_sample_folder
from cchealth.loader.containment import contained
from cchealth.loader.folders import markdown_files, note_if_closed, too_large
from cchealth.loader.manifest import manifest_file
from cchealth.loader.names import name_refusal, qualified
from cchealth.loader.order import dictionary_order
from cchealth.loader.reader import Reader, obstructed
from cchealth.model.components import Origin, Skill
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.scalars import as_boolean, as_globs, as_text, code_units, first_units, trimmed
from cchealth.syntax.source import Place

SKILL_FILE = "SKILL.md"
_SYNCED = "synced"
_FIRST_LINE = re.compile(r"\S[^\n]*")
_HEADING_MARKS = re.compile(r"^#+\s+")
_NOT_IN_PLUGIN_NAMES = re.compile(r"[^A-Za-z0-9_-]")


def skill_from(document: Document, kind: str, name: str, origin: Origin, client: Client) -> Skill:
    fields = document.fields
    description = fields.get("description")
    description = "" if isinstance(description, list | dict) else trimmed(as_text(description))
    label = as_text(fields.get("name"))
    if label and not label.startswith(f"{origin.plugin}:"):
        label = qualified(origin, label)
    name = qualified(origin, name)
    return Skill(
        kind=kind,
        name=name,
        label="" if label == name else label,
        origin=origin,
        document=document,
        description=description or _first_line(document, kind, client.listing.fallback_characters),
        described=bool(description),
        when_to_use=as_text(fields.get("when_to_use")),
        manual_only=as_boolean(fields.get("disable-model-invocation")) is True,
        user_invocable=fields.get("user-invocable") is None or as_boolean(fields["user-invocable"]) is True,
        paths=tuple(as_globs(fields.get("paths"))) if kind == "skill" and not origin.plugin else (),
    )


@contained
def add_skill(
    found: Inventory,
    reader: Reader,
    path: str,
    kind: str,
    name: str,
    origin: Origin,
    skip: Skip | None = None,
) -> None:
    if document := found.unless_skip(reader.markdown(path, kind, qualified(origin, name))):
        skill = skill_from(document, kind, name, origin, reader.client)
        limits = reader.client.limits
        limit = limits.skill_bytes if kind == "skill" and not origin.plugin else limits.component_bytes
        skip = (
            skip or too_large(document, kind, name, limit) or name_refusal(skill, Place(path), reader.client)
        )
        found.skills.append(skill._replace(skip=skip._replace(name=skill.name)) if skip else skill)


@contained
def add_skills_folder(found: Inventory, reader: Reader, folder: str, origin: Origin) -> list[str]:
    """Add each `<name>/SKILL.md`, and near misses. Returns the folders that are plugins."""
    note_if_closed(found, reader, folder, "skill")
    paths = (
        os.path.join(folder, name) for name in sorted(reader.files.entries(folder), key=dictionary_order)
    )
    return [path for path in paths if reader.add_entry(_add_or_find_plugin, found, path, origin)]


def _add_or_find_plugin(found: Inventory, reader: Reader, path: str, origin: Origin) -> bool:
    name = os.path.basename(path)
    is_settled = add_skills_entry(found, reader, path, origin, qualified(origin, name))
    if is_settled and origin.plugin:
        return False
    if name == _SYNCED and not (is_settled or origin.plugin):
        reason = (
            "The client keeps the skills of your claude.ai account here, and loads them while you are "
            "signed in. They are not counted or checked."
        )
        found.other_skips.append(Skip(Place(path), "skill", Cause.SYNCED, reason, "", name))
    elif reader.files.is_file(manifest_file(path)):
        return True
    elif not is_settled:
        _add_buried(found, reader, path, origin)
    return False


def add_skills_entry(found: Inventory, reader: Reader, path: str, origin: Origin, name: str = "") -> bool:
    """Add one name of a skills folder. Returns False for a folder that holds no skill directly."""
    if reader.files.is_file(path):
        _add_flat_file(found, reader, path, origin)
    elif obstacle := reader.files.obstacle(path):
        found.other_skips.append(obstructed(path, "skill", obstacle, name))
    else:
        return _add_skill_folder(found, reader, path, origin)
    return True


def _add_skill_folder(found: Inventory, reader: Reader, folder: str, origin: Origin) -> bool:
    name = os.path.basename(folder)
    path = os.path.join(folder, SKILL_FILE)
    skip = None
    if not reader.files.exists(path):
        if not (spelling := misspelt_skill_file(reader, folder)):
            return False
        reason = (
            f"The file is named `{spelling}`, and the client looks for `{SKILL_FILE}`, "
            "so this skill doesn't load"
        )
        reason += " on Linux." if spelling.lower() == SKILL_FILE.lower() else "."
        place = Place(os.path.join(folder, spelling))
        skip = Skip(
            place, "skill", Cause.SKILL_FILE_CASE, reason, f"Rename it to `{SKILL_FILE}`.", other=path
        )
        path = place.path
    elif name.lower() == _SYNCED and not origin.plugin:
        reason = "The folder name `synced` is reserved for claude.ai downloads, so this skill doesn't load."
        skip = Skip(Place(path), "skill", Cause.RESERVED_NAME, reason, "Rename the folder.")
    add_skill(found, reader, path, "skill", plugin_safe(name) if origin.plugin else name, origin, skip)
    return True


def misspelt_skill_file(reader: Reader, folder: str) -> str | None:
    near = ("skill.md", "skills.md", "skill.md.txt", "skill.md.md", "skill.markdown")
    return next((name for name in reader.files.entries(folder) if name.lower() in near), None)


def plugin_safe(name: str) -> str:
    return _NOT_IN_PLUGIN_NAMES.sub("-", name)


@contained
def add_commands_folder(found: Inventory, reader: Reader, folder: str, origin: Origin) -> None:
    """Subfolders become `a:b:` prefixes. A folder with a SKILL.md is one command, named after the folder."""
    paths = markdown_files(found, reader, folder, "command", in_plugin=bool(origin.plugin))
    whole = {os.path.dirname(path) for path in paths if os.path.basename(path).lower() == "skill.md"}
    for path in _by_folder(paths):
        parent, file = os.path.split(path)
        if parent in whole and file.lower() != "skill.md":
            continue
        if origin.plugin and any(parent.startswith(other + os.sep) for other in whole):
            continue
        stem = parent if parent in whole else path.removesuffix(".md")
        name = stem[len(folder) + 1 :].replace(os.sep, ":") or os.path.basename(folder)
        add_skill(found, reader, path, "command", name, origin)


def _by_folder(paths: list[str]) -> list[str]:
    """The order of a plugin's commands: by path, with each folder's files kept together."""
    folders: dict[str, list[str]] = {}
    for path in sorted(paths, key=dictionary_order):
        folders.setdefault(os.path.dirname(path), []).append(path)
    return [path for inside in folders.values() for path in inside]


def _first_line(document: Document, kind: str, most: int) -> str:
    if not (line := _FIRST_LINE.search(document.source.text, document.body_start)):
        return "Skill" if kind == "skill" else "Custom command"
    text = _HEADING_MARKS.sub("", line[0].rstrip())
    if code_units(text) > most:
        return first_units(text, most - 3) + "..."
    return text


def _add_flat_file(found: Inventory, reader: Reader, path: str, origin: Origin) -> None:
    """A Markdown file with a description, directly in the skills folder, was meant as a skill."""
    folder, file = os.path.split(path)
    name, ending = os.path.splitext(file)
    if (
        ending != ".md"
        or name.upper() in ("README", "CLAUDE", "AGENTS", "INDEX")
        or "template" in name.lower()
    ):
        return
    document = reader.markdown(path, "skill")
    if isinstance(document, Skip) or not (document.fields.get("description") or file == SKILL_FILE):
        return
    if file == SKILL_FILE:
        name = plugin_safe(as_text(document.fields.get("name"))) or "skill"
    reason = "A skill needs a folder of its own, so this file doesn't load."
    right = os.path.join(folder, name, SKILL_FILE)
    skip = Skip(
        Place(path), "skill", Cause.SKILL_FLAT_FILE, reason, f"Move it to `{name}/SKILL.md`.", other=right
    )
    add_skill(found, reader, path, "skill", name, origin, skip)


def _add_buried(found: Inventory, reader: Reader, group: str, origin: Origin) -> None:
    """Skills in a folder that only groups them."""
    files = reader.files

    def worth_entering(folder: str) -> bool:
        parent, name = os.path.split(folder)
        return not is_sample_folder(name) and name[0] != "." and SKILL_FILE not in files.entries(parent)

    label = os.path.basename(group)
    is_parked = label.lower().strip("_") in _PARKING_FOLDERS
    if not worth_entering(group) and label[0] in "._":
        return
    for path in files.walk(group, worth_entering):
        folder, file = os.path.split(path)
        name = os.path.basename(folder)
        if file == SKILL_FILE and is_parked:
            reason = f"This skill is set aside in `{label}/`, so it doesn't load and was not checked."
            cure = "Move it up one folder to use it again."
            found.other_skips.append(Skip(Place(path), "skill", Cause.SKILL_TOO_DEEP, reason, cure, name))
        elif file == SKILL_FILE:
            reason = "The client looks one folder deep for skills, so this one doesn't load."
            cure = f"Move `{name}` up beside `{label}`"
            cure += ", or list its folder under `skills` in plugin.json." if origin.plugin else "."
            right = os.path.join(os.path.dirname(group), name, SKILL_FILE)
            skip = Skip(Place(path), "skill", Cause.SKILL_TOO_DEEP, reason, cure, other=right)
            add_skill(found, reader, path, "skill", name, origin, skip)


# Skills are put here so that they don't load.
_PARKING_FOLDERS = frozenset({"archive", "archived", "deprecated", "disabled", "retired"})
