"""Loads the environment again with each lever's edit made, and ranks what that gains."""

from collections.abc import Callable, Sequence
from functools import partial

from cchealth.changes.edit import EditError, applied
from cchealth.environment.areas.startup import built_in, loads_upfront, text_load
from cchealth.environment.facts import Facts
from cchealth.environment.levers import files, listing
from cchealth.environment.levers.candidate import LeverCandidate
from cchealth.environment.report import Lever, Report
from cchealth.environment.scan import ServerRow
from cchealth.environment.tokens import Tokens
from cchealth.loader.session import load_session
from cchealth.model.session import Held, Session, State
from cchealth.syntax.wording import counted

Proposer = Callable[[Facts, Report], LeverCandidate | None]
# Each makes one candidate of all that it finds, so the number of reloads is fixed.
PROPOSERS: tuple[Proposer, ...] = (
    *(listing.make_manual, listing.hide_unused, listing.trim_descriptions, listing.disable_plugins),
    *(listing.raise_budget, files.scope_rules, files.drop_imports, files.split_instructions),
    *(files.move_bodies, files.defer_schemas),
)


def levers(facts: Facts, report: Report) -> tuple[Lever, ...]:
    tried = (facts.guarded(partial(_tried, facts, report, each), None, each.__name__) for each in PROPOSERS)
    ranked = sorted(filter(None, tried), key=lambda each: (each[1].when != "start-up", -each[0]))
    return tuple(lever for _, lever in ranked)


def _tried(facts: Facts, report: Report, propose: Proposer) -> tuple[int, Lever] | None:
    """With its gain: tokens saved, and tokens of descriptions given back. What a budget buys counts half."""
    if not (candidate := propose(facts, report)) or not candidate.tasks:
        return None
    try:
        overlay = applied(facts.reader.files, candidate.edit)
    except EditError:
        return None
    before, after = facts.session, load_session(facts.reader.over(overlay), facts.session.launch)
    kind, area, title, evidence, tasks = candidate
    steps = tuple(task.told for task in tasks)
    if kind == "move-body":
        saved = _body_tokens(facts, before) - _body_tokens(facts, after)
        effect = f"Saves ~{saved:,} tokens{' in all' if len(steps) > 1 else ''} on use, none at the start."
        return saved, Lever(kind, area, title, effect, evidence, "on-use", Tokens(saved), (), steps)

    saved, saves_unknown = text_load(before).total() - text_load(after).total(), False
    if loads_upfront(before) and not loads_upfront(after):
        schemas = _deferrable_schemas(facts, report.scan.context_metrics.mcp_servers)
        saved, saves_unknown = saved + built_in(before).deferred_tools + (schemas or 0), schemas is None
    restored, displaced = _given_back(before, after), _given_back(after, before)
    given_back = (sum(restored.values()) - sum(displaced.values())) // before.model.characters_per_token
    gain = given_back // 2 if kind == "raise-budget" else saved + given_back
    if gain <= 0:
        return None
    effect = _effect(saved, len(restored), _bare(before), _bare(after), saves_unknown)
    return gain, Lever(kind, area, title, effect, evidence, "start-up", Tokens(saved), tuple(restored), steps)


def _effect(saved: int, restored: int, was_bare: int, still_bare: int, saves_unknown: bool) -> str:
    parts = []
    if restored:
        left = f" (leaving {still_bare:,} without)" if still_bare else ""
        parts.append(f"{counted(restored, 'skill gets its', 'skills get their')} description back{left}")
    elif was_bare and not still_bare:
        parts.append("the listing fits its budget")
    if saved:
        parts.append(f"every session starts ~{abs(saved):,} tokens {'lighter' if saved > 0 else 'heavier'}")
    if saves_unknown:
        parts.append("MCP schemas of unknown size leave the start-up load")
    text = ", and ".join(parts)
    return f"{text[0].upper()}{text[1:]}."


def _bare(session: Session) -> int:
    return sum(entry.held is Held.BUDGET for entry in session.listing.entries)


def _given_back(before: Session, after: Session) -> dict[str, int]:
    """The width of each description that the budget held back before, and that is sent after."""
    bare = {entry.name for entry in before.listing.entries if entry.held is Held.BUDGET}
    return {
        entry.name: entry.full_width - entry.bare_width
        for entry in after.listing.entries
        if entry.state is State.LISTED and entry.name in bare
    }


def _deferrable_schemas(facts: Facts, servers: Sequence[ServerRow]) -> int | None:
    """The tokens of MCP schemas that tool search would hold back, or None where that is unknown."""
    staying = [server.tokens.tokens for server in servers if server.always_load]
    if not facts.measured or None in staying:
        return None if len(staying) < len(servers) else 0
    return max(facts.measured.categories.get("mcp_tools", 0) - sum(filter(None, staying)), 0)


def _body_tokens(facts: Facts, session: Session) -> int:
    return sum(facts.estimate(skill.document.body) for skill in session.inventory.skills if not skill.skip)
