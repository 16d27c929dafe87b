"""What a hook may do, noted while its code is followed. Every language's reader writes to one `Trail`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from cchealth.analysis.behaviour.values import (
    ANYTHING,
    EVENT_TEXT,
    FROM_CALL,
    BuiltObject,
    Constant,
    EventField,
    JsonText,
    Vague,
    Values,
    either,
    parsed,
    strings,
    sure_text,
    text,
    worked_out,
)

_MOST_STEPS = 40_000
_DEEPEST_PATH = 4
_TOOL_NAME = (EventField(("tool_name",)), JsonText(EventField(("tool_name",))))

# The outcomes of a sure condition. Only comparing texts gives one, as counters and flags change in loops.
YES: Values = ("yes",)
NO: Values = ("no",)


class Spot(NamedTuple):
    """`path` is empty in the hook's own command."""

    path: str
    line: int


class FieldRead(NamedTuple):
    path: tuple[str, ...]
    spot: Spot
    is_sure: bool
    """What it is read from can only be the event."""


@dataclass(frozen=True, eq=False)
class Printed:
    """`record` is the object, if the text is JSON or the code prints the object itself."""

    text: str
    record: BuiltObject | None
    to_error: bool
    spot: Spot
    moment: Moment
    is_json: bool = True


class Moment(NamedTuple):
    """What holds on the way to one point in the code."""

    said: tuple[Printed, ...] = ()
    """What has surely been printed."""
    said_here: tuple[Printed, ...] = ()
    """The same, since the innermost branch began."""
    is_conditional: bool = False
    tests_call: bool = False
    """The innermost condition looks at the tool's input or the prompt."""
    handles_error: bool = False
    in_branch: bool = False
    """Code after a branch that may leave is conditional, but not in a branch."""


class Exit(NamedTuple):
    code: int | None
    spot: Spot
    moment: Moment
    is_final: bool
    """The client gets this code, and not some script around it."""


class Stream(Enum):
    OUTPUT = "output"
    ERROR = "error"
    ELSEWHERE = "elsewhere"


Sink = Stream | list[Values]
"""Where printing goes. A list captures it."""


@dataclass
class Feed:
    """A command's standard input."""

    values: Values
    is_drained: bool = False


class TooMuch(Exception):
    """The code is too long to follow."""


@dataclass
class Behaviour:
    reads: list[FieldRead] = field(default_factory=list)
    alternatives: list[set[tuple[str, ...]]] = field(default_factory=list)
    """Fields that stand in for one another, as in `a or b`."""
    added: set[tuple[str, ...]] = field(default_factory=set)
    """Fields that the code itself puts into the event."""
    printed: list[Printed] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    raised: dict[str, Spot] = field(default_factory=dict)
    """The messages of errors that are raised because of what the call holds."""
    variables: dict[str, Spot] = field(default_factory=dict)
    """Those that Python or JavaScript reads from the environment."""
    sourced: dict[str, Spot] = field(default_factory=dict)
    """Files that a shell script always sources."""
    started: dict[str, Spot] = field(default_factory=dict)
    """Files that a shell script always runs."""
    imported: set[str] = field(default_factory=set)
    """The author's own files that Python or JavaScript imports, where they were followed."""
    texts: dict[str, str] = field(default_factory=dict)
    """All code that was reached, by its path."""
    languages: dict[str, str] = field(default_factory=dict)
    reads_input: bool = False
    second_read: Spot | None = None
    """Where it reads its input again, when nothing is left of it."""
    input_is_code: Spot | None = None
    """Where a program that comes on standard input reads from there too."""
    tools_sought: dict[str, Spot] = field(default_factory=dict)
    """The words with which the tool's name is compared."""
    keys_sought: dict[str, Spot] = field(default_factory=dict)
    """The keys that `grep` or `sed` looks for in the input's text."""
    outside: dict[str, Spot] = field(default_factory=dict)
    """Files that a plugin's shell script always sources or runs, from above the plugin's root."""
    keeps_state: bool = False
    """It writes or removes a file."""
    is_partial: bool = False
    """It runs code that couldn't be followed."""


class Trail:
    def __init__(self, event: str) -> None:
        self.event, self.found = event, Behaviour()
        self.spot, self.moment = Spot("", 0), Moment()
        self.output: Sink = Stream.OUTPUT
        self.error: Sink = Stream.ERROR
        self.is_final = True
        self.is_pinned = False
        self.environment: Mapping[str, Values] = {}
        """The variables of the shell that starts a program."""
        self.left = ""
        """`return` or `exit`, once the code that follows can't be reached."""
        self._undo: list[tuple[MutableMapping[str, Values], str, Values]] = []
        self._steps = 0

    def step(self, line: int) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooMuch
        if line != self.spot.line and not self.is_pinned:
            self.spot = Spot(self.spot.path, line)

    def assign(self, scope: MutableMapping[str, Values], name: str, values: Values) -> None:
        self._undo.append((scope, name, scope.get(name, ())))
        scope[name] = values

    def choose(self, test: Values, *arms: Callable[[], Values], handles_error: bool = False) -> Values:
        """Follow each arm. Afterwards a variable has the value of any of them, or the one before."""
        before, results, endings = self.moment, [], []
        tests_call = Vague.FROM_CALL in test
        for arm in arms:
            start = len(self._undo)
            self.moment = Moment(
                before.said, (), True, tests_call, before.handles_error or handles_error, True
            )
            results.append(arm())
            endings.append(self.left)
            self.left = ""
            for scope, name, old in reversed(self._undo[start:]):
                scope[name] = either(old, scope[name], [Vague.FROM_CALL] * tests_call)
        self.moment = before
        if len(arms) > 1 and all(endings):
            self.left = min(endings, key=["return", "exit"].index)
        elif any(endings):
            self.moment = before._replace(said_here=(), is_conditional=True, tests_call=tests_call)
        return either(*results)

    def branch(self, test: Values, then: Callable[[], Values], otherwise: Callable[[], Values]) -> Values:
        if test in (YES, NO):
            return then() if test == YES else otherwise()
        return self.choose(test, then, otherwise)

    def take(self, feed: Feed) -> Values:
        """Read a command's input to its end."""
        if feed.values == EVENT_TEXT:
            self.found.reads_input = True
            if feed.is_drained and not self.moment.in_branch and self.output is not Stream.ELSEWHERE:
                self.found.second_read = self.found.second_read or self.spot
        feed.is_drained |= not self.moment.in_branch
        return feed.values

    @contextmanager
    def redirected(self, output: Sink, error: Sink, *, is_final: bool) -> Iterator[None]:
        before = self.output, self.error, self.is_final
        self.output, self.error, self.is_final = output, error, is_final
        try:
            yield
        finally:
            self.output, self.error, self.is_final = before

    def member(self, owners: Values, keys: Values) -> Values:
        """Read a key of the event, or of an object that the code has built."""
        if (key := sure_text(keys)) is None:
            return worked_out(owners)
        found: list[Values] = []
        for owner in owners:
            if isinstance(owner, EventField) and len(owner.path) < _DEEPEST_PATH:
                path = (*owner.path, key)
                self.found.reads.append(FieldRead(path, self.spot, Vague.ANYTHING not in owners))
                found.append(text(self.event) if path == ("hook_event_name",) else (EventField(path),))
            elif isinstance(owner, BuiltObject):
                found.append(owner.fields.get(key, ANYTHING if owner.is_open else ()))
            elif not isinstance(owner, Constant):
                found.append(worked_out((owner,)))
        return either(*found) or ANYTHING

    def set_member(self, owners: Values, keys: Values, values: Values) -> None:
        key = sure_text(keys)
        for owner in owners:
            if isinstance(owner, EventField):
                self.found.added.add(owner.path if key is None else (*owner.path, key))
            elif isinstance(owner, BuiltObject) and key is None:
                owner.is_open = True
            elif isinstance(owner, BuiltObject) and key is not None:
                owner.add(key, values)

    def first_of(self, choices: list[Values], since: int) -> Values:
        """`since` is how many reads there were before the first choice."""
        if len(paths := {read.path for read in self.found.reads[since:]}) > 1:
            prefixes = {path[:-1] for path in paths}
            self.found.alternatives.append(paths - prefixes)
        return either(*choices)

    def say(self, values: Values, *, to_error: bool = False) -> None:
        sink = self.error if to_error else self.output
        if isinstance(sink, list):
            sink.append(values)
        elif sink is not Stream.ELSEWHERE:
            shown = [each for each in values if each is not Vague.FROM_CALL] or list(ANYTHING)
            moment = self.moment._replace(is_conditional=True) if shown[1:] else self.moment
            printed = [self._printed((each,), sink, moment) for each in shown]
            self.found.printed += printed
            # Of several texts only one is printed, so what was surely said isn't known.
            sure = printed[0] if len(printed) == 1 else self._printed(ANYTHING, sink, moment)
            said, here = self.moment[:2]
            self.moment = self.moment._replace(said=(*said[-20:], sure), said_here=(*here[-20:], sure))

    def _printed(self, value: Values, sink: Stream, moment: Moment) -> Printed:
        is_object = isinstance(value[0], BuiltObject)
        record = value[0] if is_object else parsed(value)[0]
        words = "".join(strings(value)) if isinstance(value[0], Constant) else "\0"
        return Printed(
            words,
            record if isinstance(record, BuiltObject) else None,
            sink is Stream.ERROR,
            self.spot,
            moment,
            not is_object,
        )

    def exit(self, codes: Values, *, leaves: bool = True) -> None:
        for code in codes:
            if isinstance(code, Exit):
                self.found.exits.append(code._replace(is_final=self.is_final))
            elif code is not Vague.FROM_CALL or len(codes) == 1:
                moment = self.moment if len(codes) == 1 else Moment(is_conditional=True)
                self.found.exits.append(Exit(_number(code), self.spot, moment, self.is_final))
        self.left = "exit" if leaves else ""

    def compare(self, left: Values, right: Values) -> Values:
        is_tool = any(each in _TOOL_NAME for each in left)
        if is_tool and (word := sure_text(right)):
            self.found.tools_sought.setdefault(word, self.spot)
        one, other = sure_text(left), sure_text(right)
        return worked_out(left, right) if one is None or other is None else YES if one == other else NO

    def picked_by_call(self, values: Values) -> Values:
        """As in `exit(1 if found else 0)`, where no branch holds the exit."""
        said = tuple(self.found.printed[-20:])
        moment = self.moment._replace(said_here=said, is_conditional=True, tests_call=True)
        return tuple(
            Exit(each.value, self.spot, moment, True)
            if isinstance(each, Constant) and type(each.value) is int
            else each
            for each in values
        )

    def returned(self, values: Values) -> Values:
        """A number may become the exit code, so it keeps the moment of its `return`."""
        self.left = "return"
        if len(values) == 1 and isinstance(values[0], Constant) and type(values[0].value) is int:
            values = (Exit(values[0].value, self.spot, self.moment, True),)
        return either(values, [Vague.FROM_CALL] * self.moment.tests_call)


def negated(test: Values) -> Values:
    """That a value is empty says nothing of what the call does."""
    if test in (YES, NO):
        return NO if test == YES else YES
    return FROM_CALL if Vague.FROM_CALL in test else ANYTHING


def _number(code: object) -> int | None:
    value = code.value if isinstance(code, Constant) else ""
    if value is None:
        return 0
    return int(value) if str(value).isascii() and str(value).isdigit() and len(str(value)) < 4 else None
