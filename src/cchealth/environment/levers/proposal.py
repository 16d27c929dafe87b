"""A lever before its effect is known, and the edits that several of them share."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from cchealth.changes import edit
from cchealth.environment.facts import Facts
from cchealth.environment.report import LeverStep
from cchealth.model.components import Scope
from cchealth.syntax.scalars import as_mapping
from cchealth.syntax.wording import counted

MOST_STEPS = 50


class Move(NamedTuple):
    """One step twice: as told to the user, and as made on the overlay."""

    told: LeverStep
    made: edit.Step


class Proposal(NamedTuple):
    kind: str
    area: str
    title: str
    evidence: str
    steps: Sequence[LeverStep]
    edits: Sequence[edit.Step]

    @classmethod
    def of(cls, kind: str, area: str, title: str, evidence: str, moves: Sequence[Move]) -> Proposal:
        return cls(kind, area, title, evidence, [move.told for move in moves], [move.made for move in moves])


def one_or_many(names: Sequence[str], noun: str) -> str:
    """`the unused skill` with its name, or `3 unused skills`."""
    return f"the {noun} `{names[0]}`" if len(names) == 1 else counted(len(names), noun)


def settings_path(facts: Facts, scope: Scope, *key: str) -> str:
    """The file that sets `key` now, else the user's own file for things of this scope."""
    launch = facts.session.launch
    if place := facts.session.settings.place(*key):
        return place.path
    if scope in (Scope.PROJECT, Scope.LOCAL, Scope.ADDED):
        return os.path.join(launch.project, ".claude", "settings.local.json")
    return os.path.join(launch.machine.config, "settings.json")


def merge_settings(facts: Facts, path: str, addition: dict[str, Any]) -> Move | None:
    """None where the file is the administrator's, or one that the client ignores."""
    file = next((file for file in facts.found.settings if file.path == path), None)
    if file and (file.skip or file.origin.scope is Scope.MANAGED):
        return None
    values = dict(file.values if file else {})
    for key, value in addition.items():
        values[key] = as_mapping(values.get(key)) | value if isinstance(value, dict) else value
    told = LeverStep("Merge this into the settings", path, snippet=json.dumps(addition, ensure_ascii=False))
    return Move(told, edit.Write(path, json.dumps(values).encode()))
