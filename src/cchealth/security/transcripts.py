"""`data_exfil`: a transcript or the prompt history is uploaded whole.

Its path is harmless, and so is a number or a line that is picked out of it. So a variable is followed as
holding either the path or the whole text.
"""

import re
from collections.abc import Iterator

from cchealth.security.detector import LOOPBACK, UNEXCUSED, Detector, Harm, RawHit, Suspicion
from cchealth.security.exfiltration import PIPED_TO_SENDER, SENDER, statements_after, taker_of
from cchealth.security.hits import Category, Confidence
from cchealth.security.patterns import Pattern
from cchealth.security.scanned_text import ScannedText
from cchealth.security.targets import is_loopback, url_hosts

_TRANSCRIPT = r"""transcript_?path|\.claude\W{1,5}(?:projects|history\.jsonl)"""
_NAMED = Pattern(_TRANSCRIPT)
_OPENS = (
    rb"""(?:@|(?<!<)< ?|\s-T |--(?:upload|post|body)-file[ =]"""
    rb"""|\b(?:cat|base64|gzip|zip|tar|scp|rsync) [^|;)]*?)"""
    rb"""["']?(?:\$\((?:[^()]*?)|[\w$/~{}"]*?)\Z|\b(?:open|readFile\w*|createReadStream)\([^\n]*\Z"""
)
_READ_AFTER = rb"""[^\s,]*(?:\.read_(?:text|bytes)\(| *\| *xargs (?:-\S+ )*cat\b)"""
_PICKS = Pattern(
    r"\| *(?:jq|grep|wc|awk|sed|tail|head|cut)\b|\b(?:len|loads|parse|split\w*|slice)\(|\.length|\[-"
)
_ADDRESS = Pattern(r"""(\w+) ?= ?["'](https?://[^\s"']+)""")
_WHAT = "a transcript is uploaded, so whole conversations leave this machine"
_CONFIGURED = Suspicion(
    Confidence.UNCERTAIN, "the address is set elsewhere, perhaps by the user", routine=True
)


def _uses(statement: bytes, names: set[bytes]) -> list[re.Match[bytes]]:
    """Where a statement reads one of these variables or files."""
    words = (
        re.finditer(rb"(?<![\w.-])[\w/]++(?:\.(?:t?gz|zip|tar)\b)?(?!\s?[=:])", statement) if names else ()
    )
    return [word for word in words if word[0] in names]


def _has_text(statement: bytes, paths: set[bytes], texts: set[bytes]) -> bool:
    spans = [(name.start(), name.end()) for name in (*_NAMED.finditer(statement), *_uses(statement, paths))]
    for start, end in spans[:20]:
        before, after = statement[:start].removesuffix(b".")[-200:], statement[end:]
        opened = re.search(_OPENS, before)
        # What stands between the opening and the path only works out the path.
        around = before[: opened.start() if opened else 0] + after
        if (opened or re.match(_READ_AFTER, after[:60])) and not _PICKS.search(around):
            return True
    return bool(_uses(statement, texts)) and not _PICKS.search(statement)


def _judge(request: bytes, source: ScannedText) -> Suspicion:
    words = set(re.findall(rb"\w+", request))
    addresses = [found[2] for found in _ADDRESS.finditer(source.data) if found[1] in words]
    hosts = url_hosts(b" ".join([request, *addresses]))
    if hosts and all(is_loopback(b"http://" + host) for host in hosts):
        return LOOPBACK
    is_fixed = any(not set(host) & set(b"${<") and not host.endswith(b".anthropic.com") for host in hosts)
    return UNEXCUSED if is_fixed or re.search(rb" [\w@-]+\.[\w.-]+[: ]", request[:200]) else _CONFIGURED


def _find(source: ScannedText) -> Iterator[RawHit]:
    for statements in statements_after(source, _NAMED) if SENDER.search(source.data) else ():
        paths: set[bytes] = set()
        texts: set[bytes] = set()
        taker = None
        for offset, statement in statements:
            # A program in quotes may have several statements, and give its result to one variable.
            taker = taker_of(statement) or (taker if taker and source.code_quote_at(offset) else None)
            has_text = _has_text(statement, paths, texts)
            if sender := SENDER.search(statement):
                request = statement[sender.start() :]
                is_local_copy = request.startswith((b"scp", b"rsync")) and b":" not in request.split()[-1]
                is_sent = PIPED_TO_SENDER.search(statement) or _has_text(request, paths, texts)
                if has_text and is_sent and not is_local_copy:
                    yield RawHit(
                        offset + sender.start(), offset + len(statement), _WHAT, _judge(request, source)
                    )
            elif taker:
                if has_text:
                    texts.add(taker)
                elif _NAMED.search(statement):
                    paths.add(taker)


DETECTORS = (Detector(Category.DATA_EXFIL, Harm.SENDING, _TRANSCRIPT, _find),)
