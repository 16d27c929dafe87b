"""Which of a skill's files the model can get to from SKILL.md."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.analysis.mentions import FileMention, document_mentions, file_mentions
from cchealth.files.folder_names import is_sample_folder
from cchealth.files.system import FileSystem, Kind, Unreadable, is_within, joined, relative
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import Skill
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Source

MOST_HOPS = 3
_REFERENCE_FOLDERS = ("reference", "references")
_FOR_PEOPLE = ("readme", "license", "changelog", "contributing")
_LINKED = re.compile(r"\]\(([\w./-]{1,200}\.md)[)#]")
_NAMED = re.compile(r"`(references?/[\w./-]{1,200}\.md)`")


class ReferencePages(NamedTuple):
    references: list[str]
    """Its own Markdown files within `MOST_HOPS`, nearest first."""
    too_deep: list[str]
    unreached: list[str]
    """Files in a reference folder that nothing leads to."""
    broken: list[FileMention]
    """Paths in those references that lead nowhere."""


def text_of(files: FileSystem, path: str) -> str:
    """Empty if it can't be read. References aren't kept, since together they can outweigh memory."""
    try:
        return files.read(path).decode("utf-8-sig", "replace")
    except Unreadable:
        return ""


def reach_of(skill: Skill, folder: str, context: Context) -> ReferencePages:
    files = context.files
    waiting = {path: _spellings(path, folder) for path in _documents(files, folder) if path != skill.path}
    named = {mention.path for mention in file_mentions(skill, context)} if waiting else set()
    reach = ReferencePages([], [], [], [])
    level = [path for path in waiting if path in named or _leads_to(skill.document.body, waiting[path])]
    hops = 1
    while level:
        (reach.references if hops <= MOST_HOPS else reach.too_deep).extend(level)
        for path in level:
            del waiting[path]
        following: dict[str, None] = {}
        for path in level:
            text = text_of(files, path)
            following |= {other: None for other in waiting if _leads_to(text, waiting[other])}
            reach.broken.extend(_broken(path, text, skill, folder, context))
        level, hops = list(following), hops + 1
    for path in waiting:
        parts = relative(path, folder).lower().split("/")
        if parts[0] in _REFERENCE_FOLDERS and not parts[-1].startswith(_FOR_PEOPLE):
            reach.unreached.append(path)
    return reach


def _documents(files: FileSystem, folder: str) -> Iterator[str]:
    def is_own(inner: str) -> bool:
        name = os.path.basename(inner)
        foreign = name.startswith(".") or (is_sample_folder(name) and "template" not in name)
        return not foreign and is_within(files.real(inner), home) and SKILL_FILE not in files.entries(inner)

    home = files.real(folder)
    return (path for path in files.walk(folder, is_own) if path.endswith(".md"))


def _spellings(path: str, folder: str) -> tuple[str, str]:
    parent, slash, name = relative(path, folder).rpartition("/")
    return name, parent + slash


def _leads_to(text: str, spellings: tuple[str, str]) -> bool:
    """By its name, or by its folder as a whole: `references/`, `references/<topic>.md`."""
    name, parent = spellings
    at = text.find(name)
    while at > 0 and (text[at - 1].isalnum() or text[at - 1] in "-_") and text[at - 1].isascii():
        at = text.find(name, at + 1)
    return at >= 0 or (bool(parent) and any(parent + mark in text for mark in "`)<{*[ "))


def _broken(path: str, text: str, skill: Skill, folder: str, context: Context) -> list[FileMention]:
    """The full finder is slow, so it runs only where a plain path is seen to be missing."""
    if ".md" not in text:
        return []
    bases = (os.path.dirname(path), folder)
    written = {*_LINKED.findall(text), *_NAMED.findall(text)}
    kind = context.files.kind
    if all(any(kind(joined(base, name)) is not Kind.MISSING for base in bases) for name in written):
        return []
    mentions = document_mentions(Document(Source(path, text.encode())), skill, context)
    return [mention for mention in mentions if not mention.exists and mention.written in written]
