"""Puts one call's answer together: the decision, the hooks around it, and what else bears on it."""

from collections.abc import Iterator
from functools import cache

from cchealth.loader.reader import Reader
from cchealth.model.components import Hook, Scope
from cchealth.runtime.answers import CallAnswer, CallHook, CallPart, CallReason, HookResult
from cchealth.runtime.brought_in import FileContext
from cchealth.runtime.call_text import GivenCall
from cchealth.runtime.decide import Decided, Decider
from cchealth.runtime.hook_replies import HookReply
from cchealth.runtime.hooks import SessionHooks
from cchealth.runtime.near import near_rules
from cchealth.runtime.policy import Policy
from cchealth.runtime.rules import PermissionRule
from cchealth.runtime.rulings import Decision, Ruling, ToolCall
from cchealth.syntax.redaction import mask_command

_LONGEST_MESSAGE = 300


class Explainer:
    def __init__(self, policy: Policy, reader: Reader, *, run_hooks: bool = False) -> None:
        self.policy, self.decider, self.run_hooks = policy, Decider(policy), run_hooks
        self._surroundings = FileContext(policy.session, reader)
        self._session_hooks = SessionHooks(self.decider)
        self._mask = cache(mask_command)
        self._hooks: dict[int, CallHook] = {}
        self._lines: dict[tuple[str, str, int], int] = {}

    def answer(self, given: GivenCall) -> CallAnswer:
        call = given.call
        decided = self.decider.decide(call)
        ruling, hooks = self._through_hooks(call, decided)
        reasons = [self._reason(ruling.reason, ruling.rule)]
        running = tuple(hook for hook in hooks if not hook.skipped_because)
        if not self.run_hooks and any(
            hook.event in self.policy.client.hooks.guard_events for hook in running
        ):
            reasons += [CallReason("A hook runs first and may decide otherwise.")] * (
                ruling.decision != "deny"
            )
        path = self.decider.path(call) if call.tool in ("Read", "Edit", "Write") else None
        return CallAnswer(
            tool=call.tool,
            subject=self._mask(self.decider.subject(call)),
            decision=ruling.decision,
            line=given.line,
            expect=given.expect,
            as_expected=not given.expect or ruling.decision in given.expect,
            reasons=tuple(reasons),
            parts=tuple(
                CallPart(self._mask(text), part.decision, self._reason(part.reason, part.rule))
                for text, part in ruling.parts
            ),
            near_rules=tuple(
                self._reason(why, rule) for rule, why in near_rules(self.decider, call, decided.ruling)
            ),
            hooks=running,
            skipped_hooks=tuple(hook for hook in hooks if hook.skipped_because),
            brings_in=self._surroundings.brought_in(path) if path and ruling.decision != "deny" else (),
        )

    def notes(self) -> Iterator[CallReason]:
        """What bears on every call."""
        policy = self.policy
        if place := policy.mode.place:
            yield CallReason(f"`defaultMode` is `{policy.mode.name}`.", path=place.path, line=place.line)
        yield from map(CallReason, policy.notes)
        for skip in policy.session.inventory.skips:
            if skip.kind in ("settings", "hook"):
                yield CallReason(self._mask(skip.reason), path=skip.place.path, line=skip.place.line)

    def _through_hooks(self, call: ToolCall, decided: Decided) -> tuple[Ruling, list[CallHook]]:
        ruling = decided.ruling
        refused = None if decided.reaches_hooks else "The client refuses the call before this hook."
        hooks, replies = self._event(call, "PreToolUse", refused, but_managed=decided.reaches_managed_hooks)
        if replies and decided.reaches_hooks:
            from cchealth.runtime.hook_runs import after_guards

            ruling = after_guards(call, ruling, replies, self.decider)
        may_prompt = ruling.decision in (Decision.ASK, Decision.UNKNOWN)
        more, replies = self._event(call, "PermissionRequest", None if may_prompt else "There is no prompt.")
        if replies:
            from cchealth.runtime.hook_runs import after_request

            ruling = after_request(ruling, replies)
        denied = "The call is denied." if ruling.decision is Decision.DENY else None
        return ruling, [*hooks, *more, *self._event(call, "PostToolUse", denied)[0]]

    def _event(
        self, call: ToolCall, event: str, why_none: str | None, *, but_managed: bool = False
    ) -> tuple[list[CallHook], list[HookReply]]:
        hooks, replies = [], []
        for hook, why_not in self._session_hooks.fits(call, event):
            shown = self._hook(hook)
            is_spared = but_managed and hook.origin.scope is Scope.MANAGED
            if why := why_not or (None if is_spared else why_none):
                shown = shown._replace(skipped_because=self._mask(why))
            elif self.run_hooks and event in self.policy.client.hooks.guard_events:
                from cchealth.runtime.hook_runs import run_hook

                replies.append(reply := run_hook(hook, call, self.decider))
                message = self._mask(reply.message)[:_LONGEST_MESSAGE]
                shown = shown._replace(
                    result=HookResult(reply.meaning, reply.decision, reply.exit_code, message)
                )
            hooks.append(shown)
        return hooks, replies

    def _hook(self, hook: Hook) -> CallHook:
        if id(hook) not in self._hooks:
            command = (
                self._mask(" ".join([hook.command, *hook.handler.get("args", ())])) if hook.command else ""
            )
            condition = self._mask(hook.handler.get("if", "")) or None
            matcher = hook.matcher and self._mask(hook.matcher)
            shown = CallHook(hook.event, hook.type, command, matcher, condition, *hook.place()[:2])
            self._hooks[id(hook)] = shown
        return self._hooks[id(hook)]

    def _reason(self, text: str, rule: PermissionRule | None) -> CallReason:
        if not rule:
            return CallReason(self._mask(text))
        if rule.identity not in self._lines:
            self._lines[rule.identity] = rule.place.line
        shown = self._mask(rule.text)
        text = self._mask(text.replace(rule.text, shown))
        return CallReason(text, shown, rule.effect, rule.file.path, self._lines[rule.identity])
