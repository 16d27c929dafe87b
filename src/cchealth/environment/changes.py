"""A saved report's snapshot, and what has changed since the last one."""

from collections.abc import Iterator
from typing import Any

from cchealth.environment.report import Change, Changes, Report, Status
from cchealth.files.display import with_familiar_paths
from cchealth.store.reports import SavedSnapshot
from cchealth.syntax.scalars import as_mapping, as_strings
from cchealth.syntax.wording import named

_WORST_FIRST = list(Status)
# By each list of names: the words and the verdict for those that came, and for those that went.
_LISTS: dict[str, tuple[tuple[str, bool | None], tuple[str, bool | None]]] = {
    "errors": (("New errors", False), ("Errors mended", True)),
    "bare": (("Now without a description", False), ("No longer without a description", True)),
    "plugins": (("Plugins added", None), ("Plugins gone", None)),
    "skills": (("Skills added", None), ("Skills gone", None)),
    "servers": (("MCP servers added", None), ("MCP servers gone", None)),
}


def snapshot_of(report: Report) -> dict[str, Any]:
    scan = report.scan
    return {
        "model": report.model.id,
        "startup": report.startup.total._asdict(),
        "statuses": {name: area.status for name, area in report.areas.items() if area.status},
        "plugins": [row.id for row in scan.installed_plugins.plugins if row.state == "enabled"],
        "skills": [row.name for row in scan.local_skills],
        "servers": [row.name for row in scan.context_metrics.mcp_servers],
        "bare": list(report.listing.losing_description),
        "errors": [f"{fault.rule} in {fault.path}" for fault in report.faults if fault.severity == "error"],
    }


def changes_since(last: SavedSnapshot, report: Report) -> Changes:
    return Changes(last.saved_at.isoformat(timespec="seconds"), tuple(_changes(last.data, report)))


def _changes(before: dict[str, Any], report: Report) -> Iterator[Change]:
    now, statuses = snapshot_of(report), as_mapping(before.get("statuses"))
    for name, status in now["statuses"].items():
        if (earlier := statuses.get(name)) in _WORST_FIRST and earlier != status:
            is_better = _WORST_FIRST.index(status) > _WORST_FIRST.index(earlier)
            yield Change(f"{report.areas[name].title} went from {earlier} to {status}.", is_better)
    if isinstance(model := before.get("model"), str) and model != now["model"]:
        yield Change(f"The model went from `{model}` to `{now['model']}`.", None)
    load, total = as_mapping(before.get("startup")), report.startup.total
    is_comparable = load.get("basis") == total.basis and isinstance(load.get("tokens"), int)
    if is_comparable and (growth := (total.tokens or 0) - load["tokens"]):
        yield Change(
            f"The start-up load {'rose' if growth > 0 else 'fell'} by {abs(growth):,} tokens.", growth < 0
        )
    for key, (came, went) in _LISTS.items():
        old, new = set(as_strings(before.get(key))), set(now[key])
        for (words, verdict), names in ((came, new - old), (went, old - new)):
            if names and key in before:
                text = f"{words}: {named(sorted(names))}."
                yield Change(with_familiar_paths(text, report.project, report.home), verdict)
