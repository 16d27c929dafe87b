"""What secrets look like, and how to hide them in text that is about to be shown.

The public patterns mean the same to `re` and to RE2, as the security scan shares them: whatever it can
match, `mask` hides.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class TokenShape(NamedTuple):
    """A kind of token that its issuer marks with a prefix."""

    name: str
    prefixes: tuple[str, ...]
    body: str

    @property
    def pattern(self) -> str:
        return rf"\b(?:{'|'.join(map(re.escape, self.prefixes))})({self.body})"


TOKEN_SHAPES = (
    TokenShape("an Anthropic key", ("sk-ant-",), r"[\w-]{20,}"),
    TokenShape("an OpenAI-style key", ("sk-",), r"(?:proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,}"),
    TokenShape("an AWS access key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    TokenShape("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\w{20,}"),
    TokenShape("a GitLab token", ("glpat-",), r"[\w-]{20,}"),
    TokenShape("a Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"), r"\d[\w-]{10,}"),
    TokenShape("a Slack webhook", ("hooks.slack.com/services/",), r"T\w{6,12}/B\w{6,12}/\w{20,}"),
    TokenShape("a Discord webhook", ("discord.com/api/webhooks/",), r"\d{15,22}/[\w-]{30,}"),
    TokenShape("a Stripe key", ("sk_live_", "rk_live_", "whsec_"), r"[A-Za-z0-9]{16,}"),
    TokenShape("a Google key", ("AIza", "GOCSPX-", "ya29."), r"[\w-]{28,}"),
    TokenShape("an npm token", ("npm_",), r"[A-Za-z0-9]{36,}"),
    TokenShape("a PyPI token", ("pypi-AgE",), r"[\w-]{50,}"),
    TokenShape("a Hugging Face token", ("hf_",), r"[A-Za-z0-9]{30,}"),
    TokenShape("a SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{40,}"),
    TokenShape("a signed web token", ("eyJ",), r"[\w-]{10,300}\.eyJ[\w-]{10,}(?:\.[\w-]*)?"),
)

_NAME_ENDINGS = ("key", "token", "secret", "password", "passwd", "passphrase", "credential", "auth", "pwd")
_KEY_KINDS = "api|access|secret|private|auth|signing|encryption|license|master|account|service|app|client"
# The end of a name such as `DB_PASSWORD`, `apiKey` or `--token`.
SECRET_NAME = (
    rf"(?i:(?:{_KEY_KINDS})[_-]?key|token|secret|passw(?:or)?d|passphrase|credentials?|_auth|_pwd)|_KEY"
)
ASSIGNMENT = r"""\\?["']?[ \t]{0,40}(?::[ \t]?str(?:ing)?[ \t]?=|:=|=>|[:=])[ \t]{0,40}"""
PRIVATE_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
URL_PASSWORD = r"""://[^\s/:@"'`]{0,100}:([^\s/@"'`]{1,300})@"""
AUTH_SCHEME = r"(?:Bearer|bearer|Basic)[ \t]+"

_VALUE = r"""(?:\\?"([^"\r\n]+?)(?=\\?"|[\r\n]|$)|'([^'\r\n]+)|`?([^\s"'`,;&|<>(){}\[\]\\]++)(?![(\[]))"""
# One line of a private key, shown without its header. Digests are in one case only.
_KEY_LINE = r"\s*+(?=[^a-z]*+[a-z])(?=[^A-Z]*+[A-Z])(?=\D*+\d)([A-Za-z0-9+/]{64}|[A-Za-z0-9+/]{70})\s*+"
_BARE_VALUE = r"""([^\s"'`,;&|<>()\\]+)"""
_REFERENCE = (
    r"\$\{?[A-Za-z_][\w.]*(?::?-)?\}?|\$\d?|\$\(.*|\$?\{.*\}|<.*>|%\w+%"
    r"|(?:process|import\.meta)\.env\.[A-Z_]+!?|[Tt]rue|[Ff]alse|None|null"
)


class _Hider(NamedTuple):
    hints: tuple[str, ...]  # Lower case. The pattern is compiled only once one of them is seen.
    pattern: str
    in_sentences: bool = False  # Plain words may stand here too, as in "Bearer tokens expire".


_HIDERS = (
    _Hider(("private key",), rf"{PRIVATE_KEY_HEADER}((?s:.*?))(?:-----END|\Z)"),
    _Hider(_NAME_ENDINGS, rf"(?:{SECRET_NAME})=(?!=){_VALUE}"),
    _Hider(_NAME_ENDINGS, rf"(?:{SECRET_NAME})(?!:-[^ ]){ASSIGNMENT}(?!=){_VALUE}", in_sentences=True),
    _Hider(_NAME_ENDINGS, rf"(?:{SECRET_NAME}):-([^\s}}]+)"),
    _Hider(
        _NAME_ENDINGS,
        rf"""--[\w-]{{0,30}}?(?:{SECRET_NAME}|key|auth)(?:=|["']?,?[ \t]+|["'],)"""
        rf"""(?![-\s]|(?:to|or|and|is|for|flag|option)\b){_VALUE}""",
    ),
    _Hider(("bearer", "basic"), AUTH_SCHEME + _BARE_VALUE, in_sentences=True),
    _Hider(
        ("authorization", "cookie"),
        rf"""(?i:authorization|cookie){ASSIGNMENT}\\?["']?(?i:(?:bearer|basic"""
        rf"""|token|bot|api-?key) +)?+{_BARE_VALUE}""",
        in_sentences=True,
    ),
    _Hider(("authorization",), rf"(?i:authorization: ?(?:bearer|basic|token) +){_BARE_VALUE}"),
    _Hider(("@",), URL_PASSWORD),
    _Hider(("@",), r"""://(?!git@)([^\s/:@"'`]{1,300})@"""),
    _Hider(("@",), r"""://([^\s/:@"'`]{1,300}):[^\s/@"'`]{0,300}@"""),
    _Hider(("?", "&"), rf"""[?&](?:[\w-]{{0,30}}?(?:{SECRET_NAME})|key|sig|signature|auth)=([^\s"'`&#)]+)"""),
    _Hider(("curl",), r"""\s(?:-u|--user)[ =]?["']?[^\s:"']{0,100}:(?!//)([^\s"']+)"""),
)
_HINTS = tuple(dict.fromkeys(hint for hider in _HIDERS for hint in hider.hints))
_PREFIXES = tuple((prefix, shape) for shape in TOKEN_SHAPES for prefix in shape.prefixes)


def mask(text: str) -> str:
    """Replace each secret with asterisks, keeping the length, the line breaks and `$VAR` references."""
    spans = sorted(_secret_spans(text))
    if not spans:
        return text
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], re.sub(r"[^\r\n]", "*", text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    for shape in {shape for prefix, shape in _PREFIXES if prefix in text}:
        for match in re.finditer(shape.pattern, text, re.ASCII):
            yield match.span(1)
    if len(text) >= 64 and (line := re.fullmatch(_KEY_LINE, text)):
        yield line.span(1)
    lower = text.lower()
    seen = {hint for hint in _HINTS if hint in lower}
    if not seen:
        return
    for hider in _HIDERS:
        if seen.isdisjoint(hider.hints):
            continue
        for match in re.finditer(hider.pattern, text, re.ASCII):
            group = match.lastindex or 0
            value, (start, end) = match[group], match.span(group)
            is_word = hider.in_sentences and text[start - 1] not in "\"'" and _is_plain_word(value)
            if not is_word and not _is_reference(value):
                yield start, end


def _is_plain_word(value: str) -> bool:
    return (
        re.fullmatch(r"[A-Za-z][a-z-]{0,15}(?:[A-Z][a-z]{2,8})?[.:]?|[A-Z]{1,8}|[\d.]{1,5}|\W+", value)
        is not None
    )


def _is_reference(value: str) -> bool:
    return re.fullmatch(_REFERENCE, value) is not None
