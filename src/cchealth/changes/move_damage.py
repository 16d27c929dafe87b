"""What a move would break outside the client's sight: a repository, what git ignores, and links."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import quote, unquote

from cchealth.changes.edit import Move
from cchealth.errors import UsageError
from cchealth.files.folder_names import INSTALLED
from cchealth.files.git import ignored_among
from cchealth.files.gitignore import is_ignored
from cchealth.files.repository import find_repository
from cchealth.files.system import FileSystem, Kind, Unreadable, is_within, joined, lineage, relative

_HISTORY = (".git", ".hg", ".jj", ".svn")
_TEXT_ENDINGS = r"|\.(?:md[xc]?|txt|rst|html|jsonc?|ya?ml|toml|(?:ba|z)?sh|ps1|py|[cm]?[jt]s)"
_PATH_AS_WRITTEN = r"[\w.%/-]{2,300}"
_PATH_WITH_SPACES = r"""(?<=[<"'`(])[\w.%/-]++ [\w.%/ -]{1,300}(?=[>"'`)#])"""


class MoveCheck:
    """Reads the tree within `root` once, for any number of moves."""

    def __init__(self, files: FileSystem, root: str) -> None:
        self.files, self.root = files, root

    def damage(self, move: Move) -> str | None:
        """What stands against it, worded to follow "because"."""
        folder, name = os.path.split(move.path)
        move = Move(os.path.join(self.files.real(folder), name), self.files.real(move.to))
        moved = list(self._below(move.path))
        return self._to_history(move, moved) or self._to_ignoring(move, moved) or self._to_links(move, moved)

    def _to_history(self, move: Move, moved: list[str]) -> str | None:
        if any(os.path.basename(path) in _HISTORY for path in moved):
            return "it is or holds a repository of its own"
        old, new = (find_repository(self.files, os.path.dirname(path)) for path in move)
        return "it would leave its repository" if old != new else None

    def _to_ignoring(self, move: Move, moved: list[str]) -> str | None:
        pairs = [(path, move.after(path)) for path in moved]
        paths = [path for pair in pairs for path in pair]
        ignored = {path for path in paths if is_ignored(self.files, path, self.root)}
        # Git knows more than the tree's own lists: the user's, and the clone's.
        if repository := find_repository(self.files, os.path.dirname(move.path)):
            try:
                ignored |= ignored_among(repository.root, paths)
            except UsageError:
                return "git can't say whether it is ignored"
        for old, new in pairs:
            if old in ignored and new not in ignored:
                return f"git ignores `{self._shown(old)}`, and could commit it as `{self._shown(new)}`"
            if new in ignored and old not in ignored:
                return f"git would ignore `{self._shown(new)}`"
        return None

    def _to_links(self, move: Move, moved: list[str]) -> str | None:
        for path in moved:
            if written := next(self._own_links_lost(path, move), None):
                return f"`{written}` in `{self._shown(path)}` would lead nowhere"
        others = (path for path in self._tree if not is_within(path, move.path))
        if referrer := next((path for path in others if self._leads_into(path, move)), None):
            return f"`{self._shown(referrer)}` refers to it where it is"
        return None

    def _own_links_lost(self, path: str, move: Move) -> Iterator[str]:
        """Paths in JSON start at the project or the plugin, so they don't depend on the file's place."""
        old, new = os.path.dirname(path), os.path.dirname(move.after(path))
        for written in () if ".json" in os.path.basename(path) else _paths_in(self._text(path)):
            target = joined(old, written)
            is_link = not os.path.isabs(written) and ("." in written or "/" in written)
            is_lost = is_link and self.files.exists(target) and joined(new, written) != move.after(target)
            if is_lost or ("/" in written and self._reaches(written, os.path.dirname(move.path), move)):
                yield written

    def _leads_into(self, path: str, move: Move) -> bool:
        if self.files.raw_kind(path) is Kind.LINK:
            target = self.files.real(path)
            is_left_behind = is_within(move.path, target) and not is_within(move.to, target)
            return is_left_behind or is_within(target, move.path)
        name, text = os.path.basename(move.path), self._text(path)
        spellings = (name, quote(os.fsencode(name)))
        lines = [line for line in text.split("\n") if any(each in line for each in spellings)]
        paths = (written for written in _paths_in("\n".join(lines)) if "/" in written or "." in written)
        return any(self._reaches(written, os.path.dirname(path), move) for written in paths)

    def _reaches(self, written: str, folder: str, move: Move) -> bool:
        """A path may start at the file's folder, or at a project or a plugin above it."""
        starts = lineage(folder) if "/" in written else [folder]
        targets = [joined(start, written.lstrip("/")) for start in starts if is_within(start, self.root)]
        return any(
            self.files.exists(target) and is_within(self.files.real(target), move.path)
            for target in (*targets, joined(folder, written))
        )

    @cached_property
    def _tree(self) -> list[str]:
        return list(self._below(self.root, frozenset(INSTALLED)))

    def _below(self, path: str, closed: frozenset[str] = frozenset()) -> Iterator[str]:
        """No link is followed, and a repository's history stands as one path."""
        waiting = [path]
        while waiting:
            name = os.path.basename(current := waiting.pop())
            if self.files.raw_kind(current) is not Kind.FOLDER or name in _HISTORY:
                yield current
            elif name not in closed or current == path:
                waiting += (os.path.join(current, entry) for entry in self.files.entries(current))

    def _text(self, path: str) -> str:
        name = os.path.basename(path)
        if not re.fullmatch(_TEXT_ENDINGS, os.path.splitext(name)[1].lower()):
            return ""
        try:
            data = b"" if self.files.raw_kind(path) is Kind.LINK else self.files.read(path)
        except Unreadable:
            return ""
        return "" if b'"cchealth_baseline"' in data[:100] else data.decode("utf-8", "replace")

    def _shown(self, path: str) -> str:
        return relative(path, self.root)


def _paths_in(text: str) -> Iterator[str]:
    text = re.sub(r"\$\{?\w+\}?\\?\"?|\w+://\S+", " ", text)
    for written in dict.fromkeys(re.findall(_PATH_AS_WRITTEN, text) + re.findall(_PATH_WITH_SPACES, text)):
        if re.search(r"\w", written) and "%00" not in written:
            yield unquote(written.rstrip("."))
