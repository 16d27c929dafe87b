"""Files to documents, each parsed once, with a skip for whatever can't be read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from cchealth.client.value import Client
from cchealth.files.limits import FILE_BYTES, MIB
from cchealth.files.overlay import Overlay
from cchealth.files.system import FileSystem, Kind, Unreadable, is_within
from cchealth.model.components import Origin
from cchealth.model.inventory import Inventory
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import Place, Source

_Result = TypeVar("_Result")
AddEntry = Callable[[Inventory, "Reader", str, Origin], bool]
_MOST_TEXTS_KEPT = 1000
_OBSTACLES = {
    Kind.DANGLING: (Cause.DANGLING_LINK, "Point the link at the right place, or remove it."),
    Kind.LOOP: (Cause.DANGLING_LINK, "Point the link at the right place, or remove it."),
    Kind.OUTSIDE: (Cause.OUTSIDE_LINK, "Check the folder that it leads to by its own path."),
    Kind.OVERSIZED: (Cause.OVER_LIMIT, "Move the bulk into another file."),
    Kind.TOO_DEEP: (Cause.OVER_LIMIT, "Flatten the folders."),
    Kind.DENIED: (Cause.UNREADABLE, "Give it read permission."),
}


class Reader:
    def __init__(self, files: FileSystem, client: Client, *, earlier: Reader | None = None) -> None:
        """Documents of an `earlier` reader are reused where the bytes are the same."""
        self.files = files
        self.client = client
        self._documents: dict[tuple[object, str], Any] = {}
        self._results: dict[object, Any] = {}
        self._earlier = earlier

    def over(self, files: FileSystem) -> Reader:
        """A reader for a changed view of the same files, which parses only what differs."""
        return Reader(files, self.client, earlier=self)

    def unless_changed(self, path: str, key: object, compute: Callable[[], _Result]) -> _Result:
        """Work that reads only `path` and below is not done again on an overlay that leaves it alone."""
        files, earlier = self.files, self._earlier
        if earlier and (path, key) in earlier._results and isinstance(files, Overlay):
            real = earlier.files.real(path)
            if files.base is earlier.files and not any(is_within(changed, real) for changed in files.changes):
                known: _Result = earlier._results[path, key]
                return known
        self._results[path, key] = result = compute()
        return result

    def add_entry(self, add: AddEntry, found: Inventory, path: str, origin: Origin) -> bool:
        """Load one of a folder's many entries. The language server's reader answers from memory."""
        return add(found, self, path, origin)

    def known_source(self, path: str) -> Source | None:
        """A file that was read already."""
        document = self._documents.get((Document, path)) or self._documents.get((JsonDocument, path))
        return document.source if document else None

    def done_with(self, document: Document | JsonDocument) -> None:
        """Among thousands of documents, one that isn't being read keeps only its bytes."""
        if len(self._documents) > _MOST_TEXTS_KEPT:
            (document if isinstance(document, Document) else document.source).forget()

    def markdown(self, path: str, kind: str, name: str = "") -> Document | Skip:
        try:
            document = self._parsed(Document, path, FILE_BYTES)
        except Unreadable as error:
            return obstructed(path, kind, error.kind, name)
        is_picky = document.reading is Reading.REPAIRED and not self.client.reading.mends_crlf_frontmatter
        if is_picky and "\r\n" in document.source.text[: document.header.end]:
            document = self._documents[Document, path] = Document(document.source, quotes_values=False)
        return document

    def json(self, path: str, kind: str, limit: int = FILE_BYTES) -> JsonDocument | Skip:
        try:
            return self._parsed(JsonDocument, path, limit)
        except Unreadable as error:
            skip = obstructed(path, kind, error.kind)
            return skip._replace(
                reason=skip.reason.replace(f"{FILE_BYTES // MIB} MiB", f"{limit // MIB} MiB")
            )

    def _parsed(self, parse: Callable[[Source], _Result], path: str, limit: int) -> _Result:
        if (key := (parse, path)) not in self._documents:
            data = self.files.read(path, limit)
            known = self._earlier and self._earlier._documents.get(key)
            self._documents[key] = known if known and known.source.data == data else parse(Source(path, data))
            self.done_with(self._documents[key])
        document: _Result = self._documents[key]
        return document


def obstructed(path: str, kind: str, obstacle: Kind, name: str = "") -> Skip:
    cause, cure = _OBSTACLES.get(
        obstacle, (Cause.UNREADABLE, "Replace it with a regular file, or remove it.")
    )
    outcome = (
        "it was not checked" if cause in (Cause.OUTSIDE_LINK, Cause.OVER_LIMIT) else "nothing loads from it"
    )
    return Skip(Place(path), kind, cause, f"This path is {obstacle}, so {outcome}.", cure, name)


def strict_json(
    found: Inventory, reader: Reader, path: str, kind: str, consequence: str, limit: int = FILE_BYTES
) -> JsonDocument | None:
    """A file that may be absent and is of no use unless valid. Any other fault is added as a skip."""
    document = found.unless_skip(reader.json(path, kind, limit)) if reader.files.exists(path) else None
    return document and found.unless_skip(invalid_json(document, kind, consequence) or document)


def invalid_json(document: JsonDocument, kind: str, consequence: str) -> Skip | None:
    """The skip for a file that isn't strict JSON. `consequence` follows the word "so"."""
    if not (flaw := document.flaw):
        return None
    place = document.source.place(flaw.span.start)
    if encoding := document.source.wide_encoding:
        reason = f"This file is saved as {encoding[:6].upper()}, so {consequence}."
        return Skip(Place(document.path), kind, Cause.ENCODING, reason, "Save it as UTF-8.")
    if document.over_limit:
        reason = f"This file has {flaw.problem}, so it was not checked."
        return Skip(place, kind, Cause.OVER_LIMIT, reason, "Flatten it.")
    cure = {
        "": f"Remove the {flaw.problem.split()[-1]}.",
        ",": "Add the comma.",
        None: "Make it strict JSON.",
    }[flaw.mended]
    return Skip(
        place, kind, Cause.INVALID_JSON, f"Line {place.line} has {flaw.problem}, so {consequence}.", cure
    )
