"""What the heuristics share about one component's text, each part worked out once."""

from __future__ import annotations

import re
from functools import cached_property
from itertools import islice

from cchealth.analysis.text import content_lines, is_english, is_placeholder
from cchealth.llm.questions import Question
from cchealth.quality.similarity import stem, terms_of
from cchealth.syntax.frontmatter import Document

PURPOSE_TERMS = 3
"""How many words of its own a text needs to state a purpose."""

_VAGUE = """
stuff thing things useful helpful helper good great nice various general generic task tasks tool tools misc
utility utilities utils description simple handy assist assistant untitled temp tmp foo bar demo sample
"""
VAGUE_TERMS = frozenset(map(stem, _VAGUE.split()))
_DESCRIPTION_READ = 2000
_PROSE_READ = 40_000
_OPENING_LINES = 4
_HEADING_OR_BLANK = re.compile(r"\n(?:#[^\n]*|(?=\n)|\Z)")
_POSITIONAL = re.compile(r"\$[0-9](?![\d.,]?\d|[kKmMbB/+-])")


def uses_arguments(document: Document) -> bool:
    """Whether the body has a place for arguments. In a code block, `$1` is the shell's or the query's."""
    if "$ARGUMENTS" in document.body:
        return True
    if "$" not in document.body:
        return False
    places = islice(_POSITIONAL.finditer(document.source.text, document.body_start), 50)
    # A price list has other digits too; arguments are counted from the first.
    return any(place[0] in ("$0", "$1") and not document.markdown.fence_at(place.start()) for place in places)


class ComponentReading:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.document = question.document
        self.body = question.document.body
        self.markdown = question.document.markdown
        self.short_name = question.name.rpartition(":")[2]
        description = question.description[:_DESCRIPTION_READ]
        self.description = "" if is_placeholder(description) else description.lower()
        self.terms = terms_of(self.description).keys() - VAGUE_TERMS
        self.name_terms = terms_of(self.short_name).keys() - VAGUE_TERMS
        self.own_terms = self.terms - self.name_terms
        """What the description says beyond the name."""

    @cached_property
    def opening_terms(self) -> set[str]:
        opening = " ".join(islice(content_lines(self.body), _OPENING_LINES))
        return terms_of(opening).keys() - VAGUE_TERMS

    @cached_property
    def prose(self) -> str:
        """The body in lower case, without its headings."""
        return _HEADING_OR_BLANK.sub("", "\n" + self.body[:_PROSE_READ]).lower()[1:]

    @cached_property
    def is_english(self) -> bool:
        """Of the body. One with English headings and another language below them is not."""
        return is_english(self.prose)
