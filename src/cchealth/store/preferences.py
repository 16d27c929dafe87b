"""Stored preferences: what `cchealth config` keeps."""

import os
from typing import NamedTuple

from cchealth.errors import UsageError
from cchealth.store.folder import read_document, write_document
from cchealth.syntax.spelling import nearest

_SWITCH: dict[str, str | bool] = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}
_FORMATS: dict[str, str | bool] = {
    "text": "text",
    "json": "json",
    "md": "md",
    "markdown": "md",
    "html": "html",
}
_SPELLINGS = {"default_format": _FORMATS, "artifact": _SWITCH, "auto_open": _SWITCH}
KEYS = tuple(_SPELLINGS)


class Preferences(NamedTuple):
    """`values` holds only what is set: `default_format` (text, json, md or html), and the booleans
    `artifact` and `auto_open`. `notes` names whatever in the file was ignored."""

    values: dict[str, str | bool]
    notes: tuple[str, ...] = ()


def preferences_path(folder: str) -> str:
    """The preferences file in the data folder. It may not exist yet."""
    return os.path.join(folder, "config.json")


def load_preferences(folder: str) -> Preferences:
    """Never raises: a broken file or value is left out with a note, so that it can't stop a report."""
    path = preferences_path(folder)
    try:
        stored = _stored(path)
    except UsageError as error:
        return Preferences({}, (f"Preferences were ignored: {error}.",))
    values, notes = {}, []
    for key, value in stored.items():
        try:
            values[key] = _parse(key, str(value))
        except UsageError as error:
            notes.append(f"Ignored in {path}: {error}.")
    return Preferences(values, tuple(notes))


def set_preference(folder: str, key: str, spelling: str) -> str | bool:
    """Store one value as typed on the command line, and return it. Other keys, unknown too, are kept.

    Raises `UsageError` for a wrong key or value, and for a broken file, which is left as it is.
    """
    value = _parse(key, spelling)
    path = preferences_path(folder)
    write_document(path, _stored(path) | {key: value})
    return value


def require_known_key(key: str) -> None:
    """Raises `UsageError`, with the nearest key, unless `key` is one of `KEYS`."""
    if key not in KEYS:
        near = nearest(key, KEYS)
        hint = f"did you mean {near[0]}?" if near else f"the keys are {', '.join(KEYS)}"
        raise UsageError(f"unknown preference {key!r} ({hint})")


def _stored(path: str) -> dict[str, object]:
    is_blank = not os.path.exists(path) or (os.path.isfile(path) and not os.path.getsize(path))
    return {} if is_blank else read_document(path)


def _parse(key: str, spelling: str) -> str | bool:
    require_known_key(key)
    value = _SPELLINGS[key].get(spelling.strip().lower())
    if value is None:
        choices = dict.fromkeys(str(choice).lower() for choice in _SPELLINGS[key].values())
        raise UsageError(f"{key} must be one of {', '.join(choices)}")
    return value
