"""Which of a skill's files the model can get to from SKILL.md."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.analysis.mentions import FileMention, file_mentions, may_name, missing_pages
from cchealth.files.folder_names import REFERENCES, is_sample_folder
from cchealth.files.system import FileSystem, Unreadable, is_within, relative
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import Skill
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Source

MOST_HOPS = 3
_FOR_PEOPLE = ("readme", "license", "changelog", "contributing")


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
    waiting = {path: relative(path, folder) for path in _documents(files, folder) if path != skill.path}
    named = {mention.path for mention in file_mentions(skill, context)} if waiting else set()
    reach = ReferencePages([], [], [], [])
    level = [path for path in waiting if path in named or may_name(skill.document.body, waiting[path])]
    hops = 1
    while level:
        (reach.references if hops <= MOST_HOPS else reach.too_deep).extend(level)
        for path in level:
            del waiting[path]
        following: dict[str, None] = {}
        for path in level:
            text = text_of(files, path)
            following |= {other: None for other in waiting if may_name(text, waiting[other])}
            reach.broken.extend(missing_pages(Document(Source(path, text.encode())), skill, context))
        level, hops = list(following), hops + 1
    for path, name in waiting.items():
        parts = name.lower().split("/")
        if parts[0] in REFERENCES and not parts[-1].startswith(_FOR_PEOPLE):
            reach.unreached.append(path)
    return reach


def _documents(files: FileSystem, folder: str) -> Iterator[str]:
    def is_own(inner: str) -> bool:
        name = os.path.basename(inner)
        foreign = name.startswith(".") or (is_sample_folder(name) and "template" not in name)
        return not foreign and is_within(files.real(inner), home) and SKILL_FILE not in files.entries(inner)

    home = files.real(folder)
    return (path for path in files.walk(folder, is_own) if path.endswith(".md"))
