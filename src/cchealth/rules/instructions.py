"""CLAUDE.md files, their imports, and rules."""

import os
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.files.gitignore import is_ignored
from cchealth.files.system import relative
from cchealth.model.instructions import Instruction
from cchealth.model.skips import Cause, Skip
from cchealth.rules.components.keys import renamed
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.scalars import as_globs
from cchealth.syntax.source import Place

_IMPORTS = "memory#import-additional-files"
_DOCUMENT_ENDINGS = (".md", ".mdc", ".mdx", ".txt", ".rst")
_OTHER_HOSTS_KEYS = ("globs", "glob", "applyTo", "path", "Paths")
_SHORTEST_REPEAT = 200


@rule(
    "import-not-loaded",
    Severity.WARNING,
    causes=(Cause.IMPORT_MISSING, Cause.IMPORT_TOO_DEEP, Cause.IMPORT_EXTERNAL),
    docs=_IMPORTS,
)
def import_not_loaded(skip: Skip, context: Context) -> Iterator[Problem]:
    """An `@path` import leads nowhere, or is more than four hops from the first file.

    A mention such as `@scope/package` or a private `.local` file may be meant so, and is advice.

    Both `docs/style.md`:
        Write plainly.
    Bad `CLAUDE.md`:
        Follow @style.md
    Good `CLAUDE.md`:
        Follow @docs/style.md
    """
    name = os.path.basename(skip.other).lower()
    is_private = ".local" in name or is_ignored(
        context.files, skip.other, context.files.boundary or skip.other
    )
    is_meant = name.endswith(_DOCUMENT_ENDINGS) and not is_private
    is_fault = skip.cause is Cause.IMPORT_TOO_DEEP or (skip.cause is Cause.IMPORT_MISSING and is_meant)
    yield Problem.of(skip, severity=None if is_fault else Severity.INFO)


@rule("rule-scope-key", Severity.WARNING, docs="memory#path-specific-rules", fixes=True)
def rule_scope_key(file: Instruction) -> Iterator[Problem]:
    """A rule is limited by `paths`. With another host's key, such as `globs`, it loads in every session.

    So it does with an empty `paths` or with `alwaysApply: false`, which is advice.

    Bad `.claude/rules/python.md`:
        ---
        globs: "src/**/*.py"
        ---
        Annotate every function.
    Good `.claude/rules/python.md`:
        ---
        paths: "src/**/*.py"
        ---
        Annotate every function.
    """
    document, fields = file.document, file.document.fields
    if file.kind != "rule" or file.paths or fields.get("alwaysApply") is True:
        return
    if not as_globs(fields.get("paths")) and not any(as_globs(fields.get(key)) for key in _OTHER_HOSTS_KEYS):
        yield from _never_limited(document)
    if "paths" in fields:
        return
    for key in _OTHER_HOSTS_KEYS:
        if as_globs(fields.get(key)):
            text = f"The client doesn't read `{key}`, so this rule loads in every session."
            edit = renamed(document, (key,), "paths")
            yield Problem(document.key_place(key), text, "Write `paths`.", edit, field=key)


@rule("instructions-denied", Severity.WARNING, causes=(Cause.READ_DENIED,))
def instructions_denied(skip: Skip) -> Iterator[Problem]:
    """A `Read` deny rule also keeps a project's CLAUDE.md, rules and imports from loading.

    Both `.claude/rules/tea.md`:
        Never boil green tea.
    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["Read(./.claude/**)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Read(./.claude/settings.json)"]}}
    """
    yield Problem.of(skip)


def _never_limited(document: Document) -> Iterator[Problem]:
    if key := next((key for key in ("paths", "alwaysApply") if key in document.fields), None):
        cause = "`paths` is empty" if key == "paths" else "The client doesn't read `alwaysApply`"
        cure = "List its files in `paths`, or make it a skill if it should load only when needed."
        text = f"{cause}, so this rule loads in every session."
        yield Problem(document.key_place(key), text, cure, severity=Severity.INFO, field=key)


@rule("agents-md-hidden", Severity.INFO, causes=(Cause.AGENTS_MD_HIDDEN,), docs="memory#agentsmd")
def agents_md_hidden(skip: Skip, context: Context) -> Iterator[Problem]:
    """`AGENTS.md` loads only where there is no `CLAUDE.md`.

    It is a warning when only a private `CLAUDE.local.md` hides it.

    Both `AGENTS.md`:
        Run the tests before each commit.
    Bad `CLAUDE.md`:
        Answer briefly.
    Good `CLAUDE.md`:
        @AGENTS.md
    """
    shared = (item for item in context.inventory.instructions if os.path.basename(item.path) == "CLAUDE.md")
    by_accident = skip.other.endswith(".local.md") and not any(
        item.reach.startswith(("project", "ancestor")) for item in shared
    )
    yield Problem.of(skip, severity=Severity.WARNING if by_accident else None)


@rule("loaded-twice", Severity.WARNING, docs="memory#how-claude-md-files-load")
def loaded_twice(file: Instruction, context: Context) -> Iterator[Problem]:
    """Two files that both load at the start have the same text, so every request pays for it twice.

    Both `CLAUDE.md` (repeated 8 times):
        Run the tests before each commit.
    Bad `.claude/CLAUDE.md` (repeated 8 times):
        Run the tests before each commit.
    Good `.claude/CLAUDE.md`:
        Answer briefly.
    """
    if not file.at_start or len(file.text) < _SHORTEST_REPEAT:
        return
    firsts = context.once("first file of each text", dict[str, str])
    if (first := firsts.setdefault(" ".join(file.text.split()), file.path)) != file.path:
        shown = relative(first, os.path.dirname(file.path))
        text = f"`{shown}` has the same text and loads too, so every request carries it twice."
        yield Problem(Place(file.path), text, "Remove one, or make it a link to the other.", file=shown)
