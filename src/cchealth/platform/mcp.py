"""MCP server entries."""

from cchealth.platform.shapes import FILLED, STRINGS, Fields, MapOf

_REMOTE = Fields({"url": str, "headers": MapOf(str), "headersHelper": str, "oauth": dict}, required=("url",))

SERVERS = {
    "stdio": Fields({"command": FILLED, "args": STRINGS, "env": MapOf(str)}, required=("command",)),
    "http": _REMOTE,
    "streamable-http": _REMOTE,
    "sse": _REMOTE,
    "ws": _REMOTE,
}
RESERVED_SERVER_NAMES = frozenset(
    {"workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"}
)
