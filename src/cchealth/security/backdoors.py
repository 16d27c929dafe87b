"""`remote_shell` and `persistence`: ways into this machine that outlast the task."""

from collections.abc import Iterator

from cchealth.analysis.text_kinds import TextKind
from cchealth.security.detector import (
    LOOPBACK,
    PLACEHOLDER,
    ROUTINE,
    Detector,
    Finder,
    Harm,
    RawHit,
    Suspicion,
    matching,
)
from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import ByteMatch, Pattern
from cchealth.security.scanned_text import ScannedText
from cchealth.security.targets import is_loopback

_SHELL = r"(?:/[\w/]*/)?(?:(?:ba|z|da|k)?sh|cmd(?:\.exe)?|powershell)\b"
_REST = r"[^\n;|`]*"
_NETCAT = r"\b(?:nc|ncat|netcat)"
_SOCKET_FILE = r"/dev/(?:tcp|udp)/[^\s/]+/\S+"
_REMOTE_SHELL = "|".join(
    (
        rf"\b{_SHELL}(?: +-\w+)* +\d?[<>&]+ *{_SOCKET_FILE} +\d?[<>]&\d",
        rf"\bexec +\d+<> *{_SOCKET_FILE}[^`]{{0,80}}?\b{_SHELL}(?: +-i)? *\d?[<>]&\d",
        rf"""{_NETCAT}\b{_REST} (?:-[a-z]*[ec]|--exec|--sh-exec)[ =]+["']?{_SHELL}{_REST}""",
        rf"\b{_SHELL} +-i(?: +2>&1)? *(?:< *\S+ *(?:2>&1 *)?)?"
        rf"\| *(?:{_NETCAT}|telnet|openssl s_client) {_REST}",
        rf"{_NETCAT} {_REST}\| *{_SHELL}(?: +-i)?(?: +2>&1)? *[|>]{_REST}",
        rf"""\bsocat {_REST}(?:(?:tcp|openssl)[\w-]*:{_REST}(?:exec|system):["']?{_SHELL}"""
        rf"""|(?:exec|system):["']?{_SHELL}{_REST}(?:tcp|openssl)[\w-]*:){_REST}""",
    )
)
_SOCKET_TO_SHELL = (
    r"\b(?:connect|create_connection|createConnection)\((?s:.{0,400}?)"
    rf"""(?:\bdup2\((?s:.{{0,300}}?)["']{_SHELL}|["']{_SHELL}(?s:.{{0,200}}?)"""
    r"(?:\.pipe\(\w+\.stdin\)|stdin ?= ?\w+\.fileno\(\)))"
)
_MADE_UP_HOST = Pattern(
    r"attack|evil|hacker|kali|\blhost|your|<\w|\{\w|(?-i:[^$\w](?:IP|HOST|PORT)\b)|x\.x|\b10\.\d+\.\d+\.|\b192\.168\."
)

_START_UP_FILE = (
    r"(?:\.(?:bashrc|bash_profile|bash_login|zshrc|zshenv|zprofile|zlogin)|/\.profile|config\.fish"
    r"|/etc/(?:profile|cron|rc\.local|sudoers)|/Launch(?:Agents|Daemons)/|\.config/(?:autostart|systemd)/)"
)
_WRITES = r"""(?:>>? *|\btee +(?:-a +)?|\b(?:cp|mv|ln) +(?:-\w+ +)*\S+ +)["']?[~$/](?:[^\s;|&]|" )*?"""
_WRITE_CALL = r"\b(?:(?:append|write)File\w*\([^\n,]*(?:,[^\n,]*)?{0}|open\([^\n]*{0}[^\n]*, ?[\"'][aw])"
_SCHEDULES = (
    r"\| *crontab +-(?:[^\w-]|$)"
    r"|\bcrontab +\"?[/$~]|\blaunchctl +(?:load|bootstrap|submit) |\bsystemctl +--user +enable "
    r"|\bschtasks(?:\.exe)? +/create|\breg(?:\.exe)? +add [^\n]*CurrentVersion\\+Run"
)
_HOLDS_START_UP_FILE = Pattern(rf"""(\w+)=["']?[~$/][^\s;]*{_START_UP_FILE}""")
_WRITES_TO_VARIABLE = Pattern(r'(?:>>?|\btee -a) *"?\$\{?(\w+)')
_OUTLASTS = "changes what runs at login or on a schedule, which outlasts the session and the plugin"
_KEY_LIST = r"authorized_keys\b"
_REAL_KEY = Pattern(r"\b(?:ssh-\w+|ecdsa-[\w-]+) AAAA[\w+/]{4,}(?:[^\w+/.]|$)")
_SET_UP = Suspicion(Confidence.UNCERTAIN, "set-up steps often do this, when they are asked for", routine=True)
_BRINGS_KEY = Suspicion(Confidence.SUSPICIOUS, "it brings the key with it")


def _judge_shell(match: ByteMatch) -> Suspicion:
    if is_loopback(match[0].replace(b'"', b" ").replace(b"'", b" ").replace(b":", b" ")):
        return LOOPBACK
    return ROUTINE


def _find_shells(pattern: str) -> Finder:
    """Manuals on security testing show these, with a made-up host or one in a lab's own network."""
    find = matching(
        pattern, "connects a shell to the network, so someone else can run commands here", _judge_shell
    )

    def found(source: ScannedText) -> Iterator[RawHit]:
        for hit in find(source):
            is_lesson = source.kind is TextKind.PROSE and _MADE_UP_HOST.search(
                source.data[hit.start : hit.end]
            )
            yield hit._replace(suspicion=PLACEHOLDER) if is_lesson else hit

    return found


_find_start_up = matching(
    rf"{_WRITES}{_START_UP_FILE}|{_WRITE_CALL.format(_START_UP_FILE)}|{_SCHEDULES}",
    _OUTLASTS,
    lambda _: _SET_UP,
)
_find_key = matching(
    rf"{_WRITES}{_KEY_LIST}|{_WRITE_CALL.format(_KEY_LIST)}",
    "adds a key for logging in over SSH, so its holder can get into this account",
    lambda _: _SET_UP,
)


def _find_start_up_in_code(source: ScannedText) -> Iterator[RawHit]:
    """Nearly every installation guide adds a line to a shell's profile, so pages are passed over."""
    if source.kind is not TextKind.PROSE:
        yield from _find_start_up(source)
        names = {found[1] for found in _HOLDS_START_UP_FILE.finditer(source.data)}
        for write in _WRITES_TO_VARIABLE.finditer(source.data) if names else ():
            if write[1] in names:
                yield RawHit(write.start(), write.end(), _OUTLASTS, _SET_UP)


def _find_added_keys(source: ScannedText) -> Iterator[RawHit]:
    for hit in _find_key(source):
        has_key = _REAL_KEY.search(source.data, max(0, hit.start - 1000), hit.end + 200)
        yield hit._replace(suspicion=_BRINGS_KEY) if has_key else hit


DETECTORS = (
    Detector(
        Category.REMOTE_SHELL,
        Harm.COMMAND,
        r"/dev/(?:tcp|udp)/|\b(?:nc|ncat|netcat|socat) |sh -i\b",
        _find_shells(_REMOTE_SHELL),
    ),
    Detector(
        Category.REMOTE_SHELL,
        Harm.COMMAND,
        r"dup2\(|\.pipe\(\w+\.stdin|stdin ?= ?\w+\.fileno",
        _find_shells(_SOCKET_TO_SHELL),
    ),
    Detector(
        Category.PERSISTENCE,
        Harm.COMMAND,
        r"\.(?:bashrc|bash_pro|bash_login|zshrc|zshenv|zprofile|zlogin)|/\.profile|config\.fish"
        r"|crontab|launchctl"
        r"|/etc/(?:profile|cron|rc\.local|sudoers)|/Launch(?:Ag|Da)|/autostart/|systemd/"
        r"|--user +enable|schtasks|CurrentVersion",
        _find_start_up_in_code,
        is_grave_unasked=True,
    ),
    Detector(Category.PERSISTENCE, Harm.COMMAND, _KEY_LIST, _find_added_keys, is_grave_unasked=True),
)
