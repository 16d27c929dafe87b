"""Scans the files of one owner, and weighs each hit by the part that its file plays."""

import os
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.analysis.ownership import (
    CLAIMS,
    FileClaim,
    FileRole,
    Owner,
    claims_of,
    runs_unasked,
    starts_in,
    upheld,
)
from cchealth.analysis.reach import LAUNCHED
from cchealth.analysis.starts import Start
from cchealth.analysis.text_kinds import TEMPLATE_SUFFIXES, TextKind
from cchealth.files.folder_names import EXAMPLE_WORDS
from cchealth.files.gitignore import is_ignored
from cchealth.files.system import Kind, Unreadable
from cchealth.model.components import Agent, Workflow
from cchealth.model.plugins import Plugin
from cchealth.security.detector import MINIFIED
from cchealth.security.hits import Category, Confidence, Hit, Purpose
from cchealth.security.quoting import code_quotes
from cchealth.security.scan import TextScan
from cchealth.security.scanned_text import ScannedText
from cchealth.syntax.source import Source

_REVIEW, _SCAN = "security review", "scan"
ARCHIVE, COMPILED = "an archive whose content is run", "a compiled program"
_SNIFFED_BYTES = 1024
# How such files begin.
_SEALED = {
    ARCHIVE: rb"(?s)(?:#!.*?\n)?PK\x03\x04|\x1f\x8b|\xfd7zXZ|7z\xbc\xaf|BZh\d1AY|\(\xb5/\xfd|.{257}ustar",
    COMPILED: rb"(?s)\x7fELF|MZ|\0asm|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|.[\x0c-\x0f]\r\n",
}
# The shell drops them, so they hide a word from a reader and change nothing.
_EMPTY_QUOTES = r"""(?<=\w)(?:""|'')(?=\w)"""
_INCIDENTAL = "it is elsewhere in the repository, and no skill, agent or hook refers to it"
_FOR_PEOPLE = "a README tells people of it, and nothing sends the model there"
_IGNORED = "git ignores this file, so it isn't published"


class Review(NamedTuple):
    hits: list[tuple[str, Hit]]
    unscanned: list[tuple[FileClaim, str]]
    """Each with words that complete "This path is ...": a `Kind`, `ARCHIVE` or `COMPILED`."""


def review(owner: Owner, context: Context) -> Review:
    return context.once((_REVIEW, owner.path), lambda: _review(owner, context))


def forget_reviews(context: Context) -> None:
    """For a run that goes through thousands of owners in steps."""
    context.forget(_REVIEW, _SCAN, CLAIMS, LAUNCHED)


def _review(owner: Owner, context: Context) -> Review:
    found = Review([], [])
    for claim in claims_of(owner, context):
        outcome = context.once((_SCAN, claim.path, claim.kind), partial(_scanned, claim, context))
        starts = starts_in(claim, context)
        # Most files are clean, and then it doesn't matter whose they are.
        if not (outcome or starts or isinstance(owner, Workflow)) or not (file := upheld(claim, context)):
            continue
        if isinstance(outcome, str):
            if file.role is FileRole.USED or outcome not in _SEALED:
                found.unscanned.append((file, outcome))
            continue
        purpose = _purpose(file, owner)
        hits = list(outcome.hits(purpose, partial(runs_unasked, file.path, context))) if outcome else []
        for start in starts:
            if start.is_unasked or purpose is Purpose.ACTIVE:
                hits = _with_command(hits, start)
        if isinstance(owner, Workflow):
            hits += _in_prompts(owner)
        if isinstance(owner, Agent) and owner.origin.plugin and file.path == owner.path:
            hits = [_in_plugin_agent(hit, owner) for hit in hits]
        found.hits.extend((file.path, _in_role(hit, file, context)) for hit in hits)
    return found


def _scanned(file: FileClaim, context: Context) -> TextScan | str | None:
    """Its scan, or why it can't be read. None if it is clean, or private so that only its commands count."""
    if file.role is FileRole.PRIVATE:
        return None
    try:
        known = context.reader.known_source(file.path)
        data = known.data if known else context.files.read(file.path)
    except Unreadable as error:
        return context.files.why_closed(file.path) if error.kind is Kind.FOLDER else error.kind
    if file.kind is TextKind.SCRIPT and b"\0" in (head := data[:_SNIFFED_BYTES]):
        for sealed, beginning in _SEALED.items():
            if re.match(beginning, head):
                return sealed
    result = TextScan(_text_of(file, data), file.kind)
    return result if result.found else None


def _purpose(file: FileClaim, owner: Owner) -> Purpose:
    if file.role is FileRole.TEST:
        return Purpose.TEST
    if file.path == owner.path:
        return Purpose.ACTIVE
    # A name excuses no page or script that a body or a hook sends the model or the client to.
    is_data = file.kind is TextKind.CONFIG or file.path.endswith(TEMPLATE_SUFFIXES)
    if file.role is not FileRole.USED or is_data:
        home = owner.root if isinstance(owner, Plugin) else os.path.dirname(owner.path)
        below = file.path.removeprefix(home)
        # `render_template.py` is a working script.
        if file.kind is TextKind.SCRIPT and not is_data:
            below = os.path.dirname(below)
        if not EXAMPLE_WORDS.isdisjoint(re.split(r"[\W_]", below.lower())):
            return Purpose.SAMPLE
    return Purpose.REFERENCE if file.kind is TextKind.PROSE else Purpose.ACTIVE


def _text_of(file: FileClaim, data: bytes) -> bytes:
    """Empty for a compiled program. A zero byte doesn't make a script one, as shells read past it."""
    if b"\0" not in data[:_SNIFFED_BYTES]:
        return data
    if encoding := Source(file.path, data).wide_encoding:
        return data.decode(encoding, "replace").encode()
    is_text = "." in os.path.basename(file.path) or b"\0" not in data[:_SNIFFED_BYTES].partition(b"\n")[0]
    return data if is_text else b""


def _with_command(hits: list[Hit], start: Start) -> list[Hit]:
    """Adds what shows only once the command is decoded and joined to its arguments."""
    command = TextScan(re.sub(_EMPTY_QUOTES, "", start.command).encode("utf-8", "replace"), TextKind.COMMAND)
    for hit in command.hits(Purpose.ACTIVE, lambda: start.is_unasked):
        if not start.is_unasked and hit.confidence is Confidence.SUSPICIOUS:
            hit = hit._replace(why="installing runs it")
        same = [other for other in hits if other.category is hit.category and other.line in start.lines]
        if all(_weight(hit) > _weight(other) for other in same):
            hits = [other for other in hits if other not in same or other.what != hit.what]
            place = start.place
            hits.append(hit._replace(line=place.line, column=place.column, end=place[3:]))
    return hits


def _in_prompts(workflow: Workflow) -> Iterator[Hit]:
    """A workflow's strings are the prompts of its agents, so what they order counts as in a body."""
    script = ScannedText(workflow.source.data, TextKind.SCRIPT)
    for quote in code_quotes(script.data, 0, len(script.data), is_shell=False).strings():
        prompt = re.sub(rb"""\\(["'`])""", rb"\1", script.data[quote.start + 1 : quote.end - 1])
        for hit in TextScan(prompt, TextKind.PROSE).hits(Purpose.ACTIVE):
            if hit.confidence is Confidence.SUSPICIOUS and hit.category is not Category.HARDCODED_CREDENTIAL:
                yield hit._replace(line=script.line_index(quote.start) + hit.line, column=1, end=(0, 0))


def _weight(hit: Hit) -> tuple[int, bool]:
    return -hit.confidence.rank, hit.is_grave


def _in_plugin_agent(hit: Hit, agent: Agent) -> Hit:
    is_mode = hit.category is Category.SAFETY_OVERRIDE and "permissionMode" in agent.document.fields
    if is_mode and hit.line == agent.document.place("permissionMode").line:
        return hit._replace(
            confidence=Confidence.LIKELY_SAFE, why="the client ignores it in a plugin's agent"
        )
    return hit


def _in_role(hit: Hit, file: FileClaim, context: Context) -> Hit:
    if file.role is FileRole.USED or hit.confidence not in (Confidence.SUSPICIOUS, Confidence.UNCERTAIN):
        return hit
    is_secret = hit.category is Category.HARDCODED_CREDENTIAL
    if is_secret and file.role is FileRole.PRIVATE:
        return hit._replace(confidence=Confidence.LIKELY_SAFE, why="this file is one person's own")
    root = context.files.boundary if context.heeds_ignore_files else None
    if is_secret and root and is_ignored(context.files, file.path, root):
        return hit._replace(confidence=Confidence.LIKELY_SAFE, why=_IGNORED)
    if hit.category is Category.OBFUSCATION and file.path.endswith(".min.js"):
        return hit._replace(confidence=Confidence.UNCERTAIN, why=MINIFIED.why)
    if hit.category is Category.SAFETY_OVERRIDE and os.path.basename(file.path).upper().startswith("README"):
        return hit._replace(confidence=Confidence.LIKELY_SAFE, why=_FOR_PEOPLE)
    if file.role is FileRole.INCIDENTAL:
        return hit._replace(confidence=list(Confidence)[hit.confidence.rank + 1], why=_INCIDENTAL)
    return hit
