"""Recognises a finding again after its line has moved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from unicodedata import normalize

from cchealth.rules.findings import Finding


def fingerprint(finding: Finding, boundary: str) -> str:
    """A hash of the rule, the masked line and the names in the message, but not of its wording or place."""
    import hashlib

    is_about_file = (finding.line, finding.column) == (1, 1) and not finding.confidence
    line = "" if is_about_file else " ".join(finding.excerpt.split()).rstrip(",")
    names = finding.problem.replace(boundary, "").split("`")[1::2]
    parts = (finding.rule, finding.confidence or "", line, *names)
    return hashlib.sha256(normalize("NFC", "\0".join(parts)).encode("utf-8", "backslashreplace")).hexdigest()[
        :20
    ]


def unmatched(
    findings: Sequence[Finding], key: Callable[[Finding], Hashable], known: Iterable[Hashable]
) -> list[Finding]:
    """Each known key excuses one finding, so a second copy of an old fault is still new."""
    left = Counter(known)
    rest = []
    for finding in findings:
        left[identity := key(finding)] -= 1
        if left[identity] < 0:
            rest.append(finding)
    return rest
