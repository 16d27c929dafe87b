"""Managed settings lose only their offending keys, and a broken restriction still restricts."""

from collections.abc import Sequence
from typing import Any

from cchealth.client.value import Client
from cchealth.loader.shapes import mismatches
from cchealth.model.skips import Cause, Skip
from cchealth.syntax.json_text import JsonDocument

_KEPT_IN_PART = ("permissions", "sandbox")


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
    for flaw in flaws:
        name, outcome = str(flaw.key[0]) if flaw.key else "", "it is ignored"
        strictest = client.settings.strictest.get(name)
        if isinstance(strictest, bool) and written[name] in ("true", "false"):
            values[name], outcome = written[name] == "true", "the client reads it without the quotes"
        elif strictest is not None:
            values[name] = list(strictest) if isinstance(strictest, tuple) else strictest
            outcome = "the client takes the strictest value"
        elif name in _KEPT_IN_PART and flaw.key[1:]:
            values[name] = {key: value for key, value in values[name].items() if key != flaw.key[1]}
        else:
            values.pop(name, None)
        skips.append(flaw._replace(reason=f"{flaw.reason}, so {outcome}."))
    return values, skips
