"""`hardcoded_credential`: known token shapes, and random-looking values under secret names."""

import binascii
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import log2

from cchealth.analysis.text_kinds import TextKind
from cchealth.security.detector import (
    PLACEHOLDER,
    UNEXCUSED,
    Detector,
    Harm,
    RawHit,
    Suspicion,
    matching,
)
from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import ByteMatch, Pattern
from cchealth.security.scanned_text import REACH, ScannedText
from cchealth.syntax import secrets

_CONSEQUENCE = "so anyone who can read the file can use it"
_MADE_UP = Pattern(
    r"example|sample|dummy|fake|placeholder|redacted|changeme|your|x{5}|0{6}|123456|abcdef|abc123|a1b2c3"
    r"|test[_-]|[_-]test|[_-]here|\.\.\.|^(?:my)?p(?:@|%40)ss|password"
    # The samples in the manuals of AWS and Google, and the usual one of a UUID.
    r"|wJalrXUtnFEMI|DaGmWKa4JsXZ|^550e8400-"
)
_SAMPLE_AWS_SECRET = Pattern(r"(?-i:[A-Za-z0-9/+]{30}EXAMPLEKEY)")
_SAMPLE_CLAIM = Pattern(r'"1234567890"|"j(?:ohn|ane) doe"|"iss": ?"[\w-]*\b(?:demo|example|sample)"')
_WORD = Pattern(r"(?-i:[A-Z]?[a-z]{4,}|[A-Z]{3,}_|_[A-Z]{3,})")
_PHRASE = Pattern(r"^(?-i:[a-z]+(?:(?:[ :_-][a-z]+)+\d{0,3}|[_-]\d{1,4}))$")
_NOT_SECRET_NAME = Pattern(
    r"(?:pub(?:lic|lishable)?|site|cache|idempotency|page|next|continuation"
    r"|csrf|storage|anon|gpg|test|fake)[\w-]*$"
)
_PUBLIC_VALUE = Pattern(r"^(?:pk_|phc_|0x[0-9a-f]{40}$|sha\d+-|/|\./)|(?-i:[a-z](?:Key|Token|Secret))$")
# The name ends in `_KEY` without saying which kind, as `API_KEY` does.
_ANY_KEY_IN_HEX = Pattern(r"^_KEY\W+[0-9a-f-]+$")
# Git's `signingkey` only names a key.
_FINGERPRINT = Pattern(r"^(?-i:signing[kK]ey\W+[0-9A-F]{16}(?:[0-9A-F]{24})?)$")
_TOKENS = [(Pattern(f"(?-i:{shape.pattern})"), shape) for shape in secrets.TOKEN_SHAPES]
_ASSIGNED = Pattern(
    rf"(?-i:(?:{secrets.SECRET_NAME}){secrets.ASSIGNMENT}\\?[\"'`]?|{secrets.AUTH_SCHEME}"
    rf"|--[\w-]{{0,12}}(?:{secrets.SECRET_NAME}) [\"']?)(\w[\w+/=!@#%^*~.-]{{15,}})([(\[]?)"
)
_MAYBE_SAMPLE = Suspicion(Confidence.UNCERTAIN, "documents often show an expired token as a sample")
_ISSUED = Suspicion(Confidence.SUSPICIOUS, "it has the shape of a real one, and looks random")
_MAYBE_ID = Suspicion(
    Confidence.UNCERTAIN, "a key of this form may be a public fingerprint or id", routine=True
)
_SHARED_LINK = Suspicion(Confidence.LIKELY_SAFE, "it is part of a link that was made to be shared")
_SHORT = Suspicion(Confidence.UNCERTAIN, "it looks random, but is short for a key", routine=True)


def _entropy(value: bytes) -> float:
    return -sum(count / len(value) * log2(count / len(value)) for count in Counter(value).values())


def _is_made_up(value: bytes) -> bool:
    """Whether a person typed this: it has telling words, little variety, or counts upwards."""
    # A long random value holds a short telling word by chance, so only its ends are read.
    if _MADE_UP.search(value[:60]) or _MADE_UP.search(value[-20:]):
        return True
    in_words = sum(len(word[0]) for word in _WORD.finditer(value))
    return _entropy(value) < 3 or _counts_upwards(value) or in_words > len(value) * 0.7


def _counts_upwards(value: bytes) -> bool:
    """As `ghijk` does, or `g7h8i9`."""
    steps = (sum(later - one == 1 for one, later in zip(value, value[gap:], strict=False)) for gap in (1, 2))
    return max(steps) > len(value) / 2


def _spells_words(value: bytes) -> bool:
    """Whether this is a phrase such as "user:password" in Base64."""
    try:
        text = binascii.a2b_base64(value, strict_mode=True)
    except binascii.Error:
        return False
    return bool(_PHRASE.search(text) or (text.isascii() and _MADE_UP.search(text)))


def _judge_value(value: bytes) -> Suspicion | None:
    """Judge a value that only its place marks as secret. Names and phrases are no hit at all."""
    kinds = [
        "digit" if character.isdigit() else character.isupper()
        for character in value.decode("latin-1")
        if character.isalnum()
    ]
    changes = sum(first != second for first, second in pairwise(kinds))
    if "digit" not in kinds or changes < len(value) / 4 or _PUBLIC_VALUE.search(value):
        return None
    if _is_made_up(value) or _spells_words(value):
        return PLACEHOLDER
    return UNEXCUSED if len(value) >= 20 else _SHORT


def _has_sample_claims(token: bytes) -> bool:
    """Whether a web token names the usual sample subject, or a demonstration as its issuer."""
    claims = token.split(b".")[1].replace(b"-", b"+").replace(b"_", b"/")
    return _SAMPLE_CLAIM.search(binascii.a2b_base64(claims[: len(claims) // 4 * 4])) is not None


def _judge_token(source: ScannedText, match: ByteMatch) -> Suspicion:
    is_web_token = match[0].startswith(b"eyJ")
    # A web token is only as good as its signature, its third part.
    value = b"".join(match[1].split(b".")[2:]) if is_web_token else match[1]
    if _is_made_up(value) or (is_web_token and _has_sample_claims(match[1])):
        return PLACEHOLDER
    # An AWS key only names an account. It opens nothing without the secret beside it.
    beside = max(0, match.start() - REACH), match.end() + REACH
    if match[0].startswith((b"AKIA", b"ASIA")) and _SAMPLE_AWS_SECRET.search(source.data, *beside):
        return PLACEHOLDER
    return _MAYBE_SAMPLE if is_web_token and source.kind is TextKind.PROSE else _ISSUED


def _find_tokens(source: ScannedText) -> Iterator[RawHit]:
    for pattern, shape in _TOKENS:
        if any(prefix.encode("ascii") in source.data for prefix in shape.prefixes):
            what = f"{shape.name} is written here, {_CONSEQUENCE}"
            for match in pattern.finditer(source.data):
                yield RawHit(match.start(), match.end(), what, _judge_token(source, match))


def _find_assigned(source: ScannedText) -> Iterator[RawHit]:
    what = f"a random-looking value is given to a secret name, {_CONSEQUENCE}"
    for match in _ASSIGNED.finditer(source.data):
        before = source.before(match.start())
        suspicion = None if match[2] or _NOT_SECRET_NAME.search(before[-20:]) else _judge_value(match[1])
        if _FINGERPRINT.search(match[0]):
            continue
        if suspicion is UNEXCUSED and _ANY_KEY_IN_HEX.search(match[0]):
            suspicion = _MAYBE_ID
        elif suspicion is UNEXCUSED and source.kind is TextKind.PROSE:
            if match[0].startswith(b"token=") and before.endswith((b"?", b"&", b"&amp;", b"&#x26;")):
                suspicion = _SHARED_LINK
            elif match[0].startswith(b'token"') and before.endswith((b'"', b'"access_', b'"refresh_')):
                suspicion = _MAYBE_SAMPLE
        if suspicion:
            yield RawHit(match.start(1), match.end(1), what, suspicion)


def _judge_private_key(match: ByteMatch) -> Suspicion:
    # A sample often starts as a real key does, and then runs out of ideas.
    is_sample = len(match[1]) < 60 or _is_made_up(match[1][:60]) or _counts_upwards(match[2] or b"")
    return PLACEHOLDER if is_sample else _ISSUED


def _judge_url_password(match: ByteMatch) -> Suspicion | None:
    is_literal = len(match[1]) >= 12 and match[1][:1] not in b"${<%"
    return _judge_value(match[1]) if is_literal else None


_PREFIXES = "|".join(re.escape(prefix) for shape in secrets.TOKEN_SHAPES for prefix in shape.prefixes)

DETECTORS = (
    Detector(Category.HARDCODED_CREDENTIAL, Harm.PRESENCE, rf"\b(?-i:{_PREFIXES})", _find_tokens),
    Detector(
        Category.HARDCODED_CREDENTIAL,
        Harm.PRESENCE,
        "private key[ -][b-]",
        matching(
            rf"(?-i:{secrets.PRIVATE_KEY_HEADER})(?:\s|\\[nr]|[\"',]|[\w-]+: [\w,-]+)+([a-z0-9+/]{{16,}})"
            r"(?:(?:\s|\\[nr])+([a-z0-9+/]{16,}))?",
            f"a private key is written here, {_CONSEQUENCE}",
            _judge_private_key,
        ),
    ),
    Detector(
        Category.HARDCODED_CREDENTIAL,
        Harm.VALUE,
        r"""(?:(?:key|token|secret|passw(?:or)?d|phrase|credentials?|_auth|_pwd)\\?["']?[ \t]*[:=]"""
        r"""(?: ?str(?:ing)? ?=|[=>])?|bearer |basic |--[a-z-]*(?:key|token|secret|password) )"""
        r"""[ \t]*\\?["'`]?[a-z_+/=!@#%^*~.-]*\d""",
        _find_assigned,
    ),
    Detector(
        Category.HARDCODED_CREDENTIAL,
        Harm.VALUE,
        r"://[^\s/:@]*:[^\s/@]+@",
        matching(secrets.URL_PASSWORD, f"a URL holds a password, {_CONSEQUENCE}", _judge_url_password),
    ),
)
