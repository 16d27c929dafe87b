"""Suppression comments: `cchealth: ignore RULE` for the next line, `cchealth: ignore-file RULE` for all."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cchealth.checking.config import rule_names, unknown
from cchealth.files.system import FileSystem, Unreadable
from cchealth.rules.findings import Finding
from cchealth.rules.registry import rule_named
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.source import Place, Source

_MARK = b"cchealth:"
_COMMENT = r"[ \t]*(<!--|#|//)[ \t]*cchealth:[ \t]*(ignore-file|ignore)(?![\w-])(.*)"


class Comment(NamedTuple):
    place: Place
    rules: tuple[str, ...]
    covers: int | None
    """The line that it speaks for. None for the whole file."""


def is_security(finding: Finding) -> bool:
    rule = rule_named(finding.rule)
    return rule is not None and rule.family == "Security"


def comments_in(source: Source) -> Iterator[Comment]:
    """Only a comment on a line of its own counts. One in a Markdown code block can't cover the whole file."""
    document = Document(source) if source.path.lower().endswith(".md") else None
    pattern, offset = re.compile(_COMMENT), 0
    waiting: list[Comment] = []
    for number, line in enumerate(source.text.split("\n"), 1):
        found = pattern.match(line) if "cchealth:" in line else None
        if found and (not document or _is_comment(document, offset, found[1], found[2])):
            rules = tuple(found[3].partition("--")[0].replace(",", " ").split())
            comment = Comment(Place(source.path, number), rules, None)
            if found[2] == "ignore-file":
                yield comment
            else:
                waiting.append(comment)
        elif waiting and line.strip():
            yield from (comment._replace(covers=number) for comment in waiting)
            waiting = []
        offset += len(line) + 1


def _is_comment(document: Document, offset: int, opener: str, verb: str) -> bool:
    if offset < document.header.end:
        return opener == "#"
    return verb == "ignore" if document.markdown.fence_at(offset) else opener == "<!--"


def with_comments(
    findings: Sequence[Finding], files_of: Callable[[str], FileSystem], policy: str
) -> tuple[list[Finding], list[tuple[Place, str]]]:
    """The findings, with those that a comment covers hidden; and remarks on comments that do nothing."""
    remarks: dict[Place, str] = {}

    @cache
    def covered(path: str) -> dict[tuple[str, int | None], Place]:
        comments = _read(files_of(path), path)
        for comment in comments:
            if not comment.rules:
                remarks[comment.place] = "This comment names no rule, so it hides nothing."
            elif wrong := [name for name in comment.rules if name not in rule_names()]:
                remarks[comment.place] = unknown("rule", wrong[0], rule_names())
        return {(rule, comment.covers): comment.place for comment in comments for rule in comment.rules}

    def judged(finding: Finding) -> Finding:
        places = covered(finding.path)
        place = places.get((finding.rule, finding.line)) or places.get((finding.rule, None))
        if not place or finding.hidden_by:
            return finding
        if policy == "none":
            remarks[place] = 'This comment hides nothing under `inline-suppressions = "none"`.'
        elif policy != "all" and is_security(finding):
            remarks[place] = (
                "A file can't hide its own security finding. Use `[[suppress]]` in the configuration."
            )
        else:
            return finding._replace(hidden_by="comment")
        return finding

    return list(map(judged, findings)), sorted(remarks.items())


def _read(files: FileSystem, path: str) -> list[Comment]:
    try:
        data = files.read(path)
    except Unreadable:
        return []
    return list(comments_in(Source(path, data))) if _MARK in data else []
