"""Where a command sends or fetches: the hosts that it names."""

from cchealth.security.patterns import Pattern

_URL_HOST = Pattern(r"""\b(?:https?|ftp|wss?)://(?:[^\s/@"'`]*@)?(\[[0-9a-f:]+\]|[^\s/:?#"'`)\\|;,]+)""")
_BARE_HOST = Pattern(
    r"(?:\s|/dev/tcp/)(?:\w+@)?(localhost|\d+\.\d+\.\d+\.\d+|(?:[a-z0-9-]+\.)+[a-z]{2,})(?:[:/\s]|$)"
)
_FILE_NAME = Pattern(r"\.(?:json|txt|sh|py|js|log|env|gz|tgz|zip|pem|key|ya?ml)$")
_LOOPBACK = Pattern(r"^(?:(?:[\w-]+\.)*localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\])$")
# An option's value is no destination: `-H "Origin: http://localhost"`, `--referer localhost`.
_OPTION_VALUE = Pattern(
    r"""\s(?:(?-i:-[HeAdFo])|--header|--referer|--user-agent|--data[\w-]*)[ =](?:"[^"]*"|'[^']*'|\S+)|\s#.*"""
)


def hosts(command: bytes) -> list[bytes]:
    """Every destination of a command, in lower case. A variable counts, as it may hold any host."""
    rest = _OPTION_VALUE.removed_from(command).lower()
    bare = [match[1] for match in _BARE_HOST.finditer(rest.replace(b" ", b"  "))]
    bare += [word for word in rest.split() if word.lstrip(b'"').startswith(b"$")]
    return url_hosts(rest) + [host for host in bare if not _FILE_NAME.search(host)]


def url_hosts(code: bytes) -> list[bytes]:
    """The destinations of a call in a program, where a dotted word outside a URL is only a name."""
    return [match[1] for match in _URL_HOST.finditer(code.lower())]


def is_loopback(command: bytes) -> bool:
    if not any(name in command for name in (b"localhost", b"127.", b"0.0.0.0", b"::1")):
        return False
    found = hosts(command)
    return bool(found) and all(_LOOPBACK.search(host) for host in found)
