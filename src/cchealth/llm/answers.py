"""Checks a model's answer against what was asked, and keeps inspected text out of its reasons."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence

from cchealth.llm.prompts import CLASSIFICATIONS, KINDS, STATUSES, Json, as_json
from cchealth.syntax.secrets import mask

Cleaner = Callable[[object, Json], list[Json]]
"""Takes an item's results and the item. Gives what may be kept, or raises `BadAnswerError`."""

_REASON_CHARACTERS = 160
_QUOTATION_BYTES = 36
_KEYWORDS = 6
_KEYWORD = re.compile(r"[\w+#.-]{1,24}")
_NOT_A_LETTER = re.compile(r"\\[nrt]|[\W_]")
_LINK = re.compile(r"\w{1,12}://\S*")
_WITHHELD = "The model's reason quoted the file, and is withheld."
_MALFORMED = "the answer was malformed"


class BadAnswerError(Exception):
    """One answer can't be used. The text says why, and never quotes it."""


def results_of(text: str, items: Sequence[Json], clean: Cleaner) -> list[list[Json]]:
    """Each item's results, in order. An answer that is wrong anywhere is trusted nowhere."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadAnswerError(_MALFORMED) from error
    answers = _rows(document.get("answers") if isinstance(document, dict) else None, id=int, results=list)
    by_number = {answer["id"]: answer["results"] for answer in answers}
    if not by_number.keys() <= set(range(1, len(items) + 1)):
        raise BadAnswerError("the answer named something that wasn't asked about")
    if not len(answers) == len(by_number) == len(items):
        raise BadAnswerError("the answer was incomplete")
    return [clean(by_number[number], item) for number, item in enumerate(items, 1)]


def clean_verdicts(results: object, item: Json) -> list[Json]:
    rows = _rows(results, topic=str, status=str, reason=str, better_kind=str)
    if any(row["topic"] not in item["criteria"] for row in rows):
        raise BadAnswerError("the answer named something that wasn't asked about")
    if sorted(row["topic"] for row in rows) != sorted(item["criteria"]):
        raise BadAnswerError("the answer was incomplete")
    if any(row["status"] not in STATUSES or row["better_kind"] not in (*KINDS, "none") for row in rows):
        raise BadAnswerError(_MALFORMED)
    inspected = _letters(as_json({key: value for key, value in item.items() if key != "criteria"}))
    return [row | {"reason": _reason(row["reason"], inspected)} for row in rows]


def clean_collisions(results: object, item: Json) -> list[Json]:
    rows = _rows(results, skill_a=str, skill_b=str, classification=str, reason=str, shared_keywords=list)
    names = Counter(entry["name"] for entry in item["entries"])
    texts = {entry["name"]: entry["description"].lower() for entry in item["entries"]}
    inspected = _letters(" ".join(texts.values()))
    pairs: dict[frozenset[str], Json] = {}
    for row in rows:
        pair = (row["skill_a"], row["skill_b"])
        if not Counter(pair) <= names:
            raise BadAnswerError("the answer named a skill that isn't there")
        if row["classification"] not in CLASSIFICATIONS:
            raise BadAnswerError(_MALFORMED)
        words = (
            word for word in row["shared_keywords"] if isinstance(word, str) and _KEYWORD.fullmatch(word)
        )
        shared = [word for word in words if all(word.lower() in texts[name] for name in pair)]
        cleaned = {"reason": _reason(row["reason"], inspected), "shared_keywords": shared[:_KEYWORDS]}
        pairs.setdefault(frozenset(pair), row | cleaned)
    return list(pairs.values())


def _rows(value: object, **types: type) -> list[Json]:
    """A list of objects with these fields, and without any other."""
    if not isinstance(value, list) or not all(
        isinstance(row, dict) and all(type(row.get(key)) is kind for key, kind in types.items())
        for row in value
    ):
        raise BadAnswerError(_MALFORMED)
    return [{key: row[key] for key in types} for row in value]


def _reason(text: str, inspected: bytes) -> str:
    visible = "".join(character if character.isprintable() else " " for character in text[:2000])
    reason = " ".join(_LINK.sub("[link]", mask(visible)).split())
    if len(reason) > _REASON_CHARACTERS:
        reason = reason[: _REASON_CHARACTERS - 1] + "…"
    letters = _letters(reason)
    starts = range(len(letters) - _QUOTATION_BYTES + 1)
    quotes = any(letters[start : start + _QUOTATION_BYTES] in inspected for start in starts)
    return _WITHHELD if quotes else reason


def _letters(text: str) -> bytes:
    """So that a quotation is found whatever its case, spacing and punctuation."""
    return _NOT_A_LETTER.sub("", text).lower().encode("utf-8", "replace")
