"""Each area's details as rows of plain text, the most telling first."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cchealth.environment.report import Report
from cchealth.output.env_wording import amount, place
from cchealth.syntax.wording import tallied


class Table(NamedTuple):
    headings: Sequence[str]
    rows: list[tuple[str, ...]]
    right: tuple[int, ...]
    """The columns of numbers."""


def tables_of(report: Report) -> dict[str, list[Table]]:
    """By area. Empty tables are left out."""
    scan, bill = report.scan, report.startup
    plugins = (*scan.installed_plugins.plugins, *scan.disabled_plugins)
    skills = (*scan.local_skills, *scan.installed_commands, *scan.installed_skills)
    costs = [(c.label, "at the start", amount(c), c.basis) for c in bill.sources]
    costs += [(c.label, "deferred", amount(c), c.basis) for c in bill.deferred]
    costs += [(c.label, "on demand", amount(c), c.basis) for c in bill.on_demand]
    entries = sorted((entry for entry in report.listing.entries if entry.path), key=lambda e: -e.wanted)
    files = sorted(
        (*scan.claude_md.files, *scan.rules), key=lambda f: (f.load_mode != "always", -(f.tokens.tokens or 0))
    )
    longest = sorted(scan.skill_bodies, key=lambda body: -body.lines)
    tables = {
        "1": [
            _table(
                "Plugin|State|#Uses|Holds",
                (
                    (p.id, p.state, p.uses, tallied(dict(zip(_HELD, p[5:10], strict=True))))
                    for p in sorted(plugins, key=lambda p: p.state in ("enabled", "disabled"))
                ),
            ),
            _table(
                "Skill|#Uses|Last used",
                (
                    (s.name, s.uses, s.last_used)
                    for s in sorted(skills, key=lambda s: -(s.uses or 0))
                    if s.uses
                ),
            ),
            _table(
                "Plugin|Option keys", ((name, ", ".join(keys)) for name, keys in scan.plugin_options.items())
            ),
        ],
        "2": [
            _table("Source|Loads|#Tokens|Basis", costs),
            _table("Plugin|#Tokens|Basis", ((c.id, amount(c), c.basis) for c in bill.plugins)),
        ],
        "3": [
            _table(
                "Skill|#Characters|Sent as",
                (
                    (
                        e.name,
                        e.wanted,
                        "name only" if e.loses_description else "cut" if e.over_cap else "whole",
                    )
                    for e in entries
                ),
            )
        ],
        "4a": [
            _table(
                "Skill|#Lines|File",
                ((b.name, b.lines, place(report, b.path)) for b in longest if b.over_line_limit),
            )
        ],
        "4b": [
            _table(
                "Skill|#Tokens|File",
                (
                    (b.name, amount(b.tokens), place(report, b.path))
                    for b in scan.skill_bodies
                    if b.cut_after_compaction
                ),
            )
        ],
        "5": [
            _table(
                "Skill|Other skill|Class|Keywords|Note",
                ((*p[:3], ", ".join(p.shared_keywords), p.note) for p in report.collisions.collisions),
            )
            if report.collisions.method == "model"
            else _table(
                "Skill|Other skill|Class|Similarity",
                ((*p[:3], p.similarity) for p in report.collisions.collisions),
            )
        ],
        "6": [
            _table(
                "Event|Matcher|Type|Written|Source",
                (
                    (h.event, h.matcher, h.type, "inline" if h.inline else "file", h.plugin or h.source)
                    for h in scan.hook_inventory.hooks
                ),
            )
        ],
        "7": [
            _table(
                "Server|Scope|Transport|#Tokens|Uses",
                (
                    (s.name, s.source, s.transport, amount(s.tokens), s.uses)
                    for s in scan.context_metrics.mcp_servers
                ),
            )
        ],
        "8": [
            _table(
                "Scope|Loads|Compaction|#Lines|#Tokens|File",
                (
                    (
                        f.scope,
                        f.load_mode,
                        "survives" if f.compact_resilient else "lost",
                        f.lines,
                        amount(f.tokens),
                        place(report, f.path),
                    )
                    for f in files
                ),
            )
        ],
        "9": [
            _table(
                "Category|Confidence|Place",
                (
                    (h.category, h.confidence, place(report, h.path, h.line))
                    for h in scan.skill_security.findings
                    if not h.low_risk
                ),
            )
        ],
        "10": [
            _table(
                "Plugin|#Executables|#Monitors|#LSP|#Styles|Channels",
                ((name, *parts) for name, parts in scan.plugin_components.per_plugin.items()),
            )
        ],
    }
    return {area: [table for table in found if table.rows] for area, found in tables.items()}


_HELD = ("skill", "command", "agent", "hook", "server")


def _table(headings: str, rows: Iterable[Sequence[object]]) -> Table:
    """Headings are split at `|`, and `#` marks a column of numbers."""
    names = headings.split("|")
    right = tuple(index for index, name in enumerate(names) if name[0] == "#")
    return Table([name.lstrip("#") for name in names], [tuple(map(_cell, row)) for row in rows], right)


def _cell(value: object) -> str:
    return "-" if value in (None, "") else f"{value:,}" if isinstance(value, int) else str(value)
