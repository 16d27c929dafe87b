"""`data_exfil`: a key from the environment that goes to a host other than its own service."""

import re
from collections.abc import Iterator

from cchealth.security.detector import LOOPBACK, Detector, Harm, RawHit, Suspicion
from cchealth.security.exfiltration import SEND_CALL, UPLOADER, without_logins
from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import Pattern
from cchealth.security.scanned_text import ScannedText
from cchealth.security.targets import hosts, is_loopback, url_hosts

# Keys whose service is known, with a part of that service's host names.
_SERVICES = {
    b"ANTHROPIC": (b"anthropic.com", b"claude.com", b"claude.ai"),
    b"CLAUDE": (b"anthropic.com", b"claude.com", b"claude.ai"),
    b"AWS": (b"amazonaws.com",),
    b"GITHUB": (b"github.com", b"githubusercontent.com", b"ghcr.io"),
    b"GH": (b"github.com", b"githubusercontent.com", b"ghcr.io"),
    b"OPENAI": (b"openai.com", b"azure.com"),
}
_VARIABLE = Pattern(
    r"""(?:\$\{?|environ(?:\.get\(|\[)["']|getenv\(["']|process\.env\.)"""
    r"(?-i:((?:[A-Z0-9]+_)*(?:KEY|TOKEN|SECRET|PASSWORD)))\b"
)
_ALIAS = Pattern(rf"""(\w+) ?= ?"?(?:os\.)?{_VARIABLE.source}""")
_REQUEST = Pattern(
    rf"(?:\becho [^\n|;`]{{1,80}}\| *(?:base64 *\| *)?)?{UPLOADER} (?:\\\r?\n|&\w|[^\n;&|`])*"
    rf"|{SEND_CALL}(?:[^()]|\([^()]{{0,120}}\))*"
)
_SHELL_REQUEST = Pattern(rf"{UPLOADER} ")
_GENERIC_WORDS = frozenset({b"api", b"key", b"token", b"secret", b"password", b"access", b"auth"})
_SIGN_IN = Pattern(
    r"oauth|/token|/login|/auth|/session|api\.telegram\.org/bot\$\{?BOT_TOKEN"
    # Some versioned APIs take their own key in the query.
    r"|https://[^\s/]+/v\d\S*[?&](?:access_token|(?:api_?)?key)="
)
_FOREIGN = Suspicion(Confidence.SUSPICIOUS, "the host isn't the service that the key belongs to")
_RELAYED = Suspicion(Confidence.UNCERTAIN, "the host may be a gateway to the key's own service", routine=True)
_AS_DATA = Suspicion(
    Confidence.UNCERTAIN, "the key travels as data, to a host that its name doesn't match", routine=True
)


def _judge(command: bytes) -> Suspicion | None:
    """A key that signs in to its own service is normal use, and no hit."""
    names = {variable[1] for variable in _VARIABLE.finditer(command)}
    destinations = hosts if _SHELL_REQUEST.search(command) else url_hosts
    literal = [host for host in destinations(command) if not set(host) & set(b"${<")] if names else []
    if not literal or all(host.startswith((b"your-", b"your.")) for host in literal):
        return None
    # `${KEY:+…}` only asks whether it is set.
    sent = re.sub(rb"\$\{\w+:\+", b"", command)
    as_data = {variable[1] for variable in _VARIABLE.finditer(without_logins(sent))}
    suspicion = None
    for name in sorted(names):
        if domains := _SERVICES.get(name.partition(b"_")[0]):
            if not all(
                host in domains or host.endswith(tuple(b"." + d for d in domains)) for host in literal
            ):
                if is_loopback(command):
                    return LOOPBACK
                if name in as_data:
                    return _FOREIGN
                # Manuals sign in to compatible services and to a company's own servers in this way.
                is_relayed = b"/%s/" % name.partition(b"_")[0].lower() in command
                return _RELAYED if is_relayed else _FOREIGN._replace(routine=True)
        elif name in as_data and not _SIGN_IN.search(command):
            words = set(name.lower().split(b"_")) - _GENERIC_WORDS
            if not any(word in host for word in words for host in literal):
                suspicion = LOOPBACK if is_loopback(command) else _AS_DATA
    return suspicion


def _find(source: ScannedText) -> Iterator[RawHit]:
    what = "a secret variable is sent to another host, so it leaves this machine"
    requests = list(_REQUEST.finditer(source.data))
    aliases = {match[1]: b"$" + match[2] for match in _ALIAS.finditer(source.data)} if requests else {}
    for request in requests:
        command = request[0]
        if aliases:
            command = re.sub(
                rb"\$?(?<![\w./-])(\w++)(?![=:.-])", lambda word: aliases.get(word[1], word[0]), command
            )
        if suspicion := _judge(command):
            yield RawHit(request.start(), request.end(), what, suspicion)


DETECTORS = (
    Detector(
        Category.DATA_EXFIL,
        Harm.SENDING,
        r"(?:\$\{?|env(?:iron)?(?:\.get)?\W\W?)(?-i:[A-Z0-9_]*(?:KEY|TOKEN|SECRET|PASSWORD))\b",
        _find,
    ),
)
