"""`check` as a page. It quotes no source line."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from cchealth.checking.results import CheckResult, PluginHealth
from cchealth.files.system import lineage
from cchealth.model.grades import GRADE_FLOORS
from cchealth.output.check import wording as words
from cchealth.output.html.facets import Facets, Owners, repeated_names
from cchealth.output.html.page import render_page
from cchealth.output.html.shared_paths import SharedPaths
from cchealth.quality.health.weighed import causes
from cchealth.quality.health.weights import CAP
from cchealth.rules.findings import Finding


def render(result: CheckResult, folder: str, fixed: Sequence[Finding] = ()) -> str:
    """`folder` is the repository that was checked, and `fixed` what `--fix` mended first."""
    findings = _costliest_first(result)
    repositories = words.repositories(result)
    owners = Owners(
        {plugin.path: plugin.name for plugin in result.plugins}, {row.path: row.name for row in repositories}
    )

    def facets(row: Any) -> Facets:
        return owners.facets(row) | ({"plugin": [row.name]} if isinstance(row, PluginHealth) else {})

    since, grades = result.since, Counter(health.grade for health in result.components)
    changes = [*words.changes(result, since, folder), *map(words.unbumped, since.unbumped)] if since else []
    return render_page(
        "check.html",
        subject=folder,
        paths=SharedPaths(folder),
        facets=facets,
        result=result,
        findings=findings,
        groups=words.by_rule(findings),
        fixed=fixed,
        repositories=repositories,
        spread={grade: grades[grade] for grade in GRADE_FLOORS},
        anchors={(each.kind, each.path): f"component-{n}" for n, each in enumerate(result.components, 1)},
        repeated=repeated_names(result.components),
        repeated_plugins=repeated_names(result.plugins),
        causes=causes,
        cap=CAP,
        changes=changes,
        words=words,
    )


def _costliest_first(result: CheckResult) -> list[Finding]:
    """By severity, then by how many components it keeps from loading, then by whether it caps a score."""
    capped = {health.path for health in result.components if health.capped}
    within: dict[str, set[str]] = {}
    for health in result.components:
        for path in lineage(health.path):
            within.setdefault(path, set()).add(health.path)

    def cost(finding: Finding) -> tuple[int, ...]:
        lost = {path for dropped in finding.drops for path in within.get(dropped, ())}
        return finding.severity.rank, -len(lost), not finding.drops, finding.subject not in capped

    return sorted(words.shown(result.findings, verbose=True), key=cost)
