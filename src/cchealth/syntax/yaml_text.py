"""YAML 1.2 to plain values, within limits, with the line of every key."""

from __future__ import annotations

import re
from typing import Any

import yaml

from cchealth.platform.limits import NESTING, YAML_NODES
from cchealth.syntax.scalars import as_text
from cchealth.syntax.source import KeyPath

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CONSTANTS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"([-+]?\d{1,30})|(0x[\da-fA-F]{1,30}|0o[0-7]{1,30})|[-+]?(?:\.\d+|\d+\.?\d*)(?:[eE][-+]?\d+)?", re.A
)
# The client takes these as ordinary characters. libyaml rejects them or takes them as line breaks.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_ESCAPED_PAIR = re.compile(r"\\u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})", re.I)


class YamlError(Exception):
    """`line` and `column` count from 0."""

    def __init__(self, problem: str, line: int = 0, column: int = 0, *, over_limit: bool = False) -> None:
        super().__init__(problem)
        self.problem, self.line, self.column, self.over_limit = problem, line, column, over_limit


class Yaml:
    """One parsed document. Positions count from 0."""

    def __init__(self, text: str) -> None:
        self.positions: dict[KeyPath, tuple[int, int]] = {}
        self.repeated: list[tuple[KeyPath, int]] = []
        self._nodes = 0
        self._text = _ESCAPED_PAIR.sub(_one_escape, _UNPRINTABLE.sub(" ", text))
        try:
            root = yaml.compose(self._text, Loader=_LOADER)
        except RecursionError:
            raise _too_deep() from None
        except yaml.MarkedYAMLError as error:
            raise _explained(error) from None
        except yaml.YAMLError:
            raise YamlError("a character that YAML doesn't allow") from None
        self.value = None if root is None else self._convert(root, ())

    def _convert(self, node: yaml.Node, key: KeyPath) -> Any:
        self._nodes += 1
        if self._nodes > YAML_NODES:
            raise YamlError(f"more than {YAML_NODES:,} values after aliases", over_limit=True)
        if len(key) > NESTING:
            raise _too_deep()
        if len(key) == 1:
            self._require_indent(node)
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _plain(node.value)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        for index, item in enumerate(node.value):
            self.positions[(*key, index)] = (item.start_mark.line, item.start_mark.column)
        return [self._convert(item, (*key, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: yaml.MappingNode, key: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for name_node, value_node in node.value:
            is_scalar = isinstance(name_node, yaml.ScalarNode)
            name = name_node.value if is_scalar else as_text(self._convert(name_node, (*key, "?")))
            here = (*key, name)
            if name in mapping and here in self.positions:
                self.repeated.append((here, self.positions[here][0]))
            self.positions[here] = (name_node.start_mark.line, name_node.start_mark.column)
            value = self._convert(value_node, here)
            if name == "<<" and isinstance(value, dict):
                mapping = value | mapping
            else:
                mapping[name] = value
        return mapping

    def _require_indent(self, node: yaml.Node) -> None:
        """libyaml lets a quoted or bracketed value go on at the margin. The client does not."""
        first, last = node.start_mark.line, node.end_mark.line
        enclosed = getattr(node, "flow_style", False) or getattr(node, "style", "") in ("'", '"')
        if enclosed and last > first:
            for number, line in enumerate(self._text.split("\n")[first + 1 : last + 1], first + 1):
                if line[:1].strip() and line[0] not in "]}#":
                    raise YamlError("a value that goes on in a line without an indent", number)


def _plain(text: str) -> object:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if len(text) < 64 and (number := _NUMBER.fullmatch(text)):
        return int(text) if number[1] else int(text, 0) if number[2] else float(text)
    return text


def _one_escape(pair: re.Match[str]) -> str:
    return f"\\U{ord(bytes.fromhex(pair[1] + pair[2]).decode('utf-16-be')):08x}"


def _too_deep() -> YamlError:
    return YamlError(f"more than {NESTING} levels of nesting", over_limit=True)


def _explained(error: yaml.MarkedYAMLError) -> YamlError:
    """The parser's complaint in an author's words, at the line to change."""
    said = f"{error.context} {error.problem}"
    mark = error.problem_mark
    if "nest" in said or "depth" in said:
        return _too_deep()
    if "escape" in said:
        problem = "a backslash that means nothing inside double quotes"
    elif "quoted scalar" in said:
        problem, mark = "a quote that is never closed", error.context_mark
    elif "simple key" in said:
        problem, mark = "a line that is neither `key: value` nor indented", error.context_mark
    elif "mapping values" in said:
        problem = "a colon in a value without quotes"
    elif "expected key" in said or "expected <block end>" in said:
        problem = "text after a closing quote or bracket, or a wrong indent"
    elif "alias" in said:
        problem = "a value that starts with `*` and has no quotes"
    elif "flow" in said:
        problem, mark = "a bracket that is never closed", error.context_mark
    elif "cannot start any token" in said:
        problem = "a tab indent, or a value that starts with a symbol and has no quotes"
    else:
        problem = "something that YAML doesn't allow"
    return YamlError(problem, mark.line, mark.column) if mark else YamlError(problem)
