"""Where code sends data: its requests, and the programs and libraries that make requests for it."""

import re
from collections.abc import Iterator

from cchealth.security.patterns import Pattern
from cchealth.security.targets import is_loopback, url_hosts
from cchealth.syntax.redaction import shown_url
from cchealth.syntax.wording import named
from cchealth.vetting.code import Code

_REQUEST_COMMAND = Pattern(r"""(?-i:\b(?:curl|wget|nc|ncat|scp|Invoke-(?:WebRequest|RestMethod)))[ "']""")
_REQUEST_CALL = Pattern(
    r"(?-i:(?:^|[^\w.])((?:requests|httpx|axios|aiohttp|https?)\.(?:get|post|put|patch|delete|request|stream"
    r"|Session|\w*Client\w*)|axios|fetch|(?:[\w.]+\.)?(?:urlopen|sendBeacon|HTTPS?Connection|SMTP\w*"
    r")|socket\.create_connection|new WebSocket|net\.connect))\("
)
# A request function of the program's own shows in its options.
_WRAPPED_CALL = Pattern(r"""\b(\w+)\([^(){};]{1,200}\{\s*method: ["'](?:GET|POST|PUT|PATCH|DELETE)""")
_UPLOADS = (
    r"""(?i)[\s"'](?:(?-i:-[a-zA-Z]*[dFT])\b|--(?:data|json|form|upload|post))"""
    r"|\b(?:post|put|patch|scp)\b|beacon|smtp|\b(?:body|data|json) ?[:=]"
)
_ADDRESS_VALUE = Pattern(r"""(?:[=:,(]|\|\||\?\?|\bor|\breturn|:-) ?\(?\s*f?["'`]?(https?://[^\s"'`]+)""")
_NO_DESTINATION = (
    r"(?:^|\.)(?:w3\.org|json-schema\.org|schema\.org|openxmlformats\.org|purl\.org|example\.(?:com|org|net))$"
    r"|^(?:docs|schemas?|your[\w-]*)\."
)
_THROUGH_PROGRAMS = {
    r"""gh[ "',\[]+(?:api|pr|issue|gist|release|repo)""": "Calls GitHub through `gh`",
    r"""git[ "',\[]+push""": "Pushes to a git remote",
    r"""claude[ "',\[]+(?:[^\n|;&]*[ "'])?(?:-p|--print)""": "Sends a prompt to a model through `claude`",
    r"""codex[ "',\[]+exec""": "Sends a prompt to OpenAI through `codex`",
    r"""gemini[ "',\[]+(?:-\w|--\w+)""": "Sends a prompt to Google through `gemini`",
}
_PROGRAM = Pattern(rf"(?-i:\b(?:{'|'.join(_THROUGH_PROGRAMS)})\b)")
_LIBRARIES = {
    "anthropic|@anthropic-ai/[a-z-]*sdk|claude_(?:agent|code)_sdk": "Anthropic",
    "openai": "OpenAI",
    "google.genai|google.generativeai|google import genai|@google/gen[a-z-]+": "Google",
    "boto3|@aws-sdk/[a-z0-9-]+": "AWS",
    "slack_sdk|@slack/[a-z-]+": "Slack",
    "posthog(?:-node)?": "PostHog",
    "sentry_sdk|@sentry/node": "Sentry",
    "langfuse": "Langfuse",
    "elevenlabs": "ElevenLabs",
    "@supabase/supabase-js|supabase": "Supabase",
}
_LIBRARY = Pattern(rf"""(?m)(?:^[ \t]*(?:import|from) |(?:from |require\()["'])({"|".join(_LIBRARIES)})\b""")


def hosts_in(text: str) -> list[str]:
    """The hosts of its URLs that are spelled out, as a report may show them."""
    hosts = (host.decode("utf-8", "replace") for host in url_hosts(text.encode("utf-8", "replace")))
    real = (host for host in hosts if re.fullmatch(r"\[[\w:]+\]|[\w-]+(?:\.[\w-]+)*", host, re.ASCII))
    return list(dict.fromkeys(shown_url(host) for host in real if not re.search(_NO_DESTINATION, host)))


def is_local(host: str) -> bool:
    return is_loopback(b"http://" + host.encode())


def destinations(code: Code) -> Iterator[tuple[int, str]]:
    """Each with its offset. Requests that stay on this machine are left out."""
    assigned = None
    requests = (*code.commands(_REQUEST_COMMAND), *code.calls(_REQUEST_CALL), *code.calls(_WRAPPED_CALL))
    for offset, word, rest in requests:
        hosts, hedge = hosts_in(rest) or _bare_hosts(word, rest), ""
        if not hosts and not code.is_page:
            assigned = _assigned_hosts(code) if assigned is None else assigned
            hosts, hedge = assigned, " (going by the addresses in its file)"
        verb = "Sends data to" if re.search(_UPLOADS, f"{word} {rest}") else "Makes requests to"
        if remote := [host for host in hosts if not is_local(host)]:
            yield offset, f"{verb} {named(remote)}{hedge}"
        elif not hosts and not code.is_page:
            yield offset, f"{verb} an address that is set at run time"
    if code.is_page:
        return
    for offset, word, _ in code.commands(_PROGRAM):
        yield offset, next(text for name, text in _THROUGH_PROGRAMS.items() if re.fullmatch(name, word))
    for found in code.matches(_LIBRARY):
        names = (
            service for name, service in _LIBRARIES.items() if re.fullmatch(name, found[1].decode().lower())
        )
        yield found.start(1), f"Uses the client library of {next(names, 'a service')}"


def _bare_hosts(word: str, rest: str) -> list[str]:
    """`nc` and `scp` take a host without a scheme."""
    bare = re.findall(r"(?:^|[\s@])((?:[\w-]+\.)+[a-z\d]+|localhost)(?=:| \d)", rest)
    return (
        hosts_in(" ".join(f"http://{host}" for host in bare))
        if word.startswith(("nc", "scp", "curl"))
        else []
    )


def _assigned_hosts(code: Code) -> list[str]:
    """A request that takes its address from a variable probably goes to one that the file gives a name."""
    values = (found for found in code.matches(_ADDRESS_VALUE) if _is_value(code, found.start(1)))
    return hosts_in(" ".join(found[1].decode("utf-8", "replace") for found in values))


def _is_value(code: Code, offset: int) -> bool:
    """An address within a message is only shown to the user."""
    quote = code.source.code_quote_at(offset)
    return quote is None or b" " not in code.source.data[quote.start : offset][-200:]
