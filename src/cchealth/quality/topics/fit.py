"""Suitability: focus, name, kind, and whether the declarations match the body."""

import re

from cchealth.analysis.text import is_english, is_substantive, words
from cchealth.quality.answers import PASSED, UNWEIGHED, Answer, fail, warn
from cchealth.quality.reading import PURPOSE_TERMS, VAGUE_TERMS, ComponentReading
from cchealth.quality.similarity import stem
from cchealth.quality.topics.topic import topic
from cchealth.syntax.permission_rules import split_rule
from cchealth.syntax.scalars import as_boolean, as_strings, as_tools
from cchealth.syntax.wording import named

_CATCH_ALL = re.compile(
    r"all-in-one|swiss.army|catch-all|(?:does|do|handles?|helps? with|for) (?:everything|anything)(?:[.,]|$)"
    r"|(?:any|all|every) (?:kinds? of )?tasks?(?:[.,]|$)|(?:various|miscellaneous) (?:tasks|things|utilit)"
)
_CATCH_ALL_HINTS = ("all-", "-all", "army", "thing", "task", "utilit")
_NO_NAME = frozenset({"my", "new", "skill", "agent", "command", "cmd", "the"})
_ON_EVENT = re.compile(
    r"(?:^|automatically |runs? |fires? )(?:on|after|before) (?:every|each) "
    r"(?:file |tool )?(?:save|edit|write|call|use|prompt|commit)"
    r"|automatically [\w ]{1,40} (?:on|after|before) (?:every|each) (?:file |tool )?(?:save|edit|write|call)"
)
_AUTONOMOUS = re.compile(r"you are an? (?:fully )?autonomous|^(?:an? )?autonomous (?:sub-?)?agent")
_KNOWLEDGE = re.compile(
    r"(?:an? |the )?(?:\w+ ){0,2}(?:reference|style guide|cheat ?sheet|glossary|conventions) (?:for|of|on)\b"
)
_TOOL_USE = re.compile(
    r"[Uu]s(?:e|ing) (?:the )?[`*]*(Bash|Write|Edit|Read|Grep|Glob|WebFetch|WebSearch)[`*]* tool"
)
_NEGATION = re.compile(r"\b(?:not|never|no|without|avoid)\b|n't")
_USAGE = re.compile(r"usage|argument|syntax|input|param")
_SAME_START = 4


@topic("focus", "Give it one job, and name that job in `description`.")
def focus(reading: ComponentReading) -> Answer:
    """It has one focused purpose."""
    if any(map(reading.description.__contains__, _CATCH_ALL_HINTS)) and _CATCH_ALL.search(
        reading.description
    ):
        return fail("The description claims any task.")
    if len(reading.own_terms) >= PURPOSE_TERMS or (
        reading.component.kind == "command" and len(reading.terms) > 1
    ):
        return PASSED
    if reading.own_terms and len(reading.terms | reading.opening_terms) >= 2 * PURPOSE_TERMS:
        return warn("The description is too thin to mark out one job.")
    return fail("The description marks out no job.")


@topic("naming", "Name it after what it does.")
def naming(reading: ComponentReading) -> Answer:
    """Its name reflects its purpose."""
    parts = words(reading.short_name)
    if all(part in _NO_NAME or stem(part) in VAGUE_TERMS for part in parts):
        return fail("The name could be that of anything.")
    starts = [part[:_SAME_START] for part in parts if part not in _NO_NAME]
    if any(start in reading.description for start in starts) or any(
        start in reading.page.wording for start in starts
    ):
        return PASSED
    if not is_english(reading.description) or not reading.short_name.isascii():
        return UNWEIGHED
    # Initials, such as `cp` for "commit and push".
    if "".join(parts) in "".join(word[0] for word in words(reading.description) if stem(word)):
        return PASSED
    return warn("No word of the name comes up in the description or the text.")


@topic("kind", "Make it the kind that fits its job.")
def kind(reading: ComponentReading) -> Answer:
    """It is the right kind: a skill for knowledge or guidance, an agent for autonomous multi-step work, a
    command or manual-only skill for what a user calls with arguments, a hook for reacting to events.
    """
    own, fields = reading.component.kind, reading.document.fields
    if ("every " in reading.description or "each " in reading.description) and _ON_EVENT.search(
        reading.description
    ):
        cure = "Make it a hook, which the client runs every time."
        return warn(f"It is meant to react to an event, which no {own} is sure to do.", cure, "hook")
    if own == "agent" and "$ARGUMENTS" in reading.body:
        cure = "Make it a command, or say what the caller's prompt will hold."
        return fail("It expects `$ARGUMENTS`, which an agent never gets.", cure, "command")
    if own != "skill" and _KNOWLEDGE.match(reading.description) and not reading.page.steps(2):
        cure = "Make it a skill, so that it informs the work in hand."
        return warn("It holds knowledge, not a task.", cure, "skill")
    opening = f"{reading.description}\n{reading.body[:400]}"
    is_inline = own != "agent" and fields.get("context") != "fork"
    if is_inline and ("utonomous" in opening and _AUTONOMOUS.search(opening.lower())):
        cure = "Make it an agent, or set `context: fork`."
        return warn("It is written for autonomous work, yet runs in the conversation.", cure, "agent")
    hidden = as_boolean(fields.get("user-invocable")) is False
    if own == "skill" and hidden and fields.get("argument-hint"):
        cure = "Remove `user-invocable: false`."
        return warn("It asks a user for arguments, yet no user can call it.", cure, "command")
    return PASSED


@topic("documentation", "Make the frontmatter and the body agree.")
def documentation(reading: ComponentReading) -> Answer:
    """What it declares (description, arguments, tools) matches what its body does."""
    if not is_substantive(reading.body, 10):
        return fail("The body does nothing of what is declared.", "Write the instructions.")
    return _agent_tools(reading) if reading.component.kind == "agent" else _arguments(reading)


def _agent_tools(reading: ComponentReading) -> Answer:
    fields = reading.document.fields
    granted = {split_rule(tool).tool for tool in as_tools(fields.get("tools"))}
    denied = set(as_tools(fields.get("disallowedTools")))
    limited = granted and "*" not in granted
    uses = _TOOL_USE.finditer(reading.body) if (limited or denied) and " tool" in reading.body else ()
    used = {
        use[1]
        for use in uses
        if not _NEGATION.search(reading.body[max(0, use.start() - 20) : use.start()].lower())
    }
    if lacking := sorted(tool for tool in used if tool in denied or (limited and tool not in granted)):
        names = named(lacking)
        return fail(f"The body uses {names}, which the agent isn't given.", "Grant it in `tools`.")
    can_edit = not denied & {"Write", "Edit"} and (not limited or granted & {"Write", "Edit"})
    if can_edit and reading.description.startswith(("read-only", "a read-only")):
        cure = "List its `tools`, without `Write` and `Edit`."
        return warn("It is described as read-only, but may change files.", cure)
    return PASSED


def _arguments(reading: ComponentReading) -> Answer:
    fields = reading.document.fields
    names = [name for value in as_strings(fields.get("arguments")) for name in value.split()]
    if names and "$ARGUMENTS" not in reading.body and any(f"${name}" not in reading.body for name in names):
        cure = "Use each as `$name` in the body, or take it out of `arguments`."
        return warn("It declares an argument that the body never uses.", cure)
    declared = (
        names or fields.get("argument-hint") or f"/{reading.short_name} " in reading.document.source.text
    )
    if not declared and reading.page.uses_arguments and not any(reading.page.filled_sections(_USAGE, 5)):
        return warn("The body takes arguments that nothing declares.", "Add `argument-hint`.")
    return PASSED
