"""The result of `would`. Commands, rules and messages in it have their secrets masked."""

from typing import NamedTuple

from cchealth.runtime.brought_in import BroughtIn
from cchealth.runtime.rulings import Decision


class CallReason(NamedTuple):
    text: str
    rule: str | None = None
    effect: str | None = None
    path: str | None = None
    line: int | None = None


class CallPart(NamedTuple):
    command: str
    decision: Decision
    reason: CallReason


class HookResult(NamedTuple):
    meaning: str
    decision: Decision | None
    exit_code: int | None
    message: str


class CallHook(NamedTuple):
    event: str
    type: str
    command: str
    """Empty for a hook of another type."""
    matcher: str | None
    condition: str | None
    path: str
    line: int
    skipped_because: str | None = None
    result: HookResult | None = None


class CallAnswer(NamedTuple):
    tool: str
    subject: str
    """The command, path, address or name."""
    decision: Decision
    line: int | None
    expect: tuple[Decision, ...]
    as_expected: bool
    reasons: tuple[CallReason, ...]
    parts: tuple[CallPart, ...]
    near_rules: tuple[CallReason, ...]
    hooks: tuple[CallHook, ...]
    skipped_hooks: tuple[CallHook, ...]
    brings_in: tuple[BroughtIn, ...]


class Would(NamedTuple):
    project: str
    mode: str
    trusted: bool
    ran_hooks: bool
    passed: bool
    """Whether every call is decided as expected."""
    notes: tuple[CallReason, ...]
    calls: list[CallAnswer]
