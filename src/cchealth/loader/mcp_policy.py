"""`allowedMcpServers` and `deniedMcpServers`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from cchealth.model.components import McpServer, Scope
from cchealth.model.settings import Settings
from cchealth.syntax.permission_rules import wildcard_matches
from cchealth.syntax.scalars import as_list, as_mapping

_ALLOWED, _DENIED = "allowedMcpServers", "deniedMcpServers"
_ENTRY_KEYS = {"serverName", "serverCommand", "serverUrl"}
_DEFAULT_PORTS = {"http": ":80", "ws": ":80", "https": ":443", "wss": ":443"}


def refusing_key(server: McpServer, settings: Settings, *, in_forced_plugin: bool) -> str | None:
    """A project's lists can't keep out a server that the organization provides."""
    is_managed = server.origin.scope is Scope.MANAGED
    binding = settings.personal if is_managed or in_forced_plugin else settings.values
    if any(_names(entry, server, settings, loosely=True) for entry in _entries(binding.get(_DENIED))):
        return _DENIED
    address = [server.config.get(name) for name in ("command", "args", "url", "headers")]
    if is_managed and "${" not in json.dumps(address):
        return None
    admitting: Mapping[str, Any] = settings.values
    if settings.managed.get("allowManagedMcpServersOnly"):
        binding = admitting = settings.managed
    if not isinstance(binding.get(_ALLOWED), list):
        return None
    # Once the list pins any command or URL, a name is not enough for a server of that sort.
    entries = _entries(admitting.get(_ALLOWED))
    pin = "serverCommand" if server.transport == "stdio" else "serverUrl"
    entries = [entry for entry in entries if pin in entry] or entries
    return None if any(_names(entry, server, settings, loosely=False) for entry in entries) else _ALLOWED


def _entries(policy: object) -> list[dict[str, Any]]:
    return [entry for entry in map(as_mapping, as_list(policy)) if len(entry.keys() & _ENTRY_KEYS) == 1]


def _names(entry: dict[str, Any], server: McpServer, settings: Settings, *, loosely: bool) -> bool:
    def expanded(text: str) -> str:
        return re.sub(
            r"\$\{(\w+)(?::-([^}]*))?\}", lambda m: settings.variables.get(m[1], m[2] or m[0]), text
        )

    if "serverName" in entry:
        return bool(entry["serverName"] == server.name)
    if server.transport == "stdio":
        words = server.command_line
        return entry.get("serverCommand") in (words, list(map(expanded, words)))
    pattern = entry.get("serverUrl")
    return isinstance(pattern, str) and _url_fits(expanded(pattern), expanded(server.config["url"]), loosely)


def _url_fits(pattern: str, url: str, loosely: bool) -> bool:
    """A pattern without a path covers every path. A denial also overlooks a query and a last slash."""
    if "://" not in pattern:
        return wildcard_matches(pattern, url)
    (scheme, host, path), (own_scheme, own_host, own_path) = _split(pattern), _split(url)
    bare = own_path.partition("?")[0]
    paths = [own_path or "/", *([bare, bare.rstrip("/")] if loosely else [])]
    hosts = [own_host, own_host + _DEFAULT_PORTS.get(own_scheme, "") * (":" not in own_host)]
    return (
        wildcard_matches(scheme, own_scheme)
        and any(wildcard_matches(host, each) for each in hosts)
        and (not path or any(wildcard_matches(path, each) for each in paths))
    )


def _split(url: str) -> tuple[str, str, str]:
    scheme, _, rest = url.partition("://")
    host = re.split(r"[/?#]", rest, maxsplit=1)[0]
    usual_port = _DEFAULT_PORTS.get(scheme.lower(), "")
    return scheme.lower(), host.lower().rpartition("@")[2].removesuffix(usual_port), rest[len(host) :]
