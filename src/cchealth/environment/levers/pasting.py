"""What to paste into a settings file, and where, so that the file is still valid JSON."""

import json
from typing import Any

from cchealth.environment.report import Paste
from cchealth.syntax.wording import named


def settings_paste(present: dict[str, Any] | None, values: dict[str, Any], inside: tuple[str, ...]) -> Paste:
    """`present` is what the file holds, if anything. `values` belong in the object that `inside` leads to."""
    if present is None:
        return Paste("Save this as the whole file", _written(nested(values, inside)))
    opening = "the file's first `{`"
    while inside and isinstance(within := present.get(inside[0]), dict):
        present, opening, inside = within, f"the `{{` that follows `{inside[0]}`", inside[1:]
    values = nested(values, inside)
    entries = "\n".join(line[2:] for line in _written(values).splitlines()[1:-1])
    older = [name for name in values if name in present]
    if len(older) == len(values) == 1:
        return Paste(f"Replace the entry for `{older[0]}` with this, and keep any comma after it", entries)
    removal = f", then remove the older entries for {named(older, most=len(older))}" if older else ""
    return Paste(f"Paste this right after {opening}{removal}", entries + ("," if present else ""))


def nested(values: dict[str, Any], inside: tuple[str, ...]) -> dict[str, Any]:
    for name in reversed(inside):
        values = {name: values}
    return values


def _written(values: dict[str, Any]) -> str:
    return json.dumps(values, indent=2, ensure_ascii=False)
