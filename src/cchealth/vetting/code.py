"""A command, script or page whose code `vet` reads, and the statements in it that are carried out."""

from collections.abc import Iterator
from typing import NamedTuple

from cchealth.analysis.text_kinds import TextKind
from cchealth.security.code_context import excuse_in_code
from cchealth.security.detector import UNEXCUSED, Harm, RawHit
from cchealth.security.patterns import ByteMatch, Pattern
from cchealth.security.prose_context import excuse_in_prose, is_ordered
from cchealth.security.scanned_text import COMMAND_FENCES, ScannedText
from cchealth.syntax.source import Place

_MOST_MATCHES = 500
_STATEMENT_BYTES = 600
_ONLY_LOOKED_FOR = Pattern(r"""\b(?:command -v|which|type|hash|install) +["']?$""")
_STARTS_COMMAND = Pattern(
    r"""(?:^[ \t]*(?:\$ )?|[;&|({!`\[] *|["'] ?|="""
    r"""|\b(?:if|then|do|else|exec|sudo|nohup|env|time|xargs|python[\d.]*)"""
    r"""(?: -\w+)* +|\b(?:timeout \S+|retry|\w*_\w+) +|=\S* +)(?:/[\w/]*/)?$"""
)


class Statement(NamedTuple):
    offset: int
    word: str
    """What was searched for."""
    rest: str
    """What follows it, to the end of the command or call."""


class Code:
    def __init__(self, data: bytes, kind: TextKind, place: Place) -> None:
        """A command's `place` stands for all of its lines."""
        self.source, self.place = ScannedText(data, kind), place

    @property
    def is_page(self) -> bool:
        return self.source.kind is TextKind.PROSE

    def line_at(self, offset: int) -> int:
        return self.place.line if self.source.kind is TextKind.COMMAND else self.source.line_index(offset) + 1

    def commands(self, pattern: Pattern) -> Iterator[Statement]:
        """Where a shell command starts with a match. On a page, that is in a code block for a shell."""
        for found in self.matches(pattern):
            before = self.source.before(found.start())
            if _STARTS_COMMAND.search(before) and not _ONLY_LOOKED_FOR.search(before) and self._is_run(found):
                rest = self._after(found.end()).replace("\\\n", " ").replace(",\n", ", ").partition("\n")[0]
                yield Statement(found.start(), found[0].decode("latin-1"), rest)

    def calls(self, pattern: Pattern) -> Iterator[Statement]:
        """Where a program makes a call that starts with a match."""
        for found in self.matches(pattern) if not self.is_page else ():
            is_defined = any(
                b"%s %s(" % (word, found[1]) in self.source.data for word in (b"def", b"function")
            )
            quote = self.source.code_quote_at(found.start(1))
            # A shell script's strings may be programs for another interpreter.
            if not is_defined and (not quote or self.source.is_shell):
                rest = "\n".join(self._after(found.end(1)).split("\n")[:4])
                yield Statement(found.start(1), found[1].decode("latin-1"), rest)

    def matches(self, pattern: Pattern) -> Iterator[ByteMatch]:
        """Those outside comments."""
        for count, found in enumerate(pattern.finditer(self.source.data)):
            if count == _MOST_MATCHES:
                return
            if (self.is_page and not self.source.fence_at(found.start())) or not self._is_remark(found):
                yield found

    def _is_remark(self, found: ByteMatch) -> bool:
        quote = self.source.code_quote_at(found.end() - 1)
        return quote is not None and (
            quote.kind == "comment"
            or (
                self.source.data.startswith(b'"""', quote.start)
                and not self.source.before(quote.start).strip()
            )
        )

    def _is_run(self, found: ByteMatch) -> bool:
        source, hit = self.source, RawHit(found.start(), found.end(), "", UNEXCUSED)
        if not self.is_page:
            return not excuse_in_code(source, hit, Harm.COMMAND) and bool(
                source.is_shell or source.code_quote_at(hit.start)
            )
        if fence := source.fence_at(hit.start):
            # An example counts, as a model copies it. An attack that is only described doesn't.
            return fence.language in COMMAND_FENCES and not excuse_in_prose(source, hit, Harm.SENDING)
        return source.before(hit.start).endswith(b"`") and is_ordered(source, hit)

    def _after(self, offset: int) -> str:
        return self.source.data[offset : offset + _STATEMENT_BYTES].decode("utf-8", "replace")
