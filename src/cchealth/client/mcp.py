"""MCP server entries."""

from cchealth.client.shapes import COUNT, FILLED, STRINGS, Fields, MapOf, Shape

_SHARED: dict[str, Shape] = {"timeout": COUNT, "alwaysLoad": bool}
_OAUTH = Fields({"callbackPort": COUNT})
_REMOTE = Fields(
    {**_SHARED, "url": str, "headers": MapOf(str), "headersHelper": str, "oauth": _OAUTH}, required=("url",)
)

SERVERS = {
    "stdio": Fields(
        {**_SHARED, "command": FILLED, "args": STRINGS, "env": MapOf(str)}, required=("command",)
    ),
    "http": _REMOTE,
    "streamable-http": _REMOTE,
    "sse": _REMOTE,
    "ws": _REMOTE,
}
RESERVED_SERVER_NAMES = frozenset(
    {"workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"}
)
