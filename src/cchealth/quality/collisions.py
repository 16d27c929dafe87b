"""Trigger collisions: pairs of descriptions that one request could match equally well."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from cchealth.llm.collisions import Classification, Collision, CollisionEntry, Collisions, Method
from cchealth.quality.similarity import TermIndex, stem, terms_of


class _Thresholds(NamedTuple):
    overlap: float
    duplicate: float


_TF_IDF = _Thresholds(overlap=0.38, duplicate=0.75)
_EMBEDDINGS = _Thresholds(overlap=0.72, duplicate=0.93)
_KEYWORDS_SHOWN = 6
_CHARACTERS_READ = 2000  # More than a listing entry can hold.
_NOTES: dict[Classification, str] = {
    "DUPLICATE": "The descriptions say nearly the same. Keep one, or say how they differ.",
    "OVERLAP": "One request could match both. Say in each when to use the other.",
}

# What a description rules out is no part of its topic.
_EXCLUSION = re.compile(
    r"(?:\. for [^.]{1,200}, (?:see|use)| not (?:for|when|to be used)| distinct from"
    r"| (?:do not|don['’]t|never) (?:use|trigger|invoke))\b(?:[^.]|\.(?=\S))*"
)
# A plain word is taken for a name only where the phrase ends with it: "use `deep`", not "use deep links".
_REFERRAL = re.compile(
    r"\b(?:use|see|prefer|try|unlike|than|(?:defers?|routes?|redirects?|companion) to|instead of"
    r"|distinct from|complements|pairs with|after|before) (?:the )?[`/'\"]*"
    r"(\w+(?:[:-]\w+)+|\w+(?=[`'\".,;)]|$| (?:skill|agent|command|instead|for|when)\b))"
)
_OPPOSITE_WORDS = """
create/delete add/remove import/export encode/decode encrypt/decrypt start/stop start/cancel enable/disable
install/uninstall read/write upload/download push/pull open/close backup/restore save/restore send/receive
compress/extract lock/unlock merge/split frontend/backend client/server requesting/receiving
"""
_OPPOSITES = {(stem(one), stem(other)) for one, other in re.findall(r"(\w+)/(\w+)", _OPPOSITE_WORDS)}
_PROPER_NOUN = re.compile(r"(?<=[^.!?] )[a-z.]?[A-Z][\w+#]*")


def find_collisions(entries: Sequence[CollisionEntry], *, semantic: bool = False) -> Collisions:
    """Candidate pairs, closest first, without complements and those where one defers to the other.

    The result stays linear in size: copies of one description are each paired with the first of them,
    which alone stands for them against the rest, and an entry keeps only its nearest neighbours.

    `semantic` adds the pairs that embeddings find. It may download a model, so pass it only when the
    user asked; when the model can't be had, the result is the TF-IDF one with a `notice`.
    """
    copies: dict[str, list[int]] = {}
    for position, entry in enumerate(entries):
        if text := " ".join(entry.description[:_CHARACTERS_READ].lower().split()):
            copies.setdefault(text, []).append(position)
    groups = list(copies.values())
    profiles = [_Profile(entries[group[0]], text) for text, group in copies.items()]
    index = TermIndex([profile.terms for profile in profiles])

    found = _classified(index.similar_pairs(_TF_IDF.overlap), _TF_IDF)
    method: Method = "tf-idf"
    notice = None
    if semantic:
        from cchealth.quality.semantic import SemanticUnavailableError, semantic_pairs

        try:
            pairs = semantic_pairs([profile.topic for profile in profiles], _EMBEDDINGS.overlap)
            duplicates = {pair: verdict for pair, verdict in found.items() if verdict[0] == "DUPLICATE"}
            found |= _classified(pairs, _EMBEDDINGS) | duplicates
            method = "embeddings"
        except SemanticUnavailableError as error:
            notice = f"Collisions were found by TF-IDF, because {error}."

    def collision(a: int, b: int, kind: Classification, similarity: float, words: list[str]) -> Collision:
        keywords = tuple(words[:_KEYWORDS_SHOWN])
        return Collision(entries[a].name, entries[b].name, kind, keywords, _NOTES[kind], similarity, (a, b))

    collisions = [
        collision(groups[a][0], groups[b][0], kind, similarity, index.shared_words(a, b))
        for (a, b), (kind, similarity) in found.items()
        if not profiles[a].is_told_apart_from(profiles[b], kind)
    ]
    for number, (first, *others) in enumerate(groups):
        words = index.shared_words(number, number) if others else []
        collisions += [collision(first, other, "DUPLICATE", 1.0, words) for other in others]
    collisions.sort(key=lambda pair: (pair.classification, -(pair.similarity or 0), pair.positions))
    return Collisions(sum(map(len, groups)), tuple(collisions), method, notice)


def _classified(
    pairs: Iterable[tuple[int, int, float]], thresholds: _Thresholds
) -> dict[tuple[int, int], tuple[Classification, float]]:
    return {
        (a, b): ("DUPLICATE" if similarity >= thresholds.duplicate else "OVERLAP", round(similarity, 2))
        for a, b, similarity in pairs
    }


class _Profile:
    """What one description is about, and what sets it apart from a similar one."""

    def __init__(self, entry: CollisionEntry, text: str) -> None:
        self._entry = entry
        self._text = text
        self._short_name = entry.name.rpartition(":")[2].lower()
        self.topic = _EXCLUSION.sub("", text)
        self.terms = terms_of(self.topic)

    def is_told_apart_from(self, other: _Profile, kind: Classification) -> bool:
        if self._defers_to(other) or other._defers_to(self):
            return True
        mine, theirs = self.terms.keys() - other.terms, other.terms.keys() - self.terms
        if not mine or not theirs:
            return False
        if any((a in mine and b in theirs) or (b in mine and a in theirs) for a, b in _OPPOSITES):
            return True
        # One job for two products: the names say so (discord, telegram), or nothing else differs.
        my_subjects, their_subjects = mine & self._name_terms, theirs & other._name_terms
        if my_subjects & self._proper_nouns and their_subjects & other._proper_nouns:
            return True
        if mine <= self._proper_nouns and theirs <= other._proper_nouns:
            return True
        # The parts of one plugin share its vocabulary, and their names divide the work.
        siblings = self._entry.plugin is not None and self._entry.plugin == other._entry.plugin
        return siblings and kind == "OVERLAP" and bool(my_subjects and their_subjects)

    def _defers_to(self, other: _Profile) -> bool:
        name = other._short_name
        return other._entry.name.lower() in self._referrals or (
            name != self._short_name and name in self._referrals
        )

    @cached_property
    def _referrals(self) -> set[str]:
        return set(_REFERRAL.findall(self._text))

    @cached_property
    def _name_terms(self) -> set[str]:
        return set(terms_of(f"{self._entry.plugin or ''} {self._entry.name}"))

    @cached_property
    def _proper_nouns(self) -> set[str]:
        words = _PROPER_NOUN.findall(self._entry.description, 0, _CHARACTERS_READ)
        return set(terms_of(" ".join(words)))
