"""What the built-in functions of Python and JavaScript do with a hook's input and output."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from cchealth.analysis.behaviour.callables import BoundMethod, Closure, Members, Outside, OwnClass, members_in
from cchealth.analysis.behaviour.trail import Trail
from cchealth.analysis.behaviour.values import (
    ANYTHING,
    BuiltObject,
    Constant,
    EventField,
    JsonText,
    Value,
    Values,
    either,
    joined,
    merged,
    parsed,
    strings,
    sure_text,
    text,
    worked_out,
)
from cchealth.client.shapes import one_of

_STDIN = one_of("sys.stdin sys.stdin.buffer process.stdin process.stdin.fd Bun.stdin Deno.stdin.readable")
_ENVIRONMENTS = one_of("os.environ process.env Bun.env")
_ARGUMENTS = one_of("sys.argv process.argv")
_READERS = one_of("open readFileSync fs.readFileSync")
_PARSERS = one_of("json.load json.loads JSON.parse orjson.loads")
_ENCODERS = one_of("json.dumps JSON.stringify")
_EXITS = one_of("sys.exit exit quit SystemExit os._exit process.exit Deno.exit")
_PRINTERS = {
    **dict.fromkeys(one_of("print console.log console.info sys.stdout.write process.stdout.write"), False),
    **dict.fromkeys(one_of("console.error console.warn sys.stderr.write process.stderr.write"), True),
}
_SAME_TEXT = one_of("strip lstrip rstrip trim toString decode encode join read readline text")
_SAME_VALUE = one_of("String Buffer.concat Buffer.from asyncio.run Promise.resolve")
_WHOLE_INPUT = one_of("stream/consumers.text stream/consumers.json Response")
_HARMLESS = one_of("isinstance len bool str type Object.keys Array.isArray")
_WRITERS = one_of(
    "write_text write_bytes touch unlink remove rename mkdir makedirs writeFile writeFileSync appendFile "
    "appendFileSync unlinkSync rmSync renameSync mkdirSync openSync"
)


@dataclass(eq=False)
class _Resolver:
    """A promise's `resolve`, with what it was given."""

    results: list[Values] = field(default_factory=list)


_Invoke = Callable[[Closure, list[Values], dict[str, Values]], Values]


def _name_of(values: Values) -> str:
    return values[0].name if len(values) == 1 and isinstance(values[0], Outside) else ""


class Library:
    def __init__(
        self,
        trail: Trail,
        stdin: Values,
        arguments: dict[int, Values],
        invoke: _Invoke,
        imported: Callable[[str], Values],
    ) -> None:
        """`arguments` are by their place in `argv`."""
        self._imported = imported
        self._trail, self._stdin, self._arguments, self._invoke = trail, stdin, arguments, invoke

    def attribute(self, owners: Values, name: str) -> Values:
        if members := members_in(owners):
            return members.get(name)
        if not (owner := _name_of(owners)):
            return worked_out(owners)
        if f"{owner}.{name}" in _STDIN:
            self._trail.found.reads_input = True
        return (Outside(f"{owner}.{name}"),)

    def member(self, owners: Values, keys: Values) -> Values:
        owner, key = _name_of(owners), sure_text(keys)
        if owner in _ENVIRONMENTS:
            return self._variable(keys)
        if owner in _ARGUMENTS and isinstance(keys[0], Constant) and isinstance(keys[0].value, int):
            return self._arguments.get(keys[0].value, ANYTHING)
        if key and (owner or members_in(owners)):
            return self.attribute(owners, key)
        return self._trail.member(owners, keys)

    def set_member(self, owners: Values, keys: Values, values: Values) -> None:
        if (_name_of(owners), sure_text(keys)) == ("process", "exitCode"):
            self._trail.exit(values, leaves=False)
        if (members := members_in(owners)) and (key := sure_text(keys)):
            self._trail.assign(members.names, key, values)
        self._trail.set_member(owners, keys, values)

    def has_json(self, pieces: list[Values]) -> bool:
        return any(isinstance(each, JsonText) for piece in pieces for each in piece)

    def item_of(self, items: Values) -> Values:
        return self._stdin if _name_of(items) in _STDIN else worked_out(items)

    def item_added(self, items: Values, item: Values) -> Values:
        return item if item == self._stdin else worked_out(items, item)

    def call(self, callees: Values, given: list[Values], keywords: dict[str, Values]) -> Values:
        if len(callees) > 1:
            return self._trail.choose((), *(partial(self.call, (each,), given, keywords) for each in callees))
        match callees[0]:
            case Closure() as function:
                return self._invoke(function, given, keywords)
            case BoundMethod(method, owner):
                return self.call(method, [(owner,), *given], keywords)
            case OwnClass(methods):
                return self._instance(methods, given, keywords)
            case _Resolver(results):
                results += given[:1]
                return ANYTHING
            case Outside("input"):
                self._trail.found.reads_input = True
                return self._stdin
            case Outside(name) if name in _WHOLE_INPUT and given and _name_of(given[0]) in _STDIN:
                return (
                    given[0] if name == "Response" else self._on_input(given[0], name.partition(".")[2], [])
                )
            case Outside(name):
                return self._built_in(name, given, keywords)
        return self.unfollowed([*given, *keywords.values()])

    def _instance(self, methods: dict[str, Values], given: list[Values], named: dict[str, Values]) -> Values:
        start = methods.get("__init__") or methods.get("constructor")
        if not start and (given or named):
            return self.unfollowed([*given, *named.values()])
        instance = (Members({}, methods),)
        if start:
            self.call(start, [instance, *given], named)
        return instance

    def method(self, owners: Values, name: str, given: list[Values], keywords: dict[str, Values]) -> Values:
        if members := members_in(owners):
            return self.call(members.get(name), given, keywords)
        owner = _name_of(owners)
        if owner in _STDIN:
            return self._on_input(owners, name, given)
        if owner:
            return self._built_in(f"{owner}.{name}", given, keywords)
        self._trail.found.keeps_state |= name in _WRITERS
        if name in ("get", "pop", "setdefault") and given:
            if name == "setdefault":
                self._trail.set_member(owners, given[0], given[-1])
            found = self._trail.member(owners, given[0])
            is_there = EventField() in owners and found == text(self._trail.event)
            return found if is_there else either(found, *given[1:2])
        if name in ("then", "catch") and given:
            result = self._callback(given[0], [owners] if name == "then" else [], name == "catch")
            return result if name == "then" else owners
        if name == "join" and given and self.has_json(given):
            return given[0]
        if name in _SAME_TEXT and self.has_json([owners]):
            return owners
        if name == "update":
            self._trail.set_member(owners, ANYTHING, ANYTHING)
        return either(worked_out(owners, self.unfollowed([*given, *keywords.values()])))

    def unfollowed(self, given: list[Values]) -> Values:
        """Code out of sight may add keys to an object, and may call a function."""
        for value in (value for values in given for value in values):
            if isinstance(value, BuiltObject):
                value.is_open = True
            elif isinstance(value, Closure):
                given = [*given, self._callback((value,), [ANYTHING] * 3)]
        return worked_out(*given)

    def _callback(self, function: Values, given: list[Values], handles_error: bool = False) -> Values:
        moment = self._trail.moment
        result = self._trail.choose((), partial(self.call, function, given, {}), handles_error=handles_error)
        self._trail.moment = moment
        return result

    def _on_input(self, stdin: Values, name: str, given: list[Values]) -> Values:
        if name == "stream":
            return stdin
        if name in _SAME_TEXT or name == "json":
            return parsed(self._stdin) if name == "json" else self._stdin
        if name in ("on", "once") and len(given) == 2:
            event = sure_text(given[0])
            self._callback(given[1], [self._stdin] if event in ("data", "line") else [], event == "error")
        return stdin if name in ("on", "once", "setEncoding") else ANYTHING

    def _variable(self, key: Values) -> Values:
        if (name := sure_text(key)) and name in self._trail.environment:
            given = self._trail.environment[name]
            return given if self.has_json([given]) else worked_out(given)
        if name:
            self._trail.found.variables.setdefault(name, self._trail.spot)
        return ANYTHING

    def _built_in(self, name: str, given: list[Values], keywords: dict[str, Values]) -> Values:
        first = given[0] if given else (Constant(None),)
        if name in _PRINTERS or name == "json.dump":
            self._print(name, given, keywords)
        elif name in _EXITS:
            self._exit(first, is_python=not name.startswith(("process", "Deno")))
        elif name in _PARSERS:
            return parsed(self._stdin if _name_of(first) in _STDIN else first)
        elif name in _ENCODERS:
            return tuple(map(JsonText, first))
        elif name in _READERS and self._is_input(first):
            self._trail.found.reads_input = True
            return (Outside("sys.stdin"),) if name == "open" else self._stdin
        elif name in ("os.getenv", "os.environ.get") and given:
            return self._variable(first)
        elif name in ("require", "__import__") and (module := sure_text(first)):
            return self._imported(module)
        elif name == "dict":
            return (merged([*given, (BuiltObject(dict(keywords), "None" in keywords),)]),)
        elif (
            name.endswith("readline.createInterface")
            and _name_of(self.member(first, text("input"))) in _STDIN
        ):
            return (Outside("process.stdin"),)
        elif name == "Promise":
            resolver = _Resolver()
            self._callback(first, [(resolver,), ANYTHING])
            return either(*resolver.results) or ANYTHING
        elif name in _SAME_VALUE:
            return first
        else:
            modes = strings(either(*given[1:2], keywords.get("mode", ()))) if name == "open" else []
            is_writing = any(mode[:1] in ("w", "a", "x") for mode in modes)
            self._trail.found.keeps_state |= is_writing or name.rpartition(".")[2] in _WRITERS
            return worked_out(*given) if name in _HARMLESS else self.unfollowed([*given, *keywords.values()])
        return ANYTHING

    def _is_input(self, file: Values) -> bool:
        return file in ((Constant(0),), text("/dev/stdin")) or _name_of(file) in _STDIN

    def _print(self, name: str, given: list[Values], keywords: dict[str, Values]) -> None:
        file = keywords.get("file")
        if name == "json.dump" and given:
            file, given = either(*given[1:2], keywords.get("fp", ())), [tuple(map(JsonText, given[0]))]
        if name.endswith(".write"):
            given, after = given[:1], given[1:]
        else:
            after = []
        if file is None or _name_of(file) in ("sys.stdout", "sys.stderr"):
            spaced = [piece for each in given for piece in (text(" "), each)][1:]
            to_error = _name_of(file) == "sys.stderr" if file else _PRINTERS.get(name, False)
            is_object = len(given) == 1 and all(isinstance(each, BuiltObject) for each in given[0])
            self._trail.say(given[0] if is_object else joined(spaced), to_error=to_error)
        self.unfollowed(after)

    def _exit(self, codes: Values, *, is_python: bool) -> None:
        """Python prints a text that it is given, and exits with 1."""
        is_message = is_python and strings(codes) and all(map(_may_be_message, codes))
        if is_message:
            self._trail.say(codes, to_error=True)
        self._trail.exit((Constant(1),) if is_message else codes)


def _may_be_message(value: Value) -> bool:
    return not isinstance(value, EventField | Constant) or bool(strings((value,)))
