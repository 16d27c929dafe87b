"""What the client's transcripts show: what was used, and which session is the newest.

The format is internal to the client, so every field is optional. Files are streamed, and a line is
parsed only when a byte search says that it may matter. Only names, counts and times leave this module.
"""

from __future__ import annotations

import os
import re
import stat
from datetime import UTC, datetime
from typing import NamedTuple

from cchealth.environment.evidence.last_session import (
    NAME,
    SESSIONS_TRIED,
    LastSession,
    lines_of,
    read_session,
)
from cchealth.files.saved_text import json_object, object_at, objects_at, text_at

_COUNTED_TOOL = re.compile(rb'"name": ?"(?:Skill"|Workflow"|Agent"|Task"|mcp__)')
_COMMAND = re.compile(r"<command-name>/?([^<>\n]{1,200})</command-name>")


class Uses(NamedTuple):
    """How often the model chose something, how often the user typed it, and the latest of either (UTC)."""

    by_model: int = 0
    manual: int = 0
    last_used: datetime | None = None


class Visit:
    """One transcript: where and when it began, and the last use that it shows of each name.

    `folder` is its project's folder under `projects/`. A subagent's transcript is not a session.
    """

    def __init__(self, path: str, modified: float, folder: str, is_session: bool) -> None:
        self.path, self.modified, self.folder, self.is_session = path, modified, folder, is_session
        self.cwd = ""
        self.began: datetime | None = None
        self.used: dict[tuple[str, str], datetime | None] = {}
        """By kind (`skill`, `agent` or `server`) and name."""

    def last_session(self) -> LastSession | None:
        return read_session(self.path)


def read_transcripts(config_dir: str, own_folder: str) -> Transcripts:
    """Stream `<config_dir>/projects/**/*.jsonl`; `own_folder` is the one with this project's.

    A use counts once, however many resumed or forked sessions repeat it. Nothing is raised: a missing
    folder gives `files_read == 0`, and FIFOs and devices count as unreadable without being opened.
    """
    found = Transcripts()
    sessions: list[tuple[float, str]] = []
    root = os.path.join(config_dir, "projects")
    for folder, _, names in os.walk(root, onerror=found.note_unreadable_folder):
        top, _, below = os.path.relpath(folder, root).partition(os.sep)
        for name in names:
            if name.endswith(".jsonl"):
                path = os.path.join(folder, name)
                modified = found.read(path, top, is_session=not (below or name.startswith("agent-")))
                if folder == own_folder and modified is not None:
                    sessions.append((modified, path))
    newest_first = (path for _, path in sorted(sessions, reverse=True)[:SESSIONS_TRIED])
    found.newest = next(filter(None, map(read_session, newest_first)), None)
    return found


class Transcripts:
    """Uses across all projects, and how much was read.

    `skills` is keyed as the listing names them (`kit:a`), and also holds workflows and built-in
    commands (`clear`).
    `mcp_servers` is keyed as tool names spell them: look one up with `server_key`. `unreadable_lines`
    were cut off or broken.
    """

    def __init__(self) -> None:
        self.skills: dict[str, Uses] = {}
        self.agents: dict[str, Uses] = {}
        self.mcp_servers: dict[str, Uses] = {}
        self.files_read = self.unreadable_files = self.unreadable_lines = 0
        self.newest: LastSession | None = None
        self.visits: list[Visit] = []
        self._counted: set[int] = set()

    def note_unreadable_folder(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            self.unreadable_files += 1

    def read(self, path: str, folder: str, *, is_session: bool) -> float | None:
        """Count one file's uses. Gives its modification time, or None when it can't be read."""
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                self.visits.append(Visit(path, status.st_mtime, folder, is_session))
                self._scan(self.visits[-1])
                self.files_read += 1
                return status.st_mtime
        except OSError:
            pass
        self.unreadable_files += 1
        return None

    def _scan(self, visit: Visit) -> None:
        for line in lines_of(visit.path):
            if (not visit.cwd and b'"cwd"' in line) or (not visit.began and b'"timestamp"' in line):
                opening = json_object(line) or {}
                visit.cwd = visit.cwd or text_at(opening, "cwd")
                visit.began = visit.began or _time_of(opening)
            if not line.endswith(b"}\n") and not line.rstrip().endswith(b"}"):
                self.unreadable_lines += not line.isspace()
            elif (b'"tool_use"' in line and _COUNTED_TOOL.search(line)) or b"<command-name>" in line:
                record = json_object(line)
                if record is None:
                    self.unreadable_lines += 1
                elif record.get("type") == "assistant":
                    self._count_tool_calls(record)
                elif record.get("type") == "user":
                    self._count_command(record)

    def _count_tool_calls(self, record: dict[str, object]) -> None:
        for block in objects_at(object_at(record, "message"), "content"):
            if block.get("type") != "tool_use":
                continue
            tool, arguments = text_at(block, "name"), object_at(block, "input")
            if tool == "Skill":
                table, name = self.skills, text_at(arguments, "skill").strip().removeprefix("/")
            elif tool == "Workflow":
                table, name = self.skills, text_at(arguments, "name")
            elif tool in ("Agent", "Task"):
                table, name = self.agents, text_at(arguments, "subagent_type") or "general-purpose"
            elif tool.startswith("mcp__"):
                table, name = self.mcp_servers, tool.split("__")[1]
            else:
                continue
            self._count(table, name, text_at(block, "id"), record, manual=False)

    def _count_command(self, record: dict[str, object]) -> None:
        # Skill bodies and compaction summaries arrive as user lines too, and may quote the tag.
        if record.get("isMeta") or record.get("isCompactSummary"):
            return
        message = object_at(record, "message")
        texts = [text_at(block, "text") for block in objects_at(message, "content")]
        if command := _COMMAND.search("\n".join([text_at(message, "content"), *texts])):
            self._count(self.skills, command[1], "", record, manual=True)

    def _count(
        self, table: dict[str, Uses], name: str, call_id: str, record: dict[str, object], *, manual: bool
    ) -> None:
        if not NAME.fullmatch(name):
            return
        # A resumed session may repeat a use in another project, so this comes before repeats are dropped.
        kind = "skill" if table is self.skills else "agent" if table is self.agents else "server"
        self.visits[-1].used[kind, name] = _time_of(record)
        if identity := call_id or text_at(record, "uuid"):
            key = hash((identity, name))  # A third of the memory that the strings would take.
            if key in self._counted:
                return
            self._counted.add(key)
        before = table.get(name, Uses())
        latest = max(filter(None, (before.last_used, _time_of(record))), default=None)
        table[name] = Uses(before.by_model + (not manual), before.manual + manual, latest)


def _time_of(record: dict[str, object]) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text_at(record, "timestamp"))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
