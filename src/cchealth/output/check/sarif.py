"""`check` as SARIF 2.1.0, for code scanning."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from cchealth import __version__
from cchealth.checking.fingerprints import fingerprint
from cchealth.checking.results import CheckResult
from cchealth.files.system import relative
from cchealth.output.terminal import printable
from cchealth.rules.explain import explain
from cchealth.rules.findings import Finding, Severity
from cchealth.rules.registry import all_rules

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
# In a SARIF message, brackets make a link and braces a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def render(result: CheckResult, folder: str) -> str:
    """GitHub opens an alert even for a result marked as suppressed, so those are left out.

    What `--since` hides stays in, or an upload would close its alert.
    """
    findings = [finding for finding in result.findings if finding.hidden_by in (None, "since")]
    names = sorted({finding.rule for finding in findings})
    notes = [{"level": "note", "message": _message(note)} for note in result.notes]
    run = {
        "tool": {"driver": {"name": "cchealth", "version": __version__, "rules": list(map(_rule, names))}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, names.index(finding.rule), folder, result.since is not None)
            | {"partialFingerprints": {"primaryLocationLineHash": mark, "cchealth/v1": mark}}
            for finding, mark in zip(findings, _fingerprints(findings, folder), strict=True)
        ],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _fingerprints(findings: list[Finding], folder: str) -> Iterator[str]:
    """Each stays when its line moves, and copies of one fault are numbered. GitHub reads only its own key."""
    seen: Counter[str] = Counter()
    for finding in findings:
        parts = os.fsencode(f"{relative(finding.path, folder)}\0{fingerprint(finding, folder)}")
        seen[mark := hashlib.sha256(parts).hexdigest()[:16]] += 1
        yield f"{mark}:{seen[mark]}"


def _rule(name: str) -> dict[str, Any]:
    if not (rule := all_rules().get(name)):
        return {"id": name}
    explanation = explain(rule)
    whole = {"text": f"{explanation.summary}\n\n{explanation.details}".strip()}
    return {
        "id": name,
        "shortDescription": {"text": explanation.summary},
        "fullDescription": {"text": explanation.summary},
        "help": whole | {"markdown": whole["text"]},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": [explanation.family.lower()]},
    } | ({"helpUri": rule.docs} if rule.docs else {})


def _result(finding: Finding, rule_index: int, folder: str, compared: bool) -> dict[str, Any]:
    location = {
        "artifactLocation": {
            "uri": quote(os.fsencode(relative(finding.path, folder))),
            "uriBaseId": "%SRCROOT%",
        },
        "region": {"startLine": finding.line, "startColumn": finding.column},
    }
    fields: dict[str, Any] = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [{"physicalLocation": location}],
    }
    if compared:
        fields["baselineState"] = "unchanged" if finding.hidden_by else "new"
    if finding.confidence:
        fields["properties"] = {"confidence": finding.confidence}
    return fields


def _message(text: str) -> dict[str, str]:
    return {"text": printable(text).translate(_ESCAPES)}
