"""An edit as a value, and what it changes."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.files.limits import STATE_FILE_BYTES
from cchealth.files.overlay import Changes, Content, File, Link, Overlay
from cchealth.files.system import FileSystem, Kind, Unreadable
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


class MakeExecutable(NamedTuple):
    path: str


Step = Replace | Write | Move | MakeExecutable


class Edit(NamedTuple):
    """A safe edit moves no file and leaves what the client loads as it was."""

    title: str
    steps: tuple[Step, ...]
    safe: bool = False


class EditError(Exception):
    """An edit can't be made. The message says why."""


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
            changes[path] = _file(files, path, _replaced(Source(path, files.read(path)), steps))
        for step in edit.steps:
            if not isinstance(step, Replace):
                changes.update(_changes(Overlay(files, dict(changes)), step))
    except Unreadable as error:
        raise EditError(f"a path that it needs is {error.kind}") from error
    return changes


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
        yield from _moved(files, source, files.real(step.to))


def _moved(files: FileSystem, source: str, target: str) -> Iterator[tuple[str, Content]]:
    kind = files.raw_kind(source)
    if kind is Kind.FOLDER:
        for name in files.raw_entries(source):
            yield from _moved(files, os.path.join(source, name), os.path.join(target, name))
        return
    if kind is Kind.LINK:
        link = files.raw_link(source)
        leads_to = os.path.join(os.path.dirname(source), link)
        yield (
            target,
            Link(link if os.path.isabs(link) else os.path.relpath(leads_to, os.path.dirname(target))),
        )
    else:
        yield target, _file(files, source, files.read(source, STATE_FILE_BYTES))
    yield source, None


def _file(files: FileSystem, path: str, data: bytes) -> File:
    details = files.details(path)
    return File(data, details.mode, details.modified)


def _replaced(source: Source, steps: list[Replace]) -> bytes:
    if not source.is_utf8:
        raise EditError("the file is not UTF-8")
    pieces, position = [], 0
    for step in sorted(steps, key=lambda step: step.span):
        if step.span.start < position:
            raise EditError("its changes overlap")
        pieces += [
            source.text[position : step.span.start],
            step.text.replace("\r\n", "\n").replace("\n", source.newline),
        ]
        position = step.span.end
    text = "".join(pieces) + source.text[position:]
    return (codecs.BOM_UTF8 if source.has_bom else b"") + text.encode("utf-8", "backslashreplace")
