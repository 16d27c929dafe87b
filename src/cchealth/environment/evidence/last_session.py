"""What a transcript shows of its session: the client's version, the model, and what it was sent at the start.

The format is internal to the client, so every field is optional.
"""

import contextlib
import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from cchealth.files.limits import MIB
from cchealth.files.saved_text import json_object, object_at, text_at
from cchealth.syntax.invisible import display_width
from cchealth.syntax.scalars import as_strings

MAX_LINE_BYTES = 4 * MIB
NAME = re.compile(r"[^\x00-\x1f]{1,200}")
SESSIONS_TRIED = 20
_REPLIES_KEPT = 4
_TAIL_BYTES = 256 * 1024


class HookOutput(NamedTuple):
    """What a SessionStart hook added. `label` is its command or status message, and is never shown."""

    label: str
    text: str


class LastSession(NamedTuple):
    """A session in which a model answered.

    `model` keeps its `[1m]` suffix. `listing` maps each skill, by its name without the label and in the
    order sent, to whether it had its description (False: bare). It is None when none was recorded.
    """

    path: str
    model: str
    client_version: str | None
    listing: dict[str, bool] | None
    hook_outputs: tuple[HookOutput, ...] = ()


class SentListing(NamedTuple):
    """A session's opening listing: the width of each entry in the order sent, or None for a bare one."""

    cwd: str
    written: float
    widths: dict[str, int | None]


def lines_of(path: str) -> Iterator[bytes]:
    """A file's lines in bounded memory. Those over `MAX_LINE_BYTES` are mostly images, and are left out."""
    with open(path, "rb", buffering=256 * 1024) as stream:
        read_line = partial(stream.readline, MAX_LINE_BYTES)
        for line in iter(read_line, b""):
            if len(line) < MAX_LINE_BYTES:
                yield line
                continue
            while line and not line.endswith(b"\n"):
                line = read_line()


def newest_transcripts(config_dir: str) -> list[str]:
    """The last few of all projects, newest first. Only regular files are among them."""
    found = []
    for folder in _entries(os.path.join(config_dir, "projects")):
        for entry in _entries(folder.path):
            with contextlib.suppress(OSError):
                if entry.name.endswith(".jsonl") and stat.S_ISREG((status := entry.stat()).st_mode):
                    found.append((status.st_mtime, entry.path))
    return [path for _, path in sorted(found, reverse=True)[:SESSIONS_TRIED]]


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def last_version(path: str) -> str:
    """The client that wrote to it last, since a session can be resumed after an upgrade. May be empty."""
    with contextlib.suppress(OSError), open(path, "rb") as stream:
        size = stream.seek(0, os.SEEK_END)
        for length in (_TAIL_BYTES, 2 * MAX_LINE_BYTES):
            stream.seek(max(size - length, 0))
            for line in reversed(stream.read(length).split(b"\n")):
                if b'"version"' in line and (version := text_at(json_object(line) or {}, "version")):
                    return version
    return ""


def sent_listing(path: str, version: str) -> SentListing | None:
    """The first whole listing that this version of the client wrote there."""
    cwd = ""
    with contextlib.suppress(OSError):
        for line in lines_of(path):
            if b'"skill_listing"' in line or (not cwd and b'"cwd"' in line):
                record = json_object(line) or {}
                cwd = text_at(record, "cwd") or cwd
                is_whole = object_at(record, "attachment").get("isInitial") is not False
                is_its = text_at(record, "version") in (version, "")
                if is_whole and is_its and (widths := _widths(record)) is not None:
                    return SentListing(cwd, os.path.getmtime(path), widths)
    return None


def read_session(path: str) -> LastSession | None:
    replies: deque[bytes] = deque(maxlen=_REPLIES_KEPT)
    listing: dict[str, bool] | None = None
    hook_records = []
    try:
        for line in lines_of(path):
            if b'"skill_listing"' in line:
                listing = _updated_listing(listing, json_object(line) or {})
            elif not replies and b'"hookEvent"' in line and b'"SessionStart' in line:
                hook_records.append(object_at(json_object(line) or {}, "attachment"))
            elif b'"assistant"' in line and b'"model"' in line and b'"<synthetic>"' not in line:
                replies.append(line)
    except OSError:
        return None
    for line in reversed(replies):
        record = json_object(line) or {}
        model = text_at(record, "requestedModel") or text_at(object_at(record, "message"), "model")
        if record.get("type") == "assistant" and not record.get("isSidechain") and NAME.fullmatch(model):
            version = text_at(record, "version") or None
            return LastSession(path, model, version, listing, _hook_outputs(hook_records))
    return None


def _updated_listing(listing: dict[str, bool] | None, record: dict[str, object]) -> dict[str, bool] | None:
    if (widths := _widths(record)) is None:
        return listing
    sent = {name: width is not None for name, width in widths.items()}
    # After the first listing, the client sends only the skills that are new.
    return (listing or {}) | sent if object_at(record, "attachment").get("isInitial") is False else sent


def _widths(record: dict[str, object]) -> dict[str, int | None] | None:
    attachment = object_at(record, "attachment")
    names = attachment.get("names")
    if attachment.get("type") != "skill_listing" or record.get("isSidechain") or not isinstance(names, list):
        return None
    entries = {name: "" for name in names if isinstance(name, str)}
    current = None
    for line in text_at(attachment, "content").split("\n"):
        # A description can run over several lines, which may start with a hyphen too.
        name = line[2:].partition(": ")[0].partition(" (")[0]
        if line.startswith("- ") and entries.get(name) == "":
            current = name
        if current:
            entries[current] += line
    return {name: display_width(text) if ": " in text or not text else None for name, text in entries.items()}


def _hook_outputs(records: list[dict[str, object]]) -> tuple[HookOutput, ...]:
    """Plain output is in a hook's own record. All `additionalContext` is in one more, shortened if long."""
    records = [record for record in records if record.get("hookEvent") == "SessionStart"]
    outputs, asked = [], []
    added: list[str] = []
    for record in records:
        if record.get("type") == "hook_additional_context":
            added += as_strings(record.get("content"))
        elif label := text_at(record, "command"):
            is_sent = record.get("type") == "hook_success"
            outputs.append(HookOutput(label, text_at(record, "content") if is_sent else ""))
            answer = object_at(json_object(text_at(record, "stdout")) or {}, "hookSpecificOutput")
            if text := text_at(answer, "additionalContext"):
                asked.append(HookOutput(label, text))
    for output in sorted(asked, key=lambda output: output.text not in added):
        if added:
            index = added.index(output.text) if output.text in added else 0
            outputs.append(output._replace(text=added.pop(index)))
    return (*outputs, *(HookOutput("", text) for text in added))
