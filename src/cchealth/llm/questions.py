"""Questions that take reading to answer, and the interface of a model that answers them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from cchealth.syntax.frontmatter import Document

PASS, WARN, FAIL, NOT_APPLICABLE = "pass", "warn", "fail", "n/a"


class Question(NamedTuple):
    """Topics to decide about one skill, agent or command."""

    kind: str
    name: str
    document: Document
    criteria: Mapping[str, str]
    """By topic, what a pass means."""
    earlier: Document | None = None
    """The revision to compare it with, for a topic that asks for that."""


class Verdict(NamedTuple):
    status: str
    evidence: str = ""
    better_kind: str | None = None


class Judge(Protocol):
    def decide(self, questions: Sequence[Question]) -> list[dict[str, Verdict]]:
        """For each question, a verdict by topic. A topic that this judge couldn't decide is left out."""
