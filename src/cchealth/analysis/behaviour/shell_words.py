"""The value of a word in a shell script."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from cchealth.analysis.behaviour.values import ANYTHING, Values, either, joined, sure_text, text, worked_out
from cchealth.client.shapes import one_of
from cchealth.syntax.shell import node_text

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPANSIONS = one_of("simple_expansion expansion command_substitution arithmetic_expansion")
_ESCAPES = {"n": "\n", "t": "\t", '"': '"', "\\": "\\"}


class Words:
    def __init__(self, variables: dict[str, Values], output_of: Callable[[Node], Values]) -> None:
        self._variables, self._output_of = variables, output_of

    def value(self, node: Node | None) -> Values:
        if node is None:
            return text("")
        kind = node.type
        if kind == "word" and node_text(node).startswith("~/"):
            return joined([self._variables.get("HOME", ANYTHING), text(node_text(node)[1:])])
        if kind in ("word", "number"):
            return text(re.sub(r"\\(.)", r"\1", node_text(node)))
        if kind == "raw_string":
            return text(node_text(node)[1:-1])
        if kind == "ansi_c_string":
            return text(unescaped(node_text(node)[2:-1]))
        if kind in ("string", "heredoc_body"):
            return self._quoted(node)
        if kind in ("concatenation", "command_name"):
            return self._joined([self.value(part) for part in node.children])
        if kind in ("simple_expansion", "expansion"):
            return self._expansion(node)
        if kind in ("command_substitution", "process_substitution"):
            return self._output_of(node)
        if kind == "extglob_pattern" and node_text(node).isidentifier():
            return text(node_text(node))
        return worked_out(*map(self.value, node.named_children))

    def _joined(self, pieces: list[Values]) -> Values:
        filled = [piece for piece in pieces if piece != text("")]
        return filled[0] if len(filled) == 1 else joined(filled)

    def _quoted(self, node: Node) -> Values:
        """The parser leaves some of the text out of its nodes, so this takes what lies between expansions."""
        data, edge = node.text or b"", node.type == "string"
        escape = r'\\([$`"\\])' if edge else r"\\([$`\\])"
        pieces, position = [], int(edge)

        def plain(end: int) -> Values:
            return text(re.sub(escape, r"\1", data[position:end].decode("utf-8", "replace")))

        for part in node.named_children:
            if part.type in _EXPANSIONS:
                pieces += [plain(part.start_byte - node.start_byte), self.value(part)]
                position = part.end_byte - node.start_byte
        return self._joined([*pieces, plain(len(data) - edge)])

    def _expansion(self, node: Node) -> Values:
        name, *rest = (node.children[1:-1] if node.type == "expansion" else node.children[1:]) or [node]
        values = self._variables.get(node_text(name).removesuffix("[0]"), ANYTHING)
        if not rest:
            return values
        if rest[0].type in (":-", "-", ":="):
            default = self._joined([self.value(part) for part in rest[1:]])
            return values if sure_text(values) else either(values, default)
        if "".join(map(node_text, rest)) == "%/*" and (path := sure_text(values)):
            return text(os.path.dirname(path))
        return worked_out(values)


def unescaped(written: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), written)


def formatted(template: Values, given: list[Values]) -> Values:
    """What `printf` prints."""
    if (written := sure_text(template)) is None:
        return joined([template]) if not given else worked_out(template, *given)
    first, *rest = re.split(r"%[-\d.]*[sdbq]", unescaped(written))
    if len(given) > len(rest):
        return worked_out(*given)
    pieces = [text(first)]
    for position, plain in enumerate(rest):
        pieces += [given[position] if position < len(given) else text(""), text(plain)]
    return joined(pieces)
