"""Loads the environment again with each proposal made, and ranks what that gains."""

from __future__ import annotations

from typing import NamedTuple

from cchealth.changes.edit import Edit, EditError, applied
from cchealth.environment.areas.servers import tool_search
from cchealth.environment.areas.startup import built_in, loads_upfront
from cchealth.environment.facts import Facts
from cchealth.environment.levers.files import file_proposals
from cchealth.environment.levers.listing import listing_proposals
from cchealth.environment.levers.proposal import Proposal
from cchealth.environment.load import text_load
from cchealth.environment.report import Lever, ListingBill
from cchealth.environment.scan import Scan
from cchealth.environment.tokens import UNKNOWN, Tokens
from cchealth.loader.session import load_session
from cchealth.model.session import Held, Session, State
from cchealth.syntax.wording import counted


class _Ranked(NamedTuple):
    gain: int
    """Tokens saved, and tokens of descriptions given back. What a larger budget buys counts half."""
    lever: Lever


def levers(facts: Facts, bill: ListingBill, scan: Scan) -> tuple[Lever, ...]:
    """Each kind makes one proposal of all its candidates, so the number of reloads is fixed."""
    proposals = (*listing_proposals(facts, bill, scan), *file_proposals(facts, scan))
    load = _startup_tokens(facts, facts.session)
    ranked = filter(None, (_tried(facts, proposal, load) for proposal in proposals))
    return tuple(r.lever for r in sorted(ranked, key=lambda r: (r.lever.when != "start-up", -r.gain)))


def _tried(facts: Facts, proposal: Proposal, load_before: int) -> _Ranked | None:
    before = facts.session
    try:
        overlay = applied(facts.reader.files, Edit(proposal.title, tuple(proposal.edits)))
    except EditError:
        return None
    after = load_session(facts.reader.over(overlay), before.launch)
    if proposal.kind == "move-body":
        saved = _body_tokens(facts, before) - _body_tokens(facts, after)
        in_all = " in all" if len(proposal.steps) > 1 else ""
        effect = f"Saves ~{saved:,} tokens{in_all} on use, none at the start."
        return _Ranked(saved, _lever(proposal, effect, "on-use", Tokens(saved), ()))

    saved = load_before - _startup_tokens(facts, after)
    restored, displaced = _given_back(before, after), _given_back(after, before)
    width = sum(restored.values()) - sum(displaced.values())
    given_back = width // before.model.characters_per_token
    gain = given_back // 2 if proposal.kind == "raise-budget" else saved + given_back
    saves_unknown = _hides_server_schemas(before, after) and not facts.measured
    if gain <= 0 and not saves_unknown:
        return None
    effect = _effect(saved, len(restored), _bare(before), _bare(after), saves_unknown)
    saving = UNKNOWN if saves_unknown and not saved else Tokens(saved)
    return _Ranked(gain, _lever(proposal, effect, "start-up", saving, tuple(restored)))


def _lever(proposal: Proposal, effect: str, when: str, saving: Tokens, restored: tuple[str, ...]) -> Lever:
    kind, area, title, evidence, steps, _ = proposal
    return Lever(kind, area, title, effect, evidence, when, saving, restored, tuple(steps))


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
    text = ", and ".join(parts) or "The listing gets shorter"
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


def _is_upfront(session: Session) -> bool:
    return loads_upfront(tool_search(session.settings), session.model)


def _hides_server_schemas(before: Session, after: Session) -> bool:
    has_servers = any(not server.skip for server in before.inventory.servers)
    return has_servers and _is_upfront(before) and not _is_upfront(after)


def _startup_tokens(facts: Facts, session: Session) -> int:
    """All that a lever can change."""
    measured = facts.measured.categories.get("mcp_tools", 0) if facts.measured else 0
    schemas = built_in(session.model).deferred_tools + measured
    return text_load(session).total() + (schemas if _is_upfront(session) else 0)


def _body_tokens(facts: Facts, session: Session) -> int:
    return sum(facts.estimate(skill.document.body) for skill in session.inventory.skills if not skill.skip)
