"""Converts a file to UTF-8, where its bytes can be read in only one way."""

import re

from cchealth.changes.edit import Edit, Write
from cchealth.syntax.source import Source

_LATIN_PAGES = ("cp1250", "cp1252", "cp1254", "cp1257")
# A letter outside a Latin word may be Cyrillic or Greek. A sign in an odd place may be a DOS letter,
# or half of a Japanese one.
_OUT_OF_PLACE = (
    r"[^\0-\x7f]{2}|(?<![A-Za-z])[^\W\0-\x7f](?![A-Za-z])|[A-Za-z][“‘]|[A-Za-z][”…™][A-Za-z]"
    r"|•\S|[^\0-\x7f][@\\^{|}~]|[\0‚„†‡‰‹›]"
)


def as_utf8(source: Source) -> Edit | None:
    text = _wide(source.data, source.wide_encoding) if source.wide_encoding else _narrow(source.data)
    title = f"Convert from {source.wide_encoding or 'cp1252'} to UTF-8"
    return None if text is None else Edit(title, (Write(source.path, text.encode()),))


def _wide(data: bytes, encoding: str) -> str | None:
    """A run of plain bytes was added by a program that writes UTF-8, and would come out as Chinese."""
    try:
        return None if re.search(rb"[ -~]{12}|[ -~]{3}\r?\n(?!\0)", data) else data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _narrow(data: bytes) -> str | None:
    """Nothing in a file names its code page, so the Latin ones must agree: `è` in one is `č` in another."""
    try:
        text, *others = {data.decode(page) for page in _LATIN_PAGES}
    except UnicodeDecodeError:
        return None
    return None if others or re.search(_OUT_OF_PLACE, text) else text
