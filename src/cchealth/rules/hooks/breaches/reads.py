"""Fields that a hook reads, and that are never in its input."""

import os
import re
from collections.abc import Iterator

from cchealth.analysis.behaviour.trail import FieldRead, Spot
from cchealth.analysis.scripts import calls_of, runner_of
from cchealth.client.shapes import one_of
from cchealth.model.components import Hook
from cchealth.rules.findings import Problem
from cchealth.rules.hooks.breaches.followed import FollowedHook
from cchealth.syntax.spelling import near_miss
from cchealth.syntax.wording import named

_Path = tuple[str, ...]

_FIRST_ARGUMENT = (
    r"(?im)^(?:const |let )?\w*(?:file|path|command|cmd|tool|input)\w* ?= ?"
    r"""(?:"?\$\{?1(?::-)?\}?"?|sys\.argv\[1\]|process\.argv\[2\];?)$"""
)
# What authors guess a field to be called.
_GUESSES = {
    "tool_name": one_of("tool name"),
    "tool_input": one_of(
        "input params parameters args arguments tool_args tool_params tool_parameters tool_use"
    ),
    "tool_response": one_of("tool_result tool_output result output response stdout"),
    "prompt": one_of("user_prompt message user_message user_input input content text query prompt_text"),
    "hook_event_name": one_of("event event_name event_type hook_event hook_type hook_name"),
    "last_assistant_message": one_of("response message assistant_message last_message output result"),
    "transcript_path": one_of("transcript transcript_file messages conversation"),
    "agent_type": one_of("subagent_type agent_name subagent_name"),
    "agent_id": one_of("subagent_id"),
    "cwd": one_of("working_directory working_dir"),
    "source": one_of("session_type trigger matcher type"),
    "trigger": one_of("compact_type source"),
    "notification_type": one_of("type"),
    "error": one_of("error_message tool_error tool_response"),
    "command": one_of("cmd"),
    "file_path": one_of("path file filename file_name target_file"),
    "new_string": one_of("new_str new_content new_text content"),
    "old_string": one_of("old_str old_content old_text"),
    "content": one_of("contents file_text file_content text new_string"),
    "skill": one_of("name skill_name command"),
    "subagent_type": one_of("agent_type agent"),
}


def absent_fields(followed: FollowedHook) -> Iterator[Problem]:
    if followed.hook.event not in followed.contract.input:
        return
    fields = _Fields(followed)
    seen: set[_Path] = set()
    for read in followed.does.reads:
        if read.is_sure and read.path not in seen and fields.is_absent(read):
            seen.add(read.path)
            if not fields.has_stand_in(read) and (cure := fields.cure(read)):
                seen.update(*(group for group in followed.does.alternatives if read.path in group))
                name, owner = ".".join(read.path), fields.owner(read)
                outcome = (
                    "this guard never sees what it looks for" if followed.is_guard else "it gets nothing"
                )
                text = f"reads `{name}`, which is never in the input of {owner}, so {outcome}."
                yield followed.problem(read.spot, text, cure, defeats=fields.blinds_guard(read), field=name)
    yield from fields.absent_keys()
    yield from _absent_argument(followed)
    yield from _absent_tools(followed)
    if spot := followed.does.input_is_code:
        text = "passes a program on standard input, so that program can't read the event from there."
        cure = "Move the program into a file, or pass it with `-c` or `-e`."
        yield followed.problem(spot, text, cure, field="input")
    if spot := followed.does.second_read:
        text = "reads standard input a second time, when nothing is left of it, so it gets nothing."
        yield followed.problem(
            spot, text, "Keep it with `input=$(cat)`, and use that.", defeats=followed.is_guard
        )


def _absent_tools(followed: FollowedHook) -> Iterator[Problem]:
    """A tool's name in the wrong case, with the right one nowhere in the code."""
    tools = {name.lower(): name for name in followed.contract.tool_input}
    for word, spot in followed.does.tools_sought.items():
        meant = tools.get(word.lower(), word)
        if (
            meant != word
            and not followed.serves_other_hosts
            and not re.search(rf"\b{meant}\b", followed.code)
        ):
            text = f"compares `tool_name` with `{word}`, which it never equals."
            yield followed.problem(spot, text, f"Write `{meant}`.", defeats=followed.is_guard, field=word)


def _absent_argument(followed: FollowedHook) -> Iterator[Problem]:
    """A script that takes the call from `$1`, when its command gives it no argument."""
    does, hook, context = followed.does, followed.hook, followed.context
    calls = calls_of(runner_of(hook), context)
    if (
        does.reads_input
        or does.is_partial
        or hook.event not in context.client.hooks.tool_events
        or len(calls) != 1
    ):
        return
    path = os.path.normpath(calls[0].values[-1])
    if "stdin" not in followed.code and (taken := re.search(_FIRST_ARGUMENT, does.texts.get(path, ""))):
        spot = Spot(path, taken.string.count("\n", 0, taken.start()) + 1)
        text = "takes its first argument, but the client passes none, so it gets nothing."
        cure = "Read the JSON on standard input."
        yield followed.problem(spot, text, cure, defeats=followed.is_guard, field="argument")


class _Fields:
    def __init__(self, followed: FollowedHook) -> None:
        self._followed, self._contract, self._event = followed, followed.contract, followed.hook.event
        self._paths = {read.path for read in followed.does.reads}

    def is_absent(self, read: FieldRead) -> bool:
        """For every hook that runs this file. Only the first key of a path that goes astray counts."""
        added = self._followed.does.added
        if read.path in added or read.path[:-1] in added or self._may_send(self._followed.hook, read.path):
            return False
        return not any(self._may_send(hook, read.path) for hook in self._followed.sharing(read.spot.path))

    def absent_keys(self) -> Iterator[Problem]:
        """A key that is searched for in the input's text may stand at any depth."""
        followed, tools = self._followed, self._tools(self._followed.hook)
        there = self._contract.fields_of(self._event)
        inside = self._tool_fields(tools or list(self._contract.tool_input))
        for key, spot in followed.does.keys_sought.items():
            # An unknown tool's input, and any response, may hold any key.
            is_closed = "tool_response" not in there and (tools or "tool_input" not in there)
            if key in there | inside or not (is_closed or key.startswith("tool")):
                continue
            meant = (self._meant((key,)) or ("",))[-1]
            is_alone = followed.sharing(spot.path) == [followed.hook] and not followed.serves_other_hosts
            if meant and is_alone and not re.search(rf"""["'.]{meant}\b""", followed.code):
                text = f"searches for the key `{key}`, which is never in the input of `{self._event}`."
                yield followed.problem(spot, text, f"Write `{meant}`.", defeats=followed.is_guard, field=key)

    def _may_send(self, hook: Hook, path: _Path) -> bool:
        if len(path) == 1:
            return path[0] in self._contract.fields_of(hook.event)
        tools = self._tools(hook)
        if len(path) > 2 or not tools or path[0] not in self._contract.fields_of(self._event):
            return True
        if path[0] == "tool_response":
            return any(path[1] not in self._contract.never_in_response.get(tool, ()) for tool in tools)
        return path[0] != "tool_input" or path[1] in self._tool_fields(tools)

    def _tools(self, hook: Hook) -> list[str]:
        """Empty unless the matcher names only tools whose input is known."""
        aliases = self._followed.context.client.tools.aliases
        names = [
            aliases.get(name, name) for name in re.split(r" *[|,] *", (hook.matcher or "").strip("^$()"))
        ]
        return names if all(name in self._contract.tool_input for name in names) else []

    def _tool_fields(self, tools: list[str]) -> frozenset[str]:
        return frozenset[str]().union(*(self._contract.tool_input[tool] for tool in tools))

    def has_stand_in(self, read: FieldRead) -> bool:
        """Whether it is one of several tries, of which another succeeds."""
        hook = self._followed.hook
        tries = (path for group in self._followed.does.alternatives if read.path in group for path in group)
        return any(self._may_send(hook, path[:1]) and self._may_send(hook, path[:2]) for path in tries)

    def owner(self, read: FieldRead) -> str:
        return named(self._tools(self._followed.hook), "or") if read.path[1:] else f"`{self._event}`"

    def blinds_guard(self, read: FieldRead) -> bool:
        meant = self._meant(read.path)
        return self._followed.is_guard and (not meant or meant[0] in ("tool_input", "tool_name", "prompt"))

    def cure(self, read: FieldRead) -> str | None:
        """None where the script seems to know: it also reads the right field, or can do without this one."""
        path, code = read.path, self._followed.code
        if meant := self._meant(path):
            is_moved = meant[-1] == path[-1]
            is_named = re.search(rf"""["'.]{meant[0 if is_moved else -1]}\b""", code)
            is_lost = not any(
                each[: len(meant) - is_moved] == meant[: len(meant) - is_moved] for each in self._paths
            )
            is_read = meant in self._paths or (is_named and (is_lost or not is_moved) and len(path) == 1)
            return None if is_read else f"Read `{'.'.join(meant)}`."
        if path[0] == "tool_response" and path[1:]:
            if path[1] == "output":
                return None if ("tool_response", "stdout") in self._paths else "Read `tool_response.stdout`."
            return "A command that fails goes to `PostToolUseFailure`, with an `error`: use that event."
        # Scripts that log or notify read these two whatever the event.
        if path in (("tool_name",), ("stop_hook_active",)):
            return None
        hook, common = self._followed.hook, set(self._contract.common_input) - {"transcript_path"}
        is_too_early = path == ("tool_response",) and self._event == "PreToolUse"
        beside = (each for each in self._paths if len(each) == len(path) and each[:-1] == path[:-1])
        if not is_too_early and any(self._may_send(hook, each) and each[0] not in common for each in beside):
            return None
        if ("hook_event_name",) in self._paths or self._followed.serves_other_hosts:
            return None
        there = self._tool_fields(self._tools(hook)) if path[1:] else self._contract.input[self._event]
        return f"Its own fields are {named(sorted(there), most=8)}." if there else "Remove that."

    def _meant(self, path: _Path) -> _Path | None:
        tools = self._tools(self._followed.hook)
        if path[1:]:
            name = _respelt(path[1], self._tool_fields(tools)) if path[0] == "tool_input" else None
            return (path[0], name) if name else None
        there = self._contract.fields_of(self._event)
        inside = (
            self._tool_fields(tools or ["Bash", "Edit", "Write"]) if "tool_input" in there else frozenset()
        )
        if path[0] in inside:
            return "tool_input", path[0]
        if path[0] in ("stdout", "stderr") and "tool_response" in there:
            return "tool_response", path[0]
        if path == ("tool",) and any(
            each[:1] == path and each[1:] not in ((), ("name",)) for each in self._paths
        ):
            return ("tool_input",) if "tool_input" in there else None
        if name := _respelt(path[0], there):
            return (name,)
        name = _respelt(path[0], inside)
        return ("tool_input", name) if name else None


def _respelt(name: str, known: frozenset[str]) -> str | None:
    plain = re.sub(r"(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), name)
    guesses = (right for right, wrong in _GUESSES.items() if right in known and plain in wrong)
    return near_miss(name, known) or next(guesses, None)
