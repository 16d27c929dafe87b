"""§5 Trigger collisions."""

import re
from collections import Counter

from cchealth.environment.report import AREA_TITLES, Area, Overlaps, Pair
from cchealth.llm.collisions import Collision, CollisionEntry, Collisions
from cchealth.model.session import Session, State
from cchealth.syntax.secrets import mask
from cchealth.syntax.wording import counted, tallied


def collision_entries(session: Session) -> list[CollisionEntry]:
    """The skills and commands that the model can choose between, with their whole entry."""
    return [
        CollisionEntry(entry.name, entry.skill.origin.plugin, mask(entry.text))
        for entry in session.listing.entries
        if entry.skill and entry.text and entry.state is not State.UNLISTED
    ]


def overlaps(found: Collisions) -> Overlaps:
    return Overlaps(found.total_descriptions_analyzed, found.method, tuple(map(_pair, found.collisions)))


def collisions_area(found: Overlaps) -> Area:
    kinds = Counter(pair.classification for pair in found.collisions)
    pairs = tallied({"duplicate": kinds["DUPLICATE"], "overlap": kinds["OVERLAP"]})
    summary = f"{pairs or 'None'} among {counted(found.total_descriptions_analyzed, 'description')}"
    if not pairs and found.total_descriptions_analyzed < 2:
        return Area("5", AREA_TITLES["5"], None, "Nothing to compare")
    if found.method == "model":
        return Area("5", AREA_TITLES["5"], None, f"{summary} (model-judged)")
    if not pairs:
        return Area("5", AREA_TITLES["5"], None, summary)
    note = f"Pairs are candidates found by {found.method}, not verdicts: a model judges them better."
    return Area("5", AREA_TITLES["5"], None, f"{summary} (candidates)", (note,))


def _pair(pair: Collision) -> Pair:
    keywords = pair.shared_keywords
    if pair.similarity is not None:
        # A candidate's keywords are words of the descriptions, which no report holds.
        in_names = set(re.findall(r"[^\W_]+", f"{pair.skill_a} {pair.skill_b}".lower()))
        keywords = tuple(word for word in keywords if word in in_names)
    words = tuple(map(mask, keywords))
    return Pair(pair.skill_a, pair.skill_b, pair.classification, words, mask(pair.note), pair.similarity)
