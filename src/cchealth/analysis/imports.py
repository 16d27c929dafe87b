"""What a Python or JavaScript file imports as it starts, and which files those are."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis.context import Context
from cchealth.analysis.launchers import JAVASCRIPT
from cchealth.analysis.scripts import source_at
from cchealth.files.system import lineage
from cchealth.syntax.source import Source

_MOST_FILES = 60
_LONGEST_SCRIPT = 100_000
_JAVASCRIPT_ENDINGS = (".js", ".mjs", ".cjs", ".json", ".node", ".ts", ".mts", ".tsx", ".jsx")
_AT_START = frozenset(
    {"program", "expression_statement", "lexical_declaration", "variable_declaration", "variable_declarator"}
    | {"member_expression", "call_expression", "await_expression", "assignment_expression"}
    | {"arguments", "object", "pair", "array", "spread_element", "new_expression", "parenthesized_expression"}
)


class Import(NamedTuple):
    module: str
    importer: Source
    line: int
    file: str | None
    """The author's own file of that name, if there is one."""


def imports_from(script: Source, language: str, context: Context) -> list[Import]:
    """Those of the script and of the files that it imports, outside any function, branch or `try`."""

    def gather() -> list[Import]:
        found: list[Import] = []
        sources = [script]
        for source in sources:
            for module, line in _named_in(source, language, context):
                file = imported_file(module, source, script, language, context)
                found.append(Import(module, source, line, file))
                is_new = len(sources) < _MOST_FILES and all(file != each.path for each in sources)
                if file and is_new and not file.endswith(".json") and (imported := source_at(file, context)):
                    sources.append(imported)
        return found

    return context.once(("imports", script.path, language), gather)


def _named_in(source: Source, language: str, context: Context) -> list[tuple[str, int]]:
    if len(source.text) > _LONGEST_SCRIPT or (language != "python" and language not in JAVASCRIPT):
        return []
    read = _in_python if language == "python" else _in_javascript
    return context.once(("imported names", source.path), lambda: list(read(source.text)))


def _in_python(text: str) -> Iterator[tuple[str, int]]:
    import ast

    from cchealth.syntax import python_text

    module = python_text.parse(text)
    for node in module.body if module else ():
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield "." * node.level + node.module, node.lineno


def _in_javascript(text: str) -> Iterator[tuple[str, int]]:
    from cchealth.syntax.javascript import parse, parts, text_of

    waiting = [parse(text)]
    while waiting:
        node = waiting.pop()
        name = node.child_by_field_name("source")
        if node.type == "call_expression" and text_of(node.children[0]) in ("require", "import"):
            name = next(iter(parts(node.children[-1])), None)
        if name and name.type == "string" and not node.has_error:
            yield text_of(name)[1:-1], node.start_point[0] + 1
        elif node.type in _AT_START:
            waiting += reversed(parts(node))


def imported_file(
    module: str, importer: Source, script: Source, language: str, context: Context
) -> str | None:
    folder = os.path.dirname(context.files.real(importer.path))
    if language == "python":
        dots = len(module) - len(module.lstrip("."))
        start = os.path.dirname(context.files.real(script.path))
        # A script often puts the folder above its own on the search path.
        folders = list(lineage(folder))[dots - 1 : dots] if dots else [start, folder, os.path.dirname(start)]
        stems = [os.path.join(each, *module[dots:].split(".")) for each in folders]
        paths = [stem + ending for stem in stems for ending in (".py", "/__init__.py")]
    elif module.startswith("."):
        path = os.path.normpath(os.path.join(folder, module.partition("?")[0]))
        stems = [
            path,
            os.path.join(path, "index"),
            *[path[:-3]] * (language != "node" and path.endswith(".js")),
        ]
        paths = [path, *(stem + ending for stem in stems for ending in _JAVASCRIPT_ENDINGS)]
        paths.append(os.path.join(path, "package.json"))
    else:
        return None
    return next(filter(context.files.is_file, paths), None)
