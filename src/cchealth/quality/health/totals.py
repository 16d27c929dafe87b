"""From answers to checks, and from those to a score, a grade and a suitability verdict."""

from collections.abc import Sequence
from functools import lru_cache

from cchealth.model.grades import grade_of
from cchealth.quality.answers import Answer
from cchealth.quality.health.results import Check, Health, Suitability
from cchealth.quality.health.weights import CAP, DIMENSIONS, SUITABILITY, SUITABILITY_FLOORS
from cchealth.quality.topics.topic import Topic
from cchealth.syntax.secrets import mask


@lru_cache(maxsize=1024)
def check_of(
    name: str, dimension: str, weight: int, answer: Answer, topic: Topic | None = None, most_lost: float = 1
) -> Check:
    """Most checks come out alike, and shared ones are quicker to make and to send between processes.

    So `answer.facts` must be a tuple. `topic` is the one that was asked, if any.
    """
    by = answer.judged_by or (topic and "heuristic")
    cure = next((gap.cure or (topic.cure if topic else "") for gap in answer.gaps), "")
    # The loader's reasons and the names of siblings come from inspected files.
    evidence = mask(" ".join(fact.text for fact in answer.gaps or answer.facts))
    lost = most_lost * min(1.0, sum(gap.share for gap in answer.gaps))
    credit = round(1.0 - lost, 3) if answer.applies else None
    return Check(
        name, dimension, weight, answer.status, by == "heuristic", evidence, cure, by == "model", credit
    )


def share(checks: Sequence[Check]) -> float:
    """The part of the applicable weight that is earned, from 0 to 100. With none, it is 100."""
    earned, total = 0.0, 0
    for check in checks:
        if check.credit is not None:
            earned += check.weight * check.credit
            total += check.weight
    return 100 * earned / total if total else 100.0


def health_of(
    identity: tuple[str, str, str, str | None],
    checks: Sequence[Check],
    better_kind: str | None,
    capped: str | None,
) -> Health:
    """`identity` is the kind, name, path and plugin. `checks` includes the suitability indicators."""
    by_dimension: dict[str, list[Check]] = {name: [] for name in DIMENSIONS}
    for check in checks:
        by_dimension[check.dimension].append(check)
    shares = {name: share(members) for name, members in by_dimension.items()}
    score = round(sum(shares[name] * weight for name, weight in DIMENSIONS.items()), 1)
    if capped:
        score = min(score, CAP)
    checklist = tuple(check for check in checks if check.dimension != SUITABILITY)
    indicators = tuple(by_dimension[SUITABILITY])
    verdict = next(name for name, floor in SUITABILITY_FLOORS.items() if shares[SUITABILITY] >= floor)
    reason = " ".join(dict.fromkeys(each.evidence for each in indicators if each.status in ("warn", "fail")))
    return Health(
        *identity,
        score=score,
        grade=grade_of(score),
        dimensions={name: round(value, 1) for name, value in shares.items()},
        checklist=round(share(checklist), 1),
        checks=checklist,
        suitability=Suitability(
            verdict, reason or f"It has one job, which suits this {identity[0]}.", better_kind, indicators
        ),
        capped=capped,
    )
