"""`would` for a terminal: a call in full, or a file of calls as a line each."""

import os
import re
from collections import Counter

from cchealth.files.display import familiar
from cchealth.output.terminal import Piece, Terminal, shortened
from cchealth.runtime.answers import CallAnswer, CallHook, CallReason, Would
from cchealth.runtime.rulings import Decision
from cchealth.syntax.wording import counted, listed

_STYLES = {Decision.ALLOW: "green", Decision.ASK: "yellow", Decision.DENY: "red", Decision.UNKNOWN: "blue"}
_HANG = 9


def render(result: Would, out: Terminal, home: str, *, verbose: bool = False) -> str:
    page = _Page(result, out, home, verbose)
    is_file = any(call.line for call in result.calls)
    for call in result.calls:
        if verbose or not is_file or not call.as_expected:
            page.in_full(call, lists_hooks=verbose or not is_file or result.ran_hooks)
        elif not call.expect:
            page.title(call)
    out.gap()
    for note in result.notes:
        page.reason(note, 0)
    page.summary()
    return out.text()


class _Page:
    def __init__(self, result: Would, out: Terminal, home: str, verbose: bool) -> None:
        self.result, self.out, self.home, self.verbose = result, out, home, verbose

    def title(self, call: CallAnswer) -> None:
        text = f"{call.tool}({call.subject})" if call.subject else call.tool
        self.out.line(_mark(call.decision), (shortened(text, self.out.width - _HANG), "bold"))

    def in_full(self, call: CallAnswer, *, lists_hooks: bool) -> None:
        self.out.gap()
        self.title(call)
        if not call.as_expected:
            who = f"Line {call.line} expects" if call.line else "You expected"
            self.out.paragraph(f"{who} {listed(call.expect, 'or')}.", _HANG, "red")
        for reason in call.reasons:
            if all(part.reason != reason for part in call.parts):
                self.reason(reason, _HANG)
        if not call.as_expected and Decision.DENY in call.expect and (rule := self._denial(call)):
            self.out.paragraph(f"To deny it, add `{rule}` to `permissions.deny`.", _HANG)
        self._section("Its commands", call.parts)
        for part in call.parts:
            self.out.line("  ", _mark(part.decision), shortened(part.command, self.out.width - _HANG - 2))
            self.reason(part.reason, _HANG + 2)
        self._section("Rules that came close", call.near_rules)
        for near in call.near_rules:
            self.out.line(f"  {near.effect:<{_HANG}}", shortened(near.rule or "", self.out.width - _HANG - 2))
            self.reason(near, _HANG + 2)
        if lists_hooks:
            self._hooks(call)
        self._section("This file brings in", call.brings_in)
        self.out.table([(item.kind, self._path(item.path)) for item in call.brings_in])
        self.out.gap()

    def reason(self, reason: CallReason, indent: int) -> None:
        self.out.paragraph(reason.text, indent)
        if reason.path:
            self.out.line(" " * indent, (f"{self._path(reason.path)}:{reason.line}", "cyan"))

    def summary(self) -> None:
        result, calls = self.result, self.result.calls
        if tested := [call for call in calls if call.expect]:
            failed = sum(not call.as_expected for call in tested)
            text = f"{len(tested) - failed:,} of {counted(len(tested), 'call')} as expected."
            self.out.line((text, "bold red" if failed else "bold green"))
        elif len(calls) > 1:
            tally = Counter(call.decision for call in calls)
            self.out.line(
                f"{counted(len(calls), 'call')}: {listed(f'{n:,} {name}' for name, n in tally.items())}."
            )
        trust = "trusted" if result.trusted else "not trusted (see --trust)"
        text = f"Mode: {result.mode}. The project is {trust}."
        if not result.ran_hooks and any(hook.event != "PostToolUse" for call in calls for hook in call.hooks):
            text += " No hook was run (see --run-hooks)."
        if any(hook.result and not hook.result.decision for call in calls for hook in call.hooks):
            text += " If a hook should have objected, `cchealth why SCRIPT` looks for the fault."
        self.out.paragraph(text, style="dim")

    def _denial(self, call: CallAnswer) -> str | None:
        """The rule that keeps a file from every tool that the client checks."""
        if call.tool not in ("Read", "Edit", "Write") or not re.fullmatch(r"[\w./@-]+", call.subject):
            return None
        path = self._path(os.path.normpath(os.path.join(self.result.project, call.subject)))
        tool = "Read" if call.tool == "Read" else "Edit"
        return None if path.startswith("..") else f"{tool}({'/' * path.startswith('/')}{path})"

    def _hooks(self, call: CallAnswer) -> None:
        skipped = [hook for hook in call.skipped_hooks if self.verbose or _is_about(hook, call.tool)]
        self._section("Hooks", (*call.hooks, *call.skipped_hooks))
        for hook in (*call.hooks, *skipped):
            self._hook(hook)
        if rest := len(call.skipped_hooks) - len(skipped):
            self.out.line((f"  {counted(rest, 'hook')} for other tools (see --verbose)", "dim"))

    def _hook(self, hook: CallHook) -> None:
        mark = ("skipped", "dim") if hook.skipped_because else ("ran" if hook.result else "runs", "green")
        what = shortened(f"{hook.event}: {hook.command or hook.type}", self.out.width - _HANG - 2)
        self.out.line("  ", (f"{mark[0]:<{_HANG}}", mark[1]), what)
        if text := hook.skipped_because or (hook.result and hook.result.meaning):
            self.out.paragraph(text, _HANG + 2)
        if hook.result and hook.result.message:
            self.out.paragraph(hook.result.message, _HANG + 2, "dim", lead="It says: ")
        self.out.line(" " * (_HANG + 2), (f"{self._path(hook.path)}:{hook.line}", "cyan"))

    def _section(self, title: str, items: tuple[object, ...]) -> None:
        if items:
            self.out.heading(title)

    def _path(self, path: str) -> str:
        return familiar(path, self.result.project, self.home)


def _mark(decision: Decision) -> Piece:
    return f"{decision:<{_HANG}}", f"bold {_STYLES[decision]}"


def _is_about(hook: CallHook, tool: str) -> bool:
    """Whether its matcher takes this tool, or comes close enough that someone may have meant it to."""
    names = re.findall(r"\w{3,}", (hook.matcher or "").lower())
    return not names or any(name in tool.lower() for name in names)
