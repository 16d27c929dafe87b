"""A Bash call as the client reads it before running it: its commands, and what it can't check."""

from __future__ import annotations

import re
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from cchealth.client.shapes import one_of
from cchealth.syntax.shell import is_too_much, node_text, parsed

if TYPE_CHECKING:
    from tree_sitter import Node

_DEEPEST = 60
_COMMANDS = ("command", "declaration_command", "unset_command", "test_command")
_CONTAINERS = one_of(
    "program list pipeline negated_command if_statement elif_clause else_clause while_statement do_group"
)
_NAMES = {
    "compound_statement": "a group in braces",
    "case_statement": "a `case` statement",
    "function_definition": "a function",
    "expansion": "a variable in braces",
    "ansi_c_string": "text with escape codes",
    "process_substitution": "a command used as a file",
    "brace_expression": "a brace expansion",
}
_OTHER = "an unusual construct"
_CAT_OF_TEXT = r"""(?s)\$\(\s*cat <<-?\s*(['"])(\w+)\1\n(.*)\n\s*\2\s*\)"""


class Doubt(IntEnum):
    """How much the client can't check, from least to most."""

    NONE = 0
    EFFECT = 1
    """It knows every command and path, but approves none by a rule."""
    ARGUMENTS = 2
    """It knows which programs run."""
    PROGRAMS = 3


class CallWord(NamedTuple):
    written: str
    value: str
    """Without quotes."""
    is_glob: bool = False
    is_computed: bool = False


class Redirection(NamedTuple):
    writes: bool
    target: CallWord


class SimpleCommand(NamedTuple):
    words: tuple[CallWord, ...]
    """Assignments before the program's name included."""
    written: str
    """Without its redirections."""
    redirections: tuple[Redirection, ...] = ()
    nested: tuple[Any, ...] = ()
    """The `SimpleCommand`s whose output is in its arguments."""


class ShellCall:
    """Reads as far as it can past anything doubtful, because a deny rule holds there too."""

    def __init__(self, text: str, known_variables: frozenset[str]) -> None:
        self.text = text.strip()
        self.commands: list[SimpleCommand] = []
        self.doubt, self.doubtful = Doubt.NONE, ""
        self.in_background = self.has_pipe = self.has_error = False
        self.is_unread = False
        """Whether this reader gave up, which says nothing about the client's."""
        self._known = known_variables
        self.assigned: dict[str, str] = {}
        if is_too_much(text):
            self.is_unread = True
            return
        root = parsed(text.encode("utf-8", "replace"))
        if root.has_error:
            self.has_error = True
            self._doubt(Doubt.PROGRAMS, "text that doesn't parse")
        self._statement(root, 0)
        if self.doubt is Doubt.ARGUMENTS and not _is_plain(root):
            self.doubt = Doubt.PROGRAMS

    def _doubt(self, doubt: Doubt, what: str) -> None:
        if doubt > self.doubt:
            self.doubt, self.doubtful = doubt, what

    def _statement(self, node: Node, depth: int) -> None:
        kind = node.type
        if depth > _DEEPEST:
            self.is_unread = True
        elif kind in _COMMANDS:
            self._command(node, depth)
        elif kind == "redirected_statement":
            self._redirected(node, depth)
        elif kind == "variable_assignment":
            self._assignment(node, depth)
        elif kind == "for_statement":
            for value in node.children_by_field_name("value"):
                self._word(value, depth)
            self._statement(node.children[-1], depth + 1)
            self.assigned[node_text(node.children[1])] = ""
        elif kind != "comment":
            self._container(node, depth)

    def _container(self, node: Node, depth: int) -> None:
        if node.type == "subshell":
            self._doubt(Doubt.EFFECT, "a group in parentheses")
        elif node.type == "pipeline":
            self.has_pipe = True
        elif node.type not in _CONTAINERS:
            self._doubt(Doubt.PROGRAMS, _NAMES.get(node.type, _OTHER))
        children = node.children
        # A chain of `&&` nests to the left, one level a command.
        while node.type == "list" and children[0].type == "list":
            children[:1] = children[0].children
        for child in children:
            self.in_background |= child.type == "&"
            if child.is_named:
                self._statement(child, depth + 1)

    def _assignment(self, node: Node, depth: int) -> None:
        name, value = node_text(node.children[0]), node.child_by_field_name("value")
        if name in ("PATH", "IFS", "HOME"):
            self._doubt(Doubt.PROGRAMS, f"an assignment to `{name}`")
        if value and value.type == "command_substitution":
            self._inside(value, depth)
            self.assigned[name] = node_text(value)
        else:
            self.assigned[name] = self._word(value, depth).value if value else ""

    def _command(self, node: Node, depth: int) -> None:
        words, redirections, last, before = [], [], node, len(self.commands)
        if node.type == "test_command":
            for leaf in _operands(node):
                self._word(leaf, depth)
            self.commands.append(SimpleCommand((CallWord("[", "test"),), node_text(node)))
            return
        for child in node.children:
            if child.type.endswith("_redirect"):
                redirections += self._redirections(child, depth)
                continue
            is_argument = child.type not in ("command_name", "variable_assignment")
            words.append(self._word(child, depth, Doubt.ARGUMENTS if is_argument else Doubt.PROGRAMS))
            if len(words) == 2 and re.fullmatch(f'"{_CAT_OF_TEXT[4:]}"', words[1].written, re.S):
                self._doubt(Doubt.EFFECT, "a here-document in place of a subcommand")
            last = child
        written = (node.text or b"")[: last.end_byte - node.start_byte].decode("utf-8", "replace")
        self.commands.append(
            SimpleCommand(tuple(words), written, tuple(redirections), tuple(self.commands[before:]))
        )

    def _redirected(self, node: Node, depth: int) -> None:
        before = len(self.commands)
        if body := node.child_by_field_name("body"):
            if body.type.endswith("_statement") or body.type == "test_command":
                self._doubt(Doubt.PROGRAMS, "a redirected loop, branch or test")
            self._statement(body, depth + 1)
        if len(self.commands) == before:
            self.commands.append(SimpleCommand((), node_text(node)))
        index = len(self.commands) - 1
        found = [
            redirection
            for child in node.named_children
            if child.type.endswith("_redirect")
            for redirection in self._redirections(child, depth)
        ]
        last = self.commands[index]
        self.commands[index] = last._replace(redirections=(*last.redirections, *found))

    def _redirections(self, node: Node, depth: int) -> list[Redirection]:
        parts = [child for child in node.named_children if child.type != "file_descriptor"]
        if node.type == "heredoc_redirect":
            if not node_text(parts[0]).startswith(("'", '"', "\\")):
                self._doubt(Doubt.PROGRAMS, "a here-document whose end marker has no quotes")
            for part in parts:
                if not part.type.startswith("heredoc_"):
                    self._doubt(Doubt.PROGRAMS, "more after a here-document's marker")
                if part.type != "heredoc_start" and part.named_child_count:
                    self._statement(part, depth + 1)
            return []
        words = [self._word(part, depth, Doubt.PROGRAMS) for part in parts]
        if len(words) > 1:
            self._doubt(Doubt.PROGRAMS, "arguments after a redirection")
        sign = next((child.type for child in node.children if not child.is_named), "")
        if node.type != "file_redirect" or not words or (sign.endswith("&") and words[0].value.isdigit()):
            return []
        return [Redirection(">" in sign, words[0])]

    def _word(self, node: Node, depth: int, if_computed: Doubt = Doubt.PROGRAMS) -> CallWord:
        kind, text = node.type, node_text(node)
        if depth > _DEEPEST:
            self.is_unread = True
        elif kind in ("command_name", "concatenation", "variable_assignment"):
            parts = [self._word(child, depth + 1, if_computed) for child in node.children]
            unquoted = "".join(part.written if part.written == part.value else "x" for part in parts)
            if re.search(r"\{[^{}]*(?:,|\.\.)[^{}]*\}", unquoted):
                self._doubt(Doubt.PROGRAMS, "a brace expansion")
            value = "".join(part.value for part in parts)
            return CallWord(text, value, any(p.is_glob for p in parts), any(p.is_computed for p in parts))
        elif kind == "raw_string":
            return self._quoted(CallWord(text, text[1:-1]))
        elif kind == "string":
            return self._string(node, depth, if_computed)
        elif kind in ("word", "number", "variable_name", "regex", "extglob_pattern") or not node.is_named:
            if re.search(r"\\\s|^=\w", text):
                self._doubt(Doubt.PROGRAMS, "an escaped space or a leading `=`")
            return CallWord(text, re.sub(r"\\(.)", r"\1", text), bool(re.search(r"(?<!\\)[*?[]", text)))
        elif text == "$HOME":
            return CallWord(text, "~")
        elif kind == "simple_expansion":
            self._variable(text, if_computed)
            return CallWord(text, self.assigned.get(text[1:], text), is_computed=True)
        elif kind == "command_substitution":
            self._doubt(if_computed, "a nested command")
            self._inside(node, depth)
        elif kind != "arithmetic_expansion" or re.search(r"[A-Za-z_`$]", text[1:]):
            self._doubt(Doubt.PROGRAMS, _NAMES.get(kind, _OTHER))
            self._container(node, depth)
        return CallWord(text, text, is_computed=True)

    def _string(self, node: Node, depth: int, if_computed: Doubt) -> CallWord:
        text = node_text(node)
        if literal := re.fullmatch(_CAT_OF_TEXT, text[1:-1]):
            return CallWord(text, literal[3])
        value = re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
        parts = [part for part in node.named_children if part.type != "string_content"]
        computed = [part for part in parts if node_text(part) != "$HOME"]
        for part in computed:
            name = node_text(part).strip()
            if part.type == "command_substitution":
                self._inside(part, depth)
            elif part.type != "simple_expansion":
                self._word(part, depth + 1)
            elif name[1:] not in self._known:
                self._variable(name, Doubt.PROGRAMS)
        plain = (node_text(part).strip() for part in node.named_children if part not in computed)
        if computed and not any(plain):
            self._doubt(if_computed, "an argument that is computed whole")
        value = "~" + value.removeprefix("$HOME") if value.startswith("$HOME") else value
        return self._quoted(CallWord(text, value, is_computed=bool(computed)))

    def _quoted(self, word: CallWord) -> CallWord:
        if re.search(r"\n[ \t]*#", word.value):
            self._doubt(Doubt.EFFECT, "a quoted line that starts with `#`")
        return word

    def _variable(self, text: str, doubt: Doubt) -> None:
        self._doubt(Doubt.EFFECT if text[1:] in self.assigned else doubt, "a variable")

    def _inside(self, substitution: Node, depth: int) -> None:
        for child in substitution.named_children:
            self._statement(child, depth + 1)


def _is_plain(root: Node) -> bool:
    """Whether it is one command of plain words, variables and such commands in `$(…)`."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        inner = [child.type for child in node.named_children]
        if node.type in ("program", "command_substitution") and inner != ["command"]:
            return False
        if node.type in ("raw_string", "variable_assignment") or (
            node.type == "string" and "simple_expansion" in inner
        ):
            return False
        waiting += node.named_children
    return True


def _operands(test: Node) -> list[Node]:
    found, waiting = [], list(test.named_children)
    while waiting:
        node = waiting.pop()
        if node.type.endswith("_expression"):
            waiting += node.named_children
        elif node.type != "test_operator":
            found.append(node)
    return found
