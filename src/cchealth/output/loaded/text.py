"""`loaded` for the terminal."""

from collections.abc import Sequence

from cchealth.api.client_comparison import ClientComparison
from cchealth.api.loaded import Loaded, LoadedAgent, LoadedSkill, Skipped
from cchealth.files.display import Shown, familiar, with_familiar_paths
from cchealth.model.skips import Cause
from cchealth.output.terminal import Piece, Terminal
from cchealth.syntax.wording import counted

_HELD = {
    "manual-only": "manual only (disable-model-invocation)",
    "paths": "until a file that matches its `paths` is touched",
    "override": "by skillOverrides",
    "no-description": "it has no description",
    "budget": "no room for its description",
}
_HARMLESS = (
    Cause.DISABLED,
    Cause.EMPTY,
    Cause.SAME_FILE,
    Cause.NOT_A_COMPONENT,
    Cause.NOT_PICKED,
    Cause.SYNCED,
)


def render(result: Loaded, out: Terminal, home: str) -> str:
    def shown(path: str) -> str:
        return familiar(path, result.project, home)

    if result.comparison:
        return _comparison(result, result.comparison, out, home)
    model, listing = result.model, result.listing
    out.line((f"What Claude Code {result.client_version} loads in {result.project}", "bold"))
    out.line((f"{model.id} (from {model.chosen_by}), {model.usable_window:,} tokens", "dim"))
    out.line((f"The version is from {result.client_chosen_by}.", "dim"))
    _notes(result, out)
    if result.main_agent:
        out.line((f"The session runs as the agent {result.main_agent.name}", "dim"))
    _skips(out, "Dropped", [skip for skip in result.skipped if skip.cause not in _HARMLESS], shown, "red")

    own = [skill for skill in result.skills if skill.path]
    bundled = counted(len(result.skills) - len(own), "bundled skill")
    has_workflows = any(skill.kind == "workflow" for skill in own)
    out.heading(
        f"{'Skills, commands and workflows' if has_workflows else 'Skills and commands'} ({len(own)})",
        f"and {bundled}",
    )
    over = f"; whole, it would take {listing.wanted:,}" if listing.wanted > listing.budget else ""
    out.paragraph(f"The listing takes {listing.sent:,} of {listing.budget:,} characters{over}.", 2, "dim")
    out.table([(skill.name, (skill.source, "dim"), _skill_text(skill)) for skill in own], cut=True)

    _section(out, "Agents", [(agent.name, (agent.source, "dim"), _tools(agent)) for agent in result.agents])
    _section(
        out,
        "Instructions",
        [
            (
                shown(file.path),
                (file.scope, "dim"),
                counted(file.lines, "line") + (", cut at the cap" if file.cut else ""),
            )
            for file in (result.managed_instructions, *result.instructions)
            if file
        ],
    )
    if result.output_styles:
        rows = [(s.name, (s.source, "dim"), "in use" if s.active else "") for s in result.output_styles]
        _section(out, "Output styles", rows)
    _section(
        out,
        "Plugins",
        [(plugin.id, plugin.version or "", (shown(plugin.path), "dim")) for plugin in result.plugins],
    )
    _section(out, "MCP servers", [(s.name, (s.source, "dim"), s.transport) for s in result.mcp_servers])
    _section(
        out,
        "Hooks",
        [(h.event, h.matcher or "*", (h.source, "dim"), h.command or f"({h.type})") for h in result.hooks],
        cut=True,
    )
    _skips(
        out, "Left out on purpose", [skip for skip in result.skipped if skip.cause in _HARMLESS], shown, ""
    )
    return out.text()


def _comparison(result: Loaded, comparison: ClientComparison, out: Terminal, home: str) -> str:
    versions = f"{result.client_version} to {comparison.client_version}"
    out.line((f"What changes from Claude Code {versions} in {result.project}", "bold"))
    _notes(result, out)
    if not comparison.differences:
        out.paragraph("Nothing, in what is recorded of the two.")
    groups: dict[tuple[str, str, str], list[str]] = {}
    for kind, name, before, after in comparison.differences:
        shown = with_familiar_paths(f" {name}", result.project, home).lstrip()
        groups.setdefault((kind, before, after), []).append(shown)
    for (kind, before, after), names in groups.items():
        what = f"{kind} {names[0]}" if len(names) == 1 else f"{kind}, {len(names):,} of them"
        out.paragraph(f"{what}: {before} -> {after}", 2)
        if len(names) > 1:
            out.paragraph(", ".join(names), 6, "dim")
    return out.text()


def _notes(result: Loaded, out: Terminal) -> None:
    for note in result.notes:
        out.paragraph(note, lead=("note: ", "yellow"))


def _section(out: Terminal, title: str, rows: Sequence[Sequence[Piece]], cut: bool = False) -> None:
    out.heading(f"{title} ({len(rows)})")
    out.table(rows, cut=cut)


def _skips(out: Terminal, title: str, skips: list[Skipped], shown: Shown, style: str) -> None:
    if skips:
        out.heading(f"{title} ({len(skips)})")
    for skip in skips:
        out.line("  ", (shown(skip.path) + (f":{skip.line}" if skip.line > 1 else ""), style))
        out.paragraph(f"{skip.reason} {skip.cure}", 4)


def _skill_text(skill: LoadedSkill) -> Piece:
    if not skill.held_by:
        return skill.text or ""
    is_loss = skill.held_by in ("budget", "no-description")
    return f"[{skill.state}: {_HELD[skill.held_by]}]", "yellow" if is_loss else "dim"


def _tools(agent: LoadedAgent) -> str:
    if agent.tools:
        return ", ".join(tool for tool in agent.tools if tool not in agent.disallowed_tools) or "no tools"
    return "all tools" + (f" except {', '.join(agent.disallowed_tools)}" if agent.disallowed_tools else "")
