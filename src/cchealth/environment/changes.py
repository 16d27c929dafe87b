"""A saved report's snapshot, and what has changed since the last one."""

from collections.abc import Iterable, Iterator
from typing import Any

from cchealth.environment.faults import WIDEST_LOSSES
from cchealth.environment.report import Change, Changes, Report, Status
from cchealth.environment.scan import Fault
from cchealth.files.display import with_familiar_paths
from cchealth.store.reports import SavedSnapshot
from cchealth.syntax.scalars import as_mapping, as_strings
from cchealth.syntax.wording import named

_WORST_FIRST = list(Status)
_NOUNS = {"plugins": "Plugins", "skills": "Skills", "servers": "MCP servers"}


def snapshot_of(report: Report) -> dict[str, Any]:
    """`dropped` has the errors that cost a settings file, marketplace or plugin. 0.1.0 didn't save it."""
    scan = report.scan
    return {
        "model": report.model.id,
        "startup": report.startup.total._asdict(),
        "statuses": {name: area.status for name, area in report.areas.items() if area.status},
        "plugins": [row.id for row in scan.installed_plugins.plugins if row.state == "enabled"],
        "skills": [row.name for row in scan.local_skills],
        "servers": [row.name for row in scan.context_metrics.mcp_servers],
        "bare": list(report.listing.losing_description),
        "errors": _errors(report.faults),
        "dropped": _errors(fault for fault in report.faults if fault.drops in WIDEST_LOSSES),
    }


def changes_since(last: SavedSnapshot, report: Report) -> Changes:
    return Changes(last.saved_at.isoformat(timespec="seconds"), tuple(_Difference(last.data, report).told()))


def _errors(faults: Iterable[Fault]) -> list[str]:
    return [f"{fault.rule} in {fault.path}" for fault in faults if fault.severity == "error"]


class _Difference:
    """Less loads after a loss, and more after its repair. Neither makes the figures better or worse."""

    def __init__(self, before: dict[str, Any], report: Report) -> None:
        self._before, self._now, self._report = before, snapshot_of(report), report
        new_errors = self._came("errors")
        self._lost = new_errors & set(_errors(fault for fault in report.faults if fault.drops))
        self._mended = self._went("dropped") & self._went("errors")

    def told(self) -> Iterator[Change]:
        """What stopped or started loading comes first."""
        yield from self._list("No longer loading, because of", self._lost, False)
        if self._lost:
            for key, noun in _NOUNS.items():
                yield from self._list(f"{noun} lost", self._went(key), False)
        yield from self._list("Loading again, after mending", self._mended, True)
        yield from self._faults()
        yield from self._figures()
        yield from self._descriptions()
        for key, noun in _NOUNS.items():
            yield from self._list(f"{noun} {'back' if self._mended else 'added'}", self._came(key), None)
            if not self._lost:
                yield from self._list(f"{noun} gone", self._went(key), None)

    def _faults(self) -> Iterator[Change]:
        came, went = self._came("errors") - self._lost, self._went("errors") - self._mended
        if self._mended:
            yield from self._list("Errors that show now that more loads", came, None)
        else:
            yield from self._list("New errors", came, False)
        if self._lost or self._went("plugins"):
            yield from self._list("Errors that are mended, or in what no longer loads", went, None)
        else:
            yield from self._list("Errors mended", went, True)

    def _figures(self) -> Iterator[Change]:
        before, now, statuses = self._before, self._now, as_mapping(self._before.get("statuses"))
        for name, status in now["statuses"].items():
            if (earlier := statuses.get(name)) in _WORST_FIRST and earlier != status:
                is_better = _WORST_FIRST.index(status) > _WORST_FIRST.index(earlier)
                yield self._judged(
                    f"{self._report.areas[name].title} went from {earlier} to {status}", is_better
                )
        if isinstance(model := before.get("model"), str) and model != now["model"]:
            yield Change(f"The model went from `{model}` to `{now['model']}`.", None)
        load, total = as_mapping(before.get("startup")), self._report.startup.total
        is_comparable = load.get("basis") == total.basis and isinstance(load.get("tokens"), int)
        if is_comparable and (growth := (total.tokens or 0) - load["tokens"]):
            text = f"The start-up load {'rose' if growth > 0 else 'fell'} by {abs(growth):,} tokens"
            yield self._judged(text, growth < 0)

    def _descriptions(self) -> Iterator[Change]:
        """A skill that is disabled, hidden or lost has not got its description back."""
        entries = self._report.listing.entries
        regained = self._went("bare") & {entry.name for entry in entries if not entry.held_by}
        yield from self._list(
            "Now without a description", self._came("bare"), None if self._mended else False
        )
        yield from self._list("No longer without a description", regained, None if self._lost else True)

    def _judged(self, text: str, is_better: bool) -> Change:
        if is_better and self._lost:
            return Change(f"{text}, while less loads.", None)
        if self._mended and not is_better:
            return Change(f"{text}, now that more loads.", None)
        return Change(f"{text}.", is_better)

    def _list(self, words: str, names: set[str], verdict: bool | None) -> Iterator[Change]:
        project, home = self._report.project, self._report.home
        if shown := sorted(with_familiar_paths(name, project, home) for name in names):
            yield Change(f"{words}: {named(shown)}.", verdict, tuple(shown))

    def _came(self, key: str) -> set[str]:
        return set(self._now[key]) - set(as_strings(self._before[key])) if key in self._before else set()

    def _went(self, key: str) -> set[str]:
        return set(as_strings(self._before.get(key))) - set(self._now[key])
