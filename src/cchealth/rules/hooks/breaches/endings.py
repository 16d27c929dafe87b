"""Exit codes that don't block, and blocks that never end."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.behaviour.trail import Exit, Spot
from cchealth.analysis.behaviour.values import strings
from cchealth.analysis.scripts import runner_of
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.hooks.breaches.followed import FollowedHook

_CAN_BLOCK = (
    r"""(?:[eE]xit|return)[ (]2\b|exitCode = 2|permissionDecision|decision\\?["']? ?:"""
    r"""|continue\\?["']? ?:(?! ?[tT]rue)"""
)
_REFUSAL = (
    r"(?i)\b(?:block(?:ed|ing)|(?<!permission )denied|forbidden|not allowed|not permitted|prohibited"
    r"|refus(?:ed|ing)|rejected|violation"
    r"|(?:cannot|can't|do not|don't) (?:stop|finish)|before (?:stopping|finishing))\b"
)
_NO_REFUSAL = (
    r"(?i)non-?block|not block|warn|advisory|not found|not installed|missing|usage:|failed to|no such"
)
_READS_FILE = r"""read_text|\bopen\(|readFile(?:Sync)?\((?!0|["']/dev)|\bcat +["$.]"""
_LOOKS_AT_FILE = (
    r"(?:\[|test|!|&&) +-[defrs] |(?i:exists|stat|is_?file)|mkdir [^-]|< *[\"$]|\b(?:jq|grep|find) "
)
_HEEDS_STATUS = r"set +-\w*e|errexit|#!.* -\w*e|\$\?|PIPESTATUS|lastpipe|\btrap "
_LOOKBACK = 300


def exit_that_passes(followed: FollowedHook) -> Iterator[Problem]:
    does, contract, event = followed.does, followed.contract, followed.hook.event
    if event == "PostToolUse":
        yield from _too_late(followed)
    if event not in contract.stops_action | contract.stops_stopping:
        return
    place = runner_of(followed.hook).place
    if blocks := [each for each in does.exits if each.code == contract.blocking_exit]:
        is_swallowed = re.search(r"\|\| *(?:true|:|exit 0) *$", followed.hook.command or "")
        if (
            is_swallowed
            and not any(each.is_final for each in blocks)
            and any(map(_refuses, blocks))
            and not followed.replies
        ):
            text = (
                "The command throws away the exit code with which its guard blocks, so the action goes ahead."
            )
            yield Problem(place, text, "Remove what follows `||`.", fault="swallowed")
        elif _is_overruled(blocks, followed):
            text = "exits with 2 in a subshell or an inner script, but the hook then ends with `exit 0`."
            cure = "Pass the exit code on, as with `|| exit $?`."
            yield followed.problem(blocks[0].spot, text, cure, defeats=followed.is_guard, fault="swallowed")
        return
    refusals = (each for each in does.exits if each.is_final and each.code and _refuses(each))
    found = next(((each.spot.path, each.code) for each in refusals), None)
    if not found and event in contract.stops_action:
        # An error that nothing catches ends Python and Node with 1.
        found = next(((at.path, 1) for said, at in does.raised.items() if re.search(_REFUSAL, said)), None)
    if not found and does.is_partial and event in contract.stops_action:
        # Code in another language can only be searched.
        found = next(((path, 1) for path, text in does.texts.items() if _refuses_with_one(text)), None)
    if found and not re.search(_CAN_BLOCK, followed.code):
        script = os.path.basename(found[0])
        who = f"`{script}`" if script else "The command"
        outcome = "the action goes ahead" if event in contract.stops_action else "the turn ends"
        text = f"{who} refuses with exit code {found[1]}, which doesn't block, so {outcome}."
        yield Problem(place, text, "Exit with 2, and give the reason on standard error.", script=script)


def _is_overruled(blocks: list[Exit], followed: FollowedHook) -> bool:
    does = followed.does
    final = [each for each in does.exits if each.is_final]
    if does.is_partial or followed.replies or not final or any(each.code != 0 for each in final):
        return False
    ends_plainly = any(not each.moment.in_branch for each in final)
    return ends_plainly and any(map(_refuses, blocks)) and not re.search(_HEEDS_STATUS, followed.code)


def _too_late(followed: FollowedHook) -> Iterator[Problem]:
    """After a change to a file, a refusal may be meant as advice. A command can't be taken back."""
    does = followed.does
    if followed.hook.matcher != "Bash" or "tool_response" in followed.code or does.is_partial:
        return
    for ending in does.exits:
        said = " ".join(each.text for each in ending.moment.said_here)
        is_block = ending.code == followed.contract.blocking_exit and ending.moment.tests_call
        if is_block and re.search(_REFUSAL, said) and followed.sharing(ending.spot.path) == [followed.hook]:
            text = "refuses a command on `PostToolUse`, when it has already run."
            yield followed.problem(ending.spot, text, "Move the hook to `PreToolUse`.", fault="late")
            return


def _refuses(ending: Exit) -> bool:
    moment = ending.moment
    said = " ".join(each.text for each in moment.said_here)
    if moment.handles_error or re.search("(?i)non-?block|not block", said):
        return False
    return bool(re.search(_REFUSAL, said)) or (moment.tests_call and not re.search(_NO_REFUSAL, said))


def _refuses_with_one(text: str) -> bool:
    for ending in re.finditer(r"exit[ (]1\b", text):
        nearby = text[max(0, ending.start() - _LOOKBACK) : ending.end() + 40].lower()
        if "non-block" not in nearby and re.search(_REFUSAL, nearby):
            return True
    return False


def endless_block(followed: FollowedHook) -> Iterator[Problem]:
    does, contract = followed.does, followed.contract
    if (
        followed.hook.event not in contract.stops_stopping
        or followed.is_async
        or followed.hook.handler.get("once")
    ):
        return
    blocks = [
        (each.spot, each.moment)
        for each in does.exits
        if each.code == contract.blocking_exit and each.is_final
    ]
    for printed, record in followed.replies:
        if "block" in strings(record.fields.get("decision", ())):
            blocks.append((printed.spot, printed.moment))
    blocks = [(spot, moment) for spot, moment in blocks if not moment.handles_error]
    if not blocks or does.is_partial:
        return
    # In capitals alone it is a variable, which the client never sets.
    if re.search("stop_?[hH]ook_?[aA]ctive", followed.code):
        yield from _flag_in_wrong_case(blocks[0][0], followed)
        return
    spot, moment = min(blocks, key=lambda block: block[1].is_conditional)
    # A script that counts its runs, or reads what the model last said, has its own way out.
    remembers = does.keeps_state and re.search(f"{_READS_FILE}|{_LOOKS_AT_FILE}", followed.code)
    has_way_out = remembers or re.search("transcript_path|last_assistant_message", followed.code)
    is_shared = any(hook.event not in contract.stops_stopping for hook in followed.sharing(spot.path))
    if moment.is_conditional and (has_way_out or is_shared):
        return
    when = "for as long as its condition holds" if moment.is_conditional else "every time"
    text = f"refuses to let the turn end {when}, so the model is sent back again and again."
    # One that reads a file is often a loop on purpose, which ends when the model has changed that file.
    severity = Severity.INFO if moment.is_conditional and re.search(_READS_FILE, followed.code) else None
    cure = "Exit with 0 when `stop_hook_active` is true in the input."
    yield followed.problem(spot, text, cure, severity=severity)


def _flag_in_wrong_case(spot: Spot, followed: FollowedHook) -> Iterator[Problem]:
    """Python prints `True` where JSON has `true`."""
    code = followed.code
    taken = re.search(r"(\w+)=\"?\$\(.*python.*print\([^\n]*stop_hook_active.*", code)
    if taken and not re.search(r"lower|dumps|true|\btr |\bif ", taken[0]):
        words = re.findall(rf"""\$\{{?{taken[1]}\}}?"? *(?:==?|!=) *["']?(\w+)""", code)
        if set(words) == {"true"}:
            text = "blocks again and again: Python prints `stop_hook_active` as `True`, which is not `true`."
            yield followed.problem(spot, text, "Compare it with `True`.")
