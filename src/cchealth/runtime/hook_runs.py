"""Really runs a call's guards, for `--run-hooks`, and works out what the client would then decide."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from typing import IO, Any

from cchealth.client.constants import PLUGIN_DATA, PLUGIN_ROOT, PROJECT_DIR
from cchealth.files.limits import FILE_BYTES, MIB
from cchealth.model.components import Hook
from cchealth.runtime.decide import Decider
from cchealth.runtime.hook_replies import HookReply, reply_to
from cchealth.runtime.rulings import Decision, Ruling, ToolCall

_WATCH_SECONDS = 0.02
_SESSION = "00000000-0000-4000-8000-000000000000"


def run_hook(hook: Hook, call: ToolCall, decider: Decider) -> HookReply:
    if hook.command is None or hook.handler.get("shell") == "powershell":
        return HookReply("cchealth runs only command hooks for `sh`.", Decision.UNKNOWN)
    policy = decider.policy
    seconds = hook.handler.get("timeout", policy.client.permissions.hook_seconds)
    with tempfile.TemporaryDirectory(prefix="cchealth-hook-") as scratch, contextlib.ExitStack() as stack:
        # Files, not pipes: a hook that ignores its input or leaves a child behind can't stall the run.
        given, out, err = (stack.enter_context(tempfile.TemporaryFile(dir=scratch)) for _ in range(3))
        given.write(json.dumps(_input(hook, call, decider, scratch), separators=(",", ":")).encode() + b"\n")
        given.seek(0)
        folders = {PROJECT_DIR: policy.project}
        if hook.origin.plugin:
            folders |= {PLUGIN_ROOT: hook.origin.root, PLUGIN_DATA: scratch}
        variables = {**policy.session.settings.variables, "CLAUDECODE": "1", **folders}
        try:
            process = subprocess.Popen(
                _words(hook, folders),
                cwd=policy.project,
                env=variables,
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        except (OSError, ValueError):
            return HookReply("It can't be started, so the call goes ahead.")
        code = _wait(process, seconds, (out, err))
        if _is_flooded((out, err)):
            return HookReply(
                f"It wrote more than {FILE_BYTES // MIB} MiB, which cchealth doesn't read.", Decision.UNKNOWN
            )
        if code is None:
            return HookReply(f"It ran past its time-out of {seconds:g} s, so the call goes ahead.")
        return reply_to(hook, code, _text(out), _text(err), policy.client.contract)


def after_guards(call: ToolCall, ruling: Ruling, replies: Sequence[HookReply], decider: Decider) -> Ruling:
    """After the `PreToolUse` hooks. Their `allow` skips a prompt, but lifts no rule and no protection."""
    said = {reply.decision for reply in replies}
    if Decision.DENY in said:
        return Ruling(Decision.DENY, "A `PreToolUse` hook denies it.", parts=ruling.parts)
    if updated := next((reply.updated_input for reply in reversed(replies) if reply.updated_input), None):
        ruling = decider.decide(call._replace(input=updated)).ruling
        ruling = ruling._replace(reason=f"A hook changes the input. {ruling.reason}")
    is_fixed = ruling.protected or (ruling.rule and ruling.rule.effect != "allow")
    if is_fixed and ruling.decision is Decision.DENY:
        return ruling
    if Decision.UNKNOWN in said:
        return Ruling(Decision.UNKNOWN, "A hook that wasn't run may decide.", parts=ruling.parts)
    if Decision.ASK in said and not is_fixed:
        return Ruling(Decision.ASK, "A `PreToolUse` hook asks for a prompt.", parts=ruling.parts)
    if Decision.ALLOW in said and not is_fixed:
        return Ruling(Decision.ALLOW, "A `PreToolUse` hook approves it.", parts=ruling.parts)
    return ruling


def after_request(ruling: Ruling, replies: Sequence[HookReply]) -> Ruling:
    """After the `PermissionRequest` hooks, which answer the prompt in the user's place."""
    reasons = {
        Decision.DENY: "A `PermissionRequest` hook refuses the prompt.",
        Decision.UNKNOWN: "A hook that wasn't run may answer the prompt.",
        Decision.ALLOW: "A `PermissionRequest` hook accepts the prompt.",
    }
    said = next((one for one in reasons if any(reply.decision is one for reply in replies)), None)
    return ruling._replace(decision=said, reason=f"{ruling.reason} {reasons[said]}") if said else ruling


def _input(hook: Hook, call: ToolCall, decider: Decider, scratch: str) -> dict[str, Any]:
    policy, values = decider.policy, dict(call.input)
    if (field := decider.facts.subjects.get(call.tool)) in values and (path := decider.path(call)):
        values[str(field)] = path
    transcript = os.path.join(scratch, f"{_SESSION}.jsonl")
    with open(transcript, "wb"):
        pass
    own: dict[str, Any] = (
        {"tool_use_id": "toolu_0"} if hook.event == "PreToolUse" else {"permission_suggestions": []}
    )
    return {
        "session_id": _SESSION,
        "transcript_path": transcript,
        "cwd": policy.project,
        "prompt_id": _SESSION,
        "permission_mode": policy.mode.name,
        "model": policy.session.model.id,
        "context_window": {"context_window_size": policy.session.model.window},
        "hook_event_name": hook.event,
        "tool_name": call.tool,
        "tool_input": values,
        **own,
    }


def _words(hook: Hook, folders: dict[str, str]) -> list[str]:
    if "args" not in hook.handler:
        return ["/bin/sh" if os.name == "posix" else "sh", "-c", hook.handler["command"]]
    words = [hook.handler["command"], *hook.handler["args"]]
    for name, folder in folders.items():
        words = [word.replace(f"${{{name}}}", folder) for word in words]
    return words


def _wait(process: subprocess.Popen[bytes], seconds: float, outputs: Sequence[IO[bytes]]) -> int | None:
    """None where it had to be stopped."""
    end = time.monotonic() + seconds
    try:
        while time.monotonic() < end and not _is_flooded(outputs):
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(_WATCH_SECONDS)
        return None
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
            process.wait()


def _is_flooded(outputs: Sequence[IO[bytes]]) -> bool:
    return any(os.fstat(stream.fileno()).st_size > FILE_BYTES for stream in outputs)


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read(FILE_BYTES).decode("utf-8", "replace")
