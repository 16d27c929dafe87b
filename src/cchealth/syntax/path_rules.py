"""The path in a `Read(…)` or `Edit(…)` rule: a gitignore pattern that ignores case."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple, TypeVar

from cchealth.files.system import is_within

_ANY_DEPTH = "**"
_Rule = TypeVar("_Rule")


class Anchor(StrEnum):
    """Where a pattern starts. Each value is how a rule says so."""

    DISK = "//"
    HOME = "~/"
    SOURCE = "/"
    WORKING = ""


class AnchorFolders(NamedTuple):
    home: str
    source: str
    """The `.claude` folder for the user's own settings, and the launch folder for all others."""
    working: tuple[str, ...]
    """The launch folder, then the added ones."""


class RuleSpot(NamedTuple):
    file: str
    position: int
    is_exception: bool


class PathPattern(NamedTuple):
    anchor: Anchor
    segments: tuple[str, ...]
    """It covers what these match, and all below that."""
    folders_only: bool
    restricts: bool

    def matches(self, path: str, folders: AnchorFolders) -> bool:
        for base in self.bases(path, folders):
            if is_within(path, base) and self.matches_names(_names(path[len(base) :])):
                return True
        return False

    def bases(self, path: str, folders: AnchorFolders) -> tuple[str, ...]:
        if self.anchor is Anchor.WORKING:
            return folders.working if self.restricts else folders.working[:1]
        if self.anchor is Anchor.DISK:
            return (os.path.splitdrive(path)[0] + os.sep,)
        return (folders.home if self.anchor is Anchor.HOME else folders.source,)

    def matches_names(self, names: Sequence[str]) -> bool:
        reached = {0}
        for segment in self.segments:
            if segment == _ANY_DEPTH:
                reached = set(range(min(reached), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and _fits(names[at], segment)}
            if not reached:
                return False
        return bool(self.segments) and any(0 < at <= len(names) - self.folders_only for at in reached)

    @property
    def plain_names(self) -> list[str]:
        """The names that every path it matches must hold."""
        return [segment for segment in self.segments if is_plain(segment)]

    def covers(self, other: PathPattern) -> bool:
        """Whether it matches every path that the other does. False where that isn't certain."""
        if self.anchor is not other.anchor or (other.restricts and not self.restricts):
            return False
        if self.segments == other.segments:
            return other.folders_only or not self.folders_only
        rest = other.segments
        if self.segments[:1] == (_ANY_DEPTH,):
            tails = (rest[start:] for start in range(len(rest)))
            return not self.folders_only and any(_starts(self.segments[1:], tail) for tail in tails)
        return bool(self.segments) and not self.folders_only and _starts(self.segments, rest)


@lru_cache(maxsize=4096)
def path_pattern(specifier: str, *, restricts: bool) -> PathPattern:
    """A rule `restricts` if it denies or asks. Its `name/**` then holds at any depth, and in every
    working folder."""
    anchor = next(anchor for anchor in Anchor if specifier.startswith(anchor))
    text = specifier.removeprefix(anchor or "./").lower()
    folder = re.sub(r"/\*\*/?$", "", text)
    segments = [segment for segment in folder.split("/") if segment]
    if (
        anchor is Anchor.WORKING
        and len(segments) == 1
        and (folder == text or (restricts and text.endswith("*")))
    ):
        segments.insert(0, _ANY_DEPTH)
    return PathPattern(anchor, tuple(segments), folder.endswith("/"), restricts)


def first_unlifted(
    matches: Sequence[_Rule], spot: Callable[[_Rule], RuleSpot], fits_folder: Callable[[_Rule], bool]
) -> _Rule | None:
    """Of the rules that match a path, the first that no later `!` rule of its file takes back.

    As in git, nothing below a matched folder can be taken back.
    """
    spots = [spot(rule) for rule in matches]
    exceptions = [each for each in spots if each.is_exception]
    for rule, own in zip(matches, spots, strict=True):
        is_lifted = any(other.file == own.file and other.position > own.position for other in exceptions)
        if not own.is_exception and (not is_lifted or fits_folder(rule)):
            return rule
    return None


def is_plain(segment: str) -> bool:
    return not ("*" in segment or "?" in segment or "[" in segment or "\\" in segment)


def _names(path: str) -> list[str]:
    return [name for name in path.lower().split(os.sep) if name]


def _fits(name: str, segment: str) -> bool:
    if is_plain(segment):
        return name == segment
    return fnmatchcase(name, re.sub(r"\\(.)", r"[\1]", segment).replace("[^", "[!"))


def _starts(wide: Sequence[str], narrow: Sequence[str]) -> bool:
    """Whether each path that `narrow` matches starts with one that `wide` matches."""
    return len(wide) <= len(narrow) and all(
        ours == theirs or (is_plain(theirs) and _fits(theirs, ours)) or (ours == "*" and theirs != _ANY_DEPTH)
        for ours, theirs in zip(wide, narrow, strict=False)
    )
