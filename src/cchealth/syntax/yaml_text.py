"""YAML 1.2 to plain values, within limits, with the line of every key."""

import re
from typing import Any

import yaml

from cchealth.files.limits import NESTING, YAML_NODES
from cchealth.syntax.scalars import as_text
from cchealth.syntax.source import KeyPath

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CONSTANTS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **{sign + word: float(f"{sign}inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
    **dict.fromkeys((".nan", ".NaN", ".NAN"), float("nan")),
}
_NUMBER = re.compile(
    r"([-+]?\d{1,15})|(0x[\da-fA-F]{1,30}|0o[0-7]{1,30})|[-+]?(?:\.\d+|\d+\.?\d*)(?:[eE][-+]?\d+)?", re.A
)
# The client takes these as ordinary characters. libyaml rejects them or takes them as line breaks.
_UNPRINTABLE = "[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
# Such a character passes through libyaml as a private-use one, this far up.
_MASK = 0x100000
_MASKED = "[\U00100000-\U0010ffff]"
_MOST_MASKS = 8
_TAB_ONLY_LINE = re.compile(r"^ *\t[ \t]*$", re.M)
_ESCAPED_PAIR = r"(?i)\\u(d[89ab][\da-f]{2})\\u(d[c-f][\da-f]{2})"


class YamlError(Exception):
    """`line` and `column` count from 0."""

    def __init__(self, problem: str, line: int = 0, column: int = 0, *, over_limit: bool = False) -> None:
        super().__init__(problem)
        self.problem, self.line, self.column, self.over_limit = problem, line, column, over_limit


class Yaml:
    """One parsed document. Positions count from 0."""

    def __init__(self, text: str) -> None:
        self.positions: dict[KeyPath, tuple[int, int, int, int]] = {}
        """The line, and the columns where the key starts, where it ends and where a one-line value ends."""
        self.repeated: list[tuple[KeyPath, int]] = []
        self._nodes = 0
        self._text = _for_libyaml(text)
        self._has_masks = self._text != text
        try:
            root = self._composed()
        except RecursionError:
            raise _too_deep() from None
        except yaml.MarkedYAMLError as error:
            raise _explained(error) from None
        except yaml.YAMLError:
            raise YamlError("a character that YAML doesn't allow") from None
        self.value = None if root is None else self._convert(root, ())

    def _composed(self) -> yaml.Node | None:
        """Where libyaml stops at something that the client takes as text, mask it and try again."""
        masks = 0
        while True:
            try:
                root: yaml.Node | None = yaml.compose(self._text, Loader=_LOADER)
            except yaml.MarkedYAMLError as error:
                if masks == _MOST_MASKS or (lenient := _past_obstacle(self._text, error)) == self._text:
                    raise
                self._text, self._has_masks, masks = lenient, True, masks + 1
            else:
                return root

    def _convert(self, node: yaml.Node, key: KeyPath) -> Any:
        self._nodes += 1
        if self._nodes > YAML_NODES:
            raise YamlError(f"more than {YAML_NODES:,} values after aliases", over_limit=True)
        if len(key) > NESTING:
            raise _too_deep()
        if isinstance(node, yaml.ScalarNode):
            text = re.sub(_MASKED, _unmasked, node.value) if self._has_masks else node.value
            if node.style in ("'", '"') and self._text.startswith("#", node.end_mark.index):
                raise YamlError("text after a closing quote", node.end_mark.line, node.end_mark.column)
            return text if node.style else plain_value(text)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        for index, item in enumerate(node.value):
            self.positions[(*key, index)] = _position(item, item)
        return [self._convert(item, (*key, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: yaml.MappingNode, key: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for name_node, value_node in node.value:
            is_scalar = isinstance(name_node, yaml.ScalarNode)
            name = name_node.value if is_scalar else as_text(self._convert(name_node, (*key, "?")))
            here = (*key, name)
            if name in mapping and here in self.positions:
                self.repeated.append((here, self.positions[here][0]))
            self.positions[here] = _position(name_node, value_node)
            if not node.flow_style:
                self._require_indent(value_node, name_node.start_mark.column)
            value = self._convert(value_node, here)
            if name == "<<" and isinstance(value, dict):
                mapping = value | mapping
            else:
                mapping[name] = value
        return mapping

    def _require_indent(self, node: yaml.Node, margin: int) -> None:
        """libyaml lets a quoted or bracketed value go on at the margin. The client does not."""
        first, last = node.start_mark.line, node.end_mark.line
        enclosed = getattr(node, "flow_style", False) or getattr(node, "style", "") in ("'", '"')
        if enclosed and last > first:
            lines = self._text[node.start_mark.index : node.end_mark.index].split("\n")
            for number, line in enumerate(lines[1:], first + 1):
                if line[: margin + 1].strip() and line.lstrip()[0] not in "]}#":
                    raise YamlError("a value that goes on in a line without an indent", number)


def _for_libyaml(text: str) -> str:
    if not text.replace("\n", "").isprintable():
        text = re.sub(_UNPRINTABLE, lambda found: _masked(found[0]), text)
    return re.sub(_ESCAPED_PAIR, _one_escape, text) if "\\" in text else text


def _masked(character: str) -> str:
    return chr(_MASK + ord(character))


def _unmasked(found: re.Match[str]) -> str:
    return chr(ord(found[0]) - _MASK)


def _past_obstacle(text: str, error: yaml.MarkedYAMLError) -> str:
    """The client allows a value that starts with a comma, and a tab after a line's indent."""
    at = error.problem_mark.index if error.problem_mark else len(text)
    character, indent = text[at : at + 1], text[text.rfind("\n", 0, at) + 1 : at]
    in_block = "block scalar" in str(error.context)
    opens_block = text[:at].rstrip().endswith(("|", ">"))
    if character == "\t" and _TAB_ONLY_LINE.match(text, at - len(indent)) and not opens_block:
        return _TAB_ONLY_LINE.sub("", text)
    if character == "\t" and indent.isspace() and (in_block or text[:at].rstrip().endswith(":")):
        return text[:at] + (_masked("\t") if in_block else " ") + text[at + 1 :]
    if character == "," and "block node" in str(error.context):
        return text[:at] + _masked(",") + text[at + 1 :]
    return text


def plain_value(text: str) -> object:
    """What a value without quotes stands for."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if len(text) < 64 and (number := _NUMBER.fullmatch(text)):
        return int(text) if number[1] else int(text, 0) if number[2] else float(text)
    return text


def _one_escape(pair: re.Match[str]) -> str:
    return f"\\U{ord(bytes.fromhex(pair[1] + pair[2]).decode('utf-16-be')):08x}"


def _position(key: yaml.Node, value: yaml.Node) -> tuple[int, int, int, int]:
    start = key.start_mark
    ends = [node.end_mark.column for node in (key, value) if node.end_mark.line == start.line]
    return start.line, start.column, ends[0] if ends else start.column, max(ends, default=start.column)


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
