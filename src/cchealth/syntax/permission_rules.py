"""The text of a permission rule: `Tool(specifier)`, and the patterns for commands and names."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple


class RuleText(NamedTuple):
    tool: str
    specifier: str | None
    """None without brackets, and where they don't close at the end."""

    @property
    def is_whole_tool(self) -> bool:
        return self.specifier in (None, "*")


def split_rule(text: str) -> RuleText:
    tool, bracket, rest = text.partition("(")
    if not (bracket and rest.endswith(")")):
        return RuleText(tool, None)
    return RuleText(tool, re.sub(r"\\([()\\])", r"\1", rest[:-1]) if "\\" in rest else rest[:-1])


def wildcard_matches(pattern: str, text: str) -> bool:
    """`*` stands for any text, and nothing else is special."""
    return _fits(tuple(pattern.split("*")), text)


class CommandPattern(NamedTuple):
    """A Bash rule's specifier as the pieces of plain text between its wildcards."""

    pieces: tuple[str, ...]
    bare: str | None = None
    """`git *` and `git:*` also match `git` alone."""

    @property
    def is_exact(self) -> bool:
        return len(self.pieces) == 1

    @property
    def program(self) -> str | None:
        """The first word of every command that it matches. None where that varies."""
        word, space, _ = self.pieces[0].partition(" ")
        return word if space or self.is_exact else None

    @property
    def second_word(self) -> str:
        return "".join(self.pieces[0].split(" ", 2)[1:2])

    def matches(self, command: str) -> bool:
        if self.is_exact:
            return command == self.pieces[0]
        command = single_spaced(command)
        return command == self.bare or _fits(self.pieces, command)

    def covers(self, other: CommandPattern) -> bool:
        """Whether it matches every command that the other does. False where that isn't certain."""
        if self.is_exact:
            return self == other
        # No rule holds a NUL, so only a wildcard here can match where the other has one.
        return self.matches("\0".join(other.pieces)) and (other.bare is None or self.matches(other.bare))


@lru_cache(maxsize=4096)
def command_pattern(specifier: str) -> CommandPattern:
    if specifier.endswith(":*"):
        prefix = single_spaced(specifier[:-2])
        return CommandPattern((prefix + " ", ""), prefix)
    pieces = re.split(r"(?<!\\)\*", single_spaced(specifier.strip()))
    if len(pieces) == 1:
        return CommandPattern((specifier,))
    first, *rest = (piece.replace("\\*", "*") for piece in pieces)
    return CommandPattern((first, *rest), first[:-1] if rest == [""] and first.endswith(" ") else None)


def single_spaced(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text) if "  " in text or "\t" in text else text


def _fits(pieces: tuple[str, ...], text: str) -> bool:
    """In linear time, which a regular expression with many `.*` would not take."""
    if len(pieces) == 1:
        return text == pieces[0]
    position, end = len(pieces[0]), len(text) - len(pieces[-1])
    if position > end or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        if (found := text.find(piece, position, end)) < 0:
            return False
        position = found + len(piece)
    return True
