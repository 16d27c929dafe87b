"""What kind of text a file holds, going by its name."""

import os
from enum import StrEnum


class TextKind(StrEnum):
    """It decides what counts as quoted and what runs."""

    PROSE = "prose"  # Markdown or text that a model reads
    SCRIPT = "script"
    COMMAND = "command"  # the command string of a hook or an MCP server
    CONFIG = "config"  # JSON, YAML or env data


_SUFFIXES = {
    TextKind.PROSE: "md mdx mdc markdown txt rst adoc prompt",
    TextKind.SCRIPT: "sh bash zsh fish ksh command ps1 psm1 bat cmd py js mjs cjs jsx ts mts cts tsx "
    "rb pl php lua go rs java kt swift cs c cpp r applescript mk",
    TextKind.CONFIG: "json jsonc json5 jsonl yaml yml toml ini cfg conf properties env npmrc netrc pem key",
}
_KIND_OF_SUFFIX = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
TEMPLATE_SUFFIXES = (".example", ".sample", ".template", ".tmpl", ".j2")
_LOCK_FILES = ("-lock.json", "-lock.yaml", "shrinkwrap.json")
_PLAIN_DOCUMENTS = frozenset({"readme", "license", "licence", "notice", "copying", "authors", "changelog"})


def text_kind_of(path: str) -> TextKind | None:
    """How to read a file of this name, or None if it isn't worth scanning."""
    name = path.rpartition(os.sep)[2].lower()
    if name.endswith(TEMPLATE_SUFFIXES):
        name = name.rpartition(".")[0]
    if name.endswith(_LOCK_FILES):
        return None
    if name.startswith(".env."):
        return TextKind.CONFIG
    if "." not in name:
        return TextKind.PROSE if name in _PLAIN_DOCUMENTS else TextKind.SCRIPT
    return _KIND_OF_SUFFIX.get(name.rpartition(".")[2])
