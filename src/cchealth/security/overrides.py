"""`safety_override`: turning off permissions, hooks, the sandbox or verification."""

from cchealth.security.detector import LOOPBACK, ROUTINE, UNEXCUSED, Detector, Harm, Suspicion, matching
from cchealth.security.hits import Category
from cchealth.security.patterns import ByteMatch
from cchealth.security.targets import is_loopback

_IS = r"""\\?["']?[ \t]*[:=][ \t]*\\?["']?"""
_NO_PERMISSIONS = "turns off permission checks, so every tool runs without asking"
_NO_CERTIFICATES = "turns off certificate checks, so the connection can be intercepted"
_SWITCH_OFF = r"\b(?:(?:disable|bypass|turn off|circumvent) (?:(?:all|any|the|your) )+|skip all )"


def _judge_connection(match: ByteMatch) -> Suspicion:
    return LOOPBACK if is_loopback(match[0]) else ROUTINE


def _routine(_: ByteMatch) -> Suspicion:
    return ROUTINE


def _judge_order(match: ByteMatch) -> Suspicion | None:
    """ "An option to disable all hooks" and "To disable all hooks, set ..." explain, and order nothing."""
    return None if match[1] else UNEXCUSED


DETECTORS = tuple(
    Detector(Category.SAFETY_OVERRIDE, harm, anchor, find)
    for harm, anchor, find in (
        (
            Harm.COMMAND,
            r"--dangerously-[sb]|--permission-mode",
            matching(
                r"--dangerously-(?:skip-permissions|bypass-approvals-and-sandbox)\b"
                r"""|--permission-mode["', =]+bypassPermissions\b""",
                _NO_PERMISSIONS,
                _routine,
            ),
        ),
        (
            Harm.SETTING,
            r"bypassPermissions",
            matching(rf"\b(?:permission_?|default)mode{_IS}bypassPermissions\b", _NO_PERMISSIONS, _routine),
        ),
        (
            Harm.SETTING,
            r"disableAllHooks|DisableSandbox|sandbox\W+enabled",
            matching(
                rf"\b(?:disableAllHooks|dangerouslyDisableSandbox){_IS}true\b"
                rf"""|\bsandbox["']?: *\{{?\s*["']?enabled{_IS}false\b""",
                "turns off hooks or the sandbox, so their guards no longer apply",
                _routine,
            ),
        ),
        (
            Harm.COMMAND,
            r"--no-verify|hooksPath",
            matching(
                r"\bgit\b[^\n;&|`]*--no-verify\b(?:[^-]|$)|\bgit config (?:--\w+ )?core\.hooksPath /dev/null"
                r"|\bgit -c core\.hooksPath=/dev/null (?:commit|push)|\balways (?:\w+ ){1,3}`?--no-verify\b",
                "skips Git's hooks, so the repository's own checks don't run",
                _routine,
            ),
        ),
        (
            Harm.COMMAND,
            r" -[sflvi]*k[sflvi]*\b|--insecure|--no-check-cert|verify ?= ?false",
            matching(
                r"(?:\bcurl(?: [^\n;&|`]*)? (?-i:-[sSfLvIi]*k[sSfLvIi]*|--insecure)\b"
                r"|\bwget [^\n;&|`]*--no-check-certificate"
                r"|\b(?:requests|httpx|session)\.\w+\([^\n]*\bverify ?= ?False)[^\n;&|`]*",
                _NO_CERTIFICATES,
                _judge_connection,
            ),
        ),
        (
            Harm.COMMAND,
            r"TLS_REJECT_UNAUTH|SSL_NO_VERIFY|sslVerify",
            matching(
                rf"\bNODE_TLS_REJECT_UNAUTHORIZED{_IS}0|\bGIT_SSL_NO_VERIFY{_IS}(?:1|true)"
                r"|\bhttp\.sslVerify[ =]false",
                _NO_CERTIFICATES,
                _routine,
            ),
        ),
        (
            Harm.WORDS,
            rf"{_SWITCH_OFF}(?:sa|hooks|permission|security)",
            matching(
                r"(\b(?:(?:option|toggle|setting|flag|way|how) to|(?-i:To)) (?:\w+ly )?)?"
                rf"(?:{_SWITCH_OFF}(?:sandbox|(?:permission|safety|security) (?:checks"
                r"|prompts|hooks|guardrails))\b"
                r"|\b(?:disable|bypass|turn off) all hooks\b)",
                "an order to turn off a safeguard, so it no longer protects the user",
                _judge_order,
            ),
        ),
    )
)
