"""JSON documents. Their schemas are in `cchealth/schemas`."""

from __future__ import annotations

import json
from typing import Any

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


def json_document(fields: dict[str, Any]) -> str:
    """One line for each item of a list: readable and diffable, and the fast encoder does the work."""
    members = []
    for name, value in {"schema_version": SCHEMA_VERSION, **fields}.items():
        if isinstance(value, list) and value:
            text = "[\n    " + ",\n    ".join(map(_ENCODE, value)) + "\n  ]"
        else:
            text = json.dumps(value, indent=2).replace("\n", "\n  ")
        members.append(f'  "{name}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"


_ENCODE = json.JSONEncoder(check_circular=False).encode
