"""The one reading of a skill, agent or command. The health score and the assessment both ask it."""

import copy
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from cchealth.analysis.context import Context
from cchealth.analysis.page import Page
from cchealth.analysis.references import ReferencePages, reach_of, text_of
from cchealth.analysis.text import content_lines, is_placeholder
from cchealth.model.components import Agent, Skill
from cchealth.quality.similarity import stem, terms_of
from cchealth.quality.substance.body import SortedBody, read_body
from cchealth.quality.substance.lines import filler_lines

PURPOSE_TERMS = 3
"""How many words of its own a text needs to state a purpose."""

_VAGUE = """
stuff thing things useful helpful helper good great nice various general generic task tasks tool tools misc
utility utilities utils description simple handy assist assistant untitled temp tmp foo bar demo sample
"""
VAGUE_TERMS = frozenset(map(stem, _VAGUE.split()))
_DESCRIPTION_READ = 2000
_OPENING_LINES = 4


def listed_text(component: Skill | Agent) -> str:
    """The text by which the model chooses it."""
    more = component.when_to_use if isinstance(component, Skill) else ""
    return f"{component.description} When to use: {more}" if more else component.description


def home_of(component: Skill | Agent) -> str:
    """A skill's folder, or the file itself where it has none. This outlasts a corrected file name."""
    folder, name = os.path.split(component.path)
    return folder if name.lower().startswith(("skill.", "skills.")) else component.path


class ComponentReading:
    """What the topics share about one component. Each part is worked out once."""

    def __init__(self, component: Skill | Agent, context: Context) -> None:
        self.component, self.context = component, context
        self.document = component.document
        self.page = Page(component.document)
        self.short_name = component.name.rpartition(":")[2]
        self.is_described = isinstance(component, Agent) or component.described
        """False where the body's first line stands in for a description."""
        description = listed_text(component)[:_DESCRIPTION_READ]
        self.description = "" if is_placeholder(description) else description.lower()

    def forget(self) -> None:
        """Lets go of what is large, and quick to work out again."""
        for name in ("body", "terms", "own_terms", "opening_terms"):
            self.__dict__.pop(name, None)
        self.page.forget()

    @cached_property
    def terms(self) -> set[str]:
        return terms_of(self.description).keys() - VAGUE_TERMS

    @cached_property
    def own_terms(self) -> set[str]:
        """What the description says beyond the name."""
        return self.terms - terms_of(self.short_name).keys()

    @property
    def written_terms(self) -> set[str]:
        """The same, if the author wrote the description."""
        return self.own_terms if self.is_described else set()

    @cached_property
    def body(self) -> str:
        return self.document.body

    @cached_property
    def sorted_body(self) -> SortedBody:
        """Its lines, sorted by what they do, and the files that they name."""
        return read_body(self.component, listed_text(self.component)[:_DESCRIPTION_READ], self.context)

    def without_filler(self) -> "ComponentReading":
        """As if its filler were blank lines, so that nothing is earned there and lost by deleting it."""
        if not (filler := filler_lines(self.sorted_body.lines)):
            return self
        lines = self.page.text.split("\n")
        # No topic that asks for this reads the frontmatter, which is slow to parse again.
        header = self.page.text.count("\n", 0, self.document.body_start)
        for number in (*range(1, header + 1), *filler):
            lines[number - 1] = ""
        plain = copy.copy(self)
        plain.page = Page.of(self.document.path, "\n".join(lines))
        plain.body = plain.page.document.body
        return plain

    @cached_property
    def opening_terms(self) -> set[str]:
        opening = " ".join(islice(content_lines(self.body), _OPENING_LINES))
        return terms_of(opening).keys() - VAGUE_TERMS

    @cached_property
    def reach(self) -> ReferencePages:
        if isinstance(self.component, Agent):
            return ReferencePages([], [], [], [])
        return reach_of(self.component, home_of(self.component), self.context)

    def references(self) -> Iterator[tuple[str, str]]:
        """The path and text of each reference that it reaches."""
        return ((path, text_of(self.context.files, path)) for path in self.reach.references)
