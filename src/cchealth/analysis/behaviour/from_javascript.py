"""JavaScript and TypeScript, translated into `Construct`."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from cchealth.analysis.behaviour.code import Construct, Form, code
from cchealth.client.shapes import one_of
from cchealth.syntax.javascript import NotLiteral, literal, parts, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_WORDS = {
    **dict.fromkeys(one_of("identifier shorthand_property_identifier this"), Form.NAME),
    **dict.fromkeys(
        one_of("property_identifier shorthand_property_identifier_pattern string_fragment"), Form.CONSTANT
    ),
}
_FUNCTIONS = one_of("function_declaration function_expression arrow_function method_definition")
_WRAPPERS = one_of(
    "expression_statement parenthesized_expression await_expression template_substitution else_clause "
    "spread_element computed_property_name type_assertion"
)
_TYPED = one_of("as_expression satisfies_expression non_null_expression")
_UNFOLLOWED = one_of(
    "class abstract_class_declaration interface_declaration type_alias_declaration "
    "ambient_declaration function_signature"
)
_LOOPS = one_of("for_statement while_statement do_statement")
_LEAVING = one_of("throw_statement break_statement continue_statement")
_OPERATORS = {"+": Form.TEXT, "||": Form.FIRST, "??": Form.FIRST, "&&": Form.BOTH}


def translated(node: Node | None) -> Construct:
    if node is None:
        return code(Form.BLOCK, 0)
    kind, line = node.type, node.start_point[0] + 1

    def part(name: str) -> Construct:
        return translated(node.child_by_field_name(name))

    if kind in _WORDS:
        return code(_WORDS[kind], line, value=text_of(node))
    if (kind in _WRAPPERS or kind in _TYPED) and (inner := parts(node)):
        return translated(inner[0 if kind in _TYPED else -1])
    if kind in _FUNCTIONS:
        return _function(node)
    if kind in ("member_expression", "subscript_expression"):
        key = part("property" if kind == "member_expression" else "index")
        return code(Form.MEMBER, key.line, (part("object"), key))
    if kind in ("call_expression", "new_expression"):
        callee = part("function" if kind == "call_expression" else "constructor")
        if callee.form is Form.MEMBER and callee.parts[1].form is Form.CONSTANT:
            callee = code(Form.ATTRIBUTE, line, callee.parts[:1], str(callee.parts[1].value))
        given = node.child_by_field_name("arguments")
        return code(Form.CALL, line, (callee, *map(translated, parts(given) if given else ())))
    if kind in ("if_statement", "ternary_expression"):
        return code(Form.IF, line, map(part, ("condition", "consequence", "alternative")))
    if kind == "variable_declarator":
        value = part("value") if node.child_by_field_name("value") else code(Form.CONSTANT, line)
        return _bound(node.child_by_field_name("name"), value)
    if kind == "assignment_expression":
        return code(Form.ASSIGN, line, (part("left"), part("right")))
    if kind in ("binary_expression", "augmented_assignment_expression"):
        sign = text_of(node.child_by_field_name("operator") or node)
        if kind == "binary_expression":
            return _operation(sign, part("left"), part("right"))
        return code(Form.ASSIGN, line, (part("left"), _operation(sign[:-1], part("left"), part("right"))))
    return _literal(node, line) or _statement(node, line)


def _literal(node: Node, line: int) -> Construct | None:
    if node.type in ("string", "number", "true", "false", "null"):
        with suppress(NotLiteral):
            value = literal(node)
            return code(
                Form.CONSTANT,
                line,
                value=int(value) if value in (0, 1, 2) and node.type == "number" else value,
            )
    if node.type == "array" and not parts(node):
        return code(Form.CONSTANT, line)
    if node.type == "escape_sequence":
        return code(Form.CONSTANT, line, value="\n" if text_of(node) == "\\n" else text_of(node)[1:])
    if node.type == "template_string":
        return code(Form.TEXT, line, map(translated, parts(node)))
    if node.type == "object":
        return code(Form.OBJECT, line, map(_property, parts(node)))
    if node.type == "unary_expression" and node.children[0].type == "!":
        return code(Form.NOT, line, map(translated, parts(node)))
    return None


def _property(node: Node) -> Construct:
    line = node.start_point[0] + 1
    if node.type == "pair":
        return code(
            Form.PAIR, line, (translated(node.child_by_field_name(name)) for name in ("key", "value"))
        )
    if node.type == "shorthand_property_identifier":
        return code(Form.PAIR, line, (code(Form.CONSTANT, line, value=text_of(node)), translated(node)))
    return translated(node)


def _operation(sign: str, left: Construct, right: Construct) -> Construct:
    if sign in ("==", "===", "!=", "!=="):
        test = code(Form.AMONG, left.line, (left, right))
        return code(Form.NOT, left.line, [test]) if sign[0] == "!" else test
    if sign == "in":
        return code(Form.HAS, left.line, (right, left))
    return code(_OPERATORS.get(sign, Form.OTHER), left.line, (left, right))


def _statement(node: Node, line: int) -> Construct:
    kind, inner, field = node.type, parts(node), node.child_by_field_name
    if kind in ("program", "statement_block"):
        return _block(inner, line)
    if kind in ("lexical_declaration", "variable_declaration", "export_statement"):
        return code(Form.BLOCK, line, map(translated, inner))
    if kind == "return_statement":
        return code(Form.RETURN, line, [translated(inner[0]) if inner else code(Form.CONSTANT, line)])
    if kind in _LEAVING:
        given = inner[0].child_by_field_name("arguments") if inner else None
        return code(Form.LEAVE, line, map(translated, parts(given)[:1] if given else ()))
    if kind == "try_statement":
        tried = code(Form.TRY, line, (translated(field(name)) for name in ("body", "handler")))
        return code(Form.BLOCK, line, (tried, translated(field("finalizer"))))
    if kind in ("catch_clause", "finally_clause"):
        error = _bound(field("parameter"), code(Form.OTHER, line))
        return code(Form.SCOPE, line, (error, translated(field("body"))))
    if kind == "for_in_statement":
        item = _bound(field("left"), code(Form.ITEM, line, [translated(field("right"))]))
        return code(Form.MAYBE, line, [code(Form.SCOPE, line, (item, translated(field("body"))))])
    if kind in _LOOPS:
        return code(Form.MAYBE, line, [code(Form.SCOPE, line, map(translated, inner))])
    if kind == "switch_statement":
        return _cases(translated(field("value")), parts(field("body") or node))
    if kind == "import_statement":
        return code(Form.BLOCK, line, _imports(node, line))
    if kind == "enum_declaration":
        members = (each for each in parts(field("body") or node) if each.type == "enum_assignment")
        pairs = (code(Form.PAIR, line, map(translated, parts(each))) for each in members)
        return _bound(field("name"), code(Form.OBJECT, line, pairs))
    if kind == "class_declaration":
        return _bound(field("name"), _class(node, line))
    return code(Form.OTHER, line, () if kind in _UNFOLLOWED else map(translated, inner))


def _class(node: Node, line: int) -> Construct:
    """Not one that extends another, whose methods may do anything."""
    if any(each.type == "class_heritage" for each in parts(node)):
        return code(Form.OTHER, line)
    methods = (
        code(Form.DECLARE, line, [_function(each, ("this",))], text_of(name))
        for each in parts(node.child_by_field_name("body") or node)
        if each.type == "method_definition"
        and (name := each.child_by_field_name("name"))
        and not any(word.type in ("static", "get", "set") for word in each.children)
    )
    return code(Form.CLASS, line, methods)


def _block(statements: list[Node], line: int) -> Construct:
    """A function may be called before the line that declares it."""
    hoisted, rest = [], []
    for statement in statements:
        node = statement.child_by_field_name("declaration") or statement
        if node.type == "function_declaration":
            hoisted.append(_bound(node.child_by_field_name("name"), _function(node)))
        else:
            rest.append(translated(node))
    return code(Form.SCOPE, line, (*hoisted, *rest))


def _cases(subject: Construct, cases: list[Node]) -> Construct:
    """Cases without statements share those of the next."""
    arms, wanted = [], []
    for case in cases:
        line, value = case.start_point[0] + 1, case.child_by_field_name("value")
        wanted.append(translated(value) if value else code(Form.OTHER, line))
        if body := case.children_by_field_name("body"):
            arms.append(
                (code(Form.AMONG, line, (subject, *wanted)), code(Form.MAYBE, line, [_block(body, line)]))
            )
            wanted = []
    rest = code(Form.BLOCK, subject.line)
    for test, then in reversed(arms):
        rest = code(Form.IF, test.line, (test, then, rest))
    return rest


def _imports(node: Node, line: int) -> Iterable[Construct]:
    module = code(Form.LIBRARY, line, value=str(translated(node.child_by_field_name("source")).value))
    for name in (name for clause in parts(node) if clause.type == "import_clause" for name in parts(clause)):
        if name.type != "named_imports":
            yield _bound((parts(name) or [name])[0], module)
            continue
        for names in map(parts, parts(name)):
            yield _bound(names[-1], code(Form.ATTRIBUTE, line, [module], text_of(names[0])))


def _bound(target: Node | None, value: Construct) -> Construct:
    if target is None:
        return value
    line, field = target.start_point[0] + 1, target.child_by_field_name
    if target.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        return code(Form.DECLARE, line, [value], text_of(target))
    if target.type in ("required_parameter", "optional_parameter"):
        given = code(Form.FIRST, line, (value, translated(field("value")))) if field("value") else value
        return _bound(field("pattern"), given)
    if target.type in ("assignment_pattern", "object_assignment_pattern"):
        return _bound(field("left"), code(Form.FIRST, line, (value, translated(field("right")))))
    held = f"*{target.id}"
    whole = code(Form.NAME, line, value=held)
    steps = [code(Form.DECLARE, line, [value], held)]
    for each in parts(target):
        if target.type == "object_pattern" and each.type != "rest_pattern":
            key = each.child_by_field_name("key") or each.child_by_field_name("left") or each
            member = code(Form.MEMBER, line, (whole, translated(key)))
            steps.append(_bound(each.child_by_field_name("value") or each, member))
        else:
            steps.append(_bound(each, code(Form.OTHER, line, [whole])))
    return code(Form.BLOCK, line, steps)


def _function(node: Node, implicit: tuple[str, ...] = ()) -> Construct:
    line = node.start_point[0] + 1

    @cache
    def body() -> tuple[tuple[Construct, ...], Construct]:
        listed, lone = node.child_by_field_name("parameters"), node.child_by_field_name("parameter")
        targets = parts(listed) if listed else [lone] if lone else []
        names = [f"*{position}" for position in range(len(targets))]
        unset = [code(Form.CONSTANT, line)]
        parameters = tuple(code(Form.DECLARE, line, unset, name) for name in (*implicit, *names))
        bound = (_bound(t, code(Form.NAME, line, value=name)) for t, name in zip(targets, names, strict=True))
        inner = translated(node.child_by_field_name("body"))
        statements = inner if inner.form is Form.SCOPE else code(Form.RETURN, line, [inner])
        return parameters, code(Form.BLOCK, line, (*bound, statements))

    return Construct(Form.FUNCTION, line, body=body)
