"""The temporary folder through which `env` and the model that drives it pass files.

It has one place on every system, because a skill's `allowed-tools` must name it. The plugin's data folder
won't do: the client asks before each write there, as it does for a here-document that holds JSON.
"""

import contextlib
import os
import re
import shutil

from cchealth.errors import UsageError
from cchealth.store.folder import write_private

FOLDER = ".cache/cchealth/exchange"
_FILES = {"inventory": "inventory.txt", "context": "context.txt", "collisions": "collisions.json"}
_STALE_SECONDS = 24 * 60 * 60


class Exchange:
    """One conversation's folder. Raises `UsageError` with the cause."""

    def __init__(self, home: str, name: str) -> None:
        if not re.fullmatch(r"[\w-]{1,100}", name, re.A):
            raise UsageError("the ID of an exchange is up to 100 letters, digits, hyphens and underscores")
        self._folder = os.path.normpath(os.path.join(home, FOLDER, name))
        self._paths = {role: os.path.join(self._folder, file) for role, file in _FILES.items()}

    def open(self, inventory: str, now: float) -> dict[str, object]:
        """Starts afresh with only the inventory, and says which file is for what."""
        self.remove()
        self._remove_abandoned(now)
        try:
            os.makedirs(self._folder, mode=0o700)
        except OSError as error:
            raise UsageError(f"cannot make {self._folder}: {error.strerror}") from error
        write_private(self._paths["inventory"], inventory)
        return {"descriptions": inventory.count("\n"), **self._paths}

    def left(self, role: str) -> str | None:
        """The path of the `context` or `collisions` file, if the model wrote it."""
        return self._paths[role] if os.path.isfile(self._paths[role]) else None

    def remove(self) -> None:
        try:
            with contextlib.suppress(FileNotFoundError):
                shutil.rmtree(self._folder)
        except OSError as error:
            raise UsageError(f"cannot remove {self._folder}: {error.strerror or error}") from error

    def _remove_abandoned(self, now: float) -> None:
        with contextlib.suppress(OSError), os.scandir(os.path.dirname(self._folder)) as others:
            for other in others:
                if now - other.stat(follow_symlinks=False).st_mtime > _STALE_SECONDS:
                    shutil.rmtree(other.path, ignore_errors=True)
