"""`vet` for a terminal: one screen for a plugin, and a table for many."""

from collections.abc import Sequence

from cchealth.output.terminal import Piece, Terminal
from cchealth.output.vet import wording
from cchealth.rules.findings import Severity
from cchealth.syntax.wording import tallied
from cchealth.vetting.results import Ability, AbilityKind, Concern, VettedPlugin, Vetting

_MOST_IN_FULL = 2
_MOST_AUTOMATIC, _MOST_ON_USE, _MOST_FINDINGS = 6, 2, 5
_COLUMNS = ("runs", "unpinned", "sends", "approves", "grants", "settings", "unread")
_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow"}


def render(result: Vetting, out: Terminal, *, verbose: bool) -> str:
    if result.commit:
        out.paragraph(wording.origin(result), style="dim")
    plugins = [plugin for plugin in result.plugins if plugin.kind == "plugin"] or result.plugins
    in_full = result.plugins if verbose else plugins if len(plugins) <= _MOST_IN_FULL else ()
    for plugin in in_full:
        _plugin(plugin, out, verbose)
    if rest := [plugin for plugin in result.plugins if plugin not in in_full]:
        out.heading(
            "Also there" if in_full else "What is there", "`--plugin NAME` shows one, and `--verbose` all"
        )
        _table(rest, out)
    out.gap()
    for note in (*result.notes, wording.CAVEAT):
        out.paragraph(note, style="dim")
    return out.text()


def _plugin(plugin: VettedPlugin, out: Terminal, verbose: bool) -> None:
    out.heading(wording.title(plugin), wording.summary(plugin))
    out.paragraph(f"{wording.cost(plugin)} {wording.uncounted(plugin)}".rstrip(), 2)
    if plugin.update:
        heading, changes = wording.update(plugin)
        out.heading(heading)
        for ability in (each for each in plugin.capabilities if each.new):
            _item(out, ("+ ", "green"), ability.detail, wording.place(plugin, ability))
        for finding in (each for each in plugin.findings if each.new):
            _finding(plugin, finding, out)
        if changes:
            out.paragraph(changes, 2)
    for kind, title in wording.TITLES.items():
        if abilities := [each for each in plugin.capabilities if each.kind is kind]:
            out.heading(title)
            _abilities(plugin, abilities, out, verbose)
    if absent := wording.absent(plugin):
        out.gap()
        out.paragraph(absent)
    out.heading("Findings", "" if plugin.findings else wording.NO_FINDINGS)
    shown = plugin.findings if verbose else plugin.findings[:_MOST_FINDINGS]
    for finding in shown:
        _finding(plugin, finding, out)
    _more(len(plugin.findings) - len(shown), out)


def _abilities(plugin: VettedPlugin, abilities: list[Ability], out: Terminal, verbose: bool) -> None:
    on_use = [each for each in abilities if wording.is_on_use(each)]
    always = [each for each in abilities if not wording.is_on_use(each)]
    shown = abilities if verbose else always[:_MOST_AUTOMATIC] + on_use[:_MOST_ON_USE]
    for ability in shown:
        lead = (
            ("on use  ", "dim") if wording.is_on_use(ability) else ("always  " * ability.automatic, "yellow")
        )
        _item(out, lead, ability.detail, wording.place(plugin, ability))
    _more(len(abilities) - len(shown), out)


def _finding(plugin: VettedPlugin, finding: Concern, out: Terminal) -> None:
    lead = f"{finding.severity:<8}", _STYLES[finding.severity]
    _item(out, lead, finding.message, f"{wording.place(plugin, finding)}, {finding.rule}")


def _item(out: Terminal, lead: Piece, text: str, place: str) -> None:
    out.paragraph(f"{text} ({place})", 2, lead=lead)


def _more(count: int, out: Terminal) -> None:
    if count:
        out.line((f"  and {count:,} more: add --verbose", "dim"))


def _table(plugins: Sequence[VettedPlugin], out: Terminal) -> None:
    rows: list[list[Piece]] = [[(name, "dim") for name in ("", "tokens", *_COLUMNS, "findings")]]
    for plugin, name in zip(plugins, wording.row_names(plugins), strict=True):
        counts = (sum(each.kind is kind for each in plugin.capabilities) for kind in AbilityKind)
        found = {str(level): sum(each.severity is level for each in plugin.findings) for level in _STYLES}
        new = sum(each.new for each in plugin.capabilities)
        remark = f"{tallied(found)} {f'({new} new)' if new else ''}".strip()
        style = "red" if found[Severity.ERROR] else "yellow"
        rows.append(
            [name, f"{plugin.startup_tokens:,}", *(str(count or "-") for count in counts), (remark, style)]
        )
    out.table(rows, right=range(1, len(_COLUMNS) + 2), cut=True)
