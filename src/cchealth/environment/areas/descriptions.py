"""§3 Descriptions: the skill listing against its budget."""

from collections.abc import Iterator

from cchealth.client.constants import DOCS
from cchealth.environment.facts import Facts
from cchealth.environment.report import AREA_TITLES, Area, Drift, ListingBill, ListingEntry, Status
from cchealth.environment.scan import Preload
from cchealth.model.components import Scope, Skill
from cchealth.model.session import Held, Listed, State
from cchealth.syntax.wording import counted, named, tallied

_FILLING_PERCENT = 70
_MANY_OVER_CAP = 2
_LARGEST = 5


def listing_bill(facts: Facts) -> ListingBill:
    listing = facts.session.listing
    entries = tuple(_entry(entry) for entry in listing.entries if entry.state is not State.UNLISTED)
    own = sorted((entry for entry in entries if entry.path), key=lambda entry: -entry.wanted)
    own_width = sum(entry.wanted for entry in own)
    unlisted = [entry.held for entry in listing.entries if entry.state is State.UNLISTED]
    return ListingBill(
        budget=listing.budget,
        entry_cap=listing.entry_cap,
        wanted=listing.wanted,
        sent=listing.sent,
        bundled=max(listing.wanted - own_width - len(own), 0),
        saturation=round(listing.wanted / max(listing.budget, 1), 4),
        entries=entries,
        losing_description=tuple(entry.name for entry in entries if entry.loses_description),
        over_cap=tuple(entry.name for entry in own if entry.over_cap),
        largest=tuple(entry.name for entry in own[:_LARGEST]),
        over_twice_mean=tuple(entry.name for entry in own if entry.wanted * len(own) > 2 * own_width),
        manual_only=unlisted.count(Held.MANUAL_ONLY),
        hidden=len(unlisted) - unlisted.count(Held.MANUAL_ONLY),
        drift=_drift(facts, entries),
    )


def descriptions_area(facts: Facts, bill: ListingBill, preloads: tuple[Preload, ...]) -> Area:
    percent = bill.wanted * 100 // max(bill.budget, 1)  # Rounded down, so that 100% is never short of it.
    share = f"{percent}% of" if percent < 200 else f"{bill.saturation:.1f} times"
    summary = f"{share} the {bill.budget:,}-character budget"
    if bill.wanted == bill.bundled:
        summary += ", all of it bundled skills"
    elif losing := len(bill.losing_description):
        summary += f"; {counted(losing, 'skill loses its', 'skills lose their')} description"
        bundled = sum(entry.loses_description and not entry.path for entry in bill.entries)
        if bundled * 10 >= losing:
            summary += f" ({counted(bundled, 'is', 'are')} the client's own)"
    if bill.over_cap:
        summary += f"; {len(bill.over_cap):,} over the cap"
    threshold = (
        f"Attention at 1 entry over {bill.entry_cap:,} characters or {_FILLING_PERCENT}% of the budget; "
        f"critical at {_MANY_OVER_CAP} entries or 100%."
    )
    notes = tuple(_notes(bill, preloads, facts.client.version))
    source = DOCS + "skills#skill-descriptions-are-cut-short"
    return Area("3", AREA_TITLES["3"], _status(bill), summary, notes, threshold, source)


def _crowded_by_bundled(bill: ListingBill) -> bool:
    return bill.bundled * 100 >= _FILLING_PERCENT * bill.budget


def _status(bill: ListingBill) -> Status:
    if bill.wanted == bill.bundled:
        return Status.HEALTHY
    is_over = len(bill.over_cap) >= _MANY_OVER_CAP or bill.wanted >= bill.budget
    taken = bill.bundled if _crowded_by_bundled(bill) else 0
    is_filling = (bill.wanted - taken) * 100 >= _FILLING_PERCENT * (bill.budget - taken)
    return Status.of(critical=is_over, attention=bill.over_cap or is_filling)


def _notes(bill: ListingBill, preloads: tuple[Preload, ...], version: str) -> Iterator[str]:
    if bill.losing_description:
        yield f"The model sees only the name of {named(bill.losing_description)}."
    if bill.over_cap:
        yield f"Cut at {bill.entry_cap:,} characters: {named(bill.over_cap)}."
    room = f", so {_FILLING_PERCENT}% is counted of the room that they leave"
    yield f"Bundled skills take {bill.bundled:,} characters{room if _crowded_by_bundled(bill) else ''}."
    if bill.over_twice_mean:
        yield f"Over twice the mean length: {named(bill.over_twice_mean)}."
    if bill.manual_only or bill.hidden:
        unlisted = tallied({"manual-only skill": bill.manual_only, "hidden skill": bill.hidden})
        yield f"Not listed: {unlisted}."
    if preloads:
        tokens = sum(preload.tokens.tokens or 0 for preload in preloads)
        yield f"Skills are preloaded by {counted(len(preloads), 'agent')}: ~{tokens:,} tokens in all."
    if drift := bill.drift:
        differing = (*drift.sent_bare, *drift.sent_whole, *drift.not_sent, *drift.not_predicted)
        if differing:
            yield (
                f"The listing last sent differs from this prediction in {named(differing)}. "
                "Files, use counts or the model may have changed since."
            )
        elif drift.compared:
            yield f"The listing last sent agrees with this prediction on {counted(drift.compared, 'skill')}."
        if drift.client_version not in (None, version):
            yield f"That session ran client `{drift.client_version}`, and predictions follow {version}."


def _entry(entry: Listed) -> ListingEntry:
    skill, is_overridden = entry.skill, entry.held is Held.OVERRIDE
    has_none = isinstance(skill, Skill) and not (skill.described or skill.when_to_use)
    return ListingEntry(
        name=entry.name,
        source=skill.origin.scope if skill else Scope.BUNDLED,
        plugin=skill.origin.plugin if skill else None,
        path=skill.path if skill else None,
        wanted=entry.bare_width if is_overridden else entry.full_width,
        sent=entry.width,
        loses_description=entry.held is Held.BUDGET,
        over_cap=entry.cut and not is_overridden,
        held_by=entry.held or (Held.NO_DESCRIPTION if has_none else None),
    )


def _drift(facts: Facts, entries: tuple[ListingEntry, ...]) -> Drift | None:
    """Bundled skills come and go with the plan and the mode, so only the others are compared."""
    newest = facts.usage.transcripts.newest
    if not newest or (sent := newest.listing) is None:
        return None
    states = {entry.name: entry.state for entry in facts.session.listing.entries}
    predicted = {entry.name: states[entry.name] is State.LISTED for entry in entries if entry.path}
    known = {*predicted, *facts.client.listing.bundled_widths}
    both = [name for name in predicted if name in sent]
    return Drift(
        client_version=newest.client_version,
        compared=len(both),
        sent_bare=tuple(name for name in both if predicted[name] and not sent[name]),
        sent_whole=tuple(name for name in both if sent[name] and not predicted[name]),
        not_sent=tuple(name for name in predicted if name not in sent),
        not_predicted=tuple(name for name in sent if name not in known),
    )
