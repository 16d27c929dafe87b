"""What a tree's own `.gitignore` files exclude. A user's global ones would make two machines disagree."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import TYPE_CHECKING

from cchealth.files.system import FileSystem, Unreadable, is_within

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def is_ignored(files: FileSystem, path: str, root: str) -> bool:
    """Whether a `.gitignore` at or below `root` excludes the path, which need not exist."""
    ending = "/" if files.is_folder(path) else ""
    folder = path
    while folder != root and is_within(folder, root):
        folder = os.path.dirname(folder)
        try:
            patterns = files.read(os.path.join(folder, ".gitignore"))
        except Unreadable:
            continue
        relative = path[len(folder) :].lstrip(os.sep).replace(os.sep, "/") + ending
        verdict = _parsed(patterns).check_file(relative.encode("utf-8", "replace").decode()).include
        if verdict is not None:
            return verdict
    return False


@lru_cache(maxsize=64)
def _parsed(patterns: bytes) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line], backend="simple")
        except Exception:
            return False
        return True

    lines = patterns.decode("utf-8-sig", "replace").splitlines()
    # RE2 keeps a hostile pattern from stalling the run. Git passes over a malformed line, too.
    try:
        return GitIgnoreSpec.from_lines(lines, backend="re2")
    except Exception:
        return GitIgnoreSpec.from_lines(
            [line for line in lines if is_valid(line) and line.count("*") < 5], backend="simple"
        )
