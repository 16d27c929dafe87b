"""One question about a component, for the heuristics and for a model."""

from collections.abc import Callable
from typing import NamedTuple

from cchealth.llm.questions import FAIL, PASS, Verdict
from cchealth.quality.answers import Answer, Credit, Gap
from cchealth.quality.reading import ComponentReading
from cchealth.syntax.source import Place

Heuristic = Callable[[ComponentReading], Answer]


class Topic(NamedTuple):
    id: str
    criterion: str
    """What a pass means. A model's answers are kept by this text, so rewording it means paying again."""
    cure: str
    """Serves where an answer brings none of its own."""
    read: Heuristic
    """The offline answer."""

    def answer_from(self, verdict: Verdict, place: Place, remedy: str | None = None) -> Answer:
        """A model's verdict, in place of the offline answer."""
        gap = Gap(verdict.evidence, place, 1 if verdict.status == FAIL else 0.5, remedy, self.cure)
        fact = Credit(verdict.evidence, place) if verdict.status == PASS else gap
        return Answer((fact,), judged_by="model", better_kind=verdict.better_kind)


def topic(name: str, cure: str) -> Callable[[Heuristic], Topic]:
    """The function is the offline answer, and its docstring is the criterion."""
    return lambda read: Topic(name, " ".join((read.__doc__ or "").split()), cure, read)
