"""The files that a component leads the client or the model to, and the scripts that those launch in turn."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from cchealth.analysis.context import Context
from cchealth.analysis.launchers import SCRIPT_ENDINGS
from cchealth.analysis.mentions import file_mentions
from cchealth.analysis.references import text_of
from cchealth.analysis.scripts import UNKNOWN, Runner, launched_by_shell, scripts_of
from cchealth.analysis.text_kinds import TextKind, text_kind_of
from cchealth.files.limits import MENTIONS
from cchealth.files.system import Kind, is_within, joined, lineage
from cchealth.model.components import Agent, Skill

_SCRIPT_ENDING = rf"\.(?:{'|'.join(ending[1:] for ending in SCRIPT_ENDINGS)})\b"
_STARTS_PROGRAM = r"(?m)^[^#/\n]*\b(?:subprocess\.\w+|check_\w+|[pP]open|system|spawn\w*|exec\w+|fork)\("
# Parsing is slow, and most shell scripts start only installed programs.
_MAY_LAUNCH = (
    r'(?m)^[ \t]*+(?!#|echo [^;&|(\n]*$)(?:\.[ /]|"?\$\S*/'
    rf"|.*(?:{_SCRIPT_ENDING}|(?:[;&|!(]|if|then|do) *\.[ /]|\b(?:source|exec|bash|zsh|sh) ))"
)
_CALL_CHARACTERS = 300


def reached_by_body(component: Skill | Agent, context: Context) -> tuple[list[str], list[str]]:
    """The files that it names, but not those of the project around it, and what their scripts launch."""
    folder = os.path.dirname(component.path)
    home = component.origin.root if component.origin.plugin else folder
    named = [
        mention.path
        for mention in file_mentions(component, context)
        if mention.exists and context.files.is_file(mention.path)
        if "/" in mention.written or os.path.dirname(mention.path) == folder
        if is_within(mention.path, home) or ".claude" in mention.path.split(os.sep)
    ]
    return named, _followed((path for path in named if text_kind_of(path) is TextKind.SCRIPT), home, context)


def reached_by_command(runner: Runner, context: Context) -> list[str]:
    """The scripts that it launches, then what those launch. An installed program isn't among them."""
    launched = [
        path
        for script in scripts_of(runner, context)
        if (path := script.path) and context.files.kind(path) in (Kind.FILE, Kind.SPECIAL)
        if "." in os.path.basename(path) or not path.startswith(("/usr/", "/bin/", "/opt/"))
    ]
    return launched + _followed(launched, runner.origin.root, context)


def launched_by(script: str, home: str, context: Context) -> list[str]:
    """The files within `home` that one script starts or sources."""

    def find() -> Iterator[str]:
        # A script finds its way from its own folder, or from one above it, in more ways than can be read.
        folders = [folder for folder in lineage(os.path.dirname(script)) if is_within(folder, home)]
        for written in _written_launches(script, context):
            rest = written.rpartition(UNKNOWN)[2].lstrip("/") if UNKNOWN in written else written
            paths = (joined(folder, rest) for folder in folders)
            yield from [path for path in paths if is_within(path, home) and context.files.is_file(path)][:1]

    return context.once(("launched by", script, home), lambda: list(find()))


def _followed(scripts: Iterable[str], home: str, context: Context) -> list[str]:
    """What the scripts launch to any depth, nearest first."""
    queue = list(scripts)
    given, seen = len(queue), set(map(context.files.real, queue))
    for script in queue:
        for path in launched_by(script, home, context):
            if (real := context.files.real(path)) not in seen:
                seen.add(real)
                queue.append(path)
    return queue[given:]


def _written_launches(script: str, context: Context) -> Iterator[str]:
    name = os.path.basename(script)
    # Its own name, in a usage line, launches nothing new.
    text = text_of(context.files, script).replace(f" {name} ", " ")
    is_shell = name.endswith((".sh", ".bash", ".zsh")) or "." not in name or not text_kind_of(name)
    if is_shell and re.search(_MAY_LAUNCH, text):
        yield from launched_by_shell(text, context)
    for ending in islice(re.finditer(_SCRIPT_ENDING, text), MENTIONS):
        *others, arguments = re.split(
            _STARTS_PROGRAM, text[max(0, ending.start() - _CALL_CHARACTERS) : ending.end()]
        )
        if others and arguments.count("(") >= arguments.count(")"):
            # A path may come in parts, as in `join(root, "tests", "run.sh")`.
            parts = re.findall(r"""(?<=["'`\s}])/?([\w./-]++)(?![^"'`\s])""", arguments)[-4:]
            yield from ("/".join(parts[start:]) for start in range(len(parts)))
