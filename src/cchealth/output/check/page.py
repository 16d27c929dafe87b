"""`check` as a page. It quotes no source line."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from cchealth.checking.results import CheckResult, PluginHealth
from cchealth.files.system import lineage
from cchealth.model.grades import GRADE_FLOORS
from cchealth.output.check import wording as words
from cchealth.output.check.losses import cause_name, common_causes, losses_of
from cchealth.output.html.facets import Facets, Owners, plugin_labels, unclear_names
from cchealth.output.html.page import render_page
from cchealth.output.html.shared_paths import SharedPaths
from cchealth.quality.health.results import Health
from cchealth.quality.health.weights import CAP, DIMENSIONS
from cchealth.rules.findings import Finding, Severity

_FIXABLE = "what --fix mends"


def render(result: CheckResult, folder: str, fixed: Sequence[Finding] = ()) -> str:
    """`folder` is the repository that was checked, and `fixed` what `--fix` mended first."""
    findings = _costliest_first(result)
    repositories = words.repositories(result)
    paths = SharedPaths(folder)
    labels = plugin_labels([(plugin.name, plugin.path) for plugin in result.plugins], paths.shown)
    owners = Owners(labels, {row.path: row.name for row in repositories})
    losses = {(health.kind, health.path): losses_of(health) for health in result.components}
    by_path = {health.path: health for health in result.components}

    def facets(row: Any) -> Facets:
        found = owners.facets(row)
        match row:
            case PluginHealth():
                found["plugin"] = [labels[row.name, row.path]]
            case Health():
                found |= {"kind": [row.kind], "cause": list(map(cause_name, losses[row.kind, row.path]))}
            case Finding():
                # Several plugins may share a folder, so the component knows better than the path.
                if health := by_path.get(row.subject):
                    found["plugin"] = owners.facets(health)["plugin"]
                found["group"] = [_FIXABLE] if _is_fixable(row) else []
        return found

    since, grades = result.since, Counter(health.grade for health in result.components)
    changes = [*words.changes(result, since, folder), *map(words.unbumped, since.unbumped)] if since else []
    return render_page(
        "check.html",
        subject=folder,
        paths=paths,
        facets=facets,
        result=result,
        findings=findings,
        groups=words.by_rule(findings),
        fixed=fixed,
        repositories=repositories,
        spread={grade: grades[grade] for grade in GRADE_FLOORS},
        anchors={(each.kind, each.path): f"component-{n}" for n, each in enumerate(result.components, 1)},
        unclear=unclear_names(result.components),
        plugin_labels=labels,
        fixable=(_FIXABLE, sum(map(_is_fixable, findings))),
        losses=losses,
        common_causes=common_causes(list(losses.values())),
        cap=CAP,
        weights=DIMENSIONS,
        changes=changes,
        words=words,
    )


def _is_fixable(finding: Finding) -> bool:
    return bool(finding.edit and finding.edit.safe) and finding.severity is not Severity.INFO


def _costliest_first(result: CheckResult) -> list[Finding]:
    """By severity, then by how many things it keeps from loading, then by whether it caps a score."""
    capped = {health.path for health in result.components if health.capped}
    within: dict[str, set[str]] = {}
    for health in result.components:
        for path in lineage(health.path):
            within.setdefault(path, set()).add(health.path)

    def cost(finding: Finding) -> tuple[int, ...]:
        lost = {path for dropped in finding.drops for path in within.get(dropped, ())}
        return finding.severity.rank, -max(len(lost), len(finding.drops)), finding.subject not in capped

    return sorted(words.shown(result.findings, verbose=True), key=cost)
