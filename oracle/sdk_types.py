"""The Agent SDK's published types, which describe the client of the same patch number."""

from __future__ import annotations

import re
import subprocess
import sys
import tarfile
import tempfile
from collections import deque
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(r"/\*.*?\*/|'[^']*'|[\w$]+|\.\.\.|\S", re.S)


class Type(NamedTuple):
    """`kind` is object, list, union, literal, or a name such as string."""

    kind: str
    members: tuple[tuple[str, Type], ...] = ()
    """An object's fields, with `*` for any name; a list's item, as `[]`; or a union's options."""
    required: tuple[str, ...] = ()
    literal: str = ""


def declarations(client: str) -> str:
    """The text of sdk.d.ts for a client version. Nothing in the package is run."""
    package = f"@anthropic-ai/claude-agent-sdk@0.3.{client.rpartition('.')[2]}"
    with tempfile.TemporaryDirectory() as folder:
        packing = subprocess.run(["npm", "pack", "--silent", package], cwd=folder, stdout=subprocess.DEVNULL)
        if packing.returncode:
            sys.exit(f"npm couldn't get {package}. Is there a client {client}?")
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            member = archive.extractfile("package/sdk.d.ts")
            assert member
            return member.read().decode()


def declared(text: str, name: str) -> Type:
    """An interface, a type or a constant's type, by name."""
    start = re.search(rf"declare (?:interface {name} |type {name} = |const {name}: readonly )", text)
    if not start:
        sys.exit(f"The SDK no longer declares {name}.")
    return _union(deque(token for token in _TOKEN.findall(text, start.end()) if not token.startswith("/*")))


def _union(tokens: deque[str]) -> Type:
    options = [_listed(tokens)]
    while tokens[0] == "|":
        tokens.popleft()
        options.append(_listed(tokens))
    flat = [inner for o in options for inner in (o.members if o.kind == "union" else [("", o)])]
    return Type("union", tuple(flat)) if len(flat) > 1 else options[0]


def _listed(tokens: deque[str]) -> Type:
    found = _single(tokens)
    while (tokens[0], tokens[1]) == ("[", "]"):
        _skip_past(tokens, "]")
        found = Type("list", (("[]", found),))
    return found


def _single(tokens: deque[str]) -> Type:
    token = tokens.popleft()
    if token == "{":
        return _object(tokens)
    if token == "(":
        inner = _union(tokens)
        tokens.popleft()
        return inner
    if token == "[":
        items = [_union(tokens)]
        while tokens.popleft() == ",":
            items.append(_union(tokens))
        return Type("list", tuple(("[]", item) for item in items))
    if token == "...":
        return _listed(tokens).members[0][1]
    if token.startswith("'"):
        return Type("literal", literal=token[1:-1])
    if tokens[0] == "<":
        _skip_past(tokens, ">")
    return Type("number" if token.isdigit() else token)


def _object(tokens: deque[str]) -> Type:
    members, required = [], []
    while (name := tokens.popleft().strip("'")) != "}":
        if name == "[":
            _skip_past(tokens, "]")
            name = "*"
        elif tokens[0] != "?":
            required.append(name)
        _skip_past(tokens, ":")
        members.append((name, _union(tokens)))
        _skip_past(tokens, ";")
    return Type("object", tuple(members), tuple(required))


def _skip_past(tokens: deque[str], last: str) -> None:
    while tokens.popleft() != last:
        pass
