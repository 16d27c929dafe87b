"""A tool call, and what the client decides about it or about one of its parts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from cchealth.runtime.rules import PermissionRule


class ToolCall(NamedTuple):
    tool: str
    input: Mapping[str, Any]


class Decision(StrEnum):
    """From the weakest to the strongest."""

    ALLOW = "allow"
    UNKNOWN = "unknown"
    ASK = "ask"
    DENY = "deny"


class Ruling(NamedTuple):
    decision: Decision
    reason: str
    rule: PermissionRule | None = None
    protected: bool = False
    """An ask that no allow rule lifts."""
    parts: tuple[tuple[str, Ruling], ...] = ()
    """Each command of a Bash call, as written."""


_STRENGTH = {decision: rank for rank, decision in enumerate(Decision)}
_VERBS = {"allow": "allows", "ask": "asks about", "deny": "denies"}


def by_rule(rule: PermissionRule, what: str = "it") -> Ruling:
    return Ruling(Decision(rule.effect), f"`{rule.text}` {_VERBS[rule.effect]} {what}.", rule)


def strongest(rulings: Iterable[Ruling]) -> Ruling:
    """Among equals, one that names a rule, and then the first."""
    return max(rulings, key=lambda one: (_STRENGTH[one.decision], one.rule is not None, one.protected))
