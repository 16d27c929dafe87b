"""The files that a component leads the client or the model to, and the files that those run in turn."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice, takewhile

from cchealth.analysis.context import Context
from cchealth.analysis.handovers import Handovers
from cchealth.analysis.launchers import JAVASCRIPT, SCRIPT_ENDINGS, launch_of, program_name
from cchealth.analysis.mentions import file_mentions
from cchealth.analysis.references import text_of
from cchealth.analysis.scripts import UNKNOWN, calls_of, launched_by_shell, scripts_of
from cchealth.analysis.starts import EMBEDDED, Start
from cchealth.analysis.text_kinds import TextKind, text_kind_of
from cchealth.client.constants import MANIFEST_FOLDER
from cchealth.files.folder_names import INSTALLED, TESTS
from cchealth.files.system import Kind, is_within, joined, lineage
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import Agent, Skill
from cchealth.syntax.scalars import as_mapping

LAUNCHED = "launched by"
"""What the keys of this work start with, in the memory of a context."""
_SCRIPT_ENDING = rf"\.(?:{'|'.join(ending[1:] for ending in SCRIPT_ENDINGS)})\b"
_MAY_LAUNCH = (
    r'(?m)^[ \t]*+(?!#|echo [^;&|(\n]*$)(?:\.[ /]|"?\$\S*/'
    rf"|.*(?:{_SCRIPT_ENDING}|(?:[;&|!(]|if|then|do) *\.[ /]|\b(?:source|exec|bash|zsh|sh) ))"
)
_MOST_PASSAGES, _PASSAGE = 100, 2000
_FOLDER_ENTRIES = ("index.js", "__main__.py")
_MAY_RUN_A_FILE = (
    r"CLAUDE_|\b(?:\w*sh|source|python3?|node|bun|uv|npx|tsx|ruby|perl|make) |(?:^|[;&|(]) *[\w.\"$]*[./]"
)
_NOT_SHELL = r"#!.*\b(?:python|node|bun|deno|uv|ruby|perl)"
_MAY_ORDER_A_RUN = r"(?:sh|python3?|node|source|-jar|cat|\.) +\"?\Z"


def reached_by_body(component: Skill | Agent, context: Context) -> tuple[list[str], list[str]]:
    """The files that it names, but not those of the project around it, and the files that it has run."""
    folder, text = os.path.dirname(component.path), component.document.source.text
    home = component.origin.root if component.origin.plugin else folder
    mentions = [
        mention
        for mention in file_mentions(component, context)
        if mention.exists and context.files.is_file(mention.path)
        if "/" in mention.written or os.path.dirname(mention.path) == folder
        if is_within(mention.path, home) or ".claude" in mention.path.split(os.sep)
    ]
    kinds = {mention.path: text_kind_of(mention.path) for mention in mentions}
    run = [path for path, kind in kinds.items() if kind is TextKind.SCRIPT]
    # Reading prose for commands is slow, and tells something new only about a file that isn't a plain script.
    hidden = _hidden_names(folder, context) if component.kind == "skill" else []
    odd = [
        mention.written
        for mention in mentions
        for start in [mention.span.end - len(mention.written)]
        if (kind := kinds[mention.path]) is not TextKind.SCRIPT
        if not kind or re.search(_MAY_ORDER_A_RUN, text[max(0, start - 12) : start])
    ]
    pages = (path for path, kind in kinds.items() if hidden and kind is TextKind.PROSE)
    passages = [
        _around(hidden + odd, text),
        *(_around(hidden, text_of(context.files, path)) for path in pages),
    ]
    for passage in map(Handovers, filter(None, passages)):
        near = _folders(folder, home)
        run += _shipped([*passage.named_scripts(), *passage.by_shell()], near, context)
        run += _run_archives(passage, near, context)
    return list(kinds), followed(run, home, context)


def reached_by_command(start: Start, context: Context) -> list[str]:
    """The files that it runs, then what those run. An installed program isn't among them."""

    def find() -> list[str]:
        runner, own = start.runner, os.path.dirname(start.path)
        # A skill may embed dozens of commands, and nearly all just ask git or list a folder.
        if runner.kind == EMBEDDED and not re.search(_MAY_RUN_A_FILE, start.command):
            return []
        run = [
            path
            for script in scripts_of(runner, context)
            if (path := script.path) and context.files.kind(path) in (Kind.FILE, Kind.SPECIAL)
            if "." in os.path.basename(path) or not path.startswith(("/usr/", "/bin/", "/opt/"))
        ]
        folders = (script.path for script in scripts_of(runner, context) if script.interpreter)
        entries = (os.path.join(folder, name) for folder in filter(None, folders) for name in _FOLDER_ENTRIES)
        run += filter(context.files.is_file, entries)
        root = runner.plugin_root or runner.project
        # A package's scripts start in its folder, and a skill's commands can name the skill's.
        near = [own] if runner.kind.endswith("script") or "CLAUDE_SKILL_DIR" in start.command else []
        if near:
            run += _shipped(launched_by_shell(start.command, context), near, context)
        if near := near + ([root] if root else []):
            variables = "".join(
                f"\n{name}={value}" for name, value in as_mapping(runner.fields.get("env")).items()
            )
            run += _handed_over(start.command + variables, near, context, is_shell=True)
            run += _dispatched(start, run, near, context)
        return followed(run, runner.origin.root, context)

    return context.once(
        ("reached by", start.path, start.runner.key, start.runner.field, start.runner.kind), find
    )


def followed(scripts: Iterable[str], home: str, context: Context) -> list[str]:
    """The scripts, then what they run to any depth, nearest first."""
    queue = list(dict.fromkeys(scripts))
    seen = set(map(context.files.real, queue))
    for script in queue:
        for path in launched_by(script, home, context):
            if (real := context.files.real(path)) not in seen:
                seen.add(real)
                queue.append(path)
    return queue


def launched_by(script: str, home: str, context: Context) -> list[str]:
    """The files within `home` that one script starts, sources, imports or feeds to an interpreter."""

    def find() -> list[str]:
        folder, name = os.path.split(script)
        near = _folders(folder, home)
        # Its own name, in a usage line, launches nothing new.
        text = text_of(context.files, script).replace(f" {name} ", " ") if near else ""
        if "\0" in text[:100] or not INSTALLED.isdisjoint(folder[len(home) :].split(os.sep)):
            return []
        is_program = text_kind_of(name) is TextKind.SCRIPT and "." in name
        is_shell = name.endswith((".sh", ".bash", ".zsh")) or not (is_program or re.match(_NOT_SHELL, text))
        written = list(_shell_launches(text, home, context)) if is_shell else []
        return _shipped(written, near, context) + _handed_over(text, near, context, is_shell=is_shell)

    return context.once((LAUNCHED, script, home), find)


def _dispatched(start: Start, run: list[str], near: list[str], context: Context) -> list[str]:
    """A launcher of the plugin's own is often told by an argument which script to start."""
    found = []
    for call in calls_of(start.runner, context):
        launch = None if call.command.assigns else launch_of(call.values)
        launcher = next(
            (path for path in run if launch and path.endswith(call.values[launch.position])), None
        )
        if launcher or (not launch and program_name(call.values[0]) in (*JAVASCRIPT, "python")):
            words = [word for word in call.values[launch.position + 1 if launch else 1 :] if " " not in word]
            found += _shipped((word for word in words if word.endswith(SCRIPT_ENDINGS)), near, context)
            if launcher:
                names = (
                    word + ending for word in words for ending in ("", *SCRIPT_ENDINGS) if "/" not in word
                )
                beside = _shipped(names, [os.path.dirname(launcher)], context)
                found += [path for path in beside if text_kind_of(path) is TextKind.SCRIPT]
    return found


def _shell_launches(text: str, home: str, context: Context) -> Iterable[str]:
    """Parsing is slow, and most shell scripts start only installed programs."""
    names = _names_in(home, context)
    code = re.sub(r"(?m)^[ \t]*+#.*", "", text)
    named = names.intersection(re.findall(r"[\w.@+-]++", code)) if names is not None else None
    if named == set():
        return ()
    names_a_script = named is None or any(text_kind_of(name) in (TextKind.SCRIPT, None) for name in named)
    parsed = list(launched_by_shell(text, context)) if names_a_script and re.search(_MAY_LAUNCH, code) else []
    # The parser also gives nothing for a script that it stumbles over.
    return parsed or Handovers(code).named_scripts()


def _names_in(home: str, context: Context) -> set[str] | None:
    """The names of a plugin's or a skill's files. None for a project, which may be huge."""

    def gather() -> set[str] | None:
        if {MANIFEST_FOLDER, SKILL_FILE}.isdisjoint(context.files.entries(home)):
            return None
        paths = context.files.walk(home, lambda folder: os.path.basename(folder) not in (".git", *INSTALLED))
        return {*map(os.path.basename, paths), *INSTALLED}

    return context.once(("names in", home), gather)


def _handed_over(text: str, near: list[str], context: Context, *, is_shell: bool) -> list[str]:
    handovers = Handovers(text)
    started = list(handovers.by_code())
    found = _shipped(started, near, context)
    if started and not found:
        found = _shipped(handovers.unpacked_by_code(), near, context)
    if is_shell:
        found += _shipped(handovers.by_shell(), near, context) + _run_archives(handovers, near, context)
    return found + _shipped(handovers.imported(), near, context)


def _run_archives(handovers: Handovers, near: list[str], context: Context) -> list[str]:
    """A script that isn't shipped, and is started just after an archive is unpacked, came out of that."""
    archives = (archive for archive, script in handovers.unpacked() if not _shipped([script], near, context))
    return _shipped(archives, near, context)


def _folders(folder: str, home: str) -> list[str]:
    """A script finds its way from its own folder, or from one above it, in more ways than can be read."""
    return list(takewhile(lambda each: is_within(each, home), lineage(folder)))


def _shipped(written: Iterable[str], near: list[str], context: Context) -> list[str]:
    """The files that these paths mean, each from the first of the `near` folders that has one."""
    files = context.files
    found: list[str] = []
    for path in dict.fromkeys(written):
        rest = path.rpartition(UNKNOWN)[2].lstrip("/") if UNKNOWN in path else path
        first = rest.partition("/")[0]
        for folder in near:
            if "*" in rest:
                meant = list(_matches(folder, rest, context)) if rest.strip("*./") else []
            elif first in ("", ".", "..") or first in files.entries(folder):
                meant = [joined(folder, rest)]
            else:
                continue
            if meant := [each for each in meant if is_within(each, near[-1]) and files.is_file(each)]:
                found += meant
                break
    return found


def _matches(folder: str, pattern: str, context: Context) -> Iterator[str]:
    """Pages and data are left out, as a loop over a folder usually passes over them."""
    paths = [os.sep if pattern.startswith("/") else folder]
    for part in filter(None, pattern.split("/")):
        if "*" in part:
            listed = ((path, name) for path in paths for name in context.files.entries(path))
            paths = [os.path.join(path, name) for path, name in listed if fnmatchcase(name, part)]
        else:
            paths = [joined(path, part) for path in paths]
    is_picked = not pattern.endswith("*")
    return (
        path for path in paths if (kind := text_kind_of(path)) is TextKind.SCRIPT or (is_picked and not kind)
    )


def _hidden_names(folder: str, context: Context) -> list[str]:
    """What the scan passes over in a skill's folder, or one below, unless it is run."""
    entries = context.files.entries(folder)
    inner = (os.path.join(folder, name) for name, kind in entries.items() if kind is Kind.FOLDER)
    return [
        name + "/" * (kind is Kind.FOLDER)
        for listing in (entries, *map(context.files.entries, inner))
        for name, kind in listing.items()
        if name[0] == "."
        or name in TESTS
        or name in INSTALLED
        or not (name.endswith(".md") or text_kind_of(name))
    ]


def _around(names: list[str], text: str) -> str:
    """The lines that hold one of the names, each with the next few."""
    found = (match for name in names if name in text for match in re.finditer(re.escape(name), text))
    starts = sorted({text.rfind("\n", 0, match.start()) + 1 for match in islice(found, _MOST_PASSAGES)})
    return "\n".join("\n".join(text[start : start + _PASSAGE].split("\n")[:4]) for start in starts)
