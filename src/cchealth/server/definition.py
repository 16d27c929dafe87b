"""The file or component that the text at the cursor names."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

from cchealth.analysis.context import Context
from cchealth.files.system import is_within, joined, lineage
from cchealth.loader.manifest import manifest_file
from cchealth.loader.skills import SKILL_FILE
from cchealth.server.cursor import word_at

_PATH_CHARACTER = re.compile(r"""[\w./@+%${}-]|\\?"(?=/)|\\(?="/)""")
_LEADING_VARIABLE = re.compile(r"""\\?"?(?:\$\{?CLAUDE_\w+\}?|\{baseDir\})\\?"?/|\\?"|@""")


def named_at(path: str, text: str, offset: int, context: Context) -> str | None:
    files = context.files
    candidates = (*_components(text, offset, context), *_paths(path, text, offset, context))
    return next((each for each in candidates if each != path and files.is_file(each)), None)


def _paths(path: str, text: str, offset: int, context: Context) -> Iterator[str]:
    """From the file's own folder, or from one above it: its skill's, its plugin's or its project's."""
    written = text[slice(*word_at(text, offset, _PATH_CHARACTER))].rstrip(".")
    if lead := _LEADING_VARIABLE.match(written):
        written = written[lead.end() :]
    if "." not in written and "/" not in written:
        return
    for folder in lineage(os.path.dirname(path)):
        if is_within(folder, context.files.boundary or folder) and "\0" not in unquote(written):
            found = joined(folder, unquote(written))
            yield from (found, os.path.join(found, SKILL_FILE), manifest_file(found))


def _components(text: str, offset: int, context: Context) -> Iterator[str]:
    start, end = word_at(text, offset)
    name = text[start:end].strip(":.@")
    if text.startswith("/", end) or re.search(r"[\w.}]/$", text[max(0, start - 2) : start]):
        return
    plugin, _, rest = name.partition(":")
    inventory = (rest and context.plugin_contents(plugin)) or context.inventory
    items = [*inventory.definitions, *inventory.workflows, *inventory.output_styles]
    # What loads comes first, and a whole name before a short one.
    items.sort(key=lambda item: (item.name != name, item.skip is not None))
    for item in items:
        if name and name in (item.name, item.name.rpartition(":")[2], getattr(item, "label", "")):
            yield item.path
