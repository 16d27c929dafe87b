"""Which Markdown files the client picks up from a folder of commands, agents or rules."""

import os

from cchealth.files.system import Kind
from cchealth.loader.reader import Reader, obstructed
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Place


def markdown_files(
    found: Inventory, reader: Reader, folder: str, kind: str, *, in_plugin: bool = False
) -> list[str]:
    """The `.md` files below a folder. Broken or unfollowed links and near-miss endings become skips."""
    files = reader.files
    note_if_closed(found, reader, folder, kind)

    def is_followed(path: str) -> bool:
        parent, name = os.path.split(path)
        is_link = in_plugin and files.entries(parent).get(name) is Kind.LINK
        if is_link and files.kind(path) in (Kind.FILE, Kind.FOLDER):
            found.other_skips.append(unfollowed_link(path, kind, name.removesuffix(".md")))
            return False
        return True

    def is_entered(path: str) -> bool:
        is_searched = os.path.basename(path) != reader.client.reading.unsearched_folder
        return kind == "rule" or (is_searched and is_followed(path))

    paths = []
    for path in files.walk(folder, is_entered):
        stem, ending = os.path.splitext(path)
        if (ending.lower() if in_plugin else ending) == ".md":
            if is_followed(path):
                paths.append(path)
        elif not files.is_file(path):
            found.other_skips.append(obstructed(path, kind, files.why_closed(path)))
        elif ending.lower() in (".md", ".markdown", ".mdc") or path.endswith(".md.txt"):
            right = stem.removesuffix(".md") + ".md"
            if not files.exists(right):
                reason = (
                    f"The file name ends in `{ending}`, and only `.md` is read, so this {kind} doesn't load."
                )
                cure, name = "Change the ending to `.md`.", os.path.basename(right)[:-3]
                skip = Skip(Place(path), kind, Cause.WRONG_EXTENSION, reason, cure, name, other=right)
                found.other_skips.append(skip)
    return paths


def note_if_closed(found: Inventory, reader: Reader, folder: str, kind: str) -> None:
    if (obstacle := reader.files.obstacle(folder)) and obstacle is not Kind.MISSING:
        found.other_skips.append(obstructed(folder, kind, obstacle))


def unfollowed_link(path: str, kind: str, name: str) -> Skip:
    reason = (
        "The client doesn't follow this link when it reads the plugin in place, so nothing loads from it."
    )
    return Skip(Place(path), kind, Cause.LINK_IN_PLUGIN, reason, "Put a copy here.", name)


def too_large(document: Document, kind: str, name: str, limit: int) -> Skip | None:
    if len(document.source.data) <= limit:
        return None
    reason = f"The client reads no {kind} file of more than {limit:,} bytes, so this one doesn't load."
    return Skip(
        Place(document.path), kind, Cause.OVER_LIMIT, reason, "Move the bulk into another file.", name
    )
