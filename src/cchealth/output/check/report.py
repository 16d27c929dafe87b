"""`check` as the classic health analysis report."""

from collections.abc import Iterator

from cchealth.checking.results import CheckResult
from cchealth.files.system import relative
from cchealth.output.terminal import printable
from cchealth.quality.health.results import Health
from cchealth.quality.health.weighed import causes

_RULE = "-" * 40


def render(result: CheckResult, folder: str) -> str:
    lines = [
        "HEALTH_ANALYSIS_REPORT",
        "",
        "SUMMARY",
        f"  total_components: {len(result.components)}",
        f"  overall_health_score: {'n/a' if result.score is None else format(result.score, 'g')}",
        f"  overall_grade: {result.grade or 'n/a'}",
        "",
        "COMPONENT_DETAILS",
    ]
    for health in result.components:
        lines += [_RULE, *_details(health, folder)]
    return "".join(printable(line) + "\n" for line in lines)


def _details(health: Health, folder: str) -> Iterator[str]:
    yield f"Component: {health.name}"
    yield f"Type: {health.kind}"
    yield f"Path: {relative(health.path, folder)}"
    yield f"Health Score: {health.score:g}/100 ({health.grade})"
    for dimension in ("structure", "content", "references"):
        yield f"{dimension.title()}: [{health.status_of(dimension).upper()}] {health.dimensions[dimension]:g}"
    suitability = health.suitability
    better = f" Better as: {suitability.better_kind}." if suitability.better_kind else ""
    yield f"Suitability: {suitability.verdict}. {suitability.reason}{better}"
    issues = [f"Capped: {health.capped}"] if health.capped else []
    losses = causes(health) if health.substance else health.losses
    issues += [f"{loss.label}: {loss.evidence}" for loss in losses]
    cures = list(dict.fromkeys(loss.cure for loss in losses if loss.cure))
    for title, items in (("Issues", issues), ("Recommendations", cures)):
        yield f"{title}:" if items else f"{title}: none"
        yield from (f"  - {item}" for item in items)
