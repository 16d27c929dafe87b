"""TF-IDF similarity between short texts, without comparing all pairs."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain

# A text is indexed under its rarest terms only: texts that share none of them are not alike.
_INDEXED_TERMS = 16
_POSTINGS_READ = 24
MAX_NEIGHBOURS = 5
# Among a handful of texts, any word that two share would otherwise count as common.
_UNSEEN_TEXTS = 30
# Copies of one text can fill a collection, and its words must still count.
_LEAST_RARITY = 10

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CJK_RUN = f"[{_CJK}]+"  # Compiled on first use: the ranges cost milliseconds.
_WORD = re.compile(r"\w[\w+#]*")
_ENDING = re.compile(r"(?<=...)(?:(?:i[sz]|at)?(?:ations?|ions?|ing|e[dsr]?|ers|ors?)|ments?|ies|y|(?<!s)s)$")
_FILLER = """
a about across after against agent all also always an and any anything are as ask asked asking asks at
based be been before best between both but by can claude command comprehensive could cover covering covers
do does doing e.g each eg etc even every expert for from get given has have help helps how if in include
includes including into invoke invoked is it its just like make master may me mention mentions more must my
need needed needs new of on one or other our out over own per please practices proactively provide provides
request requests say says should skill so some someone something specialist specializing such than that the
their them then there these they this those through to trigger triggered triggers up us use used user users
uses using via want wants was we what when whenever where whether which while who why will with within work
working would you your
"""
_STOP_WORDS = frozenset(_FILLER.split())


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """A lower-case word without its ending; empty for one that says nothing about a topic."""
    if word in _STOP_WORDS or len(word) < 2 or word.isdigit():
        return ""
    return _ENDING.sub("", word) if len(word) < 40 else word


@lru_cache(maxsize=512)
def terms_of(text: str) -> Mapping[str, str]:
    """The text's topic terms, each with a word that spells it. CJK text gives pairs of characters."""
    text = text.replace("_", " ").lower()
    pairs: list[str] = []
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        pairs = [run[i : i + 2] for run in re.findall(_CJK_RUN, text) for i in range(len(run) - 1)]
        text = re.sub(_CJK_RUN, " ", text)
    words = _WORD.findall(text) + pairs
    terms = dict(zip(map(stem, words), words, strict=True))
    terms.pop("", None)
    return terms


class TermIndex:
    """The cosine of texts' term sets, each term weighted by its rarity among these texts."""

    def __init__(self, documents: Sequence[Mapping[str, str]]) -> None:
        self._documents = documents
        self._frequency = Counter(chain.from_iterable(documents))
        total = len(documents) + _UNSEEN_TEXTS
        self._squared_weight = {
            term: (1 + math.log(max(total / (count + 1), _LEAST_RARITY))) ** 2
            for term, count in self._frequency.items()
        }

    def shared_words(self, first: int, second: int) -> list[str]:
        """The words that two texts have in common, rarest first."""
        words, others = self._documents[first], self._documents[second]
        shared = sorted(filter(others.__contains__, words), key=self._frequency.__getitem__)
        return [words[term] for term in shared]

    def similar_pairs(self, threshold: float) -> Iterator[tuple[int, int, float]]:
        """(earlier, later, similarity), pairing each text with at most `MAX_NEIGHBOURS` earlier ones."""
        weight_of = self._squared_weight.__getitem__
        term_sets = [frozenset(document) for document in self._documents]
        norms = [math.sqrt(sum(map(weight_of, document))) for document in self._documents]
        repeated = {term for term, count in self._frequency.items() if count > 1}
        postings: dict[str, list[int]] = {term: [] for term in repeated}
        for later, terms in enumerate(term_sets):
            rarest = sorted(sorted(terms & repeated), key=weight_of, reverse=True)[:_INDEXED_TERMS]
            lists = [postings[term] for term in rarest]
            hits = Counter(chain.from_iterable([posting[-_POSTINGS_READ:] for posting in lists]))
            for earlier in sorted(hits, key=hits.__getitem__, reverse=True)[:MAX_NEIGHBOURS]:
                if hits[earlier] < 2:
                    break
                product = math.fsum(map(weight_of, terms & term_sets[earlier]))
                similarity = product / (norms[earlier] * norms[later])
                if similarity >= threshold:
                    yield earlier, later, similarity
            for posting in lists:
                posting.append(later)
