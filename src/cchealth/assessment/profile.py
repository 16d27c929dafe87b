"""A collection's conventions, as data: the markers, sections and shared files that it uses."""

import os
import tomllib
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from cchealth.assessment.rubric import RUBRIC
from cchealth.errors import UsageError
from cchealth.files.saved_text import read_saved_text
from cchealth.syntax.spelling import nearest
from cchealth.syntax.wording import listed

BUILT_IN = ("nexus", "generic")
_VERSION = 1
_MARKERS = (
    *("capabilities", "collaboration", "partners", "affinity", "handoff"),
    *("autorun_input", "autorun_output", "hub", "log", "journal"),
)
_FILES = ("template", "roster", "envelope", "operational", "git")
# Markers that a skill from elsewhere would not hold by chance.
_TELLING = ("capabilities", "partners", "autorun_output", "hub")
_TELLING_SHARE = 1 / 3


class Profile(NamedTuple):
    """Where it names no marker or file for an item, the item has its generic reading or doesn't apply."""

    name: str
    shared_folders: Sequence[str]
    max_lines: int
    recent_days: int
    outsiders: Sequence[str]
    sections: Sequence[str]
    skip: Sequence[str]
    markers: dict[str, str]
    files: dict[str, str]
    aliases: dict[str, list[str]]
    deprecated: dict[str, str]

    def has(self, role: str) -> bool:
        return role in self.markers or role in self.files


_EMPTY = Profile("", (), 0, 0, (), (), (), {}, {}, {}, {})


def load_profile(choice: str) -> Profile:
    """A built-in profile by name, or a TOML file by path. Raises `UsageError` with the cause."""
    if choice in BUILT_IN:
        return _built_in(choice)
    if not os.path.exists(choice):
        raise UsageError(f"There is no profile `{choice}`. Give {listed(BUILT_IN, 'or')}, or a TOML file.")
    stem = os.path.splitext(os.path.basename(choice))[0]
    return _read(choice, {"name": stem, "extends": "generic"})


def detected_profile(texts: Iterable[str]) -> Profile:
    """`nexus` if a third of the skills show its markers."""
    nexus = _built_in("nexus")
    signs = [nexus.markers[key] for key in _TELLING]
    signs += [sign.replace("_", " ") for sign in signs[:2]]
    showing = [any(sign in text for sign in signs) for text in texts]
    return nexus if any(showing) and sum(showing) >= len(showing) * _TELLING_SHARE else _built_in("generic")


@cache
def _built_in(name: str) -> Profile:
    return _read(os.path.join(os.path.dirname(__file__), "profiles", f"{name}.toml"), {})


def _read(path: str, defaults: dict[str, str]) -> Profile:
    try:
        fields: dict[str, Any] = defaults | tomllib.loads(read_saved_text(path))
        if fields.pop("version", _VERSION) != _VERSION:
            raise ValueError(f"`version` must be {_VERSION}; a later one needs a newer cchealth")
        if (parent := fields.pop("extends", None)) not in (None, *BUILT_IN):
            raise ValueError(f"`extends` must be {listed(BUILT_IN, 'or')}")
        _check_names(fields, Profile._fields, "key")
        for key, value in fields.items():
            _check_value(key, value)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The profile {path} can't be used: {error}.") from error
    base = _built_in(parent) if parent else _EMPTY
    for key, value in fields.items():
        if isinstance(value, dict):
            # An empty value takes an inherited one away.
            fields[key] = {name: item for name, item in (getattr(base, key) | value).items() if item}
    return base._replace(**fields)


def _check_names(names: Collection[str], known: Collection[str], noun: str) -> None:
    for name in names:
        if name not in known:
            meant = nearest(name, known)
            hint = f"did you mean `{meant[0]}`" if meant else f"known: {', '.join(known)}"
            raise ValueError(f"there is no {noun} `{name}` ({hint})")


def _check_value(key: str, value: object) -> None:
    model = getattr(_EMPTY, key)
    if isinstance(model, int):
        fits, form = type(value) is int and value > 0, "a whole number above 0"
    elif isinstance(model, str):
        fits, form = isinstance(value, str) and bool(value), "a string"
    elif isinstance(model, tuple):
        fits, form = _is_strings(value), "a list of strings"
    elif key == "aliases":
        fits, form = isinstance(value, dict) and all(map(_is_strings, value.values())), "a table of lists"
    else:
        fits = isinstance(value, dict) and all(name and isinstance(value[name], str) for name in value)
        form = "a table of strings"
    if not fits:
        raise ValueError(f"`{key}` must be {form}")
    known = {"markers": (_MARKERS, "marker"), "files": (_FILES, "file"), "skip": (RUBRIC, "item")}
    if key in known and isinstance(value, dict | list):
        _check_names(value, *known[key])
    if key == "skip" and isinstance(value, list) and set(value) == RUBRIC.keys():
        raise ValueError("`skip` leaves nothing to assess")


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)
