"""Files that the client can't read, or looks for elsewhere."""

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit, Move, Replace
from cchealth.changes.encodings import as_utf8
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import Agent, HookConfig, McpServer, Skill
from cchealth.model.instructions import Instruction
from cchealth.model.plugins import Plugin
from cchealth.model.settings import SettingsFile
from cchealth.model.skips import Cause, Skip
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.json_text import COMMENT, JsonDocument
from cchealth.syntax.source import Place, Source

_SKILLS = "skills#where-skills-live"


@rule("unreadable-file", Severity.ERROR, causes=(Cause.UNREADABLE,))
def unreadable_file(skip: Skip) -> Iterator[Problem]:
    """A component or configuration file is a pipe, a device or a folder, or may not be read.

    Bad `skills/brew/SKILL.md` (pipe):
    Good `skills/brew/SKILL.md` (plain skill):
    """
    yield Problem.of(skip)


@rule("broken-link", Severity.ERROR, causes=(Cause.DANGLING_LINK,), docs=_SKILLS)
def broken_link(skip: Skip) -> Iterator[Problem]:
    """A link where the client looks for components leads nowhere, or in a circle.

    Both `shared/brew/SKILL.md` (plain skill):
    Bad `.claude/skills/brew` (link to ../../old/brew):
    Good `.claude/skills/brew` (link to ../../shared/brew):
    """
    yield Problem.of(skip)


@rule("outside-link", Severity.INFO, causes=(Cause.OUTSIDE_LINK,))
def outside_link(skip: Skip) -> Iterator[Problem]:
    """A link leads out of the repository, where `check` doesn't follow.

    The client does follow it, so it may work on this machine and not in a clone.

    Bad `.claude/skills/brew` (link to /):
    Good `.claude/skills/brew/SKILL.md` (plain skill):
    """
    yield Problem.of(skip)


@rule("over-limit", Severity.ERROR, causes=(Cause.OVER_LIMIT,))
def over_limit(subject: Skip | Skill | Agent) -> Iterator[Problem]:
    """A file is too large or too deeply nested, for the client or for cchealth.

    The client skips a skill, command or agent of over about 1 MB. cchealth's own limits are 4 MiB a file,
    100 levels of nesting and 10,000 YAML values after aliases.

    Bad `skills/brew/SKILL.md` (repeated 300000 times):
        Boil the water.
    Good `skills/brew/SKILL.md` (plain skill):
    """
    if isinstance(subject, Skip):
        yield Problem.of(subject)
    elif (error := subject.document.error) and error.over_limit:
        text = f"The frontmatter has {error.problem}, so its fields were not checked."
        yield Problem(Place(subject.path), text, "Simplify it.")


@rule("invalid-json", Severity.ERROR, causes=(Cause.INVALID_JSON,), fixes=True)
def invalid_json(skip: Skip, context: Context) -> Iterator[Problem]:
    """The client reads strict JSON. One comment or stray comma, and it ignores the whole file.

    The fix mends commas. It never removes a comment.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["Read(.env)",]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Read(.env)"]}}
    """
    document = context.reader.json(skip.path, skip.kind)
    edit = None
    slips = document.slips if isinstance(document, JsonDocument) and document.intended is not None else []
    if slips and all(slip.problem != COMMENT for slip in slips):
        steps = tuple(Replace(skip.path, slip.span, slip.mended or "") for slip in slips)
        edit = Edit("Mend the commas", steps)
    yield Problem.of(skip, edit)


@rule("wrong-encoding", Severity.ERROR, causes=(Cause.ENCODING,), fixes=True)
def wrong_encoding(
    subject: Skip | Skill | Agent | Instruction | Plugin | SettingsFile | HookConfig | McpServer,
    context: Context,
) -> Iterator[Problem]:
    """The client reads every file as UTF-8.

    In UTF-16, which Windows PowerShell writes by default, it finds no frontmatter and no JSON.
    In an older code page, each letter outside ASCII reaches the model as `\ufffd`; that is a warning.
    The fix converts a code page only if Western, Central European, Turkish and Baltic Windows read it alike.

    Bad `skills/brew/SKILL.md` (UTF-16):
        ---
        description: Brews tea
        ---
        Boil the water.
    Good `skills/brew/SKILL.md` (plain skill):
    """
    if isinstance(subject, Skip):
        yield Problem.of(subject, as_utf8(Source(subject.path, context.files.read(subject.path))))
        return
    document = subject.manifest if isinstance(subject, Plugin) else subject.document
    if not document or (source := document.source).is_utf8:
        return
    if isinstance(document, JsonDocument) and document.flaw:
        return
    if source.wide_encoding:
        text = (
            f"This file is saved as {source.wide_encoding[:6].upper()}, "
            "so the client finds no frontmatter and garbled text."
        )
        yield Problem(Place(source.path), text, "Save it as UTF-8.", as_utf8(source))
    elif source.is_garbled:
        text = "This file holds binary data or another encoding, so the model gets nothing that it can read."
        yield Problem(Place(source.path), text, "Replace it with Markdown in UTF-8.")
    else:
        place = source.place(start := source.text.find("\ufffd"), start + 1)
        text = f"Line {place.line} is not UTF-8, so the client reads `\ufffd` in place of its letters."
        yield Problem(place, text, "Save the file as UTF-8.", as_utf8(source), Severity.WARNING)


@rule(
    "file-name",
    Severity.ERROR,
    causes=(Cause.SKILL_FILE_CASE, Cause.WRONG_EXTENSION),
    docs=_SKILLS,
    fixes=True,
)
def file_name(skip: Skip) -> Iterator[Problem]:
    """The client looks for `SKILL.md`, `CLAUDE.md` and the ending `.md`, in exactly that case.

    A disk that ignores case hides the mistake, so it works for its author and not on Linux.

    Bad `.claude/skills/brew/skill.md` (plain skill):
    Good `.claude/skills/brew/SKILL.md` (plain skill):
    """
    edit = Edit(f"Rename to {os.path.basename(skip.other)}", (Move(skip.path, skip.other),))
    yield Problem.of(skip, edit, Severity.WARNING if skip.path.endswith(".mdc") else None)


@rule(
    "misplaced-component",
    Severity.ERROR,
    causes=(Cause.SKILL_FLAT_FILE, Cause.SKILL_TOO_DEEP, Cause.WRONG_FOLDER, Cause.RESERVED_NAME),
    docs=_SKILLS,
    fixes=True,
)
def misplaced_component(skip: Skip) -> Iterator[Problem]:
    """A skill loads from `skills/<name>/SKILL.md` only: not from a flat file or a deeper folder.

    In a plugin, `skills/`, `commands/` and `agents/` stand beside `.claude-plugin/`, not inside it.
    A skill in a folder such as `archive/` was put there on purpose, and is advice.

    Bad `.claude/skills/brew.md` (plain skill):
    Good `.claude/skills/brew/SKILL.md` (plain skill):
    """
    if not skip.other:
        yield Problem.of(skip, severity=Severity.INFO if skip.cause is Cause.SKILL_TOO_DEEP else None)
        return
    move = Move(skip.path, skip.other)
    if os.path.basename(skip.path) == SKILL_FILE and skip.cause is not Cause.SKILL_FLAT_FILE:
        move = Move(os.path.dirname(skip.path), os.path.dirname(skip.other))
    yield Problem.of(skip, Edit("Move it to where the client looks", (move,)))


@rule("component-inside-skill", Severity.WARNING, docs="plugins-reference#plugin-directory-structure")
def component_inside_skill(skill: Skill, context: Context) -> Iterator[Problem]:
    """Agents, commands and hooks inside a skill's folder are never registered.

    Files that the skill's own text mentions are taken as reference documents, and left alone.

    Both `.claude/skills/brew/SKILL.md` (plain skill):
    Bad `.claude/skills/brew/agents/taster.md` (plain agent):
    Good `.claude/agents/taster.md` (plain agent):
    """
    folder = os.path.dirname(skill.path)
    entries = context.files.entries(folder)
    is_plugin = ".claude-plugin" in entries or folder == skill.origin.root
    if os.path.basename(skill.path) != SKILL_FILE or is_plugin:
        return
    registered = {item.path for item in context.inventory.definitions} if entries.keys() & _INSIDE else ()
    for name in sorted(entries.keys() & _INSIDE):
        if f"{name}/" in skill.document.source.text:
            continue
        paths = (path for path in context.files.walk(os.path.join(folder, name)) if path not in registered)
        if path := next((path for path in paths if _is_component(path, context)), None):
            text = (
                f"The client doesn't look for {name} inside a skill's folder, "
                "so those here are never registered."
            )
            where = f"the plugin's own `{name}/`" if skill.origin.plugin else _INSIDE[name]
            yield Problem(Place(path), text, f"Move them to {where}.")


_INSIDE = {
    "agents": "`.claude/agents/`",
    "commands": "`.claude/commands/`",
    "hooks": "the skill's `hooks` field",
}


def _is_component(path: str, context: Context) -> bool:
    if not path.endswith(".md"):
        return os.path.basename(path) == "hooks.json"
    return "description" in getattr(context.reader.markdown(path, ""), "fields", ())
