"""What automatic edits would do, found by rescoring on an overlay.

Edits are made in rounds, one remedy a round for all skills at once, so that the cost stays linear.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from cchealth.assessment.collection import Collection
from cchealth.assessment.member import CollectionMember
from cchealth.assessment.rating import Rating, rate
from cchealth.assessment.rubric import PROPOSAL_KINDS
from cchealth.changes.edit import Edit, EditError, Move, Replace, changes_of, together
from cchealth.changes.proving import proven
from cchealth.files.overlay import Changes, Content, Overlay
from cchealth.files.system import is_within, lineage

SKILLS_A_STEP = 250
"""How many skills' texts are held at a time."""

Chosen = Mapping[str, Sequence[str]]
"""By remedy, the homes of the members whose edits to make."""


class Round(NamedTuple):
    changes: Changes
    paths: dict[str, list[str]]
    """For each member whose edits could be made, the files that they change."""


class RatedCollection:
    """A collection at one moment. Each member is rated once."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self._ratings: dict[str, Rating] = {}
        self._after: dict[tuple[str, tuple[str, ...]], tuple[Round, RatedCollection]] = {}

    def ratings(self, homes: Iterable[str]) -> dict[str, Rating]:
        members = [self.collection.members[home] for home in homes if home in self.collection.members]
        unrated = [member for member in members if member.home not in self._ratings]
        for start in range(0, len(unrated), SKILLS_A_STEP):
            self.collection.inspect(step := unrated[start : start + SKILLS_A_STEP])
            for member in step:
                self._ratings[member.home] = rate(member, self.collection)
        return {member.home: self._ratings[member.home] for member in members}

    def round(self, remedy: str, homes: Iterable[str]) -> Round:
        changes: dict[str, Content] = {}
        paths: dict[str, list[str]] = {}
        replacements: list[Edit] = []
        for home, rating in self.ratings(homes).items():
            edits = [each.gap.edit for each in rating.gaps if each.gap.remedy == remedy and each.gap.edit]
            kept, own = proven((edit for edit in edits if self.can_make(edit, home)), self._at_once)
            if own:
                paths[home] = list(own)
                changes |= own
                replacements += filter(_only_replaces, kept)
        # Several skills may each add their name to one partner's file.
        changes |= changes_of(self.collection.files, together(replacements))
        return Round(changes, paths)

    def after(self, remedy: str, homes: Sequence[str]) -> tuple[Round, RatedCollection]:
        if (key := (remedy, tuple(homes))) not in self._after:
            made = self.round(remedy, homes)
            overlay = Overlay(self.collection.files, made.changes)
            self._after[key] = (
                made,
                RatedCollection(self.collection.changed(overlay, made.changes)) if made.paths else self,
            )
        return self._after[key]

    def can_make(self, edit: Edit, home: str) -> bool:
        """An edit stays among the collection's skills, and moves none of them away."""
        moves_out = any(isinstance(step, Move) and not is_within(step.to, home) for step in edit.steps)
        return not moves_out and all(self.owner(step.path) for step in edit.steps)

    def owner(self, path: str) -> CollectionMember | None:
        return next((self._homes[folder] for folder in lineage(path) if folder in self._homes), None)

    @cached_property
    def _homes(self) -> dict[str, CollectionMember]:
        members = self.collection.members
        return {self.collection.files.real(home): member for home, member in members.items()} | members

    def _at_once(self, edits: list[Edit]) -> Changes:
        """An edit that rewrites or moves a whole file goes alone."""
        if len(edits) > 1 and not _only_replaces(together(edits)):
            raise EditError("they can't be made at once")
        return changes_of(self.collection.files, together(edits))


def _only_replaces(edit: Edit) -> bool:
    return all(isinstance(step, Replace) for step in edit.steps)


def automatic_remedies(state: RatedCollection, homes: Iterable[str]) -> dict[str, list[str]]:
    """Each remedy for which some of these members have an edit, in the order of dependency."""
    found: dict[str, list[str]] = {remedy: [] for remedy in PROPOSAL_KINDS}
    for home, rating in state.ratings(homes).items():
        for remedy in {each.gap.remedy for each in rating.gaps if each.gap.edit}:
            found[str(remedy)].append(home)
    return {remedy: owners for remedy, owners in found.items() if owners}


def deltas(state: RatedCollection, chosen: Chosen) -> dict[str, dict[str, float]]:
    """By home, then by remedy, what that edit alone gains. One that fails or costs points is left out."""
    found: dict[str, dict[str, float]] = {}
    for remedy, homes in chosen.items():
        made, after = state.after(remedy, homes)
        before = state.ratings(made.paths)
        edited = [home for home, paths in made.paths.items() if _is_edited(state, home, paths)]
        ratings = after.ratings(edited)
        # Other skills' edits in this round may have touched its file too. They are not its own gain.
        for home in made.paths.keys() - edited:
            ratings[home] = rate(state.collection.members[home], after.collection)
        for home, rating in ratings.items():
            if not rating.is_worse_than(before[home]):
                found.setdefault(home, {})[remedy] = round(rating.score - before[home].score, 1)
    return found


def _is_edited(state: RatedCollection, home: str, paths: list[str]) -> bool:
    return any(state.owner(path) is state.collection.members[home] for path in paths)


def projected(state: RatedCollection, chosen: Chosen) -> tuple[RatedCollection, set[str]]:
    """The collection after all the chosen edits, and the members whose scores they can move."""
    affected: set[str] = set()
    for remedy, homes in chosen.items():
        made, after = state.after(remedy, homes)
        affected |= touched(state, made.paths)
        state = after
    return state, affected


def touched(state: RatedCollection, paths: Mapping[str, Sequence[str]]) -> set[str]:
    """The members that make these edits, and those whose files they change."""
    owners = (state.owner(path) for own in paths.values() for path in own)
    return {*paths, *(owner.home for owner in owners if owner)}
