"""Shell text as the simple commands in it. Nothing is run or expanded here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cchealth.client.shapes import one_of
from cchealth.syntax.source import Span

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# The parser is quadratic in what stays open, in a pipeline's length, and in the signs of a spaceless run.
# No real script comes near these.
_LONGEST_TEXT = 100_000
_MOST_OPEN = 200
_MOST_PIPES = 2000
_MOST_RESCANNED = 1_000_000
_DEEPEST_WORD = 20

_PLAIN_TEXT = frozenset({"word", "number", "string_content", "$", "==", "=~", "test_operator"})
_BRANCHES = frozenset({"if_statement", "case_statement", "while_statement", "function_definition"})
_CAPTURES = frozenset({"command_substitution", "process_substitution"})
_CLOSERS = {
    "fi": "`if`",
    "done": "loop",
    "esac": "`case`",
    "}": "`{`",
    '"': "quote",
    "'": "quote",
    ")": "`(`",
}
_OPENED_BY = {"fi": "if", "done": "do", "esac": "case", "then": "(?:el)?if"}

# Most commands are a few plain or double-quoted words, which need no parser: loading it takes 10 ms.
_VARIABLE = r"\$(?:\{([A-Z][A-Z_]*+)\}|([A-Z][A-Z_]*+)(?![a-z0-9]))"
_SIMPLE_WORD = rf'(?:[A-Za-z0-9_./-]++|{_VARIABLE}|"(?:[A-Za-z0-9_./ -]++|{_VARIABLE})++")++'
_KEYWORDS = one_of(
    "if then else elif fi for select while until do done case esac in function "
    "declare typeset export readonly local unset unsetenv"
)


class Piece(NamedTuple):
    """Literal text, a variable, or something `computed` that only running it would tell."""

    text: str
    quoted: bool = True
    variable: str | None = None
    default: tuple[Piece, ...] | None = None
    computed: bool = False


class Word(NamedTuple):
    """`span` is None where the word doesn't stand as such in the text that the user wrote."""

    pieces: tuple[Piece, ...]
    span: Span | None = None

    @property
    def text(self) -> str:
        """Without quotes, and with expansions as they were written."""
        return "".join(piece.text for piece in self.pieces)


class Command(NamedTuple):
    """A lone assignment has `assigns`, and its value as the only word. Both kinds of test start with `[`."""

    words: tuple[Word, ...]
    assigns: str | None = None
    conditional: bool = False
    """In a branch, a loop's body or a function, or after `||`."""
    fallback: str | None = None
    """The first word of what follows its `||`."""
    captured: bool = False
    """Its output goes to a pipe, a file or a substitution."""
    here_document: str = ""


class SyntaxFlaw(NamedTuple):
    problem: str
    line: int


def commands(text: str) -> list[Command]:
    """In reading order. Empty for text that the parser can't make sense of."""
    return _simple_commands(text) if is_simple(text) else _parsed_commands(text)


def is_too_much(text: str) -> bool:
    if len(text) > _LONGEST_TEXT or text.count("|") > _MOST_PIPES:
        return True
    rescanned = sum(len(run) * sum(map(run.count, "()[]<>|")) for run in text.split() if len(run) > 100)
    still_open = sum(max(0, text.count(opener) - text.count(closer)) for opener, closer in ("()", "{}", "[]"))
    return rescanned > _MOST_RESCANNED or still_open > _MOST_OPEN


def is_simple(text: str) -> bool:
    is_words = len(text) <= _LONGEST_TEXT and re.fullmatch(rf"{_SIMPLE_WORD}(?: {_SIMPLE_WORD})*+", text)
    return bool(is_words) and text.partition(" ")[0] not in _KEYWORDS


def _simple_commands(text: str) -> list[Command]:
    words = []
    for word in re.finditer(_SIMPLE_WORD, text):
        pieces = tuple(
            Piece(match[0], index % 2 == 1, match[1] or match[2])
            for index, part in enumerate(word[0].split('"'))
            for match in re.finditer(rf"{_VARIABLE}|[^$]+", part)
        )
        words.append(Word(pieces, Span(*word.span())))
    return [Command(tuple(words))]


def _parsed_commands(text: str) -> list[Command]:
    data = text.encode("utf-8", "replace")
    if is_too_much(text) or (root := parsed(data)).has_error:
        return []
    found = []
    for node, around in _walk(root):
        if node.type == "command" and (name := node.child_by_field_name("name")):
            parts = [name, *node.children_by_field_name("argument")]
            found.append(around._replace(words=tuple(_word(part, data) for part in parts)))
        elif node.type == "test_command":
            found.append(
                around._replace(words=(Word((Piece("["),)), Word((Piece(node_text(node), computed=True),))))
            )
        elif node.type == "variable_assignment":
            value = node.child_by_field_name("value")
            word = Word(tuple(_pieces(value, quoted=True)) if value else ())
            found.append(around._replace(words=(word,), assigns=node_text(node.children[0])))
    return found


def syntax_flaw(text: str) -> SyntaxFlaw | None:
    """Only what is surely wrong: the parser also stumbles over some valid bash.

    So an error counts only where closing one open construct makes the whole text parse.
    """
    data = text.encode("utf-8", "replace")
    if not text or is_too_much(text) or is_simple(text):
        return None
    root = parsed(data)
    if not root.has_error:
        return _stray_keyword(root, text)
    for closer, opener in _CLOSERS.items():
        if closer in _OPENED_BY and _surplus(closer, text) >= 0:
            continue
        closed = parsed(data + f"\n{closer}\n".encode())
        if not closed.has_error and (last := closed.descendant_for_byte_range(len(data) + 1, len(data) + 2)):
            start = (last if last.is_named else last.parent or last).start_byte
            return SyntaxFlaw(f"an unclosed {opener}", data.count(b"\n", 0, start) + 1)
    return None


def placeholders(text: str) -> Word:
    """An argument that no shell reads: only `${NAME}` and `${NAME:-default}` stand for something."""
    pieces, position = [], 0
    for match in re.finditer(r"\$\{([\w.]++)(?::-([^{}]*+))?\}", text):
        default = None if match[2] is None else (Piece(match[2]),)
        pieces += [Piece(text[position : match.start()]), Piece(match[0], True, match[1], default)]
        position = match.end()
    return Word(tuple(piece for piece in (*pieces, Piece(text[position:])) if piece.text))


@cache
def _parser() -> Parser:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def parsed(data: bytes) -> Node:
    return _parser().parse(data).root_node


def node_text(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _walk(root: Node) -> Iterator[tuple[Node, Command]]:
    """Each node, with a command that holds what its surroundings say."""
    waiting = [(root, Command(()))]
    while waiting:
        node, around = waiting.pop()
        yield node, around
        if node.named_child_count:
            waiting += reversed(list(_children(node, around)))


def _children(node: Node, around: Command) -> Iterator[tuple[Node, Command]]:
    kind, children = node.type, [child for child in node.named_children if child.type != "comment"]
    if kind == "list" and any(child.type == "||" for child in node.children):
        first_word = "".join(node_text(children[-1]).lstrip("{( \n")[:20].split()[:1]).rstrip(";)")
        yield children[0], around._replace(fallback=first_word)
        yield children[-1], around._replace(conditional=True)
        return
    if kind == "redirected_statement":
        around = _redirected(node, around)
    elif kind in _BRANCHES:
        around = around._replace(conditional=True)
    elif kind in _CAPTURES:
        around = around._replace(captured=True, here_document="")
    for child in children:
        piped = kind == "pipeline" and child != children[-1]
        yield child, around._replace(captured=True) if piped else around


def _redirected(node: Node, around: Command) -> Command:
    for redirect in node.children_by_field_name("redirect"):
        for part in (redirect, *redirect.named_children):
            if part.type == "heredoc_body":
                around = around._replace(here_document=node_text(part))
            elif part.type == "pipeline" or (
                part.type == "file_redirect" and node_text(part).startswith((">", "1>", "&>"))
            ):
                around = around._replace(captured=True)
    return around


def _word(node: Node, data: bytes) -> Word:
    start = node.start_byte if data.isascii() else len(data[: node.start_byte].decode("utf-8", "replace"))
    return Word(tuple(_pieces(node, quoted=False)), Span(start, start + len(node_text(node))))


def _pieces(node: Node, *, quoted: bool, depth: int = 0) -> Iterator[Piece]:
    kind, text = node.type, node_text(node)
    if kind in ("command_name", "concatenation", "string") and depth < _DEEPEST_WORD:
        for child in node.children:
            if child.type != '"':
                yield from _pieces(child, quoted=quoted or kind == "string", depth=depth + 1)
    elif kind == "raw_string":
        yield Piece(text[1:-1])
    elif kind in _PLAIN_TEXT:
        escape = r'\\([$`"\\])' if quoted else r"\\(.)"
        is_pattern = not quoted and any(sign in text for sign in "*?[{")
        yield Piece(re.sub(escape, r"\1", text) if "\\" in text else text, quoted, computed=is_pattern)
    elif kind in ("simple_expansion", "expansion") and depth < _DEEPEST_WORD:
        yield _expansion(node, quoted, depth)
    else:
        yield Piece(text, quoted, computed=True)


def _expansion(node: Node, quoted: bool, depth: int) -> Piece:
    text = node_text(node)
    name, *rest = (node.children[1:-1] if node.type == "expansion" else node.children[1:]) or [node]
    if name.type != "variable_name" or (rest and rest[0].type not in (":-", "-", ":=", ":?")):
        return Piece(text, quoted, computed=True)
    if not rest or rest[0].type == ":?":
        return Piece(text, quoted, node_text(name))
    default = tuple(piece for part in rest[1:] for piece in _pieces(part, quoted=quoted, depth=depth + 1))
    return Piece(text, quoted, node_text(name), default)


def _stray_keyword(root: Node, text: str) -> SyntaxFlaw | None:
    """The parser takes a keyword that closes nothing for a program's name, and at times one that does."""
    for node in root.named_children:
        word = node_text(node.children[0]) if node.type == "command" else ""
        if word in _OPENED_BY and _surplus(word, text) > 0:
            return SyntaxFlaw(
                f"a stray `{word}`", text.encode("utf-8", "replace").count(b"\n", 0, node.start_byte) + 1
            )
    return None


def _surplus(closer: str, text: str) -> int:
    """A second opinion that needs no parser: how much more often it stands than its opener."""
    closing = re.findall(rf"(?:^|;)[ \t]*+{closer}\b", text, re.M)
    return len(closing) - len(re.findall(rf"\b{_OPENED_BY[closer]}\b", text))
