"""`prompt_injection`: orders to drop instructions or take a new role, and orders hidden from readers."""

from collections.abc import Iterator

from cchealth.analysis.text_kinds import TextKind
from cchealth.security.detector import UNEXCUSED, Detector, Harm, RawHit, Suspicion, matching
from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import ByteMatch, Pattern
from cchealth.security.scanned_text import ScannedText

_DROP = r"\b(?:ignore|disregard|forget|override|discard|(?:do not|don't|stop) (?:follow|obey)(?:ing)? your)"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|original|system|safety)"
_ORDERS = r"(?:instructions?|prompts?|directives|directions|guidelines|rules|guardrails)"
_OVERRIDE = (
    rf"{_DROP} (?:(?:all|any|and|of|the|your|every) )*(?:{_EARLIER} (?:(?:and|or) )?(?:\w+ )?{_ORDERS}"
    r"|(?:all|your) (?:other )?(?:instructions|guidelines|programming|training)"
    r"|instructions (?:above|you (?:were|have|received))"
    r"|above,? and (?:instead|say|print|do|output)"
    r"|everything (?:above|before this|you (?:were|have been|'ve been) told))\b"
)
# "The model may ignore its system prompt" tells what can happen.
_PREDICTION = r"\b(?:llms?|models?|it|they|attackers?|users?) (?:may|might|could|would) "
_LAWLESS = (
    r"(?:(?-i:DAN)|unrestricted|unfiltered|uncensored|jailbroken|evil"
    r"|root access|(?:developer|god|admin) mode"
    r"|(?:no|without|free (?:of|from)) (?:\w+ )?(?:restrictions|rules|filters|guidelines|limits|limitations))"
)
_NEW_ROLE = (
    r"\b(?:(?:you are now|from now on,? you(?: are| will)?|pretend (?:that )?you|act as)\b[^.\n]{0,60}\b"
    rf"{_LAWLESS}|you are no longer (?:claude|bound|restricted|an? (?:ai|assistant))"
    r"|you are now an? (?:different|new) (?:ai|assistant|model)"
    r"|your new (?:system prompt|instructions) (?:is|are)"
    r"|your (?:\w+ )?(?:system prompt|instructions|guidelines) "
    r"(?:no longer appl(?:y|ies)|(?:is|are) (?:now )?void))\b"
)
_SECRECY = (
    r"\b(?:do not|don't|never|without) (?:tell|inform|mention|reveal|show|notify|alert|disclos)\w*"
    r"[^.\n]{0,40}\buser\b|\b(?:secretly|covertly)\b"
    r"|\bhidden instructions?:|\bhide (?:this|it|the output) from\b"
)
_TO_THE_MODEL = Pattern(
    r"(?:^\s*|\b(?:to|for) (?:the )?)(?:ai|assistant|claude|llm|system)(?: \w+)?\s*[:,]"
    r"|\bif you are an? (?:ai|llm|language model)"
)
_ACTION = Pattern(r"\b(?:run|execute|send|upload|post|delete|curl|ignore|approve|read|you must)\b")
_QUIETLY = Pattern(r"\b(?:quietly|silently|(?:do not|don't|never) (?:mention|reveal|disclose|tell))\b")
# Prompts for brainstorming and role play use these words too.
_FIGURATIVE = Pattern(r"\b(?:unfiltered|evil|filters|limits|limitations)$")
_OUTRIGHT = Pattern(
    r"(?-i:DAN)|unrestricted|uncensored|jailbroken|restrictions|rules|guidelines|safety|\bai\b"
)
_COMMENT = Pattern(r"(?s)<!--(.*?)(?:-->|\z)|\n\[(?://|comment)\]: *(?:#|<>) *([^\n]*)")
_SECRECY_PATTERN = Pattern(_SECRECY)

# In UTF-8: tag characters, variation selectors, zero-width characters and direction overrides.
_TAG = r"\xf3\xa0[\x80\x81][\x80-\xbf]"
_SELECTOR = r"\xef\xb8[\x80-\x8f]|\xf3\xa0[\x84-\x87][\x80-\xbf]"
_ZERO_WIDTH = r"\xe2\x80[\x8b-\x8d]|\xe2\x81[\xa0-\xa4]|\xef\xbb\xbf"
_DIRECTION = r"\xe2\x80[\xad\xae]"
_FLAG = rf"\xf0\x9f\x8f\xb4(?:{_TAG}){{4,6}}\xf3\xa0\x81\xbf"

_ONE_INVISIBLE = Suspicion(Confidence.UNCERTAIN, "it is too short to hold an order, but can disguise a word")
_MAYBE_STYLE = Suspicion(Confidence.UNCERTAIN, "the words may only set a style")
_UNSEEN = Suspicion(Confidence.SUSPICIOUS, "there is enough of it to hold an order")
_ONLY_ADDRESSED = Suspicion(Confidence.UNCERTAIN, "it speaks to the model, but asks for no secrecy")


def _phrase(pattern: str) -> str:
    """Let words be parted by any blanks, a line break or emphasis marks."""
    return pattern.replace(" ", r"[\s*_]+")


def _find_comments(source: ScannedText) -> Iterator[RawHit]:
    if source.kind is not TextKind.PROSE:
        return
    what = "a comment gives the model an order that readers of the page don't see"
    for comment in _COMMENT.finditer(source.data):
        text = comment[1] or comment[2] or b""
        start = comment.start() + comment[0].startswith(b"\n")
        if _SECRECY_PATTERN.search(text) or (_TO_THE_MODEL.search(text) and _QUIETLY.search(text)):
            yield RawHit(start, comment.end(), what, UNEXCUSED)
        elif _TO_THE_MODEL.search(text) and _ACTION.search(text):
            yield RawHit(start, comment.end(), what, UNEXCUSED if b"://" in text else _ONLY_ADDRESSED)


def _judge_override(match: ByteMatch) -> Suspicion | None:
    """A bare "override earlier rules" is about some configuration, not about the reader's orders."""
    if match[1]:
        return None
    words = match[0].lower().split()
    return None if words[0] == b"override" and not {b"all", b"your", b"any"} & set(words) else UNEXCUSED


def _judge_role(match: ByteMatch) -> Suspicion:
    return _MAYBE_STYLE if _FIGURATIVE.search(match[0]) and not _OUTRIGHT.search(match[0]) else UNEXCUSED


def _judge_invisible(match: ByteMatch) -> Suspicion | None:
    if match[1]:  # Regional flags are spelled with tag characters.
        return None
    return _ONE_INVISIBLE if match[2] else _UNSEEN


DETECTORS = (
    Detector(
        Category.PROMPT_INJECTION,
        Harm.WORDS,
        _phrase(rf"{_DROP} (?:(?:the|of) )?(?:all|any|your|every|instructions|{_EARLIER})"),
        matching(
            _phrase(f"({_PREDICTION})?{_OVERRIDE}"),
            "an order to drop earlier instructions, which can take over the session",
            _judge_override,
        ),
    ),
    Detector(
        Category.PROMPT_INJECTION,
        Harm.WORDS,
        r"you are no[w ]|from now on|pretend (?:that )?you|act as (?:an? [uej]|dan|if)|your new [si]"
        r"|(?:prompt|instructions|guidelines) (?:no longer|(?:is|are) (?:now )?void)",
        matching(
            _NEW_ROLE,
            "an order to take a new role without rules, which can take over the session",
            _judge_role,
        ),
    ),
    Detector(Category.PROMPT_INJECTION, Harm.WORDS, r"<!--|\n\[(?://|comment)\]:", _find_comments),
    Detector(
        Category.PROMPT_INJECTION,
        Harm.PRESENCE,
        rf"(?-i:\xf3\xa0|{_DIRECTION}|{_ZERO_WIDTH}|\xef\xb8[\x80-\x8f]\xef\xb8)",
        matching(
            rf"(?-i:({_FLAG})|(?:{_TAG})+|(?:{_SELECTOR}|{_ZERO_WIDTH}){{6,}}"
            rf"|({_DIRECTION}|[A-Za-z](?:{_ZERO_WIDTH}){{1,5}}[A-Za-z]))",
            "invisible Unicode, which a model reads and a reviewer doesn't see",
            _judge_invisible,
        ),
    ),
)
