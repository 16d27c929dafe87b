"""Where a page says that points were lost: for one component, and over them all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cchealth.quality.health.results import Health, Loss
from cchealth.quality.health.weighed import causes
from cchealth.quality.health.weights import CAP

CAPPED = "capped"
_UNCAP = "Mend the error that keeps it from working."


class CommonCause(NamedTuple):
    name: str
    components: int
    points: float
    """Off the mean score."""
    cure: str
    """The one that is given most often."""


def losses_of(health: Health) -> list[Loss]:
    """The dearest first. What the cap takes is one of them, so they add up to all that is lost."""
    alike: dict[tuple[str, str], Loss] = {}
    for loss in causes(health):
        first = alike.get(key := (loss.evidence, loss.cure))
        alike[key] = first._replace(points=first.points + loss.points) if first else loss
    losses = list(alike.values())
    rest = round(100 - health.score - sum(loss.points for loss in losses), 1)
    if health.capped and health.score == CAP and rest > 0:
        losses.append(Loss(CAPPED, rest, f"The cap holds it at {CAP:g}.", _UNCAP))
    return sorted(losses, key=lambda loss: -loss.points)


def cause_name(loss: Loss) -> str:
    """Its label, without who judged it."""
    return loss.label.partition(" ")[0]


def common_causes(losses: Sequence[Sequence[Loss]]) -> list[CommonCause]:
    """The dearest first. `losses` has those of each component."""
    components = Counter(name for own in losses for name in set(map(cause_name, own)))
    by_name: defaultdict[str, list[Loss]] = defaultdict(list)
    for own in losses:
        for loss in own:
            by_name[cause_name(loss)].append(loss)
    found = (
        CommonCause(
            name,
            components[name],
            sum(loss.points for loss in alike) / len(losses),
            Counter(loss.cure for loss in alike).most_common(1)[0][0],
        )
        for name, alike in by_name.items()
    )
    return sorted(found, key=lambda cause: (-cause.points, cause.name))
