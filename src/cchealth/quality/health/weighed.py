"""Substance in the health score. It comes last, as it takes a comparison with the whole checked tree."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from cchealth.llm.questions import FAIL, PASS, WARN
from cchealth.quality.health.results import Check, Health, Loss
from cchealth.quality.health.totals import health_of
from cchealth.quality.health.weights import CARRY_SUBSTANCE, CONTENT, DELIVERY, DIMENSIONS
from cchealth.quality.substance.results import TWIN_SHARE, Substance

_FAILS_UNDER = 0.25


def with_substance(
    identity: tuple[str, str, str, str | None],
    form: Sequence[Check],
    better_kind: str | None,
    capped: str | None,
    substance: Substance,
) -> Health:
    """As `health_of`, where `form` is its checks and indicators before substance counts."""
    weighed = health_of(identity, [_weighed(check, substance) for check in form], better_kind, capped)
    return weighed._replace(substance=substance, form=tuple(form))


def form_of(health: Health) -> Sequence[Check]:
    return health.form or (*health.checks, *health.suitability.indicators)


def score_of_form(health: Health) -> float:
    """What it would score with full substance."""
    return health_of(health[:4], form_of(health), None, health.capped).score


def causes(health: Health) -> list[Loss]:
    """Each cause once, the dearest first. But for the cap and rounding, they add up to all that is lost."""
    form, substance = [check for check in form_of(health) if check.credit is not None], health.substance
    found, at_stake = [], 0.0
    for check in form:
        weights = sum(each.weight for each in form if each.dimension == check.dimension)
        worth = 100 * DIMENSIONS[check.dimension] * check.weight / weights
        earned = worth * (check.credit or 0.0)
        found.append(Loss(check.label, worth - earned, check.evidence, check.cure))
        if substance and check.id == "siblings":
            found += (Loss(check.id, earned * lost, text, cure) for lost, text, cure in _shared(substance))
        at_stake += earned * _needs_substance(check)
    for each in substance.weaknesses if substance else ():
        found.append(Loss(each.id, at_stake * each.share, each.evidence, each.cure, each.lines))
    rounded = (loss._replace(points=round(loss.points, 1)) for loss in found)
    return sorted((loss for loss in rounded if loss.points), key=lambda loss: -loss.points)


def _needs_substance(check: Check) -> bool:
    return check.dimension == CONTENT or check.id in DELIVERY


def _weighed(check: Check, substance: Substance) -> Check:
    if check.id == "siblings":
        for lost, evidence, cure in _shared(substance):
            return _lowered(check, 1 - lost, evidence, cure)
    if substance.value == 1 or not _needs_substance(check):
        return check
    evidence = f"The body's substance is {substance.value:.0%}."
    if check.id in CARRY_SUBSTANCE:
        evidence = " ".join(dict.fromkeys([evidence, *(each.evidence for each in substance.weaknesses)]))
    return _lowered(check, substance.value, evidence, substance.weaknesses[0].cure, substance.model_judged)


def _shared(substance: Substance) -> Iterator[tuple[float, str, str]]:
    if substance.twin:
        cure = "Merge the two, or move what they share into one file that both link."
        yield max(TWIN_SHARE, substance.template_share), f"`{substance.twin}` has nearly all its lines.", cure
    elif substance.template_share:
        evidence = f"{substance.template_share:.0%} of its text is in two or more others too."
        yield substance.template_share, evidence, "Keep only what holds for this one."


@lru_cache(maxsize=2048)
def _lowered(check: Check, factor: float, evidence: str, cure: str, by_model: bool = False) -> Check:
    if not check.credit:
        return check
    credit = round(check.credit * factor, 3)
    is_sound = check.status == PASS
    return check._replace(
        credit=credit,
        status=FAIL if credit < _FAILS_UNDER or check.status == FAIL else WARN,
        evidence=evidence if is_sound else f"{check.evidence} {evidence}",
        cure=cure if is_sound else check.cure,
        heuristic=not (by_model or check.model_judged),
        model_judged=by_model or check.model_judged,
    )
