"""Text that a person saved and handed to cchealth itself: a paste, a verdict, the preferences.

The client never reads these files, so any common encoding is welcome here.
"""

import codecs
import json
import os
import stat

from cchealth.errors import UsageError

MAX_SAVED_BYTES = 16 * 1024 * 1024


def decode_saved_text(data: bytes) -> str:
    """UTF-8 or UTF-16, with or without a byte order mark. Never fails."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    head = data[:4096]
    if head.count(0) > len(head) // 8:
        little_endian = head[1::2].count(0) > head[::2].count(0)
        return data.decode("utf-16-le" if little_endian else "utf-16-be", "replace")
    return data.decode("utf-8-sig", "replace")


def read_saved_text(path: str, limit: int = MAX_SAVED_BYTES) -> str:
    """The text of a regular file. Raises `UsageError` with the cause; a FIFO is never opened."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UsageError(f"{path} is not a regular file")
        if status.st_size > limit:
            raise UsageError(f"{path} is larger than {limit >> 20} MiB")
        with open(path, "rb") as stream:
            return decode_saved_text(stream.read())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def json_object(source: str | bytes) -> dict[str, object] | None:
    """The JSON object that `source` holds, or None when it holds anything else."""
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def object_at(record: dict[str, object], key: str) -> dict[str, object]:
    """A field of lenient JSON that should be an object; empty when it isn't."""
    value = record.get(key)
    return value if isinstance(value, dict) else {}


def objects_at(record: dict[str, object], key: str) -> list[dict[str, object]]:
    """The objects in a field that should be a list of them."""
    value = record.get(key)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_at(record: dict[str, object], key: str) -> str:
    """A field that should be a string; empty when it isn't. Lone surrogates become `?`."""
    value = record.get(key)
    return value.encode("utf-8", "replace").decode("utf-8") if isinstance(value, str) else ""
