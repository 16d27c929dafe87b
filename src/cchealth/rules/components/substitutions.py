"""What the client replaces or runs in a body before the model sees it, and what it doesn't."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from cchealth.analysis import illustration
from cchealth.analysis.context import Context
from cchealth.analysis.starts import INLINE_COMMAND
from cchealth.changes.edit import Edit, Replace
from cchealth.client.constants import PLUGIN_DATA, PLUGIN_ROOT, PROJECT_DIR
from cchealth.client.shapes import one_of
from cchealth.loader.skills import SKILL_FILE
from cchealth.model.components import Agent, Scope, Skill
from cchealth.rules.findings import Problem, Severity
from cchealth.rules.plugins.parts import declared_options, is_named_by_manifest
from cchealth.rules.registry import rule
from cchealth.syntax.frontmatter import Document
from cchealth.syntax.markdown import Fence
from cchealth.syntax.source import Span
from cchealth.syntax.wording import counted

_HINTED_ARGUMENT = r"<[^>]*>|\[[^\]]*\]|\S+"
_DOCS = "skills#available-string-substitutions"

# As recorded: `$1k`, `$1.50`, `$1,000`, `$01` and `\$1` stay, and so does `awk '{print $1}'`.
_POSITION = re.compile(r"\$(?<![^\\]\\\$)([0-9])(?![A-Za-z0-9_]|\.[0-9]|,[0-9]{3})")
_PLAIN_AWK = r"awk(?: +-\S+(?: +['\"][^'\"]{1,3}['\"])?)* +'\{ *print[^{}']*\0[^{}']*\}'"
_OTHER_PROGRAM = (
    r"\b(?:[gm]?awk|perl)\b[^|']*'[^']*\0|\.replace(?:All)?\(.*\0|\b(?:WHERE|VALUES)\b.*\0|\w\(\) ?\{[^}]*\0"
)
_AMOUNT = r"\$\d+(?:[.,]\d|\d|[KMBk]\b)"
_SAME_SENTENCE = r"(?:(?!\. ).){0,30}"
_PRICE = (
    r"\0(?:/(?:mo|month|yr|year|day|hr|hour|user|seat|\d|[KMG]B?\b)|[-\u2013]\$?\d+[KMBk]|\u2013\d"
    r"| (?:[KMB]\b|per |[mb]illion))"
    r"|(?:\b(?:[Cc]osts?|[Pp]riced?|COGS|[Ss]pend|[Ff]ee)\b(?: is| of| at| =|:)? -?)\0"
    rf"|\0{_SAME_SENTENCE}{_AMOUNT}|{_AMOUNT}{_SAME_SENTENCE}\0"
)
_OWN_ARGUMENTS = r"(?m)^\s*(?:#!/|(?:function )?[\w-]+ ?\(\) ?\{|function [\w-]+ ?\{)"
_PROGRAM_FENCES = one_of(
    "sql js javascript jsx ts typescript tsx python py go rust ruby perl php java nginx html awk csharp "
    "kotlin swift"
)
_FEW_ARGUMENTS, _MANY_ARGUMENTS = 3, 5
_MOST_EXAMINED = 500
_FUNCTION_CHARACTERS = 2000

_INLINE_COMMAND = re.compile(INLINE_COMMAND)
_FENCED_COMMAND = re.compile(r"```!")
_LEAD_CHARACTERS = 300
_ANNOUNCES_EXAMPLE = (
    r"(?i)\b(?:examples?|sample|syntax|for instance|e\.g|(?:can|could|would) (?:write|look))\b"
)
_MARKDOWN_FENCES = ("markdown", "md", "yaml", "mdx")

_VARIABLE = re.compile(r"\$(?:\{(user_config\.\w+|ARGUMENTS|CLAUDE_[A-Z_]+)\}|(ARGUMENTS|CLAUDE_[A-Z_]+)\b)")
_SKILL_DIR = "CLAUDE_SKILL_DIR"
_SESSION_VARIABLES = ("CLAUDE_SESSION_ID", "CLAUDE_EFFORT")
_FOLDERS = (_SKILL_DIR, PLUGIN_ROOT, PLUGIN_DATA, PROJECT_DIR)
_KNOWN = ("ARGUMENTS", *_FOLDERS, *_SESSION_VARIABLES)


@rule("literal-argument", Severity.WARNING, docs=_DOCS, fixes=True)
def literal_argument(skill: Skill) -> Iterator[Problem]:
    r"""A `$1` that belongs to a script, a query or a price is replaced by one of the skill's arguments.

    The client replaces `$0` to `$9`, in code fences too, whenever the call has that many words. It spares
    `\$1`, `$1.50`, `$1,000`, `$1k` and a plain `awk '{print $1}'`. From `$3` up it is only info, or
    from `$5` if the skill takes arguments. The fix escapes each one.

    Bad `skills/brew/SKILL.md` (plain skill):
        Add up the cups with `awk '{sum += $1} END {print sum}' cups.txt`.
    Good `skills/brew/SKILL.md` (plain skill):
        Add up the cups with `awk '{sum += \$1} END {print sum}' cups.txt`.
    """
    literals = [match for match, is_literal in _positions(skill) if is_literal]
    if literals:
        first = min(literals, key=lambda match: match[1])
        needed = int(first[1]) + 1
        text = (
            f"This `{first[0]}` is meant literally, but the client replaces it when the {skill.kind} is "
            f"called with {counted(needed, 'word')} or more."
        )
        if len(literals) > 1:
            text += f" So it does with {counted(len(literals) - 1, 'other')} here."
        steps = tuple(Replace(skill.path, Span(*match.span()), "\\" + match[0]) for match in literals)
        likely = _MANY_ARGUMENTS if _takes_arguments(skill) else _FEW_ARGUMENTS
        severity = None if needed <= likely else Severity.INFO
        place, edit = skill.document.source.place(*first.span()), Edit("Escape the `$`", steps)
        yield Problem(place, text, f"Write `\\{first[0]}`.", edit, severity, variable=first[0])


@rule("argument-numbering", Severity.WARNING, docs=_DOCS)
def argument_numbering(skill: Skill) -> Iterator[Problem]:
    """Arguments count from `$0`, so a body that starts at `$1` gets the second one first.

    It is a warning where `argument-hint` shows that the last number can never be given, and else advice.

    Bad `.claude/commands/brew.md`:
        ---
        argument-hint: <leaf>
        ---
        Brew a pot of $1.
    Good `.claude/commands/brew.md`:
        ---
        argument-hint: <leaf>
        ---
        Brew a pot of $0.
    """
    if not _takes_arguments(skill) or "$ARGUMENTS[0]" in skill.document.source.text:
        return
    meant = [match for match, is_literal in _positions(skill) if not is_literal]
    first = min(meant, key=lambda match: match[1], default=None)
    if first and first[1] == "1" and not skill.document.fields.get("arguments"):
        hint = skill.document.fields.get("argument-hint")
        slots = (
            len(hint) if isinstance(hint, list) else len(re.findall(_HINTED_ARGUMENT, str(hint or "")[:500]))
        )
        is_sure = str(slots) in {match[1] for match in meant}
        text = (
            "Arguments count from `$0`, so `$1` gets the second one, or stays as it is if there is only one."
        )
        place = skill.document.source.place(*first.span())
        yield Problem(place, text, "Lower each number by one.", severity=None if is_sure else Severity.INFO)


def _takes_arguments(skill: Skill) -> bool:
    fields, text = skill.document.fields, skill.document.source.text
    return (
        skill.kind == "command" or "argument-hint" in fields or "arguments" in fields or "$ARGUMENTS" in text
    )


def _positions(skill: Skill) -> Iterator[tuple[re.Match[str], bool]]:
    """Each `$N` that the client would replace, and whether it is meant literally."""
    document = skill.document
    text = document.source.text
    if "$" not in text:
        return
    fences: dict[Fence | None, bool] = {}
    for match in islice(_POSITION.finditer(text, document.body_start), _MOST_EXAMINED):
        line = "\0".join(illustration.around(text, *match.span()))
        if not re.search(_PLAIN_AWK, line):
            if (fence := document.markdown.fence_at(match.start())) not in fences:
                fences[fence] = bool(fence and _has_own_numbers(fence, skill))
            is_own = fences[fence] or (fence and _is_in_function(text[fence.content.start : match.start()]))
            yield match, bool(is_own or re.search(_OTHER_PROGRAM, line) or re.search(_PRICE, line))


def _is_in_function(code_before: str) -> bool:
    edges = re.findall(r"(?m)^(?:(?:function )?[\w-]+ ?\(\) ?(\{)$|\})", code_before[-_FUNCTION_CHARACTERS:])
    return edges[-1:] == ["{"]


def _has_own_numbers(fence: Fence, skill: Skill) -> bool:
    if _shows_component(fence, skill.document):
        # A block with no frontmatter may well show where the skill's own arguments go.
        is_whole = skill.document.source.text.startswith("---", fence.content.start)
        return is_whole or bool(fence.info) or "argument-hint" not in skill.document.fields
    if fence.info.partition(" ")[0].lower() in _PROGRAM_FENCES:
        return not _takes_arguments(skill) or "argument-hint" not in skill.document.fields
    code = skill.document.source.text[slice(*fence.content)]
    return "argument-hint" not in skill.document.fields and re.search(_OWN_ARGUMENTS, code) is not None


def _shows_component(fence: Fence, document: Document) -> bool:
    """Whether a fence holds the text of some other skill or command."""
    if fence.info.lower() not in (*_MARKDOWN_FENCES, ""):
        return False
    has_frontmatter = document.source.text.startswith("---", fence.content.start)
    lead = document.source.text[: fence.content.start][-_LEAD_CHARACTERS:].rstrip().rpartition("\n")[0]
    is_announced = re.search(_ANNOUNCES_EXAMPLE, lead.rstrip().rpartition("\n")[2])
    return has_frontmatter or bool(is_announced) or illustration.teaches_authoring(document.path)


@rule("example-runs", Severity.WARNING, docs="skills#inject-dynamic-context")
def example_runs(skill: Skill) -> Iterator[Problem]:
    """An example of the ``!`command` `` syntax is run each time the skill is called.

    The client runs it wherever `!` starts a line or follows a space: in code fences, in inline code and in
    HTML comments too. If the command fails or isn't allowed, the whole call is aborted. A fence that only
    wraps a command's output is left alone.

    Bad `skills/brew/SKILL.md`:
        ---
        description: Explains recipes
        ---
        A recipe can embed output, as in `` !`date` ``.
    Good `skills/brew/SKILL.md`:
        ---
        description: Explains recipes
        ---
        A recipe can embed output: put `!` before a command in backticks.
    """
    document = skill.document
    if "!" not in document.source.text:
        return
    examples = sorted(
        match.span()
        for pattern in (_INLINE_COMMAND, _FENCED_COMMAND)
        for match in islice(pattern.finditer(document.source.text, document.body_start), _MOST_EXAMINED)
        if _is_example(match, document)
    )
    if examples:
        others = f", like {counted(len(examples) - 1, 'other')} here," if len(examples) > 1 else ""
        text = f"This example{others} is run as a command at each call, and aborts the call if it fails."
        cure = "Move it to a reference file, or leave no space before the `!`."
        yield Problem(document.source.place(*examples[0]), text, cure)


def _is_example(match: re.Match[str], document: Document) -> bool:
    text, start = document.source.text, match.start()
    before, _ = illustration.around(text, start, start)
    if fence := document.markdown.fence_at(start):
        return fence.info[:1] != "!" and _shows_component(fence, document)
    if match.re is _FENCED_COMMAND:
        return text.find("```", match.end()) > 0
    is_commented = text.rfind("<!--", 0, start) > text.rfind("-->", 0, start) and "`<!--" not in text
    return before.rstrip().endswith("``") or is_commented or match[1] in ("cmd", "command", "<command>")


@rule("unreplaced-variable", Severity.WARNING, docs=_DOCS, fixes=True)
def unreplaced_variable(component: Skill | Agent, context: Context) -> Iterator[Problem]:
    """A variable stands where the client never replaces it, so a shell takes it as empty.

    The `CLAUDE_` variables need braces, which the fix adds, and `$ARGUMENTS` must have none.
    `${CLAUDE_SKILL_DIR}` works only in a skill, and the plugin's folders only in a plugin. An agent gets
    no arguments, and outside a plugin no variables at all. Samples of hook configuration are left alone.

    Both `skills/brew/scripts/boil.sh` (executable):
        #!/bin/sh
        echo boiling
    Bad `skills/brew/SKILL.md` (plain skill):
        Run `$CLAUDE_SKILL_DIR/scripts/boil.sh`.
    Good `skills/brew/SKILL.md` (plain skill):
        Run `${CLAUDE_SKILL_DIR}/scripts/boil.sh`.
    """
    document = component.document
    faults: dict[str, list[re.Match[str]]] = {}
    for match in islice(_VARIABLE.finditer(document.source.text, document.body_start), _MOST_EXAMINED):
        name = match[1] or match[2]
        is_misspelt = bool(match[1]) == (name == "ARGUMENTS") and name in _KNOWN
        if (is_misspelt or _works_only(name, component, context)) and _is_relied_on(match, document, context):
            faults.setdefault(match[0], []).append(match)
    for written, matches in faults.items():
        name, place = written.strip("${}"), document.source.place(*matches[0].span())
        # A model knows the project's folder, and an agent's task arrives in the prompt.
        is_harmless = name == PROJECT_DIR and not any(_is_in_command(match, document) for match in matches)
        if where := _works_only(name, component, context):
            text = f"`{written}` is replaced only {where}, so the model gets it as written."
            severity = Severity.INFO if is_harmless or name == "ARGUMENTS" else None
            cure, option = "Remove it, or say where the value comes from.", name.partition(".")[2]
            yield Problem(place, text, cure, severity=severity, variable=written, option=option)
        else:
            right = "$ARGUMENTS" if name == "ARGUMENTS" else f"${{{name}}}"
            steps = tuple(Replace(component.path, Span(*match.span()), right) for match in matches)
            text = f"`{written}` isn't replaced in this spelling, and a shell takes it as empty."
            edit, severity = Edit(f"Write `{right}`", steps), Severity.INFO if is_harmless else None
            yield Problem(place, text, f"Write `{right}`.", edit, severity, variable=written)


def _is_in_command(match: re.Match[str], document: Document) -> bool:
    fence = document.markdown.fence_at(match.start())
    before, _ = illustration.around(document.source.text, *match.span())
    if fence:
        return illustration.is_shell(fence.info) or bool(before.strip(' \t"'))
    return illustration.in_inline_code(before) and not before.rstrip('"').endswith("`")


def _works_only(name: str, component: Skill | Agent, context: Context) -> str | None:
    """Where a variable would work, if not in this component."""
    origin, is_agent = component.origin, isinstance(component, Agent)
    # A loose component may yet be installed as part of a plugin.
    outside_plugin = not origin.plugin and origin.scope is not Scope.STANDALONE
    if name == _SKILL_DIR and os.path.basename(component.path).upper() != SKILL_FILE.upper():
        return f"in a `{SKILL_FILE}`"
    if is_agent and name in ("ARGUMENTS", *_SESSION_VARIABLES):
        return "in skills and commands"
    if is_agent and outside_plugin and name == PROJECT_DIR:
        return "in skills, commands and the agents of plugins"
    option = name.removeprefix("user_config.")
    if outside_plugin and (name in (PLUGIN_ROOT, PLUGIN_DATA) or option != name):
        return None if is_named_by_manifest(component.path, origin.root, context) else "in a plugin"
    # Where the plugin has options, `user-config` checks each name.
    if origin.plugin and option != name and not declared_options(origin.root, context):
        return f"if the plugin's `userConfig` declares `{option}`"
    return None


def _is_relied_on(match: re.Match[str], document: Document, context: Context) -> bool:
    """False where the text only talks about the variable, sets it, or has a fallback for it."""
    text, name = document.source.text, match[1] or match[2]
    before, after = illustration.around(text, *match.span())
    fence = document.markdown.fence_at(match.start())
    if before.endswith(("\\", ":-")) or "||" in after or re.search(r"command\"?:|\[ +-[nzdf] ", before):
        return False
    if (fence and fence.info and not illustration.is_shell(fence.info)) or f"{name}=" in text:
        return False
    if illustration.teaches_authoring(document.path) or illustration.words_show_example(before[-60:]):
        return False
    if name in context.settings_variables:
        return False
    if name in _FOLDERS:
        return after.startswith(("/", '"/')) or before.rstrip('"').endswith("cd ")
    return not (before.endswith("`") and after.startswith("`")) or name == "ARGUMENTS"
