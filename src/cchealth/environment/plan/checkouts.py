"""Which files a plan may change, and how a personal file is kept out of git."""

import os
import re
from functools import cache

from cchealth.changes.commit import is_read_only
from cchealth.changes.edit import EditError, Write
from cchealth.environment.facts import Facts
from cchealth.errors import UsageError
from cchealth.files.repository import find_repository, git_folders
from cchealth.files.system import FileSystem, Unreadable, is_within, lineage, relative
from cchealth.loader.installed import plugins_folder
from cchealth.model.components import Scope

_PERSONAL = r"settings\.local\.json|CLAUDE\.local\..*md"


class Checkouts:
    def __init__(self, facts: Facts) -> None:
        self._files, session = facts.reader.files, facts.session
        installed = [plugins_folder(session.launch, session.settings), session.launch.machine.managed]
        self._closed = [self._files.real(folder) for folder in installed]
        self._shared = {file.path for file in facts.found.settings if file.origin.scope is Scope.PROJECT}
        self._git = cache(_answer)

    def require_open(self, path: str) -> None:
        """Raises `EditError` for a file that no step may change, even by hand."""
        if any(is_within(self._files.real(path), folder) for folder in self._closed):
            raise EditError(f"`{path}` is a plugin's or the administrator's")
        for folder in filter(self._files.is_file, lineage(os.path.dirname(path))):
            raise EditError(f"`{folder}` is a file")
        if is_read_only(path):
            raise EditError(f"`{path}` is read-only")

    def caution(self, path: str) -> str | None:
        """Why a change to this file would reach other people."""
        if path in self._shared:
            return f"It changes `{path}`, which the project shares."
        if not (inside := self._inside(path)):
            return None
        root, name = inside
        if self._files.exists(path):
            tracked = self._git(root, "ls-files", "--", name)
            index = os.path.join(git_folders(self._files, root)[0], "index")
            if tracked or (tracked is None and self._files.exists(index)):
                return f"It changes `{path}`, which is committed to git."
        if _is_personal(path) and self._ignoring_pattern(root, name).startswith("!"):
            return f"A `.gitignore` lets `{path}` into git."
        return None

    def keeping_out(self, path: str, files: FileSystem) -> list[Write]:
        """The step that lists a personal file in the clone's own `info/exclude`, unless git ignores it."""
        if not _is_personal(path) or not (inside := self._inside(path)) or self._ignoring_pattern(*inside):
            return []
        exclude = os.path.join(git_folders(self._files, inside[0])[1], "info", "exclude")
        line = os.fsencode("/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", inside[1]))
        try:
            data = files.read(exclude) if files.exists(exclude) else b""
        except Unreadable as error:
            raise EditError(f"`{exclude}` is {error.kind}") from error
        gap = b"\n" if data and not data.endswith(b"\n") else b""
        return [] if line in data.splitlines() else [Write(exclude, data + gap + line + b"\n")]

    def _inside(self, path: str) -> tuple[str, str] | None:
        """The checkout that holds the file, and the file's name in it."""
        real = self._files.real(path)
        repository = find_repository(self._files, os.path.dirname(real))
        return repository and (repository.root, relative(real, repository.root))

    def _ignoring_pattern(self, root: str, name: str) -> str:
        words = "--no-literal-pathspecs", "check-ignore", "--verbose", "--no-index"
        answer = self._git(root, *words, f"./{name}") or ""
        found = re.search(r":\d+:(.*)\t", answer)
        return found[1] if found else ""


def _is_personal(path: str) -> bool:
    return bool(re.fullmatch(_PERSONAL, os.path.basename(path)))


def _answer(root: str, *words: str) -> str | None:
    """None where git fails, as `check-ignore` does when no pattern matches."""
    from cchealth.files.git import git

    try:
        return os.fsdecode(git(root, *words))
    except UsageError:
        return None
