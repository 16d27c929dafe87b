"""What a model that judges collisions is given (the inventory), and what it hands back (the verdict)."""

import json
import re
from collections.abc import Iterable

from cchealth.errors import UsageError
from cchealth.files.saved_text import read_saved_text, text_at
from cchealth.llm.collisions import Classification, Collision, CollisionEntry, Collisions

_NO_PLUGIN = "local"
_LINE_BREAKERS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_OBJECT_START = re.compile(r"^[ \t]*\{", re.M)
_CLASSIFICATIONS: dict[str, Classification] = {"DUPLICATE": "DUPLICATE", "OVERLAP": "OVERLAP"}


def inventory_text(entries: Iterable[CollisionEntry]) -> str:
    """One `[plugin] name: description` a line, with `[local]` outside plugins. No entry can span two."""
    lines = (f"[{entry.plugin or _NO_PLUGIN}] {entry.name}: {entry.description}" for entry in entries)
    return "".join(_LINE_BREAKERS.sub(" ", line).rstrip() + "\n" for line in lines)


def read_verdict(path: str) -> Collisions:
    """The verdict in a `--collisions` file. Raises `UsageError` with the file and the cause."""
    text = read_saved_text(path)
    try:
        return parse_verdict(text)
    except UsageError as error:
        raise UsageError(f"{path} is not a collision verdict: {error}") from error


def parse_verdict(text: str) -> Collisions:
    """A model's verdict, unchanged and in its order. A code fence or prose may surround the JSON.

    Raises `UsageError` that names the first field that is wrong.
    """
    start = _OBJECT_START.search(text)
    try:
        verdict, _ = json.JSONDecoder().raw_decode(text, start.end() - 1 if start else text.index("{"))
    except json.JSONDecodeError as error:
        raise UsageError(f"invalid JSON at line {error.lineno}, column {error.colno}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError("it holds no readable JSON object") from error
    total, pairs = verdict.get("total_descriptions_analyzed"), verdict.get("collisions")
    if not isinstance(pairs, list):
        raise UsageError("`collisions` must be a list")
    if type(total) is not int or total < 0:
        raise UsageError("`total_descriptions_analyzed` must be a whole number")
    return Collisions(
        total, tuple(_collision(pair, f"collisions[{i}]") for i, pair in enumerate(pairs)), "model"
    )


def _collision(pair: object, where: str) -> Collision:
    if not isinstance(pair, dict):
        raise UsageError(f"`{where}` must be an object")
    for key in ("skill_a", "skill_b"):
        if not text_at(pair, key):
            raise UsageError(f"`{where}.{key}` must be a name")
    classification = _CLASSIFICATIONS.get(text_at(pair, "classification").upper())
    if classification is None:
        raise UsageError(f"`{where}.classification` must be DUPLICATE or OVERLAP")
    keywords = pair.get("shared_keywords") or []
    if not isinstance(keywords, list) or not all(isinstance(word, str) for word in keywords):
        raise UsageError(f"`{where}.shared_keywords` must be a list of strings")
    return Collision(
        text_at(pair, "skill_a"),
        text_at(pair, "skill_b"),
        classification,
        tuple(keywords),
        text_at(pair, "note"),
    )
