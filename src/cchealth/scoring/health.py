"""Scores each component of an inventory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cchealth.rules.context import Context
from cchealth.rules.findings import Finding
from cchealth.scoring.results import Health


def score_components(
    context: Context, findings: Sequence[Finding], rubric: str, wanted: Callable[[Any], bool]
) -> list[Health]:
    return []
