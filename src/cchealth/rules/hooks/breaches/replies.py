"""Output that the client rejects or ignores."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cchealth.analysis.behaviour.trail import Printed, Spot
from cchealth.analysis.behaviour.values import BuiltObject, Constant, strings
from cchealth.analysis.scripts import UNKNOWN
from cchealth.client.contract import ContractFacts
from cchealth.client.shapes import one_of
from cchealth.rules.findings import Problem
from cchealth.rules.hooks.breaches.followed import REFUSALS, FollowedHook, inner, refusal_in
from cchealth.syntax.wording import named

_SPECIFIC, _CONTEXT = "hookSpecificOutput", "additionalContext"
_SNAKE_CASE = {"hook_specific_output": _SPECIFIC, "additional_context": _CONTEXT}
_GUESSED_KEYS = {
    "updatedInput": one_of(
        "updated_input modifiedInput modifiedToolInput updatedToolInput toolInput tool_input"
    ),
    "permissionDecision": one_of("permission_decision permission"),
    _CONTEXT: one_of("additional_context context"),
}
_REJECTED = "so the client rejects the whole output"


class _Flaw(NamedTuple):
    key: str
    text: str
    cure: str
    value: str = "deny"
    """The decision that is lost, if the output holds one."""


def wasted_output(followed: FollowedHook) -> Iterator[Problem]:
    if followed.hook.event not in followed.contract.input:
        return
    judged = [(printed, record, _flaw(record, printed, followed)) for printed, record in followed.replies]
    sound = [record for _, record, flaw in judged if not flaw]
    seen = set()
    for printed, record, flaw in judged:
        if not flaw or flaw.key in seen or _is_backed_up(printed, followed):
            continue
        # A script for several hosts prints each one's form in turn.
        is_one_form = any(refusal_in(each) == refusal_in(record) and each.fields for each in sound)
        if printed.moment.is_conditional and followed.serves_other_hosts and is_one_form:
            continue
        seen.add(flaw.key)
        defeats = followed.is_guard and refusal_in(record) and flaw.value in REFUSALS
        text = flaw.text + (" and the action goes ahead." if defeats else ".")
        # One function often prints every answer, so the line to change is where this one is built.
        spot = Spot(*record.written_at) if record.written_at and flaw.key != "text" else printed.spot
        yield followed.problem(spot, text, flaw.cure, defeats=defeats, field=flaw.key)
    yield from _refusal_on_error_stream(followed)
    if followed.is_async and followed.is_guard:
        text = "This guard is `async`, so the client doesn't wait for it and the action goes ahead."
        yield Problem(followed.hook.place("async"), text, "Remove `async`.", defeats="guard", field="async")


def _refusal_on_error_stream(followed: FollowedHook) -> Iterator[Problem]:
    does = followed.does
    may_block = any(each.code in (None, followed.contract.blocking_exit) for each in does.exits)
    if may_block or does.is_partial or any(refusal_in(record) for _, record in followed.replies):
        return
    for printed in does.printed:
        record = printed.record if printed.to_error else None
        if record and refusal_in(record) and (_blocks(record) or _SPECIFIC in record.fields):
            text = "prints its refusal to standard error, where the client doesn't look for JSON."
            is_guard = followed.hook.event in followed.contract.stops_action
            cure = "Print it to standard output."
            yield followed.problem(printed.spot, text, cure, defeats=is_guard, field="stream")
            return


def _invented(record: BuiltObject, followed: FollowedHook) -> _Flaw | None:
    """A key that the client has never had, in a script that nowhere tries the real one."""
    fields, code = record.fields, followed.code
    for wrong, right in _SNAKE_CASE.items():
        if wrong in fields and right not in code and not followed.serves_other_hosts:
            return _Flaw(wrong, f"prints `{wrong}`, which the client ignores", f"Write `{right}`.")
    flags = [key for key in ("block", "blocked", "deny") if Constant(True) in fields.get(key, ())]
    flags += [key for key in ("action", "permission") if {"block", "deny"} & {*strings(fields.get(key, ()))}]
    is_lost = flags and not followed.is_guard and followed.hook.event in followed.contract.stops_action
    if is_lost and not followed.does.is_partial and not followed.serves_other_hosts:
        cure = 'To block, print `"decision": "block"` and a `reason`.'
        return _Flaw(flags[0], f"refuses with the key `{flags[0]}`, which the client ignores", cure)
    return None


def _is_backed_up(printed: Printed, followed: FollowedHook) -> bool:
    """Exit code 2 blocks whatever was printed."""
    blocking = (each for each in followed.does.exits if each.code == followed.contract.blocking_exit)
    return any(printed in each.moment.said for each in blocking)


def _flaw(record: BuiltObject, printed: Printed, followed: FollowedHook) -> _Flaw | None:
    """Under every event that this file serves, unless the code has asked which one it is."""
    event, contract = followed.hook.event, followed.contract
    if not printed.is_json:
        text = "prints an object without turning it into JSON, so the client takes it as plain text"
        is_reply = _SPECIFIC in record.fields or _blocks(record)
        return _Flaw("text", text, "Pass it through `json.dumps` or `JSON.stringify`.") if is_reply else None
    flaw = next(_flaws(record, event, contract), None) or _after_text(record, printed)
    flaw = flaw or _invented(record, followed)
    if flaw and flaw.key != "text" and printed.moment.is_conditional:
        # Where it isn't known which file built it, an imported one may have.
        files = record.written_at[:1] if record.written_at else (printed.spot.path, *followed.does.imported)
        others = {hook.event for path in files for hook in followed.sharing(path)} - {event}
        return flaw if all(any(_flaws(record, other, contract)) for other in others) else None
    return flaw


def _flaws(record: BuiltObject, event: str, contract: ContractFacts) -> Iterator[_Flaw]:
    accepted = contract.specific_output.get(event, frozenset())
    for specific in inner(record, _SPECIFIC):
        yield from _specific_flaws(specific, event, contract)
    if (
        "decision" in accepted
        and _SPECIFIC not in record.fields
        and strings(record.fields.get("decision", ()))
    ):
        cure = f'Print `{{"{_SPECIFIC}": {{"hookEventName": "{event}", "decision": {{"behavior": "…"}}}}}}`'
        text = f"prints `decision` at the top level, where it decides nothing on `{event}`"
        yield _Flaw("decision", text, f"{cure}, with `allow` or `deny`.", "")
    if wrong := _wrong_value(record, "decision", contract.decisions):
        cure = "Write `block` to block, and leave `decision` out otherwise."
        yield _Flaw("decision", f"prints `{wrong}` as the `decision`, {_REJECTED}", cure, wrong)
    inside = {key for specific in inner(record, _SPECIFIC) for key in specific.fields}
    if _SPECIFIC in record.fields and not inner(record, _SPECIFIC):
        return
    for key in ("permissionDecision", "updatedInput", _CONTEXT):
        if key in record.fields and key not in inside and not _blocks(record) and key in accepted:
            cure = f'Put it in `{_SPECIFIC}`, beside `"hookEventName": "{event}"`.'
            yield _Flaw(key, f"prints `{key}` at the top level, so the client ignores it", cure)


def _blocks(record: BuiltObject) -> bool:
    return "block" in strings(record.fields.get("decision", ()))


def _specific_flaws(specific: BuiltObject, event: str, contract: ContractFacts) -> Iterator[_Flaw]:
    fields, accepted = specific.fields, contract.specific_output.get(event)
    if accepted is None:
        cure = "Remove it, or move the hook to an event that takes it, such as `SessionStart`."
        yield _Flaw(_SPECIFIC, f"prints `{_SPECIFIC}`, which `{event}` doesn't take, {_REJECTED}", cure)
        return
    cure = f'Give it `"hookEventName": "{event}"`.'
    if "hookEventName" not in fields and not specific.is_open:
        yield _Flaw("hookEventName", f"prints `{_SPECIFIC}` without `hookEventName`, {_REJECTED}", cure)
    elif (wrong := _wrong_value(specific, "hookEventName", {event})) and not fields["hookEventName"][1:]:
        yield _Flaw("hookEventName", f"prints `{wrong}` as the `hookEventName`, {_REJECTED}", cure)
    required = contract.required_output.get(event)
    if required and required not in fields and not specific.is_open:
        cure = (
            'Give it `"decision": {"behavior": "allow"}`, or `"deny"`.'
            if required == "decision"
            else "Add it."
        )
        yield _Flaw(required, f"prints `{_SPECIFIC}` without `{required}`, {_REJECTED}", cure)
    key, values = "permissionDecision", contract.permission_decisions
    if key in accepted and (wrong := _wrong_value(specific, key, values)):
        yield _Flaw(
            key,
            f"prints `{wrong}` as the `{key}`, {_REJECTED}",
            f"Write {named(sorted(values), 'or')}.",
            wrong,
        )
    for right, guesses in _GUESSED_KEYS.items():
        if right in accepted and accepted.isdisjoint(fields) and not specific.is_open:
            for key in sorted(guesses & fields.keys()):
                yield _Flaw(
                    key, f"prints `{key}` in `{_SPECIFIC}`, which the client ignores", f"Write `{right}`."
                )
    for key in ("permissionDecision", "decision", _CONTEXT):
        if key in fields and key not in accepted and accepted.isdisjoint(fields):
            cure = f"It takes {named(sorted(accepted))}."
            if key != _CONTEXT:
                cure = 'To block, print `"decision": "block"` and a `reason` at the top level.'
            yield _Flaw(key, f"prints `{key}` in `{_SPECIFIC}`, so `{event}` ignores it", cure)


def _wrong_value(record: BuiltObject, key: str, accepted: Collection[str]) -> str | None:
    """Only a plain word is quoted. Of several values, one that can't be followed may be all that is used."""
    values = record.fields.get(key, ())
    words = strings(values)
    wrong = (word for word in words if word not in accepted and re.fullmatch(r"[A-Za-z_]{1,30}", word))
    return next(wrong, None) if len(words) == len(values) else None


def _after_text(record: BuiltObject, printed: Printed) -> _Flaw | None:
    is_reply = _SPECIFIC in record.fields or _blocks(record)
    earlier = (each for each in printed.moment.said if not each.to_error and not each.record)
    if is_reply and any(each.text.replace(UNKNOWN, "").strip() for each in earlier):
        text = "prints JSON after other text, so the client takes it all as plain text"
        return _Flaw("text", text, "Send the other text to standard error.")
    return None
