"""What secrets look like, and how to hide them in text that is about to be shown.

The public patterns mean the same to `re` and to RE2, as the security scan shares them: whatever it can
match, `mask` hides. To show a command, a permission rule or a URL, use `redaction`, which shows less.
"""

import re
from collections.abc import Iterable, Iterator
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


# Baselines hash lines with just these hidden, so a new pattern belongs in `_FURTHER_HIDERS`.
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
_SHORT_NAME = (
    r"(?:_|\b(?:PG|DB|SSH))(?:PASS|PW|PAT|PIN|DSN|SALT|COOKIE|SESSION|BEARER)|\b(?:PASS|PWD?|(?i:pwd))"
    r"|(?i:_pass|-auth|-key)"
)
# Each of these programs takes a password by a short option.
_PASSWORD_OPTIONS = (
    (("mysql", "mariadb", "7z", "rar "), "-p"),
    (("sshpass", "mongo", " login", "rabbitmq", "influx"), "-p ?"),
    (("sqlcmd", "zip ", "ipmitool", "mosquitto", "bcp "), "-P ?"),
    (("redis-cli", "valkey-cli"), "-a "),
    (("ldap", "-password"), "-w ?"),
    (("openssl",), "-[kK] "),
    (("smbclient", "rpcclient"), r"-U ?[^\s%]{1,100}%"),
    (("lftp",), r"-u ?[^\s,]{1,100},"),
    (("curl",), r"(?:-[a-zA-Z]{0,5}[uU]|--proxy-user) ?[\\\"']{0,2}[^\s:]{0,100}:(?!//)"),
)
_ARGUMENT = r"""(?:\\?"([^"\r\n]+?)\\?"|'([^'\r\n]+)'|([^\s"'`\\]+?)(?=\)?(?:[\s"'`\\]|$)))"""
_NEXT_ITEM = r"""(?:=|[ \t]+|",\s*(?="))"""
_FURTHER_HIDERS = (
    _Hider(
        ("pass", "pw", "_pat", "_pin", "_dsn", "_salt", "_cookie", "_session", "_bearer", "-auth", "-key"),
        rf"""(?:{_SHORT_NAME})(?:=|\\?": ?(?=\\?")){_VALUE}""",
    ),
    _Hider(
        (*_NAME_ENDINGS, "pass", "-pw", "bearer"),
        rf"""(?<![\w-])--?(?:[\w-]{{0,30}}?(?:{SECRET_NAME}|-bearer)|(?:store|key|db-?|http-)?pass|pwd?)"""
        rf"{_NEXT_ITEM}(?![-\s]|(?:to|or|and|is|for|flag|option)\b){_VALUE}",
    ),
    _Hider(("pass:",), rf"\bpass:{_BARE_VALUE}"),
    _Hider(("sudo -s", "-stdin", "--with-token", "chpasswd"), rf"\b(?:echo|printf) (?:-n )?{_ARGUMENT} ?\|"),
    *(
        _Hider(
            names,
            rf"(?:{'|'.join(name.rstrip() for name in names)})[^\r\n;|&]{{0,200}}? {option}(?!-){_ARGUMENT}",
        )
        for names, option in _PASSWORD_OPTIONS
    ),
)
_HINTS = frozenset(hint for hider in _HIDERS + _FURTHER_HIDERS for hint in hider.hints)
_PREFIXES = tuple((prefix, shape) for shape in TOKEN_SHAPES for prefix in shape.prefixes)

URL_TAIL = r"""://[^\s/?#"'`<>\\]*+([^\s"'`<>\\)]++)"""
"""What follows a URL's host."""
URL_PART = r"(?<![^/?&#=;])[^/?&#=;]++"
# On these, whoever knows the path may post, however plain its words are.
_SECRET_PATH = (
    r"(?:://(?:hooks?\.[\w.-]{1,80}|ntfy\.sh|hc-ping\.com|webhook\.site|api\.day\.app)/(?:services/)?"
    r"""|://[^\s"'`]{1,200}?/(?:webhook(?:s|b2)?/|with/key/|bot(?=\d)))([^\s"'`<>\\)$]++)"""
)
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"


def mask(text: str) -> str:
    """Replace each secret with asterisks, keeping the length, the line breaks and `$VAR` references."""
    return starred(text, secret_spans(text))


def mask_for_hashing(text: str) -> str:
    """The part of `mask` that never changes, as stored fingerprints depend on it. Not enough for showing."""
    return starred(text, (*_token_spans(text), *_hidden_spans(text, with_further=False)))


def secret_spans(text: str) -> Iterator[tuple[int, int]]:
    yield from _token_spans(text)
    yield from _hidden_spans(text, with_further=True)
    if "://" in text:
        yield from (match.span(1) for match in re.finditer(_SECRET_PATH, text))
        for tail in re.finditer(URL_TAIL, text):
            parts = re.compile(URL_PART).finditer(text, *tail.span(1))
            yield from (part.span() for part in parts if looks_random(part[0]))


def looks_random(word: str) -> bool:
    """Whether it switches between digits, capitals and small letters more than a name does."""
    if len(word) < 8 or is_reference(word):
        return False
    runs = re.findall(r"[A-Za-z0-9]{8,}", word)
    return bool(re.search(_UUID, word)) or any(
        len(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)) >= max(4, len(run) / 3)
        or re.fullmatch(r"[0-9a-f]{16,}|[A-Za-z0-9]{32,}", run)
        or (len(run) >= 16 and re.search(r"\d[A-Za-z]+\d", run))
        for run in runs
    )


def starred(text: str, where: Iterable[tuple[int, int]]) -> str:
    spans = sorted(where)
    if not spans:
        return text
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], re.sub(r"[^\r\n]", "*", text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def _token_spans(text: str) -> Iterator[tuple[int, int]]:
    for shape in {shape for prefix, shape in _PREFIXES if prefix in text}:
        for match in re.finditer(shape.pattern, text, re.ASCII):
            yield match.span(1)
    if len(text) >= 64 and (line := re.fullmatch(_KEY_LINE, text)):
        yield line.span(1)


def _hidden_spans(text: str, *, with_further: bool) -> Iterator[tuple[int, int]]:
    if not (seen := set(filter(text.lower().__contains__, _HINTS))):
        return
    for hider in _HIDERS + _FURTHER_HIDERS if with_further else _HIDERS:
        if seen.isdisjoint(hider.hints):
            continue
        for match in re.finditer(hider.pattern, text, re.ASCII):
            group = match.lastindex or 0
            value, (start, end) = match[group], match.span(group)
            is_word = hider.in_sentences and text[start - 1] not in "\"'" and _is_plain_word(value)
            if not is_word and not is_reference(value):
                yield start, end


def _is_plain_word(value: str) -> bool:
    return (
        re.fullmatch(r"[A-Za-z][a-z-]{0,15}(?:[A-Z][a-z]{2,8})?[.:]?|[A-Z]{1,8}|[\d.]{1,5}|\W+", value)
        is not None
    )


def is_reference(value: str) -> bool:
    return re.fullmatch(_REFERENCE, value) is not None
