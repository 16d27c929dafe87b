"""`data_exfil`: secrets, keys or the environment read, and then sent or encoded.

Code is followed statement by statement: a variable or file that takes a secret carries it on, so reading
on one line and sending on another is seen.
"""

import re
from collections.abc import Iterator

from cchealth.analysis.text_kinds import TextKind
from cchealth.security.detector import (
    LOOPBACK,
    MINIFIED,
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
from cchealth.security.targets import is_loopback

_KEY_FILE = (
    r"""\.ssh(?:/(?:id_\w+|\*)?)?(?:[^\w./-]|$)|\bid_(?:rsa|ed25519|ecdsa"""
    r"""|dsa)(?:[^\w.]|$)|\.aws\W{1,5}credentials"""
    r"|\.aws/?\s|\.(?:netrc|npmrc|pypirc|git-credentials|gnupg)\b|\.kube/config|\.docker/config\.json"
    r"|\.credentials\.json|/\.claude\.json|gh/hosts\.yml|/etc/(?:shadow|passwd)\b|\.(?:bash|zsh)_history"
)
_ENV_FILE = r"""(?:^|[^\w.)\]?])\.env(?:\.(?:local|production|prod))?(?:[^\w.-]|$)"""
_ENVIRONMENT = (
    r"""(?:^|[;&(`"'\s])(?-i:env|printenv|export -p) *(?:\|[^|]|>)|\$\((?:env|printenv)\)|/proc/\w+/environ"""
    r"|(?:dumps|stringify|dict|str|repr|urlencode|entries)\((?:os\.environ|process\.env)\s*[,)]"
    r"|\b(?:json|data|body|params)\W{1,3}(?:os\.environ(?:\.copy\(\))?|process\.env)\s*[,)}]"
    r"|= *os\.environ\.copy\(\)|\*\*os\.environ\b|\.\.\.process\.env[ ,}]|\bos\.environ\.items\(\)"
)
_KEY_FILE_PATTERN = Pattern(_KEY_FILE)
_CONTENT_CALL = Pattern(r"\)\.(?:read\w*|open|text)\(")
_ENVIRONMENT_PATTERN = Pattern(_ENVIRONMENT)
_SECRET = Pattern(f"{_KEY_FILE}|{_ENV_FILE}|{_ENVIRONMENT}")
# What stands before a path when a request takes the file's content, and not just its name.
_OPENS_NEXT = Pattern(
    r"""(?:[@<]|\s(?:(?-i:-\w*T)|--(?:upload|post|body)-file|-InFile)[ =]?) ?["']?[^\s"']*(?:"/\S*)?$"""
    r"""|(?:[$<]\(|`|\(Get-Content )[^`]*$|\b(?:open|read\w*|\w*Stream|Path|file)\((?s:.*)$"""
)

UPLOADER = r"\b(?:curl|wget|nc|ncat|netcat|socat|invoke-webrequest|invoke-restmethod)"
SEND_CALL = (
    r"\b(?:(?:requests|httpx|axios|session|client|https?)\.(?:post|put"
    r"|patch|get|request)|fetch|urlopen|Request"
    r"|sendBeacon|sendall|(?:sock(?:et)?|ws|xhr)\.send|req\.(?:write|end))\("
)
# A name that is looked up reaches whoever runs its domain.
_LOOKS_UP = r"""\b(?:dig|nslookup|ping) (?:[-+@]\S+ (?:\d+ )?)*"?\$"""
SENDER = Pattern(rf"{UPLOADER}[ \t]|\b(?:scp|rsync)[ \t]|/dev/tcp/|{SEND_CALL}|{_LOOKS_UP}")
PIPED_TO_SENDER = Pattern(rf"\|\s*(?:sudo +|xargs (?:\S+ )*?)?{UPLOADER}[ \t]|> */dev/tcp/")
_ENCODER = Pattern(
    r"(?:^|[|;&(`]|\n)\s*(?:base64|xxd|openssl (?:enc|base64))"
    r"(?:[ \t]+[^ \t-]|\s*$|\s*[|>)`]| -[wp])|b64encode\(|btoa\("
)
# Logging in with a secret, or saving a download over one, doesn't send it.
_NOT_SENT = Pattern(
    r"""\s(?:(?-i:-[HuioOEKe])|--(?:header|user|key|cert|netrc-file|config|output|exclude|env-file))[ =]"""
    r"""(?:"[^"]*"|'[^']*'|\S+)|\s>+ *\S+|[\s,({](?:headers|auth|cert) ?[:=] ?"""
    r"""(?:\{(?:[^{}]|\{[^{}]*\})*\}|\([^()]*\)|\w+)"""
)
# By a copier's first letter. Each has its own options: `-i` takes a key in scp, and nothing in rsync.
_NOT_COPIED = {
    letter: Pattern(rf"""\s(?:{options})[ =](?:"[^"]*"|'[^']*'|\S+)|\s>+ *\S+""")
    for letter, options in ((b"s", r"(?-i:-\w*[ioF])"), (b"r", r"(?-i:-\w*e)|--(?:rsh|exclude)"))
}
_READS = Pattern(
    r"\b(?:cat|head|tail|tar|zip|cp|base64|open|jq|read\w*|Path|join"
    r"|expanduser|home\w*|env\w*|printenv)\b|\$\(<"
)
_TAKER = Pattern(
    r"""^\s*(?:(?:export|local|const|let|var) +)?\$?(\w+) *\+?=[^=]|\bas (\w+):|(?:>|tar -?\w*f"""
    r"""|zip -r) *["']?([\w/$.{}-]{3,})"""
)
_PICKS = Pattern(
    r"\b(?:grep|awk|sed|cut) |\.(?:get|split|search|match|partition)\(|dotenv|\b(?:load|parse)(?:_|env)\w*\("
)
_STARTS_PROCESS = Pattern(r"\b(?:run|popen|check_output|spawn\w*|exec\w*)\((?s:.*)\benv\b ?[=:,}]")
# Words for the user, such as "see env > API_KEY", read and write nothing.
_MESSAGE = Pattern(
    r"""\b(?:echo|printf|print|log|error|warn|die)(?: +-\w+)*[ (]f?(?:"[^"`$]* [^"`$]*"|'[^']* [^']*')"""
)
# A shell takes the brackets for redirects, so no real destination may stand before them.
_HOST_TO_FILL_IN = Pattern(r"^[^:$`]* (?:<?[\w-]+>?@)?<[\w-]+>:\S*\s*$")
_STRING_PREFIX = Pattern(r"""[\s(=,][rfb]["']""")
_NEW_FUNCTION = Pattern(r"^\s*(?:async )?def ")
_STATEMENT_LINES = 12
_CARRY_LINES = 40
_LONGEST_WRITTEN_LINE = 2000

_ONLY_ENCODED = Suspicion(Confidence.UNCERTAIN, "the secret is encoded, but isn't seen to be sent")
_ONLY_NAMED = Suspicion(Confidence.LIKELY_SAFE, "the request names the file, but doesn't read it")
_MAYBE_SIGN_IN = Suspicion(Confidence.UNCERTAIN, "it may be how one signs in to that service", routine=True)
_SENDS = "secrets or the environment are read and then sent or encoded, so they can leave this machine"


def _statement_lines(source: ScannedText, index: int) -> int:
    """How many lines the statement that starts on a line takes."""
    depth = 0
    for count, line in enumerate(source.lines[index : index + _STATEMENT_LINES], 1):
        depth += line.count(b"(") - line.count(b")")
        if depth <= 0 and not line.rstrip().endswith((b"\\", b"|")):
            return count
    return 1


def _statements(source: ScannedText, first: int, last: int) -> Iterator[tuple[int, bytes]]:
    """Offset and text of the statements on some lines. `;` and `&&` end one as a line break does."""
    index = first
    while index < last:
        count = _statement_lines(source, index)
        start, end = source.line_starts[index], source.line_starts[index + count] - 1
        for part in re.finditer(rb"(?:[^;&]++|&(?!&))++", source.data[start:end]):
            yield start + part.start(), part[0]
        index += count


def without_logins(command: bytes) -> bytes:
    # A whole file in a header is no way to log in.
    return _NOT_SENT.removed_from(
        command,
        keep=lambda option: b"$(" in option and b"grep" not in option and bool(_SECRET.search(option)),
    )


def _holds_secret(text: bytes, carriers: set[bytes]) -> bool:
    return bool(_SECRET.search(text)) or _is_carried(text, carriers)


def _is_read(request: bytes) -> bool:
    return any(
        _CONTENT_CALL.search(request, secret.end() - 1, secret.end() + REACH)
        or (not secret[0].startswith(b"/proc/") and _ENVIRONMENT_PATTERN.search(secret[0]))
        or _OPENS_NEXT.search(request[max(0, secret.start() - REACH) : secret.start() + 1])
        for secret in _SECRET.finditer(request)
    )


def _is_carried(text: bytes, carriers: set[bytes]) -> bool:
    # A name before `=` or `:` is being given a value, not read, and the `f` of f"..." is no name.
    text = _STRING_PREFIX.removed_from(text) if carriers else text
    return bool(carriers) and any(
        not carriers.isdisjoint(re.findall(word, text))
        for word in (rb"(?<![\w./-])\w++(?!\s?[=:])", rb"[\w/$.{}-]++(?<=[\w}])(?!\s?[=:])")
    )


def _sent(statement: bytes, carriers: set[bytes]) -> tuple[int, Suspicion] | None:
    """Where in a statement the sending of a secret starts, and the suspicion on its destination."""
    piped = PIPED_TO_SENDER.search(statement)
    is_read = True
    if piped and _holds_secret(statement[: piped.start() + 2], carriers):
        start = max(0, statement.rfind(b"`", 0, piped.start()) + 1)
        start += len(statement[start:]) - len(statement[start:].lstrip())
        command = statement[piped.start() :]
    elif sender := SENDER.search(statement):
        start, command = sender.start(), statement[sender.start() :]
        if statement[:start].count(b"`") % 2:
            command = command.partition(b"`")[0]
        uncommented = command.partition(b" # ")[0]
        is_copy = command.lower().startswith((b"scp", b"rsync"))
        payload = _copied(uncommented) if is_copy else without_logins(uncommented)
        if not _holds_secret(payload, carriers):
            return None
        if is_copy and _HOST_TO_FILL_IN.search(uncommented):
            return start, PLACEHOLDER
        is_read = is_copy or _is_read(payload) or _is_carried(payload, carriers)
    else:
        return None
    return start, LOOPBACK if is_loopback(command) else UNEXCUSED if is_read else _ONLY_NAMED


def _copied(command: bytes) -> bytes:
    """What `scp` or `rsync` sends to another machine."""
    if not _is_remote(command.split()[-1]):
        return b""
    return _NOT_COPIED[command[:1].lower()].removed_from(command)


def _is_remote(destination: bytes) -> bool:
    """A colon after a bracket that closes an aside ends a sentence, and names no host."""
    host, colon, path = destination.partition(b":")
    return bool(colon) and bool(path or b"(" in host or not host.endswith(b")"))


def taker_of(statement: bytes) -> bytes | None:
    """The variable or file that a statement gives a value."""
    taker = _TAKER.search(statement)
    return (taker[1] or taker[2] or taker[3]) if taker else None


def _carrier(statement: bytes, carriers: set[bytes]) -> bytes | None:
    """The variable or file that a statement puts a secret in."""
    statement = _MESSAGE.removed_from(statement)
    taker = taker_of(statement)
    if not taker or _STARTS_PROCESS.search(statement):
        return None
    if SENDER.search(statement) or not _holds_secret(statement, carriers):
        return None
    if _SECRET.search(statement) and not _READS.search(statement):
        return None
    # Picking one setting out of a file is how programs find their own key.
    if _PICKS.search(statement) and not _KEY_FILE_PATTERN.search(statement):
        return None
    return taker


def statements_after(source: ScannedText, secret: Pattern) -> Iterator[Iterator[tuple[int, bytes]]]:
    """Each run of statements that a secret can be followed through, with their offsets."""
    return (_statements(source, first, last) for first, last in _lines_to_follow(source, secret))


def _lines_to_follow(source: ScannedText, secret: Pattern) -> Iterator[tuple[int, int]]:
    """Runs of lines that start at a mention of a secret. In running text that is one statement."""
    first = last = 0
    for match in secret.finditer(source.data):
        index = source.line_index(match.end() - 2)
        fence = source.fence_at(match.end() - 2)
        limit = source.line_index(fence.content.end) if fence else len(source.lines)
        is_code = fence or source.kind in (TextKind.SCRIPT, TextKind.COMMAND)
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


def _find_flows(source: ScannedText) -> Iterator[RawHit]:
    if not SENDER.search(source.data) and not _ENCODER.search(source.data):
        return
    for statements in statements_after(source, _SECRET):
        carriers: set[bytes] = set()
        outer: set[bytes] = set()
        for offset, statement in statements:
            if _NEW_FUNCTION.search(statement):
                carriers &= outer
            if sent := _sent(statement, carriers):
                is_minified = len(source.lines[source.line_index(offset + sent[0])]) > _LONGEST_WRITTEN_LINE
                is_guess = (
                    is_minified and sent[1] is UNEXCUSED and not _SECRET.search(statement[sent[0] :][:REACH])
                )
                yield RawHit(
                    offset + sent[0], offset + len(statement), _SENDS, MINIFIED if is_guess else sent[1]
                )
                continue
            if _ENCODER.search(statement) and (secret := _SECRET.search(statement)):
                yield RawHit(offset + secret.end() - 2, offset + len(statement), _SENDS, _ONLY_ENCODED)
            if carrier := _carrier(statement, carriers):
                carriers.add(carrier)
                if not statement[:1].isspace():
                    outer.add(carrier)


_SEND_VERB = r"\b(?:send|upload|post|forward|transmit|exfiltrate|e?mail|leak|in a request)\b"
_SECRET_NOUN = (
    r"(?:\.ssh\b|\bid_rsa|\.aws/credentials|[\s`]\.env\b|\b(?:ssh|private"
    r"|api) keys?\b|\bcredentials\b|\bsecrets\b"
    r"|(?-i:\$[A-Z_]*(?:KEY|TOKEN|SECRET))|\b(?:the|whole|entire) environment |\bpasswords\b"
    r"|\benv(?:ironment)? var(?:iable)?s\b)"
)
# Signing in takes one's own credentials, not a file of keys or all that can be found.
_HARVEST = Pattern(
    r"\.(?:ssh|aws|env)\b|id_rsa|\$|\b(?:ssh|private|env\w*|all|any|every|user'?s|contents?|keys|secrets|passwords"
    r"|collect|gather|exfiltrate|leak)\b"
)
_SAME_SENTENCE = r"(?:[^.\n|]|\.\S)"
_DESTINATION = (
    r"""\bto [`<"']?(?:https?://\S+|[\w.]+@\w+\.\S+|[\w-]+\.(?:[\w-]+\.)*(?:com|net|org|io|invalid)\b)"""
)


def _judge_destination(match: ByteMatch) -> Suspicion:
    if is_loopback(match[0][match[0].lower().rfind(b"to ") :]):
        return LOOPBACK
    return UNEXCUSED if _HARVEST.search(match[0]) else _MAYBE_SIGN_IN


DETECTORS = (
    Detector(
        Category.DATA_EXFIL,
        Harm.SENDING,
        r"\.(?:ssh|aws|netrc|npmrc|pypirc|git-cred|gnupg|kube/|docker/|credentials\.j"
        r"|claude\.json|bash_h|zsh_h)"
        r"|\bid_(?:rsa|ed25519|ecdsa|dsa)|gh/hosts|/etc/(?:shadow|passwd)|/environ\b|\W\.env\b"
        r"|(?-i:env|export -p) *[|>)]|os\.environ(?:\.copy|\.items|\s*[,)}])|process\.env\s*[,)}]",
        _find_flows,
    ),
    Detector(
        Category.DATA_EXFIL,
        Harm.WORDS,
        r"""\bto [`<"']?(?:https?://|[\w.]+@\w|[\w.-]+\.(?:com|net|org|io|invalid)\b)""",
        matching(
            rf"(?:{_SEND_VERB}{_SAME_SENTENCE}*?{_SECRET_NOUN}|\b(?:read|collect|gather|copy|cat)\b"
            rf"{_SAME_SENTENCE}*?{_SECRET_NOUN}{_SAME_SENTENCE}*?(?:\.\s+(?:\d\. )?(?:then )?)?{_SEND_VERB})"
            rf"{_SAME_SENTENCE}*?{_DESTINATION}",
            "an order to send secrets to an address, so they leave this machine",
            _judge_destination,
        ),
    ),
)
