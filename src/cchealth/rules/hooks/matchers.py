"""Matchers that match nothing, or that nothing reads."""

import re
import warnings
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit
from cchealth.changes.json_edits import set_value
from cchealth.model.components import Hook
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.rules.settings.tools import meant_tool
from cchealth.syntax.json_text import JsonDocument
from cchealth.syntax.source import Place
from cchealth.syntax.spelling import near_miss
from cchealth.syntax.wording import named

_LONGEST_PATTERN = 2000
# What Python and JavaScript both refuse.
_BROKEN = ("nothing to repeat", "multiple repeat", "missing ),", "unbalanced", "unterminated character set")


@rule("hook-matcher", Severity.WARNING, docs="hooks#matcher-patterns", fixes=True)
def hook_matcher(hook: Hook, context: Context) -> Iterator[Problem]:
    """A matcher is a list of exact names or a regular expression, and sees only a name, such as the tool's.

    So the wrong case matches nothing, and nor does `Bash(git *)`, `*.py` or a bare `mcp__server`.
    On an event with nothing to match, it is ignored and the hook runs every time.

    Bad `.claude/settings.json`:
        {"hooks": {"PostToolUse": [{"matcher": "edit", "hooks": [{"type": "command", "command": "date"}]}]}}
    Good `.claude/settings.json`:
        {"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "date"}]}]}}
    """
    matcher = hook.matcher
    if (
        not matcher
        or matcher in ("*", ".*")
        or hook.event == "FileChanged"
        or len(matcher) > _LONGEST_PATTERN
    ):
        return
    if hook.event in context.client.hooks.ignores_matcher:
        text = f"`{hook.event}` ignores `matcher`, so this hook runs every time."
        is_filter = matcher.lower() not in (hook.event.lower(), "all", "**", ".+")
        cure = "Remove it, and filter in the hook itself."
        severity = None if is_filter else Severity.INFO
        yield Problem(matcher_place(hook), text, cure, severity=severity, event=hook.event)
    elif re.fullmatch(context.client.hooks.name_list, matcher):
        yield from _name_problems(hook, [name.strip() for name in re.split("[|,]", matcher)], context)
    elif anchored := re.fullmatch(r"\^\(?(?:\?:)?([\w|]+)\)?\$", matcher):
        yield from _name_problems(hook, anchored[1].split("|"), context)
    elif _is_broken(matcher):
        text = "The matcher is not a valid regular expression, so this hook never runs."
        is_rule = re.match(r"\w+\(", matcher) and matcher.partition("(")[0] in context.client.tools.names
        cure = _ONLY_THE_NAME if is_rule else "Write `.*` for any text, and escape `(`, `[` and `*`."
        yield Problem(matcher_place(hook), text, cure, severity=Severity.ERROR)
    elif hook.event in context.client.hooks.tool_events:
        yield from _more_than_a_name(hook, matcher, context)


_ONLY_THE_NAME = "Match the tool's name, and put a rule such as `Bash(git *)` in the handler's `if`."


def matcher_place(hook: Hook) -> Place:
    return hook.document.place(*hook.key[:-2], "matcher")


def _name_problems(hook: Hook, names: list[str], context: Context) -> Iterator[Problem]:
    meant = {name: right for name in names if (right := _meant(name, hook, context)) and right not in names}
    by_event, tools = context.client.hooks.matcher_values, context.client.tools.names
    if meant:
        text = f"{named(meant)} can never match, as names are exact, so this hook misses what it is for."
        cure = f"Write {named(meant.values())}."
        yield Problem(matcher_place(hook), text, cure, _respelt(hook, meant), names=tuple(meant))
    elif (values := by_event.get(hook.event)) and values.isdisjoint(names):
        text = f"This version has no such value for `{hook.event}`, so this hook doesn't run."
        # A tool's name or another event's value is a mix-up, and not from a newer version.
        severity = None if tools.union(*by_event.values()).intersection(names) else Severity.INFO
        owners = [event for event, known in by_event.items() if known.issuperset(names)]
        cure = f"Use {named(sorted(values), 'or')}"
        cure += f", or move the hook to `{owners[0]}`." if len(owners) == 1 else "."
        yield Problem(matcher_place(hook), text, cure, severity=severity, event=hook.event)


def _meant(name: str, hook: Hook, context: Context) -> str | None:
    if hook.event in ("SubagentStart", "SubagentStop"):
        agents = context.client.fields.built_in_agents | {agent.name for agent in context.inventory.agents}
        right = near_miss(name, agents)
        return right if right and right.lower() == name.lower() else None
    if hook.event not in context.client.hooks.tool_events:
        return near_miss(name, context.client.hooks.matcher_values.get(hook.event, ()))
    if name.startswith("mcp__") and "__" not in name[5:].rstrip("_"):
        return f"{name.rstrip('_')}__.*"
    return meant_tool(name, context)


def _respelt(hook: Hook, meant: dict[str, str]) -> Edit | None:
    matcher = hook.matcher or ""
    # A regular expression would turn the other names of a list into loose patterns.
    if not isinstance(hook.document, JsonDocument) or (
        "*" in "".join(meant.values()) and matcher not in meant
    ):
        return None
    right = re.sub(r"[\w-]+(?: [\w-]+)*", lambda name: meant.get(name[0], name[0]), matcher)
    return Edit("Correct the matcher", (set_value(hook.document, (*hook.key[:-2], "matcher"), right),))


def _is_broken(pattern: str) -> bool:
    """It is compiled and never run."""
    if re.match(r"\(\?[a-z]+\)", pattern):
        return True
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except re.error as error:
        return error.msg.startswith(_BROKEN) and "[]" not in pattern and "[^]" not in pattern
    except (OverflowError, RecursionError):
        return False
    return False


def _more_than_a_name(hook: Hook, matcher: str, context: Context) -> Iterator[Problem]:
    if re.search(r"""(?:==|\bmatches) *["']""", matcher):
        outcome = "runs for every tool" if "||" in matcher else "never runs"
        text = f"The matcher is read as a regular expression and not as a condition, so this hook {outcome}."
        yield Problem(matcher_place(hook), text, _ONLY_THE_NAME)
        return
    parts = re.findall(r"(?:[^|(]|\([^)]*\)?)+", matcher)
    if dead := [part for part in parts if _needs_more(part, context)]:
        is_all = len(dead) == len(parts) and "||" not in matcher
        outcome = "this hook never runs" if is_all else "part of it never matches"
        text = f"The matcher sees only the tool's name and not its input, so {outcome}."
        yield Problem(matcher_place(hook), text, _ONLY_THE_NAME, severity=Severity.ERROR if is_all else None)


def _needs_more(part: str, context: Context) -> bool:
    """Whether this alternative asks for text that no tool's name holds."""
    if call := re.fullmatch(r"\^?(\w+)\\?\((?:[a-z/~$]|\.\w|\./|\\\.)[^)]*\)\$?", part):
        return call[1] in context.client.tools.names
    return not re.search(r"[(\[?]", part) and bool(re.search(r"(?:\\\.|[:/ ])(?!\*)|^\w+:\*\.\w", part))
