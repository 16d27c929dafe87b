"""The client's `/context` output, in any of its forms, as one value."""

import re
from typing import Literal, NamedTuple

from cchealth.errors import UsageError
from cchealth.files.saved_text import (
    decode_saved_text,
    json_object,
    object_at,
    objects_at,
    read_saved_text,
    text_at,
)


class ContextItem(NamedTuple):
    """One skill, agent, memory file or MCP tool.

    `name` is as the client shows it: a skill goes by its frontmatter `name` when that differs from its
    folder, and the screen form gives paths relative to the project or `~`. `tokens` is None where not
    shown; `< 20` is taken as 10. Only an MCP tool has a `server`.
    """

    name: str
    tokens: int | None
    server: str = ""


class ContextUsage(NamedTuple):
    """What the client measured. Only the `json` form is exact; the others round, as in `6.5k`.

    `categories` holds those shown, of: `system_prompt`, `system_tools`, `system_tools_deferred`,
    `mcp_tools`, `mcp_tools_deferred`, `custom_agents`, `memory_files`, `skills`, `messages`, `free_space`,
    `autocompact_buffer`, and any new one named alike. The screen form leaves out deferred categories, and
    every item unless it came from `/context all`.
    """

    form: Literal["json", "markdown", "screen"]
    model: str | None
    total: int | None
    categories: dict[str, int]
    skills: tuple[ContextItem, ...] = ()
    agents: tuple[ContextItem, ...] = ()
    memory_files: tuple[ContextItem, ...] = ()
    mcp_tools: tuple[ContextItem, ...] = ()
    window: int | None = None


class NoContext(NamedTuple):
    """Why there is no measurement, as a sentence for the report. It never quotes the input."""

    note: str


_UNRECOGNISED = NoContext(
    "That is not /context output: no category such as `System prompt` with a token count was found. "
    "Paste all that /context prints, or save it with `claude -p /context > context.md`."
)
_CUT_OFF = NoContext(
    "The /context output is cut off, so it was not used. Pass all of it, from its first line to its last."
)
_MAX_LINE = 1000
_AMOUNT = r"\d{1,12}(?:[.,]\d{1,3}){0,3} ?[km]?\b"
_COUNT = re.compile(rf"(< ?)?~?({_AMOUNT})", re.I)
_TOTAL = re.compile(rf"(?<![\d.,])({_AMOUNT}) ?/ ?({_AMOUNT})(?: tokens)? \(", re.I)
_MODEL = re.compile(r"^\W*Model:\W*([\w.:/@\[\]-]+)|(?<!\S)((?:[a-z]+\.){0,2}claude-[\w.:@\[\]-]+)")
_HEADING = re.compile(r"\W*context usage\W*", re.I)
_SCREEN_CATEGORY = re.compile(
    rf"(?<![\w-])([a-z][a-z ()-]{{0,40}}): ({_AMOUNT})(?: tokens)? \(<? ?[\d.,]+%\)", re.I
)
_SCREEN_ITEM = re.compile(rf"[├└]─? ?(.+?)(?:: ([<~]? ?{_AMOUNT})(?: tokens)?)?", re.I)
_SECTION = re.compile(r"(?:#+ )?(skills|custom agents|memory files|mcp tools)(?: · .*)?", re.I)
_ITEM_FIELDS = ("skills", "agents", "memory_files", "mcp_tools")
_SECTION_FIELDS = {"custom_agents": "agents"}
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*([@-~])|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[()]?.)?")
# A raw terminal capture moves the cursor where a copy has spaces and line breaks.
_CURSOR_MOVES = {"C": " ", "G": " ", "B": "\n", "E": "\n", "H": "\n"}


def read_context(path: str) -> ContextUsage | NoContext:
    """`parse_context` on a file. A file that can't be read is a `NoContext` too."""
    try:
        return parse_context(read_saved_text(path))
    except UsageError as error:
        return NoContext(f"The /context file was not used: {error}.")


def parse_context(paste: bytes | str) -> ContextUsage | NoContext:
    """Read Markdown, a copy or capture of the screen, the JSON object, or a whole JSON stream.

    Any encoding, line ends and colour codes will do. Of several outputs, the last counts. Never raises.
    """
    text = decode_saved_text(paste) if isinstance(paste, bytes) else paste.removeprefix("\ufeff")
    text = _ESCAPE.sub(lambda match: _CURSOR_MOVES.get(match[1], ""), text).replace("\xa0", " ")
    is_begun = re.search(r'"context_usage"|"raw_max_tokens"|Context [Uu]sage', text)
    return _from_json(text) or _from_text(text) or (_CUT_OFF if is_begun else _UNRECOGNISED)


def _identifier(label: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", label.lower()))


def _from_json(text: str) -> ContextUsage | None:
    whole = json_object(text[text.find("{") : text.rfind("}") + 1])
    events = objects_at(json_object(f'{{"events":{text}}}') or {}, "events")
    lines = (json_object(line) for line in reversed(text.split("\n")) if '"context_usage"' in line)
    records = [whole] if whole else events[::-1] or list(filter(None, lines))
    for record in records:
        if usage := _from_object(object_at(record, "context_usage") or record):
            return usage
    # `--output-format json` has only the Markdown.
    return next(filter(None, (_from_text(text_at(record, "result")) for record in records)), None)


def _count_at(record: dict[str, object], key: str) -> int | None:
    value = record.get(key)
    return round(value) if isinstance(value, int | float) and 0 <= value < 1e12 else None


def _from_object(usage: dict[str, object]) -> ContextUsage | None:
    categories = {
        name: tokens
        for category in objects_at(usage, "categories")
        if (name := _identifier(text_at(category, "name") or text_at(category, "id")))
        and (tokens := _count_at(category, "tokens")) is not None
    }
    if not _is_context(categories):
        return None

    def items(field: str, name_key: str) -> tuple[ContextItem, ...]:
        return tuple(
            ContextItem(name, _count_at(item, "tokens"), text_at(item, "server_name"))
            for item in objects_at(usage, field)
            if (name := text_at(item, name_key))
        )

    return ContextUsage(
        "json",
        text_at(usage, "model") or None,
        _count_at(usage, "total_tokens"),
        categories,
        items("skills", "name"),
        items("agents", "agent_type"),
        items("memory_files", "path"),
        items("mcp_tools", "name"),
        _count_at(usage, "raw_max_tokens"),
    )


def _is_context(categories: dict[str, int]) -> bool:
    return not categories.keys().isdisjoint(("system_prompt", "system_tools", "free_space"))


def _tokens(text: str) -> int | None:
    match = _COUNT.fullmatch(text.removesuffix(" tokens"))
    if match is None:
        return None
    amount = match[2].lower()
    # A separator before three digits groups thousands; any other is the decimal point.
    whole, *decimals = re.split(r"[.,]", re.sub(r",(?=\d{3})", "", amount.rstrip(" km")))
    value = round(float(".".join([whole, *decimals[:1]])) * {"k": 1e3, "m": 1e6}.get(amount[-1], 1))
    return value // 2 if match[1] else value


def _from_text(text: str) -> ContextUsage | None:
    lines = [" ".join(line[:_MAX_LINE].split()) for line in text.splitlines()]
    starts = [number for number, line in enumerate(lines) if _HEADING.fullmatch(line)] or [0]
    for start, end in reversed(list(zip(starts, [*starts[1:], len(lines)], strict=True))):
        reader = _TextReader()
        for line in filter(None, lines[start:end]):
            if line.startswith(("❯", "⏺", "●")) and reader.categories:
                break  # The conversation goes on, and is none of our business.
            reader.read(line)
        if _is_context(reader.categories):
            skills, agents, files, tools = (tuple(reader.items.get(field, ())) for field in _ITEM_FIELDS)
            head = reader.form, reader.model, reader.total, reader.categories
            return ContextUsage(*head, skills, agents, files, tools, reader.window)
    return None


class _TextReader:
    """Both text forms have a head, the categories, and then a section for each kind of item."""

    def __init__(self) -> None:
        self.form: Literal["markdown", "screen"] = "screen"
        self.model: str | None = None
        self.total: int | None = None
        self.window: int | None = None
        self.categories: dict[str, int] = {}
        self.items: dict[str, list[ContextItem]] = {}
        self._section: str | None = None

    def read(self, line: str) -> None:
        if section := _SECTION.fullmatch(line):
            name = _identifier(section[1])
            self._section = _SECTION_FIELDS.get(name, name)
        elif self.categories and (line.startswith("#") or " · " in line):
            self._section = "unknown"
        elif line.startswith("|"):
            self._read_row([cell.strip() for cell in line.strip("|").split("|")])
        elif self._section is None:
            self._read_head(line)
        elif item := _SCREEN_ITEM.fullmatch(line):
            self._add(item[1], _tokens(item[2] or ""))

    def _read_head(self, line: str) -> None:
        if category := _SCREEN_CATEGORY.search(line):
            self.categories[_identifier(category[1])] = _tokens(category[2]) or 0
        elif not self.categories:
            if total := _TOTAL.search(line):
                self.total, self.window = _tokens(total[1]), _tokens(total[2])
            if model := _MODEL.search(line):
                self.model = model[1] or model[2]

    def _read_row(self, cells: list[str]) -> None:
        if len(cells) < 2:
            return
        if self._section is None:
            if (tokens := _tokens(cells[1])) is not None:
                self.form = "markdown"
                self.categories[_identifier(cells[0])] = tokens
        elif (tokens := _tokens(cells[-1])) is not None:
            self._add("|".join(cells[1:-1]) if self._section == "memory_files" else cells[0], tokens)

    def _add(self, name: str, tokens: int | None) -> None:
        server = name.removeprefix("mcp__").partition("__")[0] if self._section == "mcp_tools" else ""
        if name and self._section and self._section != "unknown":
            self.items.setdefault(self._section, []).append(ContextItem(name, tokens, server))
