"""Frontmatter that the client loses, cuts short or has to repair."""

import re
from collections.abc import Iterator

from cchealth.analysis.context import Context
from cchealth.changes.edit import Edit, Replace
from cchealth.changes.frontmatter_edits import value_span
from cchealth.changes.yaml_repair import quote_values
from cchealth.model.components import Agent, HookConfig, Skill
from cchealth.model.instructions import Instruction
from cchealth.model.plugins import Marketplace, Plugin
from cchealth.model.settings import SettingsFile
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Document, Reading, quoted
from cchealth.syntax.source import Place, Span, spelled
from cchealth.syntax.wording import named

_FIELD = r"(?:name|description|paths|argument-hint|allowed-tools|model|tools):"
_LATE_OPENING = re.compile(
    rf"(?:^|\n)[ \t]*(?:---+|—+)(?:yaml)?[ \t]*[\r\n]\s*+(?:#.*+\s*+)*+(?:[\w-]++:.*+\s*+)*?{_FIELD}"
)
_TOP_KEY = re.compile(r"^([\w-]+):", re.M)
_PROSE_FIELDS = ("description", "when_to_use", "argument-hint")
_DIALOGUE = ("user", "assistant")
_HEAD_CHARACTERS = 400


def is_misread(document: Document) -> bool:
    """Whether another rule already explains why fields are missing."""
    return (
        document.reading is Reading.LOST
        or document.source.is_garbled
        or _closes_inside_line(document)
        or _unseen_opening(document) is not None
    )


@rule("frontmatter-lost", Severity.ERROR, fixes=True)
def frontmatter_lost(subject: Skill | Agent | Instruction, context: Context) -> Iterator[Problem]:
    """When the client can't read the frontmatter, it drops every field and says nothing.

    That happens on YAML that quoting one-line values can't repair, on anything before the first
    `---`, and without a closing `---`. `disable-model-invocation` and `tools` go too.

    Bad `skills/brew/SKILL.md`:
        ---
        description: Brews tea.
          Example: a cold day
        disable-model-invocation: true
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        description: "Brews tea.
          Example: a cold day"
        disable-model-invocation: true
        ---
        Boil the water.
    """
    document = subject.document
    is_rule = isinstance(subject, Instruction)
    if is_rule and (subject.kind != "rule" or "paths:" not in document.source.text[:_HEAD_CHARACTERS]):
        return
    severity = Severity.WARNING if is_rule else None
    if document.error and document.error.over_limit:
        return
    if document.reading is Reading.LOST and document.error and not _closes_inside_line(document):
        text = f"Line {document.error_place.line} has {document.error.problem}, so {_loss(subject)}."
        cure = "Put the whole value in quotes, and indent its later lines."
        if ":\xa0" in document.source.text[: document.header.end]:
            cure = "A no-break space follows a colon here: replace it with an ordinary space."
        edit = quote_values(document, context.client)
        yield Problem(document.error_place, text, cure, edit, severity, fields=_keys(subject))
    elif opening := _unseen_opening(document):
        before = (
            document.source.text[: opening.start()] + opening[0][: len(opening[0]) - len(opening[0].lstrip())]
        )
        problem, cure, edit = "Text stands before the opening `---`", "Make `---` the very first line.", None
        if "\r" in document.source.text and "\n" not in document.source.text:
            problem, cure = "Its lines end in a lone carriage return", "Save it with LF or CRLF line ends."
        elif not before:
            problem = "The frontmatter is not between two `---` lines"
            cure = "Put `---` on a line before and after the fields."
        elif not before.strip():
            problem = "Blank space stands before the opening `---`"
            edit = Edit("Remove the blank start", (Replace(document.path, Span(0, len(before)), ""),))
        text = f"{problem}, so {_loss(subject)}."
        yield Problem(Place(document.path), text, cure, edit, severity, fields=_keys(subject))


def _unseen_opening(document: Document) -> re.Match[str] | None:
    if document.reading is not Reading.ABSENT:
        return None
    head = document.source.text[:_HEAD_CHARACTERS]
    opening = _LATE_OPENING.search(head)
    return opening if opening and not re.search("```|~~~", head[: opening.start()]) else None


def _loss(subject: Skill | Agent | Instruction) -> str:
    if isinstance(subject, Instruction):
        return "`paths` is lost and this rule always loads"
    if isinstance(subject, Agent):
        return (
            "every field is lost and the agent gets every tool"
            if subject.origin.plugin
            else "this agent doesn't load"
        )
    keys = named(_keys(subject))
    outcome = (
        f"never hears of this {subject.kind}"
        if subject.origin.plugin
        else "gets the body's first line as its description"
    )
    return f"every field is lost{f' ({keys})' if keys else ''} and the model {outcome}"


def _keys(subject: Skill | Agent | Instruction) -> tuple[str, ...]:
    header = subject.document.source.text[: subject.document.header.end or _HEAD_CHARACTERS]
    return tuple(dict.fromkeys(_TOP_KEY.findall(header))) if isinstance(subject, Skill) else ()


def _closes_inside_line(document: Document) -> bool:
    return document.reading is not Reading.ABSENT and document.source.text[document.header.end - 1] != "\n"


@rule("frontmatter-cut", Severity.WARNING, fixes=True)
def frontmatter_cut(subject: Skill | Agent, context: Context) -> Iterator[Problem]:
    """Part of a value never arrives: ` #` starts a comment, and `---` ends the frontmatter anywhere.

    An example dialogue without an indent also ends a description, at its first `user:` line.

    Bad `skills/brew/SKILL.md`:
        ---
        description: Brews tea for the #kitchen channel
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        description: "Brews tea for the #kitchen channel"
        ---
        Boil the water.
    """
    document, source = subject.document, subject.document.source
    if _closes_inside_line(document):
        place = source.place(document.header.end, document.header.end + 3)
        is_lost = document.reading is Reading.LOST
        outcome = _loss(subject) if is_lost else "all that follows is taken as the body"
        text = f"The client ends the frontmatter at this `---`, so {outcome}."
        cure = "Write something else here, and close the frontmatter with `---` at the start of a line."
        # An indented or trailing `---` with no other after it is only an untidy closing line.
        if (
            is_lost
            or source.text[document.header.end + 3 : source.line_span(place.line).end].strip("- \t")
            or _field_follows(document)
        ):
            severity, lost = (Severity.ERROR, _keys(subject)) if is_lost else (None, ())
            yield Problem(place, text, cure, severity=severity, fields=lost)
    if spilled := next((key for key in document.fields if key in _DIALOGUE), None):
        text = (
            f"A line that starts with `{spilled}:` is a field of its own, so the description ends above it."
        )
        cure = "Put the whole description in quotes, and indent its later lines."
        yield Problem(
            document.key_place(spilled), text, cure, quote_values(document, context.client), field=spilled
        )
    if source.text.find("#", *document.header) >= 0:
        yield from _cut_by_comments(document)


def _cut_by_comments(document: Document) -> Iterator[Problem]:
    source = document.source
    for key in filter(document.fields.__contains__, _PROSE_FIELDS):
        span = value_span(document, key)
        written = source.text[span.start : span.end].partition("\n")[0].rstrip()
        comment = re.search(r"(?:^|[ \t])#", written)
        is_cut = (
            comment
            and written[:1] not in "'\"|>["
            and "#" + written[comment.end() :] not in str(document.fields[key])
        )
        if comment and is_cut and "cchealth" not in written[comment.end() :]:
            step = Replace(document.path, Span(span.start, span.start + len(written)), quoted(written))
            text = f"YAML takes ` #` as the start of a comment, so the rest of `{key}` is lost."
            place = source.place(span.start + comment.end() - 1, step.span.end)
            edit = Edit("Quote the value", (step,))
            yield Problem(place, text, "Put the value in quotes.", edit, field=key)


def _field_follows(document: Document) -> bool:
    """Whether the author's own closing line is still to come, before any heading."""
    rest = document.source.text[document.header.end + 3 : document.header.end + 4000]
    closing = rest.find("\n---")
    return closing >= 0 and "\n#" not in rest[:closing]


@rule("frontmatter-repaired", Severity.WARNING, fixes=True)
def frontmatter_repaired(subject: Skill | Agent, context: Context) -> Iterator[Problem]:
    """The frontmatter is not valid YAML. Claude Code repairs it, and strict readers reject it.

    That matters for skills, which other hosts and claude.ai read too. For agents, commands and
    `argument-hint`, which only Claude Code reads, this is advice.

    Bad `skills/brew/SKILL.md`:
        ---
        description: Use when: someone asks for tea
        ---
        Boil the water.
    Good `skills/brew/SKILL.md`:
        ---
        description: "Use when: someone asks for tea"
        ---
        Boil the water.
    """
    document = subject.document
    if document.reading is Reading.REPAIRED and document.error and not _closes_inside_line(document):
        place = document.error_place
        travels = subject.kind == "skill" and not document.source.line(place.line).startswith("argument-hint")
        text = (
            f"Line {place.line} has {document.error.problem}. Claude Code repairs that, "
            "but a strict YAML reader rejects the file."
        )
        cure = "Put the value in quotes, and indent with spaces."
        yield Problem(
            place, text, cure, quote_values(document, context.client), None if travels else Severity.INFO
        )


@rule("duplicate-key", Severity.WARNING)
def duplicate_key(
    subject: Skill | Agent | SettingsFile | HookConfig | Plugin | Marketplace,
) -> Iterator[Problem]:
    """When a key stands twice in frontmatter or JSON, the last one wins and the first is lost.

    Bad `.claude/settings.json`:
        {"permissions": {"deny": ["Read(.env)"], "deny": ["Bash(rm *)"]}}
    Good `.claude/settings.json`:
        {"permissions": {"deny": ["Read(.env)", "Bash(rm *)"]}}
    """
    document = subject.manifest if isinstance(subject, Plugin) else subject.document
    if document:
        for key, line in (pair for pair in document.repeated_keys if pair[0][0] not in _DIALOGUE):
            text = f"`{spelled(key)}` is given twice, so its value in line {line} is lost."
            yield Problem(document.key_place(*key), text, "Merge the two.", key=key)
