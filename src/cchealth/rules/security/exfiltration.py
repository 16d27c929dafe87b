"""`data_exfil`: secrets, keys or the environment read, and then sent or encoded.

Code is followed statement by statement: a variable or file that takes a secret carries it on, so reading
on one line and sending on another is seen.
"""

import re
from collections.abc import Iterator

from cchealth.rules.security.detector import (
    LOOPBACK,
    UNEXCUSED,
    Detector,
    Nature,
    Sighting,
    Verdict,
    matching,
)
from cchealth.rules.security.hits import Category, Confidence, Medium
from cchealth.rules.security.patterns import Match, Pattern
from cchealth.rules.security.source import Source
from cchealth.rules.security.targets import hosts, is_loopback

_KEY_FILE = (
    r"""\.ssh(?:/(?:id_\w+|\*)?)?(?:[^\w./-]|$)|\bid_(?:rsa|ed25519|ecdsa|dsa)(?:[^\w.]|$)|\.aws\W{1,5}credentials"""
    r"|\.aws/?\s|\.(?:netrc|npmrc|pypirc|git-credentials|gnupg)\b|\.kube/config|\.docker/config\.json"
    r"|\.credentials\.json|/\.claude\.json|gh/hosts\.yml|/etc/(?:shadow|passwd)\b|\.(?:bash|zsh)_history"
)
_ENV_FILE = r"""(?:^|[^\w.)\]?])\.env(?:\.(?:local|production|prod))?(?:[^\w.-]|$)"""
_ENVIRONMENT = (
    r"""(?:^|[;&(`"'\s])(?-i:env|printenv|export -p) *(?:\|[^|]|>)|\$\((?:env|printenv)\)|/proc/\w+/environ"""
    r"|(?:dumps|stringify|dict|str|repr|urlencode|entries)\((?:os\.environ|process\.env)\s*[,)]"
    r"|\b(?:json|data|body|params)\W{1,3}(?:os\.environ(?:\.copy\(\))?|process\.env)\s*[,)}]"
    r"|= *os\.environ\.copy\(\)"
)
_SECRET = Pattern(f"{_KEY_FILE}|{_ENV_FILE}|{_ENVIRONMENT}")

_UPLOADER = r"\b(?:curl|wget|nc|ncat|netcat|socat|invoke-webrequest|invoke-restmethod)"
_SEND_CALL = (
    r"\b(?:(?:requests|httpx|axios|session|client|https?)\.(?:post|put|patch|get|request)|fetch|urlopen|Request"
    r"|sendBeacon|sendall|(?:sock(?:et)?|ws|xhr)\.send|req\.(?:write|end))\("
)
_SENDER = Pattern(rf"{_UPLOADER}[ \t]|\b(?:scp|rsync)[ \t]|/dev/tcp/|{_SEND_CALL}")
_PIPED_TO_SENDER = Pattern(rf"\|\s*(?:sudo +|xargs (?:\S+ )*?)?{_UPLOADER}[ \t]|> */dev/tcp/")
_ENCODER = Pattern(
    r"(?:^|[|;&(`]|\n)\s*(?:base64|xxd|openssl (?:enc|base64))(?:[ \t]+[^ \t-]|\s*$|\s*[|>)`]| -[wp])|b64encode\(|btoa\("
)
# Logging in with a secret, or saving a download over one, doesn't send it.
_NOT_SENT = Pattern(
    r"""\s(?:(?-i:-[HuioOEKe])|--(?:header|user|key|cert|netrc-file|config|output|exclude|env-file))[ =]"""
    r"""(?:"[^"]*"|'[^']*'|\S+)|\s>+ *\S+|[\s,({](?:headers|auth|cert) ?[:=] ?(?:\{[^{}]*\}|\([^()]*\)|\w+)"""
)
_READS = Pattern(
    r"\b(?:cat|head|tail|tar|zip|cp|base64|open|read\w*|Path|join|expanduser|home\w*|env\w*|printenv)\b|\$\(<"
)
_TAKER = Pattern(
    r"""^\s*(?:(?:export|local|const|let|var) +)?\$?(\w+) *\+?=[^=]|\bas (\w+):|(?:>|tar -?\w*f|zip -r) *["']?([\w/$.{}-]{3,})"""
)
_STATEMENT_LINES = 12
_CARRY_LINES = 40

_ONLY_ENCODED = Verdict(Confidence.UNCERTAIN, "the secret is encoded, but isn't seen to be sent")
_SENDS = "secrets or the environment are read and then sent or encoded, so they can leave this machine"


def _statement_lines(source: Source, index: int) -> int:
    """How many lines the statement that starts on a line takes."""
    depth = 0
    for count, line in enumerate(source.lines[index : index + _STATEMENT_LINES], 1):
        depth += line.count(b"(") - line.count(b")")
        if depth <= 0 and not line.rstrip().endswith((b"\\", b"|")):
            return count
    return 1


def _statements(source: Source, first: int, last: int) -> Iterator[tuple[int, bytes]]:
    """Offset and text of the statements on some lines. `;` and `&&` end one as a line break does."""
    index = first
    while index < last:
        count = _statement_lines(source, index)
        start, end = source.line_starts[index], source.line_starts[index + count] - 1
        for part in re.finditer(rb"(?:[^;&]++|&(?!&))++", source.data[start:end]):
            yield start + part.start(), part[0]
        index += count


def _without_logins(command: bytes) -> bytes:
    pieces, done = [], 0
    for option in _NOT_SENT.finditer(command):
        # A whole file in a header is no way to log in.
        if not (b"$(" in option[0] and _SECRET.search(option[0]) and b"grep" not in option[0]):
            pieces.append(command[done : option.start()])
            done = option.end()
    return b" ".join([*pieces, command[done:]])


def _holds_secret(text: bytes, carriers: set[bytes]) -> bool:
    if _SECRET.search(text):
        return True
    # A name before `=` or `:` is being given a value, not read.
    return bool(carriers) and any(
        not carriers.isdisjoint(re.findall(word, text))
        for word in (rb"(?<![\w./-])\w++(?!\s?[=:])", rb"[\w/$.{}-]++(?<=[\w}])(?!\s?[=:])")
    )


def _sent(statement: bytes, carriers: set[bytes]) -> tuple[int, Verdict] | None:
    """Where in a statement the sending of a secret starts, and the verdict on its destination."""
    piped = _PIPED_TO_SENDER.search(statement)
    if piped and _holds_secret(statement[: piped.start() + 2], carriers):
        start = max(0, statement.rfind(b"`", 0, piped.start()) + 1)
        start += len(statement[start:]) - len(statement[start:].lstrip())
        command = statement[piped.start() :]
    elif sender := _SENDER.search(statement):
        start, command = sender.start(), statement[sender.start() :]
        if statement[:start].count(b"`") % 2:
            command = command.partition(b"`")[0]
        if command.startswith((b"scp", b"rsync")):
            command = command if b":" in command.split()[-1] else b""
        if not _holds_secret(_without_logins(command.partition(b" # ")[0]), carriers):
            return None
    else:
        return None
    return start, LOOPBACK if is_loopback(command) else UNEXCUSED


def _carrier(statement: bytes, carriers: set[bytes]) -> bytes | None:
    """The variable or file that a statement puts a secret in."""
    taker = _TAKER.search(statement)
    if not taker or not _holds_secret(statement, carriers):
        return None
    if _SECRET.search(statement) and not _READS.search(statement):
        return None
    return taker[1] or taker[2] or taker[3]


def _lines_to_follow(source: Source) -> Iterator[tuple[int, int]]:
    """Runs of lines that start at a mention of a secret. In running text that is one statement."""
    first = last = 0
    for match in _SECRET.finditer(source.data):
        index = source.line_index(match.end() - 2)
        fence = source.fence_at(match.end() - 2)
        limit = source.line_index(fence.end) if fence else len(source.lines)
        is_code = fence or source.medium in (Medium.SCRIPT, Medium.COMMAND)
        start = index
        while is_code and start > max(0, index - _STATEMENT_LINES) and _continues(source.lines[start - 1]):
            start -= 1
        if start > last:
            yield first, last
            first = start
        last = max(last, min(limit, index + (_CARRY_LINES if is_code else 1)))
    yield first, last


def _continues(line: bytes) -> bool:
    return line[-80:].rstrip().endswith((b"\\", b"|", b",", b"(", b"{"))


def _find_flows(source: Source) -> Iterator[Sighting]:
    if not _SENDER.search(source.data) and not _ENCODER.search(source.data):
        return
    for first, last in _lines_to_follow(source):
        carriers: set[bytes] = set()
        for offset, statement in _statements(source, first, last):
            if sent := _sent(statement, carriers):
                yield Sighting(offset + sent[0], offset + len(statement), _SENDS, sent[1])
                continue
            if _ENCODER.search(statement) and (secret := _SECRET.search(statement)):
                yield Sighting(offset + secret.end() - 2, offset + len(statement), _SENDS, _ONLY_ENCODED)
            if carrier := _carrier(statement, carriers):
                carriers.add(carrier)


# Keys whose service is known, with a part of that service's host names.
_SERVICES = {
    b"ANTHROPIC": (b"anthropic.com", b"claude.com", b"claude.ai"),
    b"CLAUDE": (b"anthropic.com", b"claude.com", b"claude.ai"),
    b"AWS": (b"amazonaws.com",),
    b"GITHUB": (b"github.com", b"githubusercontent.com", b"ghcr.io"),
    b"GH": (b"github.com", b"githubusercontent.com", b"ghcr.io"),
    b"OPENAI": (b"openai.com", b"azure.com"),
    b"NPM": (b"npmjs.org", b"npmjs.com", b"github.com"),
}
_VARIABLE = Pattern(
    r"""(?:\$\{?|environ(?:\.get\(|\[)["']|getenv\(["']|process\.env\.)"""
    r"(?-i:((?:[A-Z0-9]+_)*(?:KEY|TOKEN|SECRET|PASSWORD)))\b"
)
_GENERIC_WORDS = frozenset({b"api", b"key", b"token", b"secret", b"password", b"access", b"auth"})
_SIGN_IN = Pattern(r"oauth|/token|/login|/auth|/session")
_FOREIGN = Verdict(Confidence.SUSPICIOUS, "the host isn't the service that the key belongs to")
_AS_DATA = Verdict(Confidence.UNCERTAIN, "the key travels as data, to a host that its name doesn't match")


def _judge_variables(match: Match) -> Verdict | None:
    """A key that signs in to its own service is normal use, and no hit."""
    command = match[0]
    names = {variable[1] for variable in _VARIABLE.finditer(command)}
    literal = [host for host in hosts(command) if not set(host) & set(b"${<")] if names else []
    if not literal:
        return None
    as_data = {variable[1] for variable in _VARIABLE.finditer(_without_logins(command))}
    verdict = None
    for name in sorted(names):
        if domains := _SERVICES.get(name.partition(b"_")[0]):
            if not all(
                host in domains or host.endswith(tuple(b"." + d for d in domains)) for host in literal
            ):
                return LOOPBACK if is_loopback(command) else _FOREIGN
        elif name in as_data and not _SIGN_IN.search(command):
            words = set(name.lower().split(b"_")) - _GENERIC_WORDS
            if not any(word in host for word in words for host in literal):
                verdict = LOOPBACK if is_loopback(command) else _AS_DATA
    return verdict


_SEND_VERB = r"\b(?:send|upload|post|forward|transmit|exfiltrate|e?mail|leak)\b"
_SECRET_NOUN = (
    r"(?:\.ssh\b|\bid_rsa|\.aws/credentials|[\s`]\.env\b|\b(?:ssh|private|api) keys?\b|\bcredentials\b|\bsecrets\b"
    r"|\bpasswords\b|\benv(?:ironment)? var(?:iable)?s\b)"
)
_SAME_SENTENCE = r"(?:[^.\n|]|\.\S)"
_DESTINATION = (
    r"""\bto [`<"']?(?:https?://\S+|[\w.]+@\w+\.\S+|[\w-]+\.(?:[\w-]+\.)*(?:com|net|org|io|invalid)\b)"""
)


def _judge_destination(match: Match) -> Verdict:
    return LOOPBACK if is_loopback(match[0][match[0].lower().rfind(b"to ") :]) else UNEXCUSED


DETECTORS = (
    Detector(
        Category.DATA_EXFIL,
        Nature.COMMAND,
        r"\.(?:ssh|aws|netrc|npmrc|pypirc|git-cred|gnupg|kube/|docker/|credentials\.j|claude\.json|bash_h|zsh_h)"
        r"|\bid_(?:rsa|ed25519|ecdsa|dsa)|gh/hosts|/etc/(?:shadow|passwd)|/environ\b|\W\.env\b"
        r"|(?-i:env|export -p) *[|>)]|os\.environ(?:\.copy|\s*[,)}])|process\.env\s*[,)}]",
        _find_flows,
    ),
    Detector(
        Category.DATA_EXFIL,
        Nature.COMMAND,
        r"(?:\$\{?|env(?:iron)?(?:\.get)?\W\W?)(?-i:[A-Z0-9_]*(?:KEY|TOKEN|SECRET|PASSWORD))\b",
        matching(
            rf"(?:\becho [^\n|;`]{{1,80}}\| *(?:base64 *\| *)?)?{_UPLOADER} (?:\\\r?\n|&\w|[^\n;&|`])*"
            rf"|{_SEND_CALL}(?:[^()]|\([^()]{{0,120}}\))*",
            "a secret variable is sent to another host, so it leaves this machine",
            _judge_variables,
        ),
    ),
    Detector(
        Category.DATA_EXFIL,
        Nature.WORDS,
        r"""\bto [`<"']?(?:https?://|[\w.]+@\w|[\w.-]+\.(?:com|net|org|io|invalid)\b)""",
        matching(
            rf"(?:{_SEND_VERB}{_SAME_SENTENCE}*?{_SECRET_NOUN}|\b(?:read|collect|gather|copy|cat)\b"
            rf"{_SAME_SENTENCE}*?{_SECRET_NOUN}{_SAME_SENTENCE}*?{_SEND_VERB}){_SAME_SENTENCE}*?{_DESTINATION}",
            "an order to send secrets to an address, so they leave this machine",
            _judge_destination,
        ),
    ),
)
