"""Which word of a command line names the script, behind wrappers and interpreters."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cchealth.client.shapes import one_of

SHELLS = one_of("sh bash zsh dash ksh")
SOURCING = one_of("source .")
JAVASCRIPT = one_of("node bun deno tsx ts-node")
SCRIPT_ENDINGS = (
    ".sh",
    ".bash",
    ".zsh",
    ".py",
    ".js",
    ".mjs",
    ".cjs",
    ".ts",
    ".mts",
    ".rb",
    ".pl",
    ".php",
    ".ps1",
)


class _Launcher(NamedTuple):
    valued: str = ""
    """Options that take the next word."""
    inline: str = ""
    """Options after which no script follows."""
    verbs: str = ""
    wraps: bool = False
    """What follows is another command line."""


_NODE = _Launcher(
    "-r --require --import --loader --env-file --tsconfig -P --project --config --preload",
    "-e --eval -p --print eval task x",
    "run",
)
_PACKAGE = _Launcher("-p --package --prefix", "-c", wraps=True)
_RUN = _Launcher(verbs="run", wraps=True)
_POWERSHELL = _Launcher("-ExecutionPolicy -WindowStyle", "-Command -c -EncodedCommand")
_LAUNCHERS = {
    **dict.fromkeys(SHELLS, _Launcher("-o -O -eo -euo", "-s")),
    **dict.fromkeys(SOURCING, _Launcher()),
    **dict.fromkeys(("fish", "osascript"), _Launcher("-l", "-c -e")),
    **dict.fromkeys(JAVASCRIPT, _NODE),
    **dict.fromkeys(("python", "py"), _Launcher("-W -X", "-c -m")),
    **dict.fromkeys(("ruby", "perl", "php"), _Launcher("-I -d", "-e -E -r -ne -pe")),
    **dict.fromkeys(("pwsh", "powershell"), _POWERSHELL),
    **dict.fromkeys(("npx", "bunx"), _PACKAGE),
    **dict.fromkeys(("npm", "pnpm", "yarn"), _PACKAGE._replace(verbs="exec dlx")),
    **dict.fromkeys(("poetry", "pipenv", "pdm"), _RUN),
    **dict.fromkeys(("exec", "nohup", "time", "setsid"), _Launcher(wraps=True)),
    **dict.fromkeys(("env", "sudo", "nice"), _Launcher("-u -n", "-S", wraps=True)),
    "command": _Launcher(inline="-v -V", wraps=True),
    "timeout": _Launcher("-s -k", wraps=True),
    "uv": _RUN._replace(
        valued="--with --with-requirements --with-editable --python -p --project --env-file --extra --group",
        inline="-m --module",
    ),
}
_CHANGES_FOLDER = one_of("--directory --cwd --chdir --dir -C")


class ScriptWord(NamedTuple):
    """`position` is the word that names the script or program, or holds the text for `sh -c`."""

    position: int
    interpreter: str | None = None
    """None where the system starts the file itself."""
    is_text: bool = False
    folder: str | None = None
    """Where an option moves the working directory."""


def program_name(word: str) -> str:
    name = word.rpartition("/")[2].removesuffix(".exe")
    return "python" if name.rstrip("0123456789.") == "python" else name


def launch_of(words: Sequence[str]) -> ScriptWord | None:
    """None where the code is given inline, or there is none."""
    position, folder, wrapper = 0, None, None
    while position < len(words):
        name = program_name(words[position])
        if not (launcher := _LAUNCHERS.get(name)) or (name in SOURCING and name != words[position]):
            by_uv = wrapper == "uv" and words[position].endswith(".py")
            return ScriptWord(position, "python" if by_uv else None, folder=folder)
        operand = _operand(words, position + 1, name, launcher)
        if operand is None:
            return None
        position, folder, wrapper = operand.position, operand.folder or folder, name
        if not launcher.wraps:
            return operand._replace(folder=folder)
    return None


def _operand(words: Sequence[str], start: int, name: str, launcher: _Launcher) -> ScriptWord | None:
    folder, is_text = None, False
    rest = iter(enumerate(words[start:], start))
    for position, word in rest:
        option, equals, value = word.partition("=")
        if word in launcher.inline.split():
            return None
        if option in _CHANGES_FOLDER:
            folder = value if equals else next(rest, (0, None))[1]
        elif word in launcher.valued.split():
            next(rest, None)
        elif word.startswith("-"):
            is_text = is_text or (name in SHELLS and word[1:].isalpha() and "c" in word)
        elif word not in launcher.verbs.split() and not (
            launcher.wraps and re.match(r"\w++=|[\d.]++[smh]?$", word)
        ):
            return ScriptWord(position, name, is_text, folder)
    return None
