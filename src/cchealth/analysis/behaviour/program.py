"""Follows values through a Python or JavaScript program."""

from __future__ import annotations

from collections import ChainMap, Counter
from collections.abc import Callable
from functools import partial

from cchealth.analysis.behaviour.callables import Closure, Members, Outside, OwnClass
from cchealth.analysis.behaviour.code import Construct, Form
from cchealth.analysis.behaviour.library import Library
from cchealth.analysis.behaviour.trail import NO, YES, Spot, Trail, negated
from cchealth.analysis.behaviour.values import (
    ANYTHING,
    BuiltObject,
    Constant,
    EventField,
    Vague,
    Values,
    either,
    joined,
    merged,
    strings,
    sure_text,
    text,
    worked_out,
)

_Names = ChainMap[str, Values]
_DEEPEST_CALL = 12
_MOST_CALLS = 12
_DECLARING = (Form.DECLARE, Form.BLOCK, Form.ASSIGN, Form.TRY)

FindModule = Callable[[str], tuple[str, Construct] | None]
"""The path and code of the author's own file that an import names, if it is worth following."""


class Program:
    def __init__(self, trail: Trail, stdin: Values, arguments: dict[int, Values], find: FindModule) -> None:
        self._trail, self._find = trail, find
        self._known = Library(trail, stdin, arguments, self._invoke, self._imported)
        self._modules: dict[str, Members] = {}
        self._returns: list[list[Values]] = [[]]
        self._running: list[Closure] = []
        self._calls: Counter[object] = Counter()
        self._forms: dict[Form, Callable[[Construct, _Names], Values]] = {
            form: getattr(self, f"_{form}") for form in Form
        }

    def run(self, program: Construct) -> None:
        self._value(program, ChainMap({"__name__": (Constant("__main__"),)}))

    def _value(self, code: Construct, names: _Names) -> Values:
        self._trail.step(code.line or self._trail.spot.line)
        return self._forms[code.form](code, names)

    def _each(self, code: Construct, names: _Names) -> list[Values]:
        values = [self._value(part, names) for part in code.parts]
        self._trail.step(code.line)
        return values

    def _constant(self, code: Construct, _: _Names) -> Values:
        return (Constant(code.value),)

    def _name(self, code: Construct, names: _Names) -> Values:
        name = str(code.value)
        return next((scope[name] for scope in names.maps if name in scope), (Outside(name),))

    def _library(self, code: Construct, _: _Names) -> Values:
        return self._imported(str(code.value))

    def _imported(self, name: str) -> Values:
        """Only its declarations are followed, since a file may also run as a program of its own."""
        if not (found := self._find(name)):
            return (Outside(name.removeprefix("node:")),)
        path, module = found
        if path not in self._modules:
            trail, names = self._trail, _Names()
            self._modules[path] = Members(names, {})
            spot, moment, trail.spot = trail.spot, trail.moment, Spot(path, 1)
            for statement in module.parts:
                if statement.form in _DECLARING:
                    self._value(statement, names)
            trail.spot, trail.moment, trail.left = spot, moment, ""
        return (self._modules[path],)

    def _member(self, code: Construct, names: _Names) -> Values:
        return self._known.member(*self._each(code, names))

    def _attribute(self, code: Construct, names: _Names) -> Values:
        return self._known.attribute(self._value(code.parts[0], names), str(code.value))

    def _call(self, code: Construct, names: _Names) -> Values:
        callee, *given = code.parts
        is_method = callee.form is Form.ATTRIBUTE
        target = self._value(callee.parts[0] if is_method else callee, names)
        since = len(self._trail.found.reads)
        arguments = [self._value(each, names) for each in given if each.form is not Form.KEYWORD]
        keywords = {str(each.value): self._value(each, names) for each in given if each.form is Form.KEYWORD}
        self._trail.step(code.line)
        if not is_method:
            return self._known.call(target, arguments, keywords)
        if callee.value in ("push", "append") and arguments and callee.parts[0].form is Form.NAME:
            # A list is followed as its last item, which is enough for chunks of input.
            self._store(callee.parts[0], self._known.item_added(target, arguments[0]), names)
        result = self._known.method(target, str(callee.value), arguments, keywords)
        return self._trail.first_of([result], since) if callee.value == "get" else result

    def _invoke(self, function: Closure, arguments: list[Values], keywords: dict[str, Values]) -> Values:
        """A function that is called often is followed again only with something new to follow."""
        trail, body = self._trail, function.code.body
        is_telling = any(isinstance(each, EventField | BuiltObject) for given in arguments for each in given)
        self._calls[body] += 1
        is_spent = self._calls[body] > _MOST_CALLS * (4 if is_telling else 1)
        if not body or is_spent or function in self._running or len(self._running) > _DEEPEST_CALL:
            return self._known.unfollowed([*arguments, *keywords.values()])
        parameters, statements = body()
        names, before, spot = function.names.new_child(), trail.moment, trail.spot
        for position, parameter in enumerate(parameters):
            given = arguments[position] if position < len(arguments) else keywords.get(str(parameter.value))
            names[str(parameter.value)] = given or self._value(parameter.parts[0], function.names)
        self._running.append(function)
        trail.spot = spot._replace(path=function.path)
        self._returns.append([])
        exits = len(trail.found.exits)
        self._value(statements, names)
        self._running.pop()
        results = self._returns.pop()
        if results or trail.left != "exit":
            trail.left = ""
        if results[1:] or (results and trail.moment.is_conditional > before.is_conditional):
            trail.moment = before._replace(
                is_conditional=before.is_conditional or len(trail.found.exits) > exits
            )
        trail.spot = spot
        # A function that may end without `return` has no sure outcome.
        return either(*results, () if results and not {*results} <= {YES, NO} else ANYTHING)

    def _keyword(self, code: Construct, names: _Names) -> Values:
        return self._value(code.parts[0], names)

    def _object(self, code: Construct, names: _Names) -> Values:
        record = merged(self._each(code, names))
        record.written_at = self._trail.spot
        return (record,)

    def _pair(self, code: Construct, names: _Names) -> Values:
        record = BuiltObject()
        self._trail.set_member((record,), *self._each(code, names))
        return (record,)

    def _text(self, code: Construct, names: _Names) -> Values:
        pieces = self._each(code, names)
        numbers = (each for piece in pieces for each in piece if isinstance(each, Constant))
        is_sum = all(type(each.value) is int for each in numbers) and len(pieces) > 1
        return worked_out(*pieces) if is_sum and not self._known.has_json(pieces) else joined(pieces)

    def _first(self, code: Construct, names: _Names) -> Values:
        since = len(self._trail.found.reads)
        choices = [self._value(code.parts[0], names)]
        if choices[0] == text(self._trail.event):
            return choices[0]
        choices += [self._trail.choose((), partial(self._value, each, names)) for each in code.parts[1:]]
        return YES if YES in choices else self._trail.first_of(choices, since)

    def _both(self, code: Construct, names: _Names) -> Values:
        tests = [self._value(code.parts[0], names)]
        for each in code.parts[1:]:
            if NO not in tests:
                tests.append(self._trail.choose(tests[-1], partial(self._value, each, names)))
        if NO in tests or all(test == YES for test in tests):
            return NO if NO in tests else YES
        return either(
            tests[-1], [Constant(None)], (each for test in tests for each in test if each is Vague.FROM_CALL)
        )

    def _among(self, code: Construct, names: _Names) -> Values:
        value, *others = self._each(code, names)
        outcomes = [self._trail.compare(value, other) for other in others]
        return YES if YES in outcomes else NO if set(outcomes) == {NO} else worked_out(value, *others)

    def _has(self, code: Construct, names: _Names) -> Values:
        owner, key = self._each(code, names)
        if sure_text(key):
            self._trail.member(tuple(each for each in owner if each == EventField()), key)
        return worked_out(owner, key)

    def _not(self, code: Construct, names: _Names) -> Values:
        return negated(self._value(code.parts[0], names))

    def _declare(self, code: Construct, names: _Names) -> Values:
        values = self._value(code.parts[0], names)
        self._trail.assign(names.maps[0], str(code.value), values)
        return values

    def _assign(self, code: Construct, names: _Names) -> Values:
        values = self._value(code.parts[1], names)
        self._store(code.parts[0], values, names)
        return values

    def _store(self, target: Construct, values: Values, names: _Names) -> None:
        if target.form is Form.NAME:
            scope = next((scope for scope in names.maps if target.value in scope), names.maps[-1])
            self._trail.assign(scope, str(target.value), values)
        elif target.form is Form.MEMBER:
            owner, key = self._each(target, names)
            self._known.set_member(owner, key, values)

    def _if(self, code: Construct, names: _Names) -> Values:
        since = len(self._trail.found.reads)
        test = self._value(code.parts[0], names)
        then, otherwise = (partial(self._value, arm, names) for arm in code.parts[1:])
        result = self._trail.branch(test, then, otherwise)
        is_statement = code.parts[1].form in (Form.BLOCK, Form.SCOPE) or code.parts[2].form is Form.BLOCK
        if is_statement:
            return result
        if Vague.FROM_CALL in test and all(arm.form is Form.CONSTANT for arm in code.parts[1:]):
            result = self._trail.picked_by_call(result)
        return self._trail.first_of([result], since)

    def _try(self, code: Construct, names: _Names) -> Values:
        trail, before = self._trail, self._trail.moment
        self._value(code.parts[0], names)
        after, left = trail.moment, trail.left
        trail.moment, trail.left = before, ""
        for handler in code.parts[1:]:
            trail.choose((), partial(self._value, handler, names), handles_error=True)
        trail.moment = after._replace(is_conditional=after.is_conditional or bool(left))
        return ANYTHING

    def _maybe(self, code: Construct, names: _Names) -> Values:
        return self._trail.choose((), partial(self._block, code, names))

    def _item(self, code: Construct, names: _Names) -> Values:
        return self._known.item_of(self._value(code.parts[0], names))

    def _block(self, code: Construct, names: _Names) -> Values:
        values = ANYTHING
        for statement in code.parts:
            if not self._trail.left:
                values = self._value(statement, names)
        return values

    def _scope(self, code: Construct, names: _Names) -> Values:
        return self._block(code, names.new_child())

    def _function(self, code: Construct, names: _Names) -> Values:
        return (Closure(code, names, self._trail.spot.path),)

    def _class(self, code: Construct, names: _Names) -> Values:
        return (OwnClass({str(each.value): self._value(each.parts[0], names) for each in code.parts}),)

    def _return(self, code: Construct, names: _Names) -> Values:
        values = self._value(code.parts[0], names)
        if not self._trail.left:
            self._returns[-1].append(self._trail.returned(values))
        return ANYTHING

    def _leave(self, code: Construct, names: _Names) -> Values:
        for message in self._each(code, names) if self._trail.moment.tests_call else ():
            self._trail.found.raised.setdefault(" ".join(strings(message)), self._trail.spot)
        self._trail.left = "return"
        return ANYTHING

    def _other(self, code: Construct, names: _Names) -> Values:
        return worked_out(*self._each(code, names))
