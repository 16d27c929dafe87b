"""Minimal changes to frontmatter that keep its comments and layout."""

from cchealth.changes.edit import Replace
from cchealth.syntax.frontmatter import Document, Reading
from cchealth.syntax.source import KeyPath, Span


def rename_key(document: Document, key: KeyPath, name: str) -> Replace:
    place = document.place(*key)
    line = document.source.line_span(place.line)
    start = document.source.text.find(str(key[-1]), line.start + place.column - 1)
    return Replace(document.path, Span(start, start + len(str(key[-1]))), name)


def value_span(document: Document, key: str) -> Span:
    """A top-level field's value as written, over all its lines and with any comment after it."""
    source = document.source
    number = document.place(key).line
    start, end = source.line_span(number)
    start = source.text.find(":", start, end) + 1
    while (line := source.line_span(number := number + 1)).start < document.header.end:
        text = source.text[line.start : line.end]
        if text.strip() and text[0] not in " \t-":
            break
        end = line.end if text.strip() else end
    written = source.text[start : min(end, document.header.end)]
    space = len(written) - len(written.lstrip(" \t"))
    return Span(start + space, start + max(len(written.rstrip()), space))


def set_field(document: Document, key: str, written: str) -> Replace:
    """Give a top-level field this YAML text, adding the field or the frontmatter where it is missing."""
    if key in document.fields:
        span = value_span(document, key)
        space = " " if document.source.text[span.start - 1] == ":" else ""
        return Replace(document.path, span, space + written)
    if document.reading is Reading.ABSENT:
        return Replace(document.path, Span(0, 0), f"---\n{key}: {written}\n---\n")
    end = document.source.text.rfind("\n", 0, document.header.end) + 1
    return Replace(document.path, Span(end, end), f"{key}: {written}\n")
