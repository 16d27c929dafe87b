"""Loads the environment again with each lever's edit made, and ranks what that gains."""

from collections.abc import Callable, Sequence
from functools import partial

from cchealth.changes.edit import EditError, applied
from cchealth.environment.areas.startup import loads_upfront
from cchealth.environment.facts import Facts
from cchealth.environment.levers import budget, files, listing, plugins
from cchealth.environment.levers.candidate import LeverCandidate
from cchealth.environment.levers.gain import gain_between
from cchealth.environment.report import Lever, Report
from cchealth.environment.scan import ServerRow
from cchealth.environment.tokens import Tokens
from cchealth.loader.session import load_session
from cchealth.model.session import Session

Proposer = Callable[[Facts, Report], LeverCandidate | None]
# Each makes one candidate of all that it finds, so the number of reloads is fixed.
PROPOSERS: tuple[Proposer, ...] = (
    *(listing.make_manual, listing.hide_unused, listing.trim_descriptions, plugins.disable_plugins),
    *(budget.raise_budget, files.scope_rules, files.drop_imports, files.split_instructions),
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

    defers = loads_upfront(before) and not loads_upfront(after)
    schemas = _deferrable_schemas(facts, report.scan.context_metrics.mcp_servers) if defers else 0
    gain = gain_between(before, after, schemas)
    worth = gain.given_back // 2 if kind == "raise-budget" else gain.saved + gain.given_back
    lever = Lever(
        kind, area, title, gain.told, evidence, "start-up", Tokens(gain.saved), gain.restored, steps
    )
    return (worth, lever) if worth > 0 else None


def _deferrable_schemas(facts: Facts, servers: Sequence[ServerRow]) -> int | None:
    """The tokens of MCP schemas that tool search would hold back, or None where that is unknown."""
    staying = [server.tokens.tokens for server in servers if server.always_load]
    if not facts.measured or None in staying:
        return None if len(staying) < len(servers) else 0
    return max(facts.measured.categories.get("mcp_tools", 0) - sum(filter(None, staying)), 0)


def _body_tokens(facts: Facts, session: Session) -> int:
    return sum(facts.estimate(skill.document.body) for skill in session.inventory.skills if not skill.skip)
