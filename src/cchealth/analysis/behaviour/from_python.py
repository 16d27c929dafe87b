"""Python, translated into `Construct`."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import cache

from cchealth.analysis.behaviour.code import Construct, Form, code

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def translated(tree: ast.Module) -> Construct:
    return _block(tree.body, 1)


def _block(statements: Iterable[ast.stmt], line: int) -> Construct:
    return code(Form.BLOCK, line, map(_statement, statements))


def _statement(node: ast.stmt) -> Construct:
    line = node.lineno
    match node:
        case ast.Expr(value):
            return _expression(value)
        case ast.Assign(targets, value):
            return code(Form.BLOCK, line, (_bound(target, _expression(value)) for target in targets))
        case ast.AnnAssign(target, _, ast.expr() as value):
            return _bound(target, _expression(value))
        case ast.AugAssign(target, operator, value):
            form = Form.TEXT if isinstance(operator, ast.Add) else Form.OTHER
            return _bound(target, code(form, line, map(_expression, (target, value))))
        case ast.If(test, body, otherwise):
            return code(Form.IF, line, (_expression(test), _block(body, line), _block(otherwise, line)))
        case ast.Try(body, handlers, otherwise, final):
            arms = (_block(handler.body, handler.lineno) for handler in handlers)
            tried = code(Form.TRY, line, (_block([*body, *otherwise], line), *arms))
            return code(Form.BLOCK, line, (tried, _block(final, line)))
        case ast.For(target, items, body) | ast.AsyncFor(target, items, body):
            item = _bound(target, code(Form.ITEM, line, [_expression(items)]))
            return code(Form.MAYBE, line, (item, _block(body, line)))
        case ast.While(test, body):
            return code(Form.MAYBE, line, (_expression(test), _block(body, line)))
        case ast.With(items, body) | ast.AsyncWith(items, body):
            opened = (_bound(item.optional_vars, _expression(item.context_expr)) for item in items)
            return code(Form.BLOCK, line, (*opened, _block(body, line)))
        case ast.Match(subject, cases):
            return _cases(_expression(subject), cases)
    return _other_statement(node)


def _other_statement(node: ast.stmt) -> Construct:
    line = node.lineno
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return code(Form.DECLARE, line, [_function(node)], node.name)
        case ast.ClassDef(name, [], _, body):
            plain = (each for each in body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
            methods = (_other_statement(each) for each in plain if not each.decorator_list)
            return code(Form.DECLARE, line, [code(Form.CLASS, line, methods)], name)
        case ast.Return(value):
            return code(Form.RETURN, line, [_expression(value) if value else code(Form.CONSTANT, line)])
        case ast.Raise(ast.Call(ast.Name("SystemExit")) as call):
            return _expression(call)
        case ast.Raise(ast.Call(_, [message, *_])):
            return code(Form.LEAVE, line, [_expression(message)])
        case ast.Raise() | ast.Break() | ast.Continue():
            return code(Form.LEAVE, line)
        case ast.Import(names):
            return code(
                Form.BLOCK, line, (_imported(name, None, line) for name in names if "." not in name.name)
            )
        case ast.ImportFrom(module, names, level):
            return code(
                Form.BLOCK, line, (_imported(name, "." * level + str(module), line) for name in names)
            )
        case ast.Global(names) | ast.Nonlocal(names):
            # The function's own assignments stay local, so the outer value may be anything.
            targets = (code(Form.NAME, line, value=name) for name in names)
            vague = ((target, code(Form.FIRST, line, (target, code(Form.OTHER, line)))) for target in targets)
            return code(Form.BLOCK, line, (code(Form.ASSIGN, line, pair) for pair in vague))
    return code(Form.BLOCK, line)


def _imported(name: ast.alias, module: str | None, line: int) -> Construct:
    whole = code(Form.LIBRARY, line, value=module or name.name)
    value = code(Form.ATTRIBUTE, line, [whole], name.name) if module else whole
    return code(Form.DECLARE, line, [value], name.asname or name.name)


def _cases(subject: Construct, cases: list[ast.match_case]) -> Construct:
    rest = code(Form.BLOCK, subject.line)
    for case in reversed(cases):
        pattern, line = case.pattern, case.pattern.lineno
        test = code(Form.OTHER, line, [subject])
        if isinstance(pattern, ast.MatchValue) and not case.guard:
            test = code(Form.AMONG, line, (subject, _expression(pattern.value)))
        rest = code(Form.IF, line, (test, _block(case.body, line), rest))
    return rest


def _bound(target: ast.expr | None, value: Construct) -> Construct:
    line = value.line
    match target:
        case ast.Name(name):
            return code(Form.DECLARE, line, [value], name)
        case ast.Subscript():
            return code(Form.ASSIGN, line, (_expression(target), value))
        case ast.Attribute(owner, name):
            member = code(Form.MEMBER, line, (_expression(owner), code(Form.CONSTANT, line, value=name)))
            return code(Form.ASSIGN, line, (member, value))
        case ast.Tuple(targets) | ast.List(targets):
            whole = code(Form.DECLARE, line, [code(Form.OTHER, line, [value])], "*")
            part = code(Form.NAME, line, value="*")
            return code(Form.BLOCK, line, (whole, *(_bound(each, part) for each in targets)))
    return code(Form.OTHER, line, [value])


def _function(node: _Function) -> Construct:
    @cache
    def body() -> tuple[tuple[Construct, ...], Construct]:
        line, given = node.lineno, node.args
        plain = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(plain) - len(given.defaults)), *given.defaults, *given.kw_defaults]
        parameters = tuple(
            code(Form.DECLARE, line, [_expression(default) if default else code(Form.OTHER, line)], name.arg)
            for name, default in zip([*plain, *given.kwonlyargs], defaults, strict=True)
        )
        if isinstance(node, ast.Lambda):
            return parameters, code(Form.RETURN, line, [_expression(node.body)])
        return parameters, _block(node.body, line)

    return Construct(Form.FUNCTION, node.lineno, body=body)


def _expression(node: ast.expr) -> Construct:
    line = node.lineno
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return code(Form.CONSTANT, line, value=value)
        case ast.List([]):
            return code(Form.CONSTANT, line)
        case ast.Name(name):
            return code(Form.NAME, line, value=name)
        case ast.Attribute(owner, name):
            return code(Form.ATTRIBUTE, line, [_expression(owner)], name)
        case ast.Subscript(owner, key):
            return code(Form.MEMBER, line, map(_expression, (owner, key)))
        case ast.Call(callee, arguments, keywords):
            named = (code(Form.KEYWORD, line, [_expression(each.value)], each.arg) for each in keywords)
            return code(Form.CALL, line, (_expression(callee), *map(_expression, arguments), *named))
        case ast.Dict(keys, values):
            pairs = (
                code(Form.PAIR, line, map(_expression, (key, value))) if key else _expression(value)
                for key, value in zip(keys, values, strict=True)
            )
            return code(Form.OBJECT, line, pairs)
        case ast.JoinedStr(pieces):
            return code(Form.TEXT, line, map(_expression, pieces))
        case ast.BinOp(left, ast.Add(), right):
            return code(Form.TEXT, line, map(_expression, (left, right)))
        case ast.FormattedValue(value) | ast.Await(value):
            return _expression(value)
        case ast.NamedExpr(target, value):
            return _bound(target, _expression(value))
        case ast.Lambda():
            return _function(node)
    return _condition(node)


def _condition(node: ast.expr) -> Construct:
    line = node.lineno
    match node:
        case ast.BoolOp(operator, values):
            return code(
                Form.FIRST if isinstance(operator, ast.Or) else Form.BOTH, line, map(_expression, values)
            )
        case ast.UnaryOp(ast.Not(), value):
            return code(Form.NOT, line, [_expression(value)])
        case ast.IfExp(test, then, otherwise):
            return code(Form.IF, line, map(_expression, (test, then, otherwise)))
        case ast.Compare(left, [ast.Is() | ast.IsNot()], [_]):
            return code(Form.NOT, line, [code(Form.BOTH, line, (_expression(left), code(Form.OTHER, line)))])
        case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn() as operator], [right]):
            if isinstance(operator, ast.Eq | ast.NotEq):
                same = code(Form.AMONG, line, map(_expression, (left, right)))
            elif isinstance(right, ast.Tuple | ast.List | ast.Set):
                same = code(Form.AMONG, line, map(_expression, (left, *right.elts)))
            else:
                same = code(Form.HAS, line, map(_expression, (right, left)))
            return code(Form.NOT, line, [same]) if isinstance(operator, ast.NotEq | ast.NotIn) else same
        case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops):
            steps = [_bound(loop.target, code(Form.ITEM, line, [_expression(loop.iter)])) for loop in loops]
            steps += [_expression(test) for loop in loops for test in loop.ifs]
            return code(Form.SCOPE, line, [code(Form.OTHER, line, (*steps, _expression(item)))])
        case ast.DictComp():
            return code(Form.OTHER, line)
    operands = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
    return code(Form.OTHER, line, map(_expression, operands))
