"""JSON documents. Their schemas are in `cchealth/schemas`."""

import json
from collections.abc import Iterator
from typing import Any

from cchealth.files.display import Shown

SCHEMA_VERSION = 1


def plain(value: Any) -> Any:
    """Named tuples as objects, all the way down."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, map(plain, value), strict=True))
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value


def located(value: Any, shown: Shown) -> dict[str, Any]:
    """A named tuple as an object, with its `path` as it is shown."""
    return {**value._asdict(), "path": shown(value.path)}


def json_document(fields: dict[str, Any]) -> str:
    return "".join(json_pieces(fields))


def json_pieces(fields: dict[str, Any]) -> Iterator[str]:
    """One line for each item of a list: readable and diffable, and the fast encoder does the work.

    An iterator counts as a list, and spares holding all its items at once.
    """
    yield f'{{\n  "schema_version": {SCHEMA_VERSION}'
    for name, value in fields.items():
        yield f',\n  "{name}": '
        if isinstance(value, list | Iterator):
            before = "["
            for item in value:
                yield f"{before}\n    {_ENCODE(item)}"
                before = ","
            yield "[]" if before == "[" else "\n  ]"
        else:
            yield json.dumps(value, indent=2).replace("\n", "\n  ")
    yield "\n}\n"


_ENCODE = json.JSONEncoder(check_circular=False).encode
