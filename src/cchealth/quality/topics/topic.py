"""One question about a component, for the heuristics and for a model."""

from __future__ import annotations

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

    def answer(self, reading: ComponentReading) -> Answer:
        """The offline answer."""
        facts, applies, _, better_kind = self.read(reading)
        facts = [self._with_cure(fact) if isinstance(fact, Gap) else fact for fact in facts]
        return Answer(facts, applies, "heuristic", better_kind)

    def _with_cure(self, gap: Gap) -> Gap:
        """One that names a remedy but no cure echoes another topic's gap, and is cured there."""
        return gap if gap.cure or gap.remedy else gap._replace(cure=self.cure)

    def answer_from(self, verdict: Verdict, place: Place, remedy: str | None = None) -> Answer:
        """A model's verdict, in place of the offline answer."""
        gap = Gap(verdict.evidence, place, 1 if verdict.status == FAIL else 0.5, remedy, self.cure)
        fact = Credit(verdict.evidence, place) if verdict.status == PASS else gap
        return Answer((fact,), judged_by="model", better_kind=verdict.better_kind)


def topic(name: str, cure: str) -> Callable[[Heuristic], Topic]:
    """The function is the offline answer, and its docstring is the criterion."""
    return lambda read: Topic(name, " ".join((read.__doc__ or "").split()), cure, read)
