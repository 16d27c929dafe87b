"""The journal of applied plans, and the names that the user always keeps.

Each plan is one private file, written before its first change, with the bytes of every file before and after.
"""

import contextlib
import glob
import os
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from cchealth.changes.revisions import Revision
from cchealth.errors import UsageError
from cchealth.files.atomic import PARTIAL_FILES
from cchealth.store.folder import data_folder, read_document, write_document, write_private
from cchealth.syntax.scalars import as_strings

_LARGEST_ENTRY = 2**30
_SPARE_BYTES = 16_384


class JournalEntry(NamedTuple):
    applied_at: float
    revisions: tuple[Revision, ...]


class Journal:
    """It ignores `CLAUDE_PLUGIN_DATA`, so that a terminal can undo what the plugin applied."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        own = {name: value for name, value in variables.items() if name != "CLAUDE_PLUGIN_DATA"}
        self.folder = os.path.join(data_folder(own), "tune")

    def entries(self) -> list[str]:
        """The paths of the plans that can be undone, oldest first."""
        return self._matching("plan-*[0-9].json")

    def add(self, entry: JournalEntry, withheld: Collection[str]) -> str:
        """`withheld` are the skills that have had no description until now. Gives the entry's path."""
        numbers = (os.path.basename(path).split("-")[1] for path in self._matching("plan-[0-9]*-*"))
        number = max((int(text) for text in numbers if text.isdigit()), default=0) + 1
        path = os.path.join(self.folder, f"plan-{number:06}-{os.getpid()}.json")
        largest = max(len(each.after) + len(each.before or b"") for each in entry.revisions)
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            write_private(path + ".spare", os.urandom((largest + _SPARE_BYTES) // 2).hex())
            write_document(path + ".withheld", {"at": entry.applied_at, "skills": sorted(withheld)})
            write_document(path, {"applied_at": entry.applied_at, "files": [*map(_stored, entry.revisions)]})
        except (OSError, UsageError) as error:
            self.remove(path)
            cause = f"cannot write {self.folder}: {error.strerror}" if isinstance(error, OSError) else error
            raise UsageError(f"Nothing was changed, as the journal comes first: {cause}.") from error
        return path

    def read(self, path: str) -> JournalEntry:
        document: dict[str, Any] = read_document(path, _LARGEST_ENTRY)
        try:
            return JournalEntry(float(document["applied_at"]), tuple(map(_revision, document["files"])))
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(
                f"{path} is damaged, so its plan can't be undone; repair or delete it"
            ) from error

    def free_spare_room(self, path: str) -> None:
        """Undo needs room for one file at a time, also on a disk that has filled up since."""
        _remove(path + ".spare")

    def remove(self, path: str) -> None:
        for each in (path, path + ".spare", path + ".withheld", *self._matching(PARTIAL_FILES)):
            _remove(each)
        with contextlib.suppress(OSError):
            os.rmdir(self.folder)
            os.rmdir(os.path.dirname(self.folder))

    def set_aside(self, path: str) -> str:
        """Keeps the old bytes of a plan that was not undone whole. Gives their new path."""
        kept = path.removesuffix(".json") + ".undone.json"
        os.replace(path, kept)
        return kept

    def withheld_since(self, moment: float) -> set[str]:
        """The skills that were without a description when a plan was applied after `moment`."""
        names: set[str] = set()
        for path in self._matching("plan-*.withheld"):
            with contextlib.suppress(UsageError):
                document = read_document(path)
                if isinstance(at := document.get("at"), int | float) and at > moment:
                    names.update(as_strings(document.get("skills")))
        return names

    def kept(self) -> set[str]:
        """Raises `UsageError` for a broken file, as a plan without it could disable what was to be kept."""
        path = self._keep_file
        return set(as_strings(read_document(path).get("keep"))) if os.path.lexists(path) else set()

    def store_kept(self, names: Collection[str]) -> None:
        write_document(self._keep_file, {"keep": sorted(names)})

    @property
    def _keep_file(self) -> str:
        return os.path.join(self.folder, "keep.json")

    def _matching(self, pattern: str) -> list[str]:
        return sorted(glob.glob(os.path.join(glob.escape(self.folder), pattern)))


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)


def _stored(revision: Revision) -> dict[str, object]:
    """Text stays readable, so that a person can recover it."""
    before = None if revision.before is None else _text(revision.before)
    return revision._asdict() | {"before": before, "after": _text(revision.after)}


def _revision(fields: dict[str, Any]) -> Revision:
    before = None if fields["before"] is None else _bytes(fields["before"])
    folders = tuple(map(os.fspath, fields["new_folders"]))
    return Revision(os.fspath(fields["path"]), before, _bytes(fields["after"]), int(fields["mode"]), folders)


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _bytes(text: str) -> bytes:
    return str.encode(text, "utf-8", "surrogateescape")
