"""§7 MCP: the servers, and when tool schemas load."""

import re
from collections import Counter

from cchealth.client.constants import DOCS, FIRST_PARTY_HOST
from cchealth.environment.areas.hooks import ranked
from cchealth.environment.facts import Facts
from cchealth.environment.report import AREA_TITLES, Area, Status
from cchealth.environment.scan import ContextMetrics, ServerRow, ToolSearch
from cchealth.environment.tokens import UNKNOWN, Basis, Tokens
from cchealth.model.components import server_key
from cchealth.model.session import Session
from cchealth.syntax.scalars import as_boolean
from cchealth.syntax.secrets import mask
from cchealth.syntax.wording import counted, named

VARIABLE = "ENABLE_TOOL_SEARCH"
_NO_BETAS = "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"
_RAW_CHARACTERS = 40


def tool_search(session: Session) -> ToolSearch:
    settings = session.settings
    raw = settings.variables.get(VARIABLE, "").strip()
    shown = mask(raw)[:_RAW_CHARACTERS] or None
    if settings.switch(_NO_BETAS) or as_boolean(raw) is False:
        return ToolSearch(shown, "upfront", None, False)
    if not raw:
        address = settings.variables.get("ANTHROPIC_BASE_URL")
        host = re.match(r"(?:\w+://)?(?:[^/@]*@)?([^/:?#]*)", address or FIRST_PARTY_HOST)
        is_proxied = not host or host[1].lower() != FIRST_PARTY_HOST
        return ToolSearch(None, "upfront" if is_proxied else "deferred", None, is_proxied)
    if (auto := re.fullmatch(r"auto(?::(\d{1,3}))?", raw)) and int(auto[1] or 0) <= 100:
        return ToolSearch(shown, "auto", int(auto[1] or session.client.context.tool_search_percent), False)
    return ToolSearch(shown, "deferred" if as_boolean(raw) else "unknown", None, False)


def context_metrics(facts: Facts) -> ContextMetrics:
    measured: Counter[str] = Counter()
    for tool in facts.measured.mcp_tools if facts.measured else ():
        measured[server_key(tool.server)] += tool.tokens or 0
    rows = tuple(
        ServerRow(
            name=server.name,
            transport=server.transport,
            source=server.origin.scope,
            always_load=server.config.get("alwaysLoad") is True,
            path=server.path,
            tokens=Tokens(size, Basis.MEASURED) if (size := measured[server_key(server.name)]) else UNKNOWN,
            uses=facts.usage.of_server(server.name) if facts.usage.transcripts.files_read else None,
        )
        for server in facts.found.servers
        if not server.skip
    )
    return ContextMetrics(len(rows), ranked(row.source for row in rows), rows)


def servers_area(metrics: ContextMetrics, search: ToolSearch) -> Area:
    status, state, notes = Status.ATTENTION, "schemas load at the start", []
    if as_boolean(search.raw) is False:
        status = Status.CRITICAL
        notes.append(f"`{VARIABLE}` is `{search.raw}`, so every tool's schema is in every request.")
    elif search.proxy_fallback:
        state += " (proxy fallback)"
        notes.append(f"`ANTHROPIC_BASE_URL` names a proxy and `{VARIABLE}` is unset, so tool search is off.")
    elif search.mode == "upfront":
        notes.append(f"`{_NO_BETAS}` turns tool search off.")
    elif search.mode == "auto":
        state += f" while under {search.threshold_percent}% of the window"
    elif search.mode == "unknown":
        state = f"`{VARIABLE}` has the unknown value `{search.raw}`"
        notes.append("The client takes `true`, `false`, `auto` and `auto:N`.")
    else:
        status, state = Status.HEALTHY, "schemas are deferred"
    if always := [row.name for row in metrics.mcp_servers if row.always_load]:
        notes.append(f"Never deferred, because of `alwaysLoad`: {named(always)}.")
    if any(row.tokens.basis is Basis.UNKNOWN for row in metrics.mcp_servers):
        notes.append("A server's schemas are not on disk, so only `/context` knows their size.")
    servers = counted(metrics.mcp_server_count, "server") if metrics.mcp_servers else "No servers"
    summary = f"{servers}; {state}"
    threshold = (
        f"Attention when `{VARIABLE}` is `auto`, unknown, or unset behind a proxy; critical at `false`."
    )
    return Area(
        "7", AREA_TITLES["7"], status, summary, tuple(notes), threshold, DOCS + "mcp#configure-tool-search"
    )
