"""Paths for a page that may be shared: none tells where things lie on this machine."""

import os
import re

from cchealth.files.system import is_within, lineage, relative

# These are the same on every machine, and the reader needs them whole.
_SYSTEM_FOLDERS = ("/etc/", "/usr/", "/opt/", "/Library/")
_KEPT_PARTS = 2
# The client names a project's data folder after the project's absolute path.
_PROJECT_DATA = re.compile(r"(?<=/projects/)(?:[A-Z]-)?-[\w-]+(?=/)")


class SharedPaths:
    """Paths start at `folder`, or at `~` if there is a `home`. Any other shows only its end."""

    def __init__(self, folder: str, home: str | None = None) -> None:
        self._folder, self._home = folder, home
        self._above = set(lineage(folder))
        known = [re.escape(path) for path in (folder, home) if path and os.path.dirname(path) != path]
        tops = [re.escape(top) + r"[/\\][^\s`/\\]+" for path in (folder, home) if path for top in _top(path)]
        starts = "|".join([*known, *tops]) or "(?!)"
        self._in_text = re.compile(rf"(?<![^\s`\"'(=:])(?:{starts})(?:[/\\][^\s`\"')]*|(?![^\s`]))")

    def shown(self, path: str) -> str:
        if path == self._folder:
            short = os.path.basename(path)
        elif is_within(path, self._folder):
            short = relative(path, self._folder)
        elif self._home and is_within(path, self._home):
            short = f"~/{relative(path, self._home)}".removesuffix("/.")
        elif os.path.dirname(path) in self._above and os.path.splitext(path)[1]:
            short = relative(path, self._folder)
        elif path.startswith(_SYSTEM_FOLDERS) or not os.path.isabs(path):
            short = path
        else:
            parts = path.split(os.sep)[3:] or [os.path.basename(path)]
            # The outermost two may name a user, and `.claude` alone does not say which project it is.
            kept = _KEPT_PARTS + (parts[-_KEPT_PARTS:-1] == [".claude"])
            short = "/".join(["…", *parts[-kept:]])
        return _PROJECT_DATA.sub("…", short)

    def within(self, text: str) -> str:
        """Shortens the paths in a sentence that lie near the folder or the home. Others are the author's."""
        return _PROJECT_DATA.sub("…", self._in_text.sub(lambda found: self.shown(found[0]), text))


def _top(path: str) -> list[str]:
    """Its outermost folder, such as `/home`, unless it is the root."""
    return list(lineage(path))[-2:-1]
