"""JavaScript as a syntax tree, and the values of its literals. Nothing is run here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from cchealth.files.limits import NESTING
from cchealth.syntax.source import Span

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_ESCAPE = r"\\(u\{[0-9A-Fa-f]{1,6}\}|u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|[0-9]+|[\s\S])"
_SHORT_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0"}
_LINE_ENDS = "\n\u2028\u2029"
_CONSTANTS = {"true": True, "false": False, "null": None}


class NotLiteral(Exception):
    """`node` is the part whose value only running the code would tell."""

    def __init__(self, node: Node) -> None:
        self.node = node


def parse(text: str, *, is_typed: bool = False) -> Node:
    """The program. Text that isn't JavaScript gives nodes with `has_error`, never an exception."""
    return (_typescript_parser() if is_typed else _parser()).parse(text.encode("utf-8", "replace")).root_node


def text_of(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def span_of(node: Node, text: str) -> Span:
    """A node's characters in the text that was parsed."""
    start = len(text.encode("utf-8", "replace")[: node.start_byte].decode("utf-8", "replace"))
    return Span(start, start + len(text_of(node)))


def parts(node: Node) -> list[Node]:
    """A node's children, less punctuation and comments."""
    return [child for child in node.named_children if child.type not in ("comment", "hash_bang_line")]


def walk(node: Node) -> Iterator[Node]:
    """A node and all below it, in reading order."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        waiting += reversed(current.children)


def first_error(node: Node) -> Node | None:
    if not node.has_error:
        return None
    return next((part for part in walk(node) if part.is_error or part.is_missing), node)


def unwrapped(node: Node) -> Node:
    """An expression without the parentheses around it."""
    while node.type == "parenthesized_expression" and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def literal(node: Node, depth: int = 0) -> Any:
    """The value of a string, a number, a constant, or an array or object of those. Raises `NotLiteral`."""
    node = unwrapped(node)
    if depth > NESTING or node.has_error:
        raise NotLiteral(node)
    if node.type in _CONSTANTS:
        return _CONSTANTS[node.type]
    if node.type in ("string", "template_string"):
        return _string(node)
    if node.type == "array" and not _has_hole(node):
        return [literal(item, depth + 1) for item in parts(node)]
    if node.type == "object":
        return {name: literal(value, depth + 1) for name, _, value in properties(node)}
    if node.type == "regex":
        return {}
    if node.type == "number":
        return _number(text_of(node))
    is_negated = node.type == "unary_expression" and text_of(node).startswith("-")
    if is_negated and (operand := unwrapped(parts(node)[0])).type == "number":
        return -_number(text_of(operand))
    raise NotLiteral(node)


def properties(node: Node) -> Iterator[tuple[str, Node, Node]]:
    """Each plain `key: value` of an object, as its name and those two nodes. Raises `NotLiteral`."""
    for pair in parts(node):
        key, value = pair.child_by_field_name("key"), pair.child_by_field_name("value")
        if pair.type != "pair" or not key or not value or key.type == "computed_property_name":
            raise NotLiteral(pair)
        yield _string(key) if key.type == "string" else text_of(key), key, value


def _has_hole(array: Node) -> bool:
    marks = [child.type for child in array.children if child.type != "comment"]
    return any(mark == "," and marks[index - 1] in "[," for index, mark in enumerate(marks))


def _string(node: Node) -> str:
    if substitution := next((part for part in parts(node) if part.type == "template_substitution"), None):
        raise NotLiteral(substitution)

    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if code in _SHORT_ESCAPES:
            return _SHORT_ESCAPES[code]
        # A module may hold neither an octal escape nor half of another one.
        if code.isdigit() or code in ("u", "x"):
            raise NotLiteral(node)
        if len(code) == 1:
            return "" if code in _LINE_ENDS else code
        if (number := int(code[1:].strip("{}"), 16)) > 0x10FFFF:
            raise NotLiteral(node)
        return chr(number)

    text = re.sub(_ESCAPE, character, re.sub(r"\r\n?", "\n", text_of(node)[1:-1]))
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _number(text: str) -> float:
    text = text.removesuffix("n")
    try:
        return float(int(text, 0) if text[:2].lower() in ("0x", "0o", "0b") else text)
    except (ValueError, OverflowError):
        return float("nan")


@cache
def _parser() -> Parser:
    import tree_sitter_javascript
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_javascript.language()))


@cache
def _typescript_parser() -> Parser:
    import tree_sitter_typescript
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_typescript.language_typescript()))
