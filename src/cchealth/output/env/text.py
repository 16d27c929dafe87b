"""The environment report on one screen."""

from cchealth.environment.plan.results import APPLY_COMMAND
from cchealth.environment.plugin_faults import PluginFaults, own_faults, plugin_faults
from cchealth.environment.recommendations import APPLY_THE_PLAN
from cchealth.environment.report import Lever, Recommendation, Report
from cchealth.environment.scan import Fault
from cchealth.output.env.tables import tables_of
from cchealth.output.env.wording import amount, load, place, tally
from cchealth.output.terminal import Terminal
from cchealth.output.tune.wording import grouped, offer
from cchealth.syntax.wording import counted

_STYLES = {"healthy": "green", "attention": "yellow", "critical": "red", "error": "red", "warning": "yellow"}
_SHOWN = 3
_SOURCES_SHOWN = 4
_BAR = 20
_LONGEST_SNIPPET = 400


def render(report: Report, out: Terminal, *, verbose: bool) -> str:
    model = report.model
    out.line(("Environment health", "bold"), f"  {tally(report)}")
    out.paragraph(f"{model.id}, from {model.chosen_by}; as client {report.client_version} loads it", 0, "dim")
    for note in report.notes:
        out.paragraph(note, lead=("note: ", "yellow"))
    _faults(report, out, verbose)
    _bill(report, out)
    if verbose:
        _areas_in_full(report, out)
    else:
        _areas(report, out)
    _plan(report, out)
    for lever in _shown_levers(report, verbose):
        _lever(report, out, lever, verbose)
    _next(report, out, verbose)
    if report.changes and report.changes.items:
        out.heading(f"Since {report.changes.since[:10]}")
        for change in report.changes.items[: None if verbose else _SHOWN]:
            out.paragraph(change.text, 2, {True: "green", False: "yellow", None: ""}[change.better])
    if not verbose:
        out.gap()
        unshown = (
            len(report.faults) - len(_shown_faults(report, verbose)) - len(_shown_plugins(report, verbose))
        )
        more = f" ({counted(unshown, 'more finding')})" if unshown else ""
        hints = f"--verbose for all{more}, --open for the dashboard"
        if report.startup.caveat:
            hints += ", --context FILE with the output of /context to measure"
        out.paragraph(f"{hints}.", style="dim")
    return out.text()


def _shown_faults(report: Report, verbose: bool) -> list[Fault]:
    """Of the user's own."""
    own = own_faults(report)
    return own if verbose else [fault for fault in own if fault.severity == "error"][:_SHOWN]


def _shown_plugins(report: Report, verbose: bool) -> list[PluginFaults]:
    plugins = plugin_faults(report)
    room = _SHOWN - len(_shown_faults(report, verbose))
    return plugins if verbose else [plugin for plugin in plugins if plugin.errors][:room]


def _faults(report: Report, out: Terminal, verbose: bool) -> None:
    if shown := _shown_faults(report, verbose):
        out.heading("Not working", _counts(own_faults(report)))
        _worded(report, out, shown)
    if waiting := [fault for fault in report.waiting if verbose or fault.severity == "error"]:
        out.heading("Waiting behind a fault", _counts(list(report.waiting)))
        _worded(report, out, waiting[: None if verbose else 1])
    theirs = [fault for plugin in plugin_faults(report) for fault in plugin.faults]
    if any(verbose or fault.severity == "error" for fault in theirs):
        out.heading("In other people's plugins", f"{_counts(theirs)}: update, report or disable")
    for plugin in _shown_plugins(report, verbose):
        told = f"{plugin.tally}." if verbose else plugin.errors[0].problem
        out.paragraph(f"{told} {plugin.advice}", 2, lead=(f"{plugin.name}  ", "red" if plugin.errors else ""))
        _worded(report, out, plugin.faults if verbose else [])


def _counts(faults: list[Fault]) -> str:
    errors = sum(fault.severity == "error" for fault in faults)
    return f"{counted(errors, 'error')}, {counted(len(faults) - errors, 'warning')}"


def _worded(report: Report, out: Terminal, shown: list[Fault]) -> None:
    alike: dict[tuple[str, str], list[Fault]] = {}
    for fault in shown:
        alike.setdefault((fault.problem, fault.cure), []).append(fault)
    for wording, faults in alike.items():
        for fault in faults:
            where = place(report, fault.path, fault.line)
            out.line("  ", (where, _STYLES[fault.severity]), (f"  {fault.rule}", "dim"))
        out.paragraph(" ".join(wording), 4)


def _bill(report: Report, out: Terminal) -> None:
    out.gap()
    out.paragraph(load(report), lead=("Start-up load  ", "bold"))
    sources = report.startup.sources[:_SOURCES_SHOWN]
    largest = max((cost.tokens or 1 for cost in sources), default=1)
    bars = ("#" * round(_BAR * (cost.tokens or 0) / largest) for cost in sources)
    out.table([(c.label, amount(c), (bar, "cyan")) for c, bar in zip(sources, bars, strict=True)], right=(1,))


def _areas(report: Report, out: Terminal) -> None:
    out.gap()
    width = max(len(area.title) for area in report.areas.values())
    for area in report.areas.values():
        lead = f"{area.id:>2} {area.title:<{width}} {area.status or '-':<9} "
        out.paragraph(area.summary, lead=(lead, _STYLES.get(area.status or "", "")))


def _areas_in_full(report: Report, out: Terminal) -> None:
    tables = tables_of(report)
    for area in report.areas.values():
        out.gap()
        out.line(
            (f"{area.id} {area.title}", "bold"), "  ", (area.status or "", _STYLES.get(area.status or "", ""))
        )
        for text in (f"{area.summary}.", *area.notes):
            out.paragraph(text, 2)
        if area.threshold:
            out.paragraph(f"{area.threshold} {area.source or ''}", 2, "dim")
        for table in tables[area.id]:
            out.gap()
            out.table([[(heading, "dim") for heading in table.headings], *table.rows], 4, table.right)


def _plan(report: Report, out: Terminal) -> None:
    if not (plan := report.plan) or not plan.steps:
        return
    out.gap()
    out.paragraph(plan.outcome if plan.selected else offer(plan), lead=("The plan  ", "bold"))
    if titles := [title.partition(": ")[0] for title, _ in grouped(plan.selected)]:
        more = [f"And {counted(len(titles) - _SHOWN, 'more step')}"] if titles[_SHOWN:] else []
        out.paragraph(" ".join(f"{title}." for title in (*titles[:_SHOWN], *more)), 2)
    out.line("    ", (APPLY_COMMAND, "cyan"), ("  shows the diff and asks, and can be undone", "dim"))


def _shown_levers(report: Report, verbose: bool) -> list[Lever]:
    """The top lever stands in where the plan has no step."""
    if verbose:
        return list(report.levers)
    return [] if report.plan and report.plan.steps else list(report.levers[:1])


def _lever(report: Report, out: Terminal, lever: Lever, verbose: bool) -> None:
    out.gap()
    out.paragraph(lever.title, lead=("Top lever  " if lever is report.top_lever else "Lever  ", "bold"))
    out.paragraph(f"{lever.effect} {lever.evidence}", 2)
    steps = lever.steps[: None if verbose else _SHOWN]
    for step in steps:
        if step.path:
            out.paragraph(
                f"{place(report, step.path, step.line)}: {step.action}{':' if step.snippet else '.'}", 2
            )
        if exact := step.command or step.snippet:
            is_whole = verbose or len(exact) <= _LONGEST_SNIPPET
            out.line("    ", (exact, "cyan") if is_whole else ("(long: --verbose shows it)", "dim"))
    if more := len(lever.steps) - len(steps):
        out.line((f"    and {more:,} more", "dim"))


def _next(report: Report, out: Terminal, verbose: bool) -> None:
    """Leaves out what the screen has already said."""
    worst = (plugin.faults[0] for plugin in _shown_plugins(report, verbose))
    said = {(fault.path, fault.line) for fault in (*_shown_faults(report, verbose), *worst)}
    titles = {APPLY_THE_PLAN, *(lever.title for lever in _shown_levers(report, verbose))}

    def is_new(item: Recommendation) -> bool:
        is_fault = item.area is None and item.severity != "info"
        return (item.path, item.line) not in said if is_fault else item.action not in titles

    most = _SHOWN - bool(report.plan and report.plan.steps)
    items = list(filter(is_new, report.recommendations))[: None if verbose else most]
    if items:
        out.heading("Next")
    for number, item in enumerate(items, 1):
        where = f" ({place(report, item.path, item.line)})" if item.path else ""
        lead = f"{number}. ", _STYLES.get(item.severity, "dim")
        out.paragraph(f"{item.action}{where}. {item.reason}", 2, lead=lead)
