"""Faults in the user's own files, apart from those in plugins that other people wrote."""

from typing import NamedTuple

from cchealth.environment.report import Report
from cchealth.environment.scan import Fault
from cchealth.rules.findings import Severity
from cchealth.syntax.wording import tallied

# These are loaded from the user's own folders, not from a marketplace.
_OWN_PLUGINS = ("@inline", "@skills-dir")


class PluginFaults(NamedTuple):
    """An update replaces a plugin's files, so mending them is not the user's job."""

    name: str
    id: str
    faults: list[Fault]
    """The worst first."""
    goes_with_plan: bool

    @property
    def errors(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.severity == Severity.ERROR]

    @property
    def tally(self) -> str:
        return tallied({"error": len(self.errors), "warning": len(self.faults) - len(self.errors)})

    @property
    def advice(self) -> str:
        if self.goes_with_plan:
            return "You don't use it, and the plan disables it."
        return (
            f"Try `claude plugin update {self.id}`. If that doesn't help, report it, or disable the plugin."
        )


def own_faults(report: Report) -> list[Fault]:
    others = _ids_of_others(report)
    return [fault for fault in report.faults if fault.plugin not in others]


def plugin_faults(report: Report) -> list[PluginFaults]:
    """The plugins that stay come first, and of those the one with the worst fault."""
    ids, by_plugin = _ids_of_others(report), dict[str, list[Fault]]()
    for fault in report.faults:
        if fault.plugin and fault.plugin in ids:
            by_plugin.setdefault(fault.plugin, []).append(fault)
    selected = {step.id for step in report.plan.selected} if report.plan else set()
    groups = (
        PluginFaults(name, ids[name], faults, f"disable-plugin:{ids[name]}" in selected)
        for name, faults in by_plugin.items()
    )
    return sorted(groups, key=lambda group: group.goes_with_plan)


def _ids_of_others(report: Report) -> dict[str, str]:
    rows = report.scan.installed_plugins.plugins
    return {row.name: row.id for row in rows if not row.id.endswith(_OWN_PLUGINS)}
