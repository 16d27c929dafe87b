"""An edit as a value, and what it changes."""

import codecs
import os
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from cchealth.changes.keys import SetKey, with_keys
from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.overlay import Changes, Content, File, Link, Overlay
from cchealth.files.system import FileSystem, Kind, Unreadable, is_within, joined
from cchealth.syntax.source import Source, Span


class Replace(NamedTuple):
    """The replacements of one edit all count offsets in the file's text before that edit."""

    path: str
    span: Span
    text: str


class Write(NamedTuple):
    path: str
    data: bytes


class Move(NamedTuple):
    """A file, or a folder with all that it holds."""

    path: str
    to: str

    def after(self, path: str) -> str:
        """Where a path is once the move is made."""
        return self.to + path[len(self.path) :] if is_within(path, self.path) else path


class MakeExecutable(NamedTuple):
    path: str


Step = Replace | SetKey | Write | Move | MakeExecutable


class Edit(NamedTuple):
    """A safe edit moves no file and leaves what the client loads as it was."""

    title: str
    steps: tuple[Step, ...]
    safe: bool = False


class EditError(Exception):
    """An edit can't be made, or does harm. Of several edits, `culprits` are those at fault, if known."""

    def __init__(self, reason: str, culprits: Collection[object] = ()) -> None:
        super().__init__(reason)
        self.culprits = culprits


def together(edits: Iterable[Edit]) -> Edit:
    """One edit of several that were all proposed on the same files. A step that they share is made once."""
    steps = {(type(step), step): step for edit in edits for step in edit.steps}
    return Edit("", tuple(steps.values()))


def applied(files: FileSystem, edit: Edit) -> Overlay:
    """The files as they would be after the edit."""
    return Overlay(files, changes_of(files, edit))


def changes_of(files: FileSystem, edit: Edit) -> Changes:
    changes: dict[str, Content] = {}
    replacements: dict[str, list[Replace]] = {}
    try:
        for step in edit.steps:
            if isinstance(step, Replace):
                replacements.setdefault(files.real(step.path), []).append(step)
        for path, steps in replacements.items():
            source = _utf8(path, files.read(path))
            changes[path] = _file(files, path, _encoded(source, _replaced(source, steps)))
        # Keys are set a run at a time, so that a thousand of them cost one parse of their file.
        others = (step for step in edit.steps if not isinstance(step, Replace))
        for _, (first, *rest) in groupby(others, lambda s: s.path if isinstance(s, SetKey) else object()):
            keys = [step for step in (first, *rest) if isinstance(step, SetKey)]
            now = Overlay(files, dict(changes))
            changes.update(_keys_set(now, keys) if isinstance(first, SetKey) else _changes(now, first))
    except Unreadable as error:
        raise EditError(f"a path that it needs is {error.kind}") from error
    return changes


def stored(files: FileSystem, path: str) -> Content:
    """The file or link at a path whose folders are no links, as an overlay would hold it."""
    if files.raw_kind(path) is Kind.LINK:
        return Link(files.raw_link(path))
    return _file(files, path, files.read(path, STATE_FILE_BYTES)) if files.is_file(path) else None


def with_keys_set(path: str, data: bytes, steps: Iterable[SetKey]) -> bytes:
    """A JSON file's bytes after these steps. A blank file counts as an empty object."""
    source = _utf8(path, data if data.strip() else b"{}\n")
    try:
        text = with_keys(source, steps)
    except ValueError as error:
        raise EditError(str(error)) from error
    return data if text == source.text else _encoded(source, text)


def _keys_set(files: FileSystem, steps: list[SetKey]) -> Iterator[tuple[str, Content]]:
    path = steps[0].path
    data = files.read(path, STATE_FILE_BYTES) if files.exists(path) else b""
    if (changed := with_keys_set(path, data, steps)) != data:
        yield from _changes(files, Write(path, changed))


def _changes(files: FileSystem, step: Write | Move | MakeExecutable) -> Iterator[tuple[str, Content]]:
    if isinstance(step, Write):
        is_new = not files.exists(step.path)
        yield files.real(step.path), File(step.data) if is_new else _file(files, step.path, step.data)
    elif isinstance(step, MakeExecutable):
        file = _file(files, step.path, files.read(step.path))
        yield files.real(step.path), file._replace(mode=file.mode | (file.mode & 0o444) >> 2)
    elif files.exists(step.to):
        raise EditError(f"`{os.path.basename(step.to)}` is already there")
    else:
        source = os.path.join(files.real(os.path.dirname(step.path)), os.path.basename(step.path))
        yield from _moved(files, source, Move(source, files.real(step.to)))


def _moved(files: FileSystem, source: str, move: Move) -> Iterator[tuple[str, Content]]:
    kind, target = files.raw_kind(source), move.after(source)
    if kind is Kind.FOLDER:
        for name in files.raw_entries(source):
            yield from _moved(files, os.path.join(source, name), move)
        return
    if kind is Kind.LINK:
        link = files.raw_link(source)
        leads_to = move.after(joined(os.path.dirname(source), link))
        yield (
            target,
            Link(leads_to if os.path.isabs(link) else os.path.relpath(leads_to, os.path.dirname(target))),
        )
    else:
        yield target, _file(files, source, files.read(source, STATE_FILE_BYTES))
    yield source, None


def _file(files: FileSystem, path: str, data: bytes) -> File:
    details = files.details(path)
    return File(data, details.mode, details.modified)


def _replaced(source: Source, steps: list[Replace]) -> str:
    pieces, position = [], 0
    for step in sorted(steps, key=lambda step: step.span):
        if step.span.start < position:
            raise EditError("its changes overlap")
        pieces += [
            source.text[position : step.span.start],
            step.text.replace("\r\n", "\n").replace("\n", source.newline),
        ]
        position = step.span.end
    return "".join(pieces) + source.text[position:]


def _utf8(path: str, data: bytes) -> Source:
    if not (source := Source(path, data)).is_utf8:
        raise EditError("the file is not UTF-8")
    return source


def _encoded(source: Source, text: str) -> bytes:
    return (codecs.BOM_UTF8 if source.has_bom else b"") + text.encode("utf-8", "backslashreplace")
