"""Measures of a piece of text that hold in any language. Padding and empty headings count for nothing."""

import re
from collections.abc import Iterator
from itertools import islice

SENTENCE = 30
"""The substance of one short sentence."""

_LINE = re.compile(r"\S[^\n]{0,1999}")
WORD = re.compile(r"[^\W\d_]+")
_ONLY_LETTERS = bytes(code if chr(code).isalpha() else ord(" ") for code in range(256))
_PLACEHOLDER = re.compile(
    r"\W*(?:\d+\W+)?(?:(?:todo|tbd|fixme|wip|xxx|placeholder)(?:\W*$|:| -)|n/a\W*$|coming soon"
    r"|to be (?:written|done|added|determined)|replace (?:this )?with (?:a |the )?description"
    r"|(?:insert|add|write|put|your) [\w ]{1,40} here\W*$|[\w ]{1,30} goes here)"
)
_PLACEHOLDER_WORDS = frozenset(
    {"todo", "tbd", "fixme", "wip", "xxx", "placeholder", "n", "soon", "be", "replace", "here"}
)
_PLACEHOLDER_READ = 200
_LOREM_WORDS = """
lorem ipsum consectetur adipiscing eiusmod incididunt aliqua veniam nostrud ullamco aliquip aute irure
reprehenderit cillum pariatur excepteur occaecat cupidatat laborum
"""
_LOREM = frozenset(_LOREM_WORDS.split())
_CLAUSE_END = re.compile(r"[,;:!?\n、。，；：！？・،؛।—]|\.(?!\w)| (?:or|and|&) ")
_ENGLISH_WORDS = "the and of to for with when this that is are you your use from or on it by into any"
_FOREIGN_WORDS = """
der das und für wenn mit oder ein eine le les des et pour une du ou el la los las para cuando que de del y
con um uma não quando il di che een het van voor och att og på yang dan untuk ve bir nie się lub jest ja tai
"""
_ENGLISH, _NOT_ENGLISH = frozenset(_ENGLISH_WORDS.split()), frozenset(_FOREIGN_WORDS.split())
# Han, kana and Hangul say in one character about what an alphabet says in two.
_DENSE_FROM = "\u2e80"
_MOST_A_WORD = 12
_LONGEST_WORD = 30
LINES_READ = 2000
_LANGUAGE_SAMPLE = 1200


def words(text: str) -> list[str]:
    """Lower-case words. Scripts that run their words together give pairs of characters."""
    lower = text.lower()
    if lower.isascii():
        return lower.encode().translate(_ONLY_LETTERS).decode().split()
    found: list[str] = WORD.findall(lower)
    if all(map(str.isascii, found)):
        return found
    return [part for word in found for part in _parts(word)]


def _parts(word: str) -> list[str]:
    unspaced = max(word) >= _DENSE_FROM or (len(word) > _LONGEST_WORD and not word.isascii())
    return [word[start : start + 2] for start in range(0, len(word), 2)] if unspaced else [word]


def is_placeholder(line: str) -> bool:
    """Whether a line only holds the place of text to come."""
    return _is_placeholder(line, words(line[:_PLACEHOLDER_READ]))


def _is_placeholder(line: str, said: list[str]) -> bool:
    if not _LOREM.isdisjoint(said):
        return True
    return not _PLACEHOLDER_WORDS.isdisjoint(said) and bool(_PLACEHOLDER.match(line.lower()))


def content_lines(text: str) -> Iterator[str]:
    """The lines that say something: no headings, fence marks, comments, placeholders or repeats."""
    return (line for line, _ in _content(text))


def _content(text: str) -> Iterator[tuple[str, list[str]]]:
    seen: set[tuple[str, ...]] = {()}
    in_comment = False
    for match in islice(_LINE.finditer(text), LINES_READ):
        line = match[0].rstrip()
        if in_comment or line.startswith("<!--"):
            in_comment = "-->" not in line
        elif not line.startswith(("#", "```", "~~~")):
            said = words(line)
            if (key := tuple(said)) not in seen and not _is_placeholder(line, said):
                seen.add(key)
                yield line, said


def substance(text: str, enough: int) -> int:
    """How many characters of real content a text has, counted no further than `enough`."""
    size, earned, vocabulary = -1, 0, set()
    for line, said in _content(text):
        size += len(" ".join(line.split())) + 1
        if size < enough and not line.isascii():
            size += sum(character >= _DENSE_FROM for character in line)
        vocabulary.update(said)
        if (earned := min(size, len(vocabulary) * _MOST_A_WORD)) >= enough:
            return enough
    return earned


def is_substantive(text: str, least: int = SENTENCE) -> bool:
    return substance(text, least) >= least


def clauses(text: str) -> list[str]:
    """The different parts of a short text, as its punctuation divides it."""
    parts = {frozenset(words(part)): part.strip() for part in _CLAUSE_END.split(text)}
    return [part for said, part in parts.items() if said and not is_placeholder(part)]


def is_english(text: str) -> bool:
    """Whether English wording can be expected of this text. Where it can't, go by structure."""
    english, foreign, total = _signs_of_language(text)
    return english >= foreign and (english > 0 or total < 25)


def is_foreign(text: str) -> bool:
    """Whether it is plainly in another language. A list of nouns is neither this nor `is_english`."""
    if text.count(" the ", 0, _LANGUAGE_SAMPLE) + text.count(" and ", 0, _LANGUAGE_SAMPLE) > 3:
        return False
    english, foreign, _ = _signs_of_language(text)
    return foreign > max(english, 2)


def _signs_of_language(text: str) -> tuple[int, int, int]:
    sample = text[:_LANGUAGE_SAMPLE]
    found = words(sample)
    english = sum(map(_ENGLISH.__contains__, found))
    foreign = sum(map(_NOT_ENGLISH.__contains__, found))
    if not sample.isascii():
        foreign += sum(not word.isascii() for word in found) // 2
    return english, foreign, len(found)
