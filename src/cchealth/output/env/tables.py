"""Each area's details as rows of plain text, the most telling first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cchealth.environment.report import ListingEntry, Report
from cchealth.environment.scan import PluginRow
from cchealth.output.env.wording import amount, place
from cchealth.syntax.wording import tallied


class Table(NamedTuple):
    headings: Sequence[str]
    rows: list[tuple[str, ...]]
    right: tuple[int, ...]
    """The columns of numbers."""


def tables_of(report: Report) -> dict[str, list[Table]]:
    """By area. Empty tables are left out."""
    builders = {
        "1": _inventory,
        "2": _startup,
        "3": _descriptions,
        "4a": _long_bodies,
        "4b": _cut_bodies,
        "5": _collisions,
        "6": _hooks,
        "7": _servers,
        "8": _instructions,
        "9": _security,
        "10": _plugin_components,
    }
    return {area: [table for table in build(report) if table.rows] for area, build in builders.items()}


def _inventory(report: Report) -> Iterator[Table]:
    scan = report.scan
    plugins = [*scan.installed_plugins.plugins, *scan.disabled_plugins]
    plugins.sort(key=lambda plugin: plugin.state in ("enabled", "disabled"))
    yield _table("Plugin|State|#Uses|Holds", ((p.id, p.state, p.uses, _holdings(p)) for p in plugins))
    skills = [*scan.local_skills, *scan.installed_commands, *scan.installed_skills]
    skills.sort(key=lambda skill: -(skill.uses or 0))
    yield _table("Skill|#Uses|Last used", ((s.name, s.uses, s.last_used) for s in skills if s.uses))
    options = ((name, ", ".join(keys)) for name, keys in scan.plugin_options.items())
    yield _table("Plugin|Option keys", options)


def _holdings(plugin: PluginRow) -> str:
    counts = {
        "skill": plugin.skills,
        "command": plugin.commands,
        "workflow": plugin.workflows,
        "agent": plugin.agents,
        "hook": plugin.hooks,
        "server": plugin.mcp_servers,
    }
    return tallied(counts)


def _startup(report: Report) -> Iterator[Table]:
    bill = report.startup
    groups = {"at the start": bill.sources, "deferred": bill.deferred, "on demand": bill.on_demand}
    rows = ((c.label, when, amount(c), c.basis) for when, costs in groups.items() for c in costs)
    yield _table("Source|Loads|#Tokens|Basis", rows)
    yield _table("Plugin|#Tokens|Basis", ((c.id, amount(c), c.basis) for c in bill.plugins))


def _descriptions(report: Report) -> Iterator[Table]:
    entries = sorted((entry for entry in report.listing.entries if entry.path), key=lambda e: -e.wanted)
    rows = ((e.name, e.wanted, _sent_as(e)) for e in entries)
    yield _table("Skill|#Characters|Sent as", rows)


def _sent_as(entry: ListingEntry) -> str:
    if entry.held_by:
        return "no description" if entry.held_by == "no-description" else "name only"
    return "cut" if entry.over_cap else "whole"


def _long_bodies(report: Report) -> Iterator[Table]:
    bodies = sorted(report.scan.skill_bodies, key=lambda body: -body.lines)
    rows = ((b.name, b.lines, place(report, b.path)) for b in bodies if b.over_line_limit)
    yield _table("Skill|#Lines|File", rows)


def _cut_bodies(report: Report) -> Iterator[Table]:
    bodies = (body for body in report.scan.skill_bodies if body.cut_after_compaction)
    yield _table("Skill|#Tokens|File", ((b.name, amount(b.tokens), place(report, b.path)) for b in bodies))


def _collisions(report: Report) -> Iterator[Table]:
    pairs = report.collisions.collisions
    if report.collisions.method == "model":
        verdicts = (
            (p.skill_a, p.skill_b, p.classification, ", ".join(p.shared_keywords), p.note) for p in pairs
        )
        yield _table("Skill|Other skill|Class|Keywords|Note", verdicts)
    else:
        candidates = ((p.skill_a, p.skill_b, p.classification, p.similarity) for p in pairs)
        yield _table("Skill|Other skill|Class|Similarity", candidates)


def _hooks(report: Report) -> Iterator[Table]:
    rows = (
        (h.event, h.matcher, h.type, "inline" if h.inline else "file", h.plugin or h.source)
        for h in report.scan.hook_inventory.hooks
    )
    yield _table("Event|Matcher|Type|Written|Source", rows)


def _servers(report: Report) -> Iterator[Table]:
    servers = report.scan.context_metrics.mcp_servers
    rows = ((s.name, s.source, s.transport, amount(s.tokens), s.uses) for s in servers)
    yield _table("Server|Scope|Transport|#Tokens|Uses", rows)


def _instructions(report: Report) -> Iterator[Table]:
    files = [*report.scan.claude_md.files, *report.scan.rules]
    files.sort(key=lambda file: (file.load_mode != "always", -(file.tokens.tokens or 0)))
    fates = {True: "survives", False: "lost"}
    rows = (
        (f.scope, f.load_mode, fates[f.compact_resilient], f.lines, amount(f.tokens), place(report, f.path))
        for f in files
    )
    yield _table("Scope|Loads|Compaction|#Lines|#Tokens|File", rows)


def _security(report: Report) -> Iterator[Table]:
    hits = (hit for hit in report.scan.skill_security.findings if not hit.low_risk)
    rows = ((hit.category, hit.confidence, place(report, hit.path, hit.line)) for hit in hits)
    yield _table("Category|Confidence|Place", rows)


def _plugin_components(report: Report) -> Iterator[Table]:
    rows = ((name, *parts) for name, parts in report.scan.plugin_components.per_plugin.items())
    yield _table("Plugin|#Executables|#Monitors|#LSP|#Styles|Channels", rows)


def _table(headings: str, rows: Iterable[Sequence[object]]) -> Table:
    """Headings are split at `|`, and `#` marks a column of numbers."""
    names = headings.split("|")
    right = tuple(index for index, name in enumerate(names) if name[0] == "#")
    return Table([name.lstrip("#") for name in names], [tuple(map(_cell, row)) for row in rows], right)


def _cell(value: object) -> str:
    return "-" if value in (None, "") else f"{value:,}" if isinstance(value, int) else str(value)
