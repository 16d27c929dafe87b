"""What a tree's own `.gitignore` files exclude. A user's global ones would make two machines disagree."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from cchealth.files.system import FileSystem, Unreadable, is_overlong, is_within

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NOT_LITERAL = r"\[.*\]|\\.|[*?/]"
_MOST_STARS = 4


def is_ignored(files: FileSystem, path: str, root: str) -> bool:
    """Whether a `.gitignore` at or below `root` excludes the path, which need not exist."""
    if is_overlong(path):
        return False
    ending = "/" if files.is_folder(path) else ""
    folder = path
    while folder != root and is_within(folder, root):
        folder = os.path.dirname(folder)
        try:
            patterns = files.read(os.path.join(folder, ".gitignore"))
        except Unreadable:
            continue
        relative = path[len(folder) :].lstrip(os.sep).replace(os.sep, "/") + ending
        lines = tuple(line for line, letters in _lines(patterns) if all(part in relative for part in letters))
        verdict = _parsed(lines).check_file(relative.encode("utf-8", "replace").decode()) if lines else None
        if verdict and verdict.include is not None:
            return verdict.include
    return False


@lru_cache(maxsize=64)
def _lines(patterns: bytes) -> list[tuple[str, list[str]]]:
    """Each pattern with the text that a path must hold to match it. Most paths then need no compiled one."""
    lines = (
        line for line in patterns.decode("utf-8-sig", "replace").splitlines() if line.strip()[:1] not in "#"
    )
    return [(line, re.split(_NOT_LITERAL, line.strip().removeprefix("!"))) for line in lines]


@lru_cache(maxsize=256)
def _parsed(lines: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    def is_usable(line: str) -> bool:
        """Git passes over a malformed line too. One with many stars could stall the matching."""
        try:
            GitIgnoreSpec.from_lines([line], backend="simple")
        except (ValueError, re.error):
            return False
        return line.replace("**", "*").count("*") <= _MOST_STARS

    return GitIgnoreSpec.from_lines(filter(is_usable, lines), backend="simple")
