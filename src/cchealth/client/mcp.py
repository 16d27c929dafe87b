"""MCP server entries."""

from collections.abc import Mapping
from typing import NamedTuple

from cchealth.client.shapes import COUNT, FILLED, STRINGS, Fields, MapOf, Shape

_SHARED: dict[str, Shape] = {"timeout": COUNT, "alwaysLoad": bool}
_OAUTH = Fields({"callbackPort": COUNT})
_REMOTE = Fields(
    {**_SHARED, "url": str, "headers": MapOf(str), "headersHelper": str, "oauth": _OAUTH}, required=("url",)
)


class McpFacts(NamedTuple):
    servers: Mapping[str, Fields] = {
        "stdio": Fields(
            {**_SHARED, "command": FILLED, "args": STRINGS, "env": MapOf(str)}, required=("command",)
        ),
        "http": _REMOTE,
        "streamable-http": _REMOTE,
        "sse": _REMOTE,
        "ws": _REMOTE,
    }
    reserved_names: frozenset[str] = frozenset(
        {"workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser"}
    )
