"""Follows values through a shell script's statements: pipes, redirections, branches and functions."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from cchealth.analysis.behaviour.shell_words import Words
from cchealth.analysis.behaviour.trail import NO, YES, Feed, Sink, Stream, Trail, negated
from cchealth.analysis.behaviour.values import ANYTHING, Values, either, sure_text, text, worked_out
from cchealth.client.shapes import one_of
from cchealth.syntax.shell import node_text

if TYPE_CHECKING:
    from tree_sitter import Node

_SEQUENCES = one_of(
    "program compound_statement do_group else_clause declaration_command variable_assignments"
)
_LOOPS = one_of("while_statement for_statement c_style_for_statement")
_DEEPEST_CALL = 8

RunCommand = Callable[["ShellScript", list[Values], Feed], Values]
"""Carries out a simple command, and gives what is known of its success."""


class ShellScript:
    def __init__(self, trail: Trail, variables: dict[str, Values], run_command: RunCommand) -> None:
        self.trail, self.variables, self._run_command = trail, variables, run_command
        self.folder = ANYTHING
        """Where `cd` has led."""
        self._functions: dict[str, tuple[Node, str]] = {}
        self._depth = 0
        self._feed = Feed(ANYTHING)
        self._words = Words(variables, self._output_of)

    def run(self, node: Node, feed: Feed, *, is_last: bool = False) -> Values:
        """`is_last`: its exit code is the script's."""
        self.trail.step(node.start_point[0] + 1)
        self._feed, kind = feed, node.type
        if kind == "command":
            return self._command(node, feed, is_last)
        if kind in _SEQUENCES:
            return self._sequence(node.named_children, feed, is_last)
        if kind in ("redirected_statement", "pipeline", "list"):
            return self._joined(node, [], feed, is_last)
        if kind == "variable_assignment":
            values = self._words.value(node.child_by_field_name("value"))
            name, sign = map(node_text, node.children[:2])
            self.trail.assign(self.variables, name, values if sign == "=" else worked_out(values))
            return worked_out(values)
        if kind in ("if_statement", "elif_clause"):
            return self._if(node, [], feed, is_last)
        if kind == "case_statement":
            items = [each for each in node.named_children if each.type == "case_item"]
            return self._case(self._words.value(node.child_by_field_name("value")), items, feed, is_last)
        if kind == "test_command":
            return self._test(node.named_children[0]) if node.named_children else ANYTHING
        if kind == "negated_command":
            return negated(self._sequence(node.named_children, feed, False))
        if kind == "subshell":
            self._captured(partial(self._sequence, node.named_children, feed, False), self.trail.output)
        elif kind == "function_definition" and (body := node.child_by_field_name("body")):
            self._functions[node_text(node.named_children[0])] = body, self.trail.spot.path
        elif kind in _LOOPS:
            self._loop(node, feed)
        return ANYTHING

    def call(self, name: str, given: list[Values], feed: Feed) -> Values | None:
        """None if the script has no such function."""
        if name not in self._functions:
            return None
        trail, (body, path) = self.trail, self._functions[name]
        if self._depth > _DEEPEST_CALL:
            return ANYTHING
        outer, spot, moment = (
            {key: self.variables.get(key, ANYTHING) for key in "123456789*@"},
            trail.spot,
            trail.moment,
        )
        self.variables.update(positional(given))
        self._depth, trail.spot = self._depth + 1, spot._replace(path=path)
        status = self.run(body, feed)
        self._depth, trail.spot = self._depth - 1, spot
        self.variables.update(outer)
        has_branched = trail.moment.is_conditional > moment.is_conditional
        trail.left = "exit" if trail.left == "exit" and not has_branched else ""
        return worked_out(status, *given)

    def _sequence(self, nodes: Sequence[Node], feed: Feed, is_last: bool) -> Values:
        status, statements = ANYTHING, [node for node in nodes if node.type != "comment"]
        for node in statements:
            if not self.trail.left:
                status = self.run(node, feed, is_last=is_last and node == statements[-1])
        return status

    def _command(self, node: Node, feed: Feed, is_last: bool) -> Values:
        given = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
        words = [self._words.value(word) for word in given]
        trail = self.trail
        prefixes = (part for part in node.named_children if part.type == "variable_assignment")
        own = {
            node_text(part.children[0]): self._words.value(part.child_by_field_name("value"))
            for part in prefixes
        }
        trail.environment = ChainMap(own, self.variables)
        trail.step(node.start_point[0] + 1)
        feed, output, error = self._redirections(node.children_by_field_name("redirect"), feed)
        is_own = sure_text(words[0]) in ("exit", "exec", "source", ".", *self._functions)
        with trail.redirected(output, error, is_final=trail.is_final and (is_last or is_own)):
            return self._run_command(self, words, feed)

    def _joined(self, node: Node, redirects: list[Node], feed: Feed, is_last: bool) -> Values:
        """The parser hangs a redirection on a whole list or pipeline, where the shell means its last part."""
        parts = [part for part in node.named_children if part.type != "comment"]
        if node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            return self._joined(body, [*(part for part in parts if part != body), *redirects], feed, is_last)
        if node.type == "pipeline":
            for part in parts[:-1]:
                feed = Feed(self._captured(partial(self.run, part, feed)))
            if parts[-1].type in _LOOPS and not is_last:
                # A loop at the end of a pipe runs in a subshell, so its `exit` ends only the loop.
                self._captured(partial(self._joined, parts[-1], redirects, feed, False), self.trail.output)
                return ANYTHING
            return self._joined(parts[-1], redirects, feed, is_last)
        if node.type == "list":
            is_or = any(part.type == "||" for part in node.children)
            test = self.run(parts[0], feed, is_last=is_last and not is_or)
            then = partial(self._joined, parts[-1], redirects, feed, is_last)
            if test in (YES, NO):
                return test if (test == YES) == is_or else then()
            return test if self.trail.left else worked_out(test, self.trail.choose(test, then))
        return (
            ANYTHING
            if node.type == "redirected_statement"
            else self._redirected(node, redirects, feed, is_last)
        )

    def _redirected(self, node: Node, redirects: list[Node], feed: Feed, is_last: bool) -> Values:
        inner = [
            part for each in redirects if each.type == "heredoc_redirect" for part in each.named_children
        ]
        feed, output, error = self._redirections([*redirects, *inner], feed)
        if node_text(node) == "exec":
            self.trail.output, self.trail.error = output, error
            return ANYTHING
        if piped := next((part for part in inner if part.type == "pipeline"), None):
            return self.run(piped, Feed(self._captured(partial(self.run, node, feed))), is_last=is_last)
        with self.trail.redirected(output, error, is_final=self.trail.is_final):
            return self.run(node, feed, is_last=is_last)

    def _redirections(self, redirects: list[Node], feed: Feed) -> tuple[Feed, Sink, Sink]:
        sinks = {"1": self.trail.output, "2": self.trail.error}
        for node in redirects:
            self._feed, last = feed, node.named_children[-1] if node.named_children else None
            sign = next((part.type for part in node.children if not part.is_named), "")
            if node.type == "heredoc_redirect":
                body = next((part for part in node.named_children if part.type == "heredoc_body"), None)
                is_literal = node_text(node.named_children[0])[:1] in "'\"\\"
                feed = Feed(text(node_text(body)) if body and is_literal else self._words.value(body))
            elif node.type == "herestring_redirect":
                feed = Feed(self._words.value(last))
            elif node.type == "file_redirect" and last and sign == "<":
                is_command = last.type == "process_substitution"
                if node_text(last) != "/dev/stdin":
                    feed = Feed(self._words.value(last) if is_command else ANYTHING)
            elif node.type == "file_redirect" and last and ">" in sign:
                target = {"/dev/stdout": "1", "/dev/stderr": "2"}.get(node_text(last), node_text(last))
                self.trail.found.keeps_state |= target not in sinks and not target.startswith("/dev/")
                streams = (
                    "12" if sign[0] == "&" else node_text(node.child_by_field_name("descriptor") or node)[0]
                )
                sinks |= dict.fromkeys(streams.replace(">", "1"), sinks.get(target, Stream.ELSEWHERE))
        return feed, sinks["1"], sinks["2"]

    def _captured(self, run: Callable[[], Values], sink: Sink | None = None) -> Values:
        """Run a subshell, and give its output."""
        trail, caught, folder = self.trail, list[Values](), self.folder
        before = trail.moment
        with trail.redirected(caught if sink is None else sink, trail.error, is_final=False):
            run()
        trail.left, self.folder = "", folder
        trail.moment = before._replace(said=trail.moment.said)
        filled = [each for each in caught if each != text("")] or caught
        return filled[0] if len(filled) == 1 else either(*filled, ANYTHING)

    def _output_of(self, node: Node) -> Values:
        feed, spot = self._feed, self.trail.spot
        if node_text(node).replace(" ", "") == "$(</dev/stdin)":
            return self.trail.take(feed)
        values = self._captured(partial(self._sequence, node.named_children, feed, False))
        self._feed, self.trail.spot = feed, spot
        return values

    def _if(self, node: Node, later: list[Node], feed: Feed, is_last: bool) -> Values:
        then = next(part.start_byte for part in node.children if part.type == "then")
        clauses = [part for part in node.named_children if part.type in ("elif_clause", "else_clause")]
        body = [part for part in node.named_children if part.start_byte > then and part not in clauses]
        test = self._sequence([part for part in node.named_children if part.start_byte < then], feed, False)

        def otherwise() -> Values:
            first, *rest = [*clauses, *later] or [node]
            if first == node:
                return ANYTHING
            is_else = first.type == "else_clause"
            return self.run(first, feed, is_last=is_last) if is_else else self._if(first, rest, feed, is_last)

        return self.trail.branch(test, partial(self._sequence, body, feed, is_last), otherwise)

    def _case(self, subject: Values, items: list[Node], feed: Feed, is_last: bool) -> Values:
        if not items:
            return ANYTHING
        patterns = items[0].children_by_field_name("value")
        body = [part for part in items[0].named_children if part not in patterns]
        outcomes = [self._equal(subject, pattern) for pattern in patterns]
        test = YES if YES in outcomes else NO if set(outcomes) == {NO} else worked_out(subject)
        then = partial(self._sequence, body, feed, is_last)
        return self.trail.branch(test, then, partial(self._case, subject, items[1:], feed, is_last))

    def _equal(self, subject: Values, pattern: Node) -> Values:
        is_pattern = any(sign in node_text(pattern) for sign in "*?[")
        return self.trail.compare(subject, ANYTHING if is_pattern else self._words.value(pattern))

    def _test(self, node: Node) -> Values:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        sign = node_text(node.child_by_field_name("operator") or node)
        if left and right and sign in ("=", "==", "!="):
            outcome = self._equal(self._words.value(left), right)
            return negated(outcome) if sign == "!=" else outcome
        if left and right and sign in ("&&", "||"):
            tests, decisive = [self._test(left), self._test(right)], YES if sign == "||" else NO
            return decisive if decisive in tests else tests[0] if tests[0] == tests[1] else worked_out(*tests)
        values = self._words.value(node)
        # Whether a value is there, or names a file, says nothing of what the call does.
        return ANYTHING if node.type == "unary_expression" else worked_out(values)

    def _loop(self, node: Node, feed: Feed) -> None:
        if variable := node.child_by_field_name("variable"):
            items = map(self._words.value, node.children_by_field_name("value"))
            self.trail.assign(self.variables, node_text(variable), worked_out(*items))
        parts = [*node.children_by_field_name("condition"), *node.children_by_field_name("body")]
        self.trail.choose((), partial(self._sequence, parts, feed, False))


def positional(given: list[Values]) -> dict[str, Values]:
    numbered = {str(n): given[n - 1] if n <= len(given) else text("") for n in range(1, 10)}
    return numbered | dict.fromkeys("*@", given[0] if len(given) == 1 else worked_out(*given))
