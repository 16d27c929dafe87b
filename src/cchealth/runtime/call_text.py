"""Calls as a user gives them: `Bash(git push)`, or JSON lines of `tool`, `input` and `expect`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from cchealth.client.value import Client
from cchealth.errors import UsageError
from cchealth.runtime.names import host_of
from cchealth.runtime.rulings import Decision, ToolCall
from cchealth.syntax.source import Source
from cchealth.syntax.spelling import near_miss
from cchealth.syntax.wording import named

_FIELDS = ("tool", "input", "expect")
# A call of these is complete without its main field.
_HAS_DEFAULT = ("Agent", "Glob", "Grep", "WebSearch")


class GivenCall(NamedTuple):
    call: ToolCall
    expect: tuple[Decision, ...] = ()
    """Any one of these will do."""
    line: int | None = None


def given_call(given: object, client: Client) -> GivenCall:
    """A `UsageError` says what is wrong without quoting the input, which may hold a secret."""
    fields = _spelt_out(given, client) if isinstance(given, str) else given
    if not isinstance(fields, Mapping):
        raise UsageError('A call is an object such as {"tool": "Bash", "input": {"command": "ls"}}.')
    for name in fields:
        if meant := name not in _FIELDS and (
            near_miss(str(name), _FIELDS) or {"expected": "expect"}.get(name)
        ):
            raise UsageError(f"A call has no `{name}`. Did you mean `{meant}`?")
    tool, values = _tool(fields.get("tool"), client), fields.get("input", {})
    if not isinstance(values, Mapping):
        raise UsageError("`input` must be an object.")
    if field := client.permissions.subjects.get(tool):
        _check_subject(tool, field, values.get(field))
    return GivenCall(ToolCall(tool, values), expectation(fields.get("expect", [])))


def calls_in_lines(source: Source, client: Client) -> Iterator[GivenCall]:
    if not source.is_utf8:
        raise UsageError(f"{source.path} is not UTF-8 text. Save it as UTF-8.")
    for number, line in enumerate(source.text.split("\n"), 1):
        try:
            if line.strip():
                yield given_call(json.loads(line), client)._replace(line=number)
        except json.JSONDecodeError as error:
            problem = (
                f"This is not JSON: {error.msg.lower()}, column {error.colno}. Put one call on each line."
            )
            raise UsageError(f"{source.path}:{number}: {problem}") from None
        except (RecursionError, ValueError, UsageError) as error:
            problem = str(error) if isinstance(error, UsageError) else "This line is too large to read."
            raise UsageError(f"{source.path}:{number}: {problem}") from None


def expectation(value: object) -> tuple[Decision, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    if not all(one in list(Decision) for one in values):
        raise UsageError(f"`expect` must be {named(Decision, 'or')}, or a list of those.")
    return tuple(Decision(str(one)) for one in values)


def _spelt_out(text: str, client: Client) -> dict[str, Any]:
    """Unlike in a rule, no backslash here is an escape: the text in the brackets is the model's."""
    name, bracket, rest = text.strip().partition("(")
    if not name.replace("-", "_").isidentifier() or (bracket and not rest.endswith(")")):
        raise UsageError("Write the call as `Tool(what)`, such as 'Bash(git push)' or 'Read(.env)'.")
    tool = _tool(name, client)
    field = client.permissions.subjects.get(tool)
    if rest[:-1] and not field:
        raise UsageError(f"Write `{tool}` alone, or give its `input` in a file of `--calls`.")
    return {"tool": tool, "input": {field: rest[:-1]} if rest[:-1] else {}}


def _tool(name: object, client: Client) -> str:
    if not isinstance(name, str) or not name:
        raise UsageError("A call needs `tool`, the name of a tool.")
    if name.startswith("mcp__"):
        if not name[5:].partition("__")[2]:
            raise UsageError("A server's tool is written `mcp__server__tool`.")
    elif name not in client.tools.names and (meant := near_miss(name, client.tools.current)):
        raise UsageError(f"The client has no tool `{name}`. Did you mean `{meant}`?")
    return client.tools.aliases.get(name, name)


def _check_subject(tool: str, field: str, value: object) -> None:
    if value is None and tool in _HAS_DEFAULT:
        return
    if not isinstance(value, str) or not value.strip():
        raise UsageError(f"A call of `{tool}` needs its `{field}`, as text.")
    if "\0" in value:
        raise UsageError(f"`{field}` holds a NUL character.")
    if field == "url" and not host_of(value):
        raise UsageError("`url` must be a whole address, such as https://example.com/page.")
