"""Makes frontmatter valid YAML by quoting the values that aren't, with every word kept."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from cchealth.changes.edit import Edit, Replace
from cchealth.client.value import Client
from cchealth.syntax.frontmatter import Document, Reading, quoted
from cchealth.syntax.source import Span
from cchealth.syntax.yaml_text import Yaml, YamlError

_KEY = re.compile(r"^([\w-]+):(?:[ \t]+|(?=\r?$))", re.M)
_TAB_INDENT = re.compile(r"^\t+", re.M)
_LIST_ITEM = re.compile(r"^([ \t]*- +)(\S[^\r\n]*)", re.M)
_PROSE = ("description", "when_to_use")
_LONGEST_HEADER = 100_000


def quote_values(document: Document, client: Client) -> Edit | None:
    """Safe where the client already read the same fields by its own repair."""
    start, end = document.header
    header = document.source.text[start:end]
    if len(header) > _LONGEST_HEADER or (document.error and document.error.over_limit):
        return None
    steps, mended, position = [], "", 0
    for key, span in _fields(header, client.fields.skill | client.fields.agent):
        written = header[span.start : span.end]
        if _parsed(f"key: {written}") is None and (text := _mended(key, written)):
            steps.append(Replace(document.path, Span(start + span.start, start + span.end), text))
            mended, position = mended + header[position : span.start] + text, span.end
    fields = _parsed(mended + header[position:])
    if not steps or fields is None:
        return None
    return Edit(
        "Quote the values",
        tuple(steps),
        safe=document.reading is Reading.REPAIRED and fields == document.fields,
    )


def _fields(header: str, known: Container[str]) -> Iterator[tuple[str, Span]]:
    """Each value. Inside an `<example>`, lines such as `user:` belong to the description."""
    keys: list[re.Match[str]] = []
    for key in _KEY.finditer(header):
        above = header[keys[-1].start() : key.start()] if keys else ""
        if key[1] in known or above.count("<example") <= above.count("</example"):
            keys.append(key)
    for key, end in zip(keys, [after.start() for _, after in pairwise(keys)] + [len(header)], strict=False):
        lines = header[key.end() : end].rstrip().split("\n")
        while len(lines) > 1 and lines[-1].startswith("#"):
            lines.pop()
        yield key[1], Span(key.end(), key.end() + len("\n".join(lines).rstrip()))


def _mended(key: str, written: str) -> str | None:
    spaced = _TAB_INDENT.sub(lambda tabs: "  " * len(tabs[0]), written)
    items = _LIST_ITEM.sub(_quoted_item, spaced)
    for attempt in (spaced, items):
        if _parsed(f"key: {attempt}") is not None:
            return attempt
    first, *later = written.replace("\r\n", "\n").split("\n")
    # A stray line after any other field may not be part of its value at all.
    if not first or first[0] in "|>" or (later and key not in _PROSE):
        return None
    lines = [first, *(line if line.startswith(" ") or not line else f"  {line}" for line in later)]
    return quoted(_unwrapped("\n".join(lines)))


def _quoted_item(item: re.Match[str]) -> str:
    """A comment after it stays a comment."""
    value = re.split(r"[ \t]+#", item[2])[0].rstrip()
    return item[0] if _parsed(f"key: {item[2]}") else item[1] + quoted(value) + item[2][len(value) :]


def _unwrapped(text: str) -> str:
    """Without quotes that were meant to hold all of it. Those of `"fast" or "slow"` are part of the words."""
    mark, inside = text[0], text[1:]
    if mark not in "'\"":
        return text
    escaped = '\\"' if mark == '"' else "''"
    if inside.endswith(mark):
        inside = inside[:-1]
    elif mark == "'" or mark in inside:
        return text
    # An apostrophe stands within a word. Of the others, the first must open something.
    bare = re.sub(r"(?<=\w)'(?=\w)", "", inside.replace(escaped, ""))
    before, found, after = bare.partition(mark)
    if found and not (re.search(r"(?:^|[\s(\[])$", before) and after[:1].strip()):
        return text
    return inside.replace(escaped, mark)


def _parsed(text: str) -> object:
    try:
        return Yaml(text.replace("\r\n", "\n")).value
    except YamlError:
        return None
