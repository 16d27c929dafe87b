"""Code that is fetched at run time with no fixed version, so that it can change while the plugin doesn't."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cchealth.security.detector import Harm
from cchealth.security.patterns import Pattern
from cchealth.security.scan import TextScan
from cchealth.syntax.redaction import shown_url
from cchealth.syntax.secrets import looks_random
from cchealth.syntax.wording import named
from cchealth.vetting.code import Code
from cchealth.vetting.network import hosts_in


class _Fetcher(NamedTuple):
    verb: str
    registry: str
    valued: str = ""
    """Options that take the next word."""
    naming: str = ""
    """Options whose value is the package."""


_RUNS_NPM = _Fetcher("Runs", "npm", "--prefix --registry -c", "-p --package")
_INSTALLS_NPM = _Fetcher(
    "Installs", "npm", "--prefix --registry --cwd --dir -C -w --filter --loglevel --omit"
)
_PYTHON_OPTIONS = "--python -p --index --index-url -i --extra-index-url --directory --project --group --extra"
_RUNS_PYPI = _Fetcher("Runs", "PyPI", f"{_PYTHON_OPTIONS} --with", "--from --spec")
_INSTALLS_PYPI = _Fetcher("Installs", "PyPI", f"{_PYTHON_OPTIONS} -r -c -e -t -f --target --requirement")
_FETCHERS = {
    r"npx|bunx|pnpx|bun x|npm exec|(?:pnpm|yarn) dlx": _RUNS_NPM,
    r"(?:npm|pnpm|bun) (?:install|i|add)|yarn (?:global )?add": _INSTALLS_NPM,
    r"uvx|uv tool run|pipx run": _RUNS_PYPI,
    r"uv run": _Fetcher("Fetches", "PyPI", _PYTHON_OPTIONS, "--with"),
    r"(?:uv pip|uv tool|pip3?|pipx) install|uv add": _INSTALLS_PYPI,
    r"go (?:install|run)": _Fetcher("Installs", "Go"),
    r"cargo install": _Fetcher("Installs", "crates.io", "--path --git --features --root --branch"),
    r"dotnet dnx|dnx|dotnet tool (?:install|exec)": _Fetcher("Runs", "NuGet", "--add-source --source"),
    r"gem install": _Fetcher("Installs", "RubyGems"),
    r"brew install": _Fetcher("Installs", "Homebrew"),
    r"(?:docker|podman) run": _Fetcher(
        "Runs",
        "a container registry",
        "-e --env -v --volume -p --publish -w --workdir -u --user --name --network --mount --env-file "
        "--entrypoint --platform --add-host --pull --gpus --memory --cap-add --security-opt --restart",
    ),
}
# A program spells a command as a list of words.
_GAP = r"""[ "',\[]+"""
_FETCH = Pattern(r"(?-i:\b(?:" + "|".join(_FETCHERS).replace(" ", _GAP) + """))[ "']""")
_CLONE = Pattern(rf"""\bgit{_GAP}clone[ "']""")
_PINNED = r"(?:@|===?)v?\d+\.\d+\.\d|==\d[\d.]*$|[@#:][0-9a-f]{40}|^[^:]+(?::\d+/[^:]+)?:v?\d[\w.-]*$"
_OFFLINE_OR_PINNED = frozenset({"--no-install", "--no", "--offline", "--version", "--vers", "--help"})
_PACKAGE = r"(?:@[\w.-]+/|(?:[\w.-]+/)*)[A-Za-z][\w.-]*(?:\[[\w,-]+\])?(?:[@:<>=~][\w.^~<>=*-]*)?"
_SCRIPT_NEEDS = Pattern(r"(?m)^# dependencies = \[([^\]]*(?:\][\w<>=.,]*\"[^\]]*)*)\]")


def unpinned_downloads(code: Code) -> Iterator[tuple[int, str]]:
    """Each with its offset."""
    for offset, word, rest in code.commands(_FETCH):
        words = re.sub(r"[\"',\[]+", " ", word).split()
        fetcher = next(each for name, each in _FETCHERS.items() if re.fullmatch(name, " ".join(words)))
        if packages := _unpinned(list(_packages(fetcher, _words(rest)))):
            is_by_address = all("://" in package or package.startswith("github:") for package in packages)
            source = (
                f"code from {named(packages)}"
                if is_by_address
                else f"{named(packages)} from {fetcher.registry}"
            )
            yield offset, f"{fetcher.verb} {source}"
    for offset, _, rest in code.commands(_CLONE):
        if hosts := hosts_in(rest):
            yield offset, f"Clones a repository from {named(hosts)}"
    if not code.is_page and b"# /// script" in code.source.data:
        for found in _SCRIPT_NEEDS.finditer(code.source.data):
            if packages := _unpinned(re.findall(r'"([^",; ]+)', found[1].decode("utf-8", "replace"))):
                yield found.start(), f"Has `uv` fetch {named(packages)} from PyPI"
    for hit in TextScan(code.source.data, code.source.kind).carried_out(Harm.DOWNLOAD):
        hosts = hosts_in(code.source.data[hit.start : hit.end].decode("utf-8", "replace"))
        yield (
            hit.start,
            f"Runs a script that it downloads from {named(hosts) or 'an address set at run time'}",
        )


def _words(rest: str) -> list[str]:
    """Those of one command, in a shell's spelling or as a list in a program."""
    command = re.split(r"[;&|`)]| #| \d?[<>]|(?<=[\"'])\]|\.\.\.|\*\w", f" {rest}")[0]
    return re.sub(r"[\"']|,\s|(?<=[\"']),|(?<=\s)\[|^\s*,", " ", command).split()


def _packages(fetcher: _Fetcher, words: list[str]) -> Iterator[str]:
    rest = iter(words)
    is_named = fetcher.verb == "Fetches"
    if fetcher.verb == "Installs" and not _OFFLINE_OR_PINNED.isdisjoint(words):
        return
    for word in rest:
        option, _, value = word.partition("=")
        if option in fetcher.naming.split():
            is_named = True
            yield from (value or next(rest, "")).split(",")
        elif word in _OFFLINE_OR_PINNED:
            return
        elif word in fetcher.valued.split():
            next(rest, "")
        elif not word.startswith("-"):
            # A Go package without a version is the project's own.
            if not is_named and (fetcher.registry != "Go" or "@" in word):
                yield word
            if fetcher.verb != "Installs" or fetcher.registry == "Go":
                return


def _unpinned(packages: list[str]) -> list[str]:
    shown = []
    for package in packages:
        if re.search(_PINNED, package) or package.startswith((".", "/", "~", "$")):
            continue
        if "://" in package:
            shown.append(shown_url(package.removeprefix("git+")))
        elif re.fullmatch(f"(?:github:|npm:)?{_PACKAGE}", package) and not looks_random(package):
            shown.append(package)
    return list(dict.fromkeys(shown))
