"""Heuristics for suitability: focus, name, kind, and whether the declarations match the body."""

from __future__ import annotations

import re

from cchealth.analysis.text import filled_sections, is_english, is_substantive, steps, words
from cchealth.llm.questions import FAIL, NOT_APPLICABLE, PASS, WARN, Verdict
from cchealth.quality.reading import PURPOSE_TERMS, VAGUE_TERMS, ComponentReading, uses_arguments
from cchealth.quality.similarity import stem
from cchealth.syntax.scalars import as_boolean, as_strings, as_tools
from cchealth.syntax.wording import listed

_PASSED = Verdict(PASS)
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


def focus(text: ComponentReading) -> Verdict:
    if any(map(text.description.__contains__, _CATCH_ALL_HINTS)) and _CATCH_ALL.search(text.description):
        return Verdict(FAIL, "The description claims any task.")
    if len(text.own_terms) >= PURPOSE_TERMS or (text.question.kind == "command" and len(text.terms) > 1):
        return _PASSED
    if text.own_terms and len(text.terms | text.opening_terms) >= 2 * PURPOSE_TERMS:
        return Verdict(WARN, "The description is too thin to mark out one job.")
    return Verdict(FAIL, "The description marks out no job.")


def naming(text: ComponentReading) -> Verdict:
    parts = words(text.short_name)
    if all(part in _NO_NAME or stem(part) in VAGUE_TERMS for part in parts):
        return Verdict(FAIL, "The name could be that of anything.")
    starts = [part[:_SAME_START] for part in parts if part not in _NO_NAME]
    if any(start in text.description for start in starts) or any(start in text.prose for start in starts):
        return _PASSED
    if not is_english(text.description) or not text.short_name.isascii():
        return Verdict(NOT_APPLICABLE)
    # Initials, such as `cp` for "commit and push".
    if "".join(parts) in "".join(word[0] for word in words(text.description) if stem(word)):
        return _PASSED
    return Verdict(WARN, "No word of the name comes up in the description or the text.")


def kind(text: ComponentReading) -> Verdict:
    own, fields = text.question.kind, text.document.fields
    if ("every " in text.description or "each " in text.description) and _ON_EVENT.search(text.description):
        cure = "Make it a hook, which the client runs every time."
        return Verdict(WARN, f"It is meant to react to an event, which no {own} is sure to do.", cure, "hook")
    if own == "agent" and "$ARGUMENTS" in text.body:
        cure = "Make it a command, or say what the caller's prompt will hold."
        return Verdict(FAIL, "It expects `$ARGUMENTS`, which an agent never gets.", cure, "command")
    if own != "skill" and _KNOWLEDGE.match(text.description) and not steps(text.markdown, 2):
        cure = "Make it a skill, so that it informs the work in hand."
        return Verdict(WARN, "It holds knowledge, not a task.", cure, "skill")
    opening = f"{text.description}\n{text.body[:400]}"
    is_inline = own != "agent" and fields.get("context") != "fork"
    if is_inline and ("utonomous" in opening and _AUTONOMOUS.search(opening.lower())):
        cure = "Make it an agent, or set `context: fork`."
        return Verdict(
            WARN, "It is written for autonomous work, yet runs in the conversation.", cure, "agent"
        )
    hidden = as_boolean(fields.get("user-invocable")) is False
    if own == "skill" and hidden and fields.get("argument-hint"):
        cure = "Remove `user-invocable: false`."
        return Verdict(WARN, "It asks a user for arguments, yet no user can call it.", cure, "command")
    return _PASSED


def documentation(text: ComponentReading) -> Verdict:
    if not is_substantive(text.body, 10):
        return Verdict(FAIL, "The body does nothing of what is declared.", "Write the instructions.")
    return _agent_tools(text) if text.question.kind == "agent" else _arguments(text)


def _agent_tools(text: ComponentReading) -> Verdict:
    fields = text.document.fields
    granted = {tool.partition("(")[0] for tool in as_tools(fields.get("tools"))}
    denied = set(as_tools(fields.get("disallowedTools")))
    limited = granted and "*" not in granted
    uses = _TOOL_USE.finditer(text.body) if (limited or denied) and " tool" in text.body else ()
    used = {
        use[1]
        for use in uses
        if not _NEGATION.search(text.body[max(0, use.start() - 20) : use.start()].lower())
    }
    if lacking := sorted(tool for tool in used if tool in denied or (limited and tool not in granted)):
        names = listed(f"`{tool}`" for tool in lacking)
        return Verdict(FAIL, f"The body uses {names}, which the agent isn't given.", "Grant it in `tools`.")
    can_edit = not denied & {"Write", "Edit"} and (not limited or granted & {"Write", "Edit"})
    if can_edit and text.description.startswith(("read-only", "a read-only")):
        cure = "List its `tools`, without `Write` and `Edit`."
        return Verdict(WARN, "It is described as read-only, but may change files.", cure)
    return _PASSED


def _arguments(text: ComponentReading) -> Verdict:
    fields = text.document.fields
    names = [name for value in as_strings(fields.get("arguments")) for name in value.split()]
    if names and "$ARGUMENTS" not in text.body and any(f"${name}" not in text.body for name in names):
        cure = "Use each as `$name` in the body, or take it out of `arguments`."
        return Verdict(WARN, "It declares an argument that the body never uses.", cure)
    declared = names or fields.get("argument-hint") or f"/{text.short_name} " in text.document.source.text
    if not declared and uses_arguments(text.document) and not any(filled_sections(text.markdown, _USAGE, 5)):
        return Verdict(WARN, "The body takes arguments that nothing declares.", "Add `argument-hint`.")
    return _PASSED
