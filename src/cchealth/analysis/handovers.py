"""The paths that a text hands to an interpreter other than by naming a script on a command line.

It may pipe a file into a shell, loop over a folder, unpack an archive, start a program from code, or import
a module. Each path is as it is written, with `UNKNOWN` for a variable, and may name nothing.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from sys import stdlib_module_names

from cchealth.analysis.launchers import SCRIPT_ENDINGS
from cchealth.analysis.scripts import UNKNOWN
from cchealth.analysis.text_kinds import TextKind, text_kind_of

_MOST_STATEMENTS = 200
_STATEMENT_CHARACTERS = 300
_PARTS_OF_A_PATH = 4

_SHELL = r"(?:ba|z|da|k)?sh"
_INTERPRETER = rf"(?:{_SHELL}|python[\d.]*|node|bun|tsx|ruby|perl|php|pwsh)"
_RUNS = rf"(?:{_INTERPRETER}|source|\.|uv run|java -jar)(?: +-\w+)* +"
_COMMAND_START = r"(?:(?m:^)[ \t]*(?:\$ )?|[`;&(] *|\b(?:do|then|exec|sudo|nohup) +)"
_BY_PATH = r"""(?="?(?:\./|/tmp/|\$\w+"?/|\$\{\w+\}"?/))"""
_WORD = r"""((?:"[^"\n]*+"|[^\s"`;&|<>()])++)"""
_READS_INPUT = (
    r"\| *(?:sudo +)?(?:env +)?(?:/[\w/]*/)?"
    rf"(?:{_INTERPRETER}(?: +-[sex]*)?[ \t]*(?:(?m:$)|[;&|)>`\"']|2>|--)"
    rf"|xargs [^|\n]*\b{_SHELL}\b|(?:source|\.) /dev/stdin)"
)
# Each with a word that a text must hold for the pattern to be worth a search.
_FEEDING = (
    ("|", _READS_INPUT),
    ("<", r"<(?:(?<=sh <)|(?<=-s <)|(?<=python <)|(?<=python3 <)|(?<=node <)|(?<=source <)|(?<=\. <))(?!<)"),
    ("eval ", r"eval +\"?[$`]"),
    ("sh -c", r"sh -c +\"?[$`]"),
    ("-exec ", rf"-exec +{_INTERPRETER} "),
    ("run-parts ", r"run-parts "),
)
_READ_FILES = (
    r"(?:\b(cat|base64|zcat|gunzip|gzip|unzip|tar|head|tail|sed|tr|rev|xxd|find|ls|run-parts) "
    r"|(?<!<)<(?![<(]))([^|;&)<>`\n]*)"
)
# Options and variables that name a file to run, and what joins them to it.
_NAMES_CODE = {"--require": "[ =]", "--import": "[ =]", "node -r": " ", "BASH_ENV": "=", "awk -f": " *"}
_ARCHIVE = r"\.(?:zip|tgz|tar|tar\.\w+|gz|xz|7z)\b"
_UNPACKS = r"\b(?:unzip|tar|gunzip|gzip|xz|7z|zipfile|ZipFile|tarfile|unpack_archive|Expand-Archive)\b"
_VARIABLE = r"\$\((?:cd|dirname)[^()]*(?:\([^()]*\)[^()]*)*\)|\$\{[^{}]*\}|\$\w+"
_ASSIGNMENT = r"(?m)^[ \t]*+(?:(?:const|let|var|local|export|readonly) )?(\w++)(?:: \w+)? ?= ?(.*[\"'/].*)"

_CALL_WORDS = (
    "subprocess",
    "child_process",
    "system(",
    "popen(",
    "spawn",
    "exec",
    "eval(",
    "runpy",
    "importlib",
    "require(path.",
    "require(join(",
)
_STARTS_PROGRAM = (
    r"(?:subprocess\.\w+|check_\w+|[pP]open|system|spawn\w*|exec(?!ute)\w+|fork|Worker|require(?=\([pj]))"
)
_EVALUATES = r"(?:exec|eval|run_path|spec_from_file_location)"
_INTERPRETER_OF_VARIABLE = (
    rf"""[\s\[]*(?:["'](?:{_INTERPRETER}|uv["'],\s*["']run)["']"""
    r"|sys\.executable|process\.execPath),[\s\[]*\w"
)
_SCRIPT_NAME = rf"""\.(?:{"|".join(ending[1:] for ending in SCRIPT_ENDINGS)})["']"""
_NAME = r"""(?<![\w"'/.-])(\w++)(?![\w"'/(-])"""
_COMMENT = r"\s*(?:#|//|\*)"
_PYTHON_ENDINGS = (".py", ".pyc", "/__init__.py")
_JAVASCRIPT_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", ".tsx", "/index.js", "/index.ts")


class Handovers:
    def __init__(self, text: str) -> None:
        self.text = text

    def named_scripts(self) -> Iterator[str]:
        """What follows an interpreter's name, for text that the shell's parser can't read, such as prose."""
        starts = re.finditer(f"{_COMMAND_START}(?:({_RUNS})|{_BY_PATH}){_WORD}", self.text)
        for found in islice(starts, _MOST_STATEMENTS):
            paths = self._paths(found[2])
            yield from (path for path in paths if found[1] or text_kind_of(path) is TextKind.SCRIPT)

    def by_shell(self) -> Iterator[str]:
        for word, pattern in _FEEDING:
            for line, _ in self._statements(word, pattern):
                for reader, operands in re.findall(_READ_FILES, self._with_values(line)):
                    below = "/*" if reader in ("find", "run-parts") else ""
                    yield from (path + below for path in self._paths(operands))
        for option, joint in _NAMES_CODE.items():
            for _, found in self._statements(option, f"{option}{joint}{_WORD}"):
                yield from self._paths(found[1])
        for _, loop in self._statements("for ", r"for (\w++) in ([^;\n]*\*[^;\n]*)"):
            if self._is_run_after(loop, rf"\$\{{?{loop[1]}\b"):
                yield from self._paths(loop[2])
        for _, copy in self._statements("cp ", rf"cp +(?:-\w+ +)*{_WORD} +{_WORD}"):
            if self._is_run_after(copy, re.escape(copy[2].strip('"')) + r"(?![\w./-])"):
                yield from self._paths(copy[1])
        for _, make in self._statements("make -", rf"make -([Cf]) *{_WORD}"):
            yield from (path + "/Makefile" * (make[1] == "C") for path in self._paths(make[2]))
        for _, module in self._statements(" -m ", r"python[\d.]* -m ([\w.]++)"):
            yield from (module[1].replace(".", "/") + end for end in (".py", "/__main__.py"))

    def unpacked(self) -> Iterator[tuple[str, str]]:
        """Each archive that is unpacked, with a script that is started just after."""
        for line, found in self._statements(".", _ARCHIVE):
            before = self._before(found, 100)
            after = self._following(found, _STATEMENT_CHARACTERS)
            if not re.search(_UNPACKS, before + after):
                continue
            starts = rf"{_COMMAND_START}(?:{_RUNS}|{_BY_PATH})(?!-){_WORD}"
            started = [path for word in re.findall(starts, after) for path in self._paths(word)]
            for archive in (path for path in self._paths(line) if re.search(_ARCHIVE + "$", path)):
                yield from ((archive, script) for script in started)

    def unpacked_by_code(self) -> Iterator[str]:
        if any(word in self.text for word in ("extractall(", "unpack_archive(")):
            for line, _ in self._statements(".", _ARCHIVE):
                paths = _joined_parts(line, any_ending=True)
                yield from (path for path in paths if re.search(_ARCHIVE + "$", path))

    def by_code(self) -> Iterator[str]:
        """What a program starts or evaluates."""
        if not any(word in self.text for word in _CALL_WORDS):
            return
        calls = re.finditer(rf"\b(?:{_STARTS_PROGRAM}|(?<!\.)({_EVALUATES})|runpy\.(run_path))\(", self.text)
        has_open_call = False
        for call in islice(calls, _MOST_STATEMENTS):
            if re.match(_COMMENT, self._line(call)):
                continue
            arguments = self._with_values(_enclosed(self._following(call, _STATEMENT_CHARACTERS)), _NAME)
            reads_file = call.lastindex and re.search(r"(?i)open\(|read|run_path", call[0] + arguments)
            paths = list(_joined_parts(arguments, any_ending=bool(reads_file)))
            has_open_call = has_open_call or (
                not paths and bool(re.match(_INTERPRETER_OF_VARIABLE, arguments))
            )
            yield from paths
        # A script that another function has picked may be any that the program names.
        for line, _ in self._statements(".", _SCRIPT_NAME) if has_open_call else ():
            if not re.match(_COMMENT, line):
                yield from _joined_parts(self._with_values(line.rpartition(" = ")[2], _NAME))

    def imported(self) -> Iterator[str]:
        """The files that its Python and JavaScript imports may mean."""
        text = self.text
        if "./" in text:
            for found in islice(
                re.finditer(r"""\./(?<=["'.]\./)[^"'\s]*+(?=["'])""", text), _MOST_STATEMENTS
            ):
                lead = re.search(r"""(?:require\(|import\(?|from) ?["'](\.?)$""", self._before(found, 12))
                if lead and not found[0].endswith((".json", ".css", ".md", ".txt", ".html")):
                    path = lead[1] + found[0]
                    yield from (path + ending for ending in _JAVASCRIPT_ENDINGS)
                    yield re.sub(r"js$", "ts", path)
        modules = list(self._python_modules())
        for folder in ("", *self._module_folders()) if modules else ():
            yield from (f"{folder}{module}{end}" for module in modules for end in _PYTHON_ENDINGS)

    def _python_modules(self) -> Iterator[str]:
        for found in islice(re.finditer(r"import (?:\(([^)]*+)|([\w., ]++))", self.text), _MOST_STATEMENTS):
            lead = re.search(r"""(?:^|["';\n])[ \t]*(?:from (\.*)([\w.]*) )?\Z""", self._before(found, 100))
            if not lead or (not lead[1] and lead[2] in stdlib_module_names):
                continue
            up = "../" * max(len(lead[1] or "") - 1, 0)
            for name in re.findall(r"(?:^|,)\s*([\w.]+)", found[1] or found[2] or ""):
                if lead[2] is not None or name not in stdlib_module_names:
                    parts = list(filter(None, f"{lead[2] or ''}.{name}".split(".")))
                    yield from (up + "/".join(parts[: end + 1]) for end in range(len(parts)))

    def _module_folders(self) -> Iterator[str]:
        for line, _ in self._statements("sys.path", r"sys\.path\.(?:insert|append)"):
            names = re.findall(r"""["']/?([\w./-]+)["']""", self._with_values(line, _NAME))
            yield from ["/".join(name for name in names if name != "..") + "/"] if names else []

    def _statements(self, word: str, pattern: str) -> Iterator[tuple[str, re.Match[str]]]:
        """The matches outside comments, each after its line."""
        for found in islice(re.finditer(pattern, self.text), _MOST_STATEMENTS) if word in self.text else ():
            if not (line := self._line(found)).lstrip().startswith("#"):
                yield line, found

    def _line(self, found: re.Match[str]) -> str:
        head = self._before(found, _STATEMENT_CHARACTERS).replace("\\\n", " ").rpartition("\n")[2]
        return head + found[0] + self._following(found, _STATEMENT_CHARACTERS).partition("\n")[0]

    def _before(self, found: re.Match[str], length: int) -> str:
        return self.text[max(0, found.start() - length) : found.start()]

    def _following(self, found: re.Match[str], length: int) -> str:
        return self.text[found.end() : found.end() + length]

    def _is_run_after(self, found: re.Match[str], word: str) -> bool:
        after = self._following(found, _STATEMENT_CHARACTERS)
        uses = (after[: use.start()] for use in re.finditer(word, after))
        return any(
            re.search(rf"(?:\n[ \t]*|[;&] *|\b(?:do|then|exec) +)(?:{_RUNS})?\"?\Z", lead) for lead in uses
        )

    @cached_property
    def _values(self) -> dict[str, str]:
        return {name: value[:_STATEMENT_CHARACTERS] for name, value in re.findall(_ASSIGNMENT, self.text)}

    def _with_values(self, statement: str, name: str = r"\$\{?(\w++)\}?") -> str:
        return re.sub(name, lambda found: self._values.get(found[1], found[0]), statement)

    def _paths(self, words: str) -> list[str]:
        words = re.sub(r"\$\{?HOME\b\}?|~(?=/)", "/", self._with_values(words) if "$" in words else words)
        words = re.sub(_VARIABLE, UNKNOWN, words).replace('"', "").replace("'", "")
        return [word for word in re.findall(rf"[\w.*@+/{UNKNOWN}-]+", words) if word[0] != "-"]


def _joined_parts(code: str, *, any_ending: bool = False) -> Iterator[str]:
    """A path may come in parts, as in `join(root, "lib", "a.sh")`."""
    parts = re.findall(r"""(?<=["'`\s}])/?(?!f["'])([\w./-]++)(?![^"'`\s])""", code)
    for end, part in enumerate(parts, 1):
        if any_ending or part.endswith(SCRIPT_ENDINGS) or (end == 2 and re.fullmatch(_INTERPRETER, parts[0])):
            yield from ("/".join(parts[start:end]) for start in range(end)[-_PARTS_OF_A_PATH:])


def _enclosed(text: str) -> str:
    """Up to the bracket that closes the call."""
    depth = 0
    for bracket in re.finditer(r"[()]", text):
        if (depth := depth + (1 if bracket[0] == "(" else -1)) < 0:
            return text[: bracket.start()]
    return text
