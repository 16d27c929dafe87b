"""Text that is written for the model, and that the model never sees."""

import re
from collections.abc import Iterator

from cchealth.analysis.behaviour.trail import Printed
from cchealth.analysis.behaviour.values import strings
from cchealth.analysis.scripts import UNKNOWN
from cchealth.rules.findings import Problem
from cchealth.rules.hooks.breaches.followed import FollowedHook

_CONTEXT = "additionalContext"
_NAMES_THE_MODEL = (
    r"(?i)\b(?:(?:note|reminder|instructions?) (?:for|to) claude\b|claude, |system-reminder"
    r"|claude: (?:remember|please|you|make sure|do not|don't)\b)"
)
_ADVISES = (
    r"(?i)\b(?:reminder\b|remember(?::| to\b)|don't forget|do not forget|you (?:must|should|need to)\b"
    r"|make sure (?:to|you)\b|be sure to\b|use the \S+ (?:skill|tool|agent)|now run\b"
    r"|please (?:re-?)?(?:run|generate|read|review|update|fix|use)\b|"
    r"before (?:continuing|proceeding|finishing|you (?:finish|stop|continue|proceed))\b)"
)


def unseen_text(followed: FollowedHook) -> Iterator[Problem]:
    event, contract = followed.hook.event, followed.contract
    if event in contract.stops_stopping | contract.tells_model | {"PreToolUse"}:
        yield from _lost_reason(followed)
    is_for_people = event in ("Notification", "Setup") or followed.is_async
    if _CONTEXT not in contract.specific_output.get(event, ()) or is_for_people or _CONTEXT in followed.code:
        return
    for printed in followed.does.printed:
        if way := _lost_advice(printed, followed):
            text = f"prints advice {way}, which the model is never sent on `{event}`."
            cure = f'Print `{{"hookSpecificOutput": {{"hookEventName": "{event}", "{_CONTEXT}": "…"}}}}`.'
            if event in contract.text_reaches_model and printed.to_error:
                cure = "Print it to standard output."
            elif event in contract.stops_stopping:
                cure += " That sends the model back to work, so skip it when `stop_hook_active` is true."
            yield followed.problem(printed.spot, text, cure)
            return


def _lost_reason(followed: FollowedHook) -> Iterator[Problem]:
    for ending in followed.does.exits:
        said = ending.moment.said
        blocks = ending.code == followed.contract.blocking_exit and ending.is_final
        is_plain = all(not each.to_error and not each.record and each.text.strip(UNKNOWN) for each in said)
        if blocks and ending.moment.said_here and is_plain and not followed.does.is_partial:
            text = "gives its reason for blocking on standard output, so the model never learns why."
            yield followed.problem(said[-1].spot, text, "Print it to standard error.", stream="output")
            return


def _lost_advice(printed: Printed, followed: FollowedHook) -> str | None:
    """How it is printed. People see some of these ways, so there the text must name the model."""
    contract, does = followed.contract, followed.does
    if printed.record:
        message = " ".join(strings(printed.record.fields.get("systemMessage", ())))
        is_lost = re.search(_NAMES_THE_MODEL, message) and "reason" not in printed.record.fields
        return "as a `systemMessage`" if is_lost else None
    if not re.search(_NAMES_THE_MODEL, printed.text) and not re.search(_ADVISES, printed.text):
        return None
    if printed.to_error:
        may_block = any(each.code in (None, contract.blocking_exit) for each in does.exits) or does.is_partial
        # Advice that is always printed is no notice of an error.
        is_context = followed.hook.event in contract.text_reaches_model and all(
            each.to_error and not each.moment.is_conditional for each in does.printed
        )
        is_lost = (is_context or re.search(_NAMES_THE_MODEL, printed.text)) and not may_block
        return "to standard error without exit code 2" if is_lost else None
    events = {hook.event for hook in followed.sharing(printed.spot.path)}
    is_reason = any(printed in each.moment.said for each in does.exits if each.code != 0)
    return None if is_reason or events & contract.text_reaches_model else "as plain text"
