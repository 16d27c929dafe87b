"""All that the reading takes from one component's own files. Only a comparison with others is left to do."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from cchealth.analysis.context import Context
from cchealth.analysis.mentions import FileMention, file_mentions
from cchealth.analysis.references import text_of
from cchealth.analysis.text import is_substantive
from cchealth.files.system import is_within
from cchealth.model.components import Agent, Skill
from cchealth.quality.substance.lines import Lines, name_words, read_lines, without_name
from cchealth.syntax.frontmatter import Document

KNOWLEDGE, BRIEF, STUB, COPY, TOOL = "knowledge", "brief", "stub", "copy", "tool"

_PAGES_READ = 8
_STUB_CHARACTERS, _KNOWLEDGE_CHARACTERS, _ENDS_COMPARED = 300, 1200, 800
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1")
_FORMS = ("template", "example", "asset", "prompt")


class BundledFile(NamedTuple):
    """A file that ships with the component, and that its body names."""

    written: str
    line: int
    holds: str
    """A page is `KNOWLEDGE`, `BRIEF`, a `STUB` or a `COPY` of an earlier one. Anything else is a `TOOL`."""
    key: int = 0
    """Equal for pages that differ only in their component's name."""


class SortedBody(NamedTuple):
    kind: str
    name: str
    """Without its plugin's."""
    checksum: int
    """Equal for mirrors: the same description and the same body."""
    lines: Lines
    files: tuple[BundledFile, ...]


def read_body(component: Skill | Agent, description: str, context: Context) -> SortedBody:
    name, document = component.name.rpartition(":")[2], component.document
    return SortedBody(
        component.kind,
        name,
        crc32(_body_bytes(document), crc32(description.encode(errors="replace"))),
        read_lines(name, description, document.markdown),
        tuple(_bundled(component, name, context)),
    )


def _body_bytes(document: Document) -> bytes:
    source = document.source
    header = source.text[: document.body_start].encode(errors="replace")
    return source.data.removeprefix(BOM_UTF8)[len(header) :]


def _bundled(component: Skill | Agent, name: str, context: Context) -> Iterator[BundledFile]:
    files = context.files
    named = [each for each in file_mentions(component, context) if each.exists and files.is_file(each.path)]
    folder = os.path.dirname(component.path) if component.kind == "skill" else None
    own = [
        each for each in named if each.path.endswith(_SCRIPTS) or (folder and is_within(each.path, folder))
    ]
    yield from (BundledFile(each.written, each.place.line, TOOL) for each in own if not _is_page(each))
    keys = set()
    for page in islice(filter(_is_page, own), _PAGES_READ):
        text = text_of(files, page.path)
        ends = text[:_ENDS_COMPARED] + text[-_ENDS_COMPARED:]
        key = crc32(without_name(ends, name_words(name)))
        yield BundledFile(page.written, page.place.line, _holds(page, text, is_seen=key in keys), key)
        keys.add(key)


def _is_page(mention: FileMention) -> bool:
    return mention.path.endswith(".md")


def _holds(page: FileMention, text: str, *, is_seen: bool) -> str:
    if len(text) < 2 * _KNOWLEDGE_CHARACTERS and not is_substantive(text, _STUB_CHARACTERS):
        # A form to fill in is mostly headings and placeholders, and rightly so.
        return BRIEF if text.strip() and any(form in page.written.lower() for form in _FORMS) else STUB
    return COPY if is_seen else KNOWLEDGE if len(text) >= _KNOWLEDGE_CHARACTERS else BRIEF
