"""Scanned bytes with their layout: lines, frontmatter and fences, each worked out on first use."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from cchealth.analysis.illustration import SHELL_FENCES
from cchealth.analysis.text_kinds import TextKind
from cchealth.security.patterns import Pattern
from cchealth.security.quoting import Quote, Quotes, code_quotes, prose_quotes
from cchealth.syntax.markdown import Fence, Markdown

# How far around a match its context is read. The bound keeps the scan linear on very long lines.
REACH = 240

_FRONTMATTER = Pattern(r"(?s)\A(?:\xef\xbb\xbf)?---[ \t]*\r?\n.*?\n---")
_TOP_KEY = Pattern(r"""\n["']?([\w-]+)["']?[ \t]*:""")
_NOT_SHELL = Pattern(
    r"(?m)\A#!.*(?:python|node|bun|deno|ruby|perl|uv )|^[ \t]*(?:import|def|class|const|let|var|func|package"
    r"|from \S+ import|export (?:default|const|async|function)|module\.exports)\b"
)
_SHELL_SHEBANG = Pattern(r"\A#!.*\b(?:ba|z|da|k)?sh\b")
# A model may also run what is labelled as text, or not at all.
COMMAND_FENCES = SHELL_FENCES | {"terminal", "fish", "pwsh", "ps1", "cmd", "bat", "text", "txt", ""}
RUNNABLE_FENCES = COMMAND_FENCES | {"python", "py", "js", "javascript", "node", "ts", "typescript", "ruby"}


class ScannedText:
    def __init__(self, data: bytes, kind: TextKind) -> None:
        self.data = data
        self.kind = kind
        self._code_quotes: dict[int, Quotes] = {}
        self._prose_quotes: dict[tuple[int, int], Quotes] = {}

    @cached_property
    def lines(self) -> list[bytes]:
        return self.data.split(b"\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def line_index(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def before(self, offset: int) -> bytes:
        """The nearby text that precedes an offset on its line."""
        return self.data[max(0, offset - REACH) : offset].rpartition(b"\n")[2]

    def after(self, offset: int) -> bytes:
        """The nearby text that follows an offset on its line."""
        return self.data[offset : offset + REACH].partition(b"\n")[0]

    def lines_above(self, offset: int, count: int) -> list[bytes]:
        """The ends of the lines above an offset, nearest first."""
        index = self.line_index(offset)
        return [line[-REACH:].strip() for line in reversed(self.lines[max(0, index - count) : index])]

    @cached_property
    def _frontmatter_end(self) -> int:
        match = _FRONTMATTER.search(self.data) if self.kind is TextKind.PROSE else None
        return match.end() if match else 0

    @cached_property
    def _keys(self) -> list[tuple[int, bytes]]:
        return [(key.start(), key[1]) for key in _TOP_KEY.finditer(self.data, 0, self._frontmatter_end)]

    def frontmatter_key(self, offset: int) -> bytes | None:
        """The top-level frontmatter key that an offset lies under."""
        if offset >= self._frontmatter_end:
            return None
        index = bisect_right(self._keys, offset, key=lambda key: key[0])
        return self._keys[index - 1][1] if index else None

    @cached_property
    def _markdown(self) -> Markdown:
        # Latin-1 has a character for each byte, so the offsets agree.
        return Markdown(self.data.decode("latin-1"))

    def fence_at(self, offset: int) -> Fence | None:
        """The fence whose content holds an offset."""
        fence = self._markdown.fence_at(offset) if self.kind is TextKind.PROSE else None
        return fence if fence and fence.content.start <= offset < fence.content.end else None

    @cached_property
    def is_shell(self) -> bool:
        if self.kind is not TextKind.SCRIPT:
            return self.kind is TextKind.COMMAND
        return bool(_SHELL_SHEBANG.search(self.data)) or not _NOT_SHELL.search(self.data)

    def code_quote_at(self, offset: int) -> Quote | None:
        """The string or comment that holds an offset of a script or of a fence."""
        fence = self.fence_at(offset)
        start, end = fence.content if fence else (0, len(self.data))
        if start not in self._code_quotes:
            is_shell = fence.language in COMMAND_FENCES if fence else self.is_shell
            self._code_quotes[start] = code_quotes(self.data, start, end, is_shell=is_shell)
        return self._code_quotes[start].at(offset)

    def prose_quote_at(self, offset: int) -> Quote | None:
        """The quotation or inline code that holds an offset, on its line or wrapped onto a neighbour."""
        index = self.line_index(offset)
        for first, last in ((index, index), (index - 1, index), (index, index + 1)):
            if first >= 0 and last < len(self.lines):
                key = first, last
                if key not in self._prose_quotes:
                    start, end = self.line_starts[first], self.line_starts[last + 1] - 1
                    self._prose_quotes[key] = prose_quotes(self.data, start, end)
                if quote := self._prose_quotes[key].at(offset):
                    return quote
        return None
