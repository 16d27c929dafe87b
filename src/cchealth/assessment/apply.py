"""Makes automatic proposals on disk, checks and rescores, and takes back what made things worse."""

import os
from collections import Counter
from collections.abc import Collection as Many
from collections.abc import Iterable, Sequence
from functools import partial

from cchealth.assessment.projection import RatedCollection, Round, projected, touched
from cchealth.assessment.proposals import automatic_id
from cchealth.assessment.rating import Rating
from cchealth.assessment.results import Application
from cchealth.assessment.run import automatic
from cchealth.assessment.selection import Group
from cchealth.changes.commit import READ_ONLY, is_read_only, on_trial
from cchealth.changes.edit import EditError
from cchealth.changes.proving import proven
from cchealth.errors import UsageError
from cchealth.files.snapshot import Snapshot
from cchealth.rules.findings import Severity
from cchealth.syntax.spelling import nearest


def apply(groups: Sequence[Group], ids: Many[str]) -> list[Application]:
    """No ids means every automatic proposal. A skill's name stands for all of its own."""
    offers = [_offers(group) for group in groups]
    known = {name for offer in offers for names in offer.values() for name in names}
    for wanted in ids:
        if wanted not in known:
            meant = nearest(wanted, [name for name in known if "/" in name])
            hint = (
                f"Did you mean `{meant[0]}`?" if meant else "`cchealth assess -v` marks those that there are."
            )
            raise UsageError(f"No automatic proposal is called `{wanted}`, so nothing was changed. {hint}")
    applications = []
    for group, offer in zip(groups, offers, strict=True):
        chosen: dict[str, list[str]] = {}
        for (remedy, home), names in offer.items():
            if not ids or any(name in ids for name in names):
                chosen.setdefault(remedy, []).append(home)
        applications += _Applier(group.state, chosen).applications() if chosen else []
    return sorted(applications, key=lambda application: application.path)


def _offers(group: Group) -> dict[tuple[str, str], tuple[str, str]]:
    members = group.state.collection.members
    return {
        (remedy, home): (automatic_id(members[home], remedy), members[home].name)
        for remedy, homes in automatic(group).chosen.items()
        for home in homes
    }


class _Applier:
    def __init__(self, state: RatedCollection, chosen: dict[str, list[str]]) -> None:
        self.state, self.chosen = state, chosen
        self.applied: dict[str, list[str]] = {}
        self.undone: dict[str, dict[str, str]] = {}

    def applications(self) -> list[Application]:
        # The disk is read lazily, so all that describes the past is worked out before the first write.
        expected, affected = projected(self.state, self.chosen)
        before, projections = self.state.ratings(affected), expected.ratings(affected)
        for remedy, homes in self.chosen.items():
            proven(homes, partial(self._make, remedy))
        members = self.state.collection.members
        return [
            Application(
                members[home].name,
                members[home].path,
                before[home].score,
                projections[home].score,
                rating.score,
                tuple(self.applied.get(home, ())),
                self.undone.get(home, {}),
            )
            for home, rating in self.state.ratings(affected).items()
        ]

    def _make(self, remedy: str, homes: list[str]) -> None:
        """Writes one round. If part of it fails or does harm, takes all back and says whose edit that was."""
        state, files = self.state, self.state.collection.files
        assert isinstance(files, Snapshot)
        made = state.round(remedy, homes)
        ids = {home: automatic_id(state.collection.members[home], remedy) for home in made.paths}
        affected = touched(state, made.paths)
        scores, faults = state.ratings(affected), _faults(state, affected)
        # Outside git a file's time is the evidence of recency, and a mechanical edit must not renew it.
        untracked = {path for path in made.changes if not state.collection.timeline.is_tracked(path)}
        failures = _read_only(made)
        try:
            if failures:
                raise EditError(READ_ONLY)
            with on_trial(made.changes, files, keep_time=untracked):
                after = RatedCollection(state.collection.changed(files.after(made.changes), made.changes))
                harm = _harm(after, scores, faults)
                for home, paths in made.paths.items():
                    if hurt := touched(state, {home: paths}) & harm.keys():
                        failures[home] = harm[min(hurt)]
                if failures:
                    raise EditError("it did harm")
        except EditError as error:
            failures = failures or dict.fromkeys(made.paths, f"{error}.")
            for home, reason in failures.items():
                self.undone.setdefault(home, {})[ids[home]] = reason
            raise EditError(str(error), failures) from error
        for home in made.paths:
            self.applied.setdefault(home, []).append(ids[home])
        self.state = after


def _read_only(made: Round) -> dict[str, str]:
    locked = ((home, path) for home, paths in made.paths.items() for path in paths if is_read_only(path))
    return {home: f"{os.path.basename(path)} is read-only." for home, path in locked}


def _harm(
    after: RatedCollection, scores: dict[str, Rating], faults: dict[str, Counter[str]]
) -> dict[str, str]:
    """By home, what is worse than these earlier scores and faults."""
    rescored, remaining = after.ratings(scores), _faults(after, scores)
    harm = {}
    for home, rating in scores.items():
        if home not in rescored or rescored[home].is_worse_than(rating):
            harm[home] = "It lowered the score."
        elif added := remaining[home] - faults[home]:
            harm[home] = f"`check` then found `{min(added)}`."
    return harm


def _faults(state: RatedCollection, homes: Iterable[str]) -> dict[str, Counter[str]]:
    """The errors and warnings of `check`, by rule."""
    members = state.collection.members
    found = state.collection.check([members[home] for home in homes if home in members])
    return {
        home: Counter(each.rule for each in findings if each.severity is not Severity.INFO)
        for home, findings in found.items()
    }
