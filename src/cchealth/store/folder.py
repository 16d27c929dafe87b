"""Where cchealth keeps its own files, and the versioned JSON that they are written in."""

import json
import os
from collections.abc import Mapping

from cchealth.errors import UsageError
from cchealth.files.atomic import write_atomically
from cchealth.files.saved_text import MAX_SAVED_BYTES, json_object, read_saved_text

FORMAT_VERSION = 1
_APPLICATION = "cchealth"


def data_folder(variables: Mapping[str, str]) -> str:
    """`CLAUDE_PLUGIN_DATA`, else the user's data folder as `variables` place it. It may not exist yet."""
    if plugin_data := variables.get("CLAUDE_PLUGIN_DATA"):
        return os.path.abspath(plugin_data)
    if os.path.isabs(data_home := variables.get("XDG_DATA_HOME", "")):
        return os.path.join(data_home, _APPLICATION)

    import platformdirs

    # platformdirs reads this process's variables, so move its answer into the home that was passed in.
    folder = platformdirs.user_data_dir(_APPLICATION, appauthor=False)
    own_home = os.path.expanduser("~")
    home = variables.get("USERPROFILE" if os.name == "nt" else "HOME") or own_home
    if home == own_home:
        return folder
    inside = folder.removeprefix(os.path.join(own_home, ""))
    return os.path.join(home, os.path.join(".local", "share", _APPLICATION) if inside == folder else inside)


def write_private(path: str, text: str) -> None:
    """Write a file that only the user can read. Raises `UsageError` with the cause."""
    try:
        write_atomically(path, text.encode("utf-8", "backslashreplace"), mode=0o600)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error


def write_document(path: str, fields: Mapping[str, object]) -> None:
    """Write `fields` as JSON, with the format's version."""
    write_private(
        path, json.dumps({"version": FORMAT_VERSION, **fields}, indent=2, ensure_ascii=False) + "\n"
    )


def read_document(path: str, limit: int = MAX_SAVED_BYTES) -> dict[str, object]:
    """A stored document's fields. Raises `UsageError` if it is unreadable or from a newer cchealth."""
    document = json_object(read_saved_text(path, limit))
    if document is None:
        raise UsageError(f"{path} is not a valid JSON object; repair or delete it")
    if document.pop("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise UsageError(f"{path} is in a format that this cchealth doesn't know; upgrade cchealth")
    return document
