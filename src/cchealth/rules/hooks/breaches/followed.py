"""One hook with what its code may do, and the questions that several rules ask of it."""

import os
import re
from functools import cached_property

from cchealth.analysis.behaviour.reading import follow
from cchealth.analysis.behaviour.trail import Behaviour, Printed, Spot
from cchealth.analysis.behaviour.values import BuiltObject, strings
from cchealth.analysis.context import Context
from cchealth.analysis.imports import imports_from
from cchealth.analysis.scripts import runner_of, source_at
from cchealth.model.arguments import Argument
from cchealth.model.components import Hook
from cchealth.rules.findings import Problem, Severity

REFUSALS = ("deny", "block", "denied", "blocked", "reject")
_OTHER_HOSTS = r"(?i)\b(?:cursor|gemini|copilot|codex|windsurf|opencode|antigravity|kiro|qwen)"
_COMMENT = r"(?m)^[ \t]*+(?:#|//|/?\*[ *]).*"


def behaviour_of(hook: Hook, context: Context) -> Behaviour:
    runner = runner_of(hook)
    key = (runner.command, str(runner.fields.get("args")), runner.origin.root, runner.plugin_root, hook.event)
    return context.once(("behaviour", key), lambda: follow(runner, hook.event, context))


def followed(hook: Hook, context: Context) -> "FollowedHook":
    return context.once(("followed", hook.path, hook.key), lambda: FollowedHook(hook, context))


class FollowedHook:
    def __init__(self, hook: Hook, context: Context) -> None:
        self.hook, self.context, self.contract = hook, context, context.client.contract
        self.does = behaviour_of(hook, context)
        self.is_async = bool(hook.handler.get("async") or hook.handler.get("asyncRewake"))

    @cached_property
    def code(self) -> str:
        """All that it runs or imports, less lines of comment. What isn't followed can still be searched."""
        texts = dict(self.does.texts)
        for path, language in self.does.languages.items():
            if source := source_at(path, self.context):
                imports = imports_from(source, language, self.context)
                helpers = (source_at(each.file, self.context) for each in imports if each.file)
                texts |= {helper.path: helper.text for helper in helpers if helper}
        return re.sub(_COMMENT, "", "\n".join(texts.values()))

    @cached_property
    def serves_other_hosts(self) -> bool:
        return bool(re.search(_OTHER_HOSTS, self.code))

    @cached_property
    def replies(self) -> list[tuple[Printed, BuiltObject]]:
        return [(each, each.record) for each in self.does.printed if each.record and not each.to_error]

    @cached_property
    def is_guard(self) -> bool:
        """Whether it is there to stop an action."""
        exits = any(each.code == self.contract.blocking_exit for each in self.does.exits)
        refuses = exits or any(refusal_in(record) for _, record in self.replies)
        return (
            refuses and self.hook.event in self.contract.stops_action | self.context.client.hooks.guard_events
        )

    def sharing(self, path: str) -> list[Hook]:
        """The hooks that run this file. One script often serves several events."""

        def by_file() -> dict[str, list[Hook]]:
            found: dict[str, list[Hook]] = {}
            for hook in (hook for config in self.context.inventory.hook_configs for hook in config.hooks):
                for each in behaviour_of(hook, self.context).languages:
                    found.setdefault(each, []).append(hook)
            return found

        return self.context.once("hooks by file", by_file).get(path, [self.hook]) if path else [self.hook]

    def problem(
        self,
        spot: Spot,
        text: str,
        cure: str,
        *,
        defeats: bool = False,
        severity: Severity | None = None,
        **names: Argument,
    ) -> Problem:
        """`text` goes on from the script and its line. With `defeats`, a guard lets things through."""
        script = os.path.basename(spot.path)
        who = f"Line {spot.line} of `{script}`" if script else "The command"
        place, guard = runner_of(self.hook).place, "guard" if defeats else ""
        return Problem(
            place, f"{who} {text}", cure, None, severity, None, script=script, defeats=guard, **names
        )


def inner(record: BuiltObject, key: str) -> list[BuiltObject]:
    return [value for value in record.fields.get(key, ()) if isinstance(value, BuiltObject)]


def refusal_in(record: BuiltObject) -> bool:
    """Whether an output means to refuse, in whatever form."""
    specific = inner(record, "hookSpecificOutput")
    parts = [record, *specific, *(each for part in specific for each in inner(part, "decision"))]
    keys = ("decision", "permissionDecision", "behavior")
    return any(
        word in REFUSALS for part in parts for key in keys for word in strings(part.fields.get(key, ()))
    )
