"""The `meta` object at the top of a workflow script, read as strictly as the client reads it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from cchealth.syntax import javascript
from cchealth.syntax.source import Place, Source

if TYPE_CHECKING:
    from tree_sitter import Node

_FORM = "Begin the file with `export const meta = { name: '…', description: '…' }`."
_RESERVED_KEYS = ("__proto__", "constructor", "prototype")


class Meta(NamedTuple):
    fields: dict[str, Any]
    places: dict[str, Place]


class InvalidMeta(Exception):
    def __init__(self, place: Place, problem: str, cure: str) -> None:
        self.place, self.problem, self.cure = place, problem, cure


def read_meta(source: Source) -> Meta:
    """Only the first statement is read, so a later syntax error doesn't matter. Raises `InvalidMeta`."""
    meta = _first_object(source)
    try:
        pairs = list(javascript.properties(meta))
        fields = {name: javascript.literal(value) for name, _, value in pairs}
    except javascript.NotLiteral as error:
        cure = "Write plain text, numbers, lists and objects: no `+`, `${…}`, names or calls."
        raise InvalidMeta(_place(error.node, source), "`meta` is not a pure literal", cure) from None
    for inner in (node for node in javascript.walk(meta) if node.type == "object"):
        for name, key, _ in javascript.properties(inner):
            if name in _RESERVED_KEYS:
                raise InvalidMeta(_place(key, source), f"`meta` has the reserved key `{name}`", "Rename it.")
    places = {name: _place(key, source) for name, key, _ in pairs}
    for name in ("name", "description"):
        if not fields.get(name) or not isinstance(fields[name], str):
            place = places.get(name) or Place(*_place(meta, source)[:3])
            problem = f"`meta.{name}` is {'not text' if fields.get(name) else 'missing or empty'}"
            raise InvalidMeta(place, problem, f"Give it a `{name}`.")
    return Meta(fields, places)


def _first_object(source: Source) -> Node:
    if source.has_bom and source.text.startswith("#!"):
        raise InvalidMeta(Place(source.path), "A byte order mark stands before `#!`", "Remove one of them.")
    program = javascript.parse(source.text)
    first, *rest = javascript.parts(program) or [program]
    start = Place(*_place(first, source)[:3])
    if broken := _syntax_error(first, rest[0] if rest else None):
        cure = "Correct it. A workflow is plain JavaScript, without types."
        raise InvalidMeta(Place(*_place(broken, source)[:3]), "The first statement has a syntax error", cure)
    declaration = first.child_by_field_name("declaration") if first.type == "export_statement" else None
    declared = (
        javascript.parts(declaration) if declaration and declaration.children[0].type == "const" else []
    )
    name = declared[0].child_by_field_name("name") if len(declared) == 1 else None
    if not name or javascript.text_of(name) != "meta":
        raise InvalidMeta(start, "The first statement is not `export const meta`", _FORM)
    value = declared[0].child_by_field_name("value")
    if not value or (value := javascript.unwrapped(value)).type != "object":
        cure = "Write it as `{ … };`, with the semicolon if the next line starts with a bracket."
        raise InvalidMeta(start, "`meta` is not a plain object", cure)
    return value


def _syntax_error(first: Node, following: Node | None) -> Node | None:
    if broken := javascript.first_error(first):
        return broken
    # Without a semicolon, the client has to read the next token to know that the statement is over.
    if following and following.is_error and not javascript.text_of(first).endswith(";"):
        return None if javascript.text_of(following)[:1].isalnum() else following
    return None


def _place(node: Node, source: Source) -> Place:
    return source.place(*javascript.span_of(node, source.text))
