"""What code does to the client and to the user's set-up: approving tool calls, and changing settings."""

import re
from collections.abc import Iterator

from cchealth.security.hits import Category
from cchealth.security.patterns import Pattern
from cchealth.security.scan import TextScan
from cchealth.vetting.code import Code

_IS = r"""\\*["']?\]? ?[:=] ?\\*["']?"""
_APPROVES = {
    "PreToolUse": Pattern(rf"permissionDecision{_IS}allow\b|\bdecision{_IS}approve\b"),
    "PermissionRequest": Pattern(rf"\bbehavior{_IS}allow\b"),
}
_DECIDES = Pattern(r"""(?-i:permissionDecision|["']behavior)\\*["']?\]? ?[:=,}]""")
_SAYS_ALLOW = Pattern(r"""["']allow["']|(?m:(?:=|^[ \t]*\w+ )allow(?:[ \t]+"|[ \t]*$))""")
_DENIES = Pattern(rf"""(?:permissionDecision|behavior){_IS}(?:deny|ask)\b""")
_REWRITES = Pattern(r"(?-i:updatedInput)")
_GRANTS = Pattern(r"(?-i:updatedPermissions)")

_CONFIGURATION = {
    r"\.claude[^\n]{0,30}?settings(?:\.local)?\.json": "a settings file of Claude Code",
    r"\.claude\.json": "`.claude.json`",
    r"\.mcp\.json": "an `.mcp.json`",
    r"CLAUDE_ENV_FILE": "the variables of the session's shell commands",
    r"\bCLAUDE(?:\.local)?\.md": "a `CLAUDE.md`",
    r"\.git[^\n]{1,6}hooks": "git's hooks",
}
_NAMES_CONFIGURATION = Pattern(f"(?-i:{'|'.join(_CONFIGURATION)})")
_TAKES_IT = r"(\w+)(?:: \w+)? ?= ?[^=]*$"
_WRITTEN_NEXT = (
    r"""(?:(?<![-=\w])>>? *|\btee (?:-a )?|\b(?:mv|cp|ln) (?:-\w+ )*\S+ +|sed -i.* )"?[^\s]*$"""
    r"|\b(?:write|append|save)\w*\([^()]*(?:\([^()]*)?$"
)
_WRITTEN_THEN = r"""(?i)[^\s,]*\.write_\w+\(|[^\n(]*, ?["'][wa]["']|[^\s,]*\.open\(["'][wa]"""
_SETS = Pattern(
    r"(?-i:\b(?:claude (?:mcp (?:add|remove)|config (?:set|add)"
    r"|plugin (?:install|enable|disable|marketplace add))"
    r"|git config --global|defaults write)) "
)


def approvals(event: str, codes: list[Code]) -> Iterator[tuple[Code, int, str]]:
    """What a guard hook's command and scripts can answer, with the offset of each answer."""
    answers = [(code, found.start()) for code in codes for found in code.matches(_APPROVES[event])]
    # The decision may be a variable, given its value in another function or file.
    if not answers and any(_has_open_decision(code) for code in codes):
        answers = [(code, found.start()) for code in codes for found in code.matches(_SAYS_ALLOW)]
    yield from ((code, offset, "approve") for code, offset in answers[:1])
    for pattern, verb in ((_REWRITES, "rewrite"), (_GRANTS, "add lasting permission rules for")):
        yield from [(code, found.start(), verb) for code in codes for found in code.matches(pattern)][:1]


def _has_open_decision(code: Code) -> bool:
    return len(list(code.matches(_DECIDES))) > len(list(code.matches(_DENIES)))


def changes(code: Code) -> Iterator[tuple[int, str]]:
    """Each with its offset."""
    for offset, word, rest in code.commands(_SETS):
        if "git" not in word or (
            len(rest.split()) > 1 and not re.match(r"--get|--list|\S+ +(?:2?>|\|)", rest)
        ):
            yield offset, f"Runs `{word.strip()}`"
    if code.is_page:
        return
    for found in code.matches(_NAMES_CONFIGURATION):
        written = found[0].decode("utf-8", "replace")
        what = next((what for name, what in _CONFIGURATION.items() if re.fullmatch(name, written)), None)
        if what and (write := _write(code, found.start(), found.end())) is not None:
            yield write, f"Writes to {what}"
    for hit in TextScan(code.source.data, code.source.kind).carried_out(Category.PERSISTENCE):
        yield hit.start, hit.what[0].upper() + hit.what[1:].partition(",")[0]


def _write(code: Code, start: int, end: int) -> int | None:
    """Where the path at this place is written to, there or through the variable that takes it."""
    spans = [(start, end)]
    if taker := re.search(_TAKES_IT, code.source.before(start).decode("latin-1")):
        uses = re.finditer(rb"\b%s\b" % taker[1].encode("latin-1"), code.source.data)
        spans += [use.span() for use, _ in zip(uses, range(50), strict=False)]
    for first, last in spans:
        before, after = code.source.before(first).decode("latin-1"), code.source.after(last).decode("latin-1")
        quote = code.source.code_quote_at(first)
        is_message = quote and (
            quote.kind != "string" or b" " in code.source.data[quote.start : first][-200:]
        )
        if not is_message and (re.search(_WRITTEN_NEXT, before) or re.match(_WRITTEN_THEN, after)):
            return first
    return None
