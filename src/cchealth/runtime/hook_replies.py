"""What the client makes of a guard's exit code and output."""

import json
from typing import Any, NamedTuple

from cchealth.client.contract import ContractFacts
from cchealth.model.components import Hook
from cchealth.runtime.rulings import Decision
from cchealth.syntax.scalars import as_mapping, as_text
from cchealth.syntax.wording import named

_OLDER_WORDS = {"approve": Decision.ALLOW, "block": Decision.DENY}
_SAYS = {
    Decision.ALLOW: "approves the call",
    Decision.ASK: "asks for a prompt",
    Decision.DENY: "denies the call",
}


class HookReply(NamedTuple):
    meaning: str
    decision: Decision | None = None
    exit_code: int | None = None
    message: str = ""
    """The reason that it gives, or else its error output."""
    updated_input: dict[str, Any] | None = None


def reply_to(hook: Hook, code: int, out: str, err: str, contract: ContractFacts) -> HookReply:
    if hook.handler.get("async") or hook.handler.get("asyncRewake"):
        reply = HookReply("It runs in the background, so it decides nothing.")
    elif code == contract.blocking_exit and hook.event == "PreToolUse":
        sent = "and the model is sent its error output"
        if not err.strip() and _json(out) is None:
            sent = "but the model isn't told why: only standard error is sent"
        reply = HookReply(f"Exit 2 blocks the call, {sent}.", Decision.DENY)
    elif (document := _json(out)) is not None:
        reply = _from_json(document, hook.event, contract)
    elif code == contract.blocking_exit:
        reply = HookReply(f"Exit 2 doesn't answer a `{hook.event}`. That takes JSON with a `decision`.")
    elif code:
        reply = HookReply(f"Exit {code} is an error that blocks nothing. To block, exit 2.")
    elif out.strip():
        reply = HookReply(
            "Its output is not one JSON object, so it decides nothing and the model doesn't see it."
        )
    else:
        reply = HookReply("It has no objection.")
    return reply._replace(exit_code=code, message=reply.message or err.strip())


def _json(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _from_json(document: dict[str, Any], event: str, contract: ContractFacts) -> HookReply:
    specific = as_mapping(document.get("hookSpecificOutput"))
    if flaw := _rejection(document, event, contract):
        return HookReply(f"The client rejects its output, so it decides nothing: {flaw}.")
    if event == "PreToolUse":
        word, message = specific.get("permissionDecision"), specific.get("permissionDecisionReason")
        older = _OLDER_WORDS.get(as_text(document.get("decision")))
        decision = Decision.UNKNOWN if word == "defer" else Decision(word) if word else older
    else:
        answer = as_mapping(specific.get("decision"))
        decision, message = Decision(answer["behavior"]) if answer else None, answer.get("message")
    updated = as_mapping(specific.get("updatedInput")) or None
    effects = [_SAYS.get(decision, "puts the call off")] if decision else []
    effects += ["changes the input"] * bool(updated)
    effects += ["ends the turn after the call"] * (document.get("continue") is False)
    meaning = f"Its output {' and '.join(effects or ['holds no decision'])}."
    if "permissionDecision" in document and not decision:
        meaning += " `permissionDecision` counts only inside `hookSpecificOutput`."
    return HookReply(meaning, decision, None, as_text(message or document.get("reason")), updated)


def _rejection(document: dict[str, Any], event: str, contract: ContractFacts) -> str | None:
    specific = as_mapping(document.get("hookSpecificOutput"))
    if "hookSpecificOutput" in document and specific.get("hookEventName") != event:
        return f"`hookSpecificOutput.hookEventName` must be `{event}`"
    choices = [(document, "decision", contract.decisions)]
    if event == "PreToolUse":
        choices.append((specific, "permissionDecision", contract.permission_decisions))
    elif specific:
        behavior = as_mapping(specific.get("decision")).get("behavior")
        choices.append(({"decision.behavior": behavior}, "decision.behavior", contract.behaviors))
    for holder, key, values in choices:
        if key in holder and not (isinstance(holder[key], str) and holder[key] in values):
            return f"`{key}` must be {named(sorted(values), 'or')}"
    return None
