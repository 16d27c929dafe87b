"""Managed settings lose only their offending keys, and a broken restriction still restricts."""

from collections.abc import Sequence
from typing import Any

from cchealth.client.value import Client
from cchealth.loader.shapes import mismatches
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.json_text import JsonDocument


def salvaged(
    document: JsonDocument, written: dict[str, Any], flaws: Sequence[Skip], client: Client
) -> tuple[dict[str, Any], list[Skip]]:
    """The values that count, and each flaw with its outcome. A flaw's reason comes in as only the problem."""
    values, skips, flaws = dict(written), [], list(flaws)
    for name, shape in client.settings.checked_when_managed.items():
        for mismatch in mismatches(written[name], shape, (name,)) if name in written else ():
            place = document.place(name)
            flaws.append(
                Skip(place, "settings", Cause.SETTINGS_TYPE, mismatch.problem, mismatch.cure, key=(name,))
            )
    broken: dict[str, set[str | int]] = {}
    for flaw in flaws:
        name, outcome = str(flaw.key[0]) if flaw.key else "", "it is ignored"
        strictest = client.settings.strictest.get(name)
        if name in client.settings.kept_in_part and flaw.key[1:]:
            broken.setdefault(name, set()).add(flaw.key[1])
        elif isinstance(strictest, bool) and written[name] in ("true", "false"):
            values[name], outcome = written[name] == "true", "the client reads it without the quotes"
        elif strictest is not None:
            values[name] = list(strictest) if isinstance(strictest, tuple) else strictest
            outcome = "the client takes the strictest value"
        else:
            values.pop(name, None)
        skips.append(flaw._replace(reason=f"{flaw.reason}, so {outcome}."))
    return values | {name: _without(written[name], parts) for name, parts in broken.items()}, skips


def _without(value: list[Any] | dict[str, Any], parts: set[str | int]) -> object:
    if isinstance(value, list):
        return [item for index, item in enumerate(value) if index not in parts]
    return {name: item for name, item in value.items() if name not in parts}
